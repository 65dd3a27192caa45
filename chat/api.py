"""The REST API's systems, and where their keys may go."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView, get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import ResearchersOnly
from access.serializers import read_body
from chat import actions
from chat.models import KeyTie, System
from chat.serializers import ChatKeyTie, ChatSystem
from jobs.api import ACCEPTED, accepted

tagged = extend_schema(tags=["Collections"])


@tagged
@extend_schema_view(get=extend_schema(summary="List chat systems"))
class Systems(ListAPIView):
    permission_classes = [ResearchersOnly]
    serializer_class = ChatSystem
    queryset = System.objects.all()

    @extend_schema(summary="Register a chat system", responses={201: ChatSystem})
    def post(self, request: Request) -> Response:
        return Response(
            ChatSystem(
                actions.save_system(System(), by_admin=request.user.is_superuser, **read_body(request, ChatSystem))
            ).data,
            201,
        )


@tagged
class OneSystem(APIView):
    permission_classes = [ResearchersOnly]

    @extend_schema(summary="Read a chat system", responses=ChatSystem)
    def get(self, request: Request, name: str) -> Response:
        return Response(ChatSystem(System.objects.named(name)).data)

    @extend_schema(summary="Change a chat system", request=ChatSystem, responses=ChatSystem)
    def patch(self, request: Request, name: str) -> Response:
        system, changes = System.objects.named(name), read_body(request, ChatSystem, partial=True)
        return Response(ChatSystem(actions.save_system(system, by_admin=request.user.is_superuser, **changes)).data)

    @extend_schema(summary="Delete a chat system that no collection uses", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        actions.delete_system(System.objects.named(name))
        return Response(status=204)


@tagged
class SystemTest(APIView):
    @extend_schema(summary="Test the connection to a chat system", request=None, responses={202: ACCEPTED})
    def post(self, request: Request, name: str) -> Response:
        return accepted(request, actions.start_test(System.objects.named(name)))


class AdminsOnly(ResearchersOnly):
    message = "This needs an admin's token that is not read-only."

    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and request.user.is_superuser


@tagged
@extend_schema_view(get=extend_schema(summary="List where each chat key may be sent"))
class KeyTies(ListAPIView):
    permission_classes = [AdminsOnly]
    serializer_class = ChatKeyTie
    queryset = KeyTie.objects.all()

    @extend_schema(summary="Tie a chat key to an address", responses={201: ChatKeyTie})
    def post(self, request: Request) -> Response:
        return Response(ChatKeyTie(actions.tie_key(**read_body(request, ChatKeyTie))).data, 201)


@tagged
class OneKeyTie(APIView):
    permission_classes = [AdminsOnly]

    @extend_schema(summary="Untie a chat key from an address", responses={204: None})
    def delete(self, request: Request, tie_id: int) -> Response:
        tie = get_object_or_404(KeyTie, pk=tie_id)
        actions.untie_key(tie.variable, tie.origin)
        return Response(status=204)
