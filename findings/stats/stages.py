"""The rates of a round on its own, and of an error round together with the breakdown round that it was taken from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from findings.stats.answers import Answers
from findings.stats.estimates import Estimate


@dataclass(frozen=True)
class OneStage:
    answers: Answers

    @property
    def own(self) -> Answers:
        return self.answers

    @property
    def values(self) -> np.ndarray:
        """Turns × columns: what each turn adds to a rate."""
        return self.answers.shares

    def rates(self, turns: np.ndarray, after: int | None = None) -> Estimate | None:
        """With `after`, each turn counts as far as the one before it had that column's category."""
        return self.answers.rates(turns, None if after is None else self.answers.before(after))

    def weights(self, turns: np.ndarray, after: int | None) -> np.ndarray:
        """By turn, about how far it counts in those rates."""
        return turns * (1.0 if after is None else self.answers.of_previous(self.values[:, after]))


@dataclass(frozen=True)
class TwoStages(OneStage):
    """A category's rate is the breakdown rate on targets × the category's share of that.

    Both stages have the same turns and columns. The first stage fills only `broken` and `sound`, and the second only
    the categories.
    """

    errors: Answers  # `answers` are those of the breakdown round
    is_target: np.ndarray
    broken: int
    sound: int
    remainder: int

    @property
    def own(self) -> Answers:
        return self.errors

    @cached_property
    def values(self) -> np.ndarray:
        values = self.answers.shares + self._breakdown[:, None] * self.own.shares
        values[:, self.remainder] = self._breakdown * ~self.is_target
        return values

    def rates(self, turns: np.ndarray, after: int | None = None) -> Estimate | None:
        first, second = self._by_vote(after)
        whole = self.answers.rates(turns, first)
        if whole is None:
            return None
        columns = np.eye(len(whole.value))
        breakdown = replace(self.answers, values=self.answers.values[:, [self.broken]]).rates(turns, first)
        left = self.answers.of_turns(self.values[:, [self.remainder]]).rates(turns, first)
        assert breakdown and left
        causes = self.own.rates(turns * self._breakdown, second)
        if causes is None:  # no target is judged yet, or there is none
            return whole.plus(breakdown.times(columns[self.remainder]))
        rates = whole.plus(left.times(columns[self.remainder])).plus(breakdown.minus(left).product(causes))
        # A system with few errors met few of the error round's annotators, which is no reason to doubt that it has few.
        return replace(rates, annotator_count=min(whole.annotator_count, self._error_annotators))

    def shares(self, turns: np.ndarray, after: int | None = None) -> Estimate | None:
        """Among the errors: the plain mean over the error round's targets."""
        return self.own.rates(turns, self._by_vote(after)[1])

    @property
    def _breakdown(self) -> np.ndarray:
        return self.answers.shares[:, self.broken]

    @cached_property
    def _error_annotators(self) -> float:
        everything = self.own.rates(self.own.judged)
        return everything.annotator_count if everything else np.inf

    def _by_vote(self, after: int | None) -> tuple[np.ndarray | None, np.ndarray | None]:
        """For the votes of each stage."""
        if after is None:
            return None, None

        def of_previous(by_turn: np.ndarray, votes: Answers) -> np.ndarray:
            return votes.of_previous(by_turn)[votes.turn]

        if after in (self.broken, self.sound):
            return self.answers.before(after), of_previous(self.values[:, after], self.own)
        return (
            self.answers.before(self.broken) * of_previous(self.own.shares[:, after], self.answers),
            self.own.before(after) * of_previous(self._breakdown, self.own),
        )
