"""The worker API's calls that come before the work."""

from typing import Any

import msgspec
from django.http import HttpRequest

from crowd import http
from crowd.actions import arrivals, consents
from crowd.http import TooMany, read_body, ticket_digest, worker_endpoint


class Decision(msgspec.Struct):
    agree: bool
    version: str | None = None


class Answers(msgspec.Struct):
    answers: dict[str, str]


@worker_endpoint
def join(request: HttpRequest) -> dict[str, Any]:
    if seconds := http.seconds_to_wait(request, "joins"):
        raise TooMany(seconds)
    joined = arrivals.join(read_body(request, arrivals.Arrival))
    return {"token": joined.token, "trusted": joined.is_trusted}


@worker_endpoint
def consent(request: HttpRequest) -> dict[str, Any]:
    digest, decision = ticket_digest(request), read_body(request, Decision)
    return consents.give_consent(digest, agree=decision.agree, version=decision.version)


@worker_endpoint
def questions(request: HttpRequest) -> dict[str, Any]:
    return consents.answer_questions(ticket_digest(request), read_body(request, Answers).answers)
