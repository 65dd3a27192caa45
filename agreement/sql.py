"""Reads of a whole round, which the ORM would spend most of a report's time on."""

from typing import NamedTuple

from core.db import fetch, fetch_as, on_postgres

TARGET_COLUMNS = {
    "dialogue_ids": "t.dialogue_id",
    "turn_indexes": 'u."index"',
    "target_ids": "g.id",
    "turn_ids": "g.turn_id",
    "is_opening": """CASE WHEN EXISTS (SELECT 1 FROM corpus_turn e
        WHERE e.dialogue_id = t.dialogue_id AND e."index" < u."index" AND e.speaker = 'user') THEN 0 ELSE 1 END""",
}
VOTE_COLUMNS = {
    "judgement": "id",
    "target": "target_id",
    "participant": "COALESCE(participant_id, 0)",
    "milliseconds": "COALESCE(milliseconds, -1)",
}


class SameVotes(NamedTuple):
    label: str
    path: str
    numbers: str  # VOTE_COLUMNS of one vote after another, with commas between


def targets(round_id: int) -> list[tuple[int, ...]]:
    """Rows of TARGET_COLUMNS, left as tuples since they go straight into an array."""
    return fetch(
        f"""SELECT {", ".join(TARGET_COLUMNS.values())} FROM annotation_task t
            JOIN annotation_target g ON g.task_id = t.id JOIN corpus_turn u ON u.id = g.turn_id
            WHERE t.round_id = %s""",
        [round_id],
    )


def counted_votes(round_id: int) -> list[SameVotes]:
    """The numbers come as one text per label and path, since making a Python row per vote is the slow part."""
    join = "string_agg" if on_postgres() else "group_concat"
    numbers = " || ',' || ".join(VOTE_COLUMNS.values())
    return fetch_as(
        SameVotes,
        f"""SELECT label, path, {join}({numbers}, ',') AS numbers FROM annotation_judgement
            WHERE round_id = %s AND status = 'counted' GROUP BY label, path""",
        [round_id],
    )
