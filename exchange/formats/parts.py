"""A message's content, as OpenAI, Anthropic, Gemini, Bedrock, LangChain and OpenTelemetry divide it into parts."""

import re
from typing import Any

import msgspec

from exchange.formats.json_files import Placed, unwrapped
from exchange.records import quoted
from exchange.words import keyword

_TEXTS = ("text", "input_text", "output_text", "summary_text", "refusal")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning", "reasoning_text", "reasoning_content")
_CALLS = ("tool_use", "_call", "tool_call_chunk", "_approval_request")
_RESULTS = ("tool_result", "_output", "_response")
_UNSEEN = ("step_start", "cache_point", "thought_signature", "compaction", "token_budget", "mcp_tool_listing")
_MEDIA = ("image", "audio", "video", "document", "file")
# Gemini and Bedrock give a part no type, but one key that says what it is.
_TYPE_BY_KEY = {
    "functioncall": "function_call", "toolcall": "tool_call", "tooluse": "tool_use", "executablecode": "code_call",
    "functionresponse": "function_response", "toolresponse": "tool_response", "toolresult": "tool_result",
    "codeexecutionresult": "code_output", "reasoningcontent": "reasoning", "citationscontent": "text",
    "guardcontent": "text", "inlinedata": "file", "filedata": "file", "searchresult": "search_result",
    "cachepoint": "cache_point", "thoughtsignature": "thought_signature",
} | {kind: kind for kind in _MEDIA}  # fmt: skip
_ARGUMENTS = (
    "arguments", "args", "input", "parameters", "action", "actions", "operation", "queries", "code", "server_tool_call",
)  # fmt: skip
_OUTCOMES = ("content", "output", "outputs", "response", "result", "results", "server_tool_call_response", "error")
_THINKING = re.compile(r"\s*<(think|thinking|thought)>(.*?)(?:</\1>\s*|\Z)|([^`]*?)</think>[ \t]*\n\s*", re.DOTALL)


class Content:
    """What the user saw, and apart from it the calls, the results and the reasoning."""

    def __init__(self) -> None:
        self.text = ""
        self.calls: list[dict[str, Any]] = []
        self.results: list[dict[str, Any]] = []
        self.thoughts: list[str] = []
        self.citations: list[Any] = []
        self._gap = ""  # before the next text

    def add(self, content: Any, path: str) -> "Content":
        if isinstance(content, str):
            content = _parts_in(content)
        if isinstance(content, dict):
            is_part = _typed(content)[0] in (*_TEXTS, *_THOUGHTS) or "image" in str(content.get("type"))
            # Any other object is a structured reply.
            content = (
                content["parts"]
                if isinstance(content.get("parts"), list)
                else [content]
                if is_part
                else result_text(content)
            )
        if isinstance(content, list):
            # Anthropic cuts a sentence into parts wherever a citation starts or ends.
            is_cut = any(type(it) is dict and (it.get("citations") or "citationsContent" in it) for it in content)
            for number, part in enumerate(content):
                self._add_part(part, f"{path}[{number}]", is_cut)
        elif isinstance(content, bool):
            raise Placed(f"{path}: It should be text, not {content}.")
        elif content is not None:
            self.say(str(content))
        return self

    def say(self, text: str, *, runs_on: bool = False) -> None:
        if text:
            self.text += ("" if not self.text or (runs_on and self._gap == "\n") else self._gap) + text
            self._gap = "\n"

    def add_call(self, part: dict[str, Any], kind: str = "") -> None:
        call = read_call(part, kind)
        # OpenAI's built-in tools have their result in the call. A picture that was drawn is too long to keep.
        if outcome := next(filter(None, map(part.get, _OUTCOMES[1:])), None):
            call["result"] = "[image]" if kind == "image_generation_call" else result_text(outcome)
        # LangChain lists a call both in the content and beside it.
        if not (call["id"] and any(call["id"] == known["id"] for known in self.calls)):
            self.calls.append(call)
        self._gap = "\n\n"

    def _add_result(self, part: dict[str, Any]) -> None:
        outcome = next((part[key] for key in (*_OUTCOMES, "approve", "status") if part.get(key) is not None), "")
        name, call_id, text = _first(part, "name", "toolName"), _call_id(part), result_text(outcome)
        for call in self.calls:
            if "result" not in call and call["id"] in (call_id, "" if call_id else call["id"]):
                call["result"] = text
                return
        self.results.append({"id": call_id, "name": name, "arguments": "", "result": text})

    def _add_part(self, part: Any, path: str, is_cut: bool) -> None:
        if not isinstance(part, dict):
            if isinstance(part, list):
                raise Placed(f"{path}: It should be text or an object, not {quoted(part)}.")
            return self.say("" if part is None else str(part))
        kind, body = _typed(part)
        if not kind:
            raise Placed(f"{path}: It has neither 'text' nor 'type': {quoted(part)}.")
        if kind in _THOUGHTS:
            self.thoughts.append(plain_text(body))
        elif kind in _TEXTS:
            text = plain_text(body)
            is_spaced = "type" not in part and (text[:1].isspace() or self.text[-1:].isspace())
            self.say(text, runs_on=is_cut or is_spaced)
            self.citations += _readable(body.get("citations") or body.get("annotations") or [])
        elif kind.endswith(_CALLS):
            self.add_call(body, kind)
        elif kind.endswith(_RESULTS):
            self._add_result(body)
        elif kind.startswith("tool_"):  # Vercel's AI SDK names the tool in the type
            self.add_call(body["toolInvocation"] if isinstance(body.get("toolInvocation"), dict) else body, kind[5:])
        elif words := next((body[key] for key in ("text", "transcript") if isinstance(body.get(key), str)), ""):
            self.say(words)
        elif kind not in _UNSEEN:
            about = f"{kind} {_first(body, 'modality', 'mime_type', 'mimeType')}"
            self.say(f"[{next((it for it in _MEDIA if it in about), kind)}]")


def read_call(part: dict[str, Any], kind: str = "") -> dict[str, Any]:
    inner = part.get("function") or part.get("custom")
    inner = inner if isinstance(inner, dict) else part
    arguments: Any = next((inner[key] for key in _ARGUMENTS if inner.get(key) is not None), {})
    name = _first(inner, "name", "toolName", "tool_name", "tool_type", "toolType") or kind.removesuffix("_call")
    return {"id": _call_id(part), "name": name, "arguments": unwrapped(arguments)}


def _typed(part: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    if kind := _first(part, "type", "content_type"):
        return kind.replace("-", "_"), part
    if part.get("text") is not None or part.get("refusal") is not None:
        return "reasoning" if part.get("thought") else "text", part
    kinds = [(_TYPE_BY_KEY.get(keyword(key), ""), value) for key, value in part.items() if value is not None]
    kind, body = max(kinds, key=lambda it: (bool(it[0]), isinstance(it[1], dict)), default=("cache_point", {}))
    return kind, body if isinstance(body, dict) else {}


def _parts_in(text: str) -> Any:
    """Parts that were stored as JSON text. Any other JSON is what someone wrote."""
    if not text.startswith(("[{", "[\n")) or not isinstance(parts := unwrapped(text), list) or not parts:
        return text
    kinds = [part.get("type") if isinstance(part, dict) else None for part in parts]
    known = (*_TEXTS, *_THOUGHTS, "tool_use", "tool_result", "image", "image_url")
    return parts if all(kind in known for kind in kinds) else text


def plain_text(value: Any) -> str:
    """The text in a part, however deep its maker put it."""
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(plain_text, value)))
    if isinstance(value, dict):
        keys = ("text", "refusal", "thinking", "reasoning", "reasoningText", "content", "summary", "value", "parts")
        return next(filter(None, (plain_text(value.get(key)) for key in keys)), "")
    return "" if value is None else str(value)


def result_text(outcome: Any) -> str:
    """Text stays as it is, a picture leaves a mark, and anything else is JSON."""
    if isinstance(outcome, str) or outcome is None:
        return outcome or ""
    if isinstance(outcome, list) and outcome and all(isinstance(it, dict) for it in outcome):
        texts = [_result_part(part) for part in outcome]
        if None not in texts:
            return "\n".join(filter(None, texts))
    if isinstance(outcome, dict) and outcome.get("type") == "computer_screenshot":
        return "[image]"
    return msgspec.json.encode(_readable(outcome)).decode()


def _result_part(part: dict[str, Any]) -> str | None:
    keys = {key for key, value in part.items() if value is not None} - {
        "cache_control",
        "citations",
        "annotations",
        "uuid",
    }
    if "text" in keys and keys <= {"type", "text"} and isinstance(part["text"], str):
        return part["text"]
    if keys == {"json"}:
        return result_text(part["json"])
    return "[image]" if keys == {"image"} or part.get("type") in ("image", "image_url", "input_image") else None


def _readable(value: Any) -> Any:
    """Without what only the provider can decrypt."""
    if isinstance(value, list):
        return [_readable(item) for item in value]
    if isinstance(value, dict):
        return {key: _readable(it) for key, it in value.items() if not key.startswith("encrypted_")}
    return value


def _call_id(part: dict[str, Any]) -> str:
    return _first(part, "call_id", "tool_use_id", "toolUseId", "tool_call_id", "toolCallId", "id")


def _first(part: dict[str, Any], *keys: str) -> str:
    for key in keys:
        if part.get(key):
            return str(part[key])
    return ""


def split_thinking(text: str) -> tuple[str, str]:
    """The reply, and the reasoning that came before it. Some servers leave out the opening tag."""
    if ("</think>" in text or "<th" in text[:50]) and (found := _THINKING.match(text)):
        return text[found.end() :], (found[2] or found[3] or "").strip()
    return text, ""
