"""What a researcher decides about one worker, and erasing a worker's personal data."""

from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from core.fields import assign
from crowd import money
from crowd.actions.arrivals import PREVIEW_REASON
from crowd.models import Link, Participant, Ticket, Worker, new_code, new_pseudonym
from crowd.queries.pay import STANDS, accounts_of
from crowd.queries.workers import EARNS_REWARD
from crowd.signals import workers_changed
from crowd.work import Work, kinds_of_work

REASON_LENGTH = 1000
DECISIONS = {
    "reject": "Leave their answers out of the figures, don't pay them, and reopen their places.",
    "exclude": "Leave their answers out of the figures, and still pay them.",
    "reinstate": "Count their answers again where their places are still free, and pay them.",
    "preview": "Take them for your own preview: no answers in the figures, no pay, and no line in any list.",
}
CHANGEABLE = ("group", "extra_bonus")
ERASED_REASON = "The reason was erased with the worker's personal data."


@transaction.atomic
def decide(work: Work, participant: Participant, decision: str, reason: str = "") -> None:
    """Takes one of `DECISIONS`. Each replaces the one before."""
    is_rejected, is_preview = decision == "reject", decision == "preview"
    if decision == "reinstate":
        work.reinstate(participant)
    elif is_preview:
        work.exclude(participant, PREVIEW_REASON, reopen=True)
    elif not reason.strip() or len(reason) > REASON_LENGTH:
        raise Refusal(f"Give a reason, in up to {REASON_LENGTH:,} characters. Reports and exports show it.")
    else:
        work.exclude(participant, reason, reopen=is_rejected)
        is_preview = participant.is_preview  # or leaving one out would start to pay it
    participant.rejected_at, participant.is_preview = timezone.now() if is_rejected else None, is_preview
    participant.save(update_fields=["rejected_at", "is_preview"])


@transaction.atomic
def change_worker(participant: Participant, **changes: Any) -> None:
    """Takes `CHANGEABLE`. The bonus is their total, so setting it twice pays it once."""
    group = participant.group
    assign(participant, changes)
    participant.save(update_fields=list(changes))
    if participant.group != group:
        workers_changed.send(Participant, posting_ids=[participant.posting_id], erased=False)


@transaction.atomic
def erase_worker(worker: Worker, *, even_if_unpaid: bool = False) -> None:
    """Nobody can be paid without their id, so it refuses while they are owed something, unless told otherwise."""
    worker.refresh_from_db(from_queryset=Worker.objects.select_for_update(no_key=True))
    participations = worker.participations.all()
    for participant in participations.select_related("posting").order_by("posting"):
        if work := kinds_of_work()[participant.posting.kind].of(participant.posting):
            work.hold()  # or a submit under way would store its comments after they were cleared
            if not even_if_unpaid and not worker.erased_at:
                _check_paid(work, participant)
            work.erase(participant)
    participations.update(is_erased=True, answers=None, code="", device_digest="")
    Ticket.objects.filter(participant__worker=worker).delete()
    worker.submissions.update(session_id="")
    participations.exclude(excluded_reason="").update(excluded_reason=ERASED_REASON)
    names = set() if worker.erased_at else _forget(worker)
    posting_ids = list(participations.values_list("posting", flat=True))
    workers_changed.send(Worker, posting_ids=posting_ids, erased=True, names=names, source=worker.source)


def _forget(worker: Worker) -> set[str]:
    """Returns what they were called."""
    names = {worker.external_id, worker.name}
    if worker.source == Worker.Source.INVITATION:
        invitations = Link.objects.filter(kind=Link.Kind.INVITATION, invitee=worker.external_id)
        invitations.filter(revoked_at=None).update(revoked_at=timezone.now())
        invitations.update(invitee="")
    if worker.name == worker.external_id:  # an imported annotator, who had no pseudonym
        worker.name = new_pseudonym()
    worker.external_id, worker.key, worker.erased_at = f"erased-{new_code()}", "", timezone.now()
    worker.save()
    return names


def _check_paid(work: Work, participant: Participant) -> None:
    currency = work.posting.currency
    due = sum((account.total for account in accounts_of(work, [participant.pk])), Decimal(0))
    unsent = participant.payments.filter(STANDS, payout__cancelled_at=None, payout__downloaded_at=None)
    if owed := due + sum(payment.amount for payment in unsent):
        raise Refusal(
            f"{participant} is still owed {money.shown(owed, currency)} for {work.title}, which can't be paid once "
            "their id is gone. Issue and download the batch first, or choose to erase them even if unpaid."
        )
    unlisted = Participant.objects.filter(EARNS_REWARD, link__kind=Link.Kind.PROLIFIC, submission__listed_at=None)
    if unlisted.filter(pk=participant.pk).exists():
        raise Refusal(
            f"{participant} is still owed an approval on Prolific for {work.title}, and will be on no list once their "
            "id is gone. Download the approval list and approve them first, or choose to erase them even if unpaid."
        )
