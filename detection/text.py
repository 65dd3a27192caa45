"""What the commands print."""

from agreement.wording import Json, decimal
from core.tables import Column, Table
from detection import tables


def scores_text(scores: Json) -> str:
    parts = [tables.scope(scores), _text("Official measures", tables.one_run(scores))]
    if len(scores["by_system"]) > 1:
        parts.append(_text("By system", tables.one_run_by_system(scores)))
    return "\n\n".join(parts)


def leaderboard_text(board: Json) -> str:
    parts = [tables.scope(board), *(f"{run['name']} can't be scored. {run['reason']}" for run in board["unscored"])]
    if not board["runs"]:
        return "\n\n".join([*parts, "There are no runs to rank. Add one with score --save or detect --cross-validate."])
    parts.append(_text("Runs, with 95% intervals", tables.ranking(board)))
    if len(board["runs"][0]["by_system"]) > 1:
        parts.append(_text("JS divergence by system", tables.by_system(board, "jsd")))
    for errors in board["recall_by_category"]:
        title = f"Share labelled PB or B, by category in {errors['round']}{' (simulated)' * errors['simulated']}"
        parts.append(_text(title, tables.recall_by_category(board, errors)))
    return "\n\n".join(parts)


def comparison_text(comparison: Json) -> str:
    entropy = comparison["entropy"]
    correlation = f"{decimal(entropy['pearson_r'])}. {entropy['undefined'] or ''}".strip()
    return "\n\n".join(
        [
            f"{tables.scope(comparison)} Runs: {', '.join(comparison['runs'])}.",
            f"Entropy of the votes against the share of runs that were right: Pearson's r is {correlation}",
            _text("B turns by the number of runs that got them", tables.b_turns(comparison)),
            _text(f"Ensembles at detecting B, in {comparison['folds']} folds", tables.ensembles(comparison)),
        ]
    )


def annotator_models_text(result: Json) -> str:
    table = _text(f"Annotator models at detecting B, in {result['folds']} folds", tables.annotator_models(result))
    return "\n\n".join([tables.scope(result), table, tables.seats_note(result)])


def _text(title: str, table: tables.Table) -> str:
    """A row's notes go on a line of their own beneath it."""
    columns = [Column(name, format if at >= table.text_columns else str) for at, name in enumerate(table.head)]
    lines = []
    for row in table.rows:
        lines.append([cell.text for cell in row])
        if any(cell.note for cell in row):
            lines.append([f"  {cell.note}" for cell in row])
    return Table(title, columns, lines).as_text()
