"""Changes to a round's groups. Each is one step that can be undone.

`seen` is the board's revision as its caller last saw it. With it, a change is refused if another came in between.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from django.db import transaction

from annotation.models import Round
from core.errors import NotFound, Refusal
from core.wording import counted
from notes.layout import GRAINS, Layout, clean_name
from notes.models import Board, Step
from notes.queries import load_board, next_step

if TYPE_CHECKING:
    from notes.grouping import Grouping

STEPS_KEPT = 200
NO_SUGGESTIONS = "There are no suggestions. They need notes that are not placed, and two groups to lead to."
_TRIES = 5
_CHANGED = "The groups were changed from somewhere else, so nothing was done. Check them and try again."


class Done(NamedTuple):
    message: str
    group: int | None = None  # the one that the change made or was about


def change_board(round: Round, change: Callable[["Grouping"], Done], seen: int | None = None) -> Done:
    """Computes outside any transaction, so that workers never wait for it, and starts again if it was overtaken."""
    Board.objects.get_or_create(round=round)
    for _ in range(_TRIES):
        board, grouping = load_board(round)
        _check_seen(board, seen)
        before, after = Layout.load(board.layout), grouping.layout
        done = change(grouping)
        after.drop_empty_groups()
        if after == before:
            return done
        with transaction.atomic():
            if _save(board, after):
                board.steps.filter(is_undone=True).delete()
                Step.objects.create(board=board, summary=done.message, way_back=after.way_back(before))
                board.steps.filter(pk__in=board.steps.reverse().values("pk")[STEPS_KEPT:]).delete()
                return done
    raise Refusal(_CHANGED)


def place_notes(round: Round, notes: Sequence[int], group: int | None = None, name: str | None = None) -> Done:
    """Into the group with that id, or else with that name, which is made if there is none."""
    if (group is None) == (not clean_name(name or "")):
        raise Refusal("Give either a group or a name.")

    def change(grouping: "Grouping") -> Done:
        _check_notes(round, grouping, notes)
        layout = grouping.layout
        if not (chosen := layout.named(name or "") if group is None else layout.group(group)):
            layout.describe(chosen := layout.add_group(), name)
        title = grouping.summary(chosen.id).title
        layout.place(notes, chosen)
        said = f"Placed {counted(len(set(notes)), 'note')} in “{title}”." if notes else f"Added “{title}”."
        return Done(said, chosen.id)

    return change_board(round, change)


def release_notes(round: Round, notes: Sequence[int]) -> Done:
    """They stay in their groups, but are no longer placed."""

    def change(grouping: "Grouping") -> Done:
        _check_notes(round, grouping, notes)
        released = grouping.layout.placed.intersection(notes)
        grouping.layout.placed -= released
        return Done(f"Released {counted(len(released), 'note')}.")

    return change_board(round, change)


def describe_group(round: Round, group: int, name: str | None = None, definition: str | None = None) -> Done:
    def change(grouping: "Grouping") -> Done:
        summary = grouping.summary(group)
        earlier = summary.title
        grouping.layout.describe(summary.group, name, definition)
        if summary.title == earlier:
            return Done(f"Described “{earlier}”.", group)
        return Done(f"Renamed “{earlier}” to “{summary.title}”.", group)

    return change_board(round, change)


def merge_groups(round: Round, groups: Sequence[int], into: int, seen: int | None = None) -> Done:
    def change(grouping: "Grouping") -> Done:
        parts, whole = [grouping.summary(id) for id in dict.fromkeys(groups) if id != into], grouping.summary(into)
        said = f"Merged {' and '.join(f'“{it.title}”' for it in parts)} into “{whole.title}”."
        grouping.layout.merge([part.group for part in parts], whole.group)
        return Done(said, into)

    return change_board(round, change, seen)


def split_group(round: Round, group: int, seen: int | None = None) -> Done:
    def change(grouping: "Grouping") -> Done:
        whole = grouping.summary(group)
        part = grouping.split(whole.group)
        size = sum(seat == part.id for seat in grouping.layout.seats.values())
        return Done(f"Split {counted(size, 'note')} off “{whole.title}”.", part.id)

    return change_board(round, change, seen)


def dissolve_group(round: Round, group: int, seen: int | None = None) -> Done:
    """Its notes wait for another group."""

    def change(grouping: "Grouping") -> Done:
        summary = grouping.summary(group)
        grouping.layout.remove(summary.group)
        return Done(f"Dissolved “{summary.title}”.")

    return change_board(round, change, seen)


def follow_suggestions(round: Round, seen: int | None = None) -> Done:
    """The notes that move are still not placed, so later suggestions may move them again."""

    def change(grouping: "Grouping") -> Done:
        if not grouping.suggestions:
            raise Refusal(NO_SUGGESTIONS)
        moves = grouping.suggested_moves
        grouping.layout.seats |= moves
        return Done(f"Moved {counted(len(moves), 'note')} as suggested.")

    return change_board(round, change, seen)


def check_grain(grain: int | None, seed: int | None) -> None:
    if grain is not None and grain not in GRAINS:
        raise Refusal(f"The grain goes from {GRAINS[0]}, the coarsest, to {GRAINS[-1]}, the finest.")
    if seed is not None and not 0 <= seed < 2**32:
        raise Refusal(f"A seed is a whole number from 0 to {2**32 - 1}.")


def group_again(round: Round, grain: int | None = None, seed: int | None = None, seen: int | None = None) -> Done:
    """From the notes as they were last read. What is not given stays as it was."""
    check_grain(grain, seed)

    def change(grouping: "Grouping") -> Done:
        layout = grouping.layout
        grouping.group_again(layout.grain if grain is None else grain, layout.seed if seed is None else seed)
        seats = [layout.seats[note] for note in grouping.notes if note in layout.seats]
        return Done(f"Put {counted(len(seats), 'note')} in {counted(len(set(seats)), 'group')}.")

    return change_board(round, change, seen)


def join_waiting_notes(round: Round) -> Done:
    def change(grouping: "Grouping") -> Done:
        if not grouping.waiting:
            return Done("Every note is in a group already.")
        layout = grouping.layout
        notes, groups = len(layout.seats), len(layout.groups)
        grouping.join()
        opened = len(layout.groups) - groups
        brought = counted(opened, "new group") if opened else "no new group"
        return Done(f"Added {counted(len(layout.seats) - notes, 'note')}, which brought {brought}.")

    return change_board(round, change)


def undo(round: Round, seen: int | None = None) -> Done:
    return _take_back(round, seen, to_redo=False)


def redo(round: Round, seen: int | None = None) -> Done:
    return _take_back(round, seen, to_redo=True)


@transaction.atomic
def _take_back(round: Round, seen: int | None, to_redo: bool) -> Done:
    board = Board.objects.select_for_update().filter(round=round).first()
    if not board or not (step := next_step(board, to_redo=to_redo)):
        raise Refusal(f"There is nothing to {'redo' if to_redo else 'undo'}.")
    _check_seen(board, seen)
    present = Layout.load(board.layout)
    restored = present.go_back(step.way_back)
    step.way_back, step.is_undone = restored.way_back(present), not to_redo
    step.save()
    _save(board, restored)
    return Done(f"{'Redone' if to_redo else 'Undone'}: {step.summary}")


def _save(board: Board, layout: Layout) -> bool:
    unchanged = Board.objects.filter(pk=board.pk, revision=board.revision)
    return bool(unchanged.update(layout=layout.stored(), revision=board.revision + 1))


def _check_seen(board: Board, seen: int | None) -> None:
    if seen not in (None, board.revision):
        raise Refusal(_CHANGED)


def _check_notes(round: Round, grouping: "Grouping", notes: Sequence[int]) -> None:
    if unknown := set(notes).difference(grouping.notes):
        raise NotFound(f"{round} has no note {min(unknown)}. Its annotator may have been excluded or erased.")
