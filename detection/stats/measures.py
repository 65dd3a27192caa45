"""The 13 official measures of the Dialogue Breakdown Detection Challenge.

Each is a ratio of two sums over turns, so one table of terms serves the whole round, each system and the bootstrap.
"""

from typing import NamedTuple

import numpy as np

from agreement.analysis.figures import number
from agreement.stats.majority import NB, PB, B, breakdown_majority
from detection.stats.names import MEASURES

NO_LABEL = -1


class Predictions(NamedTuple):
    labels: np.ndarray  # by turn: NB, PB or B. Only a model annotator may have NO_LABEL.
    probabilities: np.ndarray  # turns × 3

    @classmethod
    def from_distributions(cls, probabilities: np.ndarray) -> "Predictions":
        return cls(probabilities.argmax(axis=1), probabilities)

    @classmethod
    def from_labels(cls, labels: np.ndarray) -> "Predictions":
        """Each label is taken as certain."""
        return cls(labels, np.eye(3)[labels])

    @property
    def covered(self) -> np.ndarray:
        return self.labels != NO_LABEL


class Truth(NamedTuple):
    """What predictions are scored against, by turn."""

    shares: np.ndarray  # of the votes
    labels: np.ndarray  # the final ones
    is_breakdown: np.ndarray  # for PB+B

    @classmethod
    def of(cls, votes: np.ndarray, threshold: float, settled: np.ndarray | None = None) -> "Truth":
        """Every turn must have votes. `settled` is turns × 3, and overrides the labels but never the shares."""
        voters, broken_votes = votes.sum(axis=1), votes[:, PB] + votes[:, B]
        labels = breakdown_majority(votes, threshold).winner
        is_breakdown = (broken_votes / voters >= threshold) & (broken_votes > votes[:, NB])
        if settled is not None:
            labels = np.where(settled.any(axis=1), settled.argmax(axis=1), labels)
            is_breakdown = np.where(settled.any(axis=1), labels != NB, is_breakdown)
        return cls(votes / voters[:, None], labels, is_breakdown)


def terms(truth: Truth, run: Predictions) -> np.ndarray:
    """Turns × measures × (numerator, denominator), in the order of MEASURES. A turn with NO_LABEL adds nothing."""
    shares, final, broken = truth
    ways = [(_pooled(run.probabilities, way), _pooled(shares, way)) for way in _WAYS]
    each = np.ones(len(shares))
    pairs = [
        (run.labels == final, each),
        *detection_terms(run.labels == B, final == B),
        *detection_terms(run.labels != NB, broken),
        *((jensen_shannon(predicted, voted), each) for predicted, voted in ways),
        *((((predicted - voted) ** 2).mean(axis=1), each) for predicted, voted in ways),
    ]
    return by_turn(pairs) * run.covered[:, None, None]


def by_turn(pairs: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    return np.array(pairs, dtype=float).transpose(2, 0, 1)


def detection_terms(flagged: np.ndarray, true: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Those of precision, recall and F1."""
    hits = flagged & true
    return [(hits, flagged), (hits, true), (2 * hits, flagged.astype(int) + true)]


def ratios(sums: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    with np.errstate(invalid="ignore"):
        return sums[..., 0] / sums[..., 1]


def measures(terms: np.ndarray) -> dict[str, float | None]:
    return dict(zip(MEASURES, map(number, ratios(terms.sum(axis=0))), strict=True))


def jensen_shannon(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """In bits, by row."""
    return np.maximum(entropy((first + second) / 2) - (entropy(first) + entropy(second)) / 2, 0)


def entropy(shares: np.ndarray) -> np.ndarray:
    """In bits, by row."""
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)


_WAYS = [([NB], [PB], [B]), ([NB], [PB, B]), ([NB, PB], [B])]


def _pooled(distributions: np.ndarray, way: tuple[list[int], ...]) -> np.ndarray:
    return np.column_stack([distributions[:, labels].sum(axis=1) for labels in way])
