"""A researcher's review of majority labels."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from agreement.models import Review
from agreement.queries.labels import DEFAULT_THRESHOLD, check_threshold
from annotation.answers import COMMENT_LENGTH, storable
from annotation.models import Judgement, Round, Target
from core.errors import Refusal
from taxonomy.answers import split_label, stored_label

Verdict = Review.Verdict


@transaction.atomic
def review_label(
    round: Round,
    target: Target,
    verdict: str,
    labels: Sequence[str] = (),
    *,
    note: str = "",
    reviewer: str = "",
    threshold: float = DEFAULT_THRESHOLD,
    seen: str | None = None,
) -> Review:
    """Replaces any earlier review of the turn. `seen` is the majority label that the reviewer was shown."""
    majority = _majority_label(round, target, check_threshold(threshold))
    label = stored_label(round.version.scheme, labels) if labels else ""
    if seen is not None and seen != majority:
        raise Refusal("This turn's votes changed its majority label after you opened it. Please look at it again.")
    _check(verdict, majority, label)
    if len(note) > COMMENT_LENGTH:
        raise Refusal(f"A note can have at most {COMMENT_LENGTH:,} characters.")
    fields = {"round": round, "verdict": verdict, "majority": majority, "label": label, "note": storable(note)}
    fields |= {"reviewer": storable(reviewer)[:150], "reviewed_at": timezone.now()}
    return Review.objects.update_or_create(target=target, defaults=fields)[0]


def withdraw_review(target: Target) -> None:
    Review.objects.filter(target=target).delete()


def _check(verdict: str, majority: str, label: str) -> None:
    if verdict not in Verdict.values:
        raise Refusal(f"The verdict must be one of {', '.join(Verdict.values)}.")
    if verdict == Verdict.SETTLED:
        if majority:
            raise Refusal(f"This turn has the majority label {majority}. To give it another, dispute that one.")
        if not label:
            raise Refusal("Choose the label to settle on.")
    elif not majority:
        raise Refusal("This turn has no majority label to accept or dispute. Settle it instead.")
    elif verdict == Verdict.ACCEPTED and label not in ("", majority):
        raise Refusal(f"To give this turn another label than {majority}, dispute that one.")
    elif verdict == Verdict.DISPUTED and label == majority:
        raise Refusal(f"{majority} is the label that you dispute. Choose another, or none.")


def _majority_label(round: Round, target: Target, threshold: float) -> str:
    import numpy as np

    from agreement.votes import labels_of, majority_under

    labels = target.judgements.filter(status=Judgement.Status.COUNTED).values_list("label", flat=True)
    answers, codes = [split_label(label) for label in labels], round.version.scheme.codes
    if not answers:
        raise Refusal("This turn has no votes to review.")
    counts = np.array([[sum(code in answer for answer in answers) for code in codes]])
    return labels_of(codes, majority_under(round.version, counts, np.array([len(answers)]), threshold).chosen)[0]
