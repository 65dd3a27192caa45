"""The worker loop: what a worker does next, and taking their answers or their skip."""

import hmac
from collections.abc import Callable, Mapping
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from annotation import payload
from annotation.actions.clashes import keep_if_different
from annotation.actions.rounds import close_if_full
from annotation.actions.seats import Offer, offer_seat
from annotation.answers import Answer, Checked, check_answers, storable
from annotation.models import Assignment, Exercise, Round
from annotation.queries.seats import UNFINISHED
from annotation.sql import places
from annotation.sql.assignments import (
    Held,
    History,
    any_check,
    find_held,
    history_of,
    lease_exercise,
    next_training,
    store_work,
)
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


def lease_another(caller: Caller, done: int, after_task: int, *, skip_locked: bool) -> Callable[[], Reply] | None:
    """A check or a task, for a worker who is past the training and holds no lease. The result builds the reply."""
    if caller.dialogues_per_worker and done >= caller.dialogues_per_worker:
        return None
    if (check := due_check(caller, done)) and places.work_is_left(caller):
        reply = _exercise_reply(caller, check, done)
        return lambda: reply
    if lease := places.lease_place(caller, done, after_task, skip_locked=skip_locked):
        return lambda: payload.work_reply(caller, payload.task_assignment(*lease), done)
    return None


def lease_after_exercise(caller: Caller) -> Reply | None:
    """The next dialogue, if one try that waits for no task finds it."""
    reply = _next(caller, skip_locked=True)
    return reply if reply["state"] == "work" else None


def _next(caller: Caller, skip_locked: bool) -> Reply:
    if caller.stage != Participant.Stage.ADMITTED:
        return steps.step_before_work(caller.visit)
    if caller.round_state == Round.State.DRAFT:
        return WAIT
    history = history_of(caller)
    if caller.round_state == Round.State.OPEN and caller.may_work and (reply := _work(caller, history, skip_locked)):
        if caller.ending and reply is not WAIT:
            steps.take_back(caller.visit)
        return reply
    return _end(caller, history)


def _work(caller: Caller, history: History, skip_locked: bool) -> Reply | None:
    """None when there is nothing more for the worker."""
    done, seat = history.done, offer_seat(caller)
    if caller.fixed_panel and not done:
        inherited = Participant.objects.values_list("inherited", flat=True).get(pk=caller.participant_id)
        count = Round.objects.values_list("dialogue_count", flat=True).get(pk=caller.round_id)
        caller = caller._replace(dialogue_count=count - inherited)  # they may have just taken over a seat
    if history.held:
        held = Assignment.objects.get(pk=history.held)
        if (held.exercise_id or seat is Offer.YES) and places.renew_lease(caller, held.pk, held.task_id):
            return payload.work_reply(caller, payload.assignment_of(held), done)
        Assignment.objects.filter(pk=held.pk).update(state=State.LAPSED)
        return WAIT  # the next try starts without this task's lock
    if seat is Offer.NO or (caller.dialogues_per_worker is not None and done >= caller.dialogues_per_worker):
        return None
    if caller.has_training and not done:
        if _other_id_failed(caller):
            return None
        if training := next_training(caller):
            return _exercise_reply(caller, training, done) if places.work_is_left(caller) else None
        if _has_failed(caller):
            return None
    if seat is Offer.YES and (reply := lease_another(caller, done, history.last_task, skip_locked=skip_locked)):
        return reply()
    return WAIT if places.work_is_left(caller) else None


def _end(caller: Caller, history: History) -> Reply:
    """A failed test comes first, whether or not there would have been work after it."""
    only_trained = caller.has_training and not history.done
    if only_trained and _has_failed(caller):
        Participant.objects.filter(pk=caller.participant_id).update(stage=Participant.Stage.SCREENED_OUT, ending="")
        return steps.step_before_work(caller.visit)
    marked = Assignment.objects.filter(participant_id=caller.participant_id, state=State.MARKED)
    shares_browser = bool(caller.other_ids) and caller.round_state == Round.State.OPEN
    effort = steps.Effort(
        done=history.done,
        skipped=history.skipped,
        # Checks count as done, so with them a full count is no sign that every dialogue was labelled.
        asked=caller.dialogues_per_worker or (None if caller.check_every else caller.dialogue_count),
        has_trained=only_trained and marked.exists(),
        is_browser_used_up=shares_browser and places.work_is_left(caller._replace(other_ids=())),
    )
    return steps.conclude(caller.visit, effort)


def _exercise_reply(caller: Caller, exercise: Exercise, done: int) -> Reply:
    assignment_id = lease_exercise(caller, exercise, done)
    return payload.work_reply(caller, payload.exercise_assignment(assignment_id, exercise), done)


def submit_answers(ticket_digest: str, assignment_id: int, answers: list[Answer], *, go_on: bool) -> Reply:
    """Returns only once the answers are committed. With `go_on`, the reply is also what `lease_next` gives."""
    following = leased = None
    with transaction.atomic():
        caller = lock_caller(ticket_digest)
        held = find_held(caller, assignment_id)
        if held.state == State.SKIPPED:
            raise Refusal("You skipped this dialogue.")
        is_new = held.state in UNFINISHED
        if held.task_id is None:
            is_paid = _mark_exercise(caller, held, answers)
            if is_new:
                _credit(caller, is_paid)
            following = lease_after_exercise(caller) if go_on else None
        elif not is_new:
            keep_if_different(held, check_answers(caller, answers, held.targets))
        else:
            status = _store(caller, held, held.task_id, check_answers(caller, answers, held.targets))
            _credit(caller, is_paid=True)
            if go_on and status == State.COUNTED and held.state == State.LEASED and caller.may_work:
                # In the same transaction, to commit once per dialogue. It holds a task, so it must wait for none.
                leased = lease_another(caller, held.done_before + 1, held.task_id, skip_locked=True)
    if leased:
        following = leased()  # after the commit, so that nobody waits for a lock while the dialogue is read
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
        Assignment.objects.filter(pk=held.id, state__in=UNFINISHED).update(
            state=State.SKIPPED, skip_reason=storable(reason), finished_at=timezone.now()
        )
    return lease_next(ticket_digest)


def _credit(caller: Caller, is_paid: bool) -> None:
    if not caller.is_credited and not caller.is_finished:
        steps.credit(caller.visit, history_of(caller).done, more=int(is_paid))


def _store(caller: Caller, held: Held, task_id: int, answers: list[Checked]) -> str:
    """Work is always kept. Returns whether it is counted, surplus or excluded."""
    if caller.is_excluded:
        status = State.EXCLUDED if caller.round_state == Round.State.OPEN else State.SURPLUS
    elif (held.is_live or offer_seat(caller) is Offer.YES) and places.claim_place(
        caller, task_id, holds_lease=held.is_live
    ):
        status = State.COUNTED
    else:
        status = State.SURPLUS
    store_work(caller, held, status.value, answers)
    if caller.stop_early and status == State.COUNTED:
        update_wanted(task_id, caller.annotators, caller.stop_early, recent_prior(caller.round_id, held.id))
    return status


def _mark_exercise(caller: Caller, held: Held, answers: list[Answer]) -> bool:
    """Returns whether it is paid as a dialogue."""
    kind, key = Exercise.objects.values_list("kind", "key").get(pk=held.exercise_id or 0)
    checked = check_answers(caller, answers, {entry["turn"] for entry in key})
    if held.state in UNFINISHED:
        marks, out_of = mark(key, {answer.turn: answer.label for answer in checked})
        Assignment.objects.filter(pk=held.id).update(
            state=State.MARKED,
            answers=[answer._asdict() for answer in checked],
            marks=marks,
            out_of=out_of,
            finished_at=timezone.now(),
        )
    else:
        keep_if_different(held, checked)
    return kind == Exercise.Kind.CHECK


def _has_failed(caller: Caller) -> bool:
    """Whether they are below the pass mark even if the rest of the test goes perfectly."""
    tests = Exercise.objects.filter(round=caller.round_id, kind=Exercise.Kind.TEST)
    taken = Assignment.objects.filter(participant_id=caller.participant_id, exercise__in=tests, state=State.MARKED)
    score = taken.aggregate(marks=Sum("marks"), out_of=Sum("out_of"))
    if not score["out_of"] or score["marks"] / score["out_of"] >= caller.pass_mark:
        return False
    to_come = tests.exclude(pk__in=taken.values("exercise")).exclude(dialogue__author=caller.worker_id)
    rest = sum(bool(entry["accept"]) for key in to_come.values_list("key", flat=True) for entry in key)
    return (score["marks"] + rest) / (score["out_of"] + rest) < caller.pass_mark


def _other_id_failed(caller: Caller) -> bool:
    """Or a new id would be a second try at the same test."""
    return Participant.objects.filter(pk__in=caller.other_ids, stage=Participant.Stage.SCREENED_OUT).exists()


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
