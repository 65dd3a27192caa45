"""The board on which a researcher sorts notes into groups. static/notes/board.js drives it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from access.models import can_change
from access.pages import admin_page
from access.serializers import Input
from annotation.models import Round
from chat.models import System
from core.errors import NotFound, Refusal
from notes import queries, serializers
from notes.actions import groups, naming, reading
from notes.actions.showing import show_notes
from notes.layout import GRAINS
from notes.models import Board
from notes.views.frame import checked, query_of, render_tab, round_or_404

if TYPE_CHECKING:
    from notes.grouping import Grouping
    from notes.stats.describing import Curve

_ROWS_AT_ONCE = 50
_SUGGESTIONS_AT_ONCE = 10  # and then they are computed again, from what these taught
_TYPICAL_SHOWN = 3
_KEYS = "1234567890"
_CHANGES: dict[str, tuple[Callable[..., groups.Done], type[Input]]] = {
    "place": (groups.place_notes, serializers.NotePlacing),
    "release": (groups.release_notes, serializers.ChosenNotes),
    "describe": (groups.describe_group, serializers.ChosenGroupDescription),
    "merge": (groups.merge_groups, serializers.GroupMerging),
    "split": (groups.split_group, serializers.ChosenGroup),
    "dissolve": (groups.dissolve_group, serializers.ChosenGroup),
    "follow": (groups.follow_suggestions, serializers.BoardSeen),
    "regroup": (groups.group_again, serializers.Regrouping),
    "undo": (groups.undo, serializers.BoardSeen),
    "redo": (groups.redo, serializers.BoardSeen),
}


@admin_page
def show(request: HttpRequest, round_id: int) -> HttpResponse:
    """With the header X-Part, only what is inside the board's frame."""
    round = round_or_404(round_id)
    board, grouping = queries.load_board(round, request.user)
    context = _sidebar(request, board, grouping) | _contents(request, round, grouping)
    if "X-Part" in request.headers:
        return render(request, "notes/board_inside.html", context | {"round": round})
    frame = {"job": queries.open_job(round), "has_board": board.revision > 0 and bool(grouping.notes)}
    return render_tab(request, round, "board", context | frame)


@admin_page
def rows(request: HttpRequest, round_id: int) -> HttpResponse:
    """Further rows of a list, whose order the page already has."""
    round = round_or_404(round_id)
    ids = checked(serializers.ChosenNotes, {"notes": request.GET.getlist("note")[:_ROWS_AT_ONCE]})["notes"]
    context = {
        "rows": _rows(request, round, queries.load_board(round, request.user)[1], ids),
        "can_change": can_change(request.user),
    }
    return render(request, "notes/rows.html", context | {"names_groups": "group" not in request.GET})


@admin_page
@require_POST
def change(request: HttpRequest, round_id: int, change: str) -> HttpResponse:
    round = round_or_404(round_id)
    if change not in _CHANGES:
        raise NotFound("There is no such change.")
    action, shape = _CHANGES[change]
    try:
        done = action(round, **checked(shape, msgspec.json.decode(request.body)))
    except (Refusal, msgspec.DecodeError, UnicodeDecodeError) as refusal:
        return JsonResponse({"detail": str(refusal)}, status=400)
    sidebar = render_to_string(
        "notes/sidebar.html", _sidebar(request, *queries.load_board(round, request.user)), request
    )
    return JsonResponse(done._asdict() | {"sidebar": sidebar})


@admin_page
@require_POST
def find(request: HttpRequest, round_id: int) -> HttpResponse:
    reading.request_grouping(round_or_404(round_id))
    return redirect("notes:board", round_id)


@admin_page
@require_POST
def propose(request: HttpRequest, round_id: int) -> HttpResponse:
    given = checked(serializers.NamingRequest, {"system": request.POST.get("system", "")})
    naming.request_names(round_or_404(round_id), System.objects.named(given["system"]))
    return redirect("notes:board", round_id)


def _sidebar(request: HttpRequest, board: Board, grouping: "Grouping") -> dict[str, Any]:
    summaries = list(grouping.summaries.values())
    return {
        "board": board,
        "grouping": grouping,
        "groups": [{"summary": it, "key": _KEYS[place : place + 1]} for place, it in enumerate(summaries)],
        "largest": max((len(it.notes) for it in summaries), default=0),
        "placed": sum(it.placed for it in summaries),
        "to_undo": queries.next_step(board, to_redo=False),
        "to_redo": queries.next_step(board, to_redo=True),
        "can_change": can_change(request.user),
    }


def _contents(request: HttpRequest, round: Round, grouping: "Grouping") -> dict[str, Any]:
    """The overview, or a list of notes. A group that has gone gives the overview."""
    asked = checked(serializers.NoteFilter, query_of(request, "search", "group"))
    summary, pane = grouping.summaries.get(asked.get("group", 0)), request.GET.get("show")
    context: dict[str, Any] = {"search": asked.get("search", ""), "is_reversed": "least" in request.GET}
    if summary:
        pane, ids = "group", summary.notes[:: -1 if context["is_reversed"] else 1]
    elif pane == "suggestions":
        ids = [it.note for it in grouping.suggestions[:_SUGGESTIONS_AT_ONCE]]
        left_out = [it for it in grouping.summaries.values() if it.notes and not it.is_suggested]
        context |= {"search": "", "left_out": left_out}
    elif pane in ("waiting", "all"):
        ids = grouping.waiting if pane == "waiting" else grouping.notes
    else:
        return _overview(request, round, grouping) | {"pane": "overview"}
    if context["search"]:
        found = set(queries.note_ids(round, context["search"]))
        ids = [id for id in ids if id in found]
    rows = _rows(request, round, grouping, ids[:_ROWS_AT_ONCE], with_suggestions=pane == "suggestions")
    return context | {"pane": pane, "summary": summary, "ids": ids, "rows": rows, "names_groups": not summary}


def _rows(
    request: HttpRequest, round: Round, grouping: "Grouping", ids: list[int], with_suggestions: bool = False
) -> list[dict[str, Any]]:
    layout, summaries = grouping.layout, grouping.summaries
    suggestions = {it.note: it for it in grouping.suggestions[: len(ids)]} if with_suggestions else {}
    rows = []
    for note in show_notes(request.user, queries.note_rows(round, ids)):
        row = {"note": note, "now": summaries.get(layout.seats.get(note.id, 0)), "is_placed": note.id in layout.placed}
        if suggestion := suggestions.get(note.id):
            row |= {"suggested": summaries[suggestion.group], "second": summaries[suggestion.second]}
        rows.append(row)
    return rows


def _overview(request: HttpRequest, round: Round, grouping: "Grouping") -> dict[str, Any]:
    summaries = grouping.summaries.values()
    # More than are shown, since the most typical notes are often the same sentence.
    candidates = {it.group.id: it.notes[: _TYPICAL_SHOWN * 4] for it in summaries}
    notes = queries.note_rows(round, [id for ids in candidates.values() for id in ids])
    texts = {note.id: note.text for note in show_notes(request.user, notes)}
    cards = [
        (it, list(dict.fromkeys(texts[id] for id in candidates[it.group.id] if id in texts))[:_TYPICAL_SHOWN])
        for it in summaries
    ]
    return {"cards": cards, "steps": _steps(grouping.curve), "grains": GRAINS, "systems": System.objects.only("name")}


def _steps(curve: "Curve") -> str:
    """The curve as an SVG path, in a box of 100 by 100."""
    rises = (
        f"H{100 * notes / curve.notes:.2f}V{100 - 100 * found / len(curve.found_at):.2f}"
        for found, notes in enumerate(curve.found_at, 1)
    )
    return f"M0 100{''.join(rises)}H100"
