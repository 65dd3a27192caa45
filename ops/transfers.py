"""A large download or upload lasts as long as its client likes, so it must not hold one of the few web threads."""

import socket
import struct
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from queue import SimpleQueue
from typing import Any

from django.db import connections
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from core.middleware import Handler

MOST_AT_ONCE = 8  # in each web process. Each may hold a database connection.
STALLED_SECONDS = 300
_LARGE_BYTES = 128 * 1024  # less than this fits a socket's buffer
_thread = threading.local()


class WebThreads(Executor):
    """A pool that a thread can leave: another takes its place, and it ends when its request does."""

    def __init__(self, size: int) -> None:
        self._requests: SimpleQueue[tuple[Future, Callable[..., Any], tuple]] = SimpleQueue()
        self._transfers = threading.Semaphore(MOST_AT_ONCE)
        for _ in range(size):
            self._add_thread()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        future: Future = Future()
        self._requests.put((future, function, args))
        return future

    def leave(self) -> bool:
        """False where too many have left already."""
        if not self._transfers.acquire(blocking=False):
            return False
        _thread.pool = None
        self._add_thread()
        return True

    def _add_thread(self) -> None:
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        _thread.pool = self
        while _thread.pool:
            future, function, args = self._requests.get()
            try:
                future.set_result(function(*args))
            except BaseException as error:
                future.set_exception(error)
        self._transfers.release()
        connections.close_all()


def slow_transfers(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith(("/api/v1/work/", "/w/")):
            return get_response(request)
        if _is_large(request.META.get("CONTENT_LENGTH") or "0") and not _make_way(request):
            return _busy()
        response = get_response(request)
        length = response.get("Content-Length", "")
        is_long = _is_large(length) or (response.streaming and not length)
        # Any request but a GET has had its effect, and must be answered.
        if is_long and not _make_way(request) and request.method == "GET":
            response.close()
            return _busy()
        return response

    return respond


def _is_large(length: Any) -> bool:
    return str(length).isdecimal() and int(str(length)[:20]) > _LARGE_BYTES


def _make_way(request: HttpRequest) -> bool:
    if not (pool := getattr(_thread, "pool", None)):
        return True
    for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
        request.META["gunicorn.socket"].setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STALLED_SECONDS, 0))
    return pool.leave()


def _busy() -> JsonResponse:
    detail = "Too many large downloads and uploads are under way. Try again when one has ended."
    return JsonResponse({"detail": detail}, status=503, headers={"Retry-After": "10"})
