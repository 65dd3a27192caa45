"""The rates of a round on its own, and of an error round together with the breakdown round that it was taken from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from findings.stats.answers import Answers
from findings.stats.estimates import TINY, Count, Estimate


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
        breakdown, left, left_evenly = (it.rates(turns, first) for it in self._first_stage)
        assert breakdown and left and left_evenly
        on_targets = breakdown.minus(left_evenly)
        left = left.plus(left_evenly).times(0.5)
        causes = self.own.rates(turns * self._breakdown, second)
        if causes is None:
            rates = whole.plus(breakdown.times(columns[self.remainder]))
            return self._counted(rates, 1, 1, 1) if on_targets.value[0] > TINY else rates
        rates = whole.plus(left.times(columns[self.remainder])).plus(on_targets.product(causes))
        # A system with few errors has few dialogues and annotators in the error round, which is no reason to doubt
        # that it has few. So the counts are those of what the judged targets stand for.
        weights = self.weights(turns, after) * self._breakdown
        judged = (weights @ self.own.judged) / max(weights @ self.is_target, TINY)
        dialogues = np.maximum(causes.dialogue_count, whole.dialogue_count * judged)
        return self._counted(
            rates, dialogues, self._error_annotators, causes.vote_count / max(on_targets.value[0], TINY)
        )

    def shares(self, turns: np.ndarray, after: int | None = None) -> Estimate | None:
        """Among the errors: the plain mean over the error round's targets."""
        return self.own.rates(turns, self._by_vote(after)[1])

    @cached_property
    def _first_stage(self) -> tuple[Answers, ...]:
        """With one column: the PB and B votes, those on turns that are no targets, and the same by turn.

        Votes also decide which turns are targets, so how far a strict annotator moves a part can't be read off their
        own votes. In simulation, intervals held with the rate on targets put down to annotators in full, and the
        remainder by half.
        """
        answers = self.answers
        is_broken = answers.values[answers.answer, self.broken] > 0
        votes = is_broken, is_broken & ~self.is_target[answers.turn]
        by_vote = (replace(answers, answer=it * 1, values=np.array([[0.0], [1.0]])) for it in votes)
        return *by_vote, answers.of_turns(self.values[:, [self.remainder]])

    def _counted(self, rates: Estimate, dialogues: Count, annotators: Count, votes: Count) -> Estimate:
        """With at most these counts in the columns that the error round has a part in."""
        of_first = np.isin(np.arange(len(rates.value)), [self.broken, self.sound, self.remainder])
        limits = {"dialogue_count": dialogues, "annotator_count": annotators, "vote_count": votes}
        counts: dict[str, Any] = {
            name: np.minimum(getattr(rates, name), np.where(of_first, np.inf, limit)) for name, limit in limits.items()
        }
        return replace(rates, **counts)

    @property
    def _breakdown(self) -> np.ndarray:
        return self.answers.shares[:, self.broken]

    @cached_property
    def _error_annotators(self) -> Count:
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
