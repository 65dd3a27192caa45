"""Checks on what users put into a row's fields, whichever interface it came through."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator
from django.db.models import Model

from core.errors import Refusal

NAME_LENGTH = 100


def check_name(name: str, what: str) -> str:
    if len(name) > NAME_LENGTH or not re.fullmatch(r"\w([\w .+()-]*[\w.+()-])?", name):
        raise Refusal(
            f"{name[:NAME_LENGTH]!r} can't be the name of a {what}. Use up to {NAME_LENGTH} letters, digits, "
            "spaces and . _ - + ( ), starting with a letter or digit."
        )
    return name


def assign(row: Model, changes: Mapping[str, Any]) -> None:
    """Sets these fields, and refuses a value that its column can't hold. It doesn't save."""
    for name, value in changes.items():
        label = name.replace("_", " ").capitalize()
        if isinstance(value, str):
            if "\0" in value:
                raise Refusal(f"{label}: remove the NUL character.")
            value = value.replace("\r\n", "\n").strip()
        try:
            setattr(row, name, row._meta.get_field(name).clean(value, row))  # type: ignore[union-attr]
        except ValidationError as error:
            raise Refusal(f"{label}: {' '.join(error.messages)}") from error


def between(least: float, most: float, message: str | None = None) -> list[BaseValidator]:
    return [MinValueValidator(least, message), MaxValueValidator(most, message)]


def check_fields(row: Model, names: Iterable[str]) -> None:
    """Refuses with the message of the first validator that fails."""
    for name in names:
        field: Any = row._meta.get_field(name)
        try:
            field.clean(getattr(row, name), row)
        except ValidationError as error:
            raise Refusal(error.messages[0]) from error
