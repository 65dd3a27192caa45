"""The turns behind a rate, the clearest examples first."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agreement.viewer import Viewer
from agreement.votes import labels_of
from core.errors import Refusal
from corpus.models import Dialogue, Turn
from findings.columns import Column
from findings.queries import Stage, notes_on, turns_up_to
from findings.question import FINAL, MODEL, VOTES, Question
from findings.study import Part, study_of


class Example(NamedTuple):
    dialogue: Dialogue
    lead_up: list[Turn]  # it ends with the turn itself
    value: float  # what it adds to the rate
    votes: dict[str, int]
    breakdown_votes: dict[str, int]  # in the round that an error round was taken from
    final_label: str | None
    is_settled: bool
    model_label: str | None
    notes: list[str]

    @property
    def turn(self) -> Turn:
        return self.lead_up[-1]


class Page(NamedTuple):
    total: int
    turns: list[Example]


@dataclass(frozen=True)
class Examples:
    part: Part
    column: Column
    basis: str
    after: Column | None
    viewer: Viewer

    @cached_property
    def places(self) -> np.ndarray:
        """Of the turns that add to the rate. 28 votes of 30 are clearer than one of one."""
        material = self.part.material
        voters = np.maximum(material.by_votes.answers.voters, material.by_votes.own.voters)
        by_votes = material.by_votes.values[:, material.columns.index(self.column.code)] * voters / (voters + 1)
        found = np.flatnonzero(self._values * self._weights > 1e-12)
        found = found[~np.isin(material.dialogue_ids[found], list(self.viewer.hidden))]
        return found[np.argsort(-(by_votes * self._weights)[found], kind="stable")]

    def page(self, offset: int, limit: int) -> Page:
        material, places = self.part.material, self.places[offset : offset + limit]
        own, source, model = material.reading.own, material.reading.source, material.reading.model
        where = list(zip(material.dialogue_ids[places].tolist(), material.turn_indexes[places].tolist(), strict=True))
        self.viewer.show([id for id, _ in where])
        notes, examples = notes_on(material.reading, material.turn_ids[places].tolist()), []
        for place, (dialogue, lead_up) in zip(places.tolist(), turns_up_to(where), strict=True):
            turn_id = lead_up[-1].pk
            votes, final = _votes_on(own, turn_id)
            breakdown_votes = _votes_on(source, turn_id)[0] if source else {}
            by_model = model.own.get(turn_id) or model.of_source.get(turn_id) if model else None
            value, is_settled = float(self._values[place]), bool(material.settled[place])
            examples.append(
                Example(dialogue, lead_up, value, votes, breakdown_votes, final, is_settled, by_model, notes[turn_id])
            )
        return Page(len(self.places), examples)

    @cached_property
    def _values(self) -> np.ndarray:
        material = self.part.material
        stages = material.by_final_labels if self.basis == FINAL else material.by_votes
        values = material.by_model.shares if self.basis == MODEL else stages.values
        return values[:, material.columns.index(self.column.code)]

    @cached_property
    def _weights(self) -> np.ndarray:
        material = self.part.material
        after = material.columns.index(self.after.code) if self.after else self.part.after
        return material.by_votes.weights(self.part.turns, after)


def examples_for(
    question: Question, viewer: Viewer, group: str, code: str, basis: str = VOTES, after: str = ""
) -> Examples:
    """With `after`, a code, only the turns that follow one with votes for it."""
    if basis == MODEL and not question.model:
        raise Refusal("Name the model whose labels to show.")
    part = study_of(question).part_named(group)
    columns = part.material.columns
    return Examples(part, columns.named(code), basis, columns.named(after) if after else None, viewer)


def _votes_on(stage: Stage, turn_id: int) -> tuple[dict[str, int], str | None]:
    """Also its final label."""
    codes, items = stage.round.version.scheme.codes, np.flatnonzero(stage.votes.turn_ids == turn_id)
    counts = zip(codes, stage.votes.ratings.counts[items].sum(axis=0).tolist(), strict=True)
    return {code: count for code, count in counts if count}, "".join(labels_of(codes, stage.final[items])) or None
