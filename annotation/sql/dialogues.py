"""A dialogue for a worker. It is read for each lease, where the ORM would cost more than the query."""

from typing import NamedTuple

from core.db import fetch_as


class TurnRow(NamedTuple):
    number: int
    speaker: str
    text: str
    is_tool: bool
    is_target: bool


def read_dialogue(dialogue_id: int, task_id: int | None) -> tuple[str, list[TurnRow]]:
    """Its context and its turns, in one query: the context comes as a row that has no speaker."""
    rows = fetch_as(
        TurnRow,
        """SELECT u."index" AS number, u.speaker, u.text, u.is_tool,
                  (SELECT g.id FROM annotation_target g WHERE g.task_id = %(task)s AND g.turn_id = u.id) IS NOT NULL
                      AS is_target
           FROM corpus_turn u WHERE u.dialogue_id = %(dialogue)s
           UNION ALL SELECT NULL, NULL, context, NULL, NULL FROM corpus_dialogue WHERE id = %(dialogue)s""",
        {"task": task_id, "dialogue": dialogue_id},
    )
    return next(row.text for row in rows if not row.speaker), sorted(row for row in rows if row.speaker)
