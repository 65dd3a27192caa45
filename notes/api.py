"""A round's notes and their groups over REST."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from access.serializers import read_body, read_query
from annotation.models import Round
from chat.models import System
from jobs.api import ACCEPTED, accepted
from notes import queries, serializers
from notes.actions import drafts, groups, naming, reading
from notes.actions.showing import show_notes
from notes.serializers import BoardSeen, NoteChangeSerializer
from taxonomy.queries import named_version, version_summary
from taxonomy.serializers import VersionSummarySerializer

tagged = extend_schema(tags=["Notes"])


def _change(summary: str, request: Any, description: str | None = None) -> Any:
    return extend_schema(summary=summary, description=description, request=request, responses=NoteChangeSerializer)


def _done(done: groups.Done) -> Response:
    return Response(NoteChangeSerializer(done).data)


@tagged
class Notes(APIView):
    @extend_schema(
        summary="List and search a round's notes",
        parameters=[serializers.NoteQuery],
        responses=serializers.NotePageSerializer,
    )
    def get(self, request: Request, name: str) -> Response:
        round, given = Round.objects.named(name), read_query(request, serializers.NoteQuery)
        cursor, limit, layout = given.pop("cursor"), given.pop("limit"), queries.layout_of(round)
        ids = [id for id in queries.find_notes(round, layout, viewer=request.user, **given) if id > cursor]
        more = replace_query_param(request.build_absolute_uri(), "cursor", ids[limit - 1]) if ids[limit:] else None
        page = {"next": more, "results": show_notes(request.user, queries.note_rows(round, ids[:limit]))}
        return Response(serializers.NotePageSerializer(page, context={"layout": layout}).data)


@tagged
class Place(APIView):
    @_change("Place notes in a group", serializers.NotePlacing, "They stay there, and suggestions learn from them.")
    def post(self, request: Request, name: str) -> Response:
        return _done(groups.place_notes(Round.objects.named(name), **read_body(request, serializers.NotePlacing)))


@tagged
class Release(APIView):
    @_change("Let placed notes move again", serializers.ChosenNotes)
    def post(self, request: Request, name: str) -> Response:
        return _done(groups.release_notes(Round.objects.named(name), **read_body(request, serializers.ChosenNotes)))


@tagged
class Suggestions(APIView):
    @extend_schema(summary="Read the suggested group of each note", responses=serializers.NoteSuggestionsSerializer)
    def get(self, request: Request, name: str) -> Response:
        grouping = queries.load_board(Round.objects.named(name), request.user)[1]
        return Response(serializers.NoteSuggestionsSerializer(grouping).data)

    @_change("Move the notes as suggested", BoardSeen)
    def post(self, request: Request, name: str) -> Response:
        return _done(groups.follow_suggestions(Round.objects.named(name), **read_body(request, BoardSeen)))


@tagged
class Groups(APIView):
    @extend_schema(summary="Read the groups of a round's notes", responses=serializers.NoteBoardSerializer)
    def get(self, request: Request, name: str) -> Response:
        shown = queries.describe_groups(Round.objects.named(name), request.user)
        return Response(serializers.NoteBoardSerializer(shown).data)

    @extend_schema(
        summary="Group the notes",
        description="Where there are groups, new notes join them and no other note moves. With `grain` or `seed`, "
        "the notes are grouped again, except placed ones and those of named, merged or split groups.",
        request=serializers.GroupingRequest,
        responses={202: ACCEPTED},
    )
    def post(self, request: Request, name: str) -> Response:
        round, given = Round.objects.named(name), read_body(request, serializers.GroupingRequest)
        return accepted(request, reading.request_grouping(round, **given))


@tagged
class OneGroup(APIView):
    @_change("Name or define a group", serializers.GroupDescription)
    def patch(self, request: Request, name: str, group: int) -> Response:
        given = read_body(request, serializers.GroupDescription)
        return _done(groups.describe_group(Round.objects.named(name), group, **given))

    @extend_schema(summary="Dissolve a group, whose notes are then in none", responses={200: NoteChangeSerializer})
    def delete(self, request: Request, name: str, group: int) -> Response:
        return _done(groups.dissolve_group(Round.objects.named(name), group))


@tagged
class Split(APIView):
    @_change("Split a group in two", BoardSeen)
    def post(self, request: Request, name: str, group: int) -> Response:
        return _done(groups.split_group(Round.objects.named(name), group, **read_body(request, BoardSeen)))


@tagged
class Merge(APIView):
    @_change("Merge groups", serializers.GroupMerging)
    def post(self, request: Request, name: str) -> Response:
        return _done(groups.merge_groups(Round.objects.named(name), **read_body(request, serializers.GroupMerging)))


@tagged
class Undo(APIView):
    @_change("Undo the last change to the groups", BoardSeen)
    def post(self, request: Request, name: str) -> Response:
        return _done(groups.undo(Round.objects.named(name), **read_body(request, BoardSeen)))


@tagged
class Redo(APIView):
    @_change("Redo the change that was last undone", BoardSeen)
    def post(self, request: Request, name: str) -> Response:
        return _done(groups.redo(Round.objects.named(name), **read_body(request, BoardSeen)))


@tagged
class Propose(APIView):
    @extend_schema(
        summary="Have a model write the names and definitions that groups lack",
        request=serializers.NamingRequest,
        responses={202: ACCEPTED},
    )
    def post(self, request: Request, name: str) -> Response:
        round, given = Round.objects.named(name), read_body(request, serializers.NamingRequest)
        return accepted(request, naming.request_names(round, System.objects.named(given["system"])))


@tagged
class Draft(APIView):
    @extend_schema(
        summary="Make a draft taxonomy of the groups, or add them to one",
        request=serializers.DraftRequest,
        responses={201: VersionSummarySerializer},
    )
    def post(self, request: Request, name: str) -> Response:
        round, given = Round.objects.named(name), read_body(request, serializers.DraftRequest)
        if "name" in given:
            draft = drafts.draft_taxonomy(round, given["name"], given.get("groups"))
        else:
            draft = drafts.add_to_draft(round, named_version(given["add_to"]), given.get("groups"))
        return Response(version_summary(draft), 201)


@tagged
class CategoryNotes(APIView):
    @extend_schema(
        summary="List the notes that a category was made from", responses=serializers.CategoryNotesSerializer
    )
    def get(self, request: Request, name: str, code: str) -> Response:
        notes = queries.category_notes(named_version(name).scheme.category(code).from_notes)
        return Response(serializers.CategoryNotesSerializer({"notes": show_notes(request.user, notes)}).data)
