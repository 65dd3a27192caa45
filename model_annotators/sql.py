"""What a run writes many times a second. On SQLite, labelling would wait while the ORM built it under the lock."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.utils import timezone

from chat.completions import Usage
from core.db import execute, fetch_as, on_postgres, sql_time


class Control(NamedTuple):
    id: int
    state: str
    runner: str
    calls: int
    max_calls: int | None
    concurrency: int


class Outcome(NamedTuple):
    turn_id: int
    label: str = ""
    path: str = ""
    reason: str = ""
    failure: str = ""
    error: str = ""


def hold(ids: Collection[int]) -> dict[int, Control]:
    rows = fetch_as(
        Control,
        f"""SELECT {", ".join(Control._fields)} FROM model_annotators_modelannotator
            WHERE id IN ({", ".join(["%s"] * len(ids))}) ORDER BY id {"FOR NO KEY UPDATE" * on_postgres()}""",
        list(ids),
    )
    return {control.id: control for control in rows}


def store(annotator_id: int, outcomes: Sequence[Outcome]) -> tuple[int, int]:
    """Returns how many labels and failures are new. A turn may have been deleted, or answered by an earlier runner."""
    insert = """INSERT INTO model_annotators_modellabel (annotator_id, turn_id, label, path, reason, failure, error)
                SELECT %s, id, %s, %s, %s, %s, %s FROM corpus_turn WHERE id = %s ON CONFLICT DO NOTHING"""
    new = [it for it in outcomes if execute(insert, [annotator_id, *it[1:], it.turn_id])]
    labelled = sum(bool(it.label) for it in new)
    return labelled, len(new) - labelled


def count(annotator_id: int, calls: int, usage: Usage, labelled: int, failed: int) -> None:
    execute(
        """UPDATE model_annotators_modelannotator SET calls = calls + %s, input_tokens = input_tokens + %s,
               output_tokens = output_tokens + %s, labelled = labelled + %s, failed = failed + %s, changed_at = %s
           WHERE id = %s""",
        [calls, usage.input, usage.output, labelled, failed, sql_time(timezone.now()), annotator_id],
    )
