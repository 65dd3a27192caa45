"""A check and a comparison as tables, for pages, commands and papers."""

from functools import partial
from typing import Any

from agreement.output.files import Files
from agreement.wording import Json, amount, caption, decimal, percent, span
from annotation.models import Round
from core.tables import Column, Table, Undefined, whole_number

_NO_TURNS = "No turn has the answers that it needs, or only one answer was ever given."
_UNUSED = "One side never chose the category or always did, or no turn has two people."
_NO_INTERVAL = "There are too few dialogues for an interval, or the figure never varies."
_NO_TEST = "No annotator shares enough turns with the model and with another person."
_PERSON = "A person against the others"
_OVERALL = [
    Column("Turns", whole_number),
    *(Column("Agreement", decimal), Column("95% interval", span), Column("κ", decimal), Column("95% interval", span)),
]
_TEST = [Column("Winning rate", percent), Column("Advantage probability", decimal), Column("Passes")]


def check_tables(check: Json) -> dict[str, Table]:
    if not check["model"]["turns"]:
        return {}
    tables = {"agreement": _agreement(check), "categories": _categories(check), "confusion": _confusion(check)}
    if check["alt_test"]["people"]:
        tables |= {"alt-test": _alt_test(check), "alt-test-people": _people(check)}
    return tables


def table_files(round: Round, subject: str, tables: dict[str, Table]) -> Files:
    caveat = "The people's votes are simulated." if round.origin == Round.Origin.SIMULATED else ""
    return Files(subject, {name: partial(tables.__getitem__, name) for name in tables}, {}, caveat)


def _defined(value: Any, reason: str) -> Any:
    return Undefined(reason) if value is None else value


def _overall(figures: Json) -> list[Any]:
    cells = [figures["turns"]]
    for name in ("agreement_rate", "kappa"):
        cells += [_defined(figures[name], _NO_TURNS), _defined(figures[f"{name}_interval"], _NO_INTERVAL)]
    return cells


def _test(test: Json) -> list[Any]:
    if test["passed"] is None:
        return [Undefined(_NO_TEST)] * 3
    passes = "no" if not test["passed"] else "yes" if test.get("can_tell", True) else "yes, but can't tell"
    return [test["winning_rate"], test["advantage_probability"], passes]


def _agreement(check: Json) -> Table:
    rows = [[check["name"], *_overall(check["model"])], [_PERSON, *_overall(check["person"])]]
    notes = ["Agreement is how often the answer equals one person's. Every turn weighs the same."]
    if check["part"] != "all":
        notes.append("It has added instructions, so it is checked on the unseen half of the dialogues.")
    if check["seen_half"]:
        rows.append([f"{check['name']} on the seen half", *_overall(check["seen_half"])])
    if examples := check["left_out"]["examples"]:
        notes.append(f"Left out, as examples in the manual: {amount(examples, 'turn')}.")
    return Table("Agreement with people", [Column("Who"), *_OVERALL], rows, " ".join(notes))


def _categories(check: Json) -> Table:
    figures = {
        "people_rate": Column("People chose", percent),
        "model_rate": Column("Model chose", percent),
        "precision": Column("Precision", decimal),
        "recall": Column("Recall", decimal),
        "kappa": Column("κ", decimal),
        "person_precision": Column("A person's precision and recall", decimal),
        "person_kappa": Column("A person's κ", decimal),
    }
    rows = [[caption(row), *(_defined(row[name], _UNUSED) for name in figures)] for row in check["categories"]]
    note = "A person is scored against the other people on the turn, so their precision and recall are equal."
    return Table("By category", [Column("Category"), *figures.values()], rows, note)


def _confusion(check: Json) -> Table:
    columns = [Column("People chose"), *(Column(row["code"], _turns) for row in check["categories"])]
    rows = [[caption(row), *cells] for row, cells in zip(check["categories"], check["confusion"], strict=True)]
    note = "The columns are the model's labels. Each turn counts once, and is split by its people's votes."
    return Table("Confusion matrix", columns, rows, note)


def _turns(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")


def _alt_test(check: Json) -> Table:
    test = check["alt_test"]
    baseline = test["commonest_label"]
    rows = [[check["name"], *_test(test)], [f"Always {baseline['label']}", *_test(baseline)]]
    return _tests(rows, test["epsilon"])


def _tests(rows: list[list[Any]], epsilon: float) -> Table:
    note = (
        f"With ε = {epsilon:g}. The winning rate is the share of annotators that it is as good as. "
        "The advantage probability is how often it matches the others at least as well as the one left out."
    )
    return Table("Alternative annotator test", [Column("Who"), *_TEST], rows, note)


def _people(check: Json) -> Table:
    columns = [Column("Annotator"), Column("Turns", whole_number), _TEST[1], Column("p", decimal)]
    rows = [
        [
            it["annotator"],
            it["turns"],
            it["advantage_probability"],
            it["p_value"],
            "yes" if it["beaten"] else "not shown",
        ]
        for it in check["alt_test"]["people"]
    ]
    note = "Each p is before the Benjamini–Yekutieli correction, and the last column after it."
    return Table("The test for each annotator", [*columns, Column("Model is as good")], rows, note)


def comparison_tables(comparison: Json) -> dict[str, Table]:
    models = comparison["models"]
    if not models:
        return {}
    rows = [[it["name"], *_overall(it["model"])] for it in models] + [[_PERSON, *_overall(comparison["person"])]]
    tests = [[it["name"], *_test(it["alt_test"])] for it in models]
    half = " of the unseen half" if comparison["part"] != "all" else ""
    note = f"On the turns{half} that people and all these models labelled."
    if comparison["left_out"]:
        note += f" Left out for having few labels: {', '.join(comparison['left_out'])}."
    kappas = [
        [
            caption(row[0]),
            *(_defined(value, _UNUSED) for value in (*(it["kappa"] for it in row), row[0]["person_kappa"])),
        ]
        for row in zip(*(it["categories"] for it in models), strict=True)
    ]
    columns = [Column("Category"), *(Column(it["name"], decimal) for it in models), Column("A person", decimal)]
    return {
        "models": Table("Side by side", [Column("Who"), *_OVERALL], rows, note),
        "models-alt-test": _tests(tests, models[0]["alt_test"]["epsilon"]),
        "models-by-category": Table("κ by category", columns, kappas),
    }
