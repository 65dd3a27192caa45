"""A layout together with the notes' features: what is shown about its groups, and the changes that are computed."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import Refusal
from notes.layout import Group, Layout
from notes.stats import describing, mixture
from notes.stats.features import Features
from notes.stats.suggesting import suggest

_EXAMPLES_WANTED = 5  # where fewer are placed in a group, its most typical notes make up the number


@dataclass
class Summary:
    group: Group
    notes: list[int]  # the most typical first
    placed: int
    words: list[str]

    @property
    def title(self) -> str:
        return self.group.name or ", ".join(self.words[:3]) or f"Group {self.group.id}"

    @property
    def is_suggested(self) -> bool:
        """Suggestions lead only to groups that the researcher has taken up."""
        return bool(self.notes) and (self.group.is_kept or self.placed > 0)


class Suggestion(NamedTuple):
    note: int
    group: int
    second: int
    margin: float


class Grouping:
    """`notes` are the ids of the notes that count now, in ascending order.

    What is shown is computed once, so load a new one after a change.
    """

    def __init__(self, layout: Layout, notes: list[int], packed: bytes) -> None:
        self.layout, self.notes = layout, notes
        self.features, self._ids = Features.unpack(packed, notes) if packed else (Features.blank(0), np.zeros(0, int))

    @cached_property
    def waiting(self) -> list[int]:
        """The notes that are in no group."""
        return [note for note in self.notes if note not in self.layout.seats]

    @property
    def is_read(self) -> bool:
        return len(self._ids) == len(self.notes)

    @cached_property
    def summaries(self) -> dict[int, Summary]:
        """By id, in the board's order. An unnamed group whose notes are all excluded is left out."""
        members: dict[int, list[int]] = {group.id: [] for group in self.layout.groups}
        for note in self.notes:
            if note in self.layout.seats:
                members[self.layout.seats[note]].append(note)
        return {it.id: self._summary(it, members[it.id]) for it in self.layout.groups if members[it.id] or it.name}

    def summary(self, id: int) -> Summary:
        return self.summaries.get(id) or Summary(self.layout.group(id), [], 0, [])

    def _summary(self, group: Group, notes: list[int]) -> Summary:
        rows = np.flatnonzero(np.isin(self._ids, notes))
        typical = self._ids[describing.most_typical_first(self.features.vectors, rows)].tolist()
        unread = sorted(set(notes).difference(typical))
        placed = len(self.layout.placed.intersection(notes))
        return Summary(group, typical + unread, placed, describing.telling_words(self.features, rows))

    @cached_property
    def curve(self) -> describing.Curve:
        seats = self.layout.seats
        # Notes with and without labels are numbered apart, so each sort is taken to have come in evenly.
        sorts = [[note for note in self.notes if note in seats and note % 2 == bit] for bit in (0, 1)]
        came = sorted((rank / len(notes), note) for notes in sorts for rank, note in enumerate(notes))
        return describing.discovery_curve(np.array([seats[note] for _, note in came], int))

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        """For each note that is not placed, the least certain first. None until two groups can be suggested."""
        examples: dict[int, int] = {}
        for summary in filter(lambda it: it.is_suggested, self.summaries.values()):
            placed = [note for note in summary.notes if note in self.layout.placed]
            typical = [note for note in summary.notes if note not in self.layout.placed]
            examples |= dict.fromkeys(placed + typical[: max(0, _EXAMPLES_WANTED - len(placed))], summary.group.id)
        rows = np.flatnonzero(np.isin(self._ids, list(examples)))
        groups = np.array([examples[note] for note in self._ids[rows].tolist()])
        if len(set(groups)) < 2:
            return []
        found = suggest(self.features.vectors, rows, groups)
        order = np.argsort(found.margin, kind="stable")
        columns = [column[order].tolist() for column in (self._ids, *found)]
        return [Suggestion(*row) for row in zip(*columns, strict=True) if row[0] not in self.layout.placed]

    @property
    def suggested_moves(self) -> dict[int, int]:
        return {it.note: it.group for it in self.suggestions if self.layout.seats.get(it.note) != it.group}

    def group_again(self, grain: int, seed: int) -> None:
        """Placed notes and the notes of kept groups stay, and the others may join them."""
        self._check_read()
        layout = self.layout
        kept = {group.id for group in layout.groups if group.is_kept}
        layout.forget([note for note, seat in layout.seats.items() if seat not in kept and note not in layout.placed])
        layout.drop_empty_groups()
        if mixture.FREE not in (seats := self._seats()):
            raise Refusal(
                "Nothing is left to group again: every note is placed, or in a group that was named, merged or split. "
                "Split or merge groups instead, or dissolve one."
            )
        found = mixture.find_groups(self.features.vectors, seats, grain=grain, seed=seed)
        layout.grain, layout.seed, layout.spread = grain, seed, found.spread
        self._take(seats, found.seats)

    def join(self) -> None:
        """Seats the waiting notes and moves no other."""
        self._check_read()
        layout, seats = self.layout, self._seats()
        if (seats == mixture.FREE).mean() > 0.5:  # the spread that suited a few notes says little about so many
            found, layout.spread = mixture.find_groups(
                self.features.vectors, seats, grain=layout.grain, seed=layout.seed
            )
        else:
            found = mixture.seat_notes(self.features.vectors, seats, layout.spread, layout.seed)
        self._take(seats, found)

    def split(self, group: Group) -> Group:
        """Returns the new part. Placed notes stay, and so the part with more of them keeps the group's name."""
        rows = np.flatnonzero(np.isin(self._ids, self.summary(group.id).notes))
        leaves = mixture.split_in_two(self.features.vectors[rows]) if len(rows) > 1 else np.zeros(len(rows), bool)
        is_placed = np.isin(self._ids[rows], list(self.layout.placed))
        if is_placed[leaves].sum() > is_placed[~leaves].sum():
            leaves = ~leaves
        if not (leaving := self._ids[rows[leaves & ~is_placed]].tolist()):
            raise Refusal(
                "These notes are too alike to split, or all placed. Move some of them to a new group instead."
            )
        part = self.layout.add_group(after=group)
        group.is_shaped = part.is_shaped = True
        self.layout.seats |= dict.fromkeys(leaving, part.id)
        return part

    def _check_read(self) -> None:
        if not len(self._ids):
            raise Refusal("The notes have not been read yet. Group them first.")

    def _seats(self) -> NDArray:
        """For the mixture, which knows a group by its position."""
        positions = {group.id: position for position, group in enumerate(self.layout.groups)}
        return np.array([positions.get(self.layout.seats.get(note, 0), mixture.FREE) for note in self._ids.tolist()])

    def _take(self, given: NDArray, found: NDArray) -> None:
        ids = dict(enumerate(group.id for group in self.layout.groups[: given.max() + 1]))
        for seat, _ in Counter(found[found > given.max()].tolist()).most_common():
            ids[seat] = self.layout.add_group().id
        self.layout.seats |= {note: ids[seat] for note, seat in zip(self._ids.tolist(), found.tolist(), strict=True)}
