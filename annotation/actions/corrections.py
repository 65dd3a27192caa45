"""Invited annotators correct their own answers, while the round is open and until they have seen others'."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from annotation.actions.assignments import mark
from annotation.answers import Answer, Checked, check_answers
from annotation.models import Assignment, Correction, Judgement, Note, Round, Task
from annotation.queries.answers import sent_dialogue, why_locked
from annotation.queries.team import Account, participations_of
from annotation.sql.assignments import find_held
from annotation.sql.callers import Caller, lock_caller
from annotation.sql.places import round_prior, update_wanted
from crowd.http import Denial

_LOCKED = {
    "closed": "The round is closed, so its answers can't be corrected.",
    "seen": "You have seen others' answers on this dialogue, so yours can't be corrected.",
    "uncounted": "These answers are not counted, so there is nothing to correct.",
}
Status = Judgement.Status


@transaction.atomic
def correct_answers(ticket_digest: str, assignment_id: int, answers: list[Answer]) -> int:
    """Takes the answers to change, and keeps the earlier ones. Returns how many were different."""
    caller = lock_caller(ticket_digest)
    assignment = sent_dialogue(caller, assignment_id, lock=True)
    # Read again: on Postgres, `caller` may have waited for a close and still have the state from before it.
    state = Round.objects.values_list("state", flat=True).get(pk=caller.round_id)
    if reason := why_locked(caller, assignment, state):
        raise Denial(reason, _LOCKED[reason])
    turns = {answer.turn for answer in answers}
    if assignment.task_id is None:
        asked = {answer["turn"] for answer in assignment.answers or ()}
        return _correct_check(assignment, check_answers(caller, answers, turns & asked))

    targets = find_held(caller, assignment_id).targets
    correct = _correct_note if caller.notes == Round.Notes.ONLY else _correct_judgement
    changed = sum(correct(caller, targets[it.turn], it) for it in check_answers(caller, answers, turns & set(targets)))
    if changed:
        Round.objects.filter(pk=caller.round_id).update(vote_revisions=F("vote_revisions") + 1)
        if caller.stop_early:
            Task.objects.select_for_update(no_key=True).get(pk=assignment.task_id)
            update_wanted(assignment.task_id, caller.annotators, caller.stop_early, round_prior(caller.round_id))
    return changed


def _correct_judgement(caller: Caller, target_id: int, answer: Checked) -> bool:
    own = Judgement.objects.filter(target=target_id, participant=caller.participant_id)
    now = {"label": answer.label, "path": answer.path, "comment": answer.comment}
    judgement = own.get()
    earlier = {name: getattr(judgement, name) for name in now}
    if earlier == now:
        return False
    Correction.objects.create(judgement=judgement, **earlier)
    own.update(**now)
    return True


def _correct_note(caller: Caller, target_id: int, answer: Checked) -> bool:
    """A note that is taken back stays, as surplus."""
    keys = {"round_id": caller.round_id, "target_id": target_id, "participant_id": caller.participant_id}
    note = Note.objects.filter(**keys).first()
    earlier = note.text if note and note.status == Status.COUNTED else ""
    if earlier == answer.comment:
        return False
    note = note or Note(**keys)
    note.text, note.status = answer.comment or note.text, Status.COUNTED if answer.comment else Status.SURPLUS
    note.save()
    Correction.objects.create(note=note, comment=earlier)
    return True


def _correct_check(assignment: Assignment, answers: list[Checked]) -> int:
    """It is marked again. Each answer keeps its earlier labels."""
    assert assignment.exercise
    stored, changed = {answer["turn"]: answer for answer in assignment.answers or ()}, 0
    for answer in answers:
        before, now = stored[answer.turn], {"label": answer.label, "path": answer.path, "comment": answer.comment}
        if before | now != before:
            before |= now | {"earlier": [*before.get("earlier", []), before["label"]]}
            changed += 1
    assignment.marks, _ = mark(assignment.exercise.key, {turn: answer["label"] for turn, answer in stored.items()})
    assignment.save(update_fields=["answers", "marks"])
    return changed


def record_seen(user: Account, dialogue_ids: Iterable[int]) -> None:
    """Call it before replying with people's answers on these dialogues. The ids may be a query."""
    mine = participations_of(user)
    sent = Assignment.objects.filter(participant__in=mine, state=Assignment.State.COUNTED, saw_others_at=None)
    # Answers under another taxonomy, such as the votes that an error round's turns were chosen by, don't count.
    same = Q(
        target__task__dialogue=OuterRef("task__dialogue"),
        round__version__taxonomy=OuterRef("task__round__version__taxonomy"),
    )
    others = [Exists(model.objects.filter(same).exclude(participant__in=mine)) for model in (Judgement, Note)]
    seen = sent.filter(others[0] | others[1], task__dialogue__in=dialogue_ids)
    if seen.exists():  # most pages then write nothing, and so wait for no writer
        seen.update(saw_others_at=timezone.now())
