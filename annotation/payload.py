"""All that a worker is sent: no system name, no source id, no votes, and no sign that a dialogue is a check."""

import json
from collections.abc import Container
from functools import lru_cache
from typing import Any

from annotation.answers import COMMENT_LENGTH, codes_needing_notes
from annotation.models import Assignment, Exercise, Round
from annotation.sql.callers import Caller
from annotation.sql.dialogues import Row, read_dialogue
from core.markdown import render_reply
from corpus.display import shown_calls, tool_name, turn_html
from corpus.models import Turn
from taxonomy.manual import manual_html, shown_turns
from taxonomy.models import Version
from taxonomy.scheme import Category, Example, Flow, Scheme


def work_reply(caller: Caller, assignment: dict[str, Any], done: int) -> dict[str, Any]:
    # Checks count as done, so a panel's total would be passed, or would tell how many checks there are.
    labels_all = caller.fixed_panel and not caller.check_every
    total = caller.dialogues_per_worker or (caller.dialogue_count if labels_all else None)
    return {"state": "work", "assignment": assignment, "progress": {"done": done, "total": total}}


def task_assignment(assignment_id: int, task_id: int, dialogue_id: int) -> dict[str, Any]:
    return {"id": assignment_id, "kind": "work", **_dialogue(dialogue_id, task_id, None, ())}


def exercise_assignment(assignment_id: int, exercise: Exercise) -> dict[str, Any]:
    kind = "work" if exercise.kind == Exercise.Kind.CHECK else exercise.kind
    dialogue = _dialogue(exercise.dialogue_id, None, exercise.round_id, {entry["turn"] for entry in exercise.key})
    key = {"key": exercise.key} if kind == Exercise.Kind.PRACTICE else {}
    return {"id": assignment_id, "kind": kind, **dialogue, **key}


def assignment_of(assignment: Assignment) -> dict[str, Any]:
    if assignment.task:
        return task_assignment(assignment.pk, assignment.task.pk, assignment.task.dialogue_id)
    assert assignment.exercise
    return exercise_assignment(assignment.pk, assignment.exercise)


def _dialogue(dialogue_id: int, task_id: int | None, round_id: int | None, asked: Container[int]) -> dict[str, Any]:
    """The targets are the task's, or else the turns in `asked`."""
    dialogue, turns = read_dialogue(dialogue_id, task_id, round_id)
    flags = {"is_prompt": dialogue.text and dialogue.has_prompts, "is_markdown": dialogue.is_markdown}
    return {
        "context": dialogue.text,
        **{name: True for name, is_set in flags.items() if is_set},
        "turns": [_turn(row, bool(row.is_target) or row.number in asked) for row in turns],
    }


def _turn(row: Row, is_target: bool) -> dict[str, Any]:
    turn: dict[str, Any] = {"index": row.number, "speaker": row.speaker, "text": row.text, "target": is_target}
    if row.kind != "message":
        turn |= {"kind": row.kind, "tool": row.kind != Turn.Kind.INSTRUCTION}
    if row.calls != "[]":
        turn["calls"] = shown_calls(json.loads(row.calls))
    if row.extra and (name := tool_name(json.loads(row.extra))):
        turn["name"] = name
    if row.reasoning:
        turn["reasoning"] = row.reasoning
    return turn


def rendered(step: dict[str, Any]) -> dict[str, Any]:
    """Adds the HTML of a step's Markdown. Call it after the commit, so that nobody waits for a lock meanwhile."""
    assignment = step.get("assignment")
    if assignment and assignment.get("is_markdown"):
        if html := render_reply(assignment["context"]):
            assignment["context_html"] = html
        for turn in assignment["turns"]:
            if html := turn_html(turn["speaker"], turn["text"], turn.get("kind", "message")):
                turn["html"] = html
    return step


def round_labels(round: Round) -> dict[str, Any]:
    """The context of annotation/worker/round.html."""
    if round.notes == Round.Notes.ONLY:
        scheme = {"categories": [], "notes_only": True, "all_broke_down": bool(round.source_id)}
        return {"scheme": scheme, "comment_length": COMMENT_LENGTH}
    version = round.version
    return _published_labels(version.pk, version.digest, round.posting.language, round.uses_flow, round.notes)


@lru_cache(maxsize=32)
def _published_labels(version_id: int, digest: str, language: str, uses_flow: bool, notes: str) -> dict[str, Any]:
    return version_labels(Version.objects.get(pk=version_id, digest=digest), language, uses_flow=uses_flow, notes=notes)


def version_labels(
    version: Version, language: str, *, uses_flow: bool, notes: str = Round.Notes.OPTIONAL
) -> dict[str, Any]:
    scheme = version.scheme
    flow = scheme.flow if uses_flow else None
    return {
        "manual": manual_html(version, language),
        "comment_length": COMMENT_LENGTH,
        "is_model_translated": scheme.shown_in(language) in scheme.model_translated,
        "is_reconstructed": bool(flow and flow.reconstructed),
        "scheme": {
            "prompt": scheme.say(scheme.prompt, language),
            "ordered": scheme.ordered,
            "multiple": scheme.multiple and not flow,
            "categories": [_category(scheme, category, language) for category in scheme.categories],
            "needing_notes": sorted(codes_needing_notes(scheme, notes)),
            "flow": flow and _flow(scheme, flow, language),
        },
    }


def _category(scheme: Scheme, category: Category, language: str) -> dict[str, Any]:
    return {
        "code": category.code,
        "name": scheme.say(category.name, language) or category.code,
        "definition": scheme.say(category.definition, language),
        "group": category.group and scheme.say(scheme.group(category.group).name, language),
        "alone": category.stands_alone,
        "excludes": scheme.clashes(category),
        "example": _example(scheme, category.examples[0], language) if category.examples else None,
    }


def _example(scheme: Scheme, example: Example, language: str) -> dict[str, Any]:
    return {"turns": shown_turns(scheme, example, language), "note": scheme.say(example.note, language)}


def _flow(scheme: Scheme, flow: Flow, language: str) -> dict[str, Any]:
    questions = [
        {
            "id": question.id,
            "text": scheme.say(question.text, language),
            "hint": scheme.say(question.hint, language),
            "choices": [
                {"id": it.id, "text": scheme.say(it.text, language), "question": it.question, "category": it.category}
                for it in question.choices
            ],
        }
        for question in flow.questions
    ]
    return {"start": flow.start, "questions": questions}
