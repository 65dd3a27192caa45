"""The Dialogue Breakdown Detection Challenge's format: one <dialogue-id>.log.json per dialogue."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from exchange import limits
from exchange.exports import Answer, BareNote, Export, Item, LabelledDialogue, LabelledTurn
from exchange.formats import own
from exchange.formats.json_files import Fields
from exchange.formats.spool import Spool
from exchange.records import DialogueRecord, TurnRecord, Vote, extra_json, parsed
from exchange.sources import CONTEXT_SUFFIX, DBDC_SUFFIX, Source
from exchange.words import DBDC_MARKS, SYSTEM

# The organizers' fields that Hatan has no use for. They are stored only where they hold something.
DIALOGUE_DEFAULTS = {"speaker-id": "", "group-id": ""}
TURN_DEFAULTS = {"time": ""}
VOTE_DEFAULTS = {"ungrammatical-sentence": ""}
_NOTE = ("annotator-id", "comment")


def read(dialogue: Fields, source: Source, at: str) -> DialogueRecord:
    ours = dialogue.part("hatan")
    turns = [_read_turn(turn, position, at) for position, turn in enumerate(dialogue.objects("turns"))]
    _anonymise_placeholders(turns)
    _add_settled(turns, ours)
    origin = ours.text("origin")
    return DialogueRecord(
        source.path,
        at,
        id=dialogue.text("dialogue-id", required=True),
        turns=turns,
        subset=ours.text("subset") if ours.has("subset") else source.folder,
        context=source.context.text() if source.context else "",
        extra=dialogue.extra(DIALOGUE_DEFAULTS),
        taxonomy=ours.text("taxonomy"),
        is_simulated=origin == "simulated",
        earlier_is_simulated=(ours.text("breakdown_origin") or origin) == "simulated",
        is_markdown=ours.rest.get("markdown") is True,
        has_prompts=ours.rest.get("prompts") is True,
    )


def _read_turn(turn: Fields, position: int, at: str) -> TurnRecord:
    index = turn.number("turn-index", most=limits.TURN_NUMBER)
    record = own.read_turn(turn, at, position if index is None else index, ("utterance",))
    record.earlier_votes = _read_votes(turn, "annotations", "breakdown") + own.read_notes(turn, "notes", *_NOTE)
    record.votes = _read_votes(turn, "error-annotations", "error-category") + own.read_notes(
        turn, "error-notes", *_NOTE
    )
    record.extra = turn.extra(TURN_DEFAULTS)
    return own.with_kind(record)


def _read_votes(turn: Fields, name: str, label_key: str) -> list[Vote]:
    votes = []
    for number, written in enumerate(turn.items(name)):
        if not (vote := _usual_vote(written)):
            vote = _any_vote(Fields(written, f"{turn.path}.{name}[{number}]"), label_key)
        if vote.label or (vote.annotator and vote.comment.strip()):
            votes.append(vote)
    return votes


def _usual_vote(written: Any) -> Vote | None:
    """Nearly every vote has just the organizers' four fields, and reading those directly is ten times faster."""
    try:
        annotator, label = written["annotator-id"], written["breakdown"]
        comment, grammar = written["comment"], written["ungrammatical-sentence"]
    except (KeyError, TypeError):
        return None
    if len(written) == 4 and type(annotator) is type(label) is type(comment) is type(grammar) is str:
        extra = extra_json({"ungrammatical-sentence": grammar}) if grammar else None
        return Vote(annotator, label.strip(), comment, extra)
    return None


def _any_vote(vote: Fields, label_key: str) -> Vote:
    return Vote(
        annotator=vote.text("annotator-id"),
        label=vote.joined(label_key, "+", required=True),
        comment=vote.text("comment"),
        status=vote.text("status") or "counted",
        path=vote.joined("path", " "),
        milliseconds=vote.number("milliseconds", most=limits.MILLISECONDS),
        group=vote.text("annotator-group"),
        excluded_reason=vote.text("excluded-reason"),
        extra=vote.extra(VOTE_DEFAULTS),
    )


def _add_settled(turns: list[TurnRecord], ours: Fields) -> None:
    by_index = {turn.index: turn for turn in turns}
    has_two_stages = any(turn.votes for turn in turns) or ours.has("breakdown_round")
    for figures in ours.objects("turns"):
        if turn := by_index.get(figures.number("turn-index", most=limits.TURN_NUMBER) or 0):
            (turn.votes if has_two_stages else turn.earlier_votes).extend(own.settled_in(figures.rest))
            turn.earlier_votes += own.settled_in(figures.part("breakdown").rest)


def _anonymise_placeholders(turns: list[TurnRecord]) -> None:
    """An id that all of a turn's votes share stands for nobody. It is kept for the way out."""
    stages = (votes for turn in turns for votes in (turn.votes, turn.earlier_votes) if votes)
    panels = list(filter(None, ([vote for vote in votes if vote.label] for votes in stages)))
    alike = [votes for votes in panels if all(vote.annotator == votes[0].annotator for vote in votes)]
    placeholders = {votes[0].annotator for votes in alike if len(votes) > 1} - {""}
    for votes in alike:
        if votes[0].annotator in placeholders:
            for vote in votes:
                vote.extra = extra_json(parsed(vote.extra) | {"annotator-id": vote.annotator})
                vote.annotator = ""


def write(export: Export, batches: Iterable[list[LabelledDialogue]]) -> Iterator[bytes]:
    """A flat zip, as the organizers' scorer wants. What their format has no place for goes under "hatan"."""
    about, spool = export.description, Spool()
    are_categories = export.is_second_stage
    with zipfile.ZipFile(spool, "w") as archive:
        for batch in batches:
            for dialogue in batch:
                document = msgspec.json.encode(_document(dialogue, about, are_categories))
                files = {DBDC_SUFFIX: msgspec.json.format(document) + b"\n", CONTEXT_SUFFIX: dialogue.context.encode()}
                for suffix, content in files.items():
                    if content:
                        # A ZipInfo has a fixed date, so the same labels give the same bytes.
                        entry = zipfile.ZipInfo(file_stem(dialogue.id) + suffix)
                        entry.external_attr = 0o644 << 16
                        archive.writestr(entry, content, zipfile.ZIP_DEFLATED, 1)
            yield spool.drain()
    yield spool.drain()


def file_stem(dialogue_id: str) -> str:
    """The id, with whatever could leave the folder, hide the file or upset a file system percent-encoded."""
    unsafe = r'[\x00-\x1f\x7f/\\:*?"<>|%]|^[.~]|^_(?=_MACOSX)'
    stem = re.sub(unsafe, lambda found: f"%{ord(found[0]):02X}", dialogue_id)
    if len(stem.encode()) <= 230:
        return stem
    return f"{stem[:40]}-{hashlib.sha256(dialogue_id.encode()).hexdigest()[:32]}"


def _document(dialogue: LabelledDialogue, about: dict[str, Any], are_categories: bool) -> dict[str, Any]:
    figures = [
        {"turn-index": turn.index}
        | _figures(turn.item)
        | ({"breakdown": _figures(turn.earlier)} if turn.earlier else {})
        for turn in dialogue.turns
        if turn.item or turn.earlier
    ]
    ours = {
        "dialogue-id": dialogue.id,
        "turns": [_turn(turn, are_categories) for turn in dialogue.turns],
        "hatan": {"subset": dialogue.subset, **about, "turns": figures},
    }
    return {"dialogue-id": dialogue.id} | DIALOGUE_DEFAULTS | dialogue.extra | ours


def _figures(item: Item | None) -> dict[str, Any]:
    return {name: value for name, value in item.as_json().items() if name not in ("votes", "notes")} if item else {}


def _turn(turn: LabelledTurn, are_categories: bool) -> dict[str, Any]:
    breakdown = turn.earlier if are_categories else turn.item
    ours: dict[str, Any] = {
        "turn-index": turn.index,
        "speaker": "S" if turn.speaker == SYSTEM else "U",
        "utterance": turn.text,
        "annotations": [_vote(it, "breakdown", DBDC_MARKS[it.labels[0]]) for it in breakdown.votes]
        if breakdown
        else [],
    }
    if are_categories and turn.item:
        ours["error-annotations"] = [_vote(it, "error-category", it.labels) for it in turn.item.votes]
    for key, item in (("notes", breakdown), ("error-notes", turn.item if are_categories else None)):
        if item and item.notes:
            ours[key] = list(map(_note, item.notes))
    ours |= turn.details
    return ours | TURN_DEFAULTS | turn.extra | ours


def _note(note: BareNote) -> dict[str, Any]:
    written = msgspec.to_builtins(note)
    return {"annotator-id": written.pop("annotator") or "", "comment": written.pop("text")} | written


def _vote(answer: Answer, label_key: str, label: object) -> dict[str, Any]:
    vote = {"annotator-id": answer.annotator or "", label_key: label, "comment": answer.comment}
    if label_key == "breakdown":
        vote |= VOTE_DEFAULTS
    if answer.extra:
        vote |= {name: value for name, value in answer.extra.items() if not vote.get(name)}
    if answer.status != "counted":
        vote |= {"status": answer.status, "excluded-reason": answer.excluded_reason}
    if answer.group:
        vote["annotator-group"] = answer.group
    if answer.path:
        vote["path"] = answer.path
    if answer.milliseconds is not None:
        vote["milliseconds"] = answer.milliseconds
    return vote
