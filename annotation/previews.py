"""The steps of a preview, which the page plays by itself. Making them only reads."""

from itertools import count
from typing import Any

from annotation import payload
from annotation.models import Exercise, Round, Task
from core.errors import Refusal
from corpus.models import Corpus, Dialogue
from corpus.queries import system_replies
from crowd.actions.steps import preview_steps
from crowd.models import Posting
from taxonomy.models import Version

_DIALOGUES = 2
_SEARCHED = 50


def rehearse_round(round: Round) -> dict[str, Any]:
    """Consent, questions, every practice and test dialogue, a taste of the work, and the code."""
    ids = count(1)
    exercises = round.exercises.exclude(kind=Exercise.Kind.CHECK).order_by("kind", "id") if round.has_training else []
    training = {next(ids): exercise for exercise in exercises}
    assignments = [payload.exercise_assignment(id, exercise) for id, exercise in training.items()]
    tasks = round.tasks.order_by("id")[: min(_DIALOGUES, round.dialogues_per_worker or _DIALOGUES)]
    assignments += [payload.task_assignment(next(ids), task.pk, task.dialogue_id) for task in tasks]
    return _script(round.posting, assignments) | {
        "has_welcome": True,
        "pass_mark": round.pass_mark,
        "test_keys": {id: exercise.key for id, exercise in training.items() if exercise.kind == Exercise.Kind.TEST},
    }


def rehearse_version(version: Version) -> dict[str, Any]:
    """Real dialogues. An error taxonomy gets turns that broke down, where some round has found any."""
    broken = Round.objects.exclude(source=None).first()
    if broken and not version.is_breakdown:
        tasks = Task.objects.filter(round=broken).order_by("id")[:_DIALOGUES]
        assignments = [payload.task_assignment(task.pk, task.pk, task.dialogue_id) for task in tasks]
    else:
        assignments = _latest_dialogues()
    if not assignments:
        raise Refusal("There is no dialogue to try it on yet. Import a corpus first.")
    return _script(Posting(), assignments) | {"has_welcome": False, "pass_mark": 0, "test_keys": {}}


def _latest_dialogues() -> list[dict[str, Any]]:
    latest = Dialogue.objects.filter(corpus__in=Corpus.objects.all()).order_by("-id")[:_SEARCHED]
    replies = list(system_replies(Dialogue.objects.filter(pk__in=list(latest.values_list("pk", flat=True)))))
    assignments = []
    for dialogue in Dialogue.objects.filter(pk__in={dialogue_id for dialogue_id, _ in replies})[:_DIALOGUES]:
        asked = dialogue.turns.filter(pk__in=[turn_id for owner, turn_id in replies if owner == dialogue.pk])
        key = [{"turn": index} for index in asked.values_list("index", flat=True)]
        exercise = Exercise(kind=Exercise.Kind.CHECK, dialogue=dialogue, key=key)
        assignments.append(payload.exercise_assignment(dialogue.pk, exercise))
    return assignments


def _script(posting: Posting, assignments: list[dict[str, Any]]) -> dict[str, Any]:
    replies = preview_steps(posting)
    steps = [step for step in (replies.pop("consent"), replies.pop("questions")) if step]
    work = [assignment for assignment in assignments if assignment["kind"] == "work"]
    for assignment in assignments:
        progress = {"done": work.index(assignment) if assignment in work else 0, "total": len(work)}
        steps.append(payload.rendered({"state": "work", "assignment": assignment, "progress": progress}))
    return {"steps": steps, "endings": replies}
