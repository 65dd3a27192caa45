"""The guard and the frame of admin pages that are plain views."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from access.models import can_change
from core.errors import NotFound, Refusal

View = Callable[..., HttpResponseBase]


def admin_page(view: View) -> View:
    """Readers may GET it and researchers may POST. A refused POST goes back to the page it came from."""
    return _guarded(view, for_readers=True)


def researcher_page(view: View) -> View:
    """As `admin_page`, but closed to readers: for forms, join links and personal data."""
    return _guarded(view, for_readers=False)


def changes_nothing(view: View) -> View:
    """For a view whose POST only reads, so that a reload runs it again. It goes above the view's guard."""
    view.changes_nothing = True  # type: ignore[attr-defined]
    return view


def render_page(
    request: HttpRequest, template: str, title: str, context: dict[str, Any] | None = None, status: int = 200
) -> HttpResponse:
    """The template extends admin/page.html."""
    frame = admin.site.each_context(request) | {
        "title": title,
        "content_title": title,
        "can_change": can_change(request.user),
    }
    return render(request, template, frame | (context or {}), status=status)


def _guarded(view: View, for_readers: bool) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> Any:
        reading = request.method in ("GET", "HEAD")
        if not (reading and for_readers) and not can_change(request.user):
            raise PermissionDenied
        try:
            return view(request, **kwargs)
        except NotFound as missing:
            raise Http404(str(missing)) from missing
        except Refusal as refusal:
            back = request.headers.get("Referer", "")
            if reading or not url_has_allowed_host_and_scheme(back, request.get_host()):
                return render_page(request, "admin/refused.html", "Not done", {"reason": str(refusal)}, status=400)
            messages.error(request, str(refusal))
            return redirect(back)

    return admin.site.admin_view(checked)
