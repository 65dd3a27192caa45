"""95% intervals by a seeded bootstrap that resamples whole dialogues.

The bootstrap is studentised and symmetric, since plain percentiles cover too little in a round of 20 dialogues.
It works on effects: how far each dialogue pulls each figure, found by leaving that dialogue out.
"""

from dataclasses import dataclass

import numpy as np

from agreement.stats.coefficients import ALPHA, FIGURES, FLEISS, FROM_COUNTS, ORDINAL_ALPHA, Coefficients
from agreement.stats.pairs import Pairs
from agreement.stats.ratings import ANONYMOUS

RESAMPLES = 1000
FEWEST_DIALOGUES = 5
FEWEST_ANNOTATORS = 3  # two have nobody else to be told apart by
CROWD = 10
_ALPHAS = [FIGURES.index(ALPHA), FIGURES.index(ORDINAL_ALPHA)]
_SEED = 0
_NOTHING = 1e-30
_WEIGHTS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Effects:
    """How far units (dialogues or annotators) pull figures. Squared and summed, they are each figure's variance."""

    units: np.ndarray  # their ids
    pulls: np.ndarray  # units × figures

    @classmethod
    def summed(cls, units: np.ndarray, pulls: np.ndarray) -> "Effects":
        """From rows in any order, of which several may be one unit's."""
        distinct, unit = np.unique(units, return_inverse=True)
        return cls(distinct, np.column_stack([np.bincount(unit, column, len(distinct)) for column in pulls.T]))

    @property
    def variance(self) -> np.ndarray:
        return (self.pulls**2).sum(axis=0)

    def times(self, factor: np.ndarray | float) -> "Effects":
        return Effects(self.units, self.pulls * factor)

    def plus(self, other: "Effects") -> "Effects":
        return Effects.summed(np.concatenate([self.units, other.units]), np.vstack([self.pulls, other.pulls]))

    def minus(self, other: "Effects") -> "Effects":
        """On the difference between two figures. A unit that is in both pulls at both ends."""
        return self.plus(other.times(-1))


def is_crowd(named_annotators: int, fixed_panel: bool) -> bool:
    """Whether intervals should speak for other annotators too."""
    return named_annotators >= CROWD and not fixed_panel


def effective_count(weights: np.ndarray) -> float:
    """How many equal units these unequal ones are worth: 1 / Σ share²."""
    return float(weights.sum() ** 2 / max((weights**2).sum(), _NOTHING))


def crowd_count(shares: np.ndarray) -> float:
    """The same for annotators with these shares of the votes, and a little lower where some are far busier.

    A variance is a sum of squares, in which a busy annotator weighs even more than in a mean.
    """
    return float(np.sqrt((shares**2).sum() / (shares**4).sum())) if shares.any() else np.inf


def dialogue_effects(coefficients: Coefficients, cohen_without: np.ndarray) -> Effects:
    units = np.flatnonzero(coefficients.by_dialogue[:, 0])
    without = coefficients.of(coefficients.total - coefficients.by_dialogue[units])
    return Effects(units, _pulls(np.column_stack([without, cohen_without[units]])))


def annotator_effects(coefficients: Coefficients, pairs: Pairs) -> tuple[Effects, np.ndarray]:
    """Also the part of each figure's variance over annotators that resampling dialogues already accounts for."""
    ratings, counts = coefficients.ratings, coefficients.counts
    item, answer = ratings.cells
    changes = np.zeros((len(item), len(FROM_COUNTS)))
    for part in coefficients.parts(len(item)):
        before = counts[item[part]]
        after = before - (answer[part, None] == coefficients.used)
        sums = coefficients.total + coefficients.terms(after) - coefficients.terms(before)
        changes[part] = coefficients.of(sums) - coefficients.of(coefficients.total)
    # α weighs an item by its votes, so taking one away also shrinks the item, and with it the change.
    voters = ratings.voters[item, None]
    changes[:, _ALPHAS] *= voters / np.where(voters > 2, voters - 1, voters)

    compared = (ratings.annotator != ANONYMOUS) & (ratings.voters[ratings.item] >= 2)
    named, cell = ratings.of_votes(compared), ratings.cell[compared]
    sheets, sheet = np.unique(named.annotator * ratings.dialogues + ratings.dialogue[named.item], return_inverse=True)
    units, owner = np.unique(sheets // max(ratings.dialogues, 1), return_inverse=True)
    by_sheet = np.column_stack([np.bincount(sheet, change[cell], len(sheets)) for change in changes.T])
    without = np.column_stack([np.bincount(owner, change, len(units)) for change in by_sheet.T])

    total, count = (by_annotator[units] for by_annotator in pairs.by_annotator(ratings.annotators))
    with np.errstate(invalid="ignore", divide="ignore"):
        cohen_without = (pairs.kappa.sum() - total) / (len(pairs.kappa) - count)
        pulls = np.nan_to_num(_pulls(np.column_stack([without, cohen_without])), posinf=0, neginf=0)
        noise = np.nan_to_num((by_sheet**2).sum(axis=0) * (1 - 1 / max(len(units), 1)))
    # α and Cohen's κ don't split evenly by sheet, and are taken to be as noisy as Fleiss' κ.
    variance, fleiss = (pulls**2).sum(axis=0), FIGURES.index(FLEISS)
    noise[_ALPHAS] = variance[_ALPHAS] * noise[fleiss] / max(variance[fleiss], _NOTHING)
    return Effects(units, pulls), np.append(noise, noise[fleiss])


def _pulls(without: np.ndarray) -> np.ndarray:
    """From the figures without each unit, as the jackknife scales them."""
    units = max(len(without), 1)
    return (without.sum(axis=0) / units - without) * np.sqrt((units - 1) / units)


def margins(dialogues: Effects) -> np.ndarray:
    """Half the width of each figure's interval. NaN where it is undefined without some dialogue, or none moves it."""
    return _spread(_errors(dialogues.pulls, np.random.default_rng(_SEED)))


def margins_without(without: np.ndarray) -> np.ndarray:
    """The same for any figures, given as dialogues × figures: each one's value with that dialogue left out."""
    return margins(Effects(np.arange(len(without)), _pulls(without)))


def margins_across_panels(dialogues: Effects, annotators: Effects, noise: np.ndarray) -> np.ndarray:
    """The same with annotators resampled as well: for a crowd, or a difference between rounds whose panels differ.

    `noise` is taken out of the annotators' variance, since it would otherwise be counted twice.
    """
    random = np.random.default_rng(_SEED)
    # Among few annotators, noise may by chance hide how much they differ, so less of it is taken out.
    noise = noise * (1 - 1 / len(annotators.units))
    own_share = np.clip(1 - noise / np.maximum((annotators.pulls**2).sum(axis=0), _NOTHING), 0, 1)
    return _spread(_errors(dialogues.pulls, random) + _errors(annotators.pulls * np.sqrt(own_share), random))


def _errors(pulls: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Resamples × figures: each resample's shift, in its own standard errors, times the sample's standard error."""
    units, squares, errors = len(pulls), pulls**2, []
    step = max(1, _WEIGHTS_AT_ONCE // units)
    for start in range(0, RESAMPLES, step):
        rows = min(step, RESAMPLES - start)
        drawn = random.integers(units, size=(rows, units)) + units * np.arange(rows)[:, None]
        weights = np.bincount(drawn.ravel(), minlength=rows * units).reshape(rows, units).astype(float)
        shift = weights @ pulls
        errors.append(shift / np.sqrt(np.maximum(weights @ squares - shift**2 / units, _NOTHING)))
    return np.concatenate(errors) * np.sqrt(squares.sum(axis=0))


def _spread(errors: np.ndarray) -> np.ndarray:
    margin = np.sort(np.abs(errors), axis=0)[round(0.95 * RESAMPLES)]
    return np.where(margin > 1e-9, margin, np.nan)
