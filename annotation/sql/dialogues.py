"""A dialogue for a worker. It is read for each lease, where the ORM would cost more than the query."""

from typing import NamedTuple

from core.db import fetch_as


class Row(NamedTuple):
    """A turn, or the dialogue itself, which has no speaker and whose text is its context."""

    number: int
    speaker: str
    text: str
    kind: str
    calls: str  # JSON
    extra: str | None  # JSON, of a tool's result
    reasoning: str | None  # where the round shows it
    is_target: bool
    is_markdown: bool
    has_prompts: bool


def read_dialogue(dialogue_id: int, task_id: int | None, round_id: int | None) -> tuple[Row, list[Row]]:
    """The dialogue and its turns, in one query. Give the round where there is no task."""
    rows = fetch_as(
        Row,
        """SELECT u."index" AS number, u.speaker, u.text, u.kind, u.calls,
                  CASE WHEN u.kind = 'result' THEN u.extra END AS extra,
                  CASE WHEN (SELECT shows_reasoning FROM annotation_round WHERE id = COALESCE(
                      %(round)s, (SELECT round_id FROM annotation_task WHERE id = %(task)s)
                  )) THEN u.reasoning END AS reasoning,
                  (SELECT g.id FROM annotation_target g WHERE g.task_id = %(task)s AND g.turn_id = u.id) IS NOT NULL
                      AS is_target,
                  FALSE AS is_markdown, FALSE AS has_prompts
           FROM corpus_turn u WHERE u.dialogue_id = %(dialogue)s
           UNION ALL SELECT NULL, NULL, d.context, NULL, NULL, NULL, NULL, NULL, c.is_markdown, c.has_prompts
           FROM corpus_dialogue d JOIN corpus_corpus c ON c.id = d.corpus_id WHERE d.id = %(dialogue)s""",
        {"task": task_id, "round": round_id, "dialogue": dialogue_id},
        prepared=True,
    )
    return next(row for row in rows if not row.speaker), sorted(row for row in rows if row.speaker)
