"""A worker's answers on one dialogue, checked against the round's version."""

from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from annotation.models import Round
from annotation.sql.callers import Caller
from core.errors import Refusal
from taxonomy.answers import split_label, stored_label, stored_path
from taxonomy.models import published_scheme
from taxonomy.scheme import Scheme

COMMENT_LENGTH = 5000
_LONGEST_MILLISECONDS = 2**31 - 1
Comment = Annotated[str, Meta(max_length=COMMENT_LENGTH)]


class Answer(Struct):
    turn: int
    labels: Annotated[list[str], Meta(max_length=200)] = []
    path: list[str] | None = None
    milliseconds: Annotated[float, Meta(ge=0)] | None = None
    comment: Comment | None = None


class Checked(NamedTuple):
    turn: int
    label: str
    path: str
    milliseconds: int | None
    comment: str


def check_answers(caller: Caller, answers: list[Answer], targets: Collection[int]) -> list[Checked]:
    """Refuses unless there is exactly one allowed answer for each target."""
    seen: set[int] = set()
    for answer in answers:
        if answer.turn not in targets:
            raise Refusal(f"Turn {answer.turn} is not one of the turns to label.")
        if answer.turn in seen:
            raise Refusal(f"Turn {answer.turn} is answered twice.")
        seen.add(answer.turn)
    if len(seen) < len(targets):
        raise Refusal(f"Turn {min(set(targets) - seen)} has no answer.")

    return [check_answer(caller, answer) for answer in answers]


def check_answer(caller: Caller, answer: Answer) -> Checked:
    note = storable(answer.comment or "")
    try:
        steps = tuple(answer.path or ()) if caller.uses_flow else None
        label, path, is_asked_why = _as_stored(caller.scheme_digest, caller.notes, tuple(answer.labels), steps)
        # The turns of a round that follows a breakdown round all broke down. Those of a corpus may be fine.
        if not note and (is_asked_why or (caller.notes == Round.Notes.ONLY and caller.source_id)):
            raise Refusal("Say why, in `comment`. This answer needs a note.")
    except Refusal as refusal:
        raise Refusal(f"Turn {answer.turn}: {refusal}") from refusal
    took = None if answer.milliseconds is None else round(min(answer.milliseconds, _LONGEST_MILLISECONDS))
    return Checked(answer.turn, label, path, took, note)


@lru_cache(maxsize=4096)
def _as_stored(
    digest: str, notes: str, labels: tuple[str, ...], steps: tuple[str, ...] | None
) -> tuple[str, str, bool]:
    """Cached, since a version never changes and workers give the same few answers again and again."""
    if notes == Round.Notes.ONLY:
        if labels:
            raise Refusal("This round takes only notes. Leave out `labels`.")
        return "", "", False
    scheme = published_scheme(digest)
    label = stored_label(scheme, labels)
    return label, "" if steps is None else stored_path(scheme, steps, label), needs_note(scheme, notes, label)


def needs_note(scheme: Scheme, notes: str, label: str) -> bool:
    """`notes` is the round's setting."""
    return not codes_needing_notes(scheme, notes).isdisjoint(split_label(label))


def codes_needing_notes(scheme: Scheme, notes: str) -> set[str]:
    """Those that always need one, and where the round asks why, PB and B or else Others."""
    codes = {category.code for category in scheme.categories if category.needs_note}
    if notes == Round.Notes.REQUIRED:
        codes |= {it.code for it in scheme.categories if it.is_other or (scheme.ordered and it.code in ("PB", "B"))}
    return codes


def storable(text: str) -> str:
    """Postgres can't store NUL, and one in a comment is no reason to turn the work away."""
    return text.replace("\0", "").strip()
