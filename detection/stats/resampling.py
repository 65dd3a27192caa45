"""Folds and 95% intervals, both over whole dialogues. The intervals are by the report's bootstrap."""

from collections.abc import Sequence

import numpy as np

from agreement.analysis.figures import interval_around
from agreement.stats.intervals import FEWEST_DIALOGUES, margins_without
from core.errors import Refusal
from detection.stats.measures import ratios

FOLDS = 10


def folds_of(groups: np.ndarray, wanted: int = FOLDS, fewest: int = 2) -> np.ndarray:
    """Each turn's fold, from 0, given its dialogue. Seeded. With few dialogues, each is a fold."""
    distinct, group = np.unique(groups, return_inverse=True)
    if len(distinct) < fewest:
        raise Refusal(f"Cross-validation keeps dialogues whole, so it needs votes on at least {fewest} different ones.")
    return (np.random.default_rng(0).permutation(len(distinct)) % wanted)[group]


def without_each_dialogue(terms: np.ndarray, dialogue: np.ndarray) -> np.ndarray:
    """Dialogues × measures, from `terms` by turn. A dialogue's turns are together."""
    starts = np.flatnonzero(np.diff(dialogue, prepend=-1))
    return ratios(terms.sum(axis=0) - np.add.reduceat(terms, starts))


def intervals(values: Sequence[float | None], without: np.ndarray, lowest: float = 0) -> list[list[float] | None]:
    if len(without) < FEWEST_DIALOGUES:
        return [None] * len(values)
    margins = margins_without(without).tolist()
    return [interval_around(value, margin, lowest, 1) for value, margin in zip(values, margins, strict=True)]
