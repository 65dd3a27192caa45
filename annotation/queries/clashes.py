"""Dialogues that were handed in twice, with different answers."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import F, Value

from annotation.models import Assignment, Clash, Judgement, Note, Round
from crowd import work

SAID = ("label", "path", "comment")
NOTHING = dict.fromkeys(SAID, "")


def first_answers(assignments: Collection[Assignment]) -> dict[int, dict[int, dict[str, Any]]]:
    """What is stored for each, by its id and the turn's number."""
    by_place = {(it.participant_id, it.task_id): it.pk for it in assignments if it.task_id}
    answers: dict[int, dict[int, dict[str, Any]]] = defaultdict(dict)
    theirs = {"participant__in": {who for who, _ in by_place}, "target__task__in": {task for _, task in by_place}}
    notes = Note.objects.annotate(label=Value(""), path=Value(""), comment=F("text"))
    rows: Any
    for rows in (Judgement.objects.all(), notes):
        for row in rows.filter(**theirs).values(
            "participant", *SAID, task=F("target__task"), turn=F("target__turn__index")
        ):
            if pk := by_place.get((row["participant"], row["task"])):
                answers[pk][row["turn"]] = row
    return defaultdict(
        dict, answers | {it.pk: {row["turn"]: row for row in it.answers} for it in assignments if it.answers}
    )


def differs(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return any(one[name] != other[name] for name in SAID)


def clashes_in(round: Round, participant_id: int | None = None) -> list[work.Clash]:
    """One for each turn on which the answers differ."""
    found = Clash.objects.filter(assignment__participant__posting=round.posting_id)
    if participant_id:
        found = found.filter(assignment__participant=participant_id)
    clashes = list(found.select_related("assignment__task__dialogue", "assignment__exercise__dialogue"))
    stored = first_answers([clash.assignment for clash in clashes])
    turns = []
    for clash in clashes:
        assignment: Any = clash.assignment
        dialogue = (assignment.task or assignment.exercise).dialogue.source_id
        for second in clash.answers:
            if differs(first := stored[assignment.pk].get(second["turn"], NOTHING), second):
                said = first["label"], first["comment"], second["label"], second["comment"]
                turns.append(work.Clash(assignment.participant_id, dialogue, second["turn"], *said, clash.given_at))
    return turns
