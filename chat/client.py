"""One call to an OpenAI-compatible endpoint. The key goes into the request's header, and nowhere else."""

import os
import re
import ssl
import time
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import msgspec
from django.db import connection

from chat.models import System
from chat.validators import KEY_PREFIX
from corpus.models import Turn

LARGEST_BODY = 1_000_000
LONGEST_REPLY = 20_000
_ROLES = {Turn.Speaker.USER.value: "user", Turn.Speaker.SYSTEM.value: "assistant"}


class Failure(Exception):
    """The worker is told its `kind`: timeout, busy, empty, error or limit. The message is for researchers."""

    def __init__(self, kind: str, message: str, *, may_pass: bool = False, wait: float = 0) -> None:
        super().__init__(message)
        self.kind, self.may_pass, self.wait = kind, may_pass, wait


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None  # OpenAI's models decline here, and leave the content null


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def ask(system: System, turns: list[dict[str, str]]) -> str:
    """The system's reply to `turns`, or a `Failure`."""
    key = _key(system)
    messages = [{"role": "system", "content": system.prompt}] if system.prompt else []
    messages += [{"role": _ROLES[turn["speaker"]], "content": turn["text"]} for turn in turns]
    status, retry_after, body = _post(system, key, system.parameters | {"model": system.model, "messages": messages})
    if status != 200:
        raise _refusal(status, retry_after, _without(key, _complaint(body))[:300])
    try:
        choices = msgspec.json.decode(body, type=_Completion).choices
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Failure("error", "The reply is not a chat completion. Check the endpoint.", may_pass=True) from None
    said = (choices[0].message.content or choices[0].message.refusal or "") if choices else ""
    if len(said) > LONGEST_REPLY:
        raise Failure("error", f"The reply has over {LONGEST_REPLY:,} characters. Set max_tokens in the parameters.")
    if not (text := _without(key, said).strip()):
        raise Failure("empty", "The reply was empty.", may_pass=True)
    return text


def release_connection() -> None:
    """Dozens of threads wait at once, which is more connections than a database should have to keep."""
    if not connection.in_atomic_block:
        connection.close()


def _key(system: System) -> str:
    if not system.key_variable:
        return ""
    key = os.environ.get(system.key_variable, "").strip() if system.key_variable.startswith(KEY_PREFIX) else ""
    if not key:
        raise Failure("error", f"{system.key_variable} is not set where the background workers run.")
    if not re.fullmatch(r"[!-~]+", key):
        raise Failure("error", f"{system.key_variable} holds a space or another character that no key has.")
    return key


def _post(system: System, key: str, request: dict[str, Any]) -> tuple[int, str, bytes]:
    import httpx

    parts = urlsplit(system.url)
    url = parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions").geturl()
    # Uncompressed, so that the cap on the body holds. Redirects are not followed, so the key goes to no other host.
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {key}"} if key else {})
    too_slow = Failure("timeout", f"No reply came within {system.timeout} s.", may_pass=True)
    deadline, body = time.monotonic() + system.timeout, bytearray()
    try:
        with httpx.stream("POST", url, json=request, headers=headers, timeout=system.timeout, verify=_tls()) as reply:
            for chunk in reply.iter_raw():
                body += chunk
                if len(body) > LARGEST_BODY:
                    raise Failure("error", f"The reply is over {LARGEST_BODY:,} bytes.")
                if time.monotonic() > deadline:
                    raise too_slow
            return reply.status_code, reply.headers.get("Retry-After", ""), bytes(body)
    except httpx.TimeoutException:
        raise too_slow from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        cause = _without(key, str(error))[:300]
        raise Failure("error", f"The endpoint can't be reached: {cause}", may_pass=True) from None


@cache
def _tls() -> ssl.SSLContext:
    """Loading the certificates costs more than all the rest of a call."""
    import httpx

    return httpx.create_ssl_context()


def _refusal(status: int, retry_after: str, complaint: str) -> Failure:
    if status in (401, 403):  # such a reply often quotes a part of the key
        return Failure("error", f"The endpoint refused the key (HTTP {status}).")
    if 300 <= status < 400:
        return Failure("error", f"The endpoint redirects (HTTP {status}). Give the address that it leads to.")
    message = f"The endpoint answered HTTP {status}. {complaint}".strip()
    may_pass = status in (408, 409, 429) or status >= 500
    return Failure("busy" if status == 429 else "error", message, may_pass=may_pass, wait=_seconds(retry_after))


def _complaint(body: bytes) -> str:
    """Only the message of an API's error, since the endpoint may be some other service whose pages are private."""
    try:
        error = msgspec.json.decode(body)["error"]
        message = error if isinstance(error, str) else error["message"]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, LookupError, TypeError):
        return ""
    return message if isinstance(message, str) else ""


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0


def _without(key: str, text: str) -> str:
    storable = text.replace("\0", "")
    return storable.replace(key, "[key]") if key else storable
