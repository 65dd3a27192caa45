"""What each worker in a round has done, and what about it deserves a look."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from annotation.models import Assignment, Round
from core.db import fetch, fetch_as, on_postgres
from crowd.work import SKIPS_OFTEN, Score, Standing, skips_often

FEWEST_SECONDS_PER_TURN = 2
FEWEST_ANSWERS_ALIKE = 15
TOO_FAST, ALWAYS_ALIKE, MISSED_CHECKS, ANSWERED_TWICE = "too fast", "always alike", "missed checks", "answered twice"
_ASSIGNED = "crowd_participant p JOIN annotation_assignment a ON a.participant_id = p.id"
_IS_WORK = "a.state IN ('counted', 'surplus', 'excluded')"
_IS_CHECK = "(SELECT e.kind FROM annotation_exercise e WHERE e.id = a.exercise_id) = 'check'"
_IS_SKIP = f"a.state = 'skipped' AND (a.task_id IS NOT NULL OR {_IS_CHECK})"
FLAGS = {
    TOO_FAST: f"Most of their dialogues took under {FEWEST_SECONDS_PER_TURN} seconds for each turn to label.",
    ALWAYS_ALIKE: f"They gave {FEWEST_ANSWERS_ALIKE} or more answers, those on checks included, and all were the same.",
    MISSED_CHECKS: "Their score on the hidden checks is below the pass mark.",
    ANSWERED_TWICE: "A dialogue was handed in again under their id, with other answers. Both are kept.",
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
                   COUNT(*) FILTER (WHERE {_IS_SKIP}) AS skipped,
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
        ALWAYS_ALIKE: _always_alike(chosen, has_checks=any(kind == "check" for _, kind in scores)),
        SKIPS_OFTEN: _skip_often(round, chosen),
        ANSWERED_TWICE: _answered_twice(chosen),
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


def _skip_often(round: Round, chosen: str) -> set[int]:
    skipped = dict(fetch(f"SELECT p.id, COUNT(*) FROM {_ASSIGNED} WHERE {chosen} AND {_IS_SKIP} GROUP BY p.id"))
    done = dialogues_done_in(round, skipped)
    return {pk for pk in skipped if skips_often(done.get(pk, 0), skipped[pk])}


def _answered_twice(chosen: str) -> set[int]:
    clashed = "SELECT assignment_id FROM annotation_clash"
    return {pk for (pk,) in fetch(f"SELECT p.id FROM {_ASSIGNED} WHERE {chosen} AND a.id IN ({clashed})")}


def _always_alike(chosen: str, *, has_checks: bool) -> set[int]:
    """Scalar subqueries, which stop at a worker's first different answer instead of reading all of them."""
    own = "FROM annotation_judgement j WHERE j.participant_id = p.id"
    first = f"(SELECT j.label {own} LIMIT 1)"
    rows = fetch(
        f"""SELECT p.id, {first}, (SELECT COUNT(*) {own}) FROM crowd_participant p
            WHERE {chosen} AND (SELECT 1 {own} AND j.label <> {first} LIMIT 1) IS NULL"""
    )
    labels = {pk: +Counter({label: count}) for pk, label, count in rows}
    if has_checks:
        checks = Assignment.objects.filter(participant__in=labels, exercise__kind="check", answers__isnull=False)
        for pk, answers in checks.values_list("participant", "answers"):
            labels[pk].update(answer["label"] for answer in answers or ())
    return {pk for pk, given in labels.items() if len(given) == 1 and given.total() >= FEWEST_ANSWERS_ALIKE}


def _seconds_taken() -> str:
    """By the server's clock, since a page can send what it likes."""
    return f"({_epoch('a.finished_at')} - {_epoch('a.leased_at')})"


def _epoch(time: str) -> str:
    return f"date_part('epoch', {time})" if on_postgres() else f"((julianday({time}) - 2440587.5) * 86400)"
