"""What the readers of Hatan's exports share. DBDC files have the same shape, with fewer fields."""

from typing import Any

from corpus.migrations._tool_turns import unpack_tool_turn
from exchange import limits
from exchange.formats.json_files import Fields, located
from exchange.records import INSTRUCTION, KINDS, RESULT, SETTLED, TurnRecord, Vote, parsed
from exchange.words import PROMPT, SYSTEM, TOOL, TOOL_CALL, USER, role_of


def read_turn(turn: Fields, at: str, index: int, text_keys: tuple[str, ...]) -> TurnRecord:
    """Give it its other fields, and then pass it to `with_kind`."""
    written = turn.text("speaker", "role", required=True)
    with located(turn.path):
        role = role_of(written)
    place = f"{at}, {turn.path}" if at else turn.path
    record = TurnRecord(place, index, role, turn.text(*text_keys, required=True))
    is_tool = turn.rest.pop("tool", False) is True
    if turn.rest.get("kind") in KINDS:
        record.kind = turn.rest.pop("kind")
    elif is_tool:
        record.speaker = TOOL_CALL
    if are_calls(turn.rest.get("calls")):
        record.calls = turn.rest.pop("calls")
    if isinstance(turn.rest.get("reasoning"), str):
        record.reasoning = turn.rest.pop("reasoning")
    return record


def are_calls(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(call, dict)
        and "arguments" in call
        and all(isinstance(text, str) for text in (call.get("id"), call.get("name"), call.get("result", "")))
        for call in value
    )


def with_kind(turn: TurnRecord) -> TurnRecord:
    """A tool turn with no kind is from release 0.1.0, whose text held the calls."""
    if turn.speaker == TOOL_CALL:
        turn.speaker, turn.kind, turn.text, turn.calls = unpack_tool_turn(turn.text, parsed(turn.extra))
    elif turn.speaker != USER:
        turn.kind = {TOOL: RESULT, PROMPT: INSTRUCTION}.get(turn.speaker, turn.kind)
        turn.speaker = SYSTEM
    return turn


def settled_in(figures: dict[str, Any]) -> list[Vote]:
    label, majority = figures.get("settled"), figures.get("majority")
    return [Vote("", label, str(majority or ""), status=SETTLED)] if label and isinstance(label, str) else []


def read_notes(owner: Fields, key: str, annotator: str, text: str) -> list[Vote]:
    """A field of that name with anything else in it is one of the file's other fields."""
    notes = owner.rest.get(key)
    if not isinstance(notes, list) or not all(isinstance(it, dict) and it.keys() >= {annotator, text} for it in notes):
        return []
    found = (
        Vote(
            note.text(annotator), "", note.text(text), status=note.text("status") or "counted",
            milliseconds=note.number("milliseconds", most=limits.MILLISECONDS),
            group=note.text("group", "annotator-group"), excluded_reason=note.text("excluded_reason"),
        )
        for note in owner.objects(key)
    )  # fmt: skip
    return [note for note in found if note.comment.strip()]
