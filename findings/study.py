"""Reads what a question is about, and divides its turns into the groups to compare."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.db import snapshot
from core.errors import NotFound, Refusal
from findings import slices
from findings.columns import Kind
from findings.material import Material
from findings.queries import Reading, prompts_of, read_round, values_of
from findings.question import ALL, BEFORE, EVERYTHING, NO_PAIRS, POSITION, SYSTEM, Question

UNNAMED = "(unnamed)"
_SLICES = (POSITION, BEFORE, ALL)
_NARROWEST, _WIDEST = 0.1, 50


class Part(NamedTuple):
    """The turns of one group."""

    name: str
    value: str  # the same for the groups of two rounds that are to be compared
    material: Material
    turns: np.ndarray  # true for each of the material's turns that is in it
    after: int | None = None  # a column: each turn counts as far as the one before it had that category


@dataclass(frozen=True)
class Study:
    question: Question
    by: str
    materials: list[Material]  # by round
    values: list[list[list[str]]]  # of the field `by`, for each round and each of its dialogues

    @cached_property
    def parts(self) -> list[Part]:
        parts = list(self._after_each_category() if self.by == BEFORE else self._of_values())
        if not self.question.against:
            return parts
        named = []
        for part in parts:
            round = part.material.reading.round.name
            named.append(part._replace(name=round if self.by == ALL else f"{round}: {part.name}"))
        return named

    def part_named(self, name: str) -> Part:
        for part in self.parts:
            if part.name == name:
                return part
        raise NotFound(f"There is no group {name[:200]!r}. Choose from {', '.join(it.name for it in self.parts)}.")

    def _of_values(self) -> Iterator[Part]:
        """The groups are made over both rounds at once, so that a range means the same in each."""
        materials = self.materials
        judged = np.concatenate([it.judged for it in materials])
        if self.by == ALL:
            groups = {EVERYTHING: np.ones(len(judged), dtype=bool)}
        elif self.by == POSITION:
            indexes = np.concatenate([it.turn_indexes for it in materials])
            ranges = slices.by_range(indexes, indexes[judged])
            groups = {f"Turn{'s' * (' to ' in name)} {name}": turns for name, turns in ranges.items()}
        else:
            starts = np.cumsum([0, *map(len, self.values)])
            dialogue = np.concatenate([it.dialogue + start for it, start in zip(materials, starts, strict=False)])
            values = [each for of_round in self.values for each in of_round]
            found = slices.by_value(values, np.bincount(dialogue, judged, len(values)), ranges=self.by != SYSTEM)
            groups = {name: dialogues[dialogue] for name, dialogues in found.items()}
        ends = np.cumsum([len(it.judged) for it in materials])[:-1]
        for value, turns in groups.items():
            name = value
            if (self.by, value) == (SYSTEM, slices.NO_VALUE):
                name = UNNAMED if len(groups) > 1 else EVERYTHING
            for material, own in zip(materials, np.split(turns, ends), strict=True):
                if own.any():
                    yield Part(name, value, material, own)

    def _after_each_category(self) -> Iterator[Part]:
        for material in self.materials:
            columns = material.columns
            before = columns.of(Kind.CATEGORY, *[Kind.NO_ERROR] * columns.has_source)
            for column in ([columns.sound] if columns.sound else []) + before:
                turns = np.ones(len(material.judged), dtype=bool)
                yield Part(f"After “{column.caption}”", column.caption, material, turns, columns.index(column.code))


def study_of(question: Question) -> Study:
    _check(question)
    with snapshot():
        readings = [read_round(round, question) for round in question.rounds]
        by, values = _field_or_slice(question, readings)
        clusters = slices.clusters([id for it in readings for id in it.systems], _prompts(question, readings))
    if by == BEFORE and question.model:
        raise Refusal("Rates by what came before can't be corrected, since they need people's labels on both turns.")
    return Study(question, by, [Material(reading, clusters) for reading in readings], values)


def _check(question: Question) -> None:
    if not _NARROWEST <= question.margin <= _WIDEST:
        raise Refusal(f"The margin is in points, from {_NARROWEST} to {_WIDEST}. For ±3 points, give 3.")
    if question.against == question.round:
        raise Refusal("Choose another round to compare this one with.")
    if question.against and question.model:
        raise Refusal("Rates can be corrected with a model or compared with another round's, but not both at once.")


def _field_or_slice(question: Question, readings: list[Reading]) -> tuple[str, list[list[list[str]]]]:
    by = question.by or (ALL if question.against else SYSTEM)
    if by in _SLICES:
        return by, []
    values, names = _values(readings, by)
    if by in names or not names:
        return by, values
    if f"@{by}" in _SLICES:
        return f"@{by}", []
    raise _no_such_field(by, [*sorted(names)[:50], *_SLICES])


def _values(readings: list[Reading], field: str) -> tuple[list[list[list[str]]], set[str]]:
    found = [values_of(reading, field) for reading in readings]
    return [values for values, _ in found], {name for _, names in found for name in names}


def _no_such_field(field: str, choices: list[str]) -> Refusal:
    return Refusal(f"No dialogue has the field {field[:100]!r}. Choose from {', '.join(choices)}.")


def _prompts(question: Question, readings: list[Reading]) -> list[str]:
    """For each round's dialogues, one after another."""
    systems = [(index, system) for index, it in enumerate(readings) for system in it.systems.values()]
    if question.pair_by == NO_PAIRS or (not question.pair_by and len(set(systems)) < 2):
        return [""] * len(systems)
    if not question.pair_by:
        return slices.shared_prompts([prompt for it in readings for prompt in prompts_of(it)], systems)
    values, names = _values(readings, question.pair_by)
    if names and question.pair_by not in names:
        raise _no_such_field(question.pair_by, [*sorted(names)[:50], NO_PAIRS])
    return ["\n".join(each) for of_round in values for each in of_round]
