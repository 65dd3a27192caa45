"""The reads of an export. Through the ORM they take twice as long, and most of the export's time."""

from collections.abc import Iterable
from typing import Any

from core.db import fetch, on_postgres

Rows = list[tuple[Any, ...]]  # with the columns that the function names, since naming each row's would double the time
_TARGETS = "annotation_task t JOIN annotation_target g ON g.task_id = t.id"


def _listed(ids: Iterable[int]) -> str:
    return ", ".join(str(int(pk)) for pk in ids)


def turns(dialogue_ids: Iterable[int]) -> Rows:
    """dialogue, id, index, speaker, text, kind, calls, reasoning, extra. JSON comes as text."""
    return fetch(
        f"""SELECT dialogue_id, id, "index", speaker, text, kind, calls, reasoning, extra FROM corpus_turn
            WHERE dialogue_id IN ({_listed(dialogue_ids)}) ORDER BY dialogue_id, "index" """
    )


def targets(round_id: int, dialogue_ids: Iterable[int]) -> Rows:
    """id, turn"""
    where = f"t.round_id = %s AND t.dialogue_id IN ({_listed(dialogue_ids)})"
    return fetch(f"SELECT g.id, g.turn_id FROM {_TARGETS} WHERE {where}", [round_id])


def judgements(round_id: int, dialogue_ids: Iterable[int]) -> Rows:
    """target, participant, label, status, path, milliseconds, comment, extra"""
    return fetch(
        f"""SELECT j.target_id, j.participant_id, j.label, j.status, j.path, j.milliseconds, j.comment, j.extra
            FROM {_TARGETS} JOIN annotation_judgement j ON j.target_id = g.id
            WHERE t.round_id = %s AND t.dialogue_id IN ({_listed(dialogue_ids)}) ORDER BY j.id""",
        [round_id],
    )


def field_names(rows: Any) -> list[str]:
    """The keys in the `extra` of a queryset's rows. The ORM can't list keys, and would have to load every value."""
    inner, params = rows.filter(extra__isnull=False).order_by().values("extra").query.sql_with_params()
    keys = "jsonb_object_keys(r.extra) AS k(key)" if on_postgres() else "json_each(r.extra) AS k"
    return [name for (name,) in fetch(f"SELECT DISTINCT k.key FROM ({inner}) r, {keys} ORDER BY 1 LIMIT 300", params)]
