"""The worker behind a request, and the rules of their round, in one query."""

from typing import NamedTuple

from annotation import locks
from core.db import fetch_as
from crowd.http import UnknownTicket


class Caller(NamedTuple):
    participant_id: int
    worker_id: int
    stage: str
    is_excluded: bool
    is_trusted: bool
    round_id: int
    round_state: str
    scheme_digest: str
    lock: object  # what taking the round's lock returned
    # The rest are fields of `Round`, which the query reads by these names.
    annotators: int
    uses_flow: bool
    notes: str
    source_id: int | None
    shows_reasoning: bool
    fixed_panel: bool
    stop_early: float | None
    dialogues_per_worker: int | None
    dialogue_count: int
    lease_minutes: int
    has_training: bool
    pass_mark: float
    check_every: int | None


_RULES = ", ".join(f"r.{name}" for name in Caller._fields[Caller._fields.index("lock") + 1 :])


def lock_caller(ticket_digest: str) -> Caller:
    """Starts a worker's transaction. The participant's row is locked, so their two tabs take turns."""
    rows = fetch_as(
        Caller,
        f"""SELECT p.id AS participant_id, p.worker_id, p.stage, p.excluded_at IS NOT NULL AS is_excluded, k.is_trusted,
                   r.id AS round_id, r.state AS round_state, v.digest AS scheme_digest, {_RULES},
                   {locks.share_round("r.id")} AS lock
            FROM crowd_ticket k
            JOIN crowd_participant p ON p.id = k.participant_id
            JOIN annotation_round r ON r.posting_id = p.posting_id
            JOIN taxonomy_version v ON v.id = r.version_id
            WHERE k.digest = %s {locks.row_lock("p")}""",
        [ticket_digest],
    )
    if not rows:
        raise UnknownTicket
    return rows[0]
