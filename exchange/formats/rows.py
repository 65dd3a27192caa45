"""The tables in CSV, TSV, XLSX and Parquet files, each as rows of text from its header on."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from core.errors import Refusal
from core.tables import unescape_cell
from exchange.formats import parquet
from exchange.formats.delimited import HEADER_WITHIN, Rows, delimited_rows
from exchange.formats.json_files import Fields, documents, located
from exchange.formats.workbook import cell_text, workbook_sheets
from exchange.records import quoted
from exchange.sources import Source, select_files

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
Score = Callable[[list[str]], int]  # how many of the columns that are looked for a row names


class Table(NamedTuple):
    name: str  # for messages
    sheet: str
    header_row: int
    header: list[str]
    rows: Rows
    is_known: bool  # its header names at least two of those columns


def tables_in(source: Source, score: Score, notes: list[str]) -> list[Table]:
    if source.suffix == ".xlsx":
        sheets = workbook_sheets(source, notes)
        found = [_from_header(f"{source.path}, sheet {quoted(name)}", name, rows, score) for name, rows in sheets]
    elif source.suffix == ".parquet":
        records = parquet.records(source)
        rows = ((number, [_text(value) for value in record.values()]) for number, record in records)
        header = parquet.column_names(source)
        found = [Table(source.path, "", 0, header, rows, score(header) >= 2)]
    else:
        found = [_from_header(source.path, "", delimited_rows(source, score), score)]
    return list(filter(None, found))


def _from_header(name: str, sheet: str, rows: Rows, score: Score) -> Table | None:
    """The best header, since a title may name a column or two. Failing that, the first of the fullest rows."""
    top = list(islice(rows, HEADER_WITHIN))
    scores = [score(row) for _, row in top]
    if not (is_known := max(scores, default=0) >= 2):
        scores = [sum(bool(cell.strip()) for cell in row) for _, row in top]
        scores = [min(it, max(scores) - 1) if max(scores) > 2 else it for it in scores]
    if not any(scores):
        return None
    start = scores.index(max(scores))
    return Table(name, sheet, *top[start], chain(top[start + 1 :], rows), is_known)


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return msgspec.json.encode(value).decode()
    return value if type(value) is str else "" if value is None else cell_text(value)


def named_rows(path: Path, encoding: str = "") -> Iterator[tuple[str, dict[str, str]]]:
    """Each row of a table or of a JSON Lines file: its place, and its cells by their headers in lower case."""
    with select_files(path, "", encoding) as selection:
        for source in selection.sources:
            if source.suffix not in SUFFIXES:
                for line, at, value in documents(source):
                    with located(source.path, line):
                        cells = {key.strip().lower(): _text(it) for key, it in Fields(value, at).rest.items()}
                    yield f"{source.path}, {line or at}", cells
                continue
            tables = tables_in(source, lambda row: sum(it.strip().lower() in _NAMED for it in row), [])
            for table in [table for table in tables if table.is_known] or tables[:1]:
                names = [cell.strip().lower() for cell in table.header]
                for number, row in table.rows:
                    if "".join(row[len(names) :]).strip():
                        raise Refusal(f"{table.name}, row {number}: It has more cells than the header.")
                    if "".join(row).strip():
                        texts = row if source.suffix == ".parquet" else map(unescape_cell, row)
                        yield (
                            f"{table.name}, row {number}",
                            dict.fromkeys(names, "") | dict(zip(names, texts, strict=False)),
                        )


_NAMED = ("dialogue", "turn", "label")
