"""The rows of the CSV and Parquet exports: one per label or note, and one with no label for each other turn."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any

import msgspec

from exchange.exports import FIGURES, Export, Item, LabelledDialogue, LabelledTurn

Cells = tuple[Any, ...]
_FIGURES_OF = attrgetter(*FIGURES)


def _json(value: Any) -> str | None:
    return msgspec.json.encode(value).decode() if value else None


_TURN = {"dialogue": str, "turn": int, "speaker": str, "text": str}
_VOTE = {
    "annotator": str, "label": str, "vote": int, "status": str, "group": str, "flow_path": str,
    "milliseconds": int, "comment": str, "excluded_reason": str, "vote_extra": str,
}  # fmt: skip
_NO_VOTE = (None,) * len(_VOTE)
# Long, so they are only on the first row of their dialogue or turn.
_ONCE_A_DIALOGUE: dict[str, Callable[[LabelledDialogue], str | None]] = {
    "context": lambda dialogue: dialogue.context or None,
    "dialogue_extra": lambda dialogue: _json(dialogue.extra),
}
_ONCE_A_TURN: dict[str, Callable[[LabelledTurn], str | None]] = {
    "turn_extra": lambda turn: _json(turn.extra),
    "calls": lambda turn: _json(turn.calls),
    "reasoning": lambda turn: turn.reasoning or None,
    "discussion": lambda turn: _json(turn.item and turn.item.discussion),
}


def columns(export: Export, *, votes: bool = True) -> dict[str, type]:
    """Without `votes`, there is one row per turn."""
    figures: dict[str, type] = {}
    for prefix, round in zip(("", "breakdown_"), export.rounds, strict=False):
        figures[f"{prefix}target"] = bool
        for name, kind in FIGURES.items():
            names = [f"votes_{code}" for code in round.version.scheme.codes] if name == "distribution" else [name]
            figures |= {prefix + it: kind for it in names}
    about = {
        name: float if name == "threshold" else bool if it is True else str for name, it in export.description.items()
    }
    once = dict.fromkeys([*_ONCE_A_DIALOGUE, *_ONCE_A_TURN], str)
    return _TURN | (_VOTE if votes else {}) | figures | {"subset": str, "tool": bool, "kind": str} | about | once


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
    about, nothing_more = (
        tuple(export.description.values()),
        cells(*[None] * (len(_ONCE_A_DIALOGUE) + len(_ONCE_A_TURN))),
    )
    widths = [len(round.version.scheme.codes) for round in export.rounds]
    lines = []
    for dialogue in batch:
        opening = cells(*(get(dialogue) for get in _ONCE_A_DIALOGUE.values()))
        for turn in dialogue.turns:
            figures = [it for pair in zip((turn.item, turn.earlier), widths, strict=False) for it in _figures(*pair)]
            start = cells(dialogue.id, turn.index, turn.speaker, turn.text)
            shared = cells(*figures, dialogue.subset or None, turn.is_tool, turn.kind, *about)
            end, opening = (
                f"{opening},{cells(*[get(turn) for get in _ONCE_A_TURN.values()])}",
                "," * (len(_ONCE_A_DIALOGUE) - 1),
            )
            if not votes:
                lines.append(f"{start},{shared},{end}\r\n")
                continue
            for vote in (turn.item and _votes(turn.item)) or [_NO_VOTE]:
                lines.append(f"{start},{','.join(map(repeated_cell, vote))},{shared},{end}\r\n")
                end = nothing_more
    return "".join(lines).encode()


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _votes(item: Item) -> list[Cells]:
    return [
        (
            it.annotator, label, number, it.status, it.group or None, it.path and " ".join(it.path), it.milliseconds,
            it.comment or None, it.excluded_reason or None, _json(it.extra),
        )
        for number, it in enumerate(item.votes, 1)
        for label in it.labels
    ] + [
        (
            it.annotator, None, None, it.status, it.group or None, None, it.milliseconds,
            it.text, it.excluded_reason or None, None,
        )
        for it in item.notes
    ]  # fmt: skip


def _figures(item: Item | None, categories: int) -> Cells:
    if item is None:
        return (False, *[None] * (categories + len(FIGURES) - 1))
    voters, distribution, *others = _FIGURES_OF(item)
    return (True, voters, *distribution.values(), *others)
