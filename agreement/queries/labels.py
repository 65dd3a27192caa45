"""The labels that follow from a round's votes, and the turns that go on to an error-category round."""

from annotation.models import Round
from core.errors import Refusal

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


def breakdown_targets(round: Round, rule: str = HALF, threshold: float = DEFAULT_THRESHOLD) -> list[tuple[int, int]]:
    """(dialogue id, turn id) of each turn that meets the rule. Only the majority label has a threshold."""
    from agreement.stats.majority import NB, breakdown_majority, is_breakdown_target
    from agreement.votes import load_votes

    if rule not in RULES:
        raise Refusal(f"There is no rule {rule!r} for choosing turns. Choose from {', '.join(RULES)}.")
    if not round.version.is_breakdown:
        raise Refusal(f"{round} is not a breakdown round, so it has no breakdown targets.")
    votes = load_votes(round)
    counts = votes.ratings.counts
    chosen = is_breakdown_target(counts) if rule == HALF else breakdown_majority(counts, threshold).winner > NB
    return list(zip(votes.dialogue_ids[chosen].tolist(), votes.turn_ids[chosen].tolist(), strict=True))


def settled_labels(round: Round) -> dict[int, str]:
    """By target id: the label that a researcher settled on, as a judgement would store it."""
    return dict(round.reviews.exclude(label="").values_list("target_id", "label"))
