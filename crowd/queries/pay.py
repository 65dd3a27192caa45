"""What is due to a posting's workers, its batches so far, and whether Prolific would find them underpaid."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from statistics import median
from typing import NamedTuple

from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Round

from core.errors import NotFound
from crowd import money, prolific
from crowd.models import Link, Payment, Payout, Posting
from crowd.queries.workers import EARNS_REWARD, STATUS, Person, Status, earnings, participants_in, people_of
from crowd.work import Work

Kind = Link.Kind
Sums = dict[int, Decimal]  # by participant id
_ZERO = Decimal(0)
SAMPLE = 1000  # the latest arrivals, which keeps the page quick in a round of ten thousand


class Account(NamedTuple):
    """Workers who are paid in one place: those of one shared link, or with no link all invitees."""

    link: Link | None
    workers: int
    finished: int
    due: Sums

    @property
    def total(self) -> Decimal:
        return sum(self.due.values(), _ZERO)

    @property
    def is_prolific(self) -> bool:
        return self.link is not None and self.link.kind == Kind.PROLIFIC


def accounts_of(work: Work, participant_ids: Collection[int] | None = None) -> list[Account]:
    """Each account that has workers, with what is due to them and in no batch yet."""
    issued = issued_sums(work.posting)
    return [
        account._replace(due=still_due(account.due, issued)) for account in earned_by_account(work, participant_ids)
    ]


def payouts_of(posting: Posting) -> QuerySet[Payout]:
    """Newest first, each with its `workers` and `total`."""
    total = Round(Sum("payments__amount"), 2)  # SQLite adds floats
    return posting.payouts.select_related("link").annotate(workers=Count("payments"), total=total).order_by("-id")


def payout_in(posting: Posting, payout_id: int) -> Payout:
    if payout := payouts_of(posting).filter(pk=payout_id).first():
        return payout
    raise NotFound(f"There is no batch {payout_id} here.")


def earned_by_account(work: Work, participant_ids: Collection[int] | None = None) -> list[Account]:
    """With all that each worker has earned as `due`. Plain rows, since there may be ten thousand."""
    posting = work.posting
    dialogues = work.dialogues_done(participant_ids) if posting.bonus_per_dialogue else {}
    shared = posting.links.exclude(kind=Kind.INVITATION).in_bulk()
    payable = posting.participants.filter(rejected_at=None, worker__erased_at=None).exclude(link=None)
    if participant_ids is not None:
        payable = payable.filter(pk__in=participant_ids)
    extras = dict(payable.exclude(extra_bonus=0).values_list("pk", "extra_bonus"))
    members = defaultdict(list)
    for link_id, pk, finished in payable.order_by("pk").values_list("link", "pk", EARNS_REWARD):  # type: ignore[arg-type]
        members[link_id if link_id in shared else 0].append((pk, finished))
    accounts = []
    for link_id, rows in sorted(members.items()):
        account = Account(shared.get(link_id), len(rows), sum(finished for _, finished in rows), {})
        pays_reward = not account.is_prolific
        for pk, finished in rows:
            account.due[pk] = earnings(posting, finished and pays_reward, dialogues.get(pk, 0), extras.get(pk, _ZERO))
        accounts.append(account)
    return accounts


def issued_sums(posting: Posting) -> Sums:
    """Added up here, since SQLite would add floats."""
    issued: Sums = defaultdict(Decimal)
    live = Payment.objects.filter(payout__posting=posting, payout__cancelled_at=None)
    for participant_id, amount in live.values_list("participant", "amount"):
        issued[participant_id] += amount
    return issued


def still_due(earned: Sums, issued: Sums) -> Sums:
    return {pk: rest for pk, amount in earned.items() if (rest := amount - issued.get(pk, 0)) > 0}


@dataclass(frozen=True)
class StudyPay:
    """Prolific judges each study by its reward over its median time. Bonuses are left out, to be on the safe side."""

    link: Link
    median_seconds: float
    hourly_reward: Decimal
    minimum: Decimal
    reward_needed: Decimal

    @property
    def is_underpaid(self) -> bool:
        return self.hourly_reward < self.minimum


@dataclass(frozen=True)
class Summary:
    counts: dict[str, int]  # by status
    is_sampled: bool  # the figures below are of the latest arrivals only
    flagged: int  # and neither excluded nor rejected yet
    median_seconds: float | None
    median_hourly_pay: Decimal | None
    studies: list[StudyPay]

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def summarise(work: Work) -> Summary:
    posting = work.posting
    by_status = posting.participants.annotate(status=STATUS).values_list("status").annotate(Count("id"))
    counts = dict.fromkeys(Status.values, 0) | dict(by_status)
    people = people_of(work, participants_in(posting).order_by("-id")[:SAMPLE])
    # Someone for whom no work was left is done in seconds, which would make the pay look better than it is.
    timed = [person for person in people if person.earns_reward and person.standing.dialogues and person.seconds]
    pay = [hourly for person in timed if (hourly := person.hourly_pay)]
    return Summary(
        counts=counts,
        is_sampled=sum(counts.values()) > SAMPLE,
        flagged=sum(bool(person.standing.flags) and not person.participant.excluded_at for person in people),
        median_seconds=_median_seconds(timed) if timed else None,
        median_hourly_pay=median(pay) if pay else None,
        studies=_studies(posting, timed),
    )


def _studies(posting: Posting, timed: list[Person]) -> list[StudyPay]:
    minimum = prolific.LOWEST_HOURLY_PAY.get(posting.currency)
    if not minimum or not posting.reward:
        return []
    studies = []
    for link in posting.links.filter(kind=Link.Kind.PROLIFIC):
        if theirs := [person for person in timed if person.participant.link_id == link.pk]:
            seconds = _median_seconds(theirs)
            needed = money.payable(minimum * round(seconds) / 3600, posting.currency)
            studies.append(StudyPay(link, seconds, money.per_hour(posting.reward, seconds), minimum, needed))
    return studies


def _median_seconds(people: list[Person]) -> float:
    return median(person.seconds or 0 for person in people)
