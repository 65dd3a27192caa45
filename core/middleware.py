"""Requests that no view should get, and failures that no view can mend."""

import errno
import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.deprecation import MiddlewareMixin

Handler = Callable[[HttpRequest], HttpResponseBase]
logger = logging.getLogger(__name__)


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
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": message}, status=503, headers={"Retry-After": "2"})
        return HttpResponse(message, "text/plain; charset=utf-8", status=503)
