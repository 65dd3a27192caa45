"""Plain SQL that runs on both databases, for the paths where the ORM costs more than the query."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

Row = TypeVar("Row")
Params = Sequence[Any] | dict[str, Any]


def on_postgres() -> bool:
    return connection.vendor == "postgresql"


@receiver(connection_created)
def _switch_off_jit(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """On large tables Postgres overrates a query of a millisecond, and then spends 200 more compiling it."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET jit = off")


def fetch(sql: str, params: Params = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def fetch_as(shape: Callable[..., Row], sql: str, params: Params = ()) -> list[Row]:
    """Each row as `shape(column=value, …)`, such as a NamedTuple, so that nothing depends on the columns' order."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        rows = cursor.fetchall()
        names = [column[0] for column in cursor.description]
    return [shape(**dict(zip(names, row, strict=True))) for row in rows]


def execute(sql: str, params: Params = ()) -> int:
    """Returns the number of rows changed."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.rowcount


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
