"""The REST API's collections."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import may_change
from access.serializers import read_body, read_query
from chat.models import System
from collection import serializers
from collection.actions import collections
from collection.models import Collection
from collection.queries import chats_in

tagged = extend_schema(tags=["Collections"])


@tagged
@extend_schema_view(get=extend_schema(summary="List collections"))
class Collections(ListAPIView):
    serializer_class = serializers.CollectionSummary
    queryset = Collection.objects.all()

    @extend_schema(
        summary="Create a collection", request=serializers.NewCollection, responses={201: serializers.CollectionDetails}
    )
    def post(self, request: Request) -> Response:
        given = _with_systems(read_body(request, serializers.NewCollection))
        return _shown(request, collections.create_collection(open_now=given.pop("open"), **given), 201)


@tagged
class OneCollection(APIView):
    @extend_schema(summary="Read a collection and its progress", responses=serializers.CollectionDetails)
    def get(self, request: Request, name: str) -> Response:
        return _shown(request, Collection.objects.named(name))

    @extend_schema(
        summary="Change a collection", request=serializers.CollectionChange, responses=serializers.CollectionDetails
    )
    def patch(self, request: Request, name: str) -> Response:
        collection = Collection.objects.named(name)
        changes = _with_systems(read_body(request, serializers.CollectionChange, partial=True))
        return _shown(request, collections.change_collection(collection, **changes))

    @extend_schema(summary="Delete a collection that nobody has joined", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        collections.delete_collection(Collection.objects.named(name))
        return Response(status=204)


@tagged
class Opening(APIView):
    @extend_schema(
        summary="Open a collection, and resume its paused systems",
        request=None,
        responses=serializers.CollectionDetails,
    )
    def post(self, request: Request, name: str) -> Response:
        return _shown(request, collections.open_collection(Collection.objects.named(name)))


@tagged
class Closing(APIView):
    @extend_schema(summary="Close a collection", request=None, responses=serializers.CollectionDetails)
    def post(self, request: Request, name: str) -> Response:
        return _shown(request, collections.close_collection(Collection.objects.named(name)))


@tagged
@extend_schema(summary="List a collection's chats, with those that are kept apart", parameters=[serializers.ChatFilter])
class Chats(ListAPIView):
    serializer_class = serializers.CollectedChat

    def get_serializer_context(self) -> dict[str, Any]:
        return {"is_reader": not may_change(self.request)}

    def get_queryset(self) -> QuerySet[Any]:
        return chats_in(
            Collection.objects.named(self.kwargs["name"]), **read_query(self.request, serializers.ChatFilter)
        )


def _with_systems(given: dict[str, Any]) -> dict[str, Any]:
    return given | (
        {"systems": [System.objects.named(name) for name in given["systems"]]} if "systems" in given else {}
    )


def _shown(request: Request, collection: Collection, status: int = 200) -> Response:
    return Response(
        serializers.CollectionDetails(collection, context={"is_reader": not may_change(request)}).data, status
    )
