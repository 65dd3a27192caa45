"""A CRF for each annotator, combined by a classifier (the paper's Table 6)."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from agreement.stats.majority import B
from agreement.stats.ratings import ANONYMOUS, Ratings
from core.progress import Progress, no_progress
from detection.detectors.cases import Case
from detection.detectors.crf import Chain, leading_up_to
from detection.stats.ensembles import b_detection, classify

FOLDS = 5
MOST_SEATS = 30
MOST_CHAIN_TURNS = 5000
EMPTY = -1
CONDITIONS = ("unified", "aggregated", "shuffled")
COMBINERS = {
    "random_forest": lambda: RandomForestClassifier(100, min_samples_leaf=5, class_weight="balanced", random_state=0),
    "linear_svm": lambda: SVC(kernel="linear", class_weight="balanced"),
    "rbf_svm": lambda: SVC(class_weight="balanced"),
}


def seat_votes(ratings: Ratings) -> np.ndarray:
    """Turns × seats: the label given from each seat on the panel, or EMPTY.

    An annotator goes back to the seat that they last had wherever it is free, so on a fixed panel a seat is a person.
    """
    seats = min(int(ratings.voters.max()), MOST_SEATS)
    seated = np.full((ratings.items, seats), EMPTY)
    last_seat: dict[int, int] = {}
    order = np.lexsort((np.random.default_rng(0).permutation(len(ratings.item)), ratings.annotator, ratings.item))
    votes = zip(*(column[order].tolist() for column in (ratings.item, ratings.annotator, ratings.answer)), strict=True)
    sitting: set[int] = set()
    for item, panel in groupby(votes, key=lambda vote: vote[0]):
        row, standing, now_sitting = [EMPTY] * seats, [], set()
        # Those who sat on the turn before come first, so nobody changes seats within a dialogue.
        for _, annotator, label in sorted(panel, key=lambda vote: vote[1] not in sitting):
            if annotator in last_seat and row[last_seat[annotator]] == EMPTY:
                row[last_seat[annotator]] = label
                now_sitting.add(annotator)
            else:
                standing.append((annotator, label))
        for seat, (annotator, label) in zip([s for s in range(seats) if row[s] == EMPTY], standing, strict=False):
            row[seat] = label
            if annotator != ANONYMOUS:
                last_seat[annotator] = seat
                now_sitting.add(annotator)
        seated[item], sitting = row, now_sitting
    return seated


def shuffle_seats(seated: np.ndarray, dialogue: np.ndarray) -> np.ndarray:
    """Deals the seats afresh for each dialogue, so that no seat is one person."""
    deals = np.random.default_rng(0).permuted(np.tile(np.arange(seated.shape[1]), (dialogue.max() + 1, 1)), axis=1)
    return np.take_along_axis(seated, deals[dialogue], axis=1)


def annotator_models(
    cases: Sequence[Case], ratings: Ratings, final: np.ndarray, folds: np.ndarray, progress: Progress = no_progress
) -> dict[str, Any]:
    """Each fold is tested once. The next fold trains the combiners, and the rest train the CRFs."""
    seated = seat_votes(ratings)
    teachers = dict(zip(CONDITIONS, (final[:, None], seated, shuffle_seats(seated, ratings.dialogue)), strict=True))
    fold_count = int(folds.max()) + 1
    flagged = {(combiner, condition): np.zeros(len(cases), bool) for combiner in COMBINERS for condition in CONDITIONS}
    done, total = 0, fold_count * (1 + 2 * seated.shape[1])
    for fold in range(fold_count):
        tested, combined = np.flatnonzero(folds == fold), np.flatnonzero(folds == (fold + 1) % fold_count)
        taught = _whole_dialogues(np.setdiff1d(np.arange(len(cases)), [*tested, *combined]), ratings.dialogue)
        sequences = [leading_up_to(cases[at]) for at in (*combined, *tested)]
        for condition, labels in teachers.items():
            opinions = []
            for seat in labels.T:
                progress("Training a CRF for each seat and fold", done, total)
                done += 1
                if len(rows := taught[seat[taught] != EMPTY]):
                    opinions.append(Chain([cases[at] for at in rows], seat[rows]).marginals(sequences))
            known, unseen = np.split(np.hstack(opinions), [len(combined)])
            for combiner, learner in COMBINERS.items():
                flagged[combiner, condition][tested] = classify(learner(), known, final[combined], unseen) == B
    return {
        "seats": seated.shape[1],
        "seats_are_annotators": bool(ratings.annotators == seated.shape[1] and ANONYMOUS not in ratings.annotator),
        "folds": fold_count,
        "rows": [
            {"combiner": combiner}
            | {it: b_detection(flagged[combiner, it], final == B, ratings.dialogue) for it in CONDITIONS}
            for combiner in COMBINERS
        ],
    }


def _whole_dialogues(rows: np.ndarray, dialogue: np.ndarray) -> np.ndarray:
    """At most MOST_CHAIN_TURNS of the rows, from dialogues drawn at random."""
    rank = np.random.default_rng(0).permutation(dialogue.max() + 1)[dialogue[rows]]
    return np.sort(rows[np.argsort(rank, kind="stable")[:MOST_CHAIN_TURNS]])
