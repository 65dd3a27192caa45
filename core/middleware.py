"""Requests that no view should get, and failures that no view can mend."""

import errno
import logging
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.deprecation import MiddlewareMixin

Handler = Callable[[HttpRequest], HttpResponseBase]
logger = logging.getLogger(__name__)


def under_a_path(get_response: Handler) -> Handler:
    """Where HATAN_URL has a path, a proxy may pass it on or take it off."""
    if not (prefix := settings.FORCE_SCRIPT_NAME):
        raise MiddlewareNotUsed

    def respond(request: HttpRequest) -> HttpResponseBase:
        if f"{request.path_info}/".startswith(f"{prefix}/"):
            request.path_info = request.path_info.removeprefix(prefix) or "/"
            request.path = prefix + request.path_info
        return get_response(request)

    return respond


def refuse_nul(get_response: Handler) -> Handler:
    """Postgres can't compare text with NUL in it, so no view is given one in its path or query."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse({"detail": "An address can't hold the character NUL."}, status=400)
        return get_response(request)

    return respond


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "There is no space left on the server's disk."
        elif isinstance(error, OperationalError | InterfaceError):
            cause = "The database can't be reached, or its disk has no space left."
        else:
            return None
        logger.error("%s %s", cause, error)
        message = f"{cause} Try again when that is mended."
        if request.path_info.startswith("/api/"):
            return JsonResponse({"detail": message}, status=503, headers={"Retry-After": "2"})
        return HttpResponse(message, "text/plain; charset=utf-8", status=503)
