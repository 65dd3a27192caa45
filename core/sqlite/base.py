"""SQLite whose writers queue for their turn.

SQLite's own busy handler sleeps and retries, so under load an unlucky writer waits for seconds and an import
that writes chunk after chunk shuts everyone else out. A file lock wakes the next writer at once.
"""

import fcntl
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    transaction_mode: str | None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._queue_lone_write)

    def _queue_lone_write(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        """A write outside a transaction, such as a job's heartbeat, must not starve either."""
        if self.connection.in_transaction or not sql.startswith(("INSERT", "UPDATE", "DELETE")):
            return execute(sql, *args)
        self._wait_for_turn()
        try:
            return execute(sql, *args)
        finally:
            self._end_turn()

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        Path(self.settings_dict["NAME"]).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._door, self._pen = self._lock_file("door"), self._lock_file("pen")
        connection = super().get_new_connection(conn_params)
        if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            # The switch fails at once, without waiting, if another process is making it too.
            self._wait_for_turn()
            try:
                connection.execute("PRAGMA journal_mode=WAL")
            finally:
                self._end_turn()
        return connection

    def _lock_file(self, suffix: str) -> IO[bytes]:
        return Path(f"{self.settings_dict['NAME']}-{suffix}").open("ab")

    def _wait_for_turn(self) -> None:
        # The next writer waits holding the door, so the last one can't take the pen again before it wakes.
        fcntl.flock(self._door, fcntl.LOCK_EX)
        try:
            fcntl.flock(self._pen, fcntl.LOCK_EX)
        finally:
            fcntl.flock(self._door, fcntl.LOCK_UN)

    def _end_turn(self) -> None:
        fcntl.flock(self._pen, fcntl.LOCK_UN)

    def _start_transaction_under_autocommit(self) -> None:
        if self.transaction_mode == "IMMEDIATE":
            self._wait_for_turn()
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._end_turn()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._end_turn()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._door.close()
            self._pen.close()
