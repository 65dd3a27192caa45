"""The frame of the worker API's views. They are plain Django, since DRF would take a quarter of the loop's time."""

import logging
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import msgspec
from django.core.cache.backends.locmem import LocMemCache
from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import resolve
from django.views.decorators.csrf import csrf_exempt

from access.addresses import client_address
from access.models import digest_of
from core.errors import NotFound, Refusal
from core.middleware import Handler

logger = logging.getLogger(__name__)
Body = TypeVar("Body")
WINDOW_SECONDS = 60
# Three times a crowd of 500 behind one address, even if all of them reach the same process.
MOST = {"joins": 1500, "refusals": 600}
counts = LocMemCache("crowd-limits", {"TIMEOUT": 2 * WINDOW_SECONDS, "OPTIONS": {"MAX_ENTRIES": 50_000}})


class Denial(Refusal):
    """A refusal that a worker may meet through no fault of the client. The page translates it by its `reason`."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class DeadLink(Denial, NotFound):
    pass


class UnknownTicket(Denial):
    def __init__(self) -> None:
        super().__init__("unknown_token", "This token is not valid. Join again.")


class TooMany(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds


class Unavailable(Exception):
    """A service that the request needs is down. The worker is told to try again."""


def straight_to_worker_views(get_response: Handler) -> Handler:
    """Middleware that passes by the rest, which is for cookies and pages and would take a tenth of the loop's time."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/api/v1/work/"):
            return get_response(request)
        match = resolve(request.path_info)
        return match.func(request, **match.kwargs)

    return respond


def worker_endpoint(view: Callable[..., Any]) -> Callable[..., HttpResponse]:
    """POST only. What the view returns is the JSON reply, and a `Refusal` becomes a 4xx with its message."""

    @csrf_exempt  # it reads no cookie
    @wraps(view)
    def respond(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return _json({"detail": "Use POST."}, 405, Allow="POST")
        try:
            return _json(view(request, **kwargs), 200)
        except TooMany as flood:
            return _slow_down(flood.seconds)
        except Refusal as refusal:
            if seconds := seconds_to_wait(request, "refusals"):
                return _slow_down(seconds)
            status = 401 if isinstance(refusal, UnknownTicket) else 404 if isinstance(refusal, NotFound) else 400
            reason = {"reason": refusal.reason} if isinstance(refusal, Denial) else {}
            return _json({"detail": str(refusal)} | reason, status)
        except (OperationalError, InterfaceError, Unavailable) as outage:
            logger.error("A worker was told to try again: %s", outage)
            return _json({"detail": "Not saved yet. Send it again."}, 503, **{"Retry-After": "2"})

    return respond


def ticket_digest(request: HttpRequest) -> str:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer":
        raise UnknownTicket
    return digest_of(token.strip())


def read_body(request: HttpRequest, shape: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.body, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, RequestDataTooBig) as error:
        raise Refusal(f"The request can't be read: {error}") from error


def _slow_down(seconds: int) -> HttpResponse:
    detail = f"Too many requests from your address. Try again in {seconds} seconds."
    return _json({"detail": detail, "reason": "too_many"}, 429, **{"Retry-After": str(seconds)})


def _json(data: Any, status: int, **headers: str) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(data), "application/json", status, headers=headers)


def seconds_to_wait(request: HttpRequest, what: str) -> int:
    """Counts one more of `what`. Returns 0 while the address is within its limit."""
    window, elapsed = divmod(int(time.time()), WINDOW_SECONDS)
    key = f"{what}:{window}:{hash(client_address(request))}"
    counts.add(key, 0)
    return WINDOW_SECONDS - elapsed if counts.incr(key) > MOST[what] else 0
