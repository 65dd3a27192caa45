"""The tables of findings, by the names under which they download."""

from collections.abc import Callable
from typing import Any

from core.tables import Column, Table, whole_number
from crowd.money import shown
from findings.columns import Kind
from findings.output.sentences import about_differences, about_intervals
from findings.output.wording import p_value, percent, points, verdict, with_interval
from findings.results import Findings, Group, Plan, Rates

_ENDS = [Column(name, percent, is_tied=True) for name in ("95% from", "95% to")]
NO_PAY = "The round has no pay set, so there is no cost to give."


def rates(findings: Findings, *, main: bool = False) -> Table:
    """One row for each figure, for a spreadsheet."""
    columns = [Column(findings.group_title), Column("Category"), *map(_count, ["Dialogues", "Turns"])]
    rows = [
        [group.name, column.caption, group.dialogues, group.turns, *_flat(group.all_rates, column.code)]
        for group in findings.groups
        for column in findings.shown(main=main)
    ]
    return Table(
        rates_title(findings, main=main), [*columns, Column("Rate", percent), *_ENDS], rows, _about(findings), keys=2
    )


def rates_title(findings: Findings, *, main: bool = False) -> str:
    title = "Corrected rates" if findings.question.model else "Rates"
    return title + " of main categories" * main + " over all turns" * findings.columns.has_source


def grid(findings: Findings, *, main: bool = False) -> Table:
    """Categories by groups, for a paper."""
    columns = [Column("Category"), *(Column(group.name, "{}".format) for group in findings.groups)]
    rows = [
        [column.caption, *(with_interval(group.all_rates[column.code]) for group in findings.groups)]
        for column in findings.shown(main=main)
    ]
    for name in ("dialogues", "turns"):
        rows.append([name.capitalize(), *(whole_number(getattr(group, name)) for group in findings.groups)])
    return Table(rates_title(findings, main=main), columns, rows, _about(findings))


def shares(findings: Findings) -> Table:
    rows = [
        [group.name, column.caption + " (main)" * (column.kind == Kind.MAIN), *_flat(group.shares, column.code)]
        for group in findings.groups
        for column in findings.categories
        if group.shares and column.code in group.shares
    ]
    columns = [Column(findings.group_title), Column("Category"), Column("Share", percent), *_ENDS]
    note = "The mean share of the votes, over the turns of the error round."
    return Table("Shares among errors", columns, rows, f"{note} {about_intervals(findings)}", keys=2)


def causes(findings: Findings) -> Table:
    parts = [column for column in findings.columns.causes if column in findings.shown()]
    rows = [[column.caption, *(group.causes[column.code] for group in findings.groups)] for column in parts]
    columns = [Column("Cause"), *(Column(group.name, percent) for group in findings.groups)]
    note = "As shares of all turns."
    note += " Each is corrected on its own, so they add up only roughly." * bool(findings.question.model)
    if findings.columns.scheme.multiple:
        note += " An answer with several labels is divided among them, so that the parts add up to the whole."
    if findings.columns.has_source:
        note += " “Not categorised” is the PB and B votes on turns that did not go on to the error round."
    return Table("Severity" if findings.columns.is_breakdown else "Causes", columns, rows, note)


def differences(findings: Findings, *, main: bool = False) -> Table:
    found = findings.main_differences if main else findings.differences
    columns = [Column("Category"), Column("First"), Column("Second")]
    columns += [Column(name, points, is_tied="%" in name) for name in ("Difference", "95% from", "95% to")]
    rows = [
        [it.column.caption, it.first.name, it.second.name, it.difference, *it.interval, it.p_adjusted, verdict(it)]
        for it in found
    ]
    columns += [Column("Adjusted p", p_value), Column("The first is")]
    return Table("Differences" + " in main categories" * main, columns, rows, about_differences(found), keys=3)


def final_labels(findings: Findings) -> Table:
    columns = [Column(findings.group_title), _count("Settled turns"), Column("Category"), Column("By votes", percent)]
    rows = [
        [group.name, group.settled, it.caption, group.all_rates[it.code].rate, *_flat(group.final_rates, it.code)]
        for group in findings.groups
        for it in findings.shown()
        if group.final_rates
    ]
    note = (
        "A final label is the settled one, or else the majority's. Majorities depend on the size of the panel, so "
        "compare these rates only where panels are alike. Their intervals speak for these same annotators."
    )
    note += " Here a turn broke down if it goes on to the error round." * findings.columns.has_source
    if ties := sum(group.without_final_label for group in findings.groups):
        note += f" Turns left out, since they have no final label: {ties:,}."
    return Table("Rates by final labels", [*columns, Column("By final labels", percent), *_ENDS], rows, note, keys=3)


def recovery(findings: Findings) -> Table:
    failure = "a breakdown" if findings.columns.is_breakdown or findings.columns.has_source else "an error"
    columns = [Column(findings.group_title), Column(f"Recovers after {failure}", percent), *_ENDS]
    columns += [Column("Stays sound after a sound turn", percent), *_ENDS]
    rows = [
        [group.name, *(value for rate in group.recovery for value in [rate.rate, *rate.interval])]
        for group in findings.groups
        if group.recovery
    ]
    note = (
        "How often the next judged turn of the dialogue is sound. A gap may only mean that some dialogues are harder."
    )
    return Table(f"Recovery after {failure}", columns, rows, note)


def correction(findings: Findings) -> Table:
    def row(group: Group, code: str) -> list[Any]:
        assert group.model_rates and group.gains
        people, corrected = _flat(group.people_rates, code), _flat(group.all_rates, code)
        return [*people, group.model_rates[code], *corrected, group.gains[code]]

    columns = [Column(findings.group_title), Column("Category"), Column("People alone", percent), *_ENDS]
    columns += [Column("Model alone", percent), Column("Corrected", percent), *_ENDS, Column("Gain", "{:.2f}".format)]
    rows = [[group.name, it.caption, *row(group, it.code)] for group in findings.groups for it in findings.shown()]
    note = (
        "The model alone has no interval, since its bias is unknown without people. The gain is by how much people's "
        "labels would have to be multiplied to be as precise without the model."
    )
    return Table(f"People, {findings.question.model}, and both", columns, rows, note, keys=2)


def plan(findings: Findings, plan: Plan) -> Table:
    is_crowd = any(need.workers is not None for need in plan.needs)
    columns = [Column(findings.group_title), Column("Margin now", "±{:.1f}".format)]
    columns += map(_count, ["Votes per turn", "More dialogues", *["More workers", "Dialogues each"] * is_crowd])
    has_pay = any(need.cost is not None for need in plan.needs)
    columns += [Column("Cost", lambda it: shown(it, plan.currency))] * has_pay + [
        _count("Dialogues if starting afresh")
    ]
    rows = [
        [need.group, need.margin_now, need.panel, need.dialogues]
        + [need.workers, need.dialogues_per_worker] * is_crowd
        + [need.cost] * has_pay
        + [need.dialogues_afresh]
        for need in plan.needs
    ]
    what = "share among errors" if findings.columns.has_source else "rate"
    note = f"For the {what} of “{plan.column.name}”, estimated from how these votes vary. "
    note += "Workers differ in strictness, so each should do only a few dialogues. " * is_crowd
    note += "The cost is at the round's pay, before a platform's fee." if has_pay else NO_PAY
    return Table(f"What a margin of ±{plan.margin:g} points needs", columns, rows, note)


def tables_of(findings: Findings) -> dict[str, Callable[[], Table]]:
    """Those that apply."""
    groups, has_main, planned = findings.groups, findings.shown(main=True), findings.plan
    tables: list[tuple[str, object, Callable[[], Table]]] = [
        ("rates", True, lambda: rates(findings)),
        ("rates-grid", True, lambda: grid(findings)),
        ("main-rates", has_main, lambda: rates(findings, main=True)),
        ("main-rates-grid", has_main, lambda: grid(findings, main=True)),
        ("shares", any(group.shares for group in groups), lambda: shares(findings)),
        ("causes", True, lambda: causes(findings)),
        ("differences", findings.differences, lambda: differences(findings)),
        ("main-differences", findings.main_differences, lambda: differences(findings, main=True)),
        ("final-labels", findings.has_settled, lambda: final_labels(findings)),
        ("recovery", any(group.recovery for group in groups), lambda: recovery(findings)),
        ("correction", findings.question.model, lambda: correction(findings)),
    ]
    if planned:
        tables.append(("plan", True, lambda: plan(findings, planned)))
    return {name: make for name, applies, make in tables if applies and groups}


def _about(findings: Findings) -> str:
    return f"A rate is the share of a turn's votes, averaged over turns. {about_intervals(findings)}"


def _flat(rates: Rates | None, code: str) -> list[Any]:
    assert rates
    return [rates[code].rate, *rates[code].interval]


def _count(name: str) -> Column:
    return Column(name, whole_number)
