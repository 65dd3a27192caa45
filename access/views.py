"""The pages of accounts and of API tokens. A new secret is shown in the reply to its POST, and stored nowhere."""

from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from access import actions, queries
from access.actions import create_token, revoke_token
from access.forms import AccountForm, TokenForm
from access.models import Role, Token, can_change, role_of
from access.pages import View, render_page, researcher_page
from core.errors import Refusal


def _admins_only(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request, **kwargs)

    return researcher_page(checked)


@_admins_only
def account_list(request: HttpRequest) -> HttpResponse:
    form = AccountForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            account, password = actions.add_account(**form.cleaned_data)
        except Refusal as refusal:
            form.add_error("name", str(refusal))
        else:
            return _accounts_page(request, AccountForm(), account=account, secret=password)
    return _accounts_page(request, form)


@_admins_only
@require_POST
def change_account(request: HttpRequest, user_id: int) -> HttpResponse:
    account = get_object_or_404(User, pk=user_id)
    match request.POST.get("action"):
        case "reset":
            password = actions.reset_password(account)
            if account == request.user:
                update_session_auth_hash(request, account)
            return _accounts_page(request, AccountForm(), account=account, secret=password)
        case "role":
            actions.set_role(account, request.POST.get("role", ""))
            messages.success(request, f"The role of {account} is now {role_of(account)}.")
        case "activate" | "deactivate" as action:
            actions.set_active(account, action == "activate")
            messages.success(request, f"{account} is {action}d.")
        case _:
            raise Refusal("Choose what to do with the account.")
    return redirect("admin:index" if account == request.user and not account.is_superuser else "access:accounts")


def _accounts_page(request: HttpRequest, form: AccountForm, **shown_once: Any) -> HttpResponse:
    rows = [(account, role_of(account)) for account in queries.accounts()]
    context = {"rows": rows, "roles": Role.choices, "form": form, **shown_once}
    return render_page(request, "access/accounts.html", "Accounts", context, 400 if form.errors else 200)


@admin.site.admin_view  # not `admin_page`, since readers make and revoke their own tokens too
def token_list(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), None
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            _, secret = create_token(user, **form.cleaned_data)
            form = TokenForm()
        except Refusal as refusal:
            form.add_error("name", str(refusal))
    if not can_change(user):
        del form.fields["read_only"]
    tokens = _managed_by(user).filter(revoked_at=None).prefetch_related("user__groups")
    context = {"tokens": tokens, "form": form, "secret": secret, "address": settings.SITE_URL}
    return render_page(request, "access/tokens.html", "API tokens", context, 400 if form.errors else 200)


@admin.site.admin_view
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(_managed_by(cast(User, request.user)), pk=token_id)
    revoke_token(token)
    messages.success(request, f"The token “{token}” is revoked.")
    return redirect("access:tokens")


def _managed_by(user: User) -> QuerySet[Token]:
    return Token.objects.all() if user.is_superuser else user.tokens.all()
