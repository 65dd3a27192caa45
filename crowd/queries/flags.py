"""What deserves a look about who a worker is. A round or a collection adds the flags about their work."""

from collections.abc import Collection

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from crowd import prolific
from crowd.models import Link, Participant, Posting, Submission, Ticket
from crowd.work import SKIPS_OFTEN

SHARED_BROWSER, SIMILAR_ID = "shared browser", "similar id"
SEVERAL_SUBMISSIONS, ODD_IDS = "several submissions", "not Prolific's ids"
FLAGS = {
    SKIPS_OFTEN: "They skipped more than one dialogue in five.",
    SHARED_BROWSER: "Another id joined from the same browser, on a link that doesn't allow shared computers.",
    SIMILAR_ID: "Another worker here has the same id but for its case, from before such ids were taken as one.",
    SEVERAL_SUBMISSIONS: "They arrived under more than one Prolific submission. Only one is listed for approval.",
    ODD_IDS: "Their ids don't look like Prolific's, so Prolific may refuse a list that holds them.",
}


def identity_flags(posting: Posting, participant_ids: Collection[int] | None = None) -> dict[int, tuple[str, ...]]:
    """By participant id, of those who have any."""
    chosen = posting.participants.filter(is_preview=False, is_erased=False).exclude(link=None)
    if participant_ids is not None:
        chosen = chosen.filter(pk__in=participant_ids)
    shared = Ticket.objects.filter(participant=OuterRef("pk"), is_shared=True)
    typed = posting.participants.filter(worker__source=Link.Kind.LINK)
    variants = typed.filter(worker__variant__gt=0).values("worker__key")
    alike = typed.filter(worker__key=OuterRef("worker__key"), worker__platform=OuterRef("worker__platform"))
    submissions = Submission.objects.filter(link__posting=posting, link__kind=Link.Kind.PROLIFIC).order_by()
    several = submissions.values("worker").annotate(count=Count("id")).filter(count__gt=1).values("worker")
    has_real_session = Q(submission__session_id__regex=prolific.REAL_ID) | Q(submission__session_id="")
    raised = {
        SHARED_BROWSER: chosen.filter(Exists(shared.exclude(submission__link__shared_computers=True))),
        SIMILAR_ID: chosen.filter(worker__source=Link.Kind.LINK, worker__key__in=variants).filter(
            Exists(alike.exclude(pk=OuterRef("pk")))
        ),
        SEVERAL_SUBMISSIONS: chosen.filter(worker__in=several),
        ODD_IDS: chosen.filter(link__kind=Link.Kind.PROLIFIC).exclude(
            has_real_session & Q(worker__external_id__regex=prolific.REAL_ID)
        ),
    }
    flags: dict[int, tuple[str, ...]] = {}
    for flag, found in raised.items():
        for pk in found.values_list("pk", flat=True):
            flags[pk] = (*flags.get(pk, ()), flag)
    return flags


def browser_mates(participant: Participant) -> QuerySet[Participant]:
    """The others who joined from a browser that this participant did."""
    browsers = participant.tickets.filter(is_shared=True).values("browser")
    others = Ticket.objects.filter(browser__in=browsers).exclude(participant=participant).values("participant")
    return Participant.objects.filter(pk__in=others).select_related("worker").order_by("id")


def other_ids_of(ticket_digest: str) -> tuple[int, ...]:
    """The participants who may be this token's holder under another id. An invitation or a signature says otherwise."""
    unproven = Ticket.objects.filter(submission__link__is_signed=False, submission__link__shared_computers=False)
    if not (ticket := unproven.filter(digest=ticket_digest).first()):
        return ()
    others = Ticket.objects.filter(browser=ticket.browser).exclude(participant=ticket.participant_id)
    return tuple(set(others.values_list("participant", flat=True)))
