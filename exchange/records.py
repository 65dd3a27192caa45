"""What the readers make of a file, whatever its format."""

from contextlib import suppress
from enum import IntEnum
from typing import Any

import msgspec
from msgspec import Struct, field

from core.errors import Refusal
from exchange import limits

MESSAGE, CALL, RESULT, INSTRUCTION = KINDS = ("message", "call", "result", "instruction")
UNNUMBERED = -1
# The status of an export's settled label. It comes in beside the votes, with the majority label as its comment.
SETTLED = "settled"


class Vote(Struct, gc=False, array_like=True, omit_defaults=True):
    annotator: str  # empty for an anonymous vote
    label: str  # as written, until `exchange.rules` makes it the stored form. With none, the comment is a note.
    comment: str = ""
    extra: str | None = None  # JSON text
    status: str = "counted"
    path: str = ""
    milliseconds: int | None = None
    group: str = ""
    excluded_reason: str = ""
    row: int = 0  # in a table
    place: str = ""  # its file and row, where that is not its dialogue's file


class TurnRecord(Struct, gc=False, array_like=True, omit_defaults=True):
    at: str  # a row or a JSON path
    index: int
    speaker: str  # in a log or table it is a role of `exchange.words`, until `exchange.turns.settle`
    text: str
    kind: str = MESSAGE
    extra: str | None = None
    votes: list[Vote] = field(default_factory=list)
    earlier_votes: list[Vote] = field(default_factory=list)  # the breakdown stage of a file that joins both
    calls: list[dict[str, Any]] = field(default_factory=list)
    reasoning: str = ""
    order: str = ""  # its time or running number, as written


class Form(IntEnum):
    """How much of a dialogue a record is."""

    FINISHED = 0  # all of it, with its speakers and turn numbers settled
    WHOLE = 1
    ROWS = 2  # some of its messages
    EXCHANGE = 3  # one question and its answer
    REQUEST = 4  # one call of a model: the dialogue so far, and the reply


class DialogueRecord(Struct, gc=False, array_like=True, omit_defaults=True):
    file: str
    at: str  # a line, a row or a JSON path; empty where the dialogue is the whole file
    id: str  # empty where the file gives none
    turns: list[TurnRecord]
    subset: str = ""
    context: str = ""
    extra: str | None = None
    form: Form = Form.FINISHED
    thread: str = ""  # what the parts of one dialogue share, where that is not the id
    response_id: str = ""
    follows: str = ""  # the id of the response that a request continues
    id_field: str = ""  # the file's name for the id, where two systems may share one
    is_markdown: bool = False
    has_prompts: bool = False  # its context is a system prompt
    taxonomy: str = ""  # that the file names for its labels
    is_simulated: bool = False
    earlier_is_simulated: bool = False
    labels_only: bool = False  # the turns have numbers and votes, but no speaker or text

    @property
    def where(self) -> str:
        return f"{self.file}, {self.at}" if self.at else self.file

    def refusal(self, turn: TurnRecord, cause: str, *votes: Vote) -> Refusal:
        if places := [vote.place for vote in votes if vote.place]:
            return Refusal(f"{places[-1]}: {cause}")
        rows = list(dict.fromkeys(str(vote.row) for vote in votes if vote.row))
        at = f"row{'s' * (len(rows) > 1)} {' and '.join(rows)}" if rows else turn.at
        return Refusal(f"{self.file}, {at}: {cause}")


class Repeated(Refusal):
    """The same dialogue is there twice. `patterns` are values of `only` that would each take one."""

    def __init__(self, message: str, patterns: list[str]) -> None:
        super().__init__(message)
        self.patterns = patterns


def extra_json(fields: dict[str, Any]) -> str | None:
    """The fields that Hatan has no place for, as they are stored."""
    if not fields:
        return None
    with suppress(RecursionError):
        text = msgspec.json.encode(fields).decode()
        if text.count("{") + text.count("[") <= limits.NESTING or _is_shallow(fields):
            return text
    raise Refusal(f"It is nested more than {limits.NESTING} levels deep.")


def _is_shallow(fields: dict[str, Any]) -> bool:
    inner: list[Any] = [fields]
    for _ in range(limits.NESTING):
        values = (value for part in inner for value in (part.values() if isinstance(part, dict) else part))
        if not (inner := [value for value in values if isinstance(value, dict | list)]):
            return True
    return False


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:58]}…"


def parsed(extra: str | None) -> dict[str, Any]:
    return msgspec.json.decode(extra) if extra else {}
