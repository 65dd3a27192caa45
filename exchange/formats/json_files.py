"""JSON and JSON Lines files, and the objects in them."""

import ast
import itertools
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import IO, Any

import msgspec

from core.errors import Refusal
from exchange import limits
from exchange.records import extra_json, quoted
from exchange.sources import Source
from exchange.words import keyword, whole_number

_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"\s*")
_CHUNK = 4_000_000  # characters. A shorter file is decoded at once.
# Python and pandas write NaN and Infinity, which JSON doesn't have.
_LENIENT = json.JSONDecoder(parse_constant=lambda _: None)


def documents(source: Source) -> Iterator[tuple[str, str, Any]]:
    """The line, the JSON path and the value of each line, or of each item of the file's list, or else of the file."""
    with source.reader() as reader:
        head = source.without_nul(reader.read(_CHUNK)).removeprefix("\ufeff")
        if not _has_a_value_per_line(head, source.suffix):
            yield from _Stream(source, reader, head).documents()
            return
    for number, line in enumerate(source.lines(), 1):
        if not line.isspace() and line:
            try:
                value = decode(line)
            except Refusal as refusal:
                raise Placed(f"{source.path}, line {number}: {refusal}") from refusal
            yield f"line {number}", "$", value


def _has_a_value_per_line(head: str, suffix: str) -> bool:
    """People save JSON Lines as .json, and indented JSON as .jsonl."""
    first, *rest = re.split(r"\s*[\r\n]\s*", head.strip(), maxsplit=1) if "\n" in head or "\r" in head else [head]
    if first[:1] + first[-1:] in ("{}", "[]") and rest and rest[0][0] == first[0]:
        return True
    return suffix != ".json" and first[:1] == "{" and (first[-1] == "}" or not rest)


class _Stream:
    """Reads a long list item by item, so that it is never in memory whole."""

    def __init__(self, source: Source, reader: IO[str], head: str) -> None:
        self.source, self.reader = source, reader
        self.text, self.position, self.line = head, 0, 1

    def documents(self) -> Iterator[tuple[str, str, Any]]:
        if len(self.text) < _CHUNK - 1 and self.text.lstrip()[:1] == "{" and (whole := self._at_once()):
            yield "", "$", whole
            return
        for count in itertools.count():
            if not (first := self._peek()):
                return
            line = f"line {self._line_at(self.position)}" if count else ""
            if first != "[":
                yield line, "$", self._value()
                continue
            self.position += 1
            for number in itertools.count():
                if self._peek() == "]":
                    break
                if number:
                    self._pass_comma()
                yield line, f"$[{number}]", self._value()
            self.position += 1

    def _at_once(self) -> Any:
        with suppress(Refusal):
            return decode(self.text)

    def _peek(self) -> str:
        while True:
            self.position = _SPACE.match(self.text, self.position).end()  # type: ignore[union-attr]
            if self.position < len(self.text) or not self._read_more():
                return self.text[self.position : self.position + 1]

    def _pass_comma(self) -> None:
        if (found := self._peek()) != ",":
            raise self._invalid(self.position, "a comma is missing" if found else "it ends too soon")
        self.position += 1
        self._peek()

    def _value(self) -> Any:
        while True:
            try:
                value, end = _LENIENT.raw_decode(self.text, self.position)
                break
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 20
                if not (is_cut and self._read_more()):
                    raise self._invalid(error.pos, error.msg.removesuffix(" starting at").lower()) from error
            except (RecursionError, ValueError) as error:
                raise Placed(f"{self.source.path}: {_too_deep(error)}") from error
        written, self.position = self.text[self.position : end], end
        with located(self.source.path):
            _check_storable(written)
            return _whole_characters(value) if "\\ud" in written or "\\uD" in written else value

    def _read_more(self) -> bool:
        unread = len(self.text) - self.position
        if not (more := self.reader.read(max(_CHUNK, unread))):
            return False
        self.line = self._line_at(self.position)
        self.text, self.position = self.source.without_nul(self.text[self.position :] + more, self.line), 0
        if unread > _CHUNK // 2:
            with located(self.source.path, f"line {self.line}"):
                if unread > limits.JSON_BYTES:
                    raise Refusal(f"It holds an object of over {limits.JSON_BYTES // limits.MB} MB. {_ONE_PER_LINE}")
                _check_size(self.text)
        return True

    def _line_at(self, position: int) -> int:
        return self.line + self.text.count("\n", 0, position)

    def _invalid(self, position: int, cause: str) -> Refusal:
        return Placed(f"{self.source.path}: It is not valid JSON at line {self._line_at(position)}: {cause}.")


_ONE_PER_LINE = "Save it as .jsonl, with one dialogue on each line."


def decode(text: str) -> Any:
    """NaN becomes null, and half of an emoji becomes U+FFFD."""
    _check_size(text)
    _check_storable(text)
    try:
        return msgspec.json.decode(text)
    except RecursionError as error:
        raise _too_deep(error) from error
    except (msgspec.DecodeError, UnicodeError) as error:
        with suppress(ValueError, RecursionError):
            return _whole_characters(_LENIENT.decode(text))
        cause = str(error).removeprefix("JSON is malformed: ").replace("Input data was truncated", "it ends too soon")
        raise Refusal(f"It is not valid JSON{_line_of(error, text)}: {cause}.") from error


def unwrapped(value: Any) -> Any:
    """A list or object that was stored as text, in JSON or as Python prints it. Any other value is left as it is."""
    if type(value) is not str or (text := value.strip())[:1] + text[-1:] not in ("[]", "{}"):
        return value
    with suppress(Refusal):
        return decode(text)
    if len(text) < limits.JSON_VALUES and "'" in text[:20]:
        with suppress(Refusal, ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return decode(json.dumps(ast.literal_eval(text)))
    return value


def _check_size(text: str) -> None:
    if len(text) > limits.JSON_VALUES and sum(map(text.count, ",[{")) > limits.JSON_VALUES:
        raise Refusal(f"It holds over {limits.JSON_VALUES:,} values in one piece. {_ONE_PER_LINE}")


def _check_storable(text: str) -> None:
    if "\\u0000" in text and _NUL.search(text):
        raise Refusal("It holds a NUL character (\\u0000), which can't be stored. Remove it.")


def _whole_characters(value: Any) -> Any:
    try:
        msgspec.json.encode(value)
    except UnicodeError:
        return _LENIENT.decode(_HALF_CHARACTER.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return value


def _too_deep(error: Exception) -> Refusal:
    if isinstance(error, RecursionError):
        return Refusal(f"It is nested more than {limits.NESTING} levels deep.")
    return Refusal("It holds a number of thousands of digits.")


def _line_of(error: Exception, text: str) -> str:
    byte = re.search(r"\(byte (\d+)\)", str(error))
    if not byte or "\n" not in text.strip():
        return ""
    return f" at line {len(text.encode()[: int(byte[1]) + 1].splitlines())}"


@contextmanager
def located(*places: str) -> Iterator[None]:
    """Puts the place in front of a refusal's cause."""
    try:
        yield
    except Refusal as refusal:
        separator = ", " if isinstance(refusal, Placed) else ": "
        raise Placed(f"{', '.join(filter(None, places))}{separator}{refusal}") from refusal


class Placed(Refusal):
    """Its message already starts with a place."""


@lru_cache(maxsize=1000)
def _keywords(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(keyword, names))


class Fields:
    """Takes known fields out of a JSON object, so that what is left can be kept as it is."""

    def __init__(self, value: Any, path: str) -> None:
        if not isinstance(value, dict):
            raise Placed(f"{path}: It should be an object, not {quoted(value)}.")
        self.rest: dict[str, Any] = value
        self.path = path
        self.keys = {keyword(key): key for key in reversed(value)}

    def has(self, *names: str) -> bool:
        return self._key(names) is not None

    def take(self, *names: str) -> Any:
        key = self._key(names)
        return None if key is None else self.rest.pop(key)

    def find(self, *names: str) -> str:
        """The key of the first that has a value. Parquet and SDKs write null for each field that a record lacks."""
        if _keywords(names).isdisjoint(self.keys):
            return ""
        for name in names:
            key = name if name in self.rest else self.keys.get(keyword(name))
            if key and self.rest.get(key) is not None:
                return key
        return ""

    def first(self, *names: str) -> Any:
        return self.rest.pop(key) if (key := self.find(*names)) else None

    def text(self, *names: str, required: bool = False) -> str:
        """Numbers count as text, since ids and short utterances get saved as numbers."""
        if required and not self.has(*names):
            raise Placed(f"{self.path}: It has no {names[0]!r}.")
        return self.as_text(self.take(*names), names[0])

    def text_if_any(self, *names: str) -> str:
        """For names that other programs use for other things, which then stay among the rest."""
        key = self._key(names)
        return self.rest.pop(key) if key and isinstance(self.rest[key], str) else ""

    def as_text(self, value: Any, name: str) -> str:
        if isinstance(value, bool | dict | list):
            raise Placed(f"{self.path}.{name}: It should be text, not {quoted(value)}.")
        return "" if value is None else str(value)

    def joined(self, name: str, separator: str, required: bool = False) -> str:
        """A list of texts as one, or a single text as it is."""
        if isinstance(self.rest.get(name), list):
            return separator.join([self.as_text(item, name) for item in self.rest.pop(name)]).strip()
        return self.text(name, required=required).strip()

    def number(self, *names: str, most: int) -> int | None:
        value = self.take(*names)
        if value is None or (type(value) is int and 0 <= value <= most):
            return value
        with located(self.path):
            return whole_number(value, names[0], most)

    def items(self, *names: str) -> list[Any]:
        value = self.take(*names)
        if value is not None and not isinstance(value, list):
            raise Placed(f"{self.path}.{names[0]}: It should be a list, not {quoted(value)}.")
        return value or []

    def objects(self, *names: str) -> Iterator["Fields"]:
        return (Fields(item, f"{self.path}.{names[0]}[{n}]") for n, item in enumerate(self.items(*names)))

    def part(self, name: str) -> "Fields":
        return Fields(self.take(name) or {}, f"{self.path}.{name}")

    def extra(self, defaults: dict[str, Any] | None = None) -> str | None:
        """What is left, less the fields that an export fills in with the same value anyway."""
        kept = {key: value for key, value in self.rest.items() if not defaults or defaults.get(key, ...) != value}
        try:
            return extra_json(kept)
        except Refusal as refusal:
            raise Placed(f"{self.path}: {refusal}") from refusal

    def _key(self, names: tuple[str, ...]) -> str | None:
        if _keywords(names).isdisjoint(self.keys):
            return None
        for name in names:
            if name in self.rest:
                return name
            if (key := self.keys.get(keyword(name))) in self.rest:
                return key
        return None
