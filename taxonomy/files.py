"""YAML as plain data that remembers its lines.

Every value is read as text, since YAML's own guesses would turn the answer `no` into false and the code `01` into 1.
"""

import re
from collections.abc import Container, Iterator
from itertools import chain
from typing import Any

import msgspec
import yaml
from msgspec.structs import fields

from core.errors import Refusal
from taxonomy.checks import Path, faults, holes, printable
from taxonomy.keys import without_keys
from taxonomy.models import BREAKDOWN, Version
from taxonomy.scheme import Category, Example, Flow, Header, Scheme
from taxonomy.sources import fingerprints_cited

MAX_DEPTH = 12
MAX_VALUES = 200_000
_SLIPS = {
    "\t": "Indent with spaces, not tabs.",
    "\xa0": "Replace the non-breaking spaces there with plain ones.",
    "\u3000": "Replace the full-width spaces there with plain ones.",
    "```": "Remove the ``` lines.",
}
_SWITCH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
MAX_FILE_BYTES = 4_000_000
_SWITCHES = {it.name for part in (Scheme, Category, Example, Flow) for it in fields(part) if it.type is bool}
_PLAIN_WORDS = {
    "Object missing required field": "Missing:",
    "Object contains unknown field": "Unknown key:",
    "`object | null`": "keys with values",
    "`object`": "keys with values",
    "`array`": "a list",
    "`str | null`": "text",
    "`str`": "text",
    "`bool`": "true or false",
    "`null`": "nothing",
}


class Document:
    def __init__(self, data: bytes, name: str, switches: Container[str]) -> None:
        """`switches` are the keys whose values are true or false."""
        self.name, self._switches = name, switches
        self.lines: dict[Path, int] = {}
        self._events: Iterator[Any] = yaml.parse(data, yaml.CBaseLoader)
        self.content: Any = None
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    if self.content is not None:
                        raise self._refusal(event, "A file holds one version, and a second one starts here.")
                    self.content = self._value(event, ())
        except yaml.MarkedYAMLError as error:
            raise Refusal(f"{name}, {_syntax_error(error, data)}") from error
        except yaml.reader.ReaderError as error:
            line = data.count(b"\n", 0, error.position) + 1
            raise Refusal(f"{name}, line {line}: Not UTF-8 text: {error.reason}. Save the file as UTF-8.") from error

    def refusal(self, path: Path, cause: str) -> Refusal:
        line = next((self.lines[path[:n]] for n in range(len(path), 0, -1) if path[:n] in self.lines), 1)
        steps = " › ".join(str(step + 1) if isinstance(step, int) else step[:50] for step in path)
        return Refusal(f"{self.name}, line {line}{f' ({steps})' if steps else ''}: {cause}")

    def _refusal(self, event: Any, cause: str) -> Refusal:
        return Refusal(f"{self.name}, line {event.start_mark.line + 1}: {cause}")

    def _value(self, event: Any, path: Path) -> Any:
        self.lines.setdefault(path, event.start_mark.line + 1)
        if len(path) > MAX_DEPTH:
            raise self._refusal(event, f"The file is nested more than {MAX_DEPTH} levels deep.")
        if len(self.lines) > MAX_VALUES:
            raise self._refusal(event, f"The file holds more than {MAX_VALUES:,} values.")
        if isinstance(event, yaml.AliasEvent):
            raise self._refusal(event, "Aliases (*name) are not read. Write the value out, in quotes if it is text.")
        if isinstance(event, yaml.ScalarEvent):
            if path[-1:] and path[-1] in self._switches:
                return _SWITCH_WORDS.get(event.value.lower(), event.value or None)
            return None if not event.style and event.value in ("", "~", "null") else event.value
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._value(item, (*path, index)) for index, item in enumerate(self._items())]
        mapping = {}
        for key in self._items():
            if not hasattr(key, "value"):
                raise self._refusal(key, "A key must be plain text.")
            if (here := (*path, key.value)) in self.lines:
                raise self._refusal(key, f"{key.value[:50]!r} was already given on line {self.lines[here]}.")
            self.lines[here] = key.start_mark.line + 1
            if (value := self._value(next(self._events), here)) is not None:
                mapping[key.value] = value
        return mapping

    def _items(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event


def _syntax_error(error: yaml.MarkedYAMLError, data: bytes) -> str:
    number = error.problem_mark.line if error.problem_mark else 0
    start = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
    nearby = b"".join(data.split(b"\n")[max(number - 1, 0) : number + 1])
    hint = next((hint for sign, hint in _SLIPS.items() if sign.encode() in nearby), "")
    return f"line {number + 1}: Not YAML: {error.problem}{start}. {hint}".strip()


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        # Outside double quotes, YAML would read these as line ends.
        style = '"' if any(end in text for end in "\x85\u2028\u2029") else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def dump(content: dict[str, Any]) -> bytes:
    return yaml.dump(content, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=110).encode()


def dump_version(version: Version) -> bytes:
    header = Header(
        taxonomy=version.taxonomy.name,
        version=str(version.number or "draft"),
        based_on=str(version.parent or ""),
        fingerprints=fingerprints_cited(version),
        note=version.note,
    )
    return dump_file(header, without_keys(version.scheme))


def dump_file(header: Header, scheme: Scheme) -> bytes:
    return dump(msgspec.to_builtins(header) | msgspec.to_builtins(scheme, order="deterministic"))


def file_name(version: Version, suffix: str = "yaml") -> str:
    return f"{version.taxonomy.name}-{version.number or 'draft'}.{suffix}"


def read_file(data: bytes, name: str, taxonomy: str = "") -> tuple[Header, Scheme]:
    """Refuses a bad file with the line and the cause. `taxonomy` is the name it is to have, if not its own."""
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(f"{name} is larger than {MAX_FILE_BYTES // 1_000_000} MB, the limit for a taxonomy file.")
    document = Document(data, name, _SWITCHES)
    content = document.content
    if not isinstance(content, dict):
        raise document.refusal((), "This is no taxonomy file. Export a version to see the format.")
    header = _convert(document, {key: content.pop(key) for key in Header.__struct_fields__ if key in content}, Header)
    header.note = printable(header.note)
    scheme = without_keys(_convert(document, content, Scheme))
    unfinished = () if header.version == "draft" else holes(scheme, (taxonomy or header.taxonomy) == BREAKDOWN)
    for problem in chain(faults(scheme), unfinished):
        raise document.refusal(*problem)
    return header, scheme


def _convert(document: Document, content: dict[str, Any], kind: Any) -> Any:
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$")
        path: Path = tuple(key or int(index) for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", where))
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause):
            path = (*path, unknown[1])
        for jargon, words in _PLAIN_WORDS.items():
            cause = cause.replace(jargon, words)
        hint = " Give a text by language, as in `en: Hello`." if cause.endswith("with values, got text") else ""
        raise document.refusal(path, f"{cause[:200]}.{hint}") from error
