"""The one interface of all detectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from core.progress import Progress, no_progress
from detection.detectors.cases import Case


class Detector(ABC):
    progress: Progress = staticmethod(no_progress)  # set by the caller, for a detector whose steps are long
    model = ""  # once it is fitted: the pretrained model that it builds on, if any

    def afresh(self) -> Self:
        """An untrained detector like this one, for the next fold."""
        return type(self)()

    @abstractmethod
    def fit(self, cases: Sequence[Case], votes: np.ndarray) -> None:
        """`votes` has a row of NB, PB and B counts for each case. A dialogue's cases are together and in order."""

    @abstractmethod
    def predict(self, cases: Sequence[Case]) -> np.ndarray:
        """A distribution over NB, PB and B for each case, which depends on no other case."""


class ReadsUnlabelled(Detector):
    """A detector that also learns from dialogues without votes."""

    unlabelled: Sequence[Case] = ()  # set by the caller before `fit`. None of their dialogues is predicted.


def shares_of(votes: np.ndarray) -> np.ndarray:
    return votes / votes.sum(axis=1, keepdims=True)


def noise_of(votes: np.ndarray) -> np.ndarray:
    """How far each turn's shares may be off. Those of a few votes are trusted less."""
    return 0.5 + 10 / votes.sum(axis=1)


def as_distributions(estimates: np.ndarray) -> np.ndarray:
    """A regression's outputs, which may fall below zero."""
    return shares_of(np.clip(estimates, 0.005, None))


def sample_of(count: int, most: int) -> np.ndarray:
    """A seeded choice of rows, for learners whose cost grows faster than their data."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])
