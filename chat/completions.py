"""Reading an endpoint's answer, in the dialects of OpenAI, Azure, vLLM, llama.cpp and Ollama."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec

LONGEST_REPLY = 20_000
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_THOUGHT_TAG = re.compile(r"<(/?)(?:think|thinking|thought)>", re.IGNORECASE)
_FILTERED = re.compile(r"content_(filter|policy)|ResponsibleAIPolicy|invalid_prompt|content management policy")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long|maximum model length", re.IGNORECASE)


class Kind(StrEnum):
    TIMEOUT = "timeout"
    BUSY = "busy"
    EMPTY = "empty"
    ERROR = "error"
    UNUSABLE = "unusable"  # no request can get through: the address, the key or the quota is at fault
    REJECTED = "rejected"  # the endpoint found fault with this request
    FILTERED = "filtered"
    TOO_LONG = "too_long"
    CUT = "cut"


class Usage(NamedTuple):
    """Tokens as the endpoint counted them, and 0 where it didn't."""

    input: int = 0
    output: int = 0


class Reply(NamedTuple):
    text: str
    usage: Usage
    is_refusal: bool = False


class Failure(Exception):
    """The message is for researchers only. With `may_pass`, the same call may succeed after `wait` seconds."""

    def __init__(self, kind: str, message: str, *, may_pass: bool = False, wait: float = 0) -> None:
        super().__init__(message)
        self.kind, self.may_pass, self.wait, self.usage = kind, may_pass, wait, Usage()


class _Part(msgspec.Struct):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None  # OpenAI's models decline here, and leave the content null


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: Any = 0
    completion_tokens: Any = 0


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


def read_reply(body: bytes, key: str, *, sent: str, wants_json: bool) -> Reply:
    """Of HTTP 200. `sent` is the text of the request's messages."""
    try:
        completion = msgspec.json.decode(body, type=_Completion)
    except _UNREADABLE:
        cause = _complaint(body, key)[0] or "Check the endpoint."
        raise Failure(Kind.ERROR, f"The reply is not a chat completion. {cause}", may_pass=True) from None
    counts = msgspec.structs.astuple(completion.usage or _Usage())
    usage = Usage(*(count if isinstance(count, int) and 0 <= count < 10**9 else 0 for count in counts))
    choice = completion.choices[0] if completion.choices else _Choice()
    said, refusal = _texts(choice.message or _Message())
    # JSON from its first character has no thoughts before it, though it may quote their tags.
    if not (wants_json and _is_json(said)):
        said = without_thoughts(said)
    text = without_key(key, said.strip() or refusal).strip()
    if failure := _shortened(usage.input, sent) or _fault(choice.finish_reason, text):
        failure.usage = usage
        raise failure
    return Reply(text, usage, is_refusal=not said.strip())


def _texts(message: _Message) -> tuple[str, str]:
    """What it said, and how it declined. Parts of other types hold reasoning or pictures."""
    if not isinstance(message.content, list):
        return message.content or "", message.refusal or ""
    said = "".join(part.text or "" for part in message.content if part.type in ("text", "output_text"))
    return said, message.refusal or "".join(part.refusal or "" for part in message.content)


def _is_json(text: str) -> bool:
    try:
        return isinstance(msgspec.json.decode(text), dict)
    except _UNREADABLE:
        return False


def without_thoughts(text: str) -> str:
    """Some chat templates open the tag in the prompt, so a closing tag alone ends thoughts that began at the start."""
    first, *rest = _THOUGHT_TAG.split(text)
    kept, is_thinking = [first], False
    for slash, after in zip(rest[::2], rest[1::2], strict=True):
        if slash:
            if not is_thinking:
                kept.clear()
            kept.append(after)
        is_thinking = not slash
    return "".join(kept)


def _fault(finish_reason: str | None, text: str) -> Failure | None:
    if finish_reason == "content_filter":
        return Failure(Kind.FILTERED, "The endpoint's content filter stopped the reply.")
    if finish_reason in ("length", "max_tokens", "model_length"):
        advice = "Raise max_tokens in the parameters, or the server's context size."
        return Failure(Kind.CUT, f"The reply was cut off at the token limit. {advice}", may_pass=True)
    if finish_reason in ("abort", "error"):
        return Failure(Kind.ERROR, "The endpoint broke off its reply.", may_pass=True)
    if len(text) > LONGEST_REPLY:
        return Failure(
            Kind.ERROR, f"The reply has over {LONGEST_REPLY:,} characters. Set max_tokens in the parameters."
        )
    return None if text else Failure(Kind.EMPTY, "The reply was empty.", may_pass=True)


def _shortened(tokens_read: int, sent: str) -> Failure | None:
    """Ollama silently shortens a prompt that is past its context. Only its count of tokens gives that away."""
    if tokens_read < 1024:  # less than any context, so the count means something else
        return None
    # No tokenizer gets by with less than a token for a word, or for four Japanese characters.
    if tokens_read >= max(len(sent.split()), (len(sent.encode()) - len(sent)) // 8):
        return None
    return Failure(
        Kind.TOO_LONG, f"The endpoint read only {tokens_read:,} tokens of the prompt. Raise its context size."
    )


def read_error(status: int, headers: Mapping[str, str], body: bytes, key: str) -> Failure:
    """Of any other status. `headers` must ignore case."""
    if 300 <= status < 400:
        return Failure(Kind.UNUSABLE, f"The endpoint redirects (HTTP {status}). Give the address that it leads to.")
    if status in (401, 403):  # such a reply often quotes a part of the key
        return Failure(Kind.UNUSABLE, f"The endpoint refused the key (HTTP {status}).")
    complaint, codes = _complaint(body, key)
    message = f"The endpoint answered HTTP {status}. {complaint}".strip()
    if "insufficient_quota" in codes or status == 402:
        return Failure(Kind.UNUSABLE, f"The account's quota is used up. {message}")
    if status == 429:
        return Failure(Kind.BUSY, message, may_pass=True, wait=_wait(headers))
    if _FILTERED.search(f"{codes} {complaint}"):
        return Failure(Kind.FILTERED, message)
    if status == 413 or _TOO_LONG.search(f"{codes} {complaint}"):
        return Failure(Kind.TOO_LONG, message)
    if status in (408, 409) or status >= 500:
        return Failure(Kind.ERROR, message, may_pass=True, wait=_wait(headers))
    return Failure(Kind.REJECTED if status in (400, 422) else Kind.UNUSABLE, message)


def _complaint(body: bytes, key: str) -> tuple[str, str]:
    """Only an API error's message and codes, since the endpoint may be some other service whose pages are private."""
    try:
        error = msgspec.json.decode(body)
    except _UNREADABLE:
        return "", ""
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error
    fields = error if isinstance(error, dict) else {"message": error}
    message = next((text for name in ("message", "detail") if isinstance(text := fields.get(name), str)), "")
    return without_key(key, message)[:300], f"{fields.get('code')} {fields.get('type')}"


def _wait(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    try:
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0


def without_key(key: str, text: str) -> str:
    """A dummy such as `ollama`, `EMPTY` or `123` is a word that replies may use, so it goes only as a quoted header."""
    text = text.replace("\0", "")
    if len(key) < 6 or re.fullmatch(r"[A-Za-z-]{,12}", key):
        return text.replace(f"Bearer {key}", "Bearer [key]") if key else text
    return text.replace(key, "[key]")
