"""The one client of OpenAI-compatible endpoints. The key goes into the request's headers, and nowhere else."""

import os
import re
import ssl
import time
from collections import deque
from functools import cache
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

import msgspec
from django.db import connection

from chat.completions import Failure, Kind, Reply, read_error, read_reply, without_key
from chat.models import KeyTie, System
from chat.validators import KEY_PREFIX, origin_of
from corpus.models import Turn

if TYPE_CHECKING:
    import httpx

__all__ = ["Client", "Failure", "Kind", "Reply", "ask"]

LARGEST_BODY = 1_000_000
_ROLES = {Turn.Speaker.USER.value: "user", Turn.Speaker.SYSTEM.value: "assistant"}


def ask(system: System, turns: list[dict[str, str]]) -> str:
    """The system's reply in a chat, under its own prompt, or a `Failure`."""
    messages = [{"role": "system", "content": system.prompt}] if system.prompt else []
    messages += [{"role": _ROLES[turn["speaker"]], "content": turn["text"]} for turn in turns]
    with Client(system) as client:
        return client.complete(messages).text


class Client:
    """Calls one system, from any number of threads, and keeps its connections open between calls."""

    def __init__(self, system: System) -> None:
        self.system, self._key = system, _key(system)
        self._takes_schemas: bool | None = None  # until a call has shown it
        # A session for each call at once, since one shared pool searches all its connections on every request.
        self._idle: deque[httpx.Client] = deque()
        parts = urlsplit(system.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._url = parts._replace(path=path).geturl()
        # Uncompressed, so that the cap on the body holds.
        self._headers = {"Accept-Encoding": "identity", "Content-Type": "application/json"}
        if self._key:
            self._headers["Authorization"] = f"Bearer {self._key}"
            if parts.query or path.startswith("/openai/") or ".azure" in parts.netloc:
                self._headers["api-key"] = self._key
        # Dozens of threads wait at once, which is more connections than a database should have to keep.
        if not connection.in_atomic_block:
            connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        while self._idle:
            self._idle.pop().close()

    def complete(self, messages: list[dict[str, str]], *, schema: dict[str, Any] | None = None) -> Reply:
        """Makes exactly one call. An endpoint that rejects the JSON `schema` is asked without it from then on."""
        request = self.system.parameters | {"model": self.system.model, "messages": messages}
        sends_schema = schema is not None and self._takes_schemas is not False and "response_format" not in request
        if sends_schema:
            shape = {"name": "answer", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        status, headers, body = self._post(msgspec.json.encode(request))
        if status == 200:
            if sends_schema:
                self._takes_schemas = True
            sent = " ".join(message["content"] for message in messages)
            return read_reply(body, self._key, sent=sent, wants_json=schema is not None)
        failure = read_error(status, headers, body, self._key)
        may_be_the_schema = failure.kind == Kind.REJECTED or re.search("response_format|json_schema", str(failure))
        if sends_schema and may_be_the_schema and not self._takes_schemas:
            self._takes_schemas, failure.may_pass = False, True
        raise failure

    def _post(self, request: bytes) -> tuple[int, "httpx.Headers", bytes]:
        import httpx

        seconds = self.system.timeout
        try:
            session = self._idle.pop()
        except IndexError:
            session = httpx.Client(verify=_tls(), timeout=seconds, follow_redirects=False)  # or the key would follow
        too_slow = Failure(Kind.TIMEOUT, f"No reply came within {seconds} s.", may_pass=True)
        deadline, body = time.monotonic() + seconds, bytearray()
        try:
            with session.stream("POST", self._url, content=request, headers=self._headers) as reply:
                for chunk in reply.iter_raw():
                    body += chunk
                    if len(body) > LARGEST_BODY:
                        raise Failure(Kind.ERROR, f"The reply is over {LARGEST_BODY:,} bytes.")
                    if time.monotonic() > deadline:
                        raise too_slow
                return reply.status_code, reply.headers, bytes(body)
        except httpx.TimeoutException:
            raise too_slow from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            kind = Kind.UNUSABLE if isinstance(error, httpx.ConnectError) else Kind.ERROR
            cause = without_key(self._key, str(error))[:300]
            raise Failure(kind, f"The endpoint can't be reached: {cause}", may_pass=True) from None
        finally:
            self._idle.append(session)


def _key(system: System) -> str:
    if not (variable := system.key_variable):
        return ""
    key = os.environ.get(variable, "").strip() if variable.startswith(KEY_PREFIX) else ""
    if not key:
        raise Failure(Kind.UNUSABLE, f"{variable} is not set where the calls are made.")
    if not re.fullmatch(r"[!-~]+", key):
        raise Failure(Kind.UNUSABLE, f"{variable} holds a space or another character that no key has.")
    if complaint := KeyTie.objects.complaint(variable, origin_of(system.url)):
        raise Failure(Kind.UNUSABLE, complaint)
    return key


@cache
def _tls() -> ssl.SSLContext:
    """Loading the certificates costs more than all the rest of a call."""
    import httpx

    return httpx.create_ssl_context()
