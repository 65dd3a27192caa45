"""Setting up a round's practice, test and check dialogues."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, ProtectedError

from annotation import locks
from annotation.actions.assignments import mark
from annotation.actions.rounds import close_if_full, first_places
from annotation.answers import COMMENT_LENGTH, storable
from annotation.models import Assignment, Exercise, Round, Target, Task
from annotation.queries.exercises import Key, askable_turns
from core.errors import NotFound, Refusal
from corpus.models import Dialogue

Kind = Exercise.Kind
USUAL_CHECK_EVERY = 5
MOST_EXERCISES = 200


def save_exercise(round: Round, dialogue: Dialogue, kind: str, answers: Sequence[Mapping[str, Any]]) -> Exercise:
    """Adds or changes one. `answers` are {"turn", "accept", "feedback"}. The dialogue stops being work in the round."""
    with transaction.atomic():
        _hold(round)
        exercise = round.exercises.filter(dialogue=dialogue).first() or Exercise(round=round, dialogue=dialogue)
        if exercise.pk and exercise.assignments.exists():
            _correct(round, exercise, kind, answers)
            return exercise
        _check_not_closed(round)
        if round.notes == Round.Notes.ONLY:
            raise Refusal(f"{round} takes only notes, so it has no labels to practise, test or check.")
        exercise.kind, exercise.key = kind, _new_key(round, dialogue, kind, answers)
        if not exercise.pk:
            if round.exercises.count() >= MOST_EXERCISES:
                raise Refusal(f"A round can have up to {MOST_EXERCISES} practice, test and check dialogues.")
            exercise.replaced_turns = _take_task_out(round, dialogue)
        exercise.save()
        _note_exercises(round)
    close_if_full(round.pk)
    return exercise


@transaction.atomic
def remove_exercise(round: Round, exercise_id: int) -> None:
    """A dialogue that was work in the round becomes work again."""
    _hold(round)
    _check_not_closed(round)
    exercise = round.exercises.filter(pk=exercise_id).first()
    if exercise is None:
        raise NotFound(f"{round} has no such exercise.")
    if exercise.assignments.exists():
        raise Refusal("Workers have had this dialogue, so it stays. To stop it counting, untick all of its answers.")
    if exercise.replaced_turns:
        places, wanted = first_places(round, round.dialogue_count)
        task = Task.objects.create(round=round, dialogue=exercise.dialogue, places=places, wanted=wanted)
        Target.objects.bulk_create(Target(task=task, turn_id=turn_id) for turn_id in exercise.replaced_turns)
        _recount(round, 1, len(exercise.replaced_turns))
    exercise.delete()
    _note_exercises(round)


@transaction.atomic
def change_rules(round: Round, *, pass_mark: float | None = None, check_every: int | None = None) -> None:
    _hold(round)
    if pass_mark is not None:
        if not 0 <= pass_mark <= 1:
            raise Refusal("The pass mark is a share from 0 to 1, such as 0.7.")
        round.pass_mark = pass_mark
    if check_every is not None:
        if not 2 <= check_every <= 1000:
            raise Refusal("A check can come once in every 2 to 1,000 dialogues.")
        if not round.exercises.filter(kind=Kind.CHECK).exists():
            raise Refusal("Add a check dialogue first.")
        round.check_every = check_every
    round.save(update_fields=["pass_mark", "check_every"])


def copy_exercises(old: Round, new: Round) -> list[str]:
    """Gives a new round the old one's exercises and rules. Returns a line about each that no longer fits."""
    unchanged = _unchanged_codes(old, new)
    left_out = []
    for exercise in old.exercises.select_related("dialogue"):
        dialogue = exercise.dialogue
        askable = askable_turns(new, dialogue)
        answers = [entry for entry in exercise.key if entry["turn"] in askable and set(entry["accept"]) <= unchanged]
        if not exercise.replaced_turns and new.tasks.filter(dialogue=dialogue).exists():
            left_out.append(f"{dialogue} is work in this round, so it is no longer a {exercise.kind} dialogue.")
            continue
        try:
            save_exercise(new, dialogue, exercise.kind, answers)
        except Refusal:
            left_out.append(f"The {exercise.kind} dialogue {dialogue} doesn't fit this round, so it was left out.")
    change_rules(new, pass_mark=old.pass_mark, check_every=old.check_every if new.check_every else None)
    return left_out


def _new_key(round: Round, dialogue: Dialogue, kind: str, answers: Sequence[Mapping[str, Any]]) -> Key:
    key = _key(round, askable_turns(round, dialogue), answers)
    marked = [entry for entry in key if entry["accept"]]
    if not marked:
        raise Refusal("Tick the acceptable answers for at least one turn.")
    # A check asks the turns that work would. A round on another's breakdowns asks a few of a dialogue's replies.
    was_work = round.tasks.filter(dialogue=dialogue) or round.exercises.filter(dialogue=dialogue).exclude(
        replaced_turns=[]
    )
    return key if kind == Kind.CHECK and (not round.source_id or was_work) else marked


def _key(round: Round, turns: list[int], answers: Sequence[Mapping[str, Any]]) -> Key:
    codes = round.version.scheme.codes
    given: dict[int, dict[str, Any]] = {}
    for answer in answers:
        turn, accept, feedback = answer["turn"], answer.get("accept", []), storable(answer.get("feedback", ""))
        if turn not in turns:
            raise Refusal(f"Turn {turn} is not asked about. Choose from turns {', '.join(map(str, turns))}.")
        if turn in given:
            raise Refusal(f"Turn {turn} is given twice.")
        if unknown := [code for code in accept if code not in codes]:
            raise Refusal(f"Turn {turn}: {unknown[0][:50]!r} is not one of the labels {', '.join(codes)}.")
        if len(feedback) > COMMENT_LENGTH:
            raise Refusal(f"Turn {turn}: feedback can have up to {COMMENT_LENGTH:,} characters.")
        if feedback and not accept:
            raise Refusal(f"Turn {turn} has feedback but no acceptable answer. Tick one, or clear the feedback.")
        given[turn] = {"accept": [code for code in codes if code in accept], "feedback": feedback}
    return [{"turn": turn} | given.get(turn, {"accept": [], "feedback": ""}) for turn in turns]


def _correct(round: Round, exercise: Exercise, kind: str, answers: Sequence[Mapping[str, Any]]) -> None:
    """Once workers have had it, only the acceptable answers and feedback can change. Theirs are marked again."""
    if kind != exercise.kind:
        raise Refusal(f"Workers have had this as a {exercise.kind} dialogue, so it must stay one.")
    exercise.key = _key(round, [entry["turn"] for entry in exercise.key], answers)
    exercise.save(update_fields=["key"])
    by_score: dict[tuple[int, int], list[int]] = {}
    for pk, given in exercise.assignments.filter(state=Assignment.State.MARKED).values_list("pk", "answers"):
        by_score.setdefault(mark(exercise.key, {it["turn"]: it["label"] for it in given or []}), []).append(pk)
    for (marks, out_of), pks in by_score.items():
        Assignment.objects.filter(pk__in=pks).update(marks=marks, out_of=out_of)


def _take_task_out(round: Round, dialogue: Dialogue) -> list[int]:
    """Returns the ids of its target turns."""
    task = round.tasks.filter(dialogue=dialogue).first()
    if task is None:
        return []
    if round.dialogue_count == 1:
        raise Refusal(f"{dialogue} is the only dialogue in {round}. Choose one from outside the round.")
    turn_ids = list(task.targets.order_by("id").values_list("turn", flat=True))
    try:
        task.delete()
    except ProtectedError as error:
        raise Refusal(f"A worker has already had {dialogue} as work in this round. Choose another.") from error
    _recount(round, -1, -len(turn_ids))
    return turn_ids


def _recount(round: Round, dialogues: int, items: int) -> None:
    Round.with_hidden.filter(pk=round.pk).update(
        dialogue_count=F("dialogue_count") + dialogues, item_count=F("item_count") + items
    )
    round.refresh_from_db(fields=["dialogue_count", "item_count"])


def _note_exercises(round: Round) -> None:
    """The worker loop reads these two fields, so that a round without exercises never looks for one."""
    kinds = set(round.exercises.values_list("kind", flat=True))
    round.has_training = bool(kinds - {Kind.CHECK})
    round.check_every = (round.check_every or USUAL_CHECK_EVERY) if Kind.CHECK in kinds else None
    round.save(update_fields=["has_training", "check_every"])


def _unchanged_codes(old: Round, new: Round) -> set[str]:
    """Two versions may use one code for different categories, so its name must match too."""
    before, after = (
        {(category.code, scheme.say(category.name)) for category in scheme.categories}
        for scheme in (old.version.scheme, new.version.scheme)
    )
    return {code for code, _ in before & after}


def _hold(round: Round) -> None:
    locks.hold_round(round.pk)
    round.refresh_from_db()
    if round.origin != Round.Origin.WORKERS:
        raise Refusal(f"{round} holds {round.origin} votes, so it has no workers to train or check.")


def _check_not_closed(round: Round) -> None:
    if round.state == Round.State.CLOSED:
        raise Refusal(f"{round} is closed, so its dialogues can't change.")
