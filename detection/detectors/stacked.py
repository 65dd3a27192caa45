"""The default detector: kernel ridge regression on the texts, stacked with general signals in extra trees."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from detection.detectors.base import Detector, as_distributions, noise_of, shares_of
from detection.detectors.cases import Case
from detection.detectors.kernel import KernelRidge
from detection.detectors.signals import signals

KERNEL_TURNS = 6000  # its memory grows with the square of this. Further turns teach the trees alone.
_TREE_LEAVES = 4000
_OPENING = (0.9, 0.07, 0.03)  # where no opening turn was labelled: it has nothing to fail to answer


class Stacked(Detector):
    def signals(self, cases: Sequence[Case]) -> np.ndarray:
        return signals(cases)

    def new_kernel(self, cases: Sequence[Case], *arrays: np.ndarray) -> KernelRidge:
        return KernelRidge(cases, *arrays)

    def fit(self, cases: Sequence[Case], votes: np.ndarray) -> None:
        described, shares = self.signals(cases), shares_of(votes)
        noise = noise_of(votes)
        inside, outside = most_voted(cases, noise, KERNEL_TURNS)
        self._kernel = self.new_kernel([cases[at] for at in inside], described[inside], shares[inside], noise[inside])
        # The trees must see estimates as wrong as they will be on new dialogues.
        estimates = np.empty_like(shares)
        estimates[inside] = self._kernel.held_out
        estimates[outside] = self._kernel.predict([cases[at] for at in outside], described[outside])
        self._trees = ExtraTreesRegressor(
            200, min_samples_leaf=max(3, len(cases) // _TREE_LEAVES), max_features=0.3, random_state=0
        ).fit(_stack(estimates, described), shares, sample_weight=1 / noise)
        self._knows_openings = any(case.is_opening for case in cases)

    def predict(self, cases: Sequence[Case]) -> np.ndarray:
        described = self.signals(cases)
        estimates = self._kernel.predict(cases, described)
        predicted = as_distributions((estimates + self._trees.predict(_stack(estimates, described))) / 2)
        if not self._knows_openings:
            predicted[[case.is_opening for case in cases]] = _OPENING
        return predicted


def most_voted(cases: Sequence[Case], noise: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of at most `most` cases, from the dialogues with most votes per turn, and the other rows."""
    _, dialogue, turns = np.unique([case.dialogue for case in cases], return_inverse=True, return_counts=True)
    mean_noise = (np.bincount(dialogue, noise) / turns).round(1)
    order = np.lexsort((np.random.default_rng(0).permutation(len(turns))[dialogue], mean_noise[dialogue]))
    return np.sort(order[:most]), np.sort(order[most:])


def _stack(estimates: np.ndarray, described: np.ndarray) -> np.ndarray:
    return np.column_stack([estimates, estimates[:, 2] - estimates[:, 0], described])
