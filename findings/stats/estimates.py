"""Rates that remember how far each dialogue and each annotator pulls them.

The pulls of a sum, a difference or a product follow from those of its parts. So one formula gives the variance of
a plain rate, of a difference between systems that share prompts or workers, and of a rate that a model helped with.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from agreement.stats.intervals import Effects

Count = np.ndarray | float  # by column, or one for all

LEVEL = 0.05
_LEAST_FREEDOM = 0.2  # one dialogue or one annotator says nothing of others, and its interval is about 0 to 1
TINY = 1e-12


@dataclass(frozen=True)
class Estimate:
    value: np.ndarray  # by column
    dialogues: Effects  # or prompts, where several dialogues answer one
    annotators: Effects  # only those who stand for a crowd
    sheets: Effects  # what one of those did in one dialogue, which both of the above count
    # Each count is that of equal units which would be worth as much.
    dialogue_count: Count
    annotator_count: Count  # infinite where annotators don't vary
    vote_count: Count
    unseen_size: Count | None = field(default=None, kw_only=True)  # replaces `size_if_unseen`

    def times(self, factor: np.ndarray | float) -> "Estimate":
        dialogues, annotators, sheets = (it.times(factor) for it in (self.dialogues, self.annotators, self.sheets))
        return replace(self, value=self.value * factor, dialogues=dialogues, annotators=annotators, sheets=sheets)

    def plus(self, other: "Estimate") -> "Estimate":
        """It keeps this one's counts."""
        return replace(
            self,
            value=self.value + other.value,
            dialogues=self.dialogues.plus(other.dialogues),
            annotators=self.annotators.plus(other.annotators),
            sheets=self.sheets.plus(other.sheets),
        )

    def minus(self, other: "Estimate") -> "Estimate":
        return self.plus(other.times(-1))

    def of(self, columns: list[int]) -> "Estimate":
        """Only these columns, with the intervals that they have here."""

        def part(count: Count) -> np.ndarray:
            return np.broadcast_to(count, self.value.shape)[columns]

        dialogues, annotators, sheets = (
            Effects(it.units, it.pulls[:, columns]) for it in (self.dialogues, self.annotators, self.sheets)
        )
        counts = part(self.dialogue_count), part(self.annotator_count), part(self.vote_count)
        return Estimate(
            self.value[columns], dialogues, annotators, sheets, *counts, unseen_size=part(self.size_if_unseen)
        )

    def shared_dialogues(self, other: "Estimate") -> int:
        return int((np.intersect1d(self.dialogues.units, other.dialogues.units) >= 0).sum())

    def product(self, other: "Estimate") -> "Estimate":
        return replace(self.times(other.value).plus(other.times(self.value)), value=self.value * other.value)

    @cached_property
    def parts(self) -> np.ndarray:
        """2 × columns: the variance from dialogues, and what annotators add (Cameron, Gelbach and Miller 2011)."""
        dialogues = self.dialogues.variance * (self.freedom[0] + 1) / self.freedom[0]
        annotators = self.annotators.variance - self.sheets.variance
        # That two or three annotators, or dialogues, are alike doesn't show that the next will be.
        annotators = np.maximum(annotators, dialogues / self.annotator_count**2)
        return np.array([np.maximum(dialogues, annotators / self.dialogue_count**2), annotators])

    @property
    def variance(self) -> np.ndarray:
        return self.parts.sum(axis=0)

    @property
    def freedom(self) -> np.ndarray:
        """2 × columns: the degrees of freedom of each part."""
        counts = np.broadcast_arrays(self.dialogue_count, self.annotator_count, self.value)[:2]
        return np.clip(np.array(counts) - 1, _LEAST_FREEDOM, 1e9)

    @cached_property
    def interval(self) -> np.ndarray:
        """2 × columns: the 95% interval's ends."""
        return wilson(self.value, self.size(self.variance), critical_value(self.parts, self.freedom))

    def size(self, variance: np.ndarray) -> np.ndarray:
        """The effective sample size: how many independent votes would give each rate this variance."""
        return np.where(self._seen, self._size_if_seen(variance), self.size_if_unseen)

    @cached_property
    def size_if_unseen(self) -> Count:
        """A category that nobody chose shows nothing of how it clusters, so it is taken to be as bad as the worst."""
        if self.unseen_size is not None:
            return self.unseen_size
        seen = self._size_if_seen(self.variance)[self._seen]
        return np.maximum(seen.min() if len(seen) else 0, self.dialogue_count)

    @property
    def _seen(self) -> np.ndarray:
        return self.value * (1 - self.value) > TINY

    def _size_if_seen(self, variance: np.ndarray) -> np.ndarray:
        return np.minimum(self.value * (1 - self.value) / np.maximum(variance, TINY**2), self.vote_count)


def critical_value(parts: np.ndarray, freedom: np.ndarray, level: np.ndarray | float = LEVEL) -> np.ndarray:
    """Each part of the variance brings t with its own degrees of freedom, as in Banerjee's interval."""
    share = parts[1] / np.maximum(parts.sum(axis=0), TINY**2)
    dialogues, annotators = (np.minimum(np.abs(stdtrit(each, level / 2)), 1e9) for each in freedom)
    return np.sqrt((1 - share) * dialogues**2 + share * annotators**2)


def wilson(rate: np.ndarray, size: np.ndarray, critical: np.ndarray) -> np.ndarray:
    """Wilson's interval. That of statsmodels takes only the normal distribution's critical values, and not t's."""
    rate, added = np.clip(rate, 0, 1), critical**2 / size
    middle, reach = rate + added / 2, np.sqrt(added * rate * (1 - rate) + added**2 / 4)
    low, high = (middle - reach) / (1 + added), (middle + reach) / (1 + added)
    return np.array([np.clip(low, 0, rate), np.clip(high, rate, 1)])
