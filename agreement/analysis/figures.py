"""The agreement figures of a set of ratings, with their intervals and the reasons for those that are undefined."""

import math
from dataclasses import dataclass

import numpy as np

from agreement.stats.coefficients import COHEN, FIGURES, ORDINAL_ALPHA, RATE, Coefficients
from agreement.stats.intervals import FEWEST_DIALOGUES, Effects, margins, margins_across_panels
from agreement.stats.pairs import FEWEST_SHARED, Pairs, pair_kappas
from agreement.stats.ratings import ANONYMOUS, Ratings
from agreement.wording import Json

NO_VOTES = "There are no answers."
NO_SECOND_VOTE = "No turn has answers from two annotators."
ONE_CATEGORY = "Everyone gave the same answer to every turn, so agreement can't be told from chance."
FEW_DIALOGUES = f"An interval needs {FEWEST_DIALOGUES} dialogues that two annotators have labelled."
NO_SPREAD = "The figure is the same in every dialogue, or rests on a single one."


@dataclass(frozen=True)
class Measure:
    """Computes the figures in the way that a round asks for, on all of its ratings or on a part."""

    ordered: bool
    multiple: bool
    round_items: int

    def coefficients(self, ratings: Ratings) -> Coefficients:
        return Coefficients(ratings, ordered=self.ordered, multiple=self.multiple)

    def __call__(self, ratings: Ratings) -> Json:
        return self.describe(self.coefficients(ratings), pair_kappas(ratings, self.round_items))

    def describe(self, coefficients: Coefficients, pairs: Pairs) -> Json:
        ratings = coefficients.ratings
        values = {key: number(value) for key, value in (coefficients.values | {COHEN: pairs.mean}).items()}
        return values | {
            "items": ratings.items,
            "items_compared": int((ratings.voters >= 2).sum()),
            "cohen_pairs": len(pairs.kappa),
            "undefined": {key: self._reason(key, ratings) for key, value in values.items() if value is None},
        }

    def _reason(self, key: str, ratings: Ratings) -> str:
        if key == ORDINAL_ALPHA and not self.ordered:
            return "The categories have no order."
        if not ratings.items:
            return "There are no such turns."
        if not len(ratings.item):
            return NO_VOTES
        compared = ratings.answer_counts[ratings.voters >= 2]
        if not len(compared):
            return NO_SECOND_VOTE
        if key == COHEN and (ratings.annotator == ANONYMOUS).all():
            return "The votes are anonymous, so there are no pairs of annotators to follow from turn to turn."
        return self.no_pairs if key == COHEN and compared.any(axis=0).sum() > 1 else ONE_CATEGORY

    @property
    def no_pairs(self) -> str:
        return f"No two named annotators share {min(FEWEST_SHARED, self.round_items)} turns and have a defined κ."


def with_intervals(figures: Json, dialogues: Effects, crowd: tuple[Effects, np.ndarray] | None) -> Json:
    """Adds `intervals`. The reason for a missing one is under `undefined`, as "<figure>_interval".

    `crowd` is what `annotator_effects` gives, where the annotators stand for others like them.
    """
    enough = len(dialogues.units) >= FEWEST_DIALOGUES
    found = np.full(len(FIGURES), np.nan)
    if enough:
        found = margins_across_panels(dialogues, *crowd) if crowd else margins(dialogues)
    intervals, undefined = {}, dict(figures["undefined"])
    for key, margin in zip(FIGURES, found, strict=True):
        intervals[key] = interval_around(figures[key], margin, 0 if key == RATE else -1, 1)
        if intervals[key] is None:
            undefined[f"{key}_interval"] = undefined.get(key) or (NO_SPREAD if enough else FEW_DIALOGUES)
    return figures | {"intervals": intervals, "annotators_vary": bool(crowd), "undefined": undefined}


def interval_around(value: float | None, margin: float, lowest: float, highest: float) -> list[float] | None:
    if value is None or math.isnan(margin):
        return None
    return [float(max(value - margin, min(lowest, value))), float(min(value + margin, highest))]


def number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def defined(**figures: tuple[float, str]) -> Json:
    """Each is a value, and the reason to give if it is NaN."""
    values: Json = {key: number(value) for key, (value, _) in figures.items()}
    return values | {"undefined": {key: reason for key, (_, reason) in figures.items() if values[key] is None}}
