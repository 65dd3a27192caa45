"""What a researcher is shown about groups: telling words, typical notes, and whether new groups still appear."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from notes.stats.features import Features

FOUND_AT = 3  # notes: one stray note is not yet a kind of error


def telling_words(features: Features, members: NDArray, count: int = 6) -> list[str]:
    """The terms that are common among `members` and rare elsewhere, with no word said twice.

    A term scores p·log(p/q), where p and q are its shares of the notes inside and outside, times its weight.
    """
    inside = features.uses[members].sum(axis=0)
    share = inside / max(len(members), 1)
    elsewhere = (features.used_by - inside + 0.5) / (len(features.vectors) - len(members) + 1)
    scores = share * np.log((share / elsewhere).clip(1)) * features.weights * (inside >= min(2, len(members)))
    chosen: list[str] = []
    said: set[str] = set()
    for column in np.argsort(-scores, kind="stable")[: count * 5]:
        roots = {word[:6] for word in features.terms[column].split()} - {"not", "no"}
        if scores[column] > 0 and not roots & said:
            chosen.append(features.terms[column])
            said |= roots
    return chosen[:count]


def most_typical_first(vectors: NDArray, members: NDArray) -> NDArray:
    """Orders a group's notes by how near they are to its centre."""
    if not len(members):
        return members
    return members[np.argsort(-(vectors[members] @ vectors[members].mean(axis=0)), kind="stable")]


class Curve(NamedTuple):
    notes: int
    found_at: list[int]  # for each group, how many notes had come in when it was found; ascending

    @property
    def found_lately(self) -> int:
        """The groups that the last quarter of the notes brought."""
        return sum(count > self.notes * 0.75 for count in self.found_at)


def discovery_curve(seats: NDArray) -> Curve:
    """`seats` are in the order in which the notes came. A group is found with its third note, or its last."""
    found_at = [int(np.flatnonzero(seats == group)[:FOUND_AT][-1]) + 1 for group in np.unique(seats[seats >= 0])]
    return Curve(len(seats), sorted(found_at))
