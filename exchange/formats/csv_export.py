"""CSV for spreadsheets and data frames. `exchange.formats.table` reads it back."""

import re
from collections.abc import Iterable, Iterator

from core.tables import escape_cell
from exchange.exports import Export, LabelledDialogue
from exchange.formats import flat

# With semicolons and tabs, at which some spreadsheets split: the piece after one could start a formula.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write(export: Export, batches: Iterable[list[LabelledDialogue]]) -> Iterator[bytes]:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    yield f"\ufeff{','.join(map(_text_cell, flat.columns(export)))}\r\n".encode()
    for batch in batches:
        yield flat.rows(export, batch, _text_cell)


def _text_cell(text: str) -> str:
    text = escape_cell(text)
    return flat.in_quotes(text) if _NEEDS_QUOTES.search(text) else text
