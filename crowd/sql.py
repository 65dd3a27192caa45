"""What every worker's arrival and ending run. Building these with the ORM takes as long as storing three dialogues."""

from typing import Any

from django.utils import timezone

from core.db import execute, fetch, sql_time
from crowd.models import Participant


def postings_barred_with(posting_id: int) -> set[int]:
    """A bar holds both ways, since both postings may be open at once."""
    pairs = fetch(
        "SELECT from_posting_id, to_posting_id FROM crowd_posting_barred WHERE %s IN (from_posting_id, to_posting_id)",
        [posting_id],
    )
    return {pk for pair in pairs for pk in pair} - {posting_id}


def participant_at_the_end(participant_id: int) -> Any:
    """A `Participant`, with their link's `link_kind` and `shared_code`."""
    [participant] = Participant.objects.raw(
        """SELECT p.*, e.kind AS link_kind, e.completion_code AS shared_code
           FROM crowd_participant p LEFT JOIN crowd_entrance e ON e.id = p.entrance_id WHERE p.id = %s""",
        [participant_id],
    )
    return participant


def mark_finished(participant_id: int, code: str) -> None:
    execute(
        "UPDATE crowd_participant SET finished_at = COALESCE(finished_at, %s), ending = '', code = %s WHERE id = %s",
        [sql_time(timezone.now()), code, participant_id],
    )
