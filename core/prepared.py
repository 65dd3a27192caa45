"""Prepared statements on Postgres, which takes longer to plan the worker loop's queries than to run them."""

import math
import re
import time
from itertools import count

from django.db.backends.base.base import BaseDatabaseWrapper

_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?s")
# A plan made for a nearly empty table reads all of it, so none is kept for long.
USES_OF_PLANS = 1000
_A_MOMENT = 0.1  # seconds


class Statements:
    """Those that one connection has prepared."""

    def __init__(self, database: BaseDatabaseWrapper) -> None:
        self._database = database
        self._calls: dict[str, str] = {}
        self._uses = count(1)
        self._used_at = -math.inf

    def call_of(self, sql: str) -> str:
        """A statement that does what `sql` does, with the same parameters."""
        if next(self._uses) % USES_OF_PLANS == 0:
            self._send("DEALLOCATE ALL")
            self._calls.clear()
        if sql not in self._calls:
            self._calls[sql] = self._prepare(f"statement_{len(self._calls)}", sql)
        self._used_at = time.monotonic()
        return self._calls[sql]

    def were_just_used(self) -> bool:
        return time.monotonic() - self._used_at < _A_MOMENT

    def _prepare(self, name: str, sql: str) -> str:
        placeholders: list[str] = []

        def numbered(found: re.Match[str]) -> str:
            placeholders.append(found[0])
            return f"${len(placeholders)}"

        self._send(f"PREPARE {name} AS {_PLACEHOLDER.sub(numbered, sql)}")
        return f"EXECUTE {name}({', '.join(placeholders)})"

    def _send(self, sql: str) -> None:
        """Past Django's log of queries, where it would make a request's count depend on those before it."""
        with self._database.wrap_database_errors, self._database.connection.cursor() as cursor:
            cursor.execute(sql)
