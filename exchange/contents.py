"""From a path to its dialogues, checked and with their labels in stored form. Nothing is written."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from agreement.wording import amount
from core.errors import NotFound, Refusal
from core.progress import Progress
from exchange import limits
from exchange.formats import chat, dbdc, jsonl, table
from exchange.formats.json_files import Fields, Placed, documents, located
from exchange.records import DialogueRecord, Options, quoted
from exchange.rules import VoteChecker, check_dialogue
from exchange.sources import Source, pattern_for, select_files
from exchange.words import Labels
from taxonomy.models import BREAKDOWN, Version


class Repeated(Refusal):
    """The same dialogue is there twice. `patterns` are values of `only` that would each take one."""

    def __init__(self, message: str, patterns: list[str]) -> None:
        super().__init__(message)
        self.patterns = patterns


@dataclass
class Contents:
    dialogues: list[DialogueRecord]
    version: Version  # of the turns' `votes`; their `earlier_votes` are breakdown labels
    files: int
    notes: list[str]


def read_path(path: Path, options: Options, progress: Progress) -> Contents:
    given = version_named(options.taxonomy or BREAKDOWN)
    labels = Labels(given)
    notes: list[str] = []
    dialogues: dict[str, DialogueRecord] = {}
    nameless: Counter[str] = Counter()
    votes = turns = 0
    with select_files(path, options.only, options.encoding) as selection:
        for number, source in enumerate(selection.sources):
            for dialogue in _read(source, options, labels, notes):
                progress("Reading files", number, len(selection.sources))
                dialogue.id = dialogue.id.strip() or _id_from_content(dialogue, nameless)
                check_dialogue(dialogue)
                if (first := dialogues.setdefault(dialogue.id, dialogue)) is not dialogue:
                    raise _repeated(first, dialogue)
                votes += sum(len(turn.votes) + len(turn.earlier_votes) for turn in dialogue.turns)
                turns += len(dialogue.turns)
                if max(votes, turns) > limits.ROWS:
                    raise Refusal(f"{path.name} holds over {limits.ROWS:,} turns or labels. Import it in parts.")
    if not dialogues:
        raise Refusal(f"{path.name} holds no dialogues.")
    if others := selection.passed_over:
        notes.append(f"Only the DBDC files were read, not {amount(len(others), 'other file')} such as {others[0]}.")
    found = list(dialogues.values())
    contents = Contents(found, given if options.taxonomy else _declared(found, given), len(selection.sources), notes)
    _sort_stages(contents, options)
    _check_votes(contents, progress)
    contents.notes = list(dict.fromkeys(contents.notes))
    return contents


def version_named(reference: str) -> Version:
    try:
        return Version.objects.named(reference)
    except NotFound as missing:
        raise Refusal(str(missing)) from missing


def _read(source: Source, options: Options, labels: Labels, notes: list[str]) -> Iterator[DialogueRecord]:
    if not source.size:
        raise Refusal(f"{source.path} is empty.")
    if source.suffix in table.SUFFIXES:
        yield from table.read(source, options, labels, notes)
        return
    for line, document in documents(source):
        with located(source.path, line):
            for path, value in _dialogue_objects(document):
                yield _read_object(Fields(value, path), source, line)


def _dialogue_objects(document: Any) -> Iterator[tuple[str, Any]]:
    """A file or line holds one dialogue, a bare list of messages, or a list of either."""
    if isinstance(document, list) and not _is_messages(document):
        for number, value in enumerate(document):
            yield f"$[{number}]", {"messages": value} if _is_messages(value) else value
    else:
        yield "$", {"messages": document} if _is_messages(document) else document


def _is_messages(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and ("role" in first or "from" in first)


def _read_object(fields: Fields, source: Source, line: str) -> DialogueRecord:
    if fields.has(*chat.LISTS):
        return chat.read(fields, source.path, line)
    if not fields.has("turns"):
        raise Placed(f"{fields.path}: It is no dialogue, since it has no 'messages', 'conversations' or 'turns'.")
    return dbdc.read(fields, source, line) if fields.has("dialogue-id") else jsonl.read(fields, source.path, line)


def _id_from_content(dialogue: DialogueRecord, seen: Counter[str]) -> str:
    """So that the same file gives the same ids again, and another file gives other ones."""
    content = [dialogue.context, *((turn.speaker, turn.text) for turn in dialogue.turns)]
    digest = hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:16]
    seen[digest] += 1
    return f"chat-{digest}" if seen[digest] == 1 else f"chat-{digest}-{seen[digest]}"


def _repeated(first: DialogueRecord, second: DialogueRecord) -> Repeated:
    twice = f"The dialogue {quoted(first.id)} is there twice: in {first.where} and in {second.where}."
    if first.file == second.file:
        return Repeated(f"{twice} Remove one, or give it another id.", [])
    one, other = PurePosixPath(first.file).parts, PurePosixPath(second.file).parts
    fork = next(n for n, parts in enumerate(zip(one, other, strict=False)) if parts[0] != parts[1]) + 1
    patterns = [pattern_for(parts[:fork], is_folder=len(parts) > fork) for parts in (one, other)]
    return Repeated(f"{twice} Choose one with --only '{patterns[0]}' or --only '{patterns[1]}'.", patterns)


def _declared(dialogues: list[DialogueRecord], default: Version) -> Version:
    """Hatan's own exports name their taxonomy."""
    named = {dialogue.taxonomy: dialogue for dialogue in dialogues if dialogue.taxonomy}
    if len(named) > 1:
        raise Refusal(
            f"The labels are under several taxonomies: {' and '.join(map(quoted, list(named)[:2]))}. "
            "Import them apart, or name the one to read them under (--taxonomy)."
        )
    for reference, dialogue in named.items():
        with located(dialogue.where):
            return version_named(reference)
    return default


def _sort_stages(contents: Contents, options: Options) -> None:
    """Breakdown votes are the earlier stage only beside categories. Alone, they are the file's own labels."""
    turns = [(dialogue, turn) for dialogue in contents.dialogues for turn in dialogue.turns]
    if any(turn.votes for _, turn in turns) and not contents.version.is_breakdown:
        return
    for dialogue, turn in turns:
        if turn.earlier_votes and not turn.votes:
            turn.votes, turn.earlier_votes = turn.earlier_votes, []
            dialogue.is_simulated = dialogue.earlier_is_simulated
            if not options.taxonomy and not contents.version.is_breakdown:
                contents.version = version_named(BREAKDOWN)


def _check_votes(contents: Contents, progress: Progress) -> None:
    own, earlier = VoteChecker(contents.version), VoteChecker(version_named(BREAKDOWN))
    for number, dialogue in enumerate(contents.dialogues):
        progress("Checking labels", number, len(contents.dialogues))
        for turn in dialogue.turns:
            turn.votes = own.checked(dialogue, turn, turn.votes)
            turn.earlier_votes = earlier.checked(dialogue, turn, turn.earlier_votes)
    if repeats := own.repeats + earlier.repeats:
        contents.notes.append(f"Left out {amount(repeats, 'repeat')} of an annotator's same answer on the same turn.")
