"""A round's notes: the comments of its counted judgements, and its counted notes without a label.

A note's id is twice its row's, plus one for a note without a label.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models import Judgement, Note, Round
from annotation.queries.team import Account, dialogues_to_label
from core.bulk import in_chunks
from core.db import snapshot
from core.errors import Refusal
from corpus.models import Turn
from jobs.models import Job
from notes.layout import Layout
from notes.models import Board, Origin, Reading, Step

if TYPE_CHECKING:
    from notes.grouping import Grouping

IDS_PER_QUERY = 5000
_SEARCH_WORDS = 20
_FAILURE_SHOWN = timedelta(minutes=10)


@dataclass
class NoteRow:
    id: int
    round: Round
    text: str
    annotator: str | None
    dialogue: str
    turn: int
    dialogue_id: int
    label: str | None = None


def _tables(round: Round, counted: bool = True) -> Iterator[tuple[int, QuerySet[Any], str]]:
    """For each table: the last bit of its notes' ids, its rows, and the column of the text."""
    status = {"status": Judgement.Status.COUNTED} if counted else {}
    yield 0, Judgement.objects.filter(round=round, **status).exclude(comment=""), "comment"
    yield 1, Note.objects.filter(round=round, **status).exclude(text=""), "text"


def note_ids(
    round: Round, search: str = "", label: str = "", *, counted: bool = True, viewer: Account | None = None
) -> list[int]:
    """Oldest first. A note must have every word of `search`, and be on no dialogue that `viewer` has yet to label."""
    ids = []
    for bit, rows, text in _tables(round, counted):
        if viewer:
            rows = rows.exclude(target__turn__dialogue__in=dialogues_to_label(viewer))
        for word in search.split()[:_SEARCH_WORDS]:
            rows = rows.filter(**{f"{text}__icontains": word})
        if label and bit:
            continue
        if label:
            among = Q(label__startswith=f"{label}+") | Q(label__endswith=f"+{label}") | Q(label__contains=f"+{label}+")
            rows = rows.filter(Q(label=label) | among)
        ids += [2 * pk + bit for pk in rows.values_list("pk", flat=True)]
    return sorted(ids)


def note_rows(round: Round, ids: Sequence[int]) -> list[NoteRow]:
    """In the order of `ids`, without those that no longer count."""
    turn = ["target__turn__dialogue__source_id", "target__turn__index", "target__turn__dialogue_id"]
    found = {}
    for bit, rows, text in _tables(round):
        columns = ["pk", text, "participant__worker__name", *turn, *([] if bit else ["label"])]
        for chunk in in_chunks((id // 2 for id in ids if id % 2 == bit and id < 2**63), IDS_PER_QUERY):
            for pk, *values in rows.filter(pk__in=chunk).values_list(*columns):
                found[2 * pk + bit] = NoteRow(2 * pk + bit, round, *values)
    return [found[id] for id in ids if id in found]


def dialogue_texts(ids: Collection[int]) -> dict[int, str]:
    texts = defaultdict(list)
    for chunk in in_chunks(ids, IDS_PER_QUERY):
        turns = Turn.objects.filter(dialogue__in=chunk).order_by("dialogue_id", "index")
        for dialogue, text in turns.values_list("dialogue_id", "text"):
            texts[dialogue].append(text)
    return {dialogue: "\n".join(lines) for dialogue, lines in texts.items()}


def exchanges(notes: Sequence[NoteRow], turns: int, *, with_tools: bool = False) -> list[list[Turn]]:
    """For each note, its turn after the few messages before it."""
    by_dialogue = defaultdict(list)
    for turn in Turn.objects.filter(dialogue__in={note.dialogue_id for note in notes}).order_by("index"):
        by_dialogue[turn.dialogue_id].append(turn)

    def is_shown(turn: Turn, note: NoteRow) -> bool:
        return turn.index == note.turn or (turn.index < note.turn and (with_tools or turn.kind == Turn.Kind.MESSAGE))

    return [[turn for turn in by_dialogue[note.dialogue_id] if is_shown(turn, note)][-turns:] for note in notes]


def layout_of(round: Round) -> Layout:
    return Layout.load(Board.objects.filter(round=round).values_list("layout", flat=True).first() or {})


def load_board(round: Round, viewer: Account | None = None) -> tuple[Board, "Grouping"]:
    """The board is unsaved where nothing has been grouped or placed."""
    from notes.grouping import Grouping

    with snapshot():
        board = Board.objects.filter(round=round).first() or Board(round=round)
        packed = Reading.objects.filter(board__round=round).values_list("features", flat=True).first()
        notes = note_ids(round, viewer=viewer)
    return board, Grouping(Layout.load(board.layout), notes, bytes(packed or b""))


def find_notes(
    round: Round,
    layout: Layout,
    search: str = "",
    label: str = "",
    group: int | None = None,
    viewer: Account | None = None,
) -> list[int]:
    if label and label not in (codes := round.version.scheme.codes):
        raise Refusal(f"{round} has no label {label[:50]!r}. Choose from {', '.join(codes)}.")
    ids = note_ids(round, search, label, viewer=viewer)
    if group is None:
        return ids
    layout.group(group)
    return [id for id in ids if layout.seats.get(id) == group]


def describe_groups(round: Round, viewer: Account | None = None) -> dict[str, Any]:
    """What `BoardSerializer` shows."""
    board, grouping = load_board(round, viewer)
    rows = {note.id: note for note in note_rows(round, grouping.notes)}
    groups = [
        {"summary": summary, "notes": [rows[id] for id in summary.notes if id in rows]}
        for summary in grouping.summaries.values()
    ]
    return {"board": board, "grouping": grouping, "groups": groups}


def next_step(board: Board, *, to_redo: bool) -> Step | None:
    """What undo, or redo, would take back."""
    steps = Step.objects.filter(board=board.pk, is_undone=to_redo).defer("way_back")
    return steps.first() if to_redo else steps.last()


def category_notes(keys: Sequence[str]) -> list[NoteRow]:
    """The notes that a category with these `from_notes` was made from, as far as they still count."""
    origins = Origin.objects.filter(key__in=keys).select_related("round__corpus").order_by("id")
    return list({note.id: note for it in origins for note in note_rows(it.round, it.notes)}.values())


def job_key(round: Round) -> str:
    return f"notes:{round.pk}"


def open_job(round: Round) -> Job | None:
    """The latest job on the round's notes, unless it is done or failed a while ago."""
    job = Job.objects.latest_for(job_key(round))
    if job and job.finished_at and job.finished_at < timezone.now() - _FAILURE_SHOWN:
        return None
    return job if job and job.state != Job.State.DONE else None
