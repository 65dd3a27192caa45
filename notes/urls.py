from django.urls import path

from notes import api
from notes.views import board, lists, taxonomies

app_name = "notes"
_TAB = "admin/rounds/<int:round_id>/notes/"
_ROUND = "api/v1/rounds/<str:name>/"
urlpatterns = [
    path(_TAB, lists.round_notes, name="round"),
    path(f"{_TAB}<int:note_id>/turn/", lists.turn, name="turn"),
    path(f"{_TAB}groups/", board.show, name="board"),
    path(f"{_TAB}groups/rows/", board.rows, name="rows"),
    path(f"{_TAB}groups/change/<slug:change>/", board.change, name="change"),
    path(f"{_TAB}groups/find/", board.find, name="find"),
    path(f"{_TAB}groups/propose/", board.propose, name="propose"),
    path(f"{_TAB}taxonomy/", taxonomies.make, name="taxonomy"),
    path("admin/taxonomies/notes/", lists.remembered, name="remembered"),
    path(f"{_ROUND}notes/", api.Notes.as_view(), name="api_notes"),
    path(f"{_ROUND}notes/place/", api.Place.as_view(), name="api_place"),
    path(f"{_ROUND}notes/release/", api.Release.as_view(), name="api_release"),
    path(f"{_ROUND}notes/suggestions/", api.Suggestions.as_view(), name="api_suggestions"),
    path(f"{_ROUND}note-groups/", api.Groups.as_view(), name="api_groups"),
    path(f"{_ROUND}note-groups/<int:group>/", api.OneGroup.as_view(), name="api_group"),
    path(f"{_ROUND}note-groups/<int:group>/split/", api.Split.as_view(), name="api_split"),
    path(f"{_ROUND}note-groups/merge/", api.Merge.as_view(), name="api_merge"),
    path(f"{_ROUND}note-groups/undo/", api.Undo.as_view(), name="api_undo"),
    path(f"{_ROUND}note-groups/redo/", api.Redo.as_view(), name="api_redo"),
    path(f"{_ROUND}note-groups/propose/", api.Propose.as_view(), name="api_propose"),
    path(f"{_ROUND}note-groups/draft/", api.Draft.as_view(), name="api_draft"),
    path("api/v1/taxonomies/<str:name>/categories/<str:code>/notes/", api.CategoryNotes.as_view(), name="api_category"),
]
