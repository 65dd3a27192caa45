"""A round's counted votes, as arrays."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from agreement import sql
from agreement.stats.majority import Majority, majority
from agreement.stats.ratings import ANONYMOUS, Ratings
from annotation.models import Round
from annotation.stopping_rule import FEWEST_WORKERS
from core.db import snapshot
from taxonomy.answers import LABEL_SEPARATOR, split_label
from taxonomy.models import Version


@dataclass(frozen=True)
class Votes:
    """Items are all of the round's targets, voted on or not, in the order of dialogue id and turn index."""

    ratings: Ratings  # `ratings.counts` is items × categories, in the version's order
    # By item
    dialogue_ids: np.ndarray
    turn_indexes: np.ndarray
    target_ids: np.ndarray
    turn_ids: np.ndarray
    is_opening: np.ndarray  # no user turn comes before it
    # By annotator
    participant_ids: np.ndarray
    # By vote
    judgement_ids: np.ndarray  # on one turn they rise in the order of submission
    milliseconds: np.ndarray  # -1 where unknown
    path: np.ndarray  # index into `paths`
    paths: list[str]


def load_votes(round: Round) -> Votes:
    with snapshot():
        targets, groups = sql.targets(round.pk), sql.counted_votes(round.pk)
    items = _by_name(sql.TARGET_COLUMNS, np.array(targets, dtype=np.int64))
    in_order = np.lexsort((items["turn_indexes"], items["dialogue_ids"]))
    items = {name: column[in_order] for name, column in items.items()}

    numbers = [np.fromstring(group.numbers, dtype=np.int64, sep=",") for group in groups]
    votes = _by_name(sql.VOTE_COLUMNS, np.concatenate([np.empty(0, np.int64), *numbers]))
    group = np.repeat(np.arange(len(groups)), [len(part) // len(votes) for part in numbers])

    codes = round.version.scheme.codes
    labels = codes + sorted({group.label for group in groups} - set(codes))
    participant = votes["participant"]
    participant_ids = np.unique(participant[participant > 0])
    by_target = np.argsort(items["target_ids"])
    ratings = Ratings(
        item=by_target[np.searchsorted(items["target_ids"][by_target], votes["target"])],
        annotator=np.where(participant > 0, np.searchsorted(participant_ids, participant), ANONYMOUS),
        answer=np.array([labels.index(group.label) for group in groups], dtype=np.int64)[group],
        dialogue=np.unique(items["dialogue_ids"], return_inverse=True)[1],
        members=members_of(codes, labels),
        annotators=len(participant_ids),
    )
    return Votes(
        ratings,
        **items | {"is_opening": items["is_opening"].astype(bool)},
        participant_ids=participant_ids,
        judgement_ids=votes["judgement"],
        milliseconds=votes["milliseconds"],
        path=group,
        paths=[group.path for group in groups],
    )


def _by_name(names: Collection[str], rows: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(names, rows.reshape(-1, len(names)).T, strict=True))


def members_of(codes: list[str], labels: list[str]) -> np.ndarray:
    """Labels × categories: true where the label, as a judgement stores it, holds the category."""
    return np.array([np.isin(codes, split_label(label)) for label in labels], dtype=bool).reshape(-1, len(codes))


def unbiased_votes(round: Round, votes: Votes) -> tuple[np.ndarray, int | None]:
    """Which votes figures may use and, in a round that stops early, how many of each dialogue's first those are.

    When a dialogue stops depends on its votes, so only those that it would have got in any case are unbiased.
    """
    if not round.stop_early:
        return np.ones(len(votes.judgement_ids), dtype=bool), None
    return votes.ratings.first_votes(votes.judgement_ids, min(FEWEST_WORKERS, round.annotators))


def majority_under(version: Version, counts: np.ndarray, voters: np.ndarray, threshold: float) -> Majority:
    """By the version's rule. `counts` is items × categories, and `voters` each item's number of annotators."""
    return majority(
        counts, voters, breakdown=version.is_breakdown, multiple=version.scheme.multiple, threshold=threshold
    )


def labels_of(codes: list[str], chosen: np.ndarray) -> list[str]:
    """Each row of `Majority.chosen` as a judgement would store it, and "" where there is no majority label."""
    return [
        LABEL_SEPARATOR.join([code for code, taken in zip(codes, row, strict=True) if taken]) for row in chosen.tolist()
    ]
