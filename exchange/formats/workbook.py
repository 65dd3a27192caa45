"""The rows of XLSX files, as text."""

import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any
from xml.parsers import expat

from agreement.wording import amount
from core.errors import Refusal
from exchange import limits
from exchange.formats.delimited import Rows
from exchange.sources import Source


def workbook_sheets(source: Source, notes: list[str]) -> Iterator[tuple[str, Rows]]:
    """Each visible sheet's name and rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with source.binary() as stream:
        try:
            if errors := _Survey(source.path).of(stream).errors:
                notes.append(f"{source.path} has {amount(errors, 'cell')} with an error like #NAME?, read as empty.")
            stream.seek(0)
            workbook = CalamineWorkbook.from_filelike(stream)
            for sheet in workbook.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible:
                    yield sheet.name, _rows(source, workbook.get_sheet_by_name(sheet.name, load_merged_cells=False))
        except (CalamineError, zipfile.BadZipFile, expat.ExpatError, LookupError, ValueError) as error:
            raise Refusal(f"{source.path} is not an XLSX workbook, or is damaged or has a password: {error}") from error


def _rows(source: Source, sheet: Any) -> Rows:
    for number, row in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        texts = [cell if type(cell) is str else cell_text(cell) for cell in row]
        if "\0" in "".join(texts):
            raise Refusal(f"{source.path}, row {number}: It holds a NUL character, which can't be stored. Remove it.")
        yield number, texts


def cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


class _Survey:
    """Measures a workbook before it is loaded.

    The loader allocates the whole rectangle around a sheet's cells, and copies a shared text into each cell that
    uses it. Either can turn a few kilobytes into more memory than there is, and that ends the process.
    """

    def __init__(self, file: str) -> None:
        self.file = file
        self.lengths: list[int] = []  # of the shared texts
        self.cells = self.characters = self.errors = 0
        self.height = self.width = self.row = self.column = 0
        self.kind = self.inside = ""

    def of(self, stream: IO[bytes]) -> "_Survey":
        with zipfile.ZipFile(stream) as parts:
            parts.getinfo("xl/workbook.xml")
            if sum(part.file_size for part in parts.infolist()) > limits.WORKBOOK_BYTES:
                raise self._too_large(f"unpacks to over {limits.WORKBOOK_BYTES // limits.MB} MB")
            for part in sorted(parts.infolist(), key=lambda it: "sharedstrings" not in it.filename.lower()):
                with parts.open(part) as content:
                    self._measure(content, is_markup=part.filename.endswith(".xml"))
        return self

    def _measure(self, content: IO[bytes], is_markup: bool) -> None:
        self.cells += self.height * self.width
        self.height = self.width = self.row = 0
        self.kind = ""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self._element, self._text
        try:
            parser.ParseFile(content)
        except expat.ExpatError:
            if is_markup:
                raise

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        self.inside = name = name.rpartition(":")[2]
        if name == "c":
            self.kind = attributes.get("t", "")
            self.errors += self.kind == "e"
            self.column += 1
            if place := re.fullmatch(r"([A-Z]{1,7})(\d{1,10})", attributes.get("r", "").upper()):
                self.column, self.row = _column_number(place[1]), int(place[2])
        elif name in ("v", "is"):
            if self.row > self.height or self.column > self.width:
                self.height, self.width = max(self.height, self.row), max(self.width, self.column)
                if self.cells + self.height * self.width > limits.WORKBOOK_CELLS:
                    raise self._too_large(f"spans more than {limits.WORKBOOK_CELLS:,} cells, perhaps by a stray one")
        elif name == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif name == "si":
            self.lengths.append(0)
            self.kind = "shared"

    def _text(self, text: str) -> None:
        if self.kind == "shared":
            self.lengths[-1] += len(text)
        elif self.kind == "s" and self.inside == "v" and text.strip():
            self.characters += self.lengths[int(text)]
            if self.characters > limits.WORKBOOK_BYTES:
                raise self._too_large(f"holds over {limits.WORKBOOK_BYTES // limits.MB} MB of text")

    def _too_large(self, how: str) -> Refusal:
        return Refusal(f"{self.file} {how}. Save its table as CSV.")


@lru_cache(maxsize=1000)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
