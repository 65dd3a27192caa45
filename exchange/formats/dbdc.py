"""The Dialogue Breakdown Detection Challenge's format: one <dialogue-id>.log.json per dialogue."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from exchange import limits
from exchange.exports import Answer, Export, Item, LabelledDialogue, LabelledTurn
from exchange.formats.json_files import Fields, located
from exchange.formats.spool import Spool
from exchange.records import DialogueRecord, TurnRecord, Vote, extra_json, parsed
from exchange.sources import CONTEXT_SUFFIX, DBDC_SUFFIX, Source
from exchange.words import DBDC_MARKS, SYSTEM, TOOL, speaker_of

# The organizers' fields that Hatan has no use for. They are stored only where they hold something.
DIALOGUE_DEFAULTS = {"speaker-id": "", "group-id": ""}
TURN_DEFAULTS = {"time": ""}
VOTE_DEFAULTS = {"ungrammatical-sentence": ""}


def read(dialogue: Fields, source: Source, at: str) -> DialogueRecord:
    ours = dialogue.part("hatan")
    turns = [_read_turn(turn, position, at) for position, turn in enumerate(dialogue.objects("turns"))]
    _anonymise_placeholders(turns)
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
    )


def _read_turn(turn: Fields, position: int, at: str) -> TurnRecord:
    index = turn.number("turn-index", most=limits.TURN_NUMBER)
    written = turn.text("speaker", required=True)
    with located(turn.path):
        speaker = speaker_of(written)
    is_tool = turn.rest.pop("tool", False) is True or speaker == TOOL
    return TurnRecord(
        at=f"{at}, {turn.path}" if at else turn.path,
        index=position if index is None else index,
        speaker=SYSTEM if is_tool else speaker,
        text=turn.text("utterance", required=True),
        is_tool=is_tool,
        earlier_votes=_read_votes(turn, "annotations", "breakdown"),
        votes=_read_votes(turn, "error-annotations", "error-category"),
        extra=turn.extra(TURN_DEFAULTS),
    )


def _read_votes(turn: Fields, name: str, label_key: str) -> list[Vote]:
    votes = []
    for number, written in enumerate(turn.items(name)):
        if not (vote := _usual_vote(written)):
            vote = _any_vote(Fields(written, f"{turn.path}.{name}[{number}]"), label_key)
        if vote.label:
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


def _anonymise_placeholders(turns: list[TurnRecord]) -> None:
    """An id that all of a turn's votes share stands for nobody. It is kept for the way out."""
    panels = [votes for turn in turns for votes in (turn.votes, turn.earlier_votes) if votes]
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
    are_categories = bool(export.round and not export.round.version.is_breakdown)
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
    return {name: value for name, value in msgspec.structs.asdict(item).items() if name != "votes"} if item else {}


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
    if turn.is_tool:
        ours["tool"] = True
    return ours | TURN_DEFAULTS | turn.extra | ours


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
