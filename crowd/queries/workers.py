"""Each worker in a posting: where they stand, how long they took and what they have earned."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Case, Q, QuerySet, TextChoices, Value, When

from core.errors import NotFound, Refusal
from crowd import money
from crowd.ids import clean_id, folded
from crowd.models import Link, Participant, Posting, Submission, Worker
from crowd.queries.flags import identity_flags
from crowd.work import Standing, Work

Stage = Participant.Stage
ZERO = Decimal(0)
_NOTHING = Standing()
_MOST_IDS_IN_A_QUERY = 2000


class Status(TextChoices):
    FINISHED = "finished", "Finished"
    WORKING = "working", "Unfinished"
    EXCLUDED = "excluded", "Excluded"
    REJECTED = "rejected", "Rejected"
    SCREENED_OUT = "screened_out", "Screened out"
    NO_CONSENT = "no_consent", "No consent"
    BARRED = "barred", "Barred"
    NO_WORK = "no_work", "No work left"
    SKIPPED = "skipped", "Skipped most"
    SAME_BROWSER = "same_browser", "Browser already used"
    HANDED_OVER = "handed_over", "Seat handed over"
    PREVIEW = "preview", "Preview"


TURNED_AWAY = (Stage.SCREENED_OUT, Stage.NO_CONSENT, Stage.BARRED)

IS_PAID = Q(rejected_at=None, is_preview=False)
EARNS_REWARD = IS_PAID & Q(finished_at__isnull=False) & ~Q(stage__in=TURNED_AWAY)
EARNS_FEE = IS_PAID & (Q(stage=Stage.SCREENED_OUT) | Q(ending=Participant.Ending.NO_WORK, spent_time=True))

STATUS = Case(
    When(rejected_at__isnull=False, then=Value(Status.REJECTED.value)),
    When(is_preview=True, then=Value(Status.PREVIEW.value)),
    When(excluded_at__isnull=False, then=Value(Status.EXCLUDED.value)),
    When(stage__in=TURNED_AWAY, then="stage"),
    When(finished_at__isnull=False, then=Value(Status.FINISHED.value)),
    When(has_left_seat=True, then=Value(Status.HANDED_OVER.value)),
    When(~Q(ending=""), then="ending"),
    default=Value(Status.WORKING.value),
    output_field=Participant._meta.get_field("stage"),
)


class Earnings(NamedTuple):
    reward: Decimal
    fee: Decimal
    bonus: Decimal
    extra: Decimal

    @classmethod
    def at(cls, rates: Posting, *, reward: bool, fee: bool, dialogues: int, extra: Decimal) -> "Earnings":
        bonus = max(dialogues - rates.dialogues_in_reward, 0) * rates.bonus_per_dialogue
        return cls(rates.reward if reward else ZERO, rates.fee if fee else ZERO, bonus, extra)

    def total(self, currency: str) -> Decimal:
        return money.payable(sum(self, ZERO), currency)


@dataclass(frozen=True)
class Person:
    posting: Posting
    participant: Participant  # from `participants_in`
    standing: Standing

    @property
    def status(self) -> Status:
        return Status(self.participant.status)  # type: ignore[attr-defined]

    @property
    def earns_reward(self) -> bool:
        return self.participant.earns_reward  # type: ignore[attr-defined]

    @property
    def submission_id(self) -> str:
        return self.participant.submission.session_id if self.participant.submission else ""

    @property
    def study_id(self) -> str:
        return self.participant.submission.study_id if self.participant.submission else ""

    @cached_property
    def seconds(self) -> float | None:
        """From arrival to the end, as a platform measures it. An invitee may take days, so theirs is time at work."""
        if self.participant.worker.source == Link.Kind.INVITATION:
            return self.standing.seconds or None
        ends = [end for end in (self.participant.finished_at, self.standing.last_at) if end]
        submission = self.participant.submission
        # A submission that took the credit from an earlier one is timed from its own start.
        start = submission.created_at if submission and submission.dialogues else self.participant.joined_at
        return (max(ends) - start).total_seconds() if ends else None

    @cached_property
    def earnings(self) -> Earnings:
        who: Any = self.participant
        if who.rejected_at or who.is_preview:
            return Earnings(ZERO, ZERO, ZERO, ZERO)
        dialogues = self.standing.dialogues
        return Earnings.at(
            self.posting, reward=who.earns_reward, fee=who.earns_fee, dialogues=dialogues, extra=who.extra_bonus
        )

    @property
    def earned(self) -> Decimal:
        return self.earnings.total(self.posting.currency)

    @property
    def hourly_pay(self) -> Decimal | None:
        if not (self.seconds and self.standing.dialogues and self.earned):
            return None
        return money.per_hour(self.earned, self.seconds)


def participants_in(posting: Posting) -> QuerySet[Participant]:
    everyone = posting.participants.select_related("worker", "submission").prefetch_related("link")
    return everyone.annotate(status=STATUS, earns_reward=EARNS_REWARD, earns_fee=EARNS_FEE)


def select_participants(
    work: Work, *, status: str = "", group: str = "", search: str = "", flagged: bool = False
) -> QuerySet[Participant]:
    """`search` is part of a pseudonym or an id, or a whole completion code or submission id."""
    chosen = participants_in(work.posting).order_by("id")
    if status:
        chosen = chosen.filter(status=status)  # type: ignore[misc]
    if group:
        chosen = chosen.filter(group=group)
    if search := clean_id(search):
        named = Q(worker__name__icontains=search) | Q(worker__external_id__icontains=search)
        submitters = Submission.objects.filter(link__posting=work.posting, session_id=search).values("worker")
        chosen = chosen.filter(named | Q(code=search.upper()) | Q(worker__in=submitters))
    if flagged:
        chosen = chosen.filter(pk__in={*work.flagged(), *identity_flags(work.posting)})
    return chosen


def people_of(work: Work, participants: Iterable[Participant]) -> list[Person]:
    rows = list(participants)
    ids = [row.pk for row in rows] if len(rows) <= _MOST_IDS_IN_A_QUERY else None
    standings = work.standings(ids)
    for pk, flags in identity_flags(work.posting, ids).items():
        standing = standings.get(pk, _NOTHING)
        standings[pk] = standing._replace(flags=standing.flags + flags)
    return [Person(work.posting, row, standings.get(row.pk, _NOTHING)) for row in rows]


def participant_in(posting: Posting, participant_id: int) -> Participant:
    if participant := participants_in(posting).filter(pk=participant_id).first():
        return participant
    raise NotFound("There is no such worker here.")


def participant_named(posting: Posting, name: str) -> Participant:
    """By their pseudonym, or their id on their platform."""
    everyone = participants_in(posting)
    found = list(
        everyone.filter(worker__name=name)
        or everyone.filter(worker__external_id=clean_id(name))
        or everyone.filter(worker__key=folded(clean_id(name))).exclude(worker__key="")
    )
    if not found:
        raise NotFound(f"There is no worker {name!r} here.")
    if len(found) > 1:
        raise Refusal(f"Several workers have the id {name!r}. Name one of {', '.join(map(str, found))}.")
    return found[0]


def worker_named(name: str) -> Worker:
    """By their pseudonym or their id, in any round or collection."""
    name = clean_id(name)
    typed = Q(key=folded(name)) & ~Q(key="")
    found = list(Worker.objects.filter(Q(name=name) | Q(external_id=name) | typed))
    # An import of Hatan's own export has annotators whose ids are the pseudonyms.
    found = [worker for worker in found if worker.name == name != worker.external_id] or found
    if not found:
        raise NotFound(f"There is no worker {name!r}.")
    if len(found) > 1:
        choices = ", ".join(f"{worker.name} ({worker.platform or worker.source})" for worker in found)
        raise Refusal(f"Several workers have the id {name!r}. Name one of {choices}.")
    return found[0]
