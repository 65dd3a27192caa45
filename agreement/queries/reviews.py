"""The turns to review, and what was said of them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, When

from agreement.models import Remark, Review
from agreement.queries.labels import check_threshold
from agreement.queries.reports import taxonomies_named
from agreement.wording import Json
from annotation.models import Judgement, Round, Target
from core.errors import NotFound
from taxonomy.answers import split_path
from taxonomy.models import Taxonomy, Version

QUEUES = {
    "open": "To settle",
    "divided": "All divided turns",
    "discussed": "Discussed",
    "unclear": "Manual unclear",
}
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
    if found := targets.select_related("turn__dialogue").first():
        return found
    raise NotFound(f"Turn {turn} of the dialogue {dialogue[:200]!r} is not one of the turns of {round}.")


def tally_of(round: Round, answers: Sequence[Sequence[str]], threshold: float) -> Json:
    """One turn's votes and majority label, from each answer's codes."""
    import numpy as np

    from agreement.votes import labels_of, majority_under

    codes = round.version.scheme.codes
    counts = [sum(code in answer for answer in answers) for code in codes]
    majority = majority_under(round.version, np.array([counts]), np.array([len(answers)]), check_threshold(threshold))
    return {
        "votes": {code: count for code, count in zip(codes, counts, strict=True) if count},
        "annotators": len(answers),
        "majority": labels_of(codes, majority.chosen)[0] or None,
        "decided_by": str(majority.decided_by[0]),
    }


def parted_at(round: Round, question_id: str) -> list[int]:
    """The ids of the targets on which annotators gave different answers to a question of the flow."""
    ids = [question.id for question in round.version.scheme.questions]
    if question_id not in ids:
        known = f"Choose from {', '.join(ids)}." if ids else f"{round.version} has no flow."
        raise NotFound(f"There is no question {question_id[:50]!r}. {known}")
    counted, by_choice = round.judgements.filter(status=Judgement.Status.COUNTED), defaultdict(list)
    for path in counted.values_list("path", flat=True).distinct():
        if choice := dict(split_path(path)).get(question_id):
            by_choice[choice].append(path)
    if len(by_choice) < 2:
        return []
    chosen = Case(*(When(path__in=paths, then=place) for place, paths in enumerate(by_choice.values())))
    parted = counted.values("target").annotate(choices=Count(chosen, distinct=True)).filter(choices__gt=1)
    return list(parted.values_list("target", flat=True))


def contested(round: Round) -> QuerySet[Review]:
    """The standing verdicts that another was given at the same time as, until someone gives a new one."""
    late = Review.history.filter(target=OuterRef("target"), pk__gt=OuterRef("pk"), state=Review.State.LATE)
    return round.reviews.filter(Exists(late))


def marks_for(taxonomy: Taxonomy, draft: Version | None) -> QuerySet[Remark]:
    """The marks of an unclear manual that no published version has dealt with. A copy also has its original's."""
    of_it = Q(round__version__taxonomy=taxonomy) | Q(round__version=draft.parent_id if draft else None)
    marks = Remark.objects.filter(of_it, is_unclear=True, done_in__number=None)
    return marks.annotate(is_done=Q(done_in=draft.pk if draft else 0) & Q(done_in__isnull=False)).select_related(
        "round", "target__turn__dialogue"
    )


def todo_of(name: str) -> QuerySet[Remark]:
    """`marks_for` a taxonomy's newest draft, or for the one that it has yet to get."""
    (taxonomy,) = taxonomies_named([name])
    return marks_for(taxonomy, Version.objects.drafts().filter(taxonomy=taxonomy).first())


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
