"""Computes a round's findings."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

import numpy as np

from core.errors import Refusal
from crowd.queries.workers import Earnings
from findings import cautions
from findings.columns import Column, Kind
from findings.question import BEFORE, POSITION, Question
from findings.results import Difference, Findings, Group, Need, Plan, Rate, Rates, Recovery
from findings.stats.corrected import corrected, misses_more_of_the_rest
from findings.stats.differences import differences, holm
from findings.stats.estimates import Estimate
from findings.stats.planning import spread_of
from findings.stats.stages import TwoStages
from findings.study import Part, Study, study_of

_FEWEST_IN_A_PILOT = 5  # dialogues


class _Measured(NamedTuple):
    part: Part
    estimate: Estimate
    group: Group


def findings_for(question: Question) -> Findings:
    study = study_of(question)
    columns = _shared_columns(study)
    measured = [found for part in study.parts if (found := _measure(part, columns))]
    findings = Findings(
        question,
        study.materials[0].columns,
        study.by,
        [it.group for it in measured],
        extent=_extent(study),
        is_random=all(round.is_random for round in question.rounds),
        annotators_vary=any(it.by_votes.answers.is_crowd or it.by_votes.own.is_crowd for it in study.materials),
    )
    if question.model:
        cautions.check_sample(study, [it.part for it in measured])
    pairs = []
    if findings.is_random and measured:
        pairs = list(combinations(measured, 2))
        if question.against:
            pairs = [(one, other) for one, other in pairs if one.part.value == other.part.value]
        elif study.by == BEFORE and findings.columns.sound and measured[0].part is study.parts[0]:
            pairs = [(it, measured[0]) for it in measured[1:]]  # each against a sound turn before
        findings.differences = _differences(pairs, findings.shown())
        findings.main_differences = _differences(pairs, findings.shown(main=True))
        if not (question.model or question.against or study.by in (BEFORE, POSITION)):
            findings.plan = _plan(findings, measured)
    findings.cautions = list(cautions.cautions(findings, study, [(one.part, other.part) for one, other in pairs]))
    findings.notes = list(cautions.notes(findings, study))
    return findings


def _extent(study: Study) -> tuple[int, int, int]:
    materials = study.materials
    dialogues = np.unique(np.concatenate([it.dialogue_ids[it.judged] for it in materials]))
    return (
        sum(len(it.by_votes.own.turn) for it in materials)
        + sum(len(it.by_votes.answers.turn) for it in materials if isinstance(it.by_votes, TwoStages)),
        sum(int(it.judged.sum()) for it in materials),
        len(dialogues),
    )


def _shared_columns(study: Study) -> list[Column]:
    """Two rounds are compared on the categories that have the same code and name in both."""
    first, last = study.materials[0].columns, study.materials[-1].columns
    if first.has_source != last.has_source and not (first.is_breakdown or last.is_breakdown):
        raise Refusal(
            "Only one of these rounds was taken from a breakdown round, so their rates are shares of different things."
        )
    shared = [column for column in first.all if column in last.all]
    if not set(shared) & set(first.shown()):
        raise Refusal("These two rounds have no category in common.")
    return shared


def _measure(part: Part, columns: list[Column]) -> _Measured | None:
    material, turns = part.material, part.turns
    stages, index = material.by_votes, material.columns.index
    people = stages.rates(turns, part.after)
    judged = (stages.weights(turns, part.after) > 0) & material.judged
    if people is None or not judged.any():
        return None

    def named(estimate: Estimate | None, *left_out: Kind) -> Rates | None:
        kept = [column.code for column in columns if column.kind not in (Kind.HIDDEN, *left_out)]
        return {code: _rate(estimate, index(code)) for code in kept} if estimate else None

    estimate = people
    if material.reading.model:
        if misses_more_of_the_rest(stages.answers, material.by_model, turns):
            raise cautions.too_few_model_labels(part)
        estimate = correction = corrected(people, stages.answers, material.by_model, turns)
    rates = named(estimate) or {}
    group = Group(
        part.name,
        dialogues=len(np.unique(material.dialogue[judged])),
        turns=int(judged.sum()),
        judgements=int(stages.own.voters[judged].sum()),
        settled=int(material.settled[judged].sum()),
        panel=float(stages.answers.voters[judged].mean()),
        all_rates=rates,
        rates={it.code: rates[it.code] for it in columns if it.kind not in (Kind.HIDDEN, Kind.MAIN)},
        main_rates={it.code: rates[it.code] for it in columns if it.kind == Kind.MAIN},
        causes={it.code: float(estimate.value[index(code)]) for it, code in material.columns.causes.items()},
    )
    if isinstance(stages, TwoStages):
        group.shares = named(stages.shares(turns, part.after), Kind.TOTAL, Kind.REMAINDER)
    if material.reading.model:
        alone = material.by_model.rates(turns)
        group.judged_dialogues, group.judged_turns = group.dialogues, group.turns
        group.dialogues, group.turns = len(np.unique(material.dialogue[turns])), int(turns.sum())
        group.people_rates, group.gains = named(people), {code: float(correction.gain[index(code)]) for code in rates}
        group.model_rates = {code: float(alone.value[index(code)]) if alone else 0.0 for code in rates}
    elif part.after is None:
        final = material.by_final_labels
        group.final_rates = named(final.rates(turns))
        group.without_final_label = int((turns & stages.own.judged & ~final.own.judged).sum())
        group.recovery = _recovery(part) if material.columns.sound in columns else None
    return _Measured(part, estimate, group)


def _rate(estimate: Estimate, column: int) -> Rate:
    return Rate(float(np.clip(estimate.value[column], 0, 1)), estimate.interval[:, column].tolist())


def _recovery(part: Part) -> Recovery | None:
    columns, answers = part.material.columns, part.material.by_votes.answers
    if not (columns.headline and columns.sound):
        return None
    broken, sound = columns.index(columns.headline.code), columns.index(columns.sound.code)
    after_broken, after_sound = (answers.rates(part.turns, answers.before(column)) for column in (broken, sound))
    return Recovery(_rate(after_broken, sound), _rate(after_sound, sound)) if after_broken and after_sound else None


def _differences(pairs: list[tuple[_Measured, _Measured]], columns: list[Column]) -> list[Difference]:
    """One table, by category and then by pair."""
    if not (pairs and columns):
        return []
    narrowed = {
        id(it): it.estimate.of([it.part.material.columns.index(column.code) for column in columns])
        for it in {id(it): it for pair in pairs for it in pair}.values()
    }
    found = differences([(narrowed[id(one)], narrowed[id(other)]) for one, other in pairs])
    table = np.stack([found.value, found.low, found.high, found.p, holm(found.p)], axis=-1)
    shared = [one.estimate.shared_dialogues(other.estimate) for one, other in pairs]
    return [
        Difference(one.group, other.group, column, value, [low, high], p, adjusted, both)
        for column, rows in zip(columns, table.swapaxes(0, 1).tolist(), strict=True)
        for (one, other), both, (value, low, high, p, adjusted) in zip(pairs, shared, rows, strict=True)
    ]


def _plan(findings: Findings, measured: list[_Measured]) -> Plan | None:
    """For the round's own votes: on its headline, or else on the category with the widest interval."""
    round, columns = findings.question.round, findings.columns
    pilots = [(it.part, pilot) for it in measured if (pilot := it.part.material.by_votes.own.rates(it.part.turns))]
    pilots = [(part, pilot) for part, pilot in pilots if len(pilot.dialogues.units) >= _FEWEST_IN_A_PILOT]
    if not pilots:
        return None
    widths = sum(pilot.interval[1] - pilot.interval[0] for _, pilot in pilots)
    widest = max(
        columns.of(Kind.CATEGORY) or columns.shown(), key=lambda it: np.asarray(widths)[columns.index(it.code)]
    )
    column = findings.headline if findings.headline and not columns.has_source else widest
    needs = [
        need for part, pilot in pilots for need in _needs(findings.question, part, pilot, columns.index(column.code))
    ]
    return Plan(column, findings.question.margin, round.posting.currency, needs)


def _needs(question: Question, part: Part, pilot: Estimate, column: int) -> Iterator[Need]:
    round, margin = question.round, question.margin / 100
    posting, now = round.posting, float(np.diff(pilot.interval[:, column])[0] / 2)
    spread = spread_of(part.material.by_votes.own, part.turns, column, pilot)
    for panel in sorted({1, max(round.annotators, 1)}):
        more, afresh = spread.need(margin, panel, pilot, column), spread.need(margin, panel)
        # Pooled with a pilot whose few workers were far apart, new votes may take longer than they would alone.
        more = min(more, afresh, key=lambda need: need.dialogues)
        dialogues = 0 if now <= margin else more.dialogues
        workers = more.workers if dialogues or more.workers is None else 0
        people = max(round.annotators, 1) if workers is None else workers
        each = math.ceil(dialogues * panel / max(people, 1))
        cost = None
        if posting.reward or posting.bonus_per_dialogue:
            earned = Earnings.at(posting, reward=bool(dialogues), fee=False, dialogues=each, extra=Decimal(0))
            cost = people * earned.total(posting.currency)
        yield Need(
            part.name, 100 * now, panel, dialogues, workers, None if workers is None else each, cost, afresh.dialogues
        )
