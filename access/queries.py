from django.contrib.auth.models import User
from django.db.models import QuerySet

from core.errors import NotFound


def accounts() -> QuerySet[User]:
    return User.objects.prefetch_related("groups").order_by("-is_active", "username")


def account_named(name: str) -> User:
    if user := User.objects.filter(username=User.normalize_username(name)).first():
        return user
    raise NotFound(f"There is no account named {name!r}. `hatan user list` shows them.")
