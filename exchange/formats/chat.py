"""Chat logs. A record is a dialogue, a request with its response, a question with its answer, or one message."""

from collections.abc import Iterator
from typing import Any

from exchange import limits
from exchange.formats import messages
from exchange.formats.json_files import Fields, Placed, located, unwrapped
from exchange.formats.messages import is_message, mapped, read_message, read_messages, read_votes, take
from exchange.formats.parts import Content, plain_text
from exchange.formats.reading import Reading
from exchange.formats.responses import take_reply
from exchange.formats.traces import INPUT, OUTPUT
from exchange.mapping import MISSING, PROMPT_IDS, QUESTIONS, REPLIES, SESSIONS, SPEAKERS_OWN, Unmapped, pluck
from exchange.records import DialogueRecord, Form, TurnRecord, quoted
from exchange.turns import signature
from exchange.words import ASSISTANT, PROMPT, SYSTEM, TOOL, USER, keyword, whole_number

LISTS = ("messages", "conversations", "conversation", "contents", "chat_messages", INPUT)
_MAYBE_LISTS = (
    "input", "inputs", "prompt", "request", "history", "chat_history", "dialogue", "dialog", "chat", "turns", "items",
)  # fmt: skip
_ANY_LIST = (*LISTS, *_MAYBE_LISTS)
# What logs, batch files and LangGraph's checkpoints put around a request.
_WRAPPERS = (
    "request", "request_body", "body", "input", "inputs", "inputBodyJson", "params", "kwargs", "values", "checkpoint",
    "channel_values", "state",
)  # fmt: skip
_RESPONSES = ("response", "response_body", "choices", "candidates", OUTPUT, "outputs", *REPLIES[1:])
# Names that mean a reply only where the messages still wait for one.
_MAYBE_RESPONSES = (
    "message", "content", "output_text", "generated_text", "generation", "prediction", "model_output", "final_response",
    "final_answer", "final_output",
)  # fmt: skip
_CONTEXTS = ("context", "system", "system_prompt", "system_instruction", "instructions", "gen_ai.system_instructions")
_SUBSETS = (
    "subset", "model", "model_name", "model_id", "gen_ai.request.model", "gen_ai.response.model", "model_version",
)  # fmt: skip
_TURNS = ("turn", "turn_index")
USUAL = {
    "messages": LISTS, "id": ("id", *SESSIONS, *PROMPT_IDS), "subset": _SUBSETS, "context": _CONTEXTS,
    "user": QUESTIONS, "reply": _RESPONSES, "role": messages.ROLES, "content": messages.CONTENTS,
    "label": messages.LABEL_KEYS, "comment": messages.COMMENTS, "annotator": messages.ANNOTATORS,
}  # fmt: skip


def read(value: Any, path: str, at: str, reading: Reading) -> DialogueRecord | None:
    if isinstance(value, list) and value and is_message(value[0]):
        value = {reading.map.fields.get("messages") or "messages": value}
    return _Record(Fields(value, path).rest, path, at, reading).read()


class _Record:
    """Takes the fields that it understands out of a record. What is left is the dialogue's other fields."""

    def __init__(self, value: dict[str, Any], path: str, at: str, reading: Reading) -> None:
        self.kept = messages.set_aside(value, reading)
        self.record, self.path, self.at = Fields(value, path), path, at
        self.reading, self.named = reading, reading.map.fields
        self.dialogue = DialogueRecord(reading.file, at or path, "", [], is_markdown=True, has_prompts=True)
        self.holders = [self.record]  # and the objects inside it, down to the request

    def read(self) -> DialogueRecord | None:
        dialogue, holders = self.dialogue, self._holders(self.record)
        if not holders and self._is_one_message():
            return self._row()
        self.holders = holders or self.holders
        dialogue.turns = self._listed()
        question = self._question()
        if not holders and not question:
            raise Unmapped(f"{self.path}: It is no dialogue, since it has no 'messages', 'conversations' or 'turns'.")
        replies = self._replies(is_needed=bool(question))
        is_whole = not question and replies is None
        dialogue.form = Form.WHOLE if is_whole else Form.EXCHANGE if question and not dialogue.turns else Form.REQUEST
        dialogue.turns += question + (replies or [])
        if not is_whole and dialogue.turns:
            dialogue.turns[-1].votes += read_votes(self.record, dialogue.turns[-1], self.reading)
            dialogue.turns[0].order = self._order()
        self._describe()
        dialogue.extra = Fields(dict(_flattened(self.record.rest | self.kept)), self.path).extra()
        if dialogue.file not in self.reading.with_assistant:
            speakers = [turn.speaker for turn in dialogue.turns]
            if USER in speakers and SYSTEM in speakers[speakers.index(USER) :]:
                self.reading.with_system_replies.add(dialogue.file)
        return dialogue

    def _holders(self, holder: Fields, depth: int = 3) -> list[Fields]:
        if self.named.get("messages") or self._list_key(holder):
            return [holder]
        for key in filter(None, map(holder.find, _WRAPPERS if depth and holder.has(*_WRAPPERS) else ())):
            if isinstance(inner := unwrapped(holder.rest[key]), dict):
                wrapper = Fields(inner, f"{holder.path}.{key}")
                is_request = bool(wrapper.find("contents", *QUESTIONS[:-3]) and not self.named.get("user"))
                if found := self._holders(wrapper, depth - 1) or [wrapper] * is_request:
                    holder.rest[key] = inner
                    return [holder, *found]
        return []

    def _list_key(self, holder: Fields) -> str:
        for name in _ANY_LIST if "messages" not in self.named and holder.has(*_ANY_LIST) else ():
            if not (key := holder.find(name)):
                continue
            if not isinstance(items := unwrapped(holder.rest[key]), list):
                if name == "messages":
                    raise Placed(f"{holder.path}.{key}: It should be a list, not {quoted(items)}.")
                continue
            if len(items) == 1 and isinstance(items[0], list) and items[0] and is_message(items[0][0]):
                items = items[0]  # LangChain's batch of one
            if name in LISTS or (items and (is_message(items[0]) or self._pair(items[0]))):
                holder.rest[key] = items
                return key
        return ""

    def _listed(self) -> list[TurnRecord]:
        holder = self.holders[-1]
        if key := self.named.get("messages"):
            items = unwrapped(mapped(holder.rest, "messages", holder.path, self.reading))
        elif key := self._list_key(holder):
            items = holder.rest.pop(key)
        else:
            return []
        if not isinstance(items, list):
            raise Unmapped(f"{holder.path}.{key}: It should be a list, not {quoted(items)}.")
        if items and not is_message(items[0]) and "role" not in self.named:
            items = [message for item in items for message in self._pair(item) or [item]]
        return read_messages(items, f"{holder.path}.{key}", self.at, self.reading)

    def _pair(self, item: Any) -> list[dict[str, Any]]:
        """The messages of a list's item that holds a question and its answer."""
        if isinstance(item, list) and len(item) == 2:
            item = dict(zip(("user", "reply"), item, strict=True))
        if not isinstance(item, dict):
            return []
        fields = Fields(dict(item), self.path)
        question = fields.first(*filter(None, [self.named.get("user")]), *QUESTIONS)
        answer = fields.first(*filter(None, [self.named.get("reply")]), *REPLIES, *SPEAKERS_OWN)
        if question is None or answer is None:
            return []
        return [{"role": "user", "content": question}, fields.rest | {"role": "assistant", "content": answer}]

    def _is_one_message(self) -> bool:
        record, named = self.record, self.named
        if named.get("user") or named.get("reply"):
            return False
        is_exchange = not record.has(*messages.CONTENTS) and record.find(*QUESTIONS) and record.find(*REPLIES)
        return bool(named.get("role") or named.get("content")) or (is_message(record.rest) and not is_exchange)

    def _row(self) -> DialogueRecord | None:
        """One message of a dialogue. Its `id` is the message's own."""
        record, dialogue = self.record, self.dialogue
        self._take_id(record.find(*SESSIONS, "dialogue", "conversation", "session", "thread", *PROMPT_IDS))
        dialogue.form, dialogue.subset = Form.ROWS, self._subset([record])
        number = None if self.named.keys() & {"turn", "order"} else record.first(*_TURNS)
        if not (turn := read_message(record.rest | self.kept, self.path, self.at, self.reading)):
            return None
        if number is not None:
            with located(self.path):
                turn.index = whole_number(number, "turn number", limits.TURN_NUMBER)
        # With no id, the messages of one list, or else of one file, are one dialogue.
        dialogue.thread = "" if dialogue.id else f"{dialogue.file}\n{self.at if self.path != '$' else ''}"
        dialogue.turns = [turn]
        if turn.speaker == SYSTEM and self.path != "$[0]":
            self.reading.with_system_replies.add(dialogue.file)
        return dialogue

    def _question(self) -> list[TurnRecord]:
        """The user's message, where it is a field and not in the list."""
        request, turns = self.holders[-1], self.dialogue.turns
        if self.named.get("user"):
            if self._names_items("user"):
                return []
            text = take(self.record, "user", (), self.reading)
        else:
            if turns and (turns[-1].speaker == USER or not self.record.find(*_RESPONSES)):
                return []
            names = QUESTIONS[:-3] if turns else (*QUESTIONS[:-3], "contents", "message", "text", *QUESTIONS[-3:])
            key = next((it for it in map(request.find, names) if it and _is_plain(request.rest[it])), "")
            # Beside a finished dialogue, a "prompt" often just repeats one of its messages.
            is_copy = key not in ("query", "question") and any(turn.text == request.rest.get(key) for turn in turns)
            if not key or is_copy:
                return []
            text = request.rest.pop(key)
            if keyword(key) == "instruction":
                text = messages.joined("user", [str(text), plain_text(request.first("input"))])
        return read_messages([{"role": "user", "content": text}], self.path, self.at, self.reading.unmapped)

    def _names_items(self, role: str) -> bool:
        """Whether the user's name for the role is that of a field in the list's items, and not in the record."""
        name = self.named[role].partition("+")[0]
        is_absent = pluck(self.record.rest, name, keep=True) is MISSING
        return is_absent and bool(self.dialogue.turns) and self.dialogue.turns[-1].speaker != USER

    def _replies(self, *, is_needed: bool) -> list[TurnRecord] | None:
        """The reply beside the messages. None where the record has no field for one."""
        if not (key := self._reply_key(is_needed=is_needed)):
            if is_needed and not self.record.has(*_RESPONSES):
                raise Unmapped(f"{self.path}: It has a question, but no reply.")
            return [] if "response" in self.record.rest else None  # a request that failed
        written = take_reply(self.record.rest, key, self.path, self.reading)
        replies = read_messages(written, f"{self.path}.{key}", self.at, self.reading.unmapped)
        turns = self.dialogue.turns
        known, new = ([signature(it) for it in some if not _is_prompt(it)] for some in (turns, replies))
        if known and new[: len(known)] == known:  # an agent's output repeats its input
            self.dialogue.turns = [] if _is_prompt(replies[0]) else list(filter(_is_prompt, turns))
        elif new and not is_needed and known[-len(new) :] == new:  # the log has the reply in both places
            return []
        return replies

    def _reply_key(self, *, is_needed: bool) -> str:
        record, turns = self.record, self.dialogue.turns
        if "reply" in self.named:
            if not self.named["reply"] or self._names_items("reply"):
                return ""
            record.rest["reply"] = mapped(record.rest, "reply", self.path, self.reading)
            return "reply"
        found = list(dict.fromkeys(filter(None, map(record.find, (*_RESPONSES, *SPEAKERS_OWN[:-2] * is_needed)))))
        if not found and (is_needed or (turns and turns[-1].speaker in (USER, TOOL))):
            found = list(filter(None, map(record.find, _MAYBE_RESPONSES)))[:1]
        if turns and not is_needed and turns[-1].speaker in (ASSISTANT, SYSTEM):
            # After the bot's last word, a plain "answer" or "output" is more likely the right answer than a reply.
            found = [key for key in found if keyword(key) == "response" or not _is_plain(unwrapped(record.rest[key]))]
        # A question's own "choices" are plain texts, where a response's are objects.
        found = [key for key in found if not _are_options(key, record.rest[key])]
        texts = {record.rest[key]: key for key in found if isinstance(record.rest[key], str)}
        if len(both := [key for key in texts.values() if keyword(key) not in SPEAKERS_OWN]) > 1:
            cause = f"Both {quoted(both[0])} and {quoted(both[1])} could be the reply"
            raise Placed(f"{self.path}: {cause}. Name one (--map reply={both[0]}).")
        return found[0] if found else ""

    def _order(self) -> str:
        key = self.named.get("turn") or self.record.find(*_TURNS, "turn_id")
        if key and "order" not in self.named:
            self.reading.counted_orders.add(self.dialogue.file)
            return str(self.record.rest.get(key, ""))
        return messages.order_of(self.record, self.reading) or messages.order_of(self._response(), self.reading)

    def _response(self) -> Fields:
        """What is left of it once the reply is out."""
        response = next((it for it in map(self.record.rest.get, _RESPONSES[:2]) if isinstance(it, dict)), {})
        return Fields(response["body"] if isinstance(response.get("body"), dict) else response, self.path)

    def _describe(self) -> None:
        dialogue, record, response = self.dialogue, self.record, self._response()
        config = self.holders[-1].rest.get("config")
        holders = [*self.holders, *([Fields(config, self.path)] if isinstance(config, dict) else []), response]
        dialogue.subset, dialogue.context = self._subset(holders), self._context(holders)
        own_key, session = record.find("id", *SESSIONS, "custom_id"), self._session()
        if "id" in self.named or not session or (own_key and dialogue.form == Form.WHOLE):
            self._take_id(own_key)
            dialogue.thread = dialogue.id if "id" in self.named else ""
        else:
            dialogue.id_field, dialogue.id = session
            dialogue.thread = dialogue.id
            record.rest.pop(dialogue.id_field, None)
        # A request to the Responses API may name the response before it, in place of the dialogue so far.
        follows = self.holders[-1].rest.get("previous_response_id") or response.rest.get("previous_response_id")
        response_id = plain_text(response.rest.get("id") or record.rest.get("response_id") or dialogue.id)
        if dialogue.form != Form.WHOLE and (follows or response_id.startswith("resp")):
            dialogue.form, dialogue.response_id, dialogue.follows = Form.REQUEST, response_id, plain_text(follows)

    def _take_id(self, key: str) -> None:
        if "id" in self.named:
            self.dialogue.id = plain_text(take(self.record, "id", (), self.reading))
        elif key:
            self.dialogue.id = self.record.text(key)
        self.dialogue.id_field = self.named.get("id", key)

    def _session(self) -> tuple[str, str] | None:
        """The field that names the dialogue among a request's, and its value."""
        for holder in self.holders:
            config = holder.rest.get("config")
            inner = (config.get("configurable") if isinstance(config, dict) else None, holder.rest.get("metadata"))
            for fields in (holder, *(Fields(it, self.path) for it in inner if isinstance(it, dict))):
                if key := fields.find(*SESSIONS):
                    return key, fields.as_text(fields.rest[key], key)
        return None

    def _subset(self, holders: list[Fields]) -> str:
        if "subset" in self.named:
            return plain_text(take(self.record, "subset", (), self.reading)).strip()
        for holder in holders:
            if (key := holder.find(*_SUBSETS)) and isinstance(holder.rest[key], str):
                return holder.rest.pop(key).strip()
        return ""

    def _context(self, holders: list[Fields]) -> str:
        if "context" in self.named:
            prompts = [take(self.record, "context", (), self.reading)]
        else:
            found = [(it.rest, key) for it in holders if it.rest for key in filter(None, map(it.find, _CONTEXTS))]
            prompts = [rest.pop(key) for rest, key in found if isinstance(rest[key], str) or _is_parts(key, rest[key])]
        texts = (plain_text(it) if isinstance(it, dict) else Content().add(it, self.path).text for it in prompts)
        return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float)


def _is_prompt(turn: TurnRecord) -> bool:
    return turn.speaker in (SYSTEM, PROMPT)


def _is_parts(key: str, value: Any) -> bool:
    """Other programs keep their state under "context", and facts about the machine under "system"."""
    return key != "context" and isinstance(value, list | dict) and bool(plain_text(value))


def _are_options(key: str, value: Any) -> bool:
    return key in ("choices", "candidates") and isinstance(value, list) and all(map(_is_plain, value))


def _flattened(fields: dict[str, Any], prefix: str = "", depth: int = 4) -> Iterator[tuple[str, Any]]:
    """The fields of inner objects get dotted names, so that the corpus can be filtered on each."""
    for key, value in fields.items():
        if isinstance(value, dict) and depth and len(value) <= 50:
            yield from _flattened(value, f"{prefix}{key}.", depth - 1)
        elif value is not None and value != []:
            yield prefix + key, value
