"""The places on a task. Those taken are its counted answers plus its unexpired leases, so expiry needs no clean-up.

A count of leases is only exact in a statement that starts after the task's row is locked: Postgres gives a
statement that waited for the lock the new row, but its old view of other tables.
"""

from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from django.utils import timezone

from annotation import locks
from annotation.sql.callers import Caller
from annotation.stopping_rule import Prior, fit_prior, votes_needed
from core.db import execute, fetch, fetch_as, sql_time

_HELD_BY_OTHERS = """(SELECT COUNT(*) FROM annotation_assignment h
    WHERE h.task_id = t.id AND h.state = 'leased' AND h.expires_at > %(now)s AND h.participant_id <> %(participant)s)"""
_ROUND_IS_OPEN = "(SELECT state FROM annotation_round WHERE id = %(round)s) = 'open'"
# Only the index `unfilled_tasks` gives this order. Told "round_id =", Postgres would drop the round from the order
# and might follow the primary key instead, past every task that is already full.
_UNFILLED = "t.round_id IN (%(round)s, %(round)s) AND t.id > %(after)s AND t.counted < t.wanted"
_FIRST = "ORDER BY t.round_id, t.id LIMIT 1"
# Scalar subqueries, which a planner can't turn into joins that read the worker's whole history for each lease.
# With "= 0", Postgres would expect almost no task to pass, and plan to read them all instead of the first few.
_WANTS_THIS_WORKER = f"""{_UNFILLED}
    AND (SELECT COUNT(*) FROM annotation_assignment m
         WHERE m.participant_id = %(participant)s AND m.task_id = t.id AND m.state <> 'lapsed') < 1
    AND (SELECT COUNT(*) FROM corpus_dialogue d WHERE d.id = t.dialogue_id AND d.author_id = %(worker)s) < 1"""
_DONE_BY_THEIR_SEAT = """(SELECT COUNT(*) FROM annotation_assignment m
    JOIN crowd_participant q ON q.id = m.participant_id WHERE m.task_id = t.id AND m.state = 'counted'
      AND q.seat = (SELECT seat FROM crowd_participant WHERE id = %(participant)s))"""
# Tasks are shuffled and filled in order, so the first ones are a fair sample that has votes.
_TASKS_IN_THE_PRIOR = 200
_ASSIGNMENTS_PER_PRIOR = 50
_VOTES = "SELECT COUNT(*) FROM annotation_judgement j WHERE j.target_id = g.id AND j.status = 'counted'"


class Lease(NamedTuple):
    assignment_id: int
    task_id: int
    dialogue_id: int


def lease_place(caller: Caller, done_before: int, after_task: int, *, skip_locked: bool) -> Lease | None:
    """Leases the first free place after `after_task`, or failing that the first of all.

    Filling tasks in order gives agreement figures early. Going on from the worker's last task keeps the search
    short however much they have done.

    Without `skip_locked` it waits for one task. The search then locks nothing, because Postgres keeps the lock on
    a row that it waited for and found full, and two searches that each held such a row could deadlock.
    """
    params = _params(caller) | {"done_before": done_before}
    lock = locks.row_lock("t", skip_locked=True) if skip_locked else ""
    for start in dict.fromkeys((after_task, 0)):
        while found := fetch(
            f"""SELECT t.id, t.dialogue_id FROM annotation_task t
                WHERE {_WANTS_THIS_WORKER} AND t.counted + {_HELD_BY_OTHERS} < t.wanted {_is_new_to(caller)}
                {_FIRST} {lock}""",
            params | {"after": start},
            prepared=True,
        ):
            start, dialogue_id = found[0]
            if not skip_locked:
                _lock_task(start)
            if assignment_id := _take(caller, params | {"task": start}):
                return Lease(assignment_id, start, dialogue_id)
            if not skip_locked or fetch(f"SELECT 1 WHERE NOT ({_ROUND_IS_OPEN})", params):
                return None
    return None


def _take(caller: Caller, params: dict[str, Any]) -> int | None:
    taken = fetch(
        f"""INSERT INTO annotation_assignment (participant_id, task_id, state, done_before, leased_at, expires_at)
            SELECT %(participant)s, t.id, 'leased', %(done_before)s, %(now)s, %(expiry)s FROM annotation_task t
            WHERE t.id = %(task)s AND t.counted + {_HELD_BY_OTHERS} < t.wanted AND {_ROUND_IS_OPEN}
                {_is_new_to(caller)}
            ON CONFLICT (participant_id, task_id) DO UPDATE SET state = 'leased', done_before = excluded.done_before,
                leased_at = excluded.leased_at, expires_at = excluded.expires_at
            RETURNING id""",
        params,
        prepared=True,
    )
    return taken[0][0] if taken else None


def renew_lease(caller: Caller, assignment_id: int, task_id: int | None) -> bool:
    """Extends a lease, unless it expired and others have taken the place since."""
    params = _params(caller) | {"assignment": assignment_id, "task": task_id}
    _lock_task(task_id)
    return bool(
        execute(
            f"""UPDATE annotation_assignment SET expires_at = %(expiry)s
                WHERE id = %(assignment)s AND (task_id IS NULL OR expires_at > %(now)s OR EXISTS (
                    SELECT 1 FROM annotation_task t WHERE t.id = %(task)s AND t.counted + {_HELD_BY_OTHERS} < t.wanted
                        {_is_new_to(caller)}
                ))""",
            params,
        )
    )


def claim_place(caller: Caller, task_id: int, *, holds_lease: bool) -> bool:
    """Counts one more answer on the task, if there is room and the round is open."""
    has_room = "t.counted < t.places"
    if not holds_lease:
        _lock_task(task_id)
        has_room = f"t.counted + {_HELD_BY_OTHERS} < t.places {_is_new_to(caller)}"
    claimed = execute(
        f"""UPDATE annotation_task AS t SET counted = counted + 1
            WHERE t.id = %(task)s AND {has_room} AND {_ROUND_IS_OPEN}""",
        _params(caller) | {"task": task_id},
        prepared=True,
    )
    return bool(claimed)


def work_is_left(caller: Caller) -> bool:
    """Whether some task still wants this worker, even if all its places are held for now."""
    wanting = f"{_WANTS_THIS_WORKER} {_is_new_to(caller, even_held=False)}"
    return bool(fetch(f"SELECT 1 FROM annotation_task t WHERE {wanting} {_FIRST}", _params(caller) | {"after": 0}))


def _is_new_to(caller: Caller, *, even_held: bool = True) -> str:
    """Further conditions on `t`, which most workers don't have: neither their seat nor their browser has done it."""
    conditions = f" AND {_DONE_BY_THEIR_SEAT} < 1" if caller.fixed_panel else ""
    if caller.other_ids:
        held = "OR m.state = 'leased' AND m.expires_at > %(now)s" if even_held else ""
        conditions += f""" AND (SELECT COUNT(*) FROM annotation_assignment m
            WHERE m.task_id = t.id AND m.participant_id IN ({", ".join(f"{pk:d}" for pk in caller.other_ids)})
              AND (m.state NOT IN ('leased', 'lapsed') {held})) < 1"""
    return conditions


class Filling(NamedTuple):
    has_unfilled_task: bool
    fixed_panel: bool


def filling_of(round_id: int) -> Filling:
    found = fetch_as(
        Filling,
        f"""SELECT (SELECT 1 FROM annotation_task t WHERE {_UNFILLED} {_FIRST}) IS NOT NULL AS has_unfilled_task,
                   fixed_panel FROM annotation_round WHERE id = %(round)s""",
        {"round": round_id, "after": 0},
    )
    return found[0] if found else Filling(False, False)


def lease_times(caller: Caller) -> dict[str, Any]:
    now = timezone.now()
    return {"now": sql_time(now), "expiry": sql_time(now + timedelta(minutes=caller.lease_minutes))}


def _lock_task(task_id: int | None) -> None:
    fetch(f"SELECT 1 FROM annotation_task t WHERE t.id = %s {locks.row_lock('t')}", [task_id])


def _params(caller: Caller) -> dict[str, Any]:
    ids = {"participant": caller.participant_id, "worker": caller.worker_id, "round": caller.round_id}
    return ids | lease_times(caller)


def update_wanted(task_id: int, panel: int, confidence: float, prior: Prior) -> None:
    """Call it holding the task's lock, after its counted judgements change."""
    tallies = _tallies("%s", task_id) or [(0, 0)]
    votes = tallies[0][1]
    more = votes_needed([broken for broken, _ in tallies], votes, panel, prior, confidence)
    execute("UPDATE annotation_task SET wanted = %s WHERE id = %s", [votes + more, task_id])


def round_prior(round_id: int) -> Prior:
    sample = f"SELECT id FROM annotation_task WHERE round_id = %s ORDER BY id LIMIT {_TASKS_IN_THE_PRIOR}"
    return fit_prior(_tallies(sample, round_id))


def recent_prior(round_id: int, assignment_id: int) -> Prior:
    return _prior_of_period(round_id, assignment_id // _ASSIGNMENTS_PER_PRIOR)


@lru_cache(maxsize=64)
def _prior_of_period(round_id: int, period: int) -> Prior:
    return round_prior(round_id)


def _tallies(tasks: str, param: int) -> list[tuple[int, int]]:
    """(PB and B votes, all votes) of each target that has any.

    Scalar subqueries, since with a join and young statistics Postgres would read every judgement on each submit.
    """
    sql = f"SELECT ({_VOTES} AND j.label <> 'NB'), ({_VOTES}) FROM annotation_target g WHERE g.task_id IN ({tasks})"
    return [(broken, votes) for broken, votes in fetch(sql, [param]) if votes]
