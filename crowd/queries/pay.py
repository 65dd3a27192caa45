"""What is due to a posting's workers, its batches so far, and whether Prolific would find them underpaid."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from math import ceil
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Round

from core.errors import NotFound, Refusal
from crowd import money, prolific
from crowd.models import Link, Participant, Payment, Payout, Posting
from crowd.queries.links import link_in
from crowd.queries.workers import (
    EARNS_FEE,
    EARNS_REWARD,
    IS_PAID,
    STATUS,
    ZERO,
    Earnings,
    Person,
    Status,
    participants_in,
    people_of,
)
from crowd.work import Work

Kind = Link.Kind
Sums = dict[int, Decimal]  # by participant id
# A batch that is still to be downloaded leaves out those who have been rejected since it was issued.
STANDS = Q(payout__downloaded_at__isnull=False) | Q(participant__rejected_at=None, participant__is_preview=False)
SAMPLE = 1000  # the latest arrivals, which keeps the page quick in a round of ten thousand


class Account(NamedTuple):
    """Workers who are paid in one place: those of one plain link or Prolific study, or with no link all invitees."""

    link: Link | None
    study: str  # Prolific's id. One link may serve several studies.
    workers: int
    finished: int
    due: Sums

    @property
    def total(self) -> Decimal:
        return sum(self.due.values(), ZERO)

    @property
    def is_prolific(self) -> bool:
        return self.link is not None and self.link.kind == Kind.PROLIFIC

    @property
    def approval_parts(self) -> range:
        return range(1, ceil(self.finished / prolific.MOST_APPROVALS) + 1 if self.is_prolific else 1)


def accounts_of(work: Work, participant_ids: Collection[int] | None = None) -> list[Account]:
    """Each account that has workers, with what is due to them and in no batch yet."""
    issued = issued_sums(work.posting)
    return [
        account._replace(due=still_due(account.due, issued)) for account in earned_by_account(work, participant_ids)
    ]


def payouts_of(posting: Posting) -> QuerySet[Payout]:
    """Newest first, each with its `workers` and `total`."""
    standing = Payment.objects.filter(STANDS, payout=OuterRef("pk")).values("payout")
    workers = standing.annotate(workers=Count("id")).values("workers")
    total = standing.annotate(total=Round(Sum("amount"), 2)).values("total")  # SQLite adds floats
    listed = posting.payouts.select_related("link").order_by("-id")
    return listed.annotate(workers=Coalesce(Subquery(workers), 0), total=Coalesce(Subquery(total), ZERO))


def payout_in(posting: Posting, payout_id: int) -> Payout:
    if payout := payouts_of(posting).filter(pk=payout_id).first():
        return payout
    raise NotFound(f"There is no batch {payout_id} here.")


def earned_by_account(work: Work, participant_ids: Collection[int] | None = None) -> list[Account]:
    """With all that each worker has earned as `due`. Plain rows, since there may be ten thousand."""
    posting = work.posting
    dialogues = work.dialogues_done(participant_ids) if posting.bonus_per_dialogue else {}
    shared = posting.links.exclude(kind=Kind.INVITATION).in_bulk()
    payable = posting.participants.filter(IS_PAID, is_erased=False).exclude(link=None)
    if participant_ids is not None:
        payable = payable.filter(pk__in=participant_ids)
    extras = dict(payable.exclude(extra_bonus=0).values_list("pk", "extra_bonus"))
    rows: Any = payable.annotate(reward=EARNS_REWARD, fee=EARNS_FEE).order_by("pk")
    members = defaultdict(list)
    for link_id, study, *row in rows.values_list("link", "submission__study_id", "pk", "reward", "fee"):
        members[(link_id, study or "") if link_id in shared else (0, "")].append(row)
    accounts = []
    for (link_id, study), theirs in sorted(members.items()):
        account = Account(shared.get(link_id), study, len(theirs), sum(reward for _, reward, _ in theirs), {})
        pays_reward = not account.is_prolific
        for pk, reward, fee in theirs:
            earnings = Earnings.at(
                posting,
                reward=reward and pays_reward,
                fee=fee,
                dialogues=dialogues.get(pk, 0),
                extra=extras.get(pk, ZERO),
            )
            account.due[pk] = earnings.total(posting.currency)
        accounts.append(account)
    return accounts


def one_study(studies: Iterable[str], wanted: str | None) -> str:
    """The study that the caller named, or else the only one in question."""
    found = sorted(set(studies))
    if wanted and not re.fullmatch(prolific.ANY_ID, wanted, re.ASCII):
        raise Refusal("That is not the id of a Prolific study.")
    if wanted is None and len(found) > 1:
        named = ", ".join(study or "'' (not recorded)" for study in found)
        raise Refusal(f"Prolific takes one list for each study, and this link has served several. Name one of {named}.")
    return wanted if wanted is not None else next(iter(found), "")


def to_approve(link: Link, study: str | None) -> QuerySet[Participant]:
    """Those of a Prolific study who have earned its reward. The latest come last, so a list's parts stay the same."""
    if link.kind != Kind.PROLIFIC:
        raise Refusal("Only a Prolific study has an approval list. For other links, check the pasted codes.")
    finished = link.participants.filter(EARNS_REWARD, is_erased=False)
    study = one_study(finished.values_list("submission__study_id", flat=True).distinct(), study)
    return finished.filter(submission__study_id=study).order_by("finished_at", "pk")


def due_to(work: Work, link: Link | None, study: str | None) -> Sums:
    """What one account's next batches would hold."""
    return account_among(accounts_of(work), link, study).due


def account_among(accounts: Iterable[Account], link: Link | None, study: str | None) -> Account:
    """Any invitation stands for all of them. With no study named, it takes the one to which something is due."""
    link = None if link and link.kind == Kind.INVITATION else link
    theirs = {account.study: account for account in accounts if account.link == link and account.due}
    study = one_study(theirs, study)
    return theirs.get(study, Account(link, study, 0, 0, {}))


def sums_in(payout: Payout) -> Sums:
    return dict(payout.payments.filter(STANDS).order_by("participant").values_list("participant", "amount"))


def sums_of_list(
    work: Work, *, batch: int | None = None, link: int | None = None, study: str | None = None, approvals: bool = False
) -> Sums:
    """The lines of a batch, of a study's approval list, or else of what is due to an account."""
    if batch is not None:
        return sums_in(payout_in(work.posting, batch))
    chosen = None if link is None else link_in(work.posting, link)
    if not approvals:
        return due_to(work, chosen, study)
    if chosen is None:
        raise Refusal("Name the link of the Prolific study.")
    return dict.fromkeys(to_approve(chosen, study).values_list("pk", flat=True), work.posting.reward)


class Line(NamedTuple):
    """One line of a pay file or an approval list, with the work behind it."""

    person: Person
    amount: Decimal
    issued: Decimal  # in all batches that are not cancelled


def lines_of(work: Work, sums: Sums) -> list[Line]:
    rows = participants_in(work.posting).in_bulk(sums)
    issued = issued_sums(work.posting)
    people = people_of(work, (rows[pk] for pk in sums))
    return [Line(person, sums[person.participant.pk], issued.get(person.participant.pk, ZERO)) for person in people]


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
    study: str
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
        return sum(self.counts.values()) - self.counts[Status.PREVIEW]


def summarise(work: Work) -> Summary:
    posting = work.posting
    by_status = posting.participants.annotate(status=STATUS).values_list("status").annotate(Count("id"))
    counts = dict.fromkeys(Status.values, 0) | dict(by_status)
    people = people_of(work, participants_in(posting).order_by("-id")[:SAMPLE])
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
    by_study = defaultdict(list)
    for person in timed:
        link, submission = person.participant.link, person.participant.submission
        if link and submission and link.kind == Kind.PROLIFIC:
            by_study[link, submission.study_id].append(person)
    studies = []
    for (link, study), theirs in by_study.items():
        seconds = _median_seconds(theirs)
        needed = money.payable(minimum * round(seconds) / 3600, posting.currency)
        studies.append(StudyPay(link, study, seconds, money.per_hour(posting.reward, seconds), minimum, needed))
    return sorted(studies, key=lambda it: (it.link.pk, it.study))


def _median_seconds(people: list[Person]) -> float:
    return median(person.seconds or 0 for person in people)
