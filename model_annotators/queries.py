"""A round's models and their labels, for this app and those above it."""

import hashlib
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Q

from annotation.models import Round
from chat.models import System
from chat.signals import Use
from core.errors import NotFound
from corpus.models import Turn
from model_annotators.models import ModelAnnotator, ModelLabel
from taxonomy.queries import example_turns

if TYPE_CHECKING:
    from model_annotators.checks import Checker

_TURNS_BEFORE = 3


def annotator_named(round: Round, name: str) -> ModelAnnotator:
    annotators = list(round.model_annotators.all())
    for annotator in annotators:
        if annotator.name == name:
            return annotator
    choices = f" Choose from {', '.join(map(str, annotators))}." if annotators else ""
    raise NotFound(f"{round} has no model named {name[:200]!r}.{choices}")


def labels_by_turn(annotator: ModelAnnotator) -> dict[int, str]:
    """By turn id, as a judgement stores them. A turn on which the model failed is absent."""
    return dict(annotator.labels.exclude(label="").values_list("turn", "label").iterator(20_000))


def failures_of(annotator: ModelAnnotator) -> dict[str, int]:
    """How many turns have no label for each cause."""
    counts = dict(annotator.labels.filter(label="").values_list("failure").annotate(Count("pk")))
    return {failure: counts.get(failure, 0) for failure in ModelLabel.Failure.values}


def is_unseen(source_id: str) -> bool:
    """Half of all dialogues. It goes by the id, so a dialogue stays in its half in every round."""
    return hashlib.blake2b(source_id.encode(), digest_size=1).digest()[0] % 2 == 1


class RoundTurns:
    """The ids of a round's turns, with those that a fair check of a model may have to leave out."""

    def __init__(self, round: Round) -> None:
        turns: Any = Turn.objects.filter(targets__task__round=round)
        rows = list(turns.values_list("pk", "text", "dialogue_id", "dialogue__source_id", named=True))
        self.source_ids: dict[int, str] = {row.pk: row.dialogue__source_id for row in rows}
        self.examples = {turn.pk for turn in example_turns(round.version.scheme, rows)}
        self.unseen = {pk for pk, source_id in self.source_ids.items() if is_unseen(source_id)}

    def fair_to(self, annotator: ModelAnnotator) -> set[int]:
        return (self.unseen if annotator.is_tuned else set(self.source_ids)) - self.examples


def checker_of(round: Round, epsilon: float) -> "Checker":
    from model_annotators.checks import Checker

    return Checker(round, epsilon)


def with_context(turns: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each with the few turns that lead up to it, for templates/agreement/context.html."""
    if not turns:
        return []
    spans = (Q(dialogue=it["dialogue_id"], index__range=(it["turn"] - _TURNS_BEFORE, it["turn"])) for it in turns)
    said = list(Turn.objects.filter(reduce(or_, spans)).select_related("dialogue").order_by("index"))
    for turn in turns:
        own = [it for it in said if it.dialogue_id == turn["dialogue_id"] and it.index <= turn["turn"]]
        turn |= {"context": own[-_TURNS_BEFORE - 1 :], "dialogue_context": own[0].dialogue.context}
    return turns


def uses_of_system(system: System) -> list[Use]:
    """A model keeps its own copy of what the system is, so only a run that is going needs it."""
    running = system.model_annotators.filter(state=ModelAnnotator.State.RUNNING).select_related("round")
    return [Use(f"The model {it} on {it.round}", has_made_dialogues=False) for it in running]
