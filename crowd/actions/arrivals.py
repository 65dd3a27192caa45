"""A worker's arrival.

Anyone who knows a worker's id may continue their work, since that is all that a plain link has to go on. A token is
trusted, and so speaks for the worker, only if the arrival proves more than that.
"""

import secrets
from typing import Annotated, Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone
from msgspec import Meta, Struct

from access.models import digest_of
from crowd import prolific, sql
from crowd.actions.consents import has_unproven_consent
from crowd.actions.steps import first_stage
from crowd.http import DeadLink, Denial
from crowd.ids import ID_LENGTH, clean_id, folded
from crowd.models import Link, Participant, Submission, Ticket, Worker, new_pseudonym
from crowd.queries.links import find_link
from crowd.work import work_of

Kind, Stage = Link.Kind, Participant.Stage
Id = Annotated[str, Meta(max_length=ID_LENGTH)]
Secret = Annotated[str, Meta(min_length=16, max_length=200)]
PREVIEW_REASON = "A preview of the task, which is not a worker's."
_PREVIEWS = "preview"  # their platform, so that nothing of a preview passes to a real worker with the same id
_WITHDRAWN = "This link has been withdrawn."


class Arrival(Struct):
    code: Id
    worker: Id = ""
    device: Secret | None = None  # one person's, in one browser
    browser: Secret | None = None  # the same for everyone who uses it
    study: Id = ""
    session: Id = ""
    prolific_token: Annotated[str, Meta(max_length=16_384)] = ""


class Joined(NamedTuple):
    token: str
    is_trusted: bool


def join(arrival: Arrival) -> Joined:
    link = find_link(arrival.code)
    device = _digest(link, arrival.device)
    external_id = _identify(link, arrival, device)
    if link.revoked_at and not _is_back(link, external_id, device):
        raise DeadLink("revoked", _WITHDRAWN)
    if link.is_signed:
        _check_signature(link, arrival)
    is_preview = link.kind == Kind.PROLIFIC and prolific.is_preview(arrival.worker, arrival.session)
    browser = "" if is_preview else _digest(link, arrival.browser or arrival.device)
    with transaction.atomic():
        if link.kind == Kind.INVITATION and not _hold_invitation(link):
            raise DeadLink("revoked", _WITHDRAWN)
        worker, is_new = _hold_worker(link, _PREVIEWS if is_preview else folded(link.platform), external_id)
        participant = None if is_new else worker.participations.filter(posting=link.posting_id).first()
        submission = _submission(link, worker, arrival, is_first=participant is None)
        is_trusted = participant is None or _rejoin(participant, link, device, submission)
        participant = participant or _admit(link, worker, device, submission, is_preview=is_preview)
        token = issue_ticket(participant, is_trusted=is_trusted, submission=submission, browser=browser)
    # After the commit, so that of two ids which join at once, at least one sees the other.
    if browser and Ticket.objects.filter(browser=browser).exclude(participant=participant).exists():
        Ticket.objects.filter(browser=browser, is_shared=False).update(is_shared=True)
    return Joined(token, is_trusted)


def issue_ticket(
    participant: Participant, *, is_trusted: bool, submission: Submission | None = None, browser: str = ""
) -> str:
    token = secrets.token_urlsafe(32)
    Ticket.objects.create(
        participant=participant,
        digest=digest_of(token),
        is_trusted=is_trusted,
        submission_id=submission.pk if submission else participant.submission_id,
        browser=browser,
    )
    return token


def _digest(link: Link, secret: str | None) -> str:
    """Salted, so that the same browser can't be followed from one posting to the next."""
    return digest_of(f"{link.posting_id} {secret}") if secret else ""


def _identify(link: Link, arrival: Arrival, device: str) -> str:
    if link.kind == Kind.INVITATION:
        return link.invitee
    if link.kind == Kind.PROLIFIC:
        prolific.check_ids(arrival.worker, arrival.study, arrival.session)
        if link.study_id and arrival.study != link.study_id:
            raise Denial("bad_arrival", "This link belongs to another Prolific study.")
        return arrival.worker
    if not link.asks_id:
        return f"anonymous-{device[:20] or secrets.token_hex(10)}"
    if external_id := clean_id(arrival.worker):
        return external_id
    raise Denial("bad_id", "Give your worker id.")


def _is_back(link: Link, external_id: str, device: str) -> bool:
    """Whether this person came in by this link before, in this browser."""
    same = link.posting.participants.filter(worker__key=folded(external_id), worker__submissions__link=link)
    return bool(device) and same.filter(device_digest=device).exists()


def _check_signature(link: Link, arrival: Arrival) -> None:
    """Every time, even from a known browser: an old address in its history must not let the next person in."""
    workspace = prolific.verify_arrival(link, arrival.prolific_token, (arrival.worker, arrival.study, arrival.session))
    if workspace and not link.workspace_id:
        Link.objects.filter(pk=link.pk, workspace_id="").update(workspace_id=workspace)
        link.refresh_from_db(fields=["workspace_id"])
    if workspace != link.workspace_id:
        raise prolific.BadArrival("The link was signed for another workspace.")


def _hold_invitation(link: Link) -> bool:
    """Revoking an invitation ends its tokens, so none may be issued while that happens."""
    return bool(Link.objects.select_for_update(no_key=True).filter(pk=link.pk, revoked_at=None))


def _hold_worker(link: Link, platform: str, external_id: str) -> tuple[Worker, bool]:
    """The worker, and whether they are new. The lock makes their joins take turns, even across postings."""
    who = {"source": link.kind, "platform": platform}
    same = Q(external_id=external_id) | (Q(key=folded(external_id)) if link.kind == Kind.LINK else Q())
    known = Worker.objects.select_for_update(no_key=True).filter(same, **who).order_by("id")
    if not (found := list(known)):
        try:
            with transaction.atomic():
                key, name = folded(external_id), new_pseudonym()
                return Worker.objects.create(external_id=external_id, key=key, name=name, **who), True
        except IntegrityError:
            found = list(known.all())  # the same id joined at the same moment
    if len(found) > 1:
        # Stored workers whose ids differ in case are never merged. The exact id wins, and then one who works here.
        here = set(link.posting.participants.filter(worker__in=found).values_list("worker", flat=True))
        found.sort(key=lambda worker: (worker.external_id != external_id, worker.pk not in here))
    return found[0], False


def _submission(link: Link, worker: Worker, arrival: Arrival, *, is_first: bool) -> Submission | None:
    if link.kind == Kind.INVITATION:
        return None
    study, session = (arrival.study, arrival.session) if link.kind == Kind.PROLIFIC else ("", "")
    if not is_first:
        # Prolific's id names a submission whichever link it comes by.
        same = Q(session_id=session, link__posting=link.posting_id) if session else Q(session_id="", link=link)
        if known := worker.submissions.filter(same).first():
            return known
    return Submission.objects.create(worker=worker, link=link, study_id=study, session_id=session)


def _admit(link: Link, worker: Worker, device: str, submission: Submission | None, *, is_preview: bool) -> Participant:
    posting = link.posting
    participant = Participant(
        posting=posting, worker=worker, link=link, submission=submission, group=link.group, device_digest=device
    )
    participant.stage = Stage.BARRED if not is_preview and _is_barred(link, worker) else first_stage(posting)
    if is_preview:
        participant.is_preview, participant.excluded_at = True, timezone.now()
        participant.excluded_reason = PREVIEW_REASON
    # Noted now, since consenting when there was no work to come earns no fee.
    if participant.stage in (Stage.CONSENT, Stage.QUESTIONS) and work_of(posting).is_over:
        participant.ending = Participant.Ending.NO_WORK
    participant.save()
    return participant


def _rejoin(participant: Participant, link: Link, device: str, submission: Submission | None) -> bool:
    """Returns whether the arrival is trusted. One that isn't changes nothing about the worker."""
    is_proven = link.is_signed or link.kind == Kind.INVITATION
    earlier = participant.tickets.filter(submission__link__is_signed=True)
    came_signed = link.kind == Kind.PROLIFIC and earlier.exists()
    if not is_proven and not (device and device == participant.device_digest):
        if came_signed:
            raise Denial("bad_arrival", "You began through a signed link. Open the study from Prolific again.")
        return False
    changes: dict[str, Any] = {"device_digest": device}
    if link.kind == Kind.INVITATION:
        changes["link"] = link
    elif link.is_signed and not came_signed and submission:
        participant.tickets.all().delete()  # whoever came first under this id had proved nothing
        if not participant.finished_at:
            Submission.objects.filter(pk=submission.pk).update(link=link)
            changes |= {"link": link, "submission": submission}
    if participant.stage == Stage.NO_CONSENT or has_unproven_consent(participant):
        changes["stage"] = first_stage(link.posting)
    Participant.objects.filter(pk=participant.pk).update(**changes)
    return True


def _is_barred(link: Link, worker: Worker) -> bool:
    """An unnamed platform may be any."""
    if not (barred := sql.postings_barred_with(link.posting_id)):
        return False
    earlier = Participant.objects.filter(posting__in=barred, worker__key=folded(worker.external_id), is_preview=False)
    if worker.platform:
        earlier = earlier.filter(worker__platform__in=["", worker.platform])
    return earlier.exclude(stage__in=[Stage.BARRED, Stage.NO_CONSENT]).exists()
