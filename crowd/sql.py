"""The statement that ends a worker's path. It runs under SQLite's write lock, where the ORM would hold up the loop."""

from typing import NamedTuple

from django.utils import timezone

from core.db import fetch_as, sql_time
from crowd.models import new_completion_code


class Finisher(NamedTuple):
    own_code: str
    rejected_at: object
    link_kind: str | None
    shared_code: str | None


def mark_finished(participant_id: int) -> Finisher:
    return fetch_as(
        Finisher,
        """UPDATE crowd_participant
           SET finished_at = COALESCE(finished_at, %s), code = COALESCE(NULLIF(code, ''), %s) WHERE id = %s
           RETURNING code AS own_code, rejected_at,
                     (SELECT e.kind FROM crowd_entrance e WHERE e.id = entrance_id) AS link_kind,
                     (SELECT e.completion_code FROM crowd_entrance e WHERE e.id = entrance_id) AS shared_code""",
        [sql_time(timezone.now()), new_completion_code(), participant_id],
    )[0]
