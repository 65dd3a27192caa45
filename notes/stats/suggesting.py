"""Suggests a group for each note from examples of the groups, by ridge regression on the notes' vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_PENALTY = 3.0


class Suggestions(NamedTuple):
    best: NDArray
    second: NDArray
    margin: NDArray  # how far the best is ahead of the second: the lower, the less certain


def suggest(vectors: NDArray, examples: NDArray, groups: NDArray) -> Suggestions:
    """`examples` are rows of `vectors`, and `groups` are theirs, of which there must be at least two."""
    names, numbers = np.unique(groups, return_inverse=True)
    centred = vectors - vectors.mean(axis=0)
    known = centred[examples]
    wanted = np.eye(len(names))[numbers]
    directions = np.linalg.solve(known.T @ known + _PENALTY * np.eye(known.shape[1]), known.T @ wanted)
    # Every direction gets the same length, or a group with few examples would never be suggested.
    scores = centred @ (directions / np.linalg.norm(directions, axis=0).clip(1e-12))
    second, best = np.argsort(scores, axis=1)[:, -2:].T
    rows = np.arange(len(vectors))
    return Suggestions(names[best], names[second], scores[rows, best] - scores[rows, second])
