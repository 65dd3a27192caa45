"""Brings the database up to date, so that no command needs a set-up step."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from core.db import fetch, on_postgres

_POSTGRES_LOCK = (0, 0)  # the two-number form, which rounds' locks don't use


def ensure_database() -> None:
    # The marker outlives a process that dies after the last migration but before the built-in taxonomies are in.
    unfinished = settings.DATA_DIR / "migrating"
    if _is_migrated() and not unfinished.exists():
        return
    with _one_process_at_a_time():
        if not _is_migrated() or unfinished.exists():
            unfinished.touch()
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            unfinished.unlink()


def _is_migrated() -> bool:
    has_tables = "django_migrations" in connection.introspection.table_names()
    return has_tables and _shipped_migrations() <= set(fetch("SELECT app, name FROM django_migrations"))


def _shipped_migrations() -> set[tuple[str, str]]:
    """By file name, since loading them would slow every command."""
    return {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/0*.py")
    }


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    if on_postgres():
        fetch("SELECT pg_advisory_lock(%s, %s)", _POSTGRES_LOCK)
        try:
            yield
        finally:
            fetch("SELECT pg_advisory_unlock(%s, %s)", _POSTGRES_LOCK)
    else:
        with (settings.DATA_DIR / "migrate.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
