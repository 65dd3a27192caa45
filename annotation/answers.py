"""A worker's answers on one dialogue, checked against the round's version."""

from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from annotation.sql.callers import Caller
from core.errors import Refusal
from taxonomy.answers import stored_label, stored_path
from taxonomy.models import published_scheme

COMMENT_LENGTH = 5000
_LONGEST_MILLISECONDS = 2**31 - 1
Comment = Annotated[str, Meta(max_length=COMMENT_LENGTH)]


class Answer(Struct):
    turn: int
    labels: Annotated[list[str], Meta(max_length=200)]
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

    checked = []
    for answer in answers:
        try:
            steps = tuple(answer.path or ()) if caller.uses_flow else None
            label, path = _as_stored(caller.scheme_digest, tuple(answer.labels), steps)
        except Refusal as refusal:
            raise Refusal(f"Turn {answer.turn}: {refusal}") from refusal
        took = None if answer.milliseconds is None else round(min(answer.milliseconds, _LONGEST_MILLISECONDS))
        checked.append(Checked(answer.turn, label, path, took, storable(answer.comment or "")))
    return checked


@lru_cache(maxsize=4096)
def _as_stored(digest: str, labels: tuple[str, ...], steps: tuple[str, ...] | None) -> tuple[str, str]:
    """Cached, since a version never changes and workers give the same few answers again and again."""
    scheme = published_scheme(digest)
    label = stored_label(scheme, labels)
    return label, "" if steps is None else stored_path(scheme, steps, label)


def storable(text: str) -> str:
    """Postgres can't store NUL, and one in a comment is no reason to turn the work away."""
    return text.replace("\0", "").strip()
