"""The input of every rate: who gave which answer to which turn."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from agreement.stats.intervals import Effects, crowd_count, effective_count
from agreement.stats.ratings import ANONYMOUS
from findings.stats.estimates import Estimate

NO_TURN = -1
_BITS = 32  # of an annotator's id, in a key that also holds a dialogue or a turn


@dataclass(frozen=True)
class Answers:
    # By vote
    turn: np.ndarray
    annotator: np.ndarray  # an id that is the same in every round, or ANONYMOUS
    answer: np.ndarray
    values: np.ndarray  # answers × columns: 1 where the answer holds the column's category
    # By turn, judged or not
    dialogue: np.ndarray  # dialogues that answer one prompt have one number
    previous: np.ndarray  # the turn before it in its dialogue, or NO_TURN
    is_crowd: bool = False  # the annotators stand for others like them

    @classmethod
    def one_each(cls, turns: np.ndarray, values: np.ndarray, like: "Answers") -> "Answers":
        """One answer on each of `turns`, such as its final label. `values` has a row for every turn."""
        return cls(turns, np.full(len(turns), ANONYMOUS), turns, values, like.dialogue, like.previous)

    @cached_property
    def voters(self) -> np.ndarray:
        return np.bincount(self.turn, minlength=len(self.dialogue))

    @property
    def judged(self) -> np.ndarray:
        return self.voters > 0

    @cached_property
    def shares(self) -> np.ndarray:
        """Turns × columns: the share of a turn's answers that hold the category, and 0 where it has none."""
        shape = len(self.dialogue), len(self.values)
        votes = csr_array((np.ones(len(self.turn)), (self.turn, self.answer)), shape=shape)
        return votes @ self.values / np.maximum(self.voters, 1)[:, None]

    def of_turns(self, values: np.ndarray) -> "Answers":
        """The same votes, had each said its turn's row of `values`."""
        return replace(self, answer=self.turn, values=values)

    def rates(self, turns: np.ndarray, votes: np.ndarray | None = None) -> Estimate | None:
        """The mean of the shares, with a weight for each turn and, if given, for each vote. None if all are 0."""
        weight = (turns / np.maximum(self.voters, 1))[self.turn] * (1 if votes is None else votes)
        kept = np.flatnonzero(weight)
        if not len(kept):
            return None
        weight, answer = weight[kept], self.answer[kept]
        by_answer = np.bincount(answer, weight, len(self.values))
        value, weight = np.clip(by_answer @ self.values / by_answer.sum(), 0, 1), weight / by_answer.sum()

        sheets, sheet = np.unique(self.sheet[kept], return_inverse=True)
        loads = np.bincount(sheet, weight)
        pulls = csr_array((weight, (sheet, answer)), shape=(len(sheets), len(self.values))) @ self.values
        pulls -= loads[:, None] * value
        dialogue, annotator = sheet_parts(sheets)
        named = annotator != ANONYMOUS
        annotators = Effects.summed(annotator[named], pulls[named])
        share = np.bincount(np.searchsorted(annotators.units, annotator[named]), loads[named])
        return Estimate(
            value,
            dialogues=Effects.summed(dialogue, pulls),
            # As if each were left out: a busy annotator draws the mean to themselves, which hides how far off they are.
            annotators=annotators.times(1 / np.maximum(1 - share[:, None], 1e-3)),
            sheets=Effects(sheets[named], pulls[named]),
            dialogue_count=effective_count(np.bincount(dialogue, loads)),
            annotator_count=crowd_count(share),
            vote_count=effective_count(weight),
        )

    @cached_property
    def sheet(self) -> np.ndarray:
        """By vote, a key of its dialogue and, in a crowd, its annotator."""
        return sheet_keys(self.dialogue[self.turn], self.annotator if self.is_crowd else ANONYMOUS)

    def loads(self, turns: np.ndarray) -> dict[int, float]:
        """Each annotator's share of the votes on these turns."""
        annotators, votes = np.unique(self.annotator[turns[self.turn]], return_counts=True)
        return dict(zip(annotators.tolist(), (votes / votes.sum()).tolist(), strict=True))

    def of_previous(self, by_turn: np.ndarray) -> np.ndarray:
        return by_turn[self.previous] * (self.previous != NO_TURN)

    def before(self, column: int) -> np.ndarray:
        """By vote, the share of the previous turn's answers that hold the category.

        The voter's own answer there is left out unless it is the only one: a strict person calls both turns broken,
        which would look as if one error led to the next.
        """
        previous, own = self.previous[self.turn], self._own_previous
        share, voters = self.shares[previous, column], self.voters[previous]
        others = (share * voters - self.values[self.answer[own], column]) / np.maximum(voters - 1, 1)
        return np.where((own >= 0) & (voters > 1), others.round(12), share) * (previous != NO_TURN)

    @property
    def lone_sequels(self) -> int:
        """The number of turns whose previous turn was judged only by someone who judged them too."""
        lone = (self._own_previous >= 0) & (self.voters[self.previous[self.turn]] == 1)
        return len(np.unique(self.turn[lone]))

    @cached_property
    def _own_previous(self) -> np.ndarray:
        """By vote, the same annotator's vote on the previous turn, or -1."""
        keys = sheet_keys(self.turn, self.annotator)
        wanted, order = sheet_keys(self.previous[self.turn], self.annotator), np.argsort(keys)
        found = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
        return np.where((keys[found] == wanted) & (self.annotator != ANONYMOUS), found, -1)


def sheet_keys(dialogue: np.ndarray, annotator: np.ndarray | int) -> np.ndarray:
    return (dialogue << _BITS) + (annotator - ANONYMOUS)


def sheet_parts(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return keys >> _BITS, (keys & (2**_BITS - 1)) + ANONYMOUS
