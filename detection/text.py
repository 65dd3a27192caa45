"""What the commands print."""

from agreement.wording import Json, decimal
from core.tables import Table
from detection import tables


def scores_text(scores: Json) -> str:
    by_system = [tables.one_run_by_system(scores)] if len(scores["by_system"]) > 1 else []
    return _joined(tables.scope(scores), tables.one_run(scores), *by_system)


def leaderboard_text(board: Json) -> str:
    parts: list[str | Table] = [f"{run['name']} can't be scored. {run['reason']}" for run in board["unscored"]]
    if not board["runs"]:
        parts.append("There are no runs to rank. Add one with score --save or detect --cross-validate.")
    else:
        parts += ["Beneath each figure is its 95% interval.", tables.ranking(board)]
        if len(board["runs"][0]["by_system"]) > 1:
            parts.append(tables.by_system(board, "jsd"))
        parts += [tables.recall_by_category(board, errors) for errors in board["recall_by_category"]]
    return _joined(tables.scope(board), *parts)


def comparison_text(comparison: Json) -> str:
    entropy = comparison["entropy"]
    correlation = f"{decimal(entropy['pearson_r'])}. {entropy['undefined'] or ''}".strip()
    return _joined(
        f"{tables.scope(comparison)} Runs: {', '.join(comparison['runs'])}.",
        f"Entropy of the votes against the share of runs that were right: Pearson's r is {correlation}",
        tables.b_turns(comparison),
        tables.ensembles(comparison),
    )


def annotator_models_text(result: Json) -> str:
    return _joined(tables.scope(result), tables.annotator_models(result), tables.seats_note(result))


def _joined(*parts: str | Table) -> str:
    return "\n\n".join(part if isinstance(part, str) else part.as_text() for part in parts)
