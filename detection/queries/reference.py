"""Stored dialogues as detectors read them, and the votes that runs are scored against and detectors are trained on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet

from agreement.stats.majority import breakdown_majority
from agreement.votes import load_votes
from annotation.models import Round
from core.db import snapshot
from core.errors import Refusal
from corpus.models import Dialogue, Turn
from detection.detectors.cases import Case, Line, cases_of
from detection.queries.rounds import check_has_votes
from detection.run_format import SUFFIX, RunFiles
from detection.stats.measures import Predictions
from exchange.words import folded


@dataclass(frozen=True)
class Script:
    """What was said in one dialogue, without tool calls."""

    pk: int
    source_id: str
    lines: list[Line]

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same text under any id or numbering, and however a file's spaces and case were saved."""
        said = [f"{line.is_system:d}{text}" for line in self.lines if (text := folded(line.text))]
        return hashlib.sha256("\n".join(said).encode()).hexdigest()[:32]

    @cached_property
    def cases(self) -> dict[int, Case]:
        """By turn index."""
        return {case.number: case for case in cases_of(self.pk, self.lines)}


def load_scripts(dialogues: QuerySet[Dialogue]) -> dict[int, Script]:
    """By primary key, in its order."""
    turns = Turn.objects.filter(dialogue__in=dialogues, is_tool=False).order_by("dialogue_id", "index")
    with snapshot():
        scripts = {pk: Script(pk, name, []) for pk, name in dialogues.order_by("pk").values_list("pk", "source_id")}
        for pk, index, speaker, text in turns.values_list("dialogue_id", "index", "speaker", "text"):
            scripts[pk].lines.append(Line(index, speaker == Turn.Speaker.SYSTEM, text))
    return scripts


class Reference:
    """Arrays are by turn, in the order of dialogue and turn index."""

    def __init__(self, round: Round) -> None:
        loaded = load_votes(check_has_votes(round))
        voted = loaded.ratings.voters > 0
        self.round = round
        self.ratings = loaded.ratings.of_items(voted)
        self.votes = self.ratings.counts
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
        }

    def majority(self, threshold: float) -> np.ndarray:
        return breakdown_majority(self.votes, threshold).winner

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
                "say nothing about new dialogues. Score it on others, or cross-validate (--cross-validate)."
            )
        labels, probabilities = zip(*(files[pk].prediction(index) for pk, index in self._places), strict=True)
        return Predictions(np.array(labels), np.array(probabilities))

    def _some(self, names: list[str]) -> str:
        shown = ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
        return f"{len(names):,} of the {len(self._source_ids):,} dialogues with votes in {self.round}: {shown}"
