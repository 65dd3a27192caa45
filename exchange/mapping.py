"""Which field of a file is which: the usual names, what the user says, and what a file is found to have."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from core.errors import Refusal
from exchange.formats.json_files import unwrapped
from exchange.records import quoted
from exchange.words import ROLE_OF, is_personal, keyword, words_in

OTHER, LABELS = "field", "labels"  # any number of fields may have these two roles
ROLES = {
    "id": "Dialogue id",
    "messages": "List of messages",
    "turn": "Turn number",
    "order": "Time or order",
    "role": "Speaker",
    "content": "Text",
    "user": "User's message",
    "reply": "System's reply",
    "subset": "System or model",
    "context": "System prompt",
    "annotator": "Annotator",
    "label": "Label",
    LABELS: "One annotator's labels",
    "comment": "Comment or note",
    "group": "Annotator's group",
    OTHER: "Other field",
}
_ALSO = {"dialogue": "id", "speaker": "role", "text": "content", "time": "order"}

# Usual names that JSON and tables share, the surest first.
SESSIONS = (
    "dialogue_id", "dialog_id", "conversation_id", "conv_id", "chat_id", "session_id", "thread_id",
    "gen_ai.conversation.id",
)  # fmt: skip
PROMPT_IDS = ("prompt_id", "question_id")
TIMES = (
    "timestamp", "created_at", "create_time", "created", "sent_at", "datetime", "start_time", "startTimeUnixNano", "ts",
    "time", "date", "日時", "時刻", "タイムスタンプ",
)  # fmt: skip
QUESTIONS = (
    "user_message", "user_input", "user_query", "user_text", "user_utterance", "question", "query", "prompt",
    "instruction", "input", "request", "human", "質問", "ユーザー発話", "ユーザ発話", "user", "ユーザー", "ユーザ",
)  # fmt: skip
REPLIES = (
    "response", "reply", "completion", "output", "answer", "assistant", "assistant_message", "assistant_response",
    "assistant_reply", "bot_message", "bot_response", "bot_reply", "ai_response", "model_response", "system_response",
    "system_utterance", "回答", "応答", "システム発話",
)  # fmt: skip
SPEAKERS_OWN = ("bot", "ai", "gpt", "agent", "chatbot", "system", "システム")  # beside "user", they name the reply
MOST_SHOWN = 80


class Found(NamedTuple):
    """A column or field, for the preview and for refusals."""

    name: str
    role: str  # empty for one that Hatan reads for a purpose of its own
    example: str
    inside: str = ""  # the list of messages that it is in

    def as_json(self) -> dict[str, str]:
        """For a job's result, which readers can see."""
        return self._replace(example="" if self.role == OTHER and is_personal(self.name) else self.example)._asdict()


class Unmapped(Refusal):
    """It is not clear which field is which. The reader of the file adds what it found."""


class FieldMap:
    def __init__(self, entries: Sequence[str] = ()) -> None:
        self.fields: dict[str, str] = {}  # by role. An empty one means that no field has the role.
        self.many: dict[str, list[str]] = {OTHER: [], LABELS: []}
        for entry in filter(None, entries):
            name, equals, field = (part.strip() for part in entry.partition("="))
            role = _ALSO.get(name.lower(), name.lower())
            if not equals or role not in ROLES:
                raise Refusal(f"{quoted(entry)} is not NAME=FIELD (--map). NAME is one of {', '.join(ROLES)}.")
            if role in self.many:
                self.many[role].append(field)
            elif self.fields.setdefault(role, field) != field:
                raise Refusal(
                    f"{role} is given twice (--map). To join fields, write {role}={self.fields[role]}+{field}."
                )

    @property
    def entries(self) -> list[str]:
        pairs = [*self.fields.items(), *((role, it) for role, fields in self.many.items() for it in fields)]
        return [f"{role}={field}" for role, field in pairs]

    def role_of(self, field: str) -> str | None:
        wanted = keyword(field)
        for role, _, given in (entry.partition("=") for entry in self.entries):
            if wanted in map(keyword, (given, *given.split("+"))):
                return role
        return None

    def replaced(self, entries: list[str]) -> list[str]:
        result = FieldMap(self.entries)
        result.fields |= FieldMap(entries).fields
        return result.entries

    def changed(self, shown: list[Found], chosen: list[str]) -> list[str]:
        """The entries that give the fields the chosen roles, and leave the rest as they are."""
        changes = {field.name: role for field, role in zip(shown, chosen, strict=True) if role != field.role}
        if not changes:
            return self.entries
        touched = {*changes.values(), *(field.role for field in shown if field.name in changes)} - self.many.keys()
        result = FieldMap()
        result.fields = {role: field for role, field in self.fields.items() if role not in touched}
        for role in filter(None, touched):
            names = [field.name for field, now in zip(shown, chosen, strict=True) if now == role]
            # A field that is given a role takes it from the one that had it, unless both were chosen.
            if names := [name for name in names if name in changes] or names:
                result.fields[role] = "+".join(names)
        for role, fields in self.many.items():
            kept = [field for field in fields if keyword(field) not in map(keyword, changes)]
            result.many[role] = kept + [name for name, now in changes.items() if now == role]
        return result.entries


MISSING: Any = object()


def pluck(record: dict[str, Any], path: str, *, keep: bool = False) -> Any:
    """Takes out the value at a dotted path, or returns MISSING. A key may have dots of its own."""
    if path in record:
        return record[path] if keep else record.pop(path)
    for key in record:
        if keyword(key) == keyword(path) and "." not in path:
            return pluck(record, key, keep=keep)
        if path.startswith(f"{key}."):
            inner = record[key] = unwrapped(record[key])
            inner = {str(number): it for number, it in enumerate(inner)} if isinstance(inner, list) else inner
            if isinstance(inner, dict) and (found := pluck(inner, path[len(key) + 1 :], keep=keep)) is not MISSING:
                return found
    return MISSING


def survey(record: dict[str, Any]) -> list[Found]:
    """A record's fields, and those of the objects in its lists. Their roles are left for the reader to fill in."""
    found = []
    for name, value in _leaves(record):
        if not (isinstance(value, list) and value and all(isinstance(it, dict) for it in value[:20])):
            found.append(Found(name, OTHER, example(value)))
            continue
        found.append(Found(name, OTHER, f"a list of {len(value)}"))
        values: dict[str, dict[str, None]] = {}
        for item in value[:20]:
            for key, inner in _leaves(item, is_message=True):
                values.setdefault(key, {})[example(inner)] = None
        if len(value) == 1 and not any(keyword(it) in ROLE_OF for seen in values.values() for it in seen):
            continue
        found += [Found(key, OTHER, " | ".join(seen)[:200], name) for key, seen in list(values.items())[:20]]
    return found[:500]


def _leaves(
    record: dict[str, Any], prefix: str = "", depth: int = 3, *, is_message: bool = False
) -> Iterator[tuple[str, Any]]:
    for key, value in list(record.items())[:MOST_SHOWN]:
        value = value if is_message else unwrapped(value)  # a tool's result is text, even if it is JSON
        if isinstance(value, dict) and value and depth:
            yield from _leaves(value, f"{prefix}{key}.", depth - 1, is_message=is_message)
        elif value is not None:
            yield prefix + key, value


def example(value: Any) -> str:
    text = " ".join(str(value)[:200].split())
    return text if len(text) <= 60 else f"{text[:59]}…"


def advice(found: list[Found], given: FieldMap) -> str:
    """The fields that a file has, and a map that could read it."""
    names = [quoted(field.name) for field in found if not field.inside]
    listed = f"The fields are {', '.join(names[:30])}{' and more' * (len(names) > 30)}."
    guess = _guess(found) | given.fields
    if inner := [quoted(field.name) for field in found if field.inside and field.inside == guess.get("messages")]:
        listed += f" Each of {quoted(guess['messages'])} has {', '.join(inner)}."
    if guess == given.fields:
        return f"{listed} Say which is which (--map NAME=FIELD)."
    return f"{listed} Try {' '.join('--map ' + shlex.quote(f'{role}={field}') for role, field in guess.items())}"


def _guess(found: list[Found]) -> dict[str, str]:
    lists = {field.inside: None for field in found if field.inside}
    options = [(name, _guess_among([field for field in found if field.inside == name])) for name in (*lists, "")]
    name, guess = max(options, key=lambda it: (it[1].pop("sure", ""), bool(it[1]), it[0].count(".") == 0))
    if name:
        usual = {"role": ("role", "from", "speaker"), "content": ("content", "text", "value")}
        return {"messages": name} | {role: it for role, it in guess.items() if it not in usual.get(role, ())}
    if not guess:
        return {}
    ids = [field.name for field in found if not field.inside and _is_id(field) and field.name not in guess.values()]
    if "role" in guess:
        repeating = [it.name for it in found if it.name not in guess.values() and it.example.count("|") < 2]
        ids = ids or repeating[:1]
    return ({"id": ids[0]} if ids else {}) | guess


def _guess_among(fields: list[Found]) -> dict[str, str]:
    """A speaker and a text, or else a question and an answer."""
    speakers = [it for it in fields if any(keyword(word) in ROLE_OF for word in it.example.split(" | "))]
    texts = [it for it in fields if it not in speakers[:1] and not _is_id(it) and any(map(str.isalpha, it.example))]
    texts = [
        it for it in texts if it.role in (OTHER, "content", "user", "reply") and not it.example.startswith("a list")
    ]
    longest = sorted(texts, key=lambda field: (field.role == OTHER, -field.example.count(" "), -len(field.example)))
    if speakers and longest:
        return {"sure": "yes", "role": speakers[0].name, "content": longest[0].name}
    if len(pair := [field.name for field in texts if field in longest[:2]]) == 2:
        return {"user": pair[0], "reply": pair[1]}
    return {}


def _is_id(field: Found) -> bool:
    return field.role == "id" or words_in(field.name)[-1:] in (["id"], ["no"], ["number"], ["uuid"], ["key"])
