"""The reply in a model's response, as each API wraps it."""

from typing import Any

from exchange.formats.json_files import unwrapped
from exchange.formats.messages import is_message
from exchange.formats.reading import Reading
from exchange.formats.traces import OUTPUT
from exchange.mapping import Unmapped
from exchange.records import quoted

# Where the reply is, or the next wrapper around it. What is left of a wrapper is kept as the dialogue's fields.
_INSIDE = (
    "choices", "candidates", "generations", "output", "messages", "message", "body", "outputBodyJson", "response",
    "output_text", "answer", "reply", "completion", "content", "text",
)  # fmt: skip
_ALTERNATIVES = ("choices", "candidates", "generations")
_FAILURES = ("error", "promptFeedback", "prompt_feedback", "finishReason", "finish_reason")


def take_reply(holder: dict[str, Any], key: str, path: str, reading: Reading) -> list[Any]:
    """Takes the reply's messages out of `holder[key]`. A request that failed has none."""
    written, path = holder.pop(key), f"{path}.{key}"
    value = unwrapped(written)
    if key == "content" and not isinstance(written, dict):
        return [{"role": "assistant", "content": written}]
    if isinstance(written, str) and not _is_wrapper(value):
        return [{"role": "assistant", "content": written}]
    if isinstance(value, list) and value and (key in _ALTERNATIVES or (key == OUTPUT and _are_choices(value))):
        first, *others = value[0] if isinstance(value[0], list) and value[0] else value
        if others:
            holder["other_choices"] = others
            reading.note("Where a response has several choices, the first is the reply. The rest are kept as a field.")
        value = first
    if isinstance(value, list):
        if all(map(is_message, value)):
            return value
        if any(isinstance(it, dict) and it.keys() & {*_ALTERNATIVES, "delta"} for it in value):
            raise Unmapped(f"{path}: It is the chunks of a streamed response. Join them, or name the whole reply.")
        return [{"role": "assistant", "content": value}]
    if not isinstance(value, dict):
        return [] if value is None else [{"role": "assistant", "content": str(value)}]
    if key in _ALTERNATIVES and isinstance(value.get("content"), dict):  # Gemini's candidate
        holder[key] = value
        return [{"role": "model", "parts": []} | value.pop("content")]
    if is_message(value) and not isinstance(value.get("message"), dict):
        if "usage" in value:  # Anthropic's response is the message itself, with its model and its costs
            holder[key] = value
            return [{name: value.pop(name, None) for name in ("role", "content")}]
        return [value]
    if key == "message" or "tool_calls" in value:
        return [{"role": "assistant"} | value]
    holder[key] = value
    if inside := next((name for name in _INSIDE if value.get(name) is not None), None):
        return take_reply(value, inside, path, reading)
    if not value or any(map(value.get, _FAILURES)):
        return []
    raise Unmapped(f"{path}: There is no reply in {quoted(value)}.")


def _are_choices(messages: list[Any]) -> bool:
    """A model's span has a message for each choice. An agent's may list its steps, with its tools' results."""
    return len(messages) > 1 and all(isinstance(it, dict) and it.get("role") == "assistant" for it in messages)


def _is_wrapper(value: Any) -> bool:
    """A reply may itself be JSON, so only an API's own shapes are opened."""
    if isinstance(value, list):
        return bool(value) and all(isinstance(it, dict) and is_message(it) for it in value)
    return isinstance(value, dict) and bool(
        value.keys() & {*_ALTERNATIVES, "stopReason"}
        or value.get("object") == "response"
        or value.get("role") in ("assistant", "model")
        or value.get("type") == "ai"
        or _is_wrapper(value.get("messages"))
    )
