"""The rows of CSV and TSV files."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice

from core.errors import Refusal
from exchange import limits
from exchange.sources import Source

Rows = Iterator[tuple[int, list[str]]]  # each with its number, as a spreadsheet shows it
HEADER_WITHIN = 50  # rows

csv.field_size_limit(limits.JSON_BYTES)


def delimited_rows(source: Source, header_score: Callable[[list[str]], int]) -> Rows:
    """Split at whichever of comma, semicolon and tab gives the best header."""
    top = [line[:50_000].rstrip("\r\n") for line in islice(source.lines(), HEADER_WITHIN)]

    splits = ((delimiter, next(csv.reader([line], delimiter=delimiter), [])) for delimiter in ",;\t" for line in top)
    delimiter, header = max(
        splits, key=lambda split: (max(header_score(split[1]), 1), _width(split[1])), default=(",", [])
    )
    # Utterances keep their spaces, unless the header shows that each separator was typed with one.
    is_spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]) and header[0][:1] != " "
    rows = csv.reader(source.lines(), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            yield number, row
    except csv.Error as error:
        raise Refusal(
            f"{source.path}, row {number + 1}: Its quotation marks don't pair up ({error}). A cell that starts with "
            'one must end with one, and those inside it must be doubled: """Hi,"" she said".'
        ) from error


def _width(row: list[str]) -> int:
    """Of a row that could be a header, whose cells are names and not pieces of sentences or of JSON."""
    return len(row) if all(len(cell) < 40 and not set(cell) & set('{}[]"?!') for cell in row) else 0
