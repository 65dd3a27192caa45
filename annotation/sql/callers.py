"""The worker behind a request, and the rules of their round, in one query."""

from typing import NamedTuple

from annotation import locks
from core.db import fetch_as
from crowd.actions.steps import Visit
from crowd.http import UnknownTicket
from crowd.queries.flags import other_ids_of


class Caller(NamedTuple):
    participant_id: int
    worker_id: int
    stage: str
    ending: str
    is_excluded: bool
    is_preview: bool
    has_left_seat: bool
    is_finished: bool
    is_trusted: bool
    submission_id: int | None  # the token's
    credited_id: int | None  # the submission that their work is credited to
    is_shared: bool  # the token's browser
    round_id: int
    round_state: str
    scheme_digest: str
    dialogue_count: int  # less those that their seat on a fixed panel had done before them
    lock: object  # what taking the round's lock returned
    # These are fields of `Round`, which the query reads by their names.
    annotators: int
    uses_flow: bool
    notes: str
    source_id: int | None
    shows_reasoning: bool
    fixed_panel: bool
    stop_early: float | None
    dialogues_per_worker: int | None
    lease_minutes: int
    has_training: bool
    pass_mark: float
    check_every: int | None
    other_ids: tuple[int, ...] = ()  # the participants who may be the same person

    @property
    def visit(self) -> Visit:
        return Visit(self.participant_id, self.is_trusted, self.submission_id)

    @property
    def is_credited(self) -> bool:
        return self.submission_id == self.credited_id

    @property
    def may_work(self) -> bool:
        """A finished worker's further submission would never be paid, so it gets no work."""
        is_stopped = self.has_left_seat or (self.is_excluded and not self.is_preview)
        return not is_stopped and (self.is_credited or not self.is_finished)


_RULES = ", ".join(f"r.{name}" for name in Caller._fields[Caller._fields.index("lock") + 1 : -1])


def lock_caller(ticket_digest: str) -> Caller:
    """Starts a worker's transaction. The participant's row is locked, so their two tabs take turns."""
    rows = fetch_as(
        Caller,
        f"""SELECT p.id AS participant_id, p.worker_id, p.stage, p.ending, p.excluded_at IS NOT NULL AS is_excluded,
                   p.is_preview, p.has_left_seat, p.finished_at IS NOT NULL AS is_finished, k.is_trusted,
                   k.submission_id, p.submission_id AS credited_id, k.is_shared, r.id AS round_id,
                   r.state AS round_state, v.digest AS scheme_digest,
                   r.dialogue_count - p.inherited AS dialogue_count, {_RULES},
                   {locks.share_round("r.id")} AS lock
            FROM crowd_ticket k
            JOIN crowd_participant p ON p.id = k.participant_id
            JOIN annotation_round r ON r.posting_id = p.posting_id
            JOIN taxonomy_version v ON v.id = r.version_id
            WHERE k.digest = %s AND NOT p.is_erased {locks.row_lock("p")}""",
        [ticket_digest],
        prepared=True,
    )
    if not rows:
        raise UnknownTicket
    return rows[0]._replace(other_ids=other_ids_of(ticket_digest)) if rows[0].is_shared else rows[0]
