"""The seats of a fixed panel. Each labels every dialogue once, whether one worker holds it throughout or several do."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.models import Assignment, Round, Task
from crowd.models import Participant

State = Assignment.State
UNFINISHED = (State.LEASED, State.LAPSED)


class Holder(NamedTuple):
    participant_id: int
    is_settled: bool  # they have work that counts. Until then only their lease holds the seat.


def holders_of(round_id: int) -> dict[int, Holder]:
    """By seat. One that is missing is free."""
    theirs = Assignment.objects.filter(participant=OuterRef("pk")).exclude(task=None)
    seated: Any = Participant.objects.filter(posting__round=round_id, seat__isnull=False, has_left_seat=False).annotate(
        is_settled=Exists(theirs.filter(state=State.COUNTED)),
        has_lease=Exists(theirs.filter(state=State.LEASED, expires_at__gt=timezone.now())),
    )
    rows = seated.filter(Q(is_settled=True) | Q(has_lease=True), is_preview=False).order_by("is_settled")
    return {seat: Holder(pk, settled) for seat, pk, settled in rows.values_list("seat", "pk", "is_settled")}


def done_by_seat(round_id: int, seat: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(participant__posting__round=round_id, participant__seat=seat, state=State.COUNTED)


def left_for(round_id: int, seat: int, holder: Holder | None) -> QuerySet[Task]:
    """The dialogues that the round still waits for from this seat."""
    here = Assignment.objects.filter(task=OuterRef("pk"))
    left = Task.objects.filter(round=round_id, counted__lt=F("wanted"))
    left = left.exclude(Exists(here.filter(participant__seat=seat, state=State.COUNTED)))
    if holder and holder.is_settled:
        left = left.exclude(Exists(here.filter(participant=holder.participant_id).exclude(state__in=UNFINISHED)))
        own = Participant.objects.filter(pk=holder.participant_id, worker=OuterRef("dialogue__author"))
        left = left.exclude(Exists(own))
    return left


def panel_is_done(round_id: int) -> bool:
    holders = holders_of(round_id)
    seats = range(1, Round.with_hidden.values_list("annotators", flat=True).get(pk=round_id) + 1)
    free_first = sorted(seats, key=holders.__contains__)
    return not any(left_for(round_id, seat, holders.get(seat)).exists() for seat in free_first)


def panel_is_seated(round: Round) -> bool:
    return sum(holder.is_settled for holder in holders_of(round.pk).values()) >= round.annotators


class Seat(NamedTuple):
    number: int
    holder: Participant | None
    former: list[Participant]  # those who handed it over
    done: int
    skipped: int  # by the holder
    left: int
    active_at: datetime | None  # when the holder last took or handed in a dialogue
    is_idle: bool  # the round waits for it, and nobody is at work on it


def seats_of(round: Round) -> list[Seat]:
    """Empty unless workers sit on a fixed panel in it."""
    if not round.fixed_panel or round.origin != Round.Origin.WORKERS:
        return []
    holders = holders_of(round.pk)
    members: Any = (
        round.posting.participants.filter(seat__isnull=False)
        .select_related("worker")
        .annotate(
            done=Count("assignments", filter=Q(assignments__state=State.COUNTED)),
            skipped=Count("assignments__task", filter=Q(assignments__state=State.SKIPPED)),
            active_at=Max(Coalesce("assignments__finished_at", "assignments__leased_at")),
            held_until=Max("assignments__expires_at", filter=Q(assignments__state=State.LEASED)),
        )
        .order_by("id")
        .in_bulk()
    )
    seats = []
    for number in range(1, round.annotators + 1):
        holder = members[holders[number].participant_id] if number in holders else None
        theirs = [member for member in members.values() if member.seat == number]
        left = left_for(round.pk, number, holders.get(number)).count()
        is_at_work = holder and holder.held_until and holder.held_until > timezone.now()
        seats.append(
            Seat(
                number=number,
                holder=holder,
                former=[member for member in theirs if member.has_left_seat],
                done=sum(member.done for member in theirs),
                skipped=holder.skipped if holder else 0,
                left=left,
                active_at=holder.active_at if holder else None,
                is_idle=bool(left) and not is_at_work,
            )
        )
    return seats
