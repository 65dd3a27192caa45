"""The figures as tables and sentences, for pages and commands alike."""

from collections.abc import Iterable, Sequence
from typing import Any

from agreement.wording import Json, amount, caption, decimal, percent
from core.tables import Column, Noted, Table, Undefined
from detection.stats.names import MEASURES

HEADLINES = ("jsd", "mse", "accuracy", "f1_b", "f1_pb_b")
CHOSEN = "chosen on the scored data"
MODELS_NOTE = (
    "A model gives one label and no probabilities, so it counts as certain. That costs it dearly in divergence and "
    "squared error: compare it by accuracy and F1."
)
_B_COLUMNS = [Column(name, decimal) for name in ("Precision", "Recall", "F1, with its 95% interval")]
_COMBINERS = {"random_forest": "Random forest", "linear_svm": "Linear SVM", "rbf_svm": "RBF SVM"}
_NO_TURNS = "The model has labelled none of these turns."


def one_run(scores: Json) -> Table:
    rows = [[it.title, _value(key, scores), _interval(key, scores["intervals"][key])] for key, it in MEASURES.items()]
    columns = [Column("Measure"), Column("Value", "{:.6f}".format), Column("95% interval", format)]
    return Table("Official measures", columns, rows)


def one_run_by_system(scores: Json) -> Table:
    rows = [[_system([it]), *(_shown(key, it) for key in HEADLINES)] for it in scores["by_system"]]
    return Table("By system", _columns("System", (MEASURES[key].title for key in HEADLINES)), rows)


def ranking(board: Json) -> Table:
    runs, mean = board["runs"], board["always_the_mean"]
    names = [Noted(run["name"], _standing(run, board)) for run in runs]
    names.append(Noted("Always the mean of the votes", "a baseline that reads nothing"))
    cells = [_best_marked(key, [*runs, mean], [*runs, {"is_ranked": True}]) for key in HEADLINES]
    *rows, baseline = [list(row) for row in zip(names, *cells, strict=True)]
    rows.insert(sum(run["is_ranked"] and run["jsd"] <= mean["jsd"] for run in runs), baseline)
    columns = _columns("Run", (MEASURES[key].title for key in HEADLINES))
    return Table("Leaderboard", columns, rows, MODELS_NOTE * any(run["is_model"] for run in runs))


def all_measures(board: Json) -> Table:
    rows = [[it.title, *_best_marked(key, board["runs"], board["runs"])] for key, it in MEASURES.items()]
    return Table("All measures", _columns("Measure", _names(board)), rows)


def by_system(board: Json, key: str) -> Table:
    systems = zip(*(run["by_system"] for run in board["runs"]), strict=True)
    rows = [[_system(by_run), *_best_marked(key, by_run, board["runs"])] for by_run in systems]
    return Table(f"{MEASURES[key].title} by system", _columns("System", _names(board)), rows)


def recall_by_category(board: Json, errors: Json) -> Table:
    rows = [
        [
            Noted(caption(it), amount(it["turns"], "turn")),
            *(
                Undefined(_NO_TURNS) if both is None else Noted(percent(both), f"B {percent(b)}")
                for both, b in zip(it["recall_pb_b"], it["recall_b"], strict=True)
            ),
        ]
        for it in errors["categories"]
    ]
    title = f"Share labelled PB or B, by category in {errors['round']}{' (simulated)' * errors['simulated']}"
    return Table(title, _columns("Error category", _names(board)), rows)


def b_turns(comparison: Json) -> Table:
    counts = comparison["b_turns_by_runs_right"]
    rows = [
        [f"{runs} of {len(counts) - 1}", f"{turns:,}", percent(turns / sum(counts) if any(counts) else None)]
        for runs, turns in enumerate(counts)
    ]
    columns = _columns("Runs that got it", ["B turns", "Share"])
    return Table("B turns by the number of runs that got them", columns, [*rows, ["Total", f"{sum(counts):,}", ""]])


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
            rows.append([Noted(title, choice), CHOSEN if choice else "fixed in advance", *_b(it["on_all"])])
        if it["cross_validated"]:
            rows.append(["" if it["on_all"] else title, "cross-validated", *_b(it["cross_validated"])])
    title = f"Ensembles at detecting B, in {comparison['folds']} folds"
    return Table(title, [Column("Method"), Column("Figure"), *_B_COLUMNS], rows)


def annotator_models(result: Json) -> Table:
    rows = [
        ["" if at else _COMBINERS[row["combiner"]], condition, *_b(row[condition])]
        for row in result["rows"]
        for at, condition in enumerate(("unified", "aggregated", "shuffled"))
    ]
    title = f"Annotator models at detecting B, in {result['folds']} folds"
    return Table(title, [Column("Combined by"), Column("Condition"), *_B_COLUMNS], rows)


def seats_note(result: Json) -> str:
    if result["seats_are_annotators"]:
        return f"The same {result['seats']} annotators labelled throughout, so each has a model of their own."
    return (
        f"The panel differs between dialogues, so each model is one of {result['seats']} seats on the panel, not one "
        "person. Funakoshi et al. found that mixing annotators between dialogues changes little."
    )


def scope(content: Json) -> str:
    sentences = [
        f"{amount(content['turns'], 'turn')} with votes in {amount(content['dialogues'], 'dialogue')}, "
        f"at threshold {content['threshold']:g}."
    ]
    if settled := content.get("settled_turns"):
        sentences.append(f"On {amount(settled, 'turn')}, a settled label takes the place of the majority's.")
    if content["simulated"]:
        sentences.append("The votes are simulated.")
    return " ".join(sentences)


def _columns(first: str, figures: Iterable[str]) -> list[Column]:
    """For figures that are already written out, since their decimals differ from row to row."""
    return [Column(first), *(Column(name, format) for name in figures)]


def _names(board: Json) -> list[str]:
    return [run["name"] + " (model)" * run["is_model"] for run in board["runs"]]


def _system(by_run: Sequence[Json]) -> Noted:
    return Noted(by_run[0]["system"] or "No system named", amount(max(it["turns"] for it in by_run), "turn"))


def _is_loss(key: str) -> bool:
    return key.startswith(("jsd", "mse"))


def _written(key: str, value: float) -> str:
    """Divergences and errors are small, and runs differ in their fourth decimal."""
    return f"{value:.4f}" if _is_loss(key) else decimal(value)


def _interval(key: str, bounds: list[float] | None) -> str:
    return f"{_written(key, bounds[0])} to {_written(key, bounds[1])}" if bounds else ""


def _value(key: str, scores: Json) -> Any:
    if scores[key] is None:
        return Undefined(_NO_TURNS if scores.get("turns") == 0 else MEASURES[key].undefined_when)
    return scores[key]


def _shown(key: str, scores: Json) -> str | Undefined:
    return _value(key, scores) if scores[key] is None else _written(key, scores[key])


def _best_marked(key: str, scores: Sequence[Json], runs: Sequence[Json]) -> list[Noted]:
    """One measure of each run. Only a ranked one can be the best."""
    values = [it[key] if run["is_ranked"] else None for it, run in zip(scores, runs, strict=True)]
    rivals = [value for value in values if value is not None]
    best = (min if _is_loss(key) else max)(rivals) if len(rivals) > 1 else None
    return [
        Noted(_shown(key, it), _interval(key, it.get("intervals", {}).get(key)), best is not None and value == best)
        for it, value in zip(scores, values, strict=True)
    ]


def _standing(run: Json, board: Json) -> str:
    bounds = run["behind_best"]["interval"]
    remarks = [
        "model annotator" if run["is_model"] else run["training"],
        run["turns"] < board["turns"] and f"on {run['turns']:,} of the {board['turns']:,} turns",
        not run["is_ranked"] and "not ranked",
        run["is_ranked"]
        and run is not board["runs"][0]
        and bounds
        and bounds[0] <= 0
        and "not clearly behind the first",
    ]
    return "; ".join(remark for remark in remarks if remark)


def _b(found: Json) -> list[Noted]:
    def figure(name: str, note: str) -> Noted:
        value = found[name]
        return Noted(Undefined(MEASURES[f"{name}_b"].undefined_when) if value is None else value, note)

    return [
        figure("precision", f"{found['hits']:,}/{found['flagged']:,}"),
        figure("recall", f"{found['hits']:,}/{found['true']:,}"),
        figure("f1", _interval("f1", found["f1_interval"])),
    ]
