"""Differences between rates, by Newcombe's method: from each rate's Wilson interval and the two rates' correlation.

The difference ± its standard error would have no width for two absent categories, and too little for rare ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from findings.stats.estimates import LEVEL, TINY, Estimate, critical_value, wilson

_SMALLEST_P, _HALVINGS = 1e-15, 22


@dataclass(frozen=True)
class Differences:
    """Each array is pairs × columns, and each difference is the first less the second."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


class _Pair(NamedTuple):
    rates: np.ndarray  # 2 × columns
    sizes: np.ndarray
    correlation: np.ndarray  # 1 × columns
    parts: np.ndarray  # of the difference's variance
    freedom: np.ndarray


def differences(pairs: Sequence[tuple[Estimate, Estimate]]) -> Differences:
    found = [_pair(*pair) for pair in pairs]
    rates, sizes, correlation, parts, freedom = (np.stack(arrays, axis=1) for arrays in zip(*found, strict=True))
    value = rates[0] - rates[1]

    def reaches(level: np.ndarray | float) -> np.ndarray:
        """How far the interval goes below and above the difference."""
        low, high = wilson(rates, sizes, critical_value(parts, freedom, level))
        first = np.array([rates[0] - low[0], high[0] - rates[0]])
        second = np.array([high[1] - rates[1], rates[1] - low[1]])
        return np.sqrt(np.maximum(first**2 + second**2 - 2 * correlation * first * second, 0))

    # The p-value is the level at which the interval just reaches 0, so that the two never contradict each other.
    p, step = np.ones_like(value), _SMALLEST_P
    for _ in range(_HALVINGS):
        step **= 0.5
        below, above = reaches(p * step)
        towards_zero = below * (value > 0) + above * (value <= 0)
        p = np.where(np.abs(value) > towards_zero + TINY, p * step, p)
    below, above = reaches(LEVEL)
    return Differences(value, np.maximum(value - below, -1), np.minimum(value + above, 1), p)


def holm(p: np.ndarray) -> np.ndarray:
    """Corrects the p-values of one table, of any shape, for their number.

    The one in statsmodels runs a full garbage collection, which takes longer than the rest of the findings.
    """
    order, adjusted = np.argsort(p, axis=None), np.empty(p.size)
    adjusted[order] = np.maximum.accumulate(p.ravel()[order] * np.arange(p.size, 0, -1))
    return np.minimum(adjusted, 1).reshape(p.shape)


def _pair(first: Estimate, second: Estimate) -> _Pair:
    """Sizes and a correlation that give the difference its own variance, where shared workers and prompts cancel."""
    dialogues = np.minimum(first.dialogue_count, second.dialogue_count)
    annotators = np.minimum(first.annotator_count, second.annotator_count)
    difference = replace(first.minus(second), dialogue_count=dialogues, annotator_count=annotators)
    one, other = first.parts[0], second.parts[0]
    scale = np.maximum(difference.variance / np.maximum(one + other, TINY**2), 1)
    both = 2 * scale * np.sqrt(one * other)
    correlation = (scale * (one + other) - difference.variance) / np.where(both > TINY**1.5, both, np.inf)
    return _Pair(
        np.array([first.value, second.value]),
        np.array([first.size(one * scale), second.size(other * scale)]),
        # That two systems have never parted on n prompts doesn't show that they never do.
        np.clip(correlation, 0, np.maximum(1 - 1 / dialogues, 0))[None],
        difference.parts,
        difference.freedom,
    )
