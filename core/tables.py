"""One description of a table, from which its page, text, CSV and LaTeX forms all come."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from core import latex

UNDEFINED = "undefined"
# Text that already starts with apostrophes gets one more, so that the escape can be undone exactly.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def whole_number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"


class Column(NamedTuple):
    name: str
    show: Callable[[Any], str] = str
    is_tied: bool = False  # on paper it stays beside the column before it, as an interval beside its figure

    @property
    def is_number(self) -> bool:
        return self.show is not str


class Undefined(NamedTuple):
    reason: str


class Noted(NamedTuple):
    """A value with a remark beneath it, such as its interval. CSV and LaTeX have the value alone."""

    value: Any
    note: str = ""
    is_best: bool = False


class Cell(NamedTuple):
    text: str
    is_number: bool
    reason: str
    note: str
    is_best: bool


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[list[Any]]  # of texts, numbers, `Undefined` and `Noted`
    note: str = ""
    keys: int = 1  # how many columns say what a row is: each part of a table that is too wide for paper has them

    def cells(self) -> list[list[Cell]]:
        return [[_cell(*it) for it in zip(self.columns, row, strict=True)] for row in self.rows]

    def reasons(self) -> list[str]:
        """Why figures in it are undefined, each said once."""
        return list(dict.fromkeys(it.reason for row in self._values() for it in row if isinstance(it, Undefined)))

    def as_text(self) -> str:
        numbers = {place for place, column in enumerate(self.columns) if column.is_number}
        lines = [[column.name for column in self.columns]]
        for row in self.cells():
            lines.append([cell.text for cell in row])
            if any(cell.note for cell in row):
                lines.append([f"  {cell.note}" for cell in row])
        body = aligned(lines, right=numbers).split("\n")
        return "\n".join([self.title, *(f"  {line}" for line in [*body, *self._footnotes()])])

    def as_csv(self, caveat: str = "") -> str:
        """At full precision. An undefined figure is empty, and its reason is in the last column with the caveat."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow([escape_cell(column.name) for column in self.columns] + ["Note"])
        for row in self._values():
            reasons = dict.fromkeys(value.reason for value in row if isinstance(value, Undefined))
            values = [
                *("" if isinstance(value, Undefined) else value for value in row),
                " ".join([*reasons, caveat]).strip(),
            ]
            writer.writerow([escape_cell(value) if isinstance(value, str) else value for value in values])
        return text.getvalue()

    def as_latex(self, caveat: str = "") -> str:
        rows = self.cells()
        columns = [
            latex.Column(one_line(it.name), [one_line(row[at].text) for row in rows], it.is_number, it.is_tied)
            for at, it in enumerate(self.columns)
        ]
        notes = [one_line(note) for note in [*self._footnotes(), caveat]]
        return latex.table(one_line(self.title), notes, columns, self.keys)

    def _values(self) -> list[list[Any]]:
        return [[it.value if isinstance(it, Noted) else it for it in row] for row in self.rows]

    def _footnotes(self) -> list[str]:
        return [*([self.note] if self.note else []), *(f"Undefined: {reason}" for reason in self.reasons())]


def _cell(column: Column, given: Any) -> Cell:
    value, note, is_best = given if isinstance(given, Noted) else Noted(given)
    if isinstance(value, Undefined):
        return Cell(UNDEFINED, column.is_number, value.reason, note, is_best)
    return Cell(column.show(value), column.is_number, "", note, is_best)


def aligned(rows: Iterable[Sequence[object]], right: Container[int] = ()) -> str:
    """Rows as lines of text in columns. Those whose places are in `right` are set to the right."""
    lines = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*lines, strict=True)]

    def padded(place: int, text: str) -> str:
        gap = " " * (widths[place] - display_width(text))
        return gap + text if place in right else text + gap

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(line)).rstrip() for line in lines)


def display_width(text: str) -> int:
    """Japanese characters are twice as wide as Latin ones."""
    return len(text) + sum(unicodedata.east_asian_width(char) in "WF" for char in text)


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def escape_cell(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
