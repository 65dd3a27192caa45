"""Every lock that guards places. docs/architecture.md gives the order in which they are taken.

On SQLite a transaction already holds the one write lock, so all of this is empty there.
"""

from core.db import fetch, on_postgres


def hold_round(round_id: int) -> None:
    """Waits for the workers' transactions under way in the round, and holds off new ones until commit."""
    if on_postgres():
        fetch("SELECT pg_advisory_xact_lock(%s)", [round_id])


def share_round(column: str) -> str:
    """A select-list expression with which a worker's transaction keeps `hold_round` waiting."""
    return f"pg_advisory_xact_lock_shared({column})" if on_postgres() else "NULL"


def row_lock(alias: str, *, skip_locked: bool = False) -> str:
    """The clause that locks a SELECT's rows. NO KEY, so that foreign-key checks on them don't wait."""
    if not on_postgres():
        return ""
    return f"FOR NO KEY UPDATE OF {alias}{' SKIP LOCKED' if skip_locked else ''}"


def hold_seats(round_id: int) -> None:
    """Makes the newcomers to a fixed panel take turns."""
    fetch(f"SELECT 1 FROM annotation_round r WHERE r.id = %s {row_lock('r')}", [round_id])
