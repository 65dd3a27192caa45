"""Release 0.1.0 kept a tool turn as its text, followed by a line of JSON for each call or result.

Its databases and its exports both hold such turns, so the migration and the readers of exports share this.
"""

import json
from typing import Any, NamedTuple

_RESULTS = ("tool_result", "function_call_output")
_CALLS = ("tool_use", "tool_call", "function_call")


class Unpacked(NamedTuple):
    speaker: str
    kind: str
    text: str
    calls: list[dict[str, Any]]


def unpack_tool_turn(text: str, extra: dict[str, Any]) -> Unpacked:
    lines = text.split("\n")
    parts: list[dict[str, Any]] = []
    while "tool_call_id" not in extra and lines and (found := _parts_in(lines[-1])) is not None:
        parts[:0] = found
        lines.pop()
    said = "\n".join(lines)
    if said == text and text:
        return Unpacked("system", "result", text, [])
    results = [part for part in parts if part.get("type") in _RESULTS]
    if not results:
        kind = "message" if said.strip() else "call" if parts else "result"
        return Unpacked("system", kind, said, [_call(part) for part in parts])
    if said.strip():
        answered = [
            {"id": it.get("tool_use_id", ""), "name": "", "arguments": "", "result": _result(it)} for it in results
        ]
        return Unpacked("user", "message", said, answered)
    return Unpacked("system", "result", "\n\n".join(map(_result, results)), [])


def _parts_in(line: str) -> list[dict[str, Any]] | None:
    if line == '"[]"':
        return []
    value = _decoded(_decoded(line))  # a list of calls may itself have been JSON text
    parts = value if isinstance(value, list) else [value]
    is_tool = (
        isinstance(it, dict)
        and (it.get("type") in (*_CALLS, *_RESULTS) or "function" in it or ("name" in it and it.keys() & {"arguments", "args"}))
        for it in parts
    )  # fmt: skip
    return parts if parts and all(is_tool) else None


def _call(part: dict[str, Any]) -> dict[str, Any]:
    call = part["function"] if isinstance(part.get("function"), dict) else part
    arguments: Any = next((call[key] for key in ("arguments", "input", "args") if call.get(key) is not None), {})
    return {"id": str(part.get("id") or ""), "name": str(call.get("name") or ""), "arguments": _decoded(arguments)}


def _result(part: dict[str, Any]) -> str:
    result = part.get("content", part.get("output", ""))
    if isinstance(result, list) and all(isinstance(it, dict) and isinstance(it.get("text"), str) for it in result):
        return "\n".join(it["text"] for it in result)
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def _decoded(value: Any) -> Any:
    """The value that JSON text stands for, if a database can store that."""
    try:
        decoded = json.loads(value)
        return value if b"\\u0000" in json.dumps(decoded, allow_nan=False, ensure_ascii=False).encode() else decoded
    except (TypeError, ValueError, RecursionError):
        return value
