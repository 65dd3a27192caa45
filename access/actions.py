"""Making and changing accounts, and the REST API's tokens."""

import secrets
from datetime import timedelta

from axes.models import AccessAttempt
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import get_random_string

from access.models import RESEARCHERS, Role, Token, can_change, digest_of
from core.errors import Refusal
from core.fields import check_name

# Noting every use would make each read wait for SQLite's write lock.
USE_NOTED_EVERY = timedelta(hours=1)


def add_account(name: str, role: str) -> tuple[User, str]:
    """The account and its generated password."""
    name = User.normalize_username(name.strip())
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as fault:
        raise Refusal("An account's name has 1 to 150 letters, digits and @ . + - _, and no spaces.") from fault
    taken = Refusal(f"There is already an account named {name!r}.")
    if User.objects.filter(username__iexact=name).exists():
        raise taken
    password = _new_password()
    user = User(username=name, password=make_password(password))  # slow, so before the write lock is taken
    try:
        with transaction.atomic():
            user.save()
            set_role(user, role)
    except IntegrityError as clash:
        raise taken from clash
    return user, password


def reset_password(user: User) -> str:
    """Also signs the account out everywhere, and lifts its lock-outs."""
    password = _new_password()
    user.set_password(password)
    with transaction.atomic():
        user.save(update_fields=["password"])
        AccessAttempt.objects.filter(username=user.username).delete()
    return password


@transaction.atomic
def set_role(user: User, role: str) -> None:
    if role not in Role.values:
        raise Refusal(f"Choose a role from {', '.join(Role.values)}.")
    if role != Role.ADMIN:
        _keep_an_admin_besides(user)
    user.is_staff, user.is_superuser = True, role == Role.ADMIN
    user.save(update_fields=["is_staff", "is_superuser"])
    user.groups.set([Group.objects.get_or_create(name=RESEARCHERS)[0]] if role == Role.RESEARCHER else [])


@transaction.atomic
def set_active(user: User, active: bool) -> None:
    """Deactivating signs the account out and revokes its tokens, for good."""
    if active != user.is_active:
        # Django only ignores an inactive account's sessions, and would honour them again afterwards.
        own = [it.pk for it in Session.objects.iterator() if it.get_decoded().get(SESSION_KEY) == str(user.pk)]
        Session.objects.filter(pk__in=own).delete()
    if not active:
        _keep_an_admin_besides(user)
        user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    user.is_active = active
    user.save(update_fields=["is_active"])


def _keep_an_admin_besides(user: User) -> None:
    # The rows are locked, so that two admins can't demote each other at once.
    if list(User.objects.select_for_update().filter(is_superuser=True, is_active=True).order_by("id")) == [user]:
        raise Refusal(f"{user} is the only admin. Make another account an admin first.")


def _new_password() -> str:
    return "-".join(get_random_string(5, "abcdefghjkmnpqrstuvwxyz23456789") for _ in range(4))


def create_token(user: User, name: str, *, read_only: bool = False) -> tuple[Token, str]:
    """The token and its secret, which can't be shown again. A reader's is always read-only."""
    if not (user.is_active and user.is_staff):
        raise Refusal(f"The account {user} is deactivated, so it can't have a token.")
    secret = f"hatan_{secrets.token_hex(24)}"
    token = Token.objects.create(
        user=user,
        name=check_name(name, "token"),
        digest=digest_of(secret),
        ending=secret[-4:],
        is_read_only=read_only or not can_change(user),
    )
    return token, secret


def revoke_token(token: Token) -> None:
    Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())


def use_token(secret: str) -> Token | None:
    """The token with this secret, unless it is revoked or its owner can't sign in."""
    live = Token.objects.filter(revoked_at=None, user__is_active=True, user__is_staff=True)
    token = live.select_related("user").filter(digest=digest_of(secret)).first()
    now = timezone.now()
    if token and (token.used_at is None or token.used_at < now - USE_NOTED_EVERY):
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token
