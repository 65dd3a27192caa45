"""A worker's own assignments, as the loop reads and writes them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.utils import timezone

from annotation.models import Exercise, Round
from annotation.sql.callers import Caller
from annotation.sql.places import lease_times
from core.bulk import in_chunks
from core.db import execute, fetch, fetch_as, sql_time
from core.errors import NotFound

_ROWS_PER_INSERT = 2000  # SQLite takes 32,766 parameters


class History(NamedTuple):
    done: int  # dialogues, checks included
    skipped: int  # likewise
    last_task: int
    held: int | None  # the assignment that is leased to them


def history_of(caller: Caller) -> History:
    return fetch_as(
        History,
        """SELECT (SELECT COUNT(*) FROM annotation_assignment a
                   LEFT JOIN annotation_exercise e ON e.id = a.exercise_id
                   WHERE a.participant_id = %(participant)s AND a.state IN ('counted', 'surplus', 'excluded', 'marked')
                     AND COALESCE(e.kind, 'check') = 'check') AS done,
                  (SELECT COUNT(*) FROM annotation_assignment a
                   LEFT JOIN annotation_exercise e ON e.id = a.exercise_id
                   WHERE a.participant_id = %(participant)s AND a.state = 'skipped'
                     AND COALESCE(e.kind, 'check') = 'check') AS skipped,
                  COALESCE((SELECT task_id FROM annotation_assignment WHERE participant_id = %(participant)s
                            AND task_id IS NOT NULL ORDER BY leased_at DESC LIMIT 1), 0) AS last_task,
                  (SELECT id FROM annotation_assignment
                   WHERE participant_id = %(participant)s AND state = 'leased') AS held""",
        {"participant": caller.participant_id},
    )[0]


class Held(NamedTuple):
    id: int
    state: str
    is_live: bool
    done_before: int
    task_id: int | None
    exercise_id: int | None
    targets: dict[int, int]  # turn index → target id


def find_held(caller: Caller, assignment_id: int) -> Held:
    rows: list[dict[str, Any]] = []
    if assignment_id < 2**63:
        rows = fetch_as(
            dict,
            """SELECT a.id, a.state, a.state = 'leased' AND a.expires_at > %s AS is_live, a.done_before, a.task_id,
                      a.exercise_id, g.id AS target,
                      (SELECT u."index" FROM corpus_turn u WHERE u.id = g.turn_id) AS turn
               FROM annotation_assignment a LEFT JOIN annotation_target g ON g.task_id = a.task_id
               WHERE a.id = %s AND a.participant_id = %s""",
            [sql_time(timezone.now()), assignment_id, caller.participant_id],
            prepared=True,
        )
    if not rows:
        raise NotFound("You have no such assignment.")
    targets = {row.pop("turn"): row.pop("target") for row in rows}
    return Held(**rows[0], targets=targets)


def store_work(caller: Caller, held: Held, status: str, answers: Iterable[Any]) -> None:
    """Writes `Checked` answers as judgements, or as notes if the round takes only those, and ends the assignment."""
    if caller.notes == Round.Notes.ONLY:
        into = "annotation_note (round_id, participant_id, status, target_id, milliseconds, text)"
        rows: list[tuple[Any, ...]] = [
            (held.targets[it.turn], it.milliseconds, it.comment) for it in answers if it.comment
        ]
    else:
        into = "annotation_judgement (round_id, participant_id, status, target_id, milliseconds, comment, label, path)"
        rows = [(held.targets[it.turn], it.milliseconds, it.comment, it.label, it.path) for it in answers]
    shared = (caller.round_id, caller.participant_id, status)
    for chunk in in_chunks(rows, _ROWS_PER_INSERT):
        one = f"({', '.join(['%s'] * (len(shared) + len(chunk[0])))})"
        execute(
            f"INSERT INTO {into} VALUES {', '.join([one] * len(chunk))}",
            [value for row in chunk for value in (*shared, *row)],
        )
    execute(
        "UPDATE annotation_assignment SET state = %s, finished_at = %s WHERE id = %s",
        [status, sql_time(timezone.now()), held.id],
        prepared=True,
    )


def lease_exercise(caller: Caller, exercise: Exercise, done: int) -> int:
    return fetch(
        """INSERT INTO annotation_assignment (participant_id, exercise_id, state, done_before, leased_at, expires_at)
           VALUES (%(participant)s, %(exercise)s, 'leased', %(done)s, %(now)s, %(expiry)s) RETURNING id""",
        lease_times(caller) | {"participant": caller.participant_id, "exercise": exercise.pk, "done": done},
    )[0][0]


def next_training(caller: Caller) -> Exercise | None:
    """Practice comes before the test."""
    return _first_untried(caller, "e.kind <> 'check' ORDER BY e.kind, e.id")


def any_check(caller: Caller) -> Exercise | None:
    return _first_untried(caller, "e.kind = 'check' ORDER BY RANDOM()")


def _first_untried(caller: Caller, choice: str) -> Exercise | None:
    """`choice` is a condition on `e`, with its order."""
    found = Exercise.objects.raw(
        f"""SELECT e.* FROM annotation_exercise e WHERE e.round_id = %s
            AND NOT EXISTS (SELECT 1 FROM annotation_assignment a WHERE a.participant_id = %s AND a.exercise_id = e.id)
            AND NOT EXISTS (SELECT 1 FROM corpus_dialogue d WHERE d.id = e.dialogue_id AND d.author_id = %s)
            AND {choice} LIMIT 1""",
        [caller.round_id, caller.participant_id, caller.worker_id],
    )
    return next(iter(found), None)
