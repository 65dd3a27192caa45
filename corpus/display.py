"""How a turn is shown, to workers and in the admin."""

import json
from decimal import Decimal
from html import escape
from typing import Any

import msgspec
from django.utils.text import Truncator

from core.markdown import LONGEST_REPLY, render_reply
from corpus.models import Turn

# With Decimal, so that a price of 1.10 stays 1.10.
_JSON_IN, _JSON_OUT = msgspec.json.Decoder(float_hook=Decimal), msgspec.json.Encoder(decimal_format="number")
_ONE_LINE = 80
LONG_TEXT = 400  # a prompt or an instruction that is longer starts folded
_RESULT_IN_AN_EXAMPLE = 400  # characters


def turn_html(speaker: str, text: str, kind: str = Turn.Kind.MESSAGE) -> str:
    """In a Markdown corpus. Empty for plain text, which is what a user types. A result's goes inside `<pre>`."""
    if kind == Turn.Kind.RESULT:
        return escape(_indented(text), quote=False)
    return render_reply(text) if speaker == Turn.Speaker.SYSTEM else ""


def turn_text(turn: Turn) -> str:
    """Where only text can be kept, as in a manual's example: what it says, and then a line for each call."""
    if turn.kind == Turn.Kind.RESULT:
        return f"Tool result: `{Truncator(' '.join(turn.text.split())).chars(_RESULT_IN_AN_EXAMPLE)}`"
    calls = [f"`{call.get('name')}({json.dumps(call.get('arguments'), ensure_ascii=False)})`" for call in turn.calls]
    return "\n".join(filter(None, [turn.text, *calls]))


def shown_calls(calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each argument as text. A call's id is left out, since its form tells which system made it."""
    return [
        {"name": call.get("name") or "", "arguments": _arguments(call.get("arguments"))}
        | ({"result": _indented(str(call["result"])) or call["result"]} if "result" in call else {})
        for call in calls
    ]


def tool_name(extra: Any) -> str:
    """Of a result, where its log gave one."""
    return str(extra.get("name") or "") if isinstance(extra, dict) else ""


def _indented(result: str) -> str:
    """A result that is JSON, with a line for each value and with escapes as their letters. Empty for any other."""
    if len(result) > LONGEST_REPLY or not result.startswith(("{", "[")):
        return ""
    try:
        text = msgspec.json.format(_JSON_OUT.encode(_JSON_IN.decode(result))).decode()
    except (msgspec.MsgspecError, RecursionError, ArithmeticError):
        return ""
    return text if len(text) <= 4 * LONGEST_REPLY else ""


def _arguments(arguments: Any) -> dict[str, str]:
    if isinstance(arguments, dict):
        return {name: _as_text(value) for name, value in arguments.items()}
    return {} if arguments in (None, "") else {"": _as_text(arguments)}


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    text = json.dumps(value, ensure_ascii=False)
    if isinstance(value, list) and len(text) > _ONE_LINE:
        return "\n".join(json.dumps(item, ensure_ascii=False) for item in value)
    return text
