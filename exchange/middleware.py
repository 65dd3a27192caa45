from django.http import HttpRequest, HttpResponseBase, JsonResponse

from core.middleware import Handler
from exchange import limits
from exchange.files import TOO_LARGE

FORM_BYTES = limits.MB  # what a form adds to its file


def refuse_large_uploads(get_response: Handler) -> Handler:
    """By the declared length, since the CSRF check would spool the whole body to disk before any view ran."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and int(length[:20]) > limits.UPLOAD_BYTES + FORM_BYTES:
            return JsonResponse({"detail": TOO_LARGE}, status=413)
        return get_response(request)

    return respond
