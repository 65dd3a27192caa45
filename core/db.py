"""Plain SQL that runs on both databases, for the paths where the ORM costs more than the query."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import starmap
from typing import Any, TypeVar

from django.core.signals import request_started
from django.db import connection, transaction
from django.db.backends.signals import connection_created
from django.dispatch import receiver

from core.prepared import Statements

Row = TypeVar("Row")
Params = Sequence[Any] | dict[str, Any]


def on_postgres() -> bool:
    return connection.vendor == "postgresql"


@receiver(connection_created)
def _set_up(connection: Any, **_: Any) -> None:
    if connection.vendor == "postgresql":
        connection.statements = Statements(connection)
        # On large tables Postgres overrates a query of a millisecond, and then spends 200 more compiling it.
        with connection.cursor() as cursor:
            cursor.execute("SET jit = off")


@receiver(request_started)
def _skip_health_check(**_: Any) -> None:
    """The check is a round trip, which a connection that the worker loop used a moment ago doesn't need."""
    if (statements := getattr(connection, "statements", None)) and statements.were_just_used():
        connection.health_check_done = True


def fetch(sql: str, params: Params = (), *, prepared: bool = False) -> list[tuple[Any, ...]]:
    """`prepared` is for a statement with parameters that runs for every dialogue."""
    with connection.cursor() as cursor:
        _run(cursor, sql, params, prepared)
        return cursor.fetchall()


def fetch_as(shape: Callable[..., Row], sql: str, params: Params = (), *, prepared: bool = False) -> list[Row]:
    """Each row as `shape(column=value, …)`, such as a NamedTuple, so that nothing depends on the columns' order."""
    with connection.cursor() as cursor:
        _run(cursor, sql, params, prepared)
        rows = cursor.fetchall()
        names = tuple(column[0] for column in cursor.description)
    if names == getattr(shape, "_fields", None):
        return list(starmap(shape, rows))
    return [shape(**dict(zip(names, row, strict=True))) for row in rows]


def execute(sql: str, params: Params = (), *, prepared: bool = False) -> int:
    """Returns the number of rows changed."""
    with connection.cursor() as cursor:
        _run(cursor, sql, params, prepared)
        return cursor.rowcount


def _run(cursor: Any, sql: str, params: Params, prepared: bool) -> None:
    if prepared and cursor.db.vendor == "postgresql":
        sql = cursor.db.statements.call_of(sql)
    cursor.execute(sql, params)


def sql_time(moment: datetime) -> Any:
    """A time as the ORM would store it."""
    return connection.ops.adapt_datetimefield_value(moment)


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside see one state of the database, and hold up no writer. Write nothing inside."""
    if connection.in_atomic_block:
        yield
    elif on_postgres():
        with transaction.atomic():
            execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        connection.ensure_connection()
        sqlite: Any = connection
        sqlite.transaction_mode = "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = "IMMEDIATE"
