from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse

from core.db import fetch


def healthz(request: HttpRequest) -> JsonResponse:
    """Asks only the database, since labelling goes on without Redis."""
    try:
        fetch("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "database unreachable"}, status=503)
    return JsonResponse({"status": "ok"})
