"""Which turns a model is asked about, and what it is shown of each: what a worker would see by then."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Target
from chat.prompts import as_data
from core.bulk import in_chunks
from corpus.display import shown_calls, tool_name
from corpus.models import Dialogue, Turn
from corpus.queries import system_replies
from model_annotators.models import ModelAnnotator, ModelLabel
from model_annotators.prompts import Prompt

Place = tuple[int, int]  # (dialogue id, turn id)
_DIALOGUES_AT_ONCE, _TURNS_AT_ONCE = 200, 100


class Question(NamedTuple):
    turn_id: int
    lines: list[str]  # the dialogue up to the turn


def places_to_ask(annotator: ModelAnnotator) -> Iterator[list[Place]]:
    """In chunks, all that have no outcome yet. The round's own come first, so that the check needn't wait."""
    yield from targets_to_ask(annotator)
    if annotator.whole_corpus:
        for dialogue_ids in _id_chunks(Dialogue.objects.filter(corpus=annotator.round.corpus_id)):
            yield others_to_ask(annotator, dialogue_ids, annotator.first_stage)


def targets_to_ask(annotator: ModelAnnotator) -> Iterator[list[Place]]:
    for task_ids in _id_chunks(annotator.round.tasks.all()):
        targets = Target.objects.filter(task__in=task_ids).order_by("task", "turn__index")
        yield _unasked(annotator, list(targets.values_list("task__dialogue", "turn")))


def others_to_ask(
    annotator: ModelAnnotator, dialogue_ids: list[int], first_stage: ModelAnnotator | None
) -> list[Place]:
    """Their turns that are not the round's own: the breakdowns that `first_stage` found, or else all replies."""
    round = annotator.round
    places: Iterable[Place]
    if first_stage:
        broken = ModelLabel.objects.filter(annotator=first_stage.pk, label__in=["PB", "B"])
        turns = Turn.objects.filter(dialogue__in=dialogue_ids).order_by("dialogue", "index")
        places = turns.filter(Exists(broken.filter(turn=OuterRef("pk")))).values_list("dialogue", "pk")
    else:
        places = system_replies(Dialogue.objects.filter(pk__in=dialogue_ids), tool_calls=round.tool_calls)
    own = set(Target.objects.filter(task__round=round, task__dialogue__in=dialogue_ids).values_list("turn", flat=True))
    return _unasked(annotator, [place for place in places if place[1] not in own])


def _unasked(annotator: ModelAnnotator, places: list[Place]) -> list[Place]:
    asked: set[int] = set()
    for chunk in in_chunks((turn for _, turn in places), 5000) if annotator.pk else ():
        asked.update(annotator.labels.filter(turn__in=chunk).values_list("turn", flat=True))
    return [place for place in places if place[1] not in asked]


def _id_chunks(rows: QuerySet[Any]) -> Iterator[list[int]]:
    """A query for each chunk, since a run writes between them and may last for days."""
    last = 0
    while ids := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:_DIALOGUES_AT_ONCE]):
        yield ids
        last = ids[-1]


def questions_at(prompt: Prompt, places: Iterable[Place]) -> Iterator[Question]:
    """A dialogue's turns should come in order, so that each question starts with the one before, and is cached."""
    for chunk in in_chunks(places, _TURNS_AT_ONCE):
        dialogue_ids = {dialogue_id for dialogue_id, _ in chunk}
        lines: dict[int, list[str]] = defaultdict(list)
        for pk, context in (
            Dialogue.objects.filter(pk__in=dialogue_ids).exclude(context="").values_list("pk", "context")
        ):
            lines[pk].append(as_data({"context": context}))
        ends = {}
        for turn in Turn.objects.filter(dialogue__in=dialogue_ids).order_by("dialogue", "index"):
            lines[turn.dialogue_id].append(as_data(_shown(turn, prompt.shows_reasoning)))
            ends[turn.pk] = len(lines[turn.dialogue_id])
        yield from (Question(turn, lines[dialogue][: ends[turn]]) for dialogue, turn in chunk if turn in ends)


def _shown(turn: Turn, shows_reasoning: bool) -> dict[str, Any]:
    speakers = {Turn.Kind.RESULT.value: "tool", Turn.Kind.INSTRUCTION.value: "instruction to the system"}
    shown: dict[str, Any] = {"speaker": speakers.get(turn.kind, turn.speaker)}
    if shows_reasoning and turn.reasoning:
        shown["reasoning"] = turn.reasoning
    if turn.kind == Turn.Kind.RESULT and (name := tool_name(turn.extra)):
        shown["name"] = name
    shown["text"] = turn.text
    if turn.calls:
        shown["tool_calls"] = shown_calls(turn.calls)
    return shown
