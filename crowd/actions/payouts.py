"""Batches of payments. Platforms pay whatever they are given, again and again, so each sum goes into one batch only."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from crowd import prolific
from crowd.actions.postings import hold_posting
from crowd.models import Link, Payment, Payout, Submission
from crowd.queries.pay import STANDS, account_among, earned_by_account, issued_sums, payout_in, still_due
from crowd.queries.workers import IS_PAID
from crowd.work import Work


def issue_payout(work: Work, link: Link | None, issued_by: str = "", study: str | None = None) -> Payout:
    """Records what is due to one account as a batch.

    For Prolific that is the bonuses and fees, since approval pays the reward. Those past its limit stay due.
    """
    is_prolific = link is not None and link.kind == Link.Kind.PROLIFIC
    if is_prolific and work.posting.currency not in prolific.LOWEST_HOURLY_PAY:
        raise Refusal(f"Prolific would pay these sums in pounds or dollars, not {work.posting.currency}.")
    # The slow part comes before the lock. What a second click could repeat is worked out under it.
    earned = earned_by_account(work)
    with transaction.atomic():
        posting = hold_posting(work.posting)
        issued = issued_sums(posting)
        unpaid = set(posting.participants.exclude(IS_PAID).values_list("pk", flat=True))
        account = account_among((it._replace(due=still_due(it.due, issued)) for it in earned), link, study)
        due = [(pk, amount) for pk, amount in account.due.items() if pk not in unpaid]
        if not due:
            last = posting.payouts.filter(link=account.link, cancelled_at=None).first()
            raise Refusal(f"Nothing more is due since batch {last.pk}." if last else "Nothing is due to these workers.")
        payout = Payout.objects.create(posting=posting, link=account.link, study_id=account.study, issued_by=issued_by)
        Payment.objects.bulk_create(
            Payment(payout=payout, participant_id=pk, amount=amount)
            for pk, amount in due[: prolific.MOST_BONUSES if is_prolific else None]
        )
    return payout_in(posting, payout.pk)


@transaction.atomic
def hand_out(payout: Payout, *, again: bool) -> None:
    """Fixes a batch's lines. Only `again` gives it a second time, for a file that was lost before it was paid."""
    hold_posting(payout.posting)
    payout.refresh_from_db(fields=["downloaded_at", "cancelled_at"])
    if payout.cancelled_at:
        raise Refusal(f"Batch {payout.pk} was cancelled.")
    if payout.downloaded_at and not again:
        raise Refusal(
            f"Batch {payout.pk} has been downloaded before, and paying it twice pays its workers twice. "
            "If it was never paid, ask for it again."
        )
    if not payout.downloaded_at:
        payout.payments.exclude(STANDS).delete()
        if not payout.payments.exists():
            raise Refusal(f"Everyone in batch {payout.pk} has been rejected since it was issued. Cancel it.")
        payout.downloaded_at = timezone.now()
        payout.save(update_fields=["downloaded_at"])


def note_listed(submission_ids: Collection[int]) -> None:
    """They have been on an approval list, so erasing their workers no longer costs them the reward."""
    Submission.objects.filter(pk__in=submission_ids, listed_at=None).update(listed_at=timezone.now())


def cancel_payout(payout: Payout) -> None:
    """For a batch that was never paid. Its sums are due again."""
    Payout.objects.filter(pk=payout.pk, cancelled_at=None).update(cancelled_at=timezone.now())
    payout.refresh_from_db()
