"""Reading a round's notes into features, grouping them, and forgetting what was read of an erased worker."""

from django.db import transaction

from annotation.models import Round
from core.db import snapshot
from core.errors import Refusal
from core.progress import Progress, no_progress
from jobs.actions import enqueue
from jobs.models import Job
from notes.actions import groups
from notes.layout import Layout
from notes.models import Board, Reading
from notes.queries import dialogue_texts, job_key, layout_of, note_ids, note_rows

MOST_NOTES = 100_000
_TRIES = 3


def request_grouping(round: Round, grain: int | None = None, seed: int | None = None) -> Job:
    _check(round, grain, seed)
    params = {"round": round.pk, "grain": grain, "seed": seed}
    return enqueue("notes.group", f"Group the notes of {round}", params, key=job_key(round), join_running=True)


def group_notes(
    round: Round, grain: int | None = None, seed: int | None = None, progress: Progress = no_progress
) -> groups.Done:
    """With a grain or a seed, it groups again. Otherwise the notes that are in no group join, and none moves."""
    _check(round, grain, seed)
    progress("Reading the notes")
    read_round(round)
    progress("Grouping")
    if grain is None and seed is None and layout_of(round).seats:
        return groups.join_waiting_notes(round)
    return groups.group_again(round, grain, seed)


def read_round(round: Round) -> None:
    from notes.stats.reading import read_notes

    for _ in range(_TRIES):
        board = Board.objects.get_or_create(round=round)[0]
        with snapshot():
            notes = note_rows(round, note_ids(round))
            dialogues = dialogue_texts({note.dialogue_id for note in notes})
        packed = read_notes([(it.text, it.dialogue_id) for it in notes], dialogues).pack([it.id for it in notes])
        with transaction.atomic():
            # A worker who was erased meanwhile must not come back with these features.
            if Board.objects.select_for_update().filter(pk=board.pk, erasures=board.erasures).first():
                Reading.objects.update_or_create(board=board, defaults={"features": packed})
                return
    raise Refusal("Workers were being erased while the notes were read. Try again when that is done.")


def forget_erased_notes(posting_ids: list[int]) -> None:
    """Drops all that may hold their words: the features, the steps, and what a model wrote from their notes."""
    for board in Board.objects.select_for_update(of=["self"]).filter(round__posting__in=posting_ids).order_by("pk"):
        round, layout = board.round, Layout.load(board.layout)
        remaining = set(note_ids(round, counted=False))
        for group in layout.groups:
            if not remaining.issuperset(group.written_from):
                layout.describe(group, "" if group.name_by else None, "" if group.definition_by else None)
                group.written_from, group.is_shaped = [], True
        layout.forget(layout.seats.keys() - remaining)
        layout.drop_empty_groups()
        board.layout, board.revision, board.erasures = layout.stored(), board.revision + 1, board.erasures + 1
        board.save()
        board.steps.all().delete()
        Job.objects.filter(key=job_key(round), state=Job.State.FAILED).delete()  # an endpoint's error may quote a note
        if Reading.objects.filter(board=board).only("pk").delete()[0] and remaining:
            enqueue("notes.read", f"Read the notes of {round} again", {"round": round.pk}, key=job_key(round))


def _check(round: Round, grain: int | None, seed: int | None) -> None:
    groups.check_grain(grain, seed)
    if not (count := len(note_ids(round))):
        raise Refusal(f"{round} has no notes to group. A round can ask its annotators for them, or import them.")
    if count > MOST_NOTES:
        raise Refusal(f"{round} has {count:,} notes, and up to {MOST_NOTES:,} can be grouped.")
