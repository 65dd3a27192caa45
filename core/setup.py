"""Brings the database up to date, so that no command needs a set-up step."""

import fcntl
import tempfile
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
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not _is_ready():
        with _one_process_at_a_time():
            if not _is_ready():
                _marker().touch()
                _migrate()


@contextmanager
def rebuilding() -> Iterator[None]:
    """For changing the schema by hand. Migrations follow: at the end or, if this process dies, in the next command."""
    with _one_process_at_a_time():
        _marker().touch()
        try:
            yield
        finally:
            _migrate()


def missing_site() -> str:
    """Where Hatan looked, if it has no site there. Looking creates nothing."""
    if on_postgres():
        return "" if _has_tables() else f"There is no Hatan site in the database {connection.settings_dict['NAME']}."
    if Path(connection.settings_dict["NAME"]).exists():
        return ""
    return f"There is no Hatan site in {settings.DATA_DIR}. HATAN_DATA_DIR names the folder to look in."


@contextmanager
def blank_site() -> Iterator[None]:
    """Stands in for an embedded site that doesn't exist yet, and is gone afterwards."""
    folder, database = settings.DATA_DIR, connection.settings_dict["NAME"]
    with tempfile.TemporaryDirectory(prefix="hatan-") as blank:
        settings.DATA_DIR, connection.settings_dict["NAME"] = Path(blank), Path(blank, "blank.sqlite3")
        try:
            yield
        finally:
            connection.close()
            settings.DATA_DIR, connection.settings_dict["NAME"] = folder, database


def _migrate() -> None:
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    _marker().unlink()


def _marker() -> Path:
    """Outlives a process that dies after the last migration, but before the built-in taxonomies are in."""
    return settings.DATA_DIR / "migrating"


def _has_tables() -> bool:
    return "django_migrations" in connection.introspection.table_names()


def _is_ready() -> bool:
    is_migrated = _has_tables() and _shipped_migrations() <= set(fetch("SELECT app, name FROM django_migrations"))
    return is_migrated and not _marker().exists()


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
