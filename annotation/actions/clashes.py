"""A submit to an assignment that is already finished. It is told "saved", so what it says must not be lost."""

from collections.abc import Iterable

from annotation.answers import Checked
from annotation.models import Assignment
from annotation.queries.clashes import NOTHING, SAID, differs, first_answers
from annotation.sql.assignments import Held
from core.errors import Refusal

MOST_CLASHES = 50  # on one assignment


def keep_if_different(held: Held, checked: Iterable[Checked]) -> None:
    """A repeat of the stored answers, or of an earlier clash, changes nothing."""
    assignment = Assignment.objects.get(pk=held.id)
    stored = first_answers([assignment])[held.id]
    answers = sorted(
        ({name: getattr(it, name) for name in ("turn", *SAID)} for it in checked), key=lambda it: it["turn"]
    )
    if not any(differs(stored.get(answer["turn"], NOTHING), answer) for answer in answers):
        return
    earlier = list(assignment.clashes.values_list("answers", flat=True))
    if answers in earlier:
        return
    if len(earlier) >= MOST_CLASHES:
        raise Refusal("This dialogue has been handed in too many times.")
    assignment.clashes.create(answers=answers)
