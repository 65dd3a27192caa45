"""The alternative annotator test (Calderon, Reichart and Dror, ACL 2025).

Each person is left out in turn. On each of their items, they and the model are scored by the share of the remaining
people who gave the same answer: d is +1 where the person scores higher, −1 where the model does, and 0 for a tie.
The model beats the person if a one-sided t-test finds mean(d) < ε, after Benjamini–Yekutieli's correction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr
from statsmodels.stats.multitest import multipletests

from agreement.stats.ratings import ANONYMOUS
from model_annotators.stats.matches import Pairing

FEWEST_ITEMS = 30
FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class AltTest:
    most_items: int  # that any one person has, whether or not that is enough
    # By person with enough items
    annotators: np.ndarray
    items: np.ndarray
    advantage: np.ndarray  # the share of their items with d ≤ 0
    p_values: np.ndarray
    beaten: np.ndarray

    @property
    def passed(self) -> bool:
        return bool(len(self.beaten) and self.beaten.mean() >= 0.5)


def alt_test(pairing: Pairing, epsilon: float) -> AltTest:
    """Anonymous votes count among the remaining people, and are never left out."""
    people, counts = pairing.people, pairing.people.answer_counts
    votes = people.of_votes((people.annotator != ANONYMOUS) & (people.voters[people.item] >= 2))
    model = pairing.model[votes.item]
    d = np.sign((counts[votes.item, votes.answer] - 1) - (counts[votes.item, model] - (votes.answer == model)))

    all_items = np.bincount(votes.annotator, minlength=people.annotators)
    tested = np.flatnonzero(all_items >= FEWEST_ITEMS)
    items = all_items[tested]
    won, lost = (np.bincount(votes.annotator[d == sign], minlength=people.annotators)[tested] for sign in (1, -1))
    mean = (won - lost) / items
    error = np.sqrt(np.maximum((won + lost) / items - mean**2, 0) / (items - 1))
    with np.errstate(divide="ignore", invalid="ignore"):  # d may never vary, and the verdict is then its mean's
        p_values = np.nan_to_num(stdtr(items - 1, (mean - epsilon) / error), nan=1)
    beaten = multipletests(p_values, FALSE_DISCOVERY_RATE, "fdr_by")[0] if len(tested) else np.zeros(0, bool)
    return AltTest(int(all_items.max(initial=0)), tested, items, 1 - won / items, p_values, beaten)
