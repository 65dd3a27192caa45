"""One message of a chat log, in any of the shapes that APIs and frameworks give it."""

from typing import Any

from core.errors import Refusal
from exchange import limits
from exchange.formats.json_files import Fields, Placed, located, unwrapped
from exchange.formats.parts import Content, plain_text, read_call, result_text, split_thinking
from exchange.formats.reading import Reading
from exchange.mapping import LABELS, MISSING, OTHER, TIMES, Unmapped, pluck
from exchange.records import CALL, MESSAGE, RESULT, UNNUMBERED, TurnRecord, Vote, quoted
from exchange.words import ASSISTANT, ROLE_OF, TOOL, TOOL_CALL, USER, is_placeholder, keyword, whole_number

ROLES = ("role", "from", "speaker", "sender", "author")
CONTENTS = ("content", "value", "text", "parts", "utterance", "message")
LABEL_KEYS = ("label", "labels", "breakdown")
COMMENTS = ("comment", "note")
ANNOTATORS = ("annotator", "annotator_id", "rater")
_CALL_KEYS = ("tool_calls", "function_call", "invalid_tool_calls")
_REASONING = ("reasoning_content", "reasoning", "thinking", "reasoning_details")
_VOTE_LISTS = ("annotations", "votes", "labels", "judgements", "notes", "comments")
_ITEMS = ("_call", "_output", "_approval_request", "_approval_response", "reasoning")
_NOT_MESSAGES = ("item_reference", "mcp_list_tools", "additional_tools", "compaction", "compaction_trigger", "remove")
_ORDERS = (*TIMES, "seq", "sequence", "position", "index", "message_id")
_USUAL_KEYS = ("role", "content", "tool_calls")
_LABELLING = {keyword(it) for it in (*LABEL_KEYS, *COMMENTS, *_VOTE_LISTS)}
_UNUSUAL = _LABELLING | {
    keyword(key)
    for key in (*ROLES, *CONTENTS, *_CALL_KEYS, *_REASONING, "refusal", "audio", "additional_kwargs", "channel", "type")
}


def is_message(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) == 2 and isinstance(value[0], str) and keyword(value[0][:30]) in ROLE_OF
    if not isinstance(value, dict):
        return False
    if "role" in value or "from" in value:
        return True
    fields = Fields(_opened(dict(value)), "")
    return bool(_role_by_type(fields) or _item_type(fields) or (fields.find(*ROLES) and fields.has(*CONTENTS)))


def read_messages(values: list[Any], path: str, at: str, reading: Reading) -> list[TurnRecord]:
    if len(values) > 10 * limits.TURNS:
        raise Placed(f"{path}: The dialogue has more than {limits.TURNS:,} turns. Split it.")
    turns = (read_message(value, f"{path}[{number}]", at, reading) for number, value in enumerate(values))
    return [turn for turn in turns if turn]


def read_message(value: Any, path: str, at: str, reading: Reading) -> TurnRecord | None:
    """None for an entry that is only the provider's bookkeeping."""
    place = f"{at}, {path}" if at else path
    if type(value) is dict and (turn := _usual(value, place, reading)):
        return turn
    value = unwrapped(value)
    if isinstance(value, list) and is_message(value):
        value = {"role": value[0], "content": value[1]}
    kept = set_aside(Fields(value, path).rest, reading)
    given = {role: mapped(value, role, path, reading) for role in ("role", "content") if reading.map.fields.get(role)}
    message = Fields(_opened(value) | given, path)
    if not message.find("content") and message.rest.get("type") in _NOT_MESSAGES:
        return None
    item = _item(message, place, reading)
    if item and item.kind == MESSAGE and not item.reasoning:  # reasoning that the provider keeps to itself
        return None
    turn = item or _message(message, place, reading)
    turn.order = order_of(message, reading)
    if reading.map.fields.get("turn"):
        with located(path):
            turn.index = whole_number(mapped(message.rest, "turn", path, reading), "turn number", limits.TURN_NUMBER)
    turn.votes = read_votes(message, turn, reading)
    message.rest = {key: it for key, it in message.rest.items() if _is_set(it)} | kept
    turn.extra = message.extra()
    return turn


def _usual(value: dict[str, Any], place: str, reading: Reading) -> TurnRecord | None:
    """Most messages have OpenAI's shape and a plain text, and reading those directly is five times faster."""
    role, text, calls = value.get("role"), value.get("content"), value.get("tool_calls")
    if role not in (USER, ASSISTANT, TOOL) or reading.maps_messages or reading.role(role) != role:
        return None
    text = "" if text is None and calls else text
    if type(text) is not str or (role != TOOL and text.startswith("[")):
        return None
    turn = TurnRecord(place, UNNUMBERED, role, text, RESULT if role == TOOL else MESSAGE)
    if role == ASSISTANT:
        turn.text, turn.reasoning = split_thinking(text)
    if calls:
        if (
            role != ASSISTANT
            or type(calls) is not list
            or not all(type(it) is dict and it.get("function") for it in calls)
        ):
            return None
        turn.calls, turn.kind = list(map(read_call, calls)), MESSAGE if turn.text.strip() else CALL
    if len(value) > 2 and (others := {key: it for key, it in value.items() if key not in _USUAL_KEYS and _is_set(it)}):
        if not _UNUSUAL.isdisjoint(map(keyword, others)):
            return None
        fields = Fields(others, place)
        turn.order, turn.extra = order_of(fields, reading), fields.extra()
    return turn


def _is_set(value: Any) -> bool:
    return value is not None and value != [] and value != {}


def _opened(value: dict[str, Any]) -> dict[str, Any]:
    """Without the wrapper that LangChain, a chat completion's choice or a log's line puts around a message."""
    if value.get("lc") and isinstance(value.get("kwargs"), dict) and isinstance(value.get("id"), list) and value["id"]:
        value = {"type": str(value["id"][-1])} | value["kwargs"]
    for key in ("data", "message"):
        inner = unwrapped(value.get(key)) if value.get("role") is None else None
        if isinstance(inner, dict) and inner.keys() & {"content", "role", "parts", "data"}:
            value = _opened({name: it for name, it in value.items() if name != key} | inner)
    if isinstance(more := value.get("additional_kwargs"), dict):
        moved = {key: more[key] for key in (*_CALL_KEYS, "refusal", *_REASONING) if more.get(key)}
        value = value | {"additional_kwargs": {key: it for key, it in more.items() if key not in moved}}
        value |= {
            key: it
            for key, it in moved.items()
            if not value.get(key) and not (key in _CALL_KEYS and value.get("tool_calls"))
        }
    return value


def _role_by_type(message: Fields) -> str:
    """LangChain's "human", "ai" or "AIMessageChunk"."""
    kind = keyword(str(message.rest.get("type"))[:50]).removesuffix("chunk").removesuffix("message")
    return kind if kind in ROLE_OF and message.has(*CONTENTS) else ""


def _item_type(message: Fields) -> str:
    """Of the Responses API's items that have no role."""
    kind = message.rest.get("type")
    return kind if isinstance(kind, str) and kind.endswith(_ITEMS) and not message.find("role") else ""


def _item(message: Fields, place: str, reading: Reading) -> TurnRecord | None:
    if not _item_type(message):
        return None
    content = Content().add([message.rest], message.path)
    keys = (*LABEL_KEYS, *COMMENTS, *ANNOTATORS, *TIMES)
    message.rest = {key: message.rest[key] for key in keys if key in message.rest}
    reading.with_assistant.add(reading.file)
    return _turn(ASSISTANT, content, message, place)


def _message(message: Fields, place: str, reading: Reading) -> TurnRecord:
    word = message.first(*ROLES)
    if isinstance(word, dict):
        word = word.get("role") or word.get("type")
    if word is None and (word := _role_by_type(message)):
        del message.rest["type"]
    # Gemini lets the user's role be left out.
    if not (word := word if word not in (None, "") else "user" * message.has("parts")):
        raise Unmapped(f"{message.path}: It has no 'role'.")
    with located(message.path):
        role = reading.role(str(word))
    if not message.has(*CONTENTS, *_CALL_KEYS, "refusal", "audio", *_REASONING):
        raise Unmapped(f"{message.path}: It has no 'content'.")
    # Claude's export and some interfaces have the text twice: whole, and in parts that also hold the tools.
    key = message.find("parts" if message.rest.get("parts") else "content", *CONTENTS)
    written, content = message.rest.pop(key, None), Content()
    if role == TOOL and not _has_results(written):
        content.say(result_text(written))
    elif role == TOOL_CALL:
        for call in calls if isinstance(calls := unwrapped(written), list) else [calls]:
            content.add_call(call if isinstance(call, dict) else {"arguments": call})
    else:
        content.add(written, f"{message.path}.{key}")
    if role == ASSISTANT and message.rest.get("channel") == "analysis":  # gpt-oss gives its reasoning as a message
        content.thoughts, content.text = [content.text], ""
    _add_beside(content, message)
    return _turn(ASSISTANT if role == TOOL_CALL else role, content, message, place)


def _has_results(written: Any) -> bool:
    """Whether a tool's message holds parts, and not just what the tool answered."""
    parts = [part for part in written if isinstance(part, dict)] if isinstance(written, list) else []
    kinds = ("toolresult", "toolcallresponse", "functionresponse")
    return any(keyword(str(it)[:30]) in kinds for part in parts for it in (part.get("type"), *part))


def _add_beside(content: Content, message: Fields) -> None:
    for key in _CALL_KEYS:
        calls = unwrapped(message.first(key))
        if isinstance(calls, str) and (not calls.strip() or calls == "None" or is_placeholder(calls)):
            continue
        for call in calls if isinstance(calls, list) else [calls] * bool(calls):
            if not isinstance(call := unwrapped(call), dict):
                raise Placed(f"{message.path}.{key}: It should be a list of calls, not {quoted(calls)}.")
            if any(call.values()):
                content.add_call(call)
    if (
        refusal := plain_text(message.first("refusal") if type(message.rest.get("refusal")) is str else None)
    ) not in content.text:
        content.say(refusal)
    if isinstance(audio := message.rest.get("audio"), dict):
        del message.rest["audio"]
        content.say("" if content.text else plain_text(audio.get("transcript")) or "[audio]")
    while key := message.find(*_REASONING):
        if (thought := plain_text(message.rest.pop(key))) not in content.thoughts:
            content.thoughts.append(thought)


def _turn(role: str, content: Content, message: Fields, place: str) -> TurnRecord:
    """A message stays one turn, whatever it mixes."""
    text, thought = split_thinking(content.text) if role == ASSISTANT else (content.text, "")
    reasoning = "\n\n".join(filter(None, [*content.thoughts, thought]))
    turn = TurnRecord(place, UNNUMBERED, role, text, calls=content.calls + content.results, reasoning=reasoning)
    if content.citations:
        message.rest["citations"] = content.citations
    if content.results and not content.calls and not text.strip():
        turn.text, turn.calls = "\n\n".join(result["result"] for result in content.results), []
        turn.kind, turn.speaker = RESULT, TOOL
        about = {"name": "name", "tool_call_id": "id"}
        message.rest |= {
            key: it
            for key, name in about.items()
            if (it := ", ".join(filter(None, (result[name] for result in content.results))))
        }
    elif role == TOOL:
        turn.kind = RESULT
    elif content.calls and not text.strip() and role != USER:
        turn.kind = CALL
    return turn


def mapped(record: dict[str, Any], role: str, path: str, reading: Reading) -> Any:
    """The value of the field that the user named. Fields that are joined also stay as they are."""
    name = reading.map.fields[role]
    if (value := pluck(record, name, keep=role == "order")) is not MISSING:
        return value
    values = [pluck(record, part.strip(), keep=role in ("id", "subset", "order")) for part in name.split("+")]
    # A message that only calls a tool has no text, and one that nobody labelled has no label.
    is_optional = role in ("context", "annotator", "label", "comment", "order", "group", "subset")
    if is_optional or (role == "content" and record.keys() & _CALL_KEYS):
        values = [value for value in values if value is not MISSING]
    if any(value is MISSING for value in values):
        raise Unmapped(f"{path}: It has no {quoted(name)}, which was named as the {role}.")
    if role == "messages":
        return [it for value in map(unwrapped, values) for it in (value if isinstance(value, list) else [value])]
    return joined(role, [plain_text(value) for value in values]) if values else None


def joined(role: str, texts: list[str]) -> str:
    separator = "-" if role in ("id", "subset") else " " if role == "order" else "\n\n"
    return separator.join(text for text in texts if text.strip())


def take(fields: Fields, role: str, usual: tuple[str, ...], reading: Reading) -> Any:
    """The field that the user named for the role, or else the first with a usual name."""
    if role not in reading.map.fields:
        return fields.first(*usual)
    return mapped(fields.rest, role, fields.path, reading) if reading.map.fields[role] else None


def set_aside(record: dict[str, Any], reading: Reading) -> dict[str, Any]:
    """The fields that the user wants kept as they are, whatever their names suggest."""
    return {name: value for name in reading.map.many[OTHER] if (value := pluck(record, name)) is not MISSING}


def order_of(fields: Fields, reading: Reading) -> str:
    if "order" in reading.map.fields:
        return str(take(fields, "order", (), reading) or "")
    key = fields.find(*_ORDERS)
    return str(value) if isinstance(value := fields.rest.get(key), str | int | float) else ""


def read_votes(owner: Fields, turn: TurnRecord, reading: Reading) -> list[Vote]:
    """Labels and comments on a message, or on the row that ends with it."""
    named = reading.map.fields.keys() & {"label", "comment"} or reading.map.many[LABELS]
    if not named and _LABELLING.isdisjoint(owner.keys):
        return []
    votes = []
    for name in reading.map.many[LABELS]:
        if (label := pluck(owner.rest, name)) is not MISSING and (label := _label(label)):
            votes.append(Vote(name.rpartition(".")[2], label))
    for key in filter(None, map(owner.find, _VOTE_LISTS if reading.map.fields.get("label") != "" else ())):
        written = unwrapped(owner.rest[key])
        if isinstance(written, dict) and key == "labels":
            written = [{"annotator": name, "label": label} for name, label in written.items()]
        if isinstance(written, list) and written and all(isinstance(it, dict) for it in written):
            found = [_vote(Fields(dict(it), owner.path), turn, reading, is_alone=True) for it in written]
            if all(found):
                votes += filter(None, found)
                del owner.rest[key]
    return [*votes, vote] if (vote := _vote(owner, turn, reading)) else votes


def _vote(owner: Fields, turn: TurnRecord, reading: Reading, *, is_alone: bool = False) -> Vote | None:
    """Other tools use these names for other things, so the fields are taken only if they make a vote or a note."""
    left = Fields(dict(owner.rest), owner.path)
    label = _label(take(left, "label", LABEL_KEYS, reading))
    comment = plain_text(take(left, "comment", (*COMMENTS, *["text"] * is_alone), reading)).strip()
    if label and not reading.labels.knows(label) and "label" not in reading.map.fields:
        if turn.speaker != USER and not is_placeholder(label):
            reading.other_label = reading.other_label or f"{reading.file}, {turn.at}: The label {quoted(label)}"
        return None
    if not label and not (comment and turn.speaker not in (USER, TOOL)):
        return None
    reading.has_message_labels |= bool(label)
    annotator, group = take(left, "annotator", ANNOTATORS, reading), take(left, "group", (), reading)
    if isinstance(annotator, dict | list):
        raise Refusal(f"The annotator should be text, not {quoted(annotator)}.")
    owner.rest = left.rest
    extra = left.extra() if is_alone else None
    return Vote(plain_text(annotator).strip(), label, comment, extra, group=plain_text(group))


def _label(written: Any) -> str:
    written = unwrapped(written)
    return "+".join(map(str, written)) if isinstance(written, list) else "" if written is None else str(written).strip()
