"""Sets a table in LaTeX so that it fits the page of an `article` at 10, 11 or 12 points.

One that is too wide gets a smaller type, then wrapped text, and at last is cut into panels of columns. Widths are in
ems, estimated from above for Computer Modern.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

_SYMBOLS = {
    "κ": "kappa", "α": "alpha", "ε": "varepsilon", "λ": "lambda", "ρ": "rho", "τ": "tau", "Δ": "Delta",
    "×": "times", "→": "rightarrow", "±": "pm", "≥": "geq", "≤": "leq", "≈": "approx",
}  # fmt: skip
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$"}
    | {char: f"$\\{name}$" for char, name in _SYMBOLS.items()}
)
_CHARACTERS = {
    0.28: "il.,:;!'[]|", 0.4: "fjrstI()-", 0.45: "cez ", 0.5: "0123456789ago/_*", 0.58: "bdhknpquvxyJSκ",
    0.79: "wABCDEFGHKLNOPQRTUVXYZ+−=<>α", 0.84: "m%",
}  # fmt: skip
_WIDTHS = {char: width for width, chars in _CHARACTERS.items() for char in chars}
_WIDEST_CHARACTER = 1.05
_WORD = re.compile(r"[^ ]+ *| +")
_WIDEST_WORD = 11.0  # a longer one may be broken anywhere
_NARROWEST_TEXT = 9.0
_LINES_IN_A_FLOAT = 32
_LINES_IN_A_ROW = 20


class _Size(NamedTuple):
    command: str
    line: float
    gap: float  # between columns


_NORMAL, _SMALL, _SMALLEST = _Size("", 32.5, 1.2), _Size(r"\small", 35.5, 0.9), _Size(r"\footnotesize", 38.5, 0.7)


@dataclass(frozen=True)
class Column:
    head: str
    cells: list[str]
    is_number: bool
    is_tied: bool  # it stays in one panel with the column before it


class _Measured(NamedTuple):
    column: Column
    least: float
    natural: float


class _Set(NamedTuple):
    """A column at the width that it gets."""

    alignment: str
    head: str
    cells: list[list[str]]  # a cell that is taller than a row may be is in several parts
    lines: list[int]


def table(title: str, notes: Sequence[str], columns: Sequence[Column], keys: int) -> str:
    """The first `keys` columns say what a row is, so each panel has them."""
    size, panels = _fitted([_measured(column) for column in columns], keys)
    sets = [_set(panel, size) for panel in panels]
    caption = " ".join(filter(None, [f"{title}.", *notes]))
    lines = _width(caption) / _NORMAL.line + sum(map(_height, sets))
    style = [size.command, rf"\setlength{{\tabcolsep}}{{{size.gap / 2:g}em}}"] if size.command else []
    is_long = lines > _LINES_IN_A_FLOAT
    packages = "booktabs,longtable" if is_long else "booktabs"
    head = rf"% Needs \usepackage{{{packages}}}. For Japanese text, use LuaLaTeX with \usepackage{{luatexja}}."
    body = _over_pages(title, caption, sets, style) if is_long else _float(caption, sets, style)
    return "\n".join([head, *body, ""])


def _float(caption: str, panels: list[list[_Set]], style: list[str]) -> Iterator[str]:
    yield from [r"\begin{table}", r"\centering", rf"\caption{{{_breakable(caption)}}}", *style]
    for place, panel in enumerate(panels):
        yield from [r"\par\medskip"] * bool(place)
        yield from [rf"\begin{{tabular}}{{{_alignment(panel)}}}", *_head(panel), *_rows(panel)]
        yield from [r"\bottomrule", r"\end{tabular}"]
    yield r"\end{table}"


def _over_pages(title: str, caption: str, panels: list[list[_Set]], style: list[str]) -> Iterator[str]:
    continued = rf"\caption[]{{{_breakable(title)}, continued.}} \\"
    yield from [r"\begingroup", *style]
    for place, panel in enumerate(panels):
        yield from [r"\addtocounter{table}{-1}"] * bool(place)
        yield rf"\begin{{longtable}}{{{_alignment(panel)}}}"
        yield continued if place else rf"\caption{{{_breakable(caption)}}} \\"
        yield from [*_head(panel), r"\endfirsthead", continued, *_head(panel), r"\endhead"]
        yield from [r"\bottomrule", r"\endfoot", *_rows(panel), r"\end{longtable}"]
    yield r"\endgroup"


def _height(panel: list[_Set]) -> int:
    """In lines, with four for the head and the rules."""
    return 4 + sum(map(max, zip(*(column.lines for column in panel), strict=True)))


def _alignment(panel: list[_Set]) -> str:
    return "".join(column.alignment for column in panel)


def _head(panel: list[_Set]) -> list[str]:
    return [r"\toprule", " & ".join(column.head for column in panel) + r" \\", r"\midrule"]


def _rows(panel: list[_Set]) -> Iterator[str]:
    # \raggedright gives \\ another meaning, for the rest of its cell.
    end = r" \tabularnewline" if panel[-1].alignment.startswith("p") else r" \\"
    for row in zip(*(column.cells for column in panel), strict=True):
        for parts in zip_longest(*row, fillvalue=""):
            yield " & ".join(parts) + end


def _measured(column: Column) -> _Measured:
    body = max(map(_width, set(column.cells)), default=0)
    natural = max(body, _width(column.head))
    if column.is_number and body <= 2 * _WIDEST_WORD:
        return _Measured(column, max(body, _widest_word([column.head])), natural)
    return _Measured(column, max(min(body, _NARROWEST_TEXT), _widest_word([column.head, *column.cells])), natural)


def _fitted(columns: list[_Measured], keys: int) -> tuple[_Size, list[list[_Measured]]]:
    for size in (_NORMAL, _SMALL):
        if sum(column.natural + size.gap for column in columns) <= size.line:
            return size, [columns]
    if _least(columns, _SMALL) + _NARROWEST_TEXT / 2 <= _SMALL.line:
        return _SMALL, [columns]
    line, panels = _SMALLEST.line, _cut(columns, keys, _SMALLEST.line)
    # The narrowest line that needs no more panels makes them about equal.
    while len(panels) > 1 and line > 0 and len(narrower := _cut(columns, keys, line := line - 1)) == len(panels):
        panels = narrower
    return _SMALLEST, panels


def _least(columns: list[_Measured], size: _Size) -> float:
    return sum(column.least + size.gap for column in columns)


def _cut(columns: list[_Measured], keys: int, line: float) -> list[list[_Measured]]:
    groups: list[list[_Measured]] = []
    for it in columns[keys:]:
        if groups and it.column.is_tied and _least([*columns[:keys], *groups[-1], it], _SMALLEST) <= _SMALLEST.line:
            groups[-1].append(it)
        else:
            groups.append([it])
    panels = [columns[:keys]]
    for group in groups:
        if len(panels[-1]) > keys and _least(panels[-1] + group, _SMALLEST) > line:
            panels.append(columns[:keys])
        panels[-1] += group
    return panels


def _set(panel: list[_Measured], size: _Size) -> list[_Set]:
    """The spare width goes first to the columns of text, in equal shares of what they need, and then to the heads."""
    spare, widths = size.line - _least(panel, size), [column.least for column in panel]
    for numbers in (False, True):
        wants = {at: it.natural - it.least for at, it in enumerate(panel) if it.column.is_number == numbers}
        for served, at in enumerate(sorted(wants, key=wants.__getitem__)):
            more = min(wants[at], spare if numbers else spare / (len(wants) - served))
            widths[at], spare = widths[at] + more, spare - more
    return [_at_width(it.column, width + 0.001) for it, width in zip(panel, widths, strict=True)]


def _at_width(column: Column, width: float) -> _Set:
    side, lines = "r" if column.is_number else "l", _wrapped(column.head, width)
    head = r" \\ ".join(_escaped(line.strip()) for line in lines)
    if len(lines) > 1:
        head = rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{head}\end{{tabular}}"
    if all(_width(cell) <= width for cell in set(column.cells)):
        return _Set(side, head, [[_escaped(cell)] for cell in column.cells], [1] * len(column.cells))
    ragged = r"\raggedleft " if column.is_number else r"\raggedright "
    wrapped = [_wrapped(cell, width) for cell in column.cells]
    cells = [
        [ragged + _breakable("".join(cell[at : at + _LINES_IN_A_ROW])) for at in range(0, len(cell), _LINES_IN_A_ROW)]
        for cell in wrapped
    ]
    return _Set(f"p{{{width:.2f}em}}", rf"\multicolumn{{1}}{{{side}}}{{{head}}}", cells, list(map(len, wrapped)))


def _wrapped(text: str, width: float) -> list[str]:
    """The lines join up to the text again."""
    lines = [""]
    for word in _WORD.findall(text):
        for piece in [word] if _width(word.rstrip()) <= _WIDEST_WORD else word:
            if lines[-1] and _width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return lines


def _widest_word(texts: list[str]) -> float:
    widths = (_width(word.rstrip()) for text in set(texts) for word in _WORD.findall(text))
    return max((width if width <= _WIDEST_WORD else _NARROWEST_TEXT for width in widths), default=0)


def _width(text: str) -> float:
    return sum(_WIDTHS.get(char, _WIDEST_CHARACTER) for char in text)


def _breakable(text: str) -> str:
    """luatexja breaks Japanese by itself."""
    return "".join(
        _escaped(word)
        if _width(word.rstrip()) <= _WIDEST_WORD
        else "".join(_escaped(char) + r"\allowbreak{}" * (unicodedata.east_asian_width(char) != "W") for char in word)
        for word in _WORD.findall(text)
    )


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)
