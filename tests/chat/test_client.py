"""One call to a system."""

import time
from email.utils import formatdate

import pytest

from chat.client import LARGEST_BODY, LONGEST_REPLY, Failure, ask
from chat.models import System
from tests.chat.standin import KEY, KEY_VARIABLE, StandIn, completion

TURNS = [{"speaker": "system", "text": "Hi."}, {"speaker": "user", "text": "こんにちは"}]


def system_at(url, **fields):
    return System(**{"url": url, "model": "m", "key_variable": KEY_VARIABLE} | fields)


def failure_of(system):
    with pytest.raises(Failure) as caught:
        ask(system, TURNS)
    return caught.value


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_the_request_is_a_chat_completion(endpoint, ending):
    system = system_at(endpoint.url + ending, prompt="Be brief.", parameters={"temperature": 0})
    assert ask(system, TURNS) == "Re: こんにちは"
    [request] = endpoint.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert request.body == {
        "model": "m",
        "temperature": 0,
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "assistant", "content": "Hi."},
            {"role": "user", "content": "こんにちは"},
        ],
    }


@pytest.mark.parametrize(
    ("status", "body", "kind", "may_pass", "words"),
    [
        (200, completion(None), "empty", True, "empty"),
        (200, {"choices": []}, "empty", True, "empty"),
        (200, b"<html>", "error", True, "not a chat completion"),
        (200, b" " * (LARGEST_BODY + 1), "error", False, "bytes"),
        (200, completion("x" * (LONGEST_REPLY + 1)), "error", False, "max_tokens"),
        (401, {"error": {"message": f"Wrong key {KEY[:12]}***"}}, "error", False, "refused the key"),
        (404, {"error": "No such model"}, "error", False, "No such model"),
        (429, [], "busy", True, "429"),
        (500, {"error": {"message": "x" * 285 + KEY}}, "error", True, "[key]"),
        (503, b"\xff", "error", True, "503"),
    ],
    ids=range(10),
)
def test_each_failure_is_named_without_the_key(endpoint, status, body, kind, may_pass, words):
    endpoint.script.append((status, {}, body))
    failure = failure_of(system_at(endpoint.url))
    assert (failure.kind, failure.may_pass) == (kind, may_pass)
    assert words in str(failure) and KEY[:8] not in str(failure)


def test_a_reply_is_storable_and_never_holds_the_key(endpoint):
    endpoint.script += [(200, {}, completion(f" a\0b {KEY}\n")), (200, {}, completion(None, refusal="I won't."))]
    assert [ask(system_at(endpoint.url), TURNS) for _ in range(2)] == ["ab [key]", "I won't."]


def test_retry_after_is_read_as_seconds_or_as_a_date(endpoint):
    for header, least, most in (("7", 7, 7), (formatdate(time.time() + 600, usegmt=True), 1, 600), ("nan", 0, 0)):
        endpoint.script.append((429, {"Retry-After": header}, {}))
        assert least <= failure_of(system_at(endpoint.url)).wait <= most


def test_a_redirect_is_not_followed(endpoint):
    with StandIn() as elsewhere:
        endpoint.script.append((307, {"Location": f"{elsewhere.url}/chat/completions"}, {}))
        assert "redirects" in str(failure_of(system_at(endpoint.url)))
        assert not elsewhere.requests


def test_a_slow_endpoint_times_out(endpoint):
    endpoint.seconds = 5
    failure = failure_of(system_at(endpoint.url, timeout=0.1))
    assert (failure.kind, failure.may_pass) == ("timeout", True)


def test_no_call_is_made_without_a_usable_key(endpoint, monkeypatch):
    monkeypatch.setenv("OTHER_SECRET", "hidden")
    monkeypatch.setenv(KEY_VARIABLE, "two\nlines")
    for variable in ("OTHER_SECRET", "HATAN_CHAT_KEY_UNSET", KEY_VARIABLE):
        message = str(failure_of(system_at(endpoint.url, key_variable=variable)))
        assert message.startswith(variable) and "lines" not in message
    assert not endpoint.requests
