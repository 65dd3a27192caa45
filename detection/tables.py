"""The figures as rows of text, for pages and commands alike."""

from collections.abc import Sequence
from typing import NamedTuple

from agreement.wording import Json, amount, caption, decimal, percent
from core.tables import UNDEFINED
from detection.stats.names import MEASURES


class Cell(NamedTuple):
    text: str
    note: str = ""  # smaller, beneath it
    is_best: bool = False


class Table(NamedTuple):
    """A cell may have a note, such as its interval, which the report's tables have no room for."""

    head: list[str]
    rows: list[list[Cell]]
    text_columns: int = 1  # the rest hold numbers


HEADLINES = ("jsd", "mse", "accuracy", "f1_b", "f1_pb_b")
CHOSEN = "chosen on the scored data"
_B_HEAD = ("Precision", "Recall", "F1, with its 95% interval")
_COMBINERS = {"random_forest": "Random forest", "linear_svm": "Linear SVM", "rbf_svm": "RBF SVM"}


def measure(key: str, value: float | None) -> str:
    """Divergences and errors are small, and runs differ in their fourth decimal."""
    return f"{value:.4f}" if value is not None and _is_loss(key) else decimal(value)


def interval(key: str, bounds: list[float] | None) -> str:
    return f"{measure(key, bounds[0])} to {measure(key, bounds[1])}" if bounds else ""


def one_run(scores: Json) -> Table:
    rows = [
        [
            Cell(it.title),
            Cell(UNDEFINED if scores[key] is None else f"{scores[key]:.6f}", scores["undefined"].get(key, "")),
            Cell(interval(key, scores["intervals"][key])),
        ]
        for key, it in MEASURES.items()
    ]
    return Table(["Measure", "Value", "95% interval"], rows)


def one_run_by_system(scores: Json) -> Table:
    rows = [[_system(it), *(Cell(measure(key, it[key])) for key in HEADLINES)] for it in scores["by_system"]]
    return Table(["System", *(MEASURES[key].title for key in HEADLINES)], rows)


def ranking(board: Json) -> Table:
    runs = board["runs"]
    names = [Cell(run["name"], _standing(run, runs[0])) for run in runs]
    names.append(Cell("Always the mean of the votes", "a baseline that reads nothing"))
    mean = board["always_the_mean"]
    columns = [_measure_cells(key, [*runs, mean]) for key in HEADLINES]
    *rows, baseline = [list(row) for row in zip(names, *columns, strict=True)]
    rows.insert(sum(run["jsd"] <= mean["jsd"] for run in runs), baseline)
    return Table(["Run", *(MEASURES[key].title for key in HEADLINES)], rows)


def all_measures(board: Json) -> Table:
    rows = [[Cell(it.title), *_measure_cells(key, board["runs"])] for key, it in MEASURES.items()]
    return Table(["Measure", *(run["name"] for run in board["runs"])], rows)


def by_system(board: Json, key: str) -> Table:
    systems = zip(*(run["by_system"] for run in board["runs"]), strict=True)
    rows = [[_system(by_run[0]), *_measure_cells(key, by_run)] for by_run in systems]
    return Table(["System", *(run["name"] for run in board["runs"])], rows)


def recall_by_category(board: Json, errors: Json) -> Table:
    rows = [
        [
            Cell(caption(it), amount(it["turns"], "turn")),
            *(
                Cell(percent(both), f"B {percent(b)}")
                for both, b in zip(it["recall_pb_b"], it["recall_b"], strict=True)
            ),
        ]
        for it in errors["categories"]
    ]
    return Table(["Error category", *(run["name"] for run in board["runs"])], rows)


def b_turns(comparison: Json) -> Table:
    counts = comparison["b_turns_by_runs_right"]
    rows = [
        [
            Cell(f"{runs} of {len(counts) - 1}"),
            Cell(f"{turns:,}"),
            Cell(percent(turns / sum(counts) if any(counts) else None)),
        ]
        for runs, turns in enumerate(counts)
    ]
    return Table(["Runs that got it", "B turns", "Share"], [*rows, [Cell("Total"), Cell(f"{sum(counts):,}"), Cell("")]])


def ensembles(comparison: Json) -> Table:
    """A method whose runs or N were chosen has two rows: as the paper gives it, and cross-validated."""
    rows = []
    for it in comparison["ensembles"]:
        title, choice = {
            "random": ("Random baseline", ""),
            "best_run": ("Best single run", ", ".join(it["runs"])),
            "or_all": ("OR of all runs", ""),
            "or_subset": ("Best OR subset", ", ".join(it["runs"])),
            "vote": ("VOTE(≥N)", f"N = {it['needed']}"),
            "svm": ("RBF SVM on the confidences", ""),
        }[it["method"]]
        if it["on_all"]:
            rows.append([Cell(title, choice), Cell(CHOSEN if choice else "fixed in advance"), *_b(it["on_all"])])
        if it["cross_validated"]:
            rows.append([Cell("" if it["on_all"] else title), Cell("cross-validated"), *_b(it["cross_validated"])])
    return Table(["Method", "Figure", *_B_HEAD], rows, text_columns=2)


def annotator_models(result: Json) -> Table:
    rows = [
        [Cell("" if at else _COMBINERS[row["combiner"]]), Cell(condition), *_b(row[condition])]
        for row in result["rows"]
        for at, condition in enumerate(("unified", "aggregated", "shuffled"))
    ]
    return Table(["Combined by", "Condition", *_B_HEAD], rows, text_columns=2)


def seats_note(result: Json) -> str:
    if result["seats_are_annotators"]:
        return f"The same {result['seats']} annotators labelled throughout, so each has a model of their own."
    return (
        f"The panel differs between dialogues, so each model is one of {result['seats']} seats on the panel, not one "
        "person. Funakoshi et al. found that mixing annotators between dialogues changes little."
    )


def scope(content: Json) -> str:
    votes = " The votes are simulated." if content["simulated"] else ""
    return (
        f"{amount(content['turns'], 'turn')} with votes in {amount(content['dialogues'], 'dialogue')}, "
        f"at threshold {content['threshold']:g}.{votes}"
    )


def _system(scores: Json) -> Cell:
    return Cell(scores["system"] or "No system named", amount(scores["turns"], "turn"))


def _is_loss(key: str) -> bool:
    return key.startswith(("jsd", "mse"))


def _measure_cells(key: str, scores: Sequence[Json]) -> list[Cell]:
    values = [it[key] for it in scores if it[key] is not None]
    best = (min if _is_loss(key) else max)(values) if len(values) > 1 else None
    return [
        Cell(
            measure(key, it[key]),
            it.get("undefined", {}).get(key) or interval(key, it.get("intervals", {}).get(key)),
            best is not None and it[key] == best,
        )
        for it in scores
    ]


def _standing(run: Json, best: Json) -> str:
    bounds = run["behind_best"]["interval"]
    close = "not clearly behind the first" if run is not best and bounds and bounds[0] <= 0 else ""
    return "; ".join(filter(None, [run["training"], close]))


def _b(found: Json) -> list[Cell]:
    return [
        Cell(decimal(found["precision"]), f"{found['hits']:,}/{found['flagged']:,}"),
        Cell(decimal(found["recall"]), f"{found['hits']:,}/{found['true']:,}"),
        Cell(decimal(found["f1"]), interval("f1", found["f1_interval"])),
    ]
