"""A Chinese restaurant process mixture of Gaussians, fitted by collapsed Gibbs sampling (Neal 2000, algorithm 3).

A note joins a group with probability proportional to the group's size, or opens a new one in proportion to α, each
times the likelihood of its vector there. A group's centre has a normal prior with the notes' own variance in each
dimension, and is integrated out. Its notes lie around the centre with one variance, the spread, which sets how fine
the groups are. Notes are reseated a quarter at a time rather than singly, so that a sweep is a few matrix products.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln
from threadpoolctl import threadpool_limits

FREE = -1  # the seat of a note that the mixture may put anywhere
_ALPHA = 1.0
_FIRST_GROUPS = 40
_CHAINS, _SWEEPS, _SETTLING_SWEEPS, _BATCHES = 4, 12, 8, 4
_USUAL_SPREAD = 1.0  # as a multiple of the variance along the notes' main directions
_USUAL_GROUPS = (6, 20)  # about as many as the categories that annotators can tell apart
_STEP, _MOST_STEPS = 0.9, 8


class Grouping(NamedTuple):
    seats: NDArray  # each note's group. Given groups keep their numbers, and new ones follow, the largest first.
    spread: float


def find_groups(vectors: NDArray, seats: NDArray | None = None, *, grain: int = 0, seed: int = 0) -> Grouping:
    """Groups the notes whose seat is FREE, around the others. A higher `grain` gives finer groups.

    Where the groups come out too few or too many to be of use at that grain, the spread is moved a little at a time.
    """
    seats = np.full(len(vectors), FREE) if seats is None else seats
    fewest, most = (round(count * 1.5**grain) for count in _USUAL_GROUPS)
    fewest = min(fewest, len(vectors) // 8)
    spread, direction = _USUAL_SPREAD * 0.8**grain, 0
    found = seat_notes(vectors, seats, spread, seed)
    for _ in range(_MOST_STEPS):
        count = len(np.unique(found))
        wanted = (count < fewest) - (count > most)
        if wanted in (0, -direction):
            break
        spread, direction = spread * _STEP**wanted, wanted
        found = seat_notes(vectors, seats, spread, seed)
    return Grouping(found, spread)


def seat_notes(vectors: NDArray, seats: NDArray, spread: float, seed: int = 0) -> NDArray:
    """Seats the FREE notes in the given groups or in new ones: the most probable outcome of a few chains."""
    if not (seats == FREE).any():
        return seats.copy()
    random = np.random.default_rng(seed)
    with threadpool_limits(1):  # the products are too small to gain from threads
        chains = [_Restaurant(vectors, seats, spread, random) for _ in range(_CHAINS)]
        for chain in chains:
            chain.run()
    found = max(chains, key=_Restaurant.log_probability).seats
    given = seats.max() + 1
    sizes = np.bincount(found, minlength=given)
    order = np.concatenate([np.arange(given), given + np.argsort(-sizes[given:], kind="stable")])
    return np.argsort(order)[found]


def split_in_two(vectors: NDArray) -> NDArray:
    """True for the smaller half: two-means, started along the main direction. All false if the notes are alike."""
    centred = vectors - vectors.mean(axis=0)
    side = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 1e-6
    for _ in range(20):
        if side.all() or not side.any():
            return np.zeros(len(vectors), bool)
        one, other = centred[side].mean(axis=0), centred[~side].mean(axis=0)
        side = (centred - (one + other) / 2) @ (one - other) > 0
    return side if side.mean() <= 0.5 else ~side


def totals(vectors: NDArray, seats: NDArray, groups: int) -> tuple[NDArray, NDArray]:
    """Each group's size and sum of vectors."""
    members = (seats == np.arange(groups)[:, None]).astype(vectors.dtype)
    return members.sum(axis=1), members @ vectors


class _Restaurant:
    """One chain. Groups below `given` came with the seats, so they are never merged or renumbered."""

    def __init__(self, vectors: NDArray, seats: NDArray, spread: float, random: np.random.Generator) -> None:
        self.vectors, self.random = vectors - vectors.mean(axis=0), random
        self.prior = self.vectors.var(axis=0) + 1e-9
        # A group splits about when its variance along some direction passes the spread, whatever the notes' number.
        directions = np.linalg.eigvalsh(self.vectors.T @ self.vectors / len(vectors)).clip(1e-9)
        self.spread = spread * (directions**2).sum() / directions.sum()
        self.free, self.given = np.flatnonzero(seats == FREE), seats.max() + 1

        # Gibbs sampling closes groups readily and opens them slowly, so it starts with too many.
        centres = self.vectors[random.choice(self.free, min(_FIRST_GROUPS, len(self.free)), replace=False)]
        nearness = self.vectors[self.free] @ centres.T - (centres**2).sum(axis=1) / 2
        self.seats = seats.copy()
        self.seats[self.free] = self.given + nearness.argmax(axis=1)

    def run(self) -> None:
        for sweep in range(_SWEEPS + _SETTLING_SWEEPS):
            for batch in np.array_split(self.random.permutation(self.free), _BATCHES):
                self._reseat(batch, at_random=sweep < _SWEEPS)
            if sweep % 4 == 2:
                self._merge()

    def log_probability(self) -> float:
        sizes, sums = self._totals()
        return float(self._evidence(sizes[sizes > 0], sums[sizes > 0]).sum())

    def _totals(self, spare: int = 0) -> tuple[NDArray, NDArray]:
        opened = self.seats >= self.given
        numbers, self.seats[opened] = np.unique(self.seats[opened], return_inverse=True)
        self.seats[opened] += self.given
        return totals(self.vectors, self.seats, self.given + len(numbers) + spare)

    def _reseat(self, batch: NDArray, at_random: bool) -> None:
        self.seats[batch] = FREE
        sizes, sums = self._totals(spare=1)  # the spare group is empty, so it predicts by the prior
        doubt = self.prior * self.spread / (self.spread + sizes[:, None] * self.prior)
        centres, variances = sums * doubt / self.spread, doubt + self.spread
        sizes[-1] = _ALPHA
        vectors = self.vectors[batch]
        scores = np.log(sizes.clip(1e-300)) - (np.log(variances) + centres**2 / variances).sum(axis=1) / 2
        scores = scores + vectors @ (centres / variances).T - vectors**2 @ (0.5 / variances).T
        if at_random:
            scores += self.random.gumbel(size=scores.shape)
        self.seats[batch] = scores.argmax(axis=1)

    def _merge(self) -> None:
        """Joins the pairs of groups that are more probable as one, which single moves would take long to do."""
        sizes, sums = self._totals()
        sizes = sizes.clip(1e-300)
        alone = self._evidence(sizes, sums)
        gains = self._evidence(sizes[:, None] + sizes, sums[:, None] + sums) - alone[:, None] - alone
        gains[np.tril_indices(len(sizes))] = gains[:, : self.given] = -np.inf
        while gains.max() > 0:
            kept, gone = np.unravel_index(gains.argmax(), gains.shape)
            self.seats[self.seats == gone] = kept
            gains[[kept, gone]] = gains[:, [kept, gone]] = -np.inf

    def _evidence(self, sizes: NDArray, sums: NDArray) -> NDArray:
        """A group's term in the log probability of the partition, less what every partition shares."""
        ratio = sizes[..., None] * self.prior / self.spread
        fit = sums**2 * self.prior / self.spread**2 / (1 + ratio) - np.log1p(ratio)
        return fit.sum(axis=-1) / 2 + gammaln(sizes) + np.log(_ALPHA)
