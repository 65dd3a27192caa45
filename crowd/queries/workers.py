"""Each worker in a posting: where they stand, how long they took and what they have earned."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.db.models import Case, Q, QuerySet, TextChoices, Value, When

from core.errors import NotFound, Refusal
from crowd import money
from crowd.actions.arrivals import clean_id
from crowd.models import Link, Participant, Posting, Worker
from crowd.work import Standing, Work

Stage = Participant.Stage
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


TURNED_AWAY = (Stage.SCREENED_OUT, Stage.NO_CONSENT, Stage.BARRED)

EARNS_REWARD = Q(finished_at__isnull=False, rejected_at=None) & ~Q(stage__in=TURNED_AWAY)

STATUS = Case(
    When(rejected_at__isnull=False, then=Value(Status.REJECTED.value)),
    When(excluded_at__isnull=False, then=Value(Status.EXCLUDED.value)),
    When(stage__in=TURNED_AWAY, then="stage"),
    When(finished_at__isnull=False, then=Value(Status.FINISHED.value)),
    default=Value(Status.WORKING.value),
    output_field=Participant._meta.get_field("stage"),
)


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

    @cached_property
    def seconds(self) -> float | None:
        """From arrival to the end, as a platform measures it. An invitee may take days, so theirs is time at work."""
        if self.participant.worker.source == Link.Kind.INVITATION:
            return self.standing.seconds or None
        ends = [end for end in (self.participant.finished_at, self.standing.last_at) if end]
        return (max(ends) - self.participant.joined_at).total_seconds() if ends else None

    @property
    def earned(self) -> Decimal:
        if self.participant.rejected_at:
            return money.payable(Decimal(0), self.posting.currency)
        return earnings(self.posting, self.earns_reward, self.standing.dialogues, self.participant.extra_bonus)

    @property
    def hourly_pay(self) -> Decimal | None:
        if not (self.seconds and self.standing.dialogues and self.earned):
            return None
        return money.per_hour(self.earned, self.seconds)


def earnings(posting: Posting, with_reward: bool, dialogues: int, extra_bonus: Decimal) -> Decimal:
    bonus = max(dialogues - posting.dialogues_in_reward, 0) * posting.bonus_per_dialogue + extra_bonus
    return money.payable(bonus + (posting.reward if with_reward else 0), posting.currency)


def participants_in(posting: Posting) -> QuerySet[Participant]:
    return posting.participants.select_related("worker").annotate(status=STATUS, earns_reward=EARNS_REWARD)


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
        chosen = chosen.filter(named | Q(code=search.upper()) | Q(submission_id=search))
    if flagged:
        chosen = chosen.filter(pk__in=work.flagged())
    return chosen


def people_of(work: Work, participants: Iterable[Participant]) -> list[Person]:
    rows = list(participants)
    standings = work.standings([row.pk for row in rows] if len(rows) <= _MOST_IDS_IN_A_QUERY else None)
    return [Person(work.posting, row, standings.get(row.pk, _NOTHING)) for row in rows]


def participant_in(posting: Posting, participant_id: int) -> Participant:
    if participant := participants_in(posting).filter(pk=participant_id).first():
        return participant
    raise NotFound("There is no such worker here.")


def participant_named(posting: Posting, name: str) -> Participant:
    """By their pseudonym, or their id on their platform."""
    everyone = participants_in(posting)
    found = list(everyone.filter(worker__name=name) or everyone.filter(worker__external_id=clean_id(name)))
    if not found:
        raise NotFound(f"There is no worker {name!r} here.")
    if len(found) > 1:
        raise Refusal(f"Several workers have the id {name!r}. Name one of {', '.join(map(str, found))}.")
    return found[0]


def worker_named(name: str) -> Worker:
    """By their pseudonym or their id, in any round or collection."""
    name = clean_id(name)
    found = list(Worker.objects.filter(Q(name=name) | Q(external_id=name)))
    # An import of Hatan's own export has annotators whose ids are the pseudonyms.
    found = [worker for worker in found if worker.name == name != worker.external_id] or found
    if not found:
        raise NotFound(f"There is no worker {name!r}.")
    if len(found) > 1:
        choices = ", ".join(f"{worker.name} ({worker.source})" for worker in found)
        raise Refusal(f"Several workers have the id {name!r}. Name one of {choices}.")
    return found[0]
