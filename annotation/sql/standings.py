"""What each worker in a round has done, and what about it deserves a look."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from annotation.models import Round
from core.db import fetch, fetch_as, on_postgres
from crowd.work import Score, Standing

FEWEST_SECONDS_PER_TURN = 2
FEWEST_ANSWERS_ALIKE = 15
TOO_FAST, ALWAYS_ALIKE, MISSED_CHECKS = "too fast", "always alike", "missed checks"
_ASSIGNED = "crowd_participant p JOIN annotation_assignment a ON a.participant_id = p.id"
_IS_WORK = "a.state IN ('counted', 'surplus', 'excluded')"
FLAGS = {
    TOO_FAST: f"Most of their dialogues took under {FEWEST_SECONDS_PER_TURN} seconds for each turn to label.",
    ALWAYS_ALIKE: f"They gave {FEWEST_ANSWERS_ALIKE} or more answers, and all were the same.",
    MISSED_CHECKS: "Their score on the hidden checks is below the pass mark.",
}
_Scores = dict[tuple[int, str], tuple[int, Score | None]]  # (dialogues, score) by participant and kind of exercise


def standings_in(round: Round, participant_ids: Collection[int] | None = None) -> dict[int, Standing]:
    chosen = _chosen(round, participant_ids)
    scores = _scores(round, chosen)
    flags = _flags(round, chosen, scores)
    if round.origin != Round.Origin.WORKERS:
        return {pk: Standing(flags=raised) for pk, raised in flags.items()}
    standings = {}
    for tally in _tallies(chosen):
        checks_done, checks = scores.get((tally.id, "check"), (0, None))
        standings[tally.id] = Standing(
            dialogues=tally.finished + checks_done,
            seconds=float(tally.seconds or 0),
            last_at=datetime.fromtimestamp(float(tally.last), UTC) if tally.last else None,
            surplus=tally.surplus,
            skipped=tally.skipped,
            checks=checks,
            test=scores.get((tally.id, "test"), (0, None))[1],
            flags=flags.get(tally.id, ()),
        )
    return standings


def flagged_in(round: Round) -> Collection[int]:
    everyone = _chosen(round, None)
    return _flags(round, everyone, _scores(round, everyone)).keys()


def dialogues_done_in(round: Round, participant_ids: Collection[int] | None = None) -> dict[int, int]:
    chosen = _chosen(round, participant_ids)
    done = dict(fetch(f"SELECT p.id, COUNT(*) FROM {_ASSIGNED} WHERE {chosen} AND {_IS_WORK} GROUP BY p.id"))
    scores = _scores(round, chosen)
    return done | {pk: done.get(pk, 0) + count for (pk, kind), (count, _) in scores.items() if kind == "check"}


def _chosen(round: Round, participant_ids: Collection[int] | None) -> str:
    """The condition on `p`, the participant."""
    if participant_ids is None:
        return f"p.posting_id = {round.posting_id:d}"
    return f"p.id IN ({', '.join(f'{pk:d}' for pk in participant_ids) or 'NULL'})"


class _Tally(NamedTuple):
    id: int
    finished: int
    surplus: int
    skipped: int
    seconds: float | None
    last: float | None


def _tallies(chosen: str) -> list[_Tally]:
    return fetch_as(
        _Tally,
        f"""SELECT p.id, COUNT(*) FILTER (WHERE {_IS_WORK}) AS finished,
                   COUNT(*) FILTER (WHERE a.state = 'surplus') AS surplus,
                   COUNT(*) FILTER (WHERE a.state = 'skipped') AS skipped,
                   SUM({_seconds_taken()}) AS seconds, {_epoch("MAX(a.finished_at)")} AS last
            FROM {_ASSIGNED} WHERE {chosen} GROUP BY p.id""",
    )


def _scores(round: Round, chosen: str) -> _Scores:
    if not round.exercises.exists():
        return {}
    rows = fetch(
        f"""SELECT p.id, e.kind, COUNT(*), SUM(a.marks), SUM(a.out_of)
            FROM annotation_exercise e JOIN annotation_assignment a ON a.exercise_id = e.id
            JOIN crowd_participant p ON p.id = a.participant_id
            WHERE e.round_id = {round.pk:d} AND {chosen} AND a.exercise_id IS NOT NULL AND a.state = 'marked'
            GROUP BY p.id, e.kind"""
    )
    return {(pk, kind): (count, Score(marks, out_of) if out_of else None) for pk, kind, count, marks, out_of in rows}


def _flags(round: Round, chosen: str, scores: _Scores) -> dict[int, tuple[str, ...]]:
    """Only of those who have some."""
    checks = {pk: score for (pk, kind), (_, score) in scores.items() if kind == "check" and score}
    raised = {
        TOO_FAST: _too_fast(round, chosen) if round.origin == Round.Origin.WORKERS else set(),
        ALWAYS_ALIKE: _always_alike(chosen),
        MISSED_CHECKS: {pk for pk, score in checks.items() if score.marks / score.out_of < round.pass_mark},
    }
    return {pk: tuple(flag for flag in raised if pk in raised[flag]) for pk in set().union(*raised.values())}


def _too_fast(round: Round, chosen: str) -> set[int]:
    rows = fetch(
        f"""SELECT p.id FROM {_ASSIGNED} WHERE {chosen} AND {_IS_WORK}
            GROUP BY p.id HAVING 2 * COUNT(*) FILTER (WHERE {_seconds_taken()} < %s) > COUNT(*)""",
        [FEWEST_SECONDS_PER_TURN * round.item_count / max(round.dialogue_count, 1)],
    )
    return {pk for (pk,) in rows}


def _always_alike(chosen: str) -> set[int]:
    """Scalar subqueries, which stop at a worker's first different answer instead of reading all of them."""
    own = "FROM annotation_judgement j WHERE j.participant_id = p.id"
    rows = fetch(
        f"""SELECT p.id FROM crowd_participant p WHERE {chosen} AND CASE
                WHEN (SELECT 1 {own} AND j.label <> (SELECT j.label {own} LIMIT 1) LIMIT 1) IS NULL
                THEN (SELECT COUNT(*) {own}) ELSE 0 END >= {FEWEST_ANSWERS_ALIKE}"""
    )
    return {pk for (pk,) in rows}


def _seconds_taken() -> str:
    """By the server's clock, since a page can send what it likes."""
    return f"({_epoch('a.finished_at')} - {_epoch('a.leased_at')})"


def _epoch(time: str) -> str:
    return f"date_part('epoch', {time})" if on_postgres() else f"((julianday({time}) - 2440587.5) * 86400)"
