"""The worker loop: what a worker does next, and taking their answers or their skip."""

import hmac
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone

from annotation import locks, payload
from annotation.actions.rounds import close_if_full
from annotation.answers import Answer, Checked, check_answers, storable
from annotation.models import Assignment, Exercise, Round
from annotation.sql import places
from annotation.sql.assignments import Held, any_check, find_held, history_of, lease_exercise, next_training, store_work
from annotation.sql.callers import Caller, lock_caller
from annotation.sql.places import recent_prior, update_wanted
from core.errors import Refusal
from crowd.actions import steps
from crowd.models import Participant
from taxonomy.answers import split_label

Reply = dict[str, Any]
WAIT: Reply = {"state": "wait", "assignment": None}
# A try that skips locked tasks gets past a crowd. One that waits gets a place on the only task that has any.
_TRIES_SKIP_LOCKED = (True, False, True, False)
State = Assignment.State
SAVED: Reply = {"saved": True}
_UNFINISHED = (State.LEASED, State.LAPSED)


def lease_next(ticket_digest: str) -> Reply:
    """The worker's current dialogue or a new one, or else "wait" or "done"."""
    for skip_locked in _TRIES_SKIP_LOCKED:
        with transaction.atomic():
            caller = lock_caller(ticket_digest)
            reply = _next(caller, skip_locked)
        if reply is not WAIT:
            break
    if reply["state"] == "done" and caller.round_state == Round.State.OPEN:
        close_if_full(caller.round_id)
    return reply


def lease_another(caller: Caller, done: int, after_task: int, *, skip_locked: bool) -> Reply | None:
    """A check or a task, for a worker who is past the training and holds no lease."""
    if caller.dialogues_per_worker and done >= caller.dialogues_per_worker:
        return None
    if (check := due_check(caller, done)) and places.work_is_left(caller):
        return _exercise_reply(caller, check, done)
    if lease := places.lease_place(caller, done, after_task, skip_locked=skip_locked):
        return payload.work_reply(caller, payload.task_assignment(*lease), done)
    return None


def lease_after_exercise(caller: Caller) -> Reply | None:
    """The next dialogue, if one try that waits for no task finds it."""
    reply = _next(caller, skip_locked=True)
    return reply if reply["state"] == "work" else None


def _next(caller: Caller, skip_locked: bool) -> Reply:
    if caller.stage != Participant.Stage.ADMITTED:
        return steps.step_before_work(caller.participant_id, is_trusted=caller.is_trusted)
    if caller.round_state == Round.State.DRAFT:
        return WAIT
    if caller.round_state == Round.State.OPEN and not caller.is_excluded and (reply := _work(caller, skip_locked)):
        return reply
    return steps.finish(caller.participant_id, is_trusted=caller.is_trusted)


def _work(caller: Caller, skip_locked: bool) -> Reply | None:
    """None when the worker has finished."""
    done, last_task = history_of(caller)
    seat = seat_for(caller)
    if held := Assignment.objects.filter(participant_id=caller.participant_id, state=Assignment.State.LEASED).first():
        if (held.exercise_id or seat is Seat.YES) and places.renew_lease(caller, held.pk, held.task_id):
            return payload.work_reply(caller, payload.assignment_of(held), done)
        Assignment.objects.filter(pk=held.pk).update(state=Assignment.State.LAPSED)
        return WAIT  # the next try starts without this task's lock
    limit_reached = caller.dialogues_per_worker is not None and done >= caller.dialogues_per_worker
    if caller.has_training and not done:
        if not (training := next_training(caller)):
            if screen_out_if_failed(caller):
                return steps.step_before_work(caller.participant_id, is_trusted=caller.is_trusted)
        elif seat is not Seat.NO and places.work_is_left(caller):
            return _exercise_reply(caller, training, done)
        else:
            return None
    if seat is Seat.YES and (reply := lease_another(caller, done, last_task, skip_locked=skip_locked)):
        return reply
    return WAIT if seat is not Seat.NO and not limit_reached and places.work_is_left(caller) else None


def _exercise_reply(caller: Caller, exercise: Exercise, done: int) -> Reply:
    assignment_id = lease_exercise(caller, exercise, done)
    return payload.work_reply(caller, payload.exercise_assignment(assignment_id, exercise), done)


def submit_answers(ticket_digest: str, assignment_id: int, answers: list[Answer], *, go_on: bool) -> Reply:
    """Returns only once the answers are committed. With `go_on`, the reply is also what `lease_next` gives."""
    following = None
    with transaction.atomic():
        caller = lock_caller(ticket_digest)
        held = find_held(caller, assignment_id)
        if held.state == State.SKIPPED:
            raise Refusal("You skipped this dialogue.")
        if held.task_id is None:
            _mark_exercise(caller, held, answers)
            following = lease_after_exercise(caller) if go_on else None
        else:
            checked = check_answers(caller, answers, held.targets)
            # A repeated submit finds the assignment finished, and changes nothing.
            counts = held.state in _UNFINISHED and _store(caller, held, held.task_id, checked) == State.COUNTED
            if go_on and counts and held.state == State.LEASED:
                # In the same transaction, to commit once per dialogue. It holds a task, so it must wait for none.
                following = lease_another(caller, held.done_before + 1, held.task_id, skip_locked=True)
    if following is None:
        close_if_full(caller.round_id)
        following = lease_next(ticket_digest) if go_on else {}
    return following | SAVED


def skip_dialogue(ticket_digest: str, assignment_id: int, reason: str) -> Reply:
    """Frees the place, and returns what `lease_next` gives. The worker is not offered the dialogue again."""
    with transaction.atomic():
        held = find_held(lock_caller(ticket_digest), assignment_id)
        if Exercise.objects.filter(pk=held.exercise_id or 0, kind=Exercise.Kind.TEST).exists():
            raise Refusal("A test dialogue can't be skipped.")
        Assignment.objects.filter(pk=held.id, state__in=_UNFINISHED).update(
            state=State.SKIPPED, skip_reason=storable(reason), finished_at=timezone.now()
        )
    return lease_next(ticket_digest)


def _store(caller: Caller, held: Held, task_id: int, answers: list[Checked]) -> str:
    """Work is always kept. Returns whether it is counted, surplus or excluded."""
    if caller.is_excluded:
        status = State.EXCLUDED if caller.round_state == Round.State.OPEN else State.SURPLUS
    elif (held.is_live or seat_for(caller) is Seat.YES) and places.claim_place(
        caller, task_id, holds_lease=held.is_live
    ):
        status = State.COUNTED
    else:
        status = State.SURPLUS
    store_work(caller, held, status.value, answers)
    if caller.stop_early and status == State.COUNTED:
        update_wanted(task_id, caller.annotators, caller.stop_early, recent_prior(caller.round_id, held.id))
    return status


def _mark_exercise(caller: Caller, held: Held, answers: list[Answer]) -> None:
    key = Exercise.objects.values_list("key", flat=True).get(pk=held.exercise_id or 0)
    checked = check_answers(caller, answers, {entry["turn"] for entry in key})
    marks, out_of = mark(key, {answer.turn: answer.label for answer in checked})
    Assignment.objects.filter(pk=held.id, state__in=_UNFINISHED).update(
        state=State.MARKED,
        answers=[answer._asdict() for answer in checked],
        marks=marks,
        out_of=out_of,
        finished_at=timezone.now(),
    )


class Seat(Enum):
    YES = auto()
    LATER = auto()  # a newcomer holds it, and may never hand anything in
    NO = auto()


def seat_for(caller: Caller) -> Seat:
    if not caller.fixed_panel:
        return Seat.YES
    counted = Q(state=Assignment.State.COUNTED)
    if Assignment.objects.filter(counted, participant_id=caller.participant_id).exists():
        return Seat.YES
    # Two newcomers would otherwise both see the last seat free.
    locks.hold_seats(caller.round_id)
    leased = Q(state=Assignment.State.LEASED, expires_at__gt=timezone.now())
    others = Assignment.objects.filter(task__round_id=caller.round_id).exclude(participant_id=caller.participant_id)
    if others.filter(counted | leased).values("participant").distinct().count() < caller.annotators:
        return Seat.YES
    return (
        Seat.LATER if others.filter(counted).values("participant").distinct().count() < caller.annotators else Seat.NO
    )


def screen_out_if_failed(caller: Caller) -> bool:
    tests = Assignment.objects.filter(participant_id=caller.participant_id, exercise__kind=Exercise.Kind.TEST)
    score = tests.aggregate(marks=Sum("marks"), out_of=Sum("out_of"))
    if not score["out_of"] or score["marks"] / score["out_of"] >= caller.pass_mark:
        return False
    Participant.objects.filter(pk=caller.participant_id).update(stage=Participant.Stage.SCREENED_OUT)
    return True


def due_check(caller: Caller, done: int) -> Exercise | None:
    """One dialogue in each run of `check_every` is a check. Which one is secret, and differs between workers."""
    if not caller.check_every:
        return None
    run_length = min(caller.check_every, caller.dialogues_per_worker or caller.check_every)
    run, position = divmod(done, run_length)
    secret = hmac.digest(settings.SECRET_KEY.encode(), f"check {caller.participant_id} {run}".encode(), "sha256")
    if position != int.from_bytes(secret) % run_length:
        return None
    return any_check(caller)


def mark(key: list[dict[str, Any]], labels: Mapping[int, str]) -> tuple[int, int]:
    """(marks, out of). A turn earns its mark when every label given is among the acceptable ones."""
    marked = [entry for entry in key if entry["accept"]]
    return sum(set(split_label(labels[entry["turn"]])) <= set(entry["accept"]) for entry in marked), len(marked)
