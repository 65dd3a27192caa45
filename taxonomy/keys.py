"""What an open form knows its part of a draft by, while codes and positions change.

Categories, main categories, examples and their turns have keys, in a draft only. Questions and answers need none,
since their ids never change and are never given out again.
"""

import secrets
from collections.abc import Iterator
from typing import TypeVar

import msgspec

from core.errors import NotFound
from taxonomy.scheme import Category, Example, Group, Keyed, Scheme

K = TypeVar("K", Category, Group)
EXAMPLE_KINDS = ("examples", "counter_examples")


def new_id(prefix: str) -> str:
    """Random, so that it is nobody else's either in an earlier version, another draft or a change that was undone."""
    return prefix + "".join(secrets.choice("bcdfghjkmnpqrstvwxz23456789") for _ in range(6))


def give_first_keys(scheme: Scheme) -> None:
    """For a draft that has never been changed, and so has none stored. They are the same on every reading."""
    for part, key in _keyed(scheme):
        part.key = part.key or key


def give_new_keys(scheme: Scheme) -> None:
    for part, _ in _keyed(scheme):
        part.key = part.key or new_id("_")


def without_keys(scheme: Scheme) -> Scheme:
    """A copy as it is published, exported and shown to scripts."""
    copy = msgspec.convert(msgspec.to_builtins(scheme), Scheme)
    for part, _ in _keyed(copy):
        part.key = ""
    return copy


def by_key(parts: list[K], key: str) -> K:
    for part in parts:
        if part.key == key:
            return part
    raise NotFound("The draft no longer has this category.")


def example_by_key(scheme: Scheme, key: str) -> tuple[Category, str, Example]:
    """With the category that has it now, and as which kind."""
    for category in scheme.categories:
        for kind in EXAMPLE_KINDS:
            for example in getattr(category, kind):
                if example.key == key:
                    return category, kind, example
    raise NotFound("The draft no longer has this example.")


def _keyed(scheme: Scheme) -> Iterator[tuple[Keyed, str]]:
    """Each part with its first key. No code starts with `_`, so a category's key is never taken for a code."""
    for group in scheme.groups:
        yield group, f"_{group.code}"
    for category in scheme.categories:
        yield category, f"_{category.code}"
        for number, example in enumerate(category.examples + category.counter_examples, 1):
            yield example, f"_{category.code}.{number}"
            for place, turn in enumerate(example.turns, 1):
                yield turn, str(place)
