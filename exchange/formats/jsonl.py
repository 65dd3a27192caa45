"""Hatan's own JSON Lines: one dialogue a line, with its turns and their votes."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from exchange import limits
from exchange.exports import FIGURES, Answer, Export, LabelledDialogue, LabelledTurn
from exchange.formats import own
from exchange.formats.json_files import Fields, Placed, located
from exchange.records import DialogueRecord, TurnRecord, Vote, extra_json


def write(export: Export, batches: Iterable[list[LabelledDialogue]]) -> Iterator[bytes]:
    about, encoder = export.description, msgspec.json.Encoder()
    for batch in batches:
        yield encoder.encode_lines(
            {"id": it.id, "subset": it.subset, "context": it.context, **about, "turns": list(map(_turn, it.turns))}
            | ({"extra": it.extra} if it.extra else {})
            for it in batch
        )


def _turn(turn: LabelledTurn) -> dict[str, Any]:
    shown = {"index": turn.index, "speaker": turn.speaker, "text": turn.text, "target": turn.item is not None}
    if turn.item:
        shown |= turn.item.as_json()
    optional = {"breakdown": turn.earlier and turn.earlier.as_json(), **turn.details, "extra": turn.extra}
    return shown | {name: value for name, value in optional.items() if value}


def read(dialogue: Fields, file: str, at: str) -> DialogueRecord:
    for derived in ("round", "breakdown_round", "threshold"):
        dialogue.rest.pop(derived, None)
    return DialogueRecord(
        file,
        at or dialogue.path,
        id=dialogue.text("id"),
        turns=[_read_turn(turn, position, at) for position, turn in enumerate(dialogue.objects("turns"))],
        subset=dialogue.text_if_any("subset"),
        context=dialogue.text_if_any("context"),
        taxonomy=dialogue.text_if_any("taxonomy"),
        is_simulated=dialogue.text_if_any("origin") == "simulated",
        earlier_is_simulated=dialogue.text_if_any("breakdown_origin") == "simulated",
        is_markdown=dialogue.rest.pop("markdown", False) is True,
        has_prompts=dialogue.rest.pop("prompts", False) is True,
        extra=_extra(dialogue),
    )


def _read_turn(turn: Fields, position: int, at: str) -> TurnRecord:
    index = turn.number("index", most=limits.TURN_NUMBER)
    record = own.read_turn(turn, at, position if index is None else index, ("text", "utterance", "content"))
    record.votes, record.earlier_votes = _read_votes(turn), _read_votes(turn.part("breakdown"))
    for derived in ("target", *FIGURES, "discussion"):
        turn.rest.pop(derived, None)
    record.extra = _extra(turn)
    return own.with_kind(record)


def _read_votes(owner: Fields) -> list[Vote]:
    written = owner.items("votes")
    try:
        answers = msgspec.convert(written, list[Answer])
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        raise Placed(f"{owner.path}.votes{place.rstrip('`')}: {cause}.") from error
    with located(f"{owner.path}.votes"):
        return [
            Vote(
                it.annotator or "", "+".join(it.labels), it.comment, extra_json(it.extra) if it.extra else None,
                it.status, " ".join(it.path) if it.path else "", it.milliseconds, it.group, it.excluded_reason,
            )
            for it in answers
            if it.labels
        ] + own.read_notes(owner, "notes", "annotator", "text") + own.settled_in(owner.rest)  # fmt: skip


def _extra(fields: Fields) -> str | None:
    if isinstance(fields.rest.get("extra"), dict):
        fields.rest |= fields.rest.pop("extra")
    return fields.extra()
