"""Batches of payments. Platforms pay whatever they are given, again and again, so each sum goes into one batch only."""

from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from crowd import prolific
from crowd.actions.postings import hold_posting
from crowd.models import Link, Payment, Payout
from crowd.queries.pay import earned_by_account, issued_sums, payout_in, still_due
from crowd.work import Work


def issue_payout(work: Work, link: Link | None, issued_by: str = "") -> Payout:
    """Records what is due to one account as a batch. For Prolific that is the bonuses, since approval pays the rest."""
    if link and link.kind == Link.Kind.INVITATION:
        link = None
    if link and link.kind == Link.Kind.PROLIFIC and work.posting.currency not in prolific.LOWEST_HOURLY_PAY:
        raise Refusal(f"Prolific would pay these sums in pounds or dollars, not {work.posting.currency}.")
    # The slow part comes before the lock. What a second click could repeat is worked out under it.
    earned = next((account.due for account in earned_by_account(work) if account.link == link), {})
    with transaction.atomic():
        posting = hold_posting(work.posting)
        due = still_due(earned, issued_sums(posting))
        for participant_id in posting.participants.exclude(rejected_at=None).values_list("pk", flat=True):
            due.pop(participant_id, None)
        if not due:
            last = posting.payouts.filter(link=link, cancelled_at=None).first()
            raise Refusal(f"Nothing more is due since batch {last.pk}." if last else "Nothing is due to these workers.")
        payout = Payout.objects.create(posting=posting, link=link, issued_by=issued_by)
        Payment.objects.bulk_create(Payment(payout=payout, participant_id=pk, amount=due[pk]) for pk in due)
    return payout_in(posting, payout.pk)


def cancel_payout(payout: Payout) -> None:
    """For a batch that was never paid. Its sums are due again."""
    Payout.objects.filter(pk=payout.pk, cancelled_at=None).update(cancelled_at=timezone.now())
    payout.refresh_from_db()
