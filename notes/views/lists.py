"""Notes, each beside its turn."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from access.pages import admin_page, render_page
from notes import queries
from notes.actions.showing import show_notes
from notes.serializers import NoteFilter
from notes.views.frame import checked, query_of, render_tab, round_or_404

_NOTES_PER_PAGE = 25
_TURNS_BESIDE, _TURNS_ON_THE_BOARD = 2, 8


@admin_page
def round_notes(request: HttpRequest, round_id: int) -> HttpResponse:
    round, asked = round_or_404(round_id), checked(NoteFilter, query_of(request, "search", "label"))
    layout = queries.layout_of(round)
    page = _page(request, queries.find_notes(round, layout, viewer=request.user, **asked))
    groups = {group.id: group for group in layout.groups}
    shown = _beside_turns(show_notes(request.user, queries.note_rows(round, list(page))))
    for item in shown:
        item["group"] = groups.get(layout.seats.get(item["note"].id, 0))
    scheme = round.version.scheme
    labels = [(category.code, scheme.caption(category)) for category in scheme.categories]
    return render_tab(request, round, "list", {"page": page, "shown": shown, "asked": asked, "labels": labels})


@admin_page
def remembered(request: HttpRequest) -> HttpResponse:
    keys = [key for key in request.GET.get("keys", "").split(",")[:200] if key.isalnum()]
    page = _page(request, show_notes(request.user, queries.category_notes(keys)))
    context = {"page": page, "shown": _beside_turns(list(page))}
    return render_page(request, "notes/remembered.html", "The notes behind a category", context)


@admin_page
def turn(request: HttpRequest, round_id: int, note_id: int) -> HttpResponse:
    if not (found := show_notes(request.user, queries.note_rows(round_or_404(round_id), [note_id]))):
        raise Http404
    [note] = found
    [turns] = queries.exchanges([note], _TURNS_ON_THE_BOARD, with_tools=True)
    return render(request, "notes/turn.html", {"round": note.round, "note": note, "turns": turns})


def _page(request: HttpRequest, items: list[Any]) -> Page:
    return Paginator(items, _NOTES_PER_PAGE).get_page(request.GET.get("page"))


def _beside_turns(notes: list[queries.NoteRow]) -> list[dict[str, Any]]:
    return [
        {"note": note, "turns": turns}
        for note, turns in zip(notes, queries.exchanges(notes, _TURNS_BESIDE), strict=True)
    ]
