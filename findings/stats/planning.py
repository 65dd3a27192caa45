"""How many dialogues and workers a rate needs for a given margin, from how a pilot's votes vary.

A sheet is what one worker says of one dialogue. With D dialogues, k workers on each and m dialogues for each worker,
a rate's variance is (between dialogues + (m × between workers + the rest) / k) / D.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agreement.stats.intervals import CROWD
from agreement.stats.ratings import ANONYMOUS, rank_within
from findings.stats.answers import NO_TURN, Answers, sheet_keys, sheet_parts
from findings.stats.estimates import TINY, Estimate, critical_value

_MOST_PER_WORKER = 20
_PRICE_OF_FEWER_WORKERS = 0.25  # the share of further dialogues that is accepted so that each worker can do several


class Need(NamedTuple):
    dialogues: int
    workers: int | None  # None where the same people go on
    per_worker: int | None


@dataclass(frozen=True)
class Spread:
    """The parts of one sheet's variance."""

    dialogues: float
    workers: float
    rest: float
    is_crowd: bool
    vote: float  # the variance of one vote
    length: float  # votes on a sheet

    def need(self, margin: float, panel: int, pilot: Estimate | None = None, column: int = 0) -> Need:
        """With a `pilot`, what is needed on top of it."""
        per_worker = self._per_worker(panel)

        def workers(dialogues: np.ndarray) -> np.ndarray:
            return np.maximum(np.ceil(dialogues * panel / per_worker), max(panel, CROWD))

        more = np.unique(np.geomspace(1, 1e7, 1500).round())
        parts = np.array([(self.dialogues + (self.workers + self.rest) / panel) / more, self.workers / workers(more)])
        parts[1] = np.maximum(parts[1] - self.workers / (more * panel), 0)
        counts = np.array([more, workers(more)])
        # No interval is narrower than that of as many independent votes.
        least = self.vote / (self.length * panel * more)
        if pilot:
            old = pilot.dialogue_count / (pilot.dialogue_count + more)
            parts = old**2 * pilot.parts[:, [column]] + (1 - old) ** 2 * parts
            votes = np.broadcast_to(pilot.vote_count, pilot.value.shape)[column]
            least = old**2 * self.vote / votes + (1 - old) ** 2 * least
            counts = 1 / (old**2 / (pilot.freedom[:, [column]] + 1) + (1 - old) ** 2 / counts)
        variance = np.maximum(parts.sum(axis=0), least)
        enough = critical_value(parts, np.maximum(counts - 1, 1)) ** 2 * variance <= margin**2
        dialogues = more[enough.argmax() if enough.any() else -1]
        if not self.is_crowd:
            return Need(int(dialogues), None, None)
        return Need(int(dialogues), int(workers(dialogues)), math.ceil(dialogues * panel / workers(dialogues)))

    def _per_worker(self, panel: int) -> int:
        if not self.workers:
            return _MOST_PER_WORKER
        least = panel * self.dialogues + self.workers + self.rest
        return min(1 + int(_PRICE_OF_FEWER_WORKERS * least / self.workers), _MOST_PER_WORKER)


def spread_of(answers: Answers, turns: np.ndarray, column: int, rates: Estimate) -> Spread:
    """Two sheets of one dialogue share only its part, and two sheets of one worker only theirs."""
    kept = turns[answers.turn]
    turn, annotator = answers.turn[kept], answers.annotator[kept]
    # Anonymous votes are dealt out to stand-ins, in an order that has nothing to do with what they say.
    unnamed = np.flatnonzero(annotator == ANONYMOUS)
    first_stand_in = annotator.max() + 1
    annotator[unnamed] = first_stand_in + rank_within(turn[unnamed], np.random.default_rng(0).random(len(unnamed)))
    of_turn = np.cumsum(answers.previous == NO_TURN)  # `answers.dialogue` may be a prompt that several share
    keys, sheet = np.unique(sheet_keys(of_turn[turn], annotator), return_inverse=True)
    dialogue, worker = sheet_parts(keys)

    # Each dialogue weighs the same here, however many workers it had.
    weight = 1 / np.bincount(dialogue)[dialogue]
    # In imported labels a worker may cover only part of a dialogue, so each sheet is scaled up to all of its turns.
    votes, length = np.bincount(sheet), np.bincount(of_turn, turns & answers.judged)[dialogue]
    mean_length = np.average(length, weights=weight)
    residual = answers.values[answers.answer[kept], column] - rates.value[column]
    sums, squares = np.bincount(sheet, residual), np.bincount(sheet, residual**2)
    off = sums / votes * length / mean_length
    alone = weight @ squares / (weight @ votes)
    together = weight @ (sums**2 - squares) / max(weight @ (votes * (votes - 1)), TINY)
    total = np.average(length * alone + length * (length - 1) * together, weights=weight) / mean_length**2
    # The mean is the pilot's own, so sheets lie nearer to it than to the true rate, by its variance.
    total = max(total, 0) + rates.variance[column]
    named = worker < first_stand_in
    workers = _shared(worker[named], off[named], rates.variance[column]) if answers.is_crowd else 0.0
    dialogues = _shared(dialogue, off, rates.variance[column])
    workers = min(workers or 0.0, total)
    # Without a second sheet on any dialogue, nothing shows that a larger panel would help.
    dialogues = total - workers if dialogues is None else min(dialogues, total - workers)
    vote = rates.value[column] * (1 - rates.value[column])
    return Spread(dialogues, workers, total - workers - dialogues, answers.is_crowd, vote, mean_length)


def _shared(unit: np.ndarray, off: np.ndarray, of_mean: float) -> float | None:
    """The mean product of two different sheets of one unit, or None if no unit has two."""
    unit = np.unique(unit, return_inverse=True)[1]
    sheets = np.bincount(unit)
    several = sheets > 1
    if not several.any():
        return None
    products = (np.bincount(unit, off) ** 2 - np.bincount(unit, off**2))[several] / (sheets[several] - 1)
    return max(float(products.sum() / sheets[several].sum() + of_mean), 0.0)
