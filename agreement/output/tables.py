"""The report's tables, by the names under which they download."""

from collections.abc import Callable
from typing import Any

from agreement.advice import MERGE_ESTIMATE
from agreement.wording import (
    NAMES,
    Json,
    amount,
    caption,
    decimal,
    figures_of,
    percent,
    signed,
    whom_intervals_speak_for,
)
from core.tables import Column, Table, Undefined, whole_number

_POSITIONS = {
    "first_breakdown": "First breakdown of a dialogue",
    "after_an_error": "After an error",
    "with_opening": "With the opening turn",
    "without_opening": "Without the opening turn",
}


def value(row: Json, key: str) -> Any:
    return Undefined(row["undefined"][key]) if row[key] is None else row[key]


def interval(row: Json, key: str) -> list[Any]:
    return row["intervals"][key] or [Undefined(row["undefined"][f"{key}_interval"])] * 2


def interval_columns(show: Callable[[Any], str]) -> list[Column]:
    return [Column(name, show, is_tied=True) for name in ("95% from", "95% to")]


def count(name: str) -> Column:
    return Column(name, whole_number)


def agreement(report: Json) -> Table:
    columns = [Column("Figure"), Column("Value", decimal), *interval_columns(decimal)]
    rows = [[name, value(report, key), *interval(report, key)] for key, name in figures_of(report).items()]
    return Table("Agreement", columns, rows, whom_intervals_speak_for(report["annotators_vary"]))


def confusion(level: Json, title: str = "Confusion matrix") -> Table:
    columns = [Column("Category"), *(count(category["code"]) for category in level["categories"])]
    rows = [[caption(category), *row] for category, row in zip(level["categories"], level["confusion"], strict=True)]
    return Table(title, columns, rows, "Ordered pairs of annotators on one turn.")


def categories(level: Json, title: str = "Categories") -> Table:
    columns = [Column("Category"), count("Answers"), Column("Share", percent), Column("κ", decimal)]
    rows = [
        [caption(row), row["count"], value(row, "share"), value(row, "fleiss_kappa")] for row in level["categories"]
    ]
    return Table(title, columns, rows, "κ is Fleiss', of chosen against not chosen.")


def merges(level: Json, report: Json, title: str = "What if two categories were one") -> Table:
    key, captions = report["headline"], {row["code"]: caption(row) for row in level["categories"]}
    columns = [Column("Merge"), Column("With"), count("Confused pairs")]
    columns += [Column(figures_of(report)[key], decimal), Column("Gain", signed)]
    rows = [[*map(captions.get, row["codes"]), row["confused_pairs"], row[key], row["gain"]] for row in level["merges"]]
    return Table(title, columns, rows, MERGE_ESTIMATE, keys=2)


def _figures(report: Json, title: str, part: str, parts: list[tuple[str, Json]], note: str = "") -> Table:
    names = {key: name for key, name in figures_of(report).items() if key != "krippendorff_alpha_ordinal"}
    columns = [Column(part), count("Turns"), *(Column(name, decimal) for name in names.values())]
    rows = [
        [name, row["items_compared"], *(value(row, key) for key in names), row["cohen_pairs"]] for name, row in parts
    ]
    return Table(title, [*columns, count("Cohen's pairs")], rows, note)


def levels(report: Json) -> Table:
    parts = [("Subcategories", report), ("Main categories", report["main_categories"])]
    return _figures(report, "Agreement by level", "Level", parts)


def positions(report: Json) -> Table:
    note = "A dialogue's first breakdown is its earliest turn in this round."
    if report["has_no_error_category"]:
        note = "A breakdown is a turn where at least half of the answers name an error."
    if report["breakdown_targets"] is not None:
        note = (
            "A breakdown is a turn where PB and B have at least half of the votes. Choosing turns by their votes "
            "lowers κ, so compare the first two rows only with each other."
        )
    parts = [(name, report["positions"][key]) for key, name in _POSITIONS.items()]
    return _figures(report, "Agreement by place in the dialogue", "Place", parts, note)


def systems(report: Json) -> Table:
    parts = [(_system(row), row) for row in report["systems"]]
    return _figures(report, "Agreement by system", "System", parts, _left_out(report["systems_left_out"], "system"))


def system_counts(report: Json) -> Table:
    columns = [Column("Category"), *(count(_system(row)) for row in report["systems"]), count("All")]
    rows = [
        [caption(category), *(row["counts"][index] for row in report["systems"]), category["count"]]
        for index, category in enumerate(report["categories"])
    ]
    return Table("Answers by system", columns, rows)


def groups(report: Json) -> Table:
    parts = [(group_name(row["name"]), row) for row in report["groups"]["within"]]
    return _figures(report, "Agreement within groups", "Group", parts, _left_out(report["groups"]["left_out"], "group"))


def between_groups(report: Json) -> Table:
    keys = ("agreement_rate", "cohen_kappa")
    columns = [Column("Group"), Column("With"), *(Column(NAMES[key], decimal) for key in keys), count("Pairs")]
    rows = [
        [*map(group_name, row["names"]), *(value(row, key) for key in keys), row["cohen_pairs"]]
        for row in report["groups"]["between"]
    ]
    note = f"Over the pairs with one annotator from each group. {_left_out(report['groups']['left_out'], 'group')}"
    return Table("Agreement between groups", columns, rows, note.strip())


def questions(report: Json) -> Table:
    columns = [Column("Question"), count("Pairs who reached it"), count("Parted ways"), Column("Share", percent)]
    ranked = sorted(report["questions"], key=lambda row: -row["parted"])
    rows = [[row["text"], row["pairs"], row["parted"], value(row, "share")] for row in ranked]
    return Table("Where annotators parted ways", columns, rows, "A pair is two annotators on one turn.")


def majority(report: Json) -> Table:
    columns, tallies = [Column("Label"), count("Turns")], [report["majority"]]
    if report["threshold"] is not None:
        columns[1:] = [count(f"Turns at t = {report['threshold']:g}"), count("Without a threshold")]
        tallies.append(report["majority_without_threshold"])
    if report["review"]["settled"]:
        columns.append(count("By final label"))
        tallies.append(report["final"])
    rows = [[caption(row), *(tally[row["code"]] for tally in tallies)] for row in report["categories"]]
    return Table("Majority labels", columns, rows)


def b_votes(report: Json) -> Table:
    rows = [list(row) for row in enumerate(report["turns_by_b_votes"])]
    return Table("Turns by number of B votes", [count("B votes"), count("Turns")], rows)


def entropy(report: Json) -> Table:
    columns = [Column("Above", "{:g}".format), Column("Up to", "{:g}".format), count("Turns")]
    rows = [[row["from"], row["to"], row["turns"]] for row in report["turns_by_entropy"]]
    return Table("Turns by entropy of their votes", columns, rows, "In bits. The first row is the unanimous turns.")


def annotators(report: Json) -> Table:
    columns = [Column("Annotator"), Column("Group"), count("Judgements"), count("Median seconds")]
    columns += [Column("κ with the others", decimal), *(count(row["code"]) for row in report["categories"])]
    rows = [
        [row["name"], row["group"], row["judgements"], value(row, "median_seconds"), value(row, "kappa_with_majority")]
        + row["counts"]
        for row in report["by_annotator"]
    ]
    return Table("Annotators", columns, rows, "κ is Cohen's, against the majority of the other votes on each turn.")


def excluded(report: Json) -> Table:
    rows = [[row["name"], row["judgements"], row["reason"]] for row in report["excluded"]]
    return Table("Excluded annotators", [Column("Annotator"), count("Judgements"), Column("Reason")], rows)


def turns(report: Json) -> Table:
    codes = [row["code"] for row in report["categories"]]
    columns = [Column("Dialogue"), count("Turn"), *map(count, codes), Column("Majority"), Column("Decided by")]
    rows = [
        [
            row["dialogue"],
            row["turn"],
            *(row["votes"].get(code, 0) for code in codes),
            row["majority"] or "",
            row["decided_by"],
            *((row["review"] or {}).get(key, "") for key in ("verdict", "label")),
            row["final"] or "",
            row["final_source"] or "",
        ]
        for row in report["turns"]
    ]
    note = "" if report["threshold"] is None else f"At the threshold {report['threshold']:g}."
    columns += map(Column, ("Review", "Settled label", "Final label", "Final label from"))
    return Table("Votes by turn", columns, rows, note, keys=2)


def tables_of(report: Json) -> dict[str, Callable[[], Table]]:
    """Those that apply to the round. The last two need the report's long lists."""
    main = report["main_categories"]
    tables: list[tuple[str, object, Callable[[], Table]]] = [
        ("agreement", True, lambda: agreement(report)),
        ("confusion", True, lambda: confusion(report)),
        ("categories", True, lambda: categories(report)),
        ("merges", True, lambda: merges(report, report)),
        ("levels", main, lambda: levels(report)),
        ("main-confusion", main, lambda: confusion(main, "Confusion matrix of main categories")),
        ("main-categories", main, lambda: categories(main, "Main categories")),
        ("main-merges", main, lambda: merges(main, report, "What if two main categories were one")),
        ("positions", True, lambda: positions(report)),
        ("systems", True, lambda: systems(report)),
        ("system-counts", True, lambda: system_counts(report)),
        ("groups", report["groups"]["between"], lambda: groups(report)),
        ("between-groups", report["groups"]["between"], lambda: between_groups(report)),
        ("questions", report["questions"], lambda: questions(report)),
        ("majority", True, lambda: majority(report)),
        ("b-votes", report["turns_by_b_votes"] is not None, lambda: b_votes(report)),
        ("entropy", True, lambda: entropy(report)),
        ("excluded", report["excluded"], lambda: excluded(report)),
        ("annotators", True, lambda: annotators(report)),
        ("turns", True, lambda: turns(report)),
    ]
    return {name: make for name, applies, make in tables if applies}


def pair(pair: Json) -> Table:
    first, second = pair["names"]
    rows = [[label, *row] for label, row in zip(pair["labels"], pair["table"], strict=True)]
    return Table(f"{first} (rows) and {second} (columns)", [Column("Label"), *map(count, pair["labels"])], rows)


def pair_figures(pair: Json) -> Table:
    names = {key: NAMES[key] for key in ("agreement_rate", "cohen_kappa")} | {"standard_error": "Standard error"}
    names |= {"weighted_kappa": "Linearly weighted κ"} if pair["ordered"] else {}
    columns = [count("Shared turns"), *(Column(name, decimal) for name in names.values())]
    return Table("Their agreement", columns, [[pair["items"], *(value(pair, key) for key in names)]])


def difference(comparison: Json) -> Table:
    before, after = comparison["before"], comparison["after"]
    columns = [Column("Figure"), Column(before["round"], decimal), Column(after["round"], decimal)]
    columns += [Column("Difference", signed), *interval_columns(signed)]
    change = comparison["difference"]
    rows = [
        [
            NAMES[key],
            value(before, key),
            value(after, key),
            value(change, key),
            *interval(change, key),
            {True: "Yes", False: "No", None: "Can't tell"}[comparison["larger_than_chance"][key]],
        ]
        for key in NAMES
        if key != "krippendorff_alpha_ordinal" or (before["ordered"] and after["ordered"])
    ]
    return Table(
        f"From {before['round']} to {after['round']}",
        [*columns, Column("Larger than chance")],
        rows,
        comparison["method"],
    )


def history(histories: list[Json]) -> Table:
    rounds = [round for history in histories for round in history["rounds"]]
    keys = ["agreement_rate", "cohen_kappa", "fleiss_kappa"]
    keys += ["krippendorff_alpha"] if any(round["multiple"] for round in rounds) else []
    columns = [Column("Round"), Column("Version"), count("Annotators"), Column("Others", percent)]
    columns += [it for key in keys for it in (Column(NAMES[key], decimal), *interval_columns(decimal))]
    rows = [
        [
            round["round"] + " (simulated)" * round["simulated"],
            round["taxonomy"],
            round["annotators"],
            value(round, "others_share"),
            *(it for key in keys for it in [value(round, key), *interval(round, key)]),
        ]
        for round in rounds
    ]
    return Table("Agreement by round", columns, rows)


def group_name(name: str) -> str:
    return name or "(no group)"


def _left_out(count: int, noun: str) -> str:
    return f"Left out: the {amount(count, noun)} with fewest judgements." if count else ""


def _system(row: Json) -> str:
    return row["name"] or "(unnamed)"
