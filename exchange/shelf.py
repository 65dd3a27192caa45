"""Records that wait on disk between the steps of an import, so that memory doesn't grow with the file."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Generic, TypeVar

import msgspec

Record = TypeVar("Record")
BATCH_BYTES = 1_000_000
BATCH_RECORDS = 2000


class Shelf(Generic[Record]):
    """A private SQLite database, which stays in memory while it is small and is deleted when the process ends."""

    def __init__(self, kind: type[Record]) -> None:
        self.encode, self.decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(kind).decode
        self.count = 0
        self.db = sqlite3.connect("")
        self.db.executescript(
            """PRAGMA page_size = 32768; PRAGMA cache_size = -16000; PRAGMA journal_mode = OFF;
               CREATE TABLE shelf (number INTEGER PRIMARY KEY, key TEXT, origin TEXT, rank REAL, record BLOB)"""
        )

    def add(self, record: Record, key: str = "", origin: str = "", rank: float = 0) -> None:
        """Records are numbered from 0."""
        self.db.execute(
            "INSERT INTO shelf VALUES (?, ?, ?, ?, ?)", (self.count, key, origin, rank, self.encode(record))
        )
        self.count += 1

    def batches(self) -> Iterator[list[Record]]:
        """In the order in which they came."""
        batch, size = [], 0
        for (record,) in self.db.execute("SELECT record FROM shelf ORDER BY number"):
            batch.append(self.decode(record))
            size += len(record)
            if size > BATCH_BYTES or len(batch) == BATCH_RECORDS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def drain(self) -> Iterator[Record]:
        if self.count:
            for batch in self.batches():
                yield from batch
            self.db.execute("DELETE FROM shelf")
            self.count = 0

    def groups(self, at_least: int = 1) -> Iterator[Iterator[tuple[int, Record]]]:
        """The numbers and records of each key, by rank, in the order in which the keys first came."""
        self._index()
        # Only the numbers are sorted, and each record is fetched when its turn comes.
        order = self.db.execute(
            """SELECT first, number FROM (SELECT key, MIN(number) AS first FROM shelf GROUP BY key HAVING COUNT(*) >= ?)
               JOIN shelf USING (key) ORDER BY first, rank, number""",
            [at_least],
        )
        for _, rows in groupby(order, itemgetter(0)):
            yield ((number, self._record(number)) for _, number in rows)

    def has_shared_keys(self) -> bool:
        """Whether records of different origins have one key."""
        self._index()
        return bool(self.db.execute("SELECT 1 FROM shelf GROUP BY key HAVING MIN(origin) < MAX(origin)").fetchone())

    def close(self) -> None:
        self.db.close()

    def _index(self) -> None:
        self.db.execute("CREATE INDEX IF NOT EXISTS keys ON shelf (key, rank, origin)")

    def _record(self, number: int) -> Record:
        return self.decode(self.db.execute("SELECT record FROM shelf WHERE number = ?", [number]).fetchone()[0])
