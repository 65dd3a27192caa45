"""The worker behind a request, and the rules of their round, in one query."""

from typing import NamedTuple

from annotation import locks
from core.db import fetch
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
    annotators: int
    uses_flow: bool
    fixed_panel: bool
    stop_early: float | None
    dialogues_per_worker: int | None
    dialogue_count: int
    lease_minutes: int
    has_training: bool
    pass_mark: float
    check_every: int | None


def lock_caller(ticket_digest: str) -> Caller:
    """Starts a worker's transaction. The participant's row is locked, so their two tabs take turns."""
    rows = fetch(
        f"""SELECT p.id, p.worker_id, p.stage, p.excluded_at IS NOT NULL, k.is_trusted, r.id, r.state, v.digest,
                   r.annotators, r.uses_flow, r.fixed_panel, r.stop_early, r.dialogues_per_worker, r.dialogue_count,
                   r.lease_minutes, r.has_training, r.pass_mark, r.check_every, {locks.share_round("r.id")}
            FROM crowd_ticket k
            JOIN crowd_participant p ON p.id = k.participant_id
            JOIN annotation_round r ON r.posting_id = p.posting_id
            JOIN taxonomy_version v ON v.id = r.version_id
            WHERE k.digest = %s {locks.row_lock("p")}""",
        [ticket_digest],
    )
    if not rows:
        raise UnknownTicket
    return Caller._make(rows[0][:-1])
