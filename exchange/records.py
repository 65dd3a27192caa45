"""What the readers make of a file, whatever its format."""

from typing import Any

import msgspec
from msgspec import Struct, field

from core.errors import Refusal
from exchange import limits


class Options(Struct, kw_only=True):
    """What the user says about an import. An empty value means the default."""

    name: str
    round: str = ""
    taxonomy: str = ""
    only: str = ""
    encoding: str = ""
    sheet: str = ""
    label_columns: str = ""


OPTION_LENGTH = 1000
OPTION_HELP = {
    "name": "The corpus to create, or to add to.",
    "round": "The round for the labels, to create or to add to. By default it has the corpus's name.",
    "taxonomy": "The taxonomy of the labels, such as bu or bu@1. By default the one that the file names, or breakdown.",
    "only": "A pattern for the paths to read inside a folder or zip, such as */dbdc3_revised/en/dev/*.",
    "encoding": "The encoding of text files that are not UTF-8, such as cp932, cp1252 or utf-16.",
    "sheet": "The sheet to read, in a workbook that has several tables.",
    "label_columns": "In a table with a column of labels per annotator: their headers, with commas between.",
}


class Vote(Struct, gc=False):
    annotator: str  # empty for an anonymous vote
    label: str  # as written, until `exchange.rules` makes it the stored form
    comment: str = ""
    extra: str | None = None  # JSON text
    status: str = "counted"
    path: str = ""
    milliseconds: int | None = None
    group: str = ""
    excluded_reason: str = ""
    row: int = 0  # in a table


class TurnRecord(Struct, gc=False):
    at: str  # a row or a JSON path
    index: int
    speaker: str
    text: str
    is_tool: bool = False
    extra: str | None = None
    votes: list[Vote] = field(default_factory=list)
    earlier_votes: list[Vote] = field(default_factory=list)  # the breakdown stage of a file that joins both


class DialogueRecord(Struct, gc=False):
    file: str
    at: str  # a line, a row or a JSON path; empty where the dialogue is the whole file
    id: str  # empty where the file gives none
    turns: list[TurnRecord]
    subset: str = ""
    context: str = ""
    extra: str | None = None
    taxonomy: str = ""  # that the file names for its labels
    is_simulated: bool = False
    earlier_is_simulated: bool = False
    labels_only: bool = False  # the turns have numbers and votes, but no speaker or text

    @property
    def where(self) -> str:
        return f"{self.file}, {self.at}" if self.at else self.file

    def refusal(self, turn: TurnRecord, cause: str, *votes: Vote) -> Refusal:
        rows = list(dict.fromkeys(str(vote.row) for vote in votes if vote.row))
        at = f"row{'s' * (len(rows) > 1)} {' and '.join(rows)}" if rows else turn.at
        return Refusal(f"{self.file}, {at}: {cause}")


def extra_json(fields: dict[str, Any]) -> str | None:
    """The fields that Hatan has no place for, as they are stored."""
    if not fields:
        return None
    inner = [value for value in fields.values() if isinstance(value, dict | list)]
    for _ in range(limits.NESTING):
        if not inner:
            return msgspec.json.encode(fields).decode()
        values = (value for part in inner for value in (part.values() if isinstance(part, dict) else part))
        inner = [value for value in values if isinstance(value, dict | list)]
    raise Refusal(f"It is nested more than {limits.NESTING} levels deep.")


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:58]}…"


def parsed(extra: str | None) -> dict[str, Any]:
    return msgspec.json.decode(extra) if extra else {}
