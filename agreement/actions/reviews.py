"""What a team says of a turn: verdicts on its label, and remarks in its thread. Nothing is overwritten."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from agreement.models import Remark, Review
from agreement.queries.labels import DEFAULT_THRESHOLD
from agreement.queries.reviews import marks_for, tally_of
from agreement.wording import Json
from annotation.answers import COMMENT_LENGTH, storable
from annotation.models import Judgement, Round, Target
from core.errors import NotFound, Refusal
from taxonomy.answers import split_label, stored_label
from taxonomy.models import Version

Verdict, State = Review.Verdict, Review.State
VERDICTS = [Verdict.ACCEPTED.value, Verdict.DISPUTED.value, Verdict.SETTLED.value]


class Overtaken(Refusal):
    """Another verdict came first, which the reviewer had not seen."""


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
    after: int | None = None,
) -> Review:
    """The verdict stands in place of any earlier one.

    `seen` is the majority label that the reviewer was shown, and `after` the id of the verdict that stood then, or 0.
    If one that says otherwise stands by now, theirs is only kept in the history, and `Overtaken` is raised.
    """
    majority = _majority_of(round, target, threshold)
    label = stored_label(round.version.scheme, labels) if labels else ""
    if seen is not None and seen != majority:
        raise Refusal("This turn's votes changed its majority label after you opened it. Please look at it again.")
    _check(verdict, majority, label)
    said: Json = {"verdict": verdict, "majority": majority, "label": label}
    said |= {"note": _text(note), "reviewer": _name(reviewer)}
    with transaction.atomic():
        standing = _hold(target)
        if standing and standing == Review.history.filter(target=target).last() and _says(standing, said):
            return standing
        first = _unseen(standing, after)
        if first is None or (first.verdict, first.label) == (verdict, label):
            target.reviews.update(state=State.PAST)
            return Review.history.create(round=round, target=target, **said)
        Review.history.get_or_create(round=round, target=target, state=State.LATE, pk__gt=first.pk, **said)
    raise Overtaken(f"{_meanwhile(first)} That stands, and yours is in the history. To replace it, give yours again.")


@transaction.atomic
def withdraw_review(
    round: Round, target: Target, *, note: str = "", reviewer: str = "", after: int | None = None
) -> None:
    standing = _hold(target)
    if first := _unseen(standing, after):
        raise Overtaken(f"{_meanwhile(first)} Nothing was withdrawn.")
    if standing:
        target.reviews.update(state=State.PAST)
        said = {"verdict": Verdict.WITHDRAWN, "note": _text(note), "reviewer": _name(reviewer)}
        Review.history.create(round=round, target=target, state=State.PAST, **said)


@transaction.atomic
def add_remark(round: Round, target: Target, text: str, *, author: str = "", is_unclear: bool = False) -> Remark:
    """Saying the same twice in a row adds one remark."""
    _majority_of(round, target, DEFAULT_THRESHOLD)
    said = {"text": _text(text).strip(), "author": _name(author), "is_unclear": is_unclear, "done_in_id": None}
    if not said["text"] and not is_unclear:
        raise Refusal("Write what you want to say first.")
    _hold(target)
    last = target.remarks.last()
    if last and _says(last, said):
        return last
    return Remark.objects.create(round=round, target=target, **said)


def tick_mark(draft: Version, mark_id: int, *, done: bool = True) -> Remark:
    """Ticks a mark of an unclear manual off a draft's to-do list, or puts it back."""
    if not draft.is_draft:
        raise Refusal(f"{draft} is published, so its to-do list no longer changes.")
    marks = marks_for(draft.taxonomy, draft).filter(pk=mark_id)
    if not Remark.objects.filter(pk__in=marks.values("pk")).update(done_in=draft if done else None):
        raise NotFound(f"The to-do list of {draft.taxonomy} has no mark {mark_id}.")
    return marks.get()


def _says(row: Review | Remark, said: Mapping[str, object]) -> bool:
    return all(getattr(row, field) == value for field, value in said.items())


def _hold(target: Target) -> Review | None:
    """Makes two reviewers of one turn take turns, and gives the verdict that stands."""
    Target.objects.select_for_update(no_key=True).get(pk=target.pk)
    return target.reviews.first()


def _unseen(standing: Review | None, after: int | None) -> Review | None:
    return standing if standing and after is not None and after != standing.pk else None


def _meanwhile(first: Review) -> str:
    return f"{first.reviewer or 'Someone'} {first.in_words} after you opened this turn."


def _majority_of(round: Round, target: Target, threshold: float) -> str:
    """From the votes themselves, since a report may lag. It is "" where they give no label."""
    labels = target.judgements.filter(status=Judgement.Status.COUNTED).values_list("label", flat=True)
    if not labels:
        raise Refusal("This turn has no votes to review.")
    return tally_of(round, [split_label(label) for label in labels], threshold)["majority"] or ""


def _check(verdict: str, majority: str, label: str) -> None:
    if verdict not in VERDICTS:
        raise Refusal(f"The verdict must be one of {', '.join(VERDICTS)}.")
    if verdict == Verdict.SETTLED:
        if not label:
            raise Refusal("Choose the label to settle on.")
    elif not majority:
        raise Refusal("This turn has no majority label to accept or dispute. Settle it instead.")
    elif verdict == Verdict.ACCEPTED and label not in ("", majority):
        raise Refusal(f"The majority label is {majority}. To give this turn the label {label}, settle it.")
    elif verdict == Verdict.DISPUTED and label == majority:
        raise Refusal(f"{majority} is the label that you dispute. Choose another, or none.")


def _text(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if len(text) > COMMENT_LENGTH:
        raise Refusal(f"A note can have at most {COMMENT_LENGTH:,} characters.")
    return storable(text)


def _name(name: str) -> str:
    return storable(name)[:150]
