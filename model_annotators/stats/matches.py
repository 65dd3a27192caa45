"""A model's answers against people's, beside what a person scores against the other people.

Each figure is a mean over the people's answers, in which every turn weighs the same.
"""

from dataclasses import dataclass, replace

import numpy as np

from agreement.stats.coefficients import beyond_chance, ratio
from agreement.stats.intervals import FEWEST_DIALOGUES, margins_without
from agreement.stats.ratings import Ratings


@dataclass(frozen=True)
class Pairing:
    """The items that both the model and at least one person labelled."""

    people: Ratings
    model: np.ndarray  # by item, one of the answers of `people`

    @classmethod
    def of(cls, people: Ratings, chosen: np.ndarray) -> "Pairing":
        """`chosen` is items × categories, true for the model's. It may give a set of labels that nobody else gave."""
        members, answer = np.unique(np.vstack([people.members, chosen]), axis=0, return_inverse=True)
        theirs, its = np.split(answer.ravel(), [people.answers])
        return cls(replace(people, answer=theirs[people.answer], members=members), its)

    @property
    def shares(self) -> np.ndarray:
        """Items × answers."""
        return self.people.answer_counts / self.people.voters[:, None]

    @property
    def matches(self) -> np.ndarray:
        """By item, the share of its people who gave the model's answer."""
        return self.shares[np.arange(len(self.model)), self.model]

    def with_commonest_answer(self) -> "Pairing":
        return replace(self, model=np.full(len(self.model), self.shares.sum(axis=0).argmax()))


@dataclass(frozen=True)
class Overall:
    items: int
    values: np.ndarray  # the agreement rate, and κ
    margins: np.ndarray  # half the width of each one's 95% interval, as dialogues vary


def model_overall(pairing: Pairing) -> Overall:
    """κ = (P_o − P_e) / (1 − P_e), with P_e = Σ (the model's share of an answer × the people's), as Cohen's."""
    given = np.eye(pairing.people.answers, dtype=bool)[pairing.model]
    return _overall(pairing.people.dialogue, pairing.matches, given, pairing.shares)


def person_overall(people: Ratings) -> Overall:
    """On the items with two people or more. These are the agreement rate and Fleiss' κ."""
    people = people.of_items(people.voters >= 2)
    counts, voters = people.answer_counts, people.voters[:, None]
    return _overall(people.dialogue, _both(counts, voters).sum(axis=1), counts / voters, counts / voters)


def _overall(dialogue: np.ndarray, matches: np.ndarray, first: np.ndarray, second: np.ndarray) -> Overall:
    def figures(sums: np.ndarray) -> np.ndarray:
        items, agreeing = sums[:, :2].T
        firsts, seconds = np.split(sums[:, 2:], 2, axis=1)
        rate = ratio(agreeing, items)
        return np.column_stack([rate, beyond_chance(rate, ratio((firsts * seconds).sum(axis=1), items**2))])

    terms = np.column_stack([np.ones(len(matches)), matches, first, second])
    by_dialogue = np.zeros((dialogue.max(initial=-1) + 1, terms.shape[1]))
    np.add.at(by_dialogue, dialogue, terms)
    total = by_dialogue.sum(axis=0, keepdims=True)
    enough = len(by_dialogue) >= FEWEST_DIALOGUES
    margins = margins_without(figures(total - by_dialogue)) if enough else np.full(2, np.nan)
    return Overall(len(matches), figures(total)[0], margins)


def model_by_category(pairing: Pairing) -> np.ndarray:
    """Categories × (the model's rate, the people's rate, precision, recall, κ), each as chosen against not chosen."""
    people = pairing.people
    chosen, shares = people.members[pairing.model], people.counts / people.voters[:, None]
    return _by_category(chosen * shares, chosen, shares)


def person_by_category(people: Ratings) -> np.ndarray:
    """The same for a person against the others on the item, whose precision and recall are equal."""
    counts, voters = people.counts[people.voters >= 2], people.voters[people.voters >= 2, None]
    return _by_category(_both(counts, voters), counts / voters, counts / voters)


def _by_category(both: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    joint, its, theirs = (ratio(by_item.sum(axis=0), len(both)) for by_item in (both, first, second))
    kappa = ratio(2 * (joint - its * theirs), its + theirs - 2 * its * theirs)
    return np.column_stack([its, theirs, ratio(joint, its), ratio(joint, theirs), kappa])


def _both(counts: np.ndarray, voters: np.ndarray) -> np.ndarray:
    """The chance that two different people on an item both chose a column."""
    return counts * (counts - 1) / (voters * (voters - 1))


def confusion(pairing: Pairing) -> np.ndarray:
    """People's categories × the model's. Each item adds 1, and each of an answer's k labels weighs 1/k."""
    weights = pairing.people.members / pairing.people.members.sum(axis=1, keepdims=True)
    return (pairing.shares @ weights).T @ weights[pairing.model]


def differing(pairing: Pairing) -> np.ndarray:
    """The items where some answer has more votes than the model's, with the widest gap first."""
    gap = pairing.shares.max(axis=1, initial=0) - pairing.matches
    return np.argsort(-gap, kind="stable")[: np.count_nonzero(gap)]
