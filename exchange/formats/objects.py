"""Tells which format a JSON object has, whether it came from a JSON file or from the row of a table."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from core.errors import Refusal
from exchange.formats import accounts, chat, dbdc, jsonl, traces
from exchange.formats.json_files import Fields, Placed, located
from exchange.formats.messages import is_message
from exchange.formats.reading import Reading
from exchange.mapping import OTHER, SESSIONS, Found, Unmapped, advice, survey
from exchange.records import DialogueRecord, parsed
from exchange.shelf import Shelf
from exchange.sources import Source
from exchange.words import keyword

_COLLECTIONS = ("conversations", "dialogues", "dialogs", "data", "records", "rows", "sessions", "threads", "chats")
_NOT_IDS = (*chat.LISTS, *chat.USUAL["reply"], *chat.USUAL["user"], "inputs", "chosen", "conversation_a")
_READ_AS_THEY_ARE = ("tool_calls", "function_call", "tool_call_id", "refusal", "reasoning", "reasoning_content")


def read_objects(objects: Iterable[tuple[str, str, Any]], source: Source, reading: Reading) -> Iterator[DialogueRecord]:
    """Each object comes with its line or row, and its JSON path."""
    reader = _Objects(source, reading)
    for at, path, value in objects:
        try:
            yield from reader.read(value, path, at)
        except Unmapped as unmapped:
            reading.fields = reader.fields or reading.fields
            hint = f" {advice(reader.fields, reading.map)}" if reader.fields else ""
            raise Placed(f"{', '.join(filter(None, (reading.file, at)))}, {unmapped}{hint}") from unmapped
        except Refusal:
            with located(reading.file, at):
                raise
    yield from reader.remaining()


class _Objects:
    def __init__(self, source: Source, reading: Reading) -> None:
        self.source, self.reading = source, reading
        self.fields: list[Found] = []
        self.traces: set[str] = set()  # that have a model's span
        self.agents: Shelf[DialogueRecord] | None = None
        self.spans = 0

    def read(self, value: Any, path: str, at: str) -> Iterator[DialogueRecord]:
        if items := _items_of(value, path, self.reading):
            for inner_path, item in items:
                yield from self._read_one(item, inner_path, at)
        else:
            yield from self._read_one(value, path, at)

    def remaining(self) -> Iterator[DialogueRecord]:
        if self.spans and not self.traces and not self.agents:
            raise Refusal(
                f"{self.reading.file}: No span has {traces.INPUT} or {traces.OUTPUT}. Most instrumentation records "
                "messages only when it is told to capture their content."
            )
        if self.agents:
            with closing(self.agents) as agents:
                yield from (it for it in agents.drain() if str(parsed(it.extra).get("trace_id")) not in self.traces)

    def _read_one(self, value: Any, path: str, at: str) -> Iterator[DialogueRecord]:
        reading = self.reading
        if isinstance(value, dict) and not reading.map.fields.get("messages"):
            fields = Fields(value, path)
            if fields.has("turns") and not fields.has(*chat.LISTS) and not _is_chat(value.get("turns")):
                is_dbdc = "dialogue-id" in value or (fields.has("dialogue-id") and not fields.has("id"))
                yield dbdc.read(fields, self.source, at) if is_dbdc else jsonl.read(fields, reading.file, at)
                return
            if traces.is_telemetry(value):
                yield from self._read_spans(value, path, at)
                return
            if plain := accounts.as_chat(value, path):
                dialogue = chat.read(plain, path, at, reading)
                if dialogue and any(turn.speaker in ("user", "assistant") for turn in dialogue.turns):
                    yield dialogue
                else:
                    reading.note("Conversations with no messages were left out.")
                return
        if not self.fields and isinstance(value, dict):
            self.fields = _with_roles(survey(value), reading)
            reading.fields = reading.fields or self.fields
        if dialogue := chat.read(value, path, at, reading):
            yield dialogue

    def _read_spans(self, value: dict[str, Any], path: str, at: str) -> Iterator[DialogueRecord]:
        self.spans += 1
        for request in traces.requests_in(value):
            trace, is_agent = str(request["trace_id"]), traces.is_agent(request)
            if dialogue := chat.read(request, path, at, self.reading):
                if is_agent:
                    self.agents = self.agents or Shelf(DialogueRecord)
                    self.agents.add(dialogue)
                else:
                    self.traces.add(trace)
                    yield dialogue


def _items_of(value: Any, path: str, reading: Reading) -> list[tuple[str, Any]]:
    """The records of a list of them, which may be the one list in an object, or of an object with one for each id."""
    if isinstance(value, dict) and path == "$" and "messages" not in value:
        if key := next((key for key in _COLLECTIONS if key in value and _is_collection(value, key, reading)), None):
            value, path = value[key], f"$.{key}"
        elif (
            len(value) > 1
            and all(_is_dialogue(it, reading) for it in value.values())
            and not Fields(value, path).has(*_NOT_IDS)
        ):
            listed = reading.map.fields.get("messages") or "messages"
            return [
                (f"$.{key}", {"id": key} | (it if isinstance(it, dict) else {listed: it})) for key, it in value.items()
            ]
    if (
        not isinstance(value, list)
        or not value
        or "[" in path
        or (is_message(value[0]) and not _names_a_session(value[0]))
    ):
        return []
    return [(f"{path}[{number}]", item) for number, item in enumerate(value)]


def _is_collection(holder: dict[str, Any], key: str, reading: Reading) -> bool:
    items = holder.get(key)
    if not (isinstance(items, list) and items and isinstance(items[0], dict)) or key == reading.map.fields.get(
        "messages"
    ):
        return False
    has_lists = any(isinstance(it, list) or name == "mapping" for name, it in items[0].items())
    return (has_lists and not is_message(items[0])) or (key not in chat.LISTS and len(holder) == 1)


def _is_dialogue(value: Any, reading: Reading) -> bool:
    if isinstance(value, dict):
        return Fields(value, "").has(reading.map.fields.get("messages") or "messages", *chat.LISTS)
    return isinstance(value, list) and bool(value) and is_message(value[0]) and "messages" not in reading.map.fields


def _names_a_session(message: Any) -> bool:
    return isinstance(message, dict) and bool(Fields(message, "").find(*SESSIONS))


def _is_chat(turns: Any) -> bool:
    """Hatan's own turns and DBDC's have a speaker, where a chat's messages have a role."""
    return (
        isinstance(turns, list)
        and bool(turns)
        and is_message(turns[0])
        and "speaker" not in turns[0]
        and "votes" not in turns[0]
    )


def _with_roles(found: list[Found], reading: Reading) -> list[Found]:
    """As the user named them, or else by their usual names. Only the chosen list's own fields are listed."""
    names = {keyword(field.name): field.name for field in found if not field.inside}
    usual = next((names[keyword(it)] for it in chat.LISTS if keyword(it) in names), "")
    listed = reading.map.fields.get("messages", usual)
    in_list, in_row = ("role", "content", "label", "comment", "annotator"), ("user", "reply")
    is_row = not listed and not names.keys() & set(map(keyword, chat.USUAL["role"]))
    roles = {(name, listed): "" for name in _READ_AS_THEY_ARE}
    for role, spellings in chat.USUAL.items():
        inside = listed if role in in_list else ""
        among = {keyword(field.name): field.name for field in found if field.inside == inside}
        applies = role not in reading.map.fields and (role not in in_row or is_row or (role == "reply" and listed))
        if applies and (name := next((among[keyword(it)] for it in spellings if keyword(it) in among), "")):
            roles[name, inside] = role
    return [
        field._replace(role=reading.map.role_of(field.name) or roles.get((field.name, field.inside), OTHER))
        for field in found
        if field.inside == listed or not field.inside or not listed
    ]
