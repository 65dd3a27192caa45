"""From a path to its dialogues, which wait on a shelf. Nothing is written to the database."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from core.errors import NotFound, Refusal
from core.progress import Progress
from exchange import limits
from exchange.assembly import Assembly
from exchange.formats import rows, table
from exchange.formats.json_files import documents, located
from exchange.formats.objects import read_objects
from exchange.formats.reading import Reading
from exchange.options import Options
from exchange.records import SETTLED, DialogueRecord, Form, extra_json, parsed, quoted
from exchange.rules import check_dialogue
from exchange.shelf import Shelf
from exchange.sources import Source, repeated, select_files
from exchange.turns import finish, in_order, settle
from exchange.words import USER, Labels
from taxonomy.models import BREAKDOWN, Version


class Contents:
    """The dialogues of an import's files, and what is known of them as a whole."""

    def __init__(self, options: Options) -> None:
        self.version = version_named(options.taxonomy or BREAKDOWN)  # of `votes`; `earlier_votes` are breakdown labels
        self.reading = Reading(options, Labels(self.version))
        self.shelf = Shelf(DialogueRecord)
        self.ids: dict[int, str] = {}  # by number, where the file's id won't do
        self.shared: set[int] = set()  # the numbers of those whose id several systems of the import share
        self.files = self.turns = self.votes = self.unanswered = 0
        self.has_own_votes = self.has_earlier_votes = self.has_both_on_a_turn = False
        self.is_markdown = self.has_prompts = False
        self.taxonomies: dict[str, str] = {}  # that the files name, each with a place

    @property
    def count(self) -> int:
        return self.shelf.count

    def batches(self) -> Iterator[list[tuple[int, DialogueRecord]]]:
        """Each dialogue with its number, under its final id and with its votes in their stages."""
        start = 0
        for batch in self.shelf.batches():
            numbered = list(enumerate(batch, start))
            for number, dialogue in numbered:
                if number in self.ids:
                    rename(dialogue, self.ids[number])
                if self.has_earlier_votes and not self.joins_stages:
                    _take_earlier_votes(dialogue)
            start += len(batch)
            yield numbered

    @property
    def joins_stages(self) -> bool:
        """Breakdown votes are the earlier stage only beside a later one. Alone, they are the file's own labels."""
        return self.has_own_votes and (self.has_both_on_a_turn or not self.version.is_breakdown)

    def add(self, dialogue: DialogueRecord) -> None:
        if dialogue.form == Form.WHOLE:
            if dialogue.turns and dialogue.turns[-1].order:
                ordered = in_order(dialogue, [[turn] for turn in dialogue.turns], may_sort=False)
                dialogue.turns = [turn for (turn,) in ordered]
            settle(dialogue, system_is_bot=self.reading.system_is_bot(dialogue.file))
            finish(dialogue)
        if not (source_id := dialogue.id.strip()):
            source_id, dialogue.id_field, dialogue.thread = _id_from_content(dialogue), "", _NAMELESS
        dialogue.id = source_id
        check_dialogue(dialogue)
        self._count(dialogue)
        self.shelf.add(dialogue, dialogue.id)

    def _count(self, dialogue: DialogueRecord) -> None:
        self.turns += len(dialogue.turns)
        self.unanswered += dialogue.turns[-1].speaker == USER
        self.is_markdown |= dialogue.is_markdown
        self.has_prompts |= dialogue.has_prompts
        if dialogue.taxonomy:
            self.taxonomies.setdefault(dialogue.taxonomy, dialogue.where)
        for turn in dialogue.turns:
            if turn.votes or turn.earlier_votes:
                self.votes += len(turn.votes) + len(turn.earlier_votes)
                self.has_own_votes |= bool(turn.votes)
                self.has_earlier_votes |= bool(turn.earlier_votes)
                self.has_both_on_a_turn |= bool(turn.votes and turn.earlier_votes)
                for vote in (*turn.votes, *turn.earlier_votes) if self.reading.options.annotator else ():
                    vote.annotator = vote.annotator or self.reading.options.annotator * (vote.status != SETTLED)
        if max(self.votes, self.turns) > limits.ROWS:
            raise Refusal(f"The files hold over {limits.ROWS:,} turns or labels. Import them in parts.")


_NAMELESS = "\n"


@contextmanager
def read_path(path: Path, options: Options, progress: Progress) -> Iterator[Contents]:
    contents = Contents(options)
    reading = contents.reading
    with closing(contents.shelf):
        try:
            _read_files(path, contents, progress)
            if not contents.count:
                raise Refusal(f"{path.name} holds no dialogues.")
            _tell_ids_apart(contents)
            _check_message_labels(reading)
            _choose_version(contents, options)
            if contents.unanswered == contents.count and (contents.is_markdown or reading.chat_logs):
                reading.note(
                    "Each dialogue ends with the user's message. If the last reply is in a field of its own, name it "
                    "(--map reply=FIELD). If the newest message comes first, name the time (--map order=FIELD)."
                )
            contents.is_markdown |= reading.chat_logs
            contents.has_prompts |= reading.chat_logs
            yield contents
        except Refusal as refusal:
            # For the preview, where the user says which field is which and tries again.
            refusal.fields = reading.fields  # type: ignore[attr-defined]
            raise


def _read_files(path: Path, contents: Contents, progress: Progress) -> None:
    reading, options = contents.reading, contents.reading.options
    with (
        select_files(path, options.only, options.encoding) as selection,
        closing(Assembly(reading)) as assembly,
        closing(Shelf(DialogueRecord)) as undecided,
    ):
        contents.files = len(selection.sources)
        for number, source in enumerate(selection.sources):
            for count, dialogue in enumerate(_read(source, reading)):
                if count % 20 == 0:
                    progress(*(("Reading files", number, contents.files) if contents.files > 1 else ("Reading", count)))
                if dialogue.form > Form.WHOLE:
                    assembly.add(dialogue)
                elif dialogue.form == Form.WHOLE and dialogue.file not in reading.with_assistant:
                    # Whether the role system is the bot depends on the rest of the file.
                    undecided.add(dialogue)
                else:
                    for earlier in undecided.drain():
                        contents.add(earlier)
                    contents.add(dialogue)
            for earlier in undecided.drain():
                contents.add(earlier)
        for count, dialogue in enumerate(assembly.dialogues()):
            progress("Putting dialogues together", count)
            contents.add(dialogue)
        if selection.note:
            reading.note(selection.note)


def _read(source: Source, reading: Reading) -> Iterator[DialogueRecord]:
    if not source.size:
        raise Refusal(f"{source.path} is empty.")
    reading.file = source.path
    if source.suffix in rows.SUFFIXES:
        return table.read(source, reading)
    return read_objects(documents(source), source, reading)


def version_named(reference: str) -> Version:
    try:
        return Version.objects.named(reference)
    except NotFound as missing:
        raise Refusal(str(missing)) from missing


def _id_from_content(dialogue: DialogueRecord) -> str:
    """So that the same file gives the same ids again, and another file gives other ones."""
    turns = ((it.speaker, it.text, it.calls) if it.calls else (it.speaker, it.text) for it in dialogue.turns)
    return f"chat-{hashlib.sha256(msgspec.json.encode([dialogue.context, *turns])).hexdigest()[:16]}"


def id_under_system(dialogue: DialogueRecord) -> str:
    """For a prompt's id that several systems share. It is empty where the dialogue can have none."""
    source_id = f"{dialogue.id}@{dialogue.subset}"
    return source_id if dialogue.id_field and dialogue.subset and len(source_id) <= limits.ID_CHARACTERS else ""


def rename(dialogue: DialogueRecord, source_id: str) -> None:
    """The file's id stays as a field, by which the systems' dialogues are paired."""
    if dialogue.id_field:
        dialogue.extra = extra_json({dialogue.id_field: dialogue.id} | parsed(dialogue.extra))
    dialogue.id, dialogue.id_field = source_id, ""


def _tell_ids_apart(contents: Contents) -> None:
    for group in contents.shelf.groups(at_least=2):
        by_id: dict[str, DialogueRecord] = {}
        for copy, (number, dialogue) in enumerate(group, 1):
            if dialogue.thread == _NAMELESS:
                contents.ids[number] = f"{dialogue.id}-{copy}" if copy > 1 else dialogue.id
                continue
            source_id = id_under_system(dialogue)
            if first := by_id.get(source_id) or by_id.get("") or (not source_id and next(iter(by_id.values()), None)):
                raise repeated(first, dialogue)
            by_id[source_id], dialogue.turns = dialogue, []
            contents.shared.add(number)


def note_pairs(reading: Reading, dialogue: DialogueRecord) -> None:
    if not any(note.startswith(_PAIRS) for note in reading.notes):
        example, field = quoted(id_under_system(dialogue)), quoted(dialogue.id_field)
        reading.note(f"{_PAIRS}, so those dialogues have ids like {example}. The field {field} pairs them.")


_PAIRS = "Several systems share an id"


def _check_message_labels(reading: Reading) -> None:
    """A field named "label" may be another tool's, but then none of its values is a label of the taxonomy."""
    if not reading.other_label:
        return
    unknown = f"{reading.other_label} is not one of {reading.labels.version}"
    if reading.has_message_labels or reading.options.taxonomy:
        raise Refusal(
            f"{unknown}. Correct it, name the taxonomy (--taxonomy), or say that no field is a label (--map label=)."
        )
    reading.note(f"{unknown}, so the labels were kept as other fields. To import them, name the taxonomy (--taxonomy).")


def _choose_version(contents: Contents, options: Options) -> None:
    """Hatan's own exports name their taxonomy."""
    if options.taxonomy or not contents.votes:
        return
    if len(contents.taxonomies) > 1:
        raise Refusal(
            f"The labels are under several taxonomies: {' and '.join(map(quoted, list(contents.taxonomies)[:2]))}. "
            "Import them apart, or name the one to read them under (--taxonomy)."
        )
    for reference, place in contents.taxonomies.items() if contents.has_own_votes else ():
        with located(place):
            try:
                contents.version = version_named(reference)
            except Refusal as missing:
                hint = "Import and publish its file first (a release has it under taxonomy/), and name it (--taxonomy)."
                raise Refusal(f"{missing} {hint}") from missing


def _take_earlier_votes(dialogue: DialogueRecord) -> None:
    for turn in dialogue.turns:
        if turn.earlier_votes and not turn.votes:
            turn.votes, turn.earlier_votes = turn.earlier_votes, []
            dialogue.is_simulated = dialogue.earlier_is_simulated
