"""What every admin form gets: sending it twice acts once, and what was typed survives an expired sign-in.

Django masks the CSRF token anew on each page that it renders. So the same token with the same values is the same
form again, from a double click or a reload, and it gets the first reply. That may show a password which is stored
nowhere else, so it is kept encrypted, and only for minutes.
"""

import base64
import hashlib
import time
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import msgspec
from django.conf import settings
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase, SimpleCookie
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from access.models import SentForm
from access.pages import render_page
from core.middleware import Handler

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

REPLY_KEPT = timedelta(minutes=10)
FORM_REMEMBERED = timedelta(days=2)
# A new password ends the session, so the second click of a pair can't show who is sending it.
_DOUBLE_CLICK = timedelta(seconds=10)
_WAIT_SECONDS = 60
_TOKEN, _SIGN_IN = "csrfmiddlewaretoken", "sign_in"


class FormGuard(MiddlewareMixin):
    """Comes after the CSRF check, so it sees only forms from Hatan's own pages."""

    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponseBase | None:
        if not _is_admin_form(request):
            return None
        sign_in = _take_sign_in(request)
        key = _key(request)
        digest = hashlib.sha256(key).hexdigest()
        earlier = SentForm.objects.filter(digest=digest).first()
        is_second_click = earlier and timezone.now() - (earlier.answered_at or earlier.sent_at) < _DOUBLE_CLICK
        if earlier and is_second_click and (reply := _first_reply(request, earlier, key, with_cookies=True)):
            return reply
        if sign_in and sign_in.is_valid():
            login(request, sign_in.get_user())
        if not (isinstance(request.user, User) and request.user.is_staff):
            return None if request.FILES else _offer_again(request, has_failed=sign_in is not None)
        if getattr(view, "changes_nothing", False):
            return None
        while True:
            form, is_new = SentForm.objects.get_or_create(digest=digest, defaults={"user": request.user})
            if is_new:
                request.sent_form = form, key  # type: ignore[attr-defined]
                return None
            if reply := _first_reply(request, form, key, with_cookies=form.answered_at is None):
                return reply


def keep_replies(get_response: Handler) -> Handler:
    """Comes before the sessions and messages, so that a kept reply has their cookies."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        form, key = getattr(request, "sent_form", (None, b""))
        if form is None:
            return response
        own, now = SentForm.objects.filter(pk=form.pk), timezone.now()
        # A refused form may work later, and a file is asked for again on purpose.
        if isinstance(response, HttpResponse) and response.status_code < 400 and "Content-Disposition" not in response:
            reply = (response.status_code, dict(response.headers), response.cookies.output(header=""), response.content)
            own.update(answered_at=now, reply=_cipher(key).encrypt(msgspec.msgpack.encode(reply)).decode())
        else:
            own.delete()
        _forget_old_forms(now)
        return response

    return respond


def _forget_old_forms(now: datetime) -> None:
    SentForm.objects.filter(sent_at__lt=now - FORM_REMEMBERED).delete()
    SentForm.objects.filter(answered_at__lt=now - REPLY_KEPT).exclude(reply="").update(reply="")


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's CSRF_FAILURE_VIEW. Signing in again in another tab outdates every open form."""
    own = {f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS}
    if request.headers.get("Origin") in own and _is_admin_form(request) and not request.FILES:
        _take_sign_in(request)
        return _offer_again(request)
    return render(request, "403_csrf.html", status=403)


def _is_admin_form(request: HttpRequest) -> bool:
    """A script's own requests send the token as a header, and may well repeat themselves."""
    if request.method != "POST" or not request.path_info.startswith("/admin/") or "X-CSRFToken" in request.headers:
        return False
    is_of_sessions = request.path_info in ("/admin/login/", "/admin/logout/")
    return not is_of_sessions and len(request.POST.get(_TOKEN, "")) == CSRF_TOKEN_LENGTH


def _take_sign_in(request: HttpRequest) -> AdminAuthenticationForm | None:
    """Leaves the form's own values in the request."""
    names = [name for name in request.POST if name.startswith(f"{_SIGN_IN}-")]
    if not names:
        return None
    values = request.POST.copy()
    typed = {name: values.pop(name)[-1] for name in names}
    request.POST = values  # type: ignore[assignment]
    return AdminAuthenticationForm(request, typed, prefix=_SIGN_IN)


def _offer_again(request: HttpRequest, *, has_failed: bool = False) -> HttpResponse:
    values = [(name, value) for name, values in request.POST.lists() if name != _TOKEN for value in values]
    kept = [(name, value) for name, value in values if "password" not in name]
    response = render(request, "access/send_again.html", {"values": kept, "has_failed": has_failed}, status=403)
    add_never_cache_headers(response)
    return response


def _key(request: HttpRequest) -> bytes:
    files = [(name, file.name, file.size) for name, files in request.FILES.lists() for file in files]
    sent = (request.get_full_path(), sorted(request.POST.lists()), files)
    return hashlib.sha256(msgspec.msgpack.encode(sent)).digest()


def _cipher(key: bytes) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(key))


def _first_reply(request: HttpRequest, form: SentForm, key: bytes, *, with_cookies: bool) -> HttpResponseBase | None:
    """None if the first was refused. `with_cookies` is for a browser that dropped the first reply for this one."""
    give_up = time.monotonic() + _WAIT_SECONDS
    while form.answered_at is None and timezone.now() - form.sent_at < REPLY_KEPT and time.monotonic() < give_up:
        time.sleep(0.05)
        if not (found := SentForm.objects.filter(pk=form.pk).first()):
            return None
        form = found
    is_recent = form.reply and form.answered_at and timezone.now() - form.answered_at < REPLY_KEPT
    if not is_recent or not (with_cookies or form.user_id == request.user.pk):
        reason = "This form was sent before, so nothing was done again. To do it once more, open its page anew."
        return render_page(request, "admin/refused.html", "Already sent", {"reason": reason}, status=409)
    status, headers, cookies, content = msgspec.msgpack.decode(_cipher(key).decrypt(form.reply))
    response = HttpResponse(content, status=status, headers=headers)
    if with_cookies:
        response.cookies = SimpleCookie(cookies)
    return response
