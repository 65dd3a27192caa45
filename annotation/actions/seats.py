"""Taking a seat on a fixed panel, and handing the rest of one to someone else."""

from enum import Enum, auto

from django.db import transaction

from annotation import locks
from annotation.models import Assignment, Round
from annotation.queries.seats import UNFINISHED, Holder, done_by_seat, holders_of, left_for
from annotation.sql.callers import Caller
from core.errors import Refusal
from crowd.models import Participant

State = Assignment.State


class Offer(Enum):
    YES = auto()
    LATER = auto()  # a newcomer holds it, and may never hand anything in
    NO = auto()


def offer_seat(caller: Caller) -> Offer:
    """Whether the caller may label now. A newcomer's seat is held only once they have a lease."""
    if not caller.fixed_panel or caller.is_preview:
        return Offer.YES
    if caller.has_left_seat:
        return Offer.NO
    if Assignment.objects.filter(participant_id=caller.participant_id, state=State.COUNTED).exists():
        return Offer.YES
    # A browser that has had some dialogues under another id could never finish a seat.
    other_ids = Assignment.objects.filter(participant__in=caller.other_ids, task__isnull=False)
    if other_ids.exclude(state__in=UNFINISHED).exists():
        return Offer.NO
    locks.hold_seats(caller.round_id)  # two newcomers would otherwise both see the last seat free
    holders = holders_of(caller.round_id)
    if any(holder.participant_id in caller.other_ids for holder in holders.values()):
        return Offer.LATER
    if take_seat(caller.round_id, caller.annotators, caller.participant_id, holders):
        return Offer.YES
    return Offer.NO if all(holder.is_settled for holder in holders.values()) else Offer.LATER


def take_seat(round_id: int, seats: int, participant_id: int, holders: dict[int, Holder]) -> int | None:
    """The seat that they had if it is free, or else the first that is."""
    taken = {seat for seat, holder in holders.items() if holder.participant_id != participant_id}
    participant = Participant.objects.filter(pk=participant_id)
    had = participant.values_list("seat", flat=True).get()
    seat = next((it for it in (had, *range(1, seats + 1)) if it and it <= seats and it not in taken), None)
    if seat:
        participant.update(seat=seat, inherited=done_by_seat(round_id, seat).count())
    return seat


@transaction.atomic
def hand_over(round: Round, participant: Participant) -> int:
    """Their work so far still counts, and the next to arrive gets the rest. Returns how many dialogues that is."""
    locks.hold_round(round.pk)
    participant.refresh_from_db(fields=["seat", "has_left_seat"])
    if not round.fixed_panel:
        raise Refusal(f"{round} has no fixed panel, so anyone can already do what a worker leaves.")
    seat, holder = participant.seat or 0, holders_of(round.pk).get(participant.seat or 0)
    if participant.has_left_seat:
        raise Refusal(f"The seat of {participant} has been handed over already.")
    if not holder or holder.participant_id != participant.pk:
        raise Refusal(f"{participant} holds no seat in {round}.")
    if not left_for(round.pk, seat, holder).exists():
        raise Refusal(f"{participant} has nothing left to do, so there is nothing to hand over.")
    participant.has_left_seat = True
    participant.save(update_fields=["has_left_seat"])
    participant.assignments.filter(state=State.LEASED).update(state=State.LAPSED)
    return left_for(round.pk, seat, None).count()
