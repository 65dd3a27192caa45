"""The turns to review, and what was said of them."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Count

from agreement.models import Remark, Review
from annotation.models import Judgement, Round, Target
from core.errors import NotFound
from taxonomy.answers import split_label

LISTS = {
    "all": "All turns with votes",
    "unreviewed": "Not reviewed yet",
    "threshold": "Decided by the threshold",
    "ties": "Ties",
    "reviewed": "Reviewed",
    "disputed": "Disputed",
}


def target_at(round: Round, dialogue: str, turn: int) -> Target:
    dialogues = round.corpus.dialogues.filter(source_id=dialogue)
    targets = Target.objects.filter(task__round=round, task__dialogue__in=dialogues, turn__index=turn)
    if found := targets.first():
        return found
    raise NotFound(f"Turn {turn} of the dialogue {dialogue[:200]!r} is not one of the turns of {round}.")


def majority_now(round: Round, target: Target, threshold: float) -> str | None:
    """From the votes themselves, since a report may lag. None without votes, and "" where they give no label."""
    import numpy as np

    from agreement.votes import labels_of, majority_under

    labels = target.judgements.filter(status=Judgement.Status.COUNTED).values_list("label", flat=True)
    answers, codes = [split_label(label) for label in labels], round.version.scheme.codes
    if not answers:
        return None
    counts = np.array([[sum(code in answer for answer in answers) for code in codes]])
    return labels_of(codes, majority_under(round.version, counts, np.array([len(answers)]), threshold).chosen)[0]


class Discussion(NamedTuple):
    """What the team said of one turn, oldest first."""

    verdicts: list[Review]
    thread: list[Remark]

    @property
    def standing(self) -> Review | None:
        return next((it for it in self.verdicts if it.state == Review.State.STANDING), None)


def discussions(round: Round, target_ids: Collection[int] | None = None) -> defaultdict[int, Discussion]:
    """By target id, in two queries: of the whole round, or of some of its turns."""
    which = {"round": round} if target_ids is None else {"target__in": target_ids}
    found: defaultdict[int, Discussion] = defaultdict(lambda: Discussion([], []))
    for review in Review.history.filter(**which).order_by("pk"):
        found[review.target_id].verdicts.append(review)
    for remark in Remark.objects.filter(**which):
        found[remark.target_id].thread.append(remark)
    return found


def verdict_counts(round_ids: Collection[int]) -> dict[int, int]:
    """By round id. It rises with every verdict and withdrawal, so it tells whether a result from them is stale."""
    counts = Review.history.filter(round__in=round_ids).values_list("round").annotate(Count("pk"))
    return dict.fromkeys(round_ids, 0) | dict(counts)
