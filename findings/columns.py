"""What a round has rates of: its categories, its main categories, and the totals that go with its kind."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agreement.analysis.categories import holds_error, main_categories
from agreement.stats.majority import NB
from core.errors import NotFound
from taxonomy.scheme import Group, Scheme

# No category can have one of these codes, since its own holds neither a plus nor a space.
BROKEN, ANY_ERROR, SOUND, REMAINDER = "PB+B", "any error", "no error", "not categorised"
_MAIN, _PART = "main ", "part "


class Kind(StrEnum):
    TOTAL = "total"
    CATEGORY = "category"
    NO_ERROR = "no_error"
    REMAINDER = "remainder"
    MAIN = "main"
    HIDDEN = "hidden"


class Column(NamedTuple):
    code: str
    name: str
    kind: Kind

    @property
    def caption(self) -> str:
        """With its code where that is a short one such as U1, and not the name over again."""
        code = self.code.removeprefix(_MAIN)
        is_short = len(code) <= 3 and not code.islower() and code != self.name
        return f"{code} {self.name}" if is_short else self.name


@dataclass(frozen=True)
class Columns:
    scheme: Scheme
    is_breakdown: bool
    has_source: bool  # it labels the breakdowns of another round

    @cached_property
    def all(self) -> list[Column]:
        return [column for column, _ in self._defined]

    @property
    def codes(self) -> list[str]:
        return [column.code for column in self.all]

    def of(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.all if column.kind in kinds]

    def shown(self, *, main: bool = False) -> list[Column]:
        """The rows of a table."""
        return self.of(Kind.MAIN) if main else self.of(Kind.TOTAL, Kind.CATEGORY, Kind.NO_ERROR, Kind.REMAINDER)

    @property
    def headline(self) -> Column | None:
        """How often a turn went wrong. A taxonomy of errors alone can't say."""
        return next(iter(self.of(Kind.TOTAL)), None)

    @property
    def sound(self) -> Column | None:
        return self.named(self.scheme.codes[NB] if self.is_breakdown else SOUND) if self.headline else None

    @property
    def causes(self) -> dict[Column, str]:
        """Each error, and the code of its part of the whole. Several labels of one answer share that answer."""
        errors = self.of(Kind.CATEGORY, Kind.REMAINDER, *[Kind.NO_ERROR] * self.has_source)
        return {it: _PART + it.code if _PART + it.code in self.codes else it.code for it in errors}

    def index(self, code: str) -> int:
        return self.all.index(self.named(code))

    def named(self, code: str) -> Column:
        for column in self.all:
            if column.code == code:
                return column
        choices = ", ".join(column.code for column in self.shown() + self.shown(main=True))
        raise NotFound(f"There is no rate of {code[:100]!r}. Choose from {choices}.")

    def values(self, members: np.ndarray) -> np.ndarray:
        """Answers × columns, from the round's own answers × categories."""
        columns = [(members @ holds) * 1.0 for _, holds in self._defined]
        if self.scheme.multiple:
            counted = np.array([self.has_source or not it.no_error for it in self.scheme.categories])
            labels = np.maximum((members & counted).sum(axis=1), 1)
            columns = [
                it / labels if code.startswith(_PART) else it for code, it in zip(self.codes, columns, strict=True)
            ]
        if SOUND in self.codes and not self.has_source:
            columns[self.index(SOUND)] = (members.any(axis=1) & ~holds_error(self.scheme, members)) * 1.0
        return np.column_stack(columns)

    def source_values(self, is_broken: np.ndarray) -> np.ndarray:
        """The same for answers of the breakdown round."""
        values = np.zeros((len(is_broken), len(self.all)))
        values[:, self.index(BROKEN)], values[:, self.index(SOUND)] = is_broken, ~is_broken
        return values

    @cached_property
    def _defined(self) -> list[tuple[Column, np.ndarray]]:
        """Each column, with the categories that count for it."""
        scheme = self.scheme
        own = np.eye(len(scheme.categories), dtype=bool)
        is_error = ~own[NB] if self.is_breakdown else holds_error(scheme, own)
        nothing = np.zeros(len(own), dtype=bool)
        found = []
        if self.is_breakdown or self.has_source:
            found.append((Column(BROKEN, "Breakdown (PB+B)", Kind.TOTAL), nothing if self.has_source else is_error))
        elif not is_error.all():
            found.append((Column(ANY_ERROR, "Any error", Kind.TOTAL), is_error))
        if found and not self.is_breakdown:
            found.append((Column(SOUND, "No breakdown" if self.has_source else "No error", Kind.HIDDEN), nothing))
        for category, holds, error in zip(scheme.categories, own, is_error, strict=True):
            name = scheme.say(category.name)
            found.append((Column(category.code, name, Kind.CATEGORY if error else Kind.NO_ERROR), holds))
            if scheme.multiple:
                found.append((Column(_PART + category.code, name, Kind.HIDDEN), holds))
        if self.has_source:
            found.append((Column(REMAINDER, "Not categorised", Kind.REMAINDER), nothing))
        parts, into = main_categories(scheme)
        if any(isinstance(part, Group) for part in parts):
            found += [
                (Column(_MAIN + part.code, scheme.say(part.name), Kind.MAIN), into == index)
                for index, part in enumerate(parts)
            ]
        return found
