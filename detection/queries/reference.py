"""Stored dialogues as detectors read them, and the votes that runs are scored against and detectors are trained on."""

import hashlib
import json
from bisect import insort
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet

from agreement.queries.labels import settled_choices, settled_labels
from agreement.votes import load_votes
from annotation.models import Round
from core.db import snapshot
from core.errors import Refusal
from corpus.models import Dialogue, Turn
from detection.detectors.cases import Case, Line, cases_of
from detection.queries.rounds import check_has_votes
from detection.run_format import SUFFIX, RunFiles
from detection.stats.measures import NO_LABEL, Predictions, Truth
from exchange.words import folded
from model_annotators.models import ModelAnnotator
from model_annotators.queries import RoundTurns, labels_by_turn


@dataclass(frozen=True)
class Script:
    """The messages of one dialogue, and its turns that only call tools."""

    pk: int
    source_id: str
    lines: list[Line]

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same text under any id or numbering, and however a file's spaces and case were saved."""
        said = [f"{line.is_system:d}{text}" for line in self.lines if not line.is_call and (text := folded(line.text))]
        return hashlib.sha256("\n".join(said).encode()).hexdigest()[:32]

    @cached_property
    def cases(self) -> dict[int, Case]:
        """By turn index."""
        return {case.number: case for case in cases_of(self.pk, self.lines)}


def load_scripts(dialogues: QuerySet[Dialogue]) -> dict[int, Script]:
    """By primary key, in its order."""
    turns = Turn.objects.filter(dialogue__in=dialogues).order_by("dialogue_id", "index")
    messages = turns.filter(kind=Turn.Kind.MESSAGE).values_list("dialogue_id", "index", "speaker", "text")
    with snapshot():
        scripts = {pk: Script(pk, name, []) for pk, name in dialogues.order_by("pk").values_list("pk", "source_id")}
        for pk, index, speaker, text in messages:
            scripts[pk].lines.append(Line(index, speaker == Turn.Speaker.SYSTEM, text))
        for pk, index, calls in turns.filter(kind=Turn.Kind.CALL).values_list("dialogue_id", "index", "calls"):
            text = " ".join(f"{it.get('name')} {json.dumps(it.get('arguments'), ensure_ascii=False)}" for it in calls)
            insort(scripts[pk].lines, Line(index, True, text, is_call=True))
    return scripts


class Reference:
    """Arrays are by turn, in the order of dialogue and turn index."""

    def __init__(self, round: Round) -> None:
        loaded = load_votes(check_has_votes(round))
        voted = loaded.ratings.voters > 0
        self.round = round
        self.ratings = loaded.ratings.of_items(voted)
        self.votes = self.ratings.counts
        self.settled = settled_choices(round.version.scheme.codes, loaded.target_ids[voted], settled_labels(round))
        self.turn_ids = loaded.turn_ids[voted]
        self._places = list(zip(loaded.dialogue_ids[voted].tolist(), loaded.turn_indexes[voted].tolist(), strict=True))
        self._dialogues = Dialogue.objects.filter(tasks__round=round)
        names = {pk: rest for pk, *rest in self._dialogues.values_list("pk", "source_id", "subset")}
        self._source_ids = {pk: names[pk][0] for pk, _ in self._places}
        self.systems = np.array([names[pk][1] for pk, _ in self._places])

    def about(self, threshold: float) -> dict[str, Any]:
        """What goes beside any figure."""
        return {
            "round": self.round.name,
            "simulated": self.round.origin == Round.Origin.SIMULATED,
            "threshold": threshold,
            "dialogues": len(self._source_ids),
            "turns": len(self.votes),
            "settled_turns": int(self.settled.sum()),
        }

    def truth(self, threshold: float) -> Truth:
        return Truth.of(self.votes, threshold, self.settled)

    @cached_property
    def scripts(self) -> dict[int, Script]:
        """All of the round's dialogues, voted on or not."""
        return load_scripts(self._dialogues)

    @property
    def voted_scripts(self) -> list[Script]:
        return [self.scripts[pk] for pk in self._source_ids]

    @cached_property
    def cases(self) -> list[Case]:
        return [self.scripts[pk].cases[index] for pk, index in self._places]

    @cached_property
    def fingerprints(self) -> np.ndarray:
        """Folds go by these, so that two copies of one dialogue are never split."""
        return np.array([self.scripts[pk].fingerprint for pk, _ in self._places])

    def predictions(self, run: RunFiles) -> Predictions:
        """Refuses a run that misses a voted turn, or that was trained on one of these dialogues."""
        if missing := [name for name in self._source_ids.values() if name not in run]:
            raise Refusal(
                f"The run has no predictions for {self._some(missing)}. It needs a <dialogue-id>{SUFFIX} for each."
            )
        files = {pk: run[name] for pk, name in self._source_ids.items()}
        claims = {pk: file.training for pk, file in files.items() if file.training and file.training.seen}
        if seen := [pk for pk, training in claims.items() if self.scripts[pk].fingerprint in training.seen]:
            raise Refusal(
                f"The run was trained on {self._some([self._source_ids[pk] for pk in seen])}. Its score on them would "
                "say nothing about new dialogues. Score it on others, or cross-validate."
            )
        labels, probabilities = zip(*(files[pk].prediction(index) for pk, index in self._places), strict=True)
        return Predictions(np.array(labels), np.array(probabilities))

    def model_labels(self, annotator: ModelAnnotator) -> Predictions:
        """On the turns that it has labelled and may fairly be scored on."""
        labels, fair = labels_by_turn(annotator), self._round_turns.fair_to(annotator)
        places = {code: place for place, code in enumerate(self.round.version.scheme.codes)}
        found = [places[labels[pk]] if pk in labels and pk in fair else NO_LABEL for pk in self.turn_ids.tolist()]
        if set(found) == {NO_LABEL}:
            raise Refusal("The model has no label yet on a turn that has votes and that it may be checked on.")
        return Predictions.from_labels(np.array(found))

    @cached_property
    def _round_turns(self) -> RoundTurns:
        return RoundTurns(self.round)

    def _some(self, names: list[str]) -> str:
        shown = ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
        return f"{len(names):,} of the {len(self._source_ids):,} dialogues with votes in {self.round}: {shown}"
