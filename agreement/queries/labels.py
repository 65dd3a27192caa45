"""The labels that follow from a round's votes and verdicts, and the turns that go on to an error-category round."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from annotation.models import Round
from core.db import snapshot
from core.errors import Refusal
from taxonomy.answers import split_label

if TYPE_CHECKING:
    import numpy as np

SETTLED = "settled"
HALF, MAJORITY = "half", "majority"
RULES = {
    HALF: "PB and B together have at least half of the votes",
    MAJORITY: "The majority label is PB or B",
}
DEFAULT_THRESHOLD = 0.5


def check_threshold(threshold: float) -> float:
    if not 0 <= threshold <= 1:
        raise Refusal("The threshold is a share of the votes, so it must be from 0 to 1, such as 0.5.")
    return threshold


class FinalLabel(NamedTuple):
    label: str | None  # as a judgement would store it
    source: str | None  # SETTLED or MAJORITY, and None with the label


def final_label(majority: str | None, settled: str | None) -> FinalLabel:
    if settled:
        return FinalLabel(settled, SETTLED)
    return FinalLabel(majority, MAJORITY) if majority else FinalLabel(None, None)


def final_labels(round: Round, threshold: float = DEFAULT_THRESHOLD) -> dict[int, FinalLabel]:
    """By target id, for every target."""
    from agreement.votes import labels_of, load_votes, majority_under

    with snapshot():
        votes, settled = load_votes(round), settled_labels(round)
    chosen = majority_under(round.version, votes.ratings.counts, votes.ratings.voters, threshold).chosen
    majorities = zip(votes.target_ids.tolist(), labels_of(round.version.scheme.codes, chosen), strict=True)
    return {target: final_label(majority, settled.get(target)) for target, majority in majorities}


def settled_labels(round: Round) -> dict[int, str]:
    """By target id: the label that a researcher settled on, as a judgement would store it."""
    return dict(round.reviews.exclude(label="").values_list("target_id", "label"))


def settled_choices(codes: list[str], target_ids: "np.ndarray", settled: Mapping[int, str]) -> "np.ndarray":
    """`settled_labels` as items × categories, like `Majority.chosen`. An item that isn't settled has none."""
    import numpy as np

    choices = np.zeros((len(target_ids), len(codes)), dtype=bool)
    rows = {label: np.isin(codes, split_label(label)) for label in set(settled.values())}
    for item in np.flatnonzero(np.isin(target_ids, list(settled))):
        choices[item] = rows[settled[target_ids[item]]]
    return choices


def final_choices(majority: "np.ndarray", settled: "np.ndarray") -> "np.ndarray":
    """`final_label` for arrays: from `Majority.chosen` and `settled_choices`."""
    return settled | (majority & ~settled.any(axis=1, keepdims=True))


def goes_on(
    counts: "np.ndarray", settled: "np.ndarray", rule: str = HALF, threshold: float = DEFAULT_THRESHOLD
) -> "np.ndarray":
    """By item of a breakdown round: it is settled as PB or B, or it isn't settled and its votes meet the rule."""
    import numpy as np

    from agreement.stats.majority import NB, breakdown_majority, is_breakdown_target

    by_votes = is_breakdown_target(counts) if rule == HALF else breakdown_majority(counts, threshold).winner > NB
    return np.where(settled.any(axis=1), ~settled[:, NB], by_votes)


def breakdown_targets(round: Round, rule: str = HALF, threshold: float = DEFAULT_THRESHOLD) -> list[tuple[int, int]]:
    """(dialogue id, turn id) of each turn that goes on. Only the majority label has a threshold."""
    from agreement.votes import load_votes

    if rule not in RULES:
        raise Refusal(f"There is no rule {rule!r} for choosing turns. Choose from {', '.join(RULES)}.")
    if not round.version.is_breakdown:
        raise Refusal(f"{round} is not a breakdown round, so it has no breakdown targets.")
    with snapshot():
        votes, settled = load_votes(round), settled_labels(round)
    choices = settled_choices(round.version.scheme.codes, votes.target_ids, settled)
    chosen = goes_on(votes.ratings.counts, choices, rule, threshold)
    return list(zip(votes.dialogue_ids[chosen].tolist(), votes.turn_ids[chosen].tolist(), strict=True))
