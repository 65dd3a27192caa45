"""The rows of the CSV and Parquet exports: one per label, and one with no label for each other turn."""

from collections.abc import Callable
from functools import cache
from typing import Any

from exchange.exports import Export, Item, LabelledDialogue
from exchange.records import extra_json

Cells = tuple[Any, ...]
_TURN = {"dialogue": str, "turn": int, "speaker": str, "text": str}
_VOTE = {
    "annotator": str, "label": str, "vote": int, "status": str, "group": str, "flow_path": str,
    "milliseconds": int, "comment": str, "excluded_reason": str, "vote_extra": str,
}  # fmt: skip
_NO_VOTE = (None,) * len(_VOTE)
# Long, so they are only on the first row of their turn or dialogue.
_ONCE = {"context": str, "dialogue_extra": str, "turn_extra": str}


def columns(export: Export, *, votes: bool = True) -> dict[str, type]:
    """Without `votes`, there is one row per turn."""
    figures: dict[str, type] = {}
    for prefix, round in zip(("", "breakdown_"), export.rounds, strict=False):
        kinds = {"target": bool, "voters": int} | {f"votes_{code}": int for code in round.version.scheme.codes}
        kinds |= {"majority": str, "decided_by": str, "settled": str, "excluded_votes": int}
        figures |= {prefix + name: kind for name, kind in kinds.items()}
    about = {name: float if name == "threshold" else str for name in export.description}
    return _TURN | (_VOTE if votes else {}) | figures | {"subset": str, "tool": bool} | about | _ONCE


def rows(
    export: Export, batch: list[LabelledDialogue], text_cell: Callable[[str], str], *, votes: bool = True
) -> bytes:
    """As CSV. They are joined here and not by `csv`, so that what a turn's rows share is quoted once for them all."""

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return text_cell(value)
        return "" if value is None else str(value).lower()

    def cells(*values: Any) -> str:
        return ",".join(map(cell, values))

    repeated_cell = cache(cell)
    about, nothing_more = tuple(export.description.values()), cells(*[None] * len(_ONCE))
    widths = [len(round.version.scheme.codes) for round in export.rounds]
    lines = []
    for dialogue in batch:
        opening = cells(dialogue.context or None, extra_json(dialogue.extra))
        for turn in dialogue.turns:
            figures = [it for pair in zip((turn.item, turn.earlier), widths, strict=False) for it in _figures(*pair)]
            start = cells(dialogue.id, turn.index, turn.speaker, turn.text)
            shared = cells(*figures, dialogue.subset or None, turn.is_tool, *about)
            end, opening = f"{opening},{cell(extra_json(turn.extra))}", ","
            if not votes:
                lines.append(f"{start},{shared},{end}\r\n")
                continue
            for vote in _votes(turn.item) if turn.item and turn.item.votes else [_NO_VOTE]:
                lines.append(f"{start},{','.join(map(repeated_cell, vote))},{shared},{end}\r\n")
                end = nothing_more
    return "".join(lines).encode()


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _votes(item: Item) -> list[Cells]:
    return [
        (
            it.annotator, label, number, it.status, it.group or None, it.path and " ".join(it.path), it.milliseconds,
            it.comment or None, it.excluded_reason or None, extra_json(it.extra) if it.extra else None,
        )
        for number, it in enumerate(item.votes, 1)
        for label in it.labels
    ]  # fmt: skip


def _figures(item: Item | None, categories: int) -> Cells:
    if item is None:
        return (False, *[None] * (categories + 5))
    return (
        True, item.voters, *item.distribution.values(),
        item.majority, item.decided_by, item.settled, item.excluded_votes,
    )  # fmt: skip
