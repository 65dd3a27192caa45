"""Runs taken together: where they fail (the paper's Fig. 1 and Table 4), and ways to combine them (Table 5)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.svm import SVC

from agreement.analysis.figures import number
from agreement.stats.majority import B
from core.progress import Progress, no_progress
from detection.detectors.base import sample_of
from detection.stats.measures import Predictions, by_turn, detection_terms, entropy, ratios
from detection.stats.resampling import intervals, without_each_dialogue

MOST_CLASSIFIED_TURNS = 5000
# Given the runs' flags (turns × runs) and the truth, it picks some runs and how many of them must say B.
Chooser = Callable[[np.ndarray, np.ndarray], tuple[list[int], int]]


def ensembles(
    runs: Sequence[Predictions],
    final: np.ndarray,
    dialogue: np.ndarray,
    folds: np.ndarray,
    progress: Progress = no_progress,
) -> list[dict[str, Any]]:
    """`on_all` is the figure on all turns, as the paper gives it. `cross_validated` chooses or trains without them."""
    flags, true = np.column_stack([run.labels == B for run in runs]), final == B
    everyone = list(range(len(runs)))

    def chosen(method: str, choose: Chooser) -> dict[str, Any]:
        members, needed = choose(flags, true)
        held_out = np.zeros(len(true), dtype=bool)
        for fold in np.unique(folds):
            tested = folds == fold
            held_out[tested] = _vote(flags[tested], *choose(flags[~tested], true[~tested]))
        on_all = b_detection(_vote(flags, members, needed), true, dialogue)
        return _row(method, members, needed, on_all, b_detection(held_out, true, dialogue))

    confidences = np.hstack([run.probabilities for run in runs])
    classified = np.zeros(len(true), dtype=bool)
    for fold in np.unique(folds):
        progress("Training the SVM, fold by fold", int(fold), int(folds.max()) + 1)
        tested = folds == fold
        svm = SVC(class_weight="balanced")
        classified[tested] = classify(svm, confidences[~tested], final[~tested], confidences[tested]) == B
    return [
        _row("random", [], None, _at_random(true), None),
        chosen("best_run", best_run),
        _row("or_all", everyone, 1, b_detection(_vote(flags, everyone, 1), true, dialogue), None),
        chosen("or_subset", best_or_subset),
        chosen("vote", best_vote),
        _row("svm", everyone, None, None, b_detection(classified, true, dialogue)),
    ]


def b_detection(flagged: np.ndarray, true: np.ndarray, dialogue: np.ndarray) -> dict[str, Any]:
    terms = by_turn(detection_terms(flagged, true))
    precision, recall, f1 = map(number, ratios(terms.sum(axis=0)))
    (interval,) = intervals([f1], without_each_dialogue(terms[:, 2:], dialogue))
    counts = {"hits": int((flagged & true).sum()), "flagged": int(flagged.sum()), "true": int(true.sum())}
    return {"precision": precision, "recall": recall, "f1": f1, "f1_interval": interval} | counts


def classify(learner: Any, features: np.ndarray, labels: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    rows = sample_of(len(labels), MOST_CLASSIFIED_TURNS)
    if len(set(labels[rows])) == 1:
        return np.full(len(unseen), labels[rows[0]])
    return learner.fit(features[rows], labels[rows]).predict(unseen)


def best_run(flags: np.ndarray, true: np.ndarray) -> tuple[list[int], int]:
    return [_best_column(flags, true)], 1


def best_vote(flags: np.ndarray, true: np.ndarray) -> tuple[list[int], int]:
    runs = flags.shape[1]
    return list(range(runs)), 1 + _best_column(flags.sum(axis=1)[:, None] > np.arange(runs), true)


def best_or_subset(flags: np.ndarray, true: np.ndarray) -> tuple[list[int], int]:
    """Tries every subset, each a bit mask. Of equally good ones it takes the smallest."""
    runs = flags.shape[1]
    patterns = flags @ (1 << np.arange(runs))

    def flagged_by_each_subset(turns: np.ndarray) -> np.ndarray:
        # Summing along each run's axis counts the turns that no run outside a mask flags.
        within = np.bincount(turns, minlength=1 << runs).reshape([2] * runs)
        for axis in range(runs):
            within = within.cumsum(axis=axis)
        return len(turns) - within.ravel()[::-1]

    f1 = _f1(flagged_by_each_subset(patterns[true]), flagged_by_each_subset(patterns), true.sum())[1:]
    best = 1 + np.flatnonzero(f1 == f1.max())
    mask = best[np.bitwise_count(best).argmin()]
    return [run for run in range(runs) if mask >> run & 1], 1


def _best_column(flags: np.ndarray, true: np.ndarray) -> int:
    return int(_f1(flags[true].sum(axis=0), flags.sum(axis=0), true.sum()).argmax())


def _f1(hits: np.ndarray, flagged: np.ndarray, true: int) -> np.ndarray:
    return 2 * hits / np.maximum(flagged + true, 1)


def _vote(flags: np.ndarray, members: list[int], needed: int) -> np.ndarray:
    return flags[:, members].sum(axis=1) >= needed


def _at_random(true: np.ndarray) -> dict[str, Any]:
    """What a uniform draw from the three labels gives on average: each turn meets each label once."""
    thrice = b_detection(np.tile([True, False, False], len(true)), np.repeat(true, 3), np.zeros(3 * len(true)))
    return thrice | {count: round(thrice[count] / 3) for count in ("hits", "flagged", "true")}


def _row(
    method: str, runs: list[int], needed: int | None, on_all: dict[str, Any] | None, held_out: dict[str, Any] | None
) -> dict[str, Any]:
    return {
        "method": method,
        "runs": runs,
        "needed": needed,
        "chosen_on_scored_data": on_all is not None and held_out is not None,
        "on_all": on_all,
        "cross_validated": held_out,
    }


def entropy_against_accuracy(votes: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    """`right` is turns × runs. Each point is (entropy in bits, share of runs right, number of turns)."""
    spread, share = entropy(votes / votes.sum(axis=1, keepdims=True)), right.mean(axis=1)
    varies = np.ptp(spread) > 1e-9 and np.ptp(share) > 0
    points, turns = np.unique(np.column_stack([spread, share]).round(6) + 0.0, axis=0, return_counts=True)
    return {
        "pearson_r": float(np.corrcoef(spread, share)[0, 1]) if varies else None,
        "undefined": None
        if varies
        else "The entropy, or the share of runs that were right, is the same on every turn.",
        "points": [[x, y, count] for (x, y), count in zip(points.tolist(), turns.tolist(), strict=True)],
    }


def b_turns_by_runs_right(final: np.ndarray, right: np.ndarray) -> list[int]:
    """How many B turns no run got, how many one run got, and so on."""
    return np.bincount(right[final == B].sum(axis=1), minlength=right.shape[1] + 1).tolist()
