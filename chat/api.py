"""The REST API's systems."""

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import ResearchersOnly
from access.serializers import read_body
from chat import actions
from chat.models import System
from chat.serializers import ChatSystem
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
        return Response(ChatSystem(actions.save_system(System(), **read_body(request, ChatSystem))).data, 201)


@tagged
class OneSystem(APIView):
    permission_classes = [ResearchersOnly]

    @extend_schema(summary="Read a chat system", responses=ChatSystem)
    def get(self, request: Request, name: str) -> Response:
        return Response(ChatSystem(System.objects.named(name)).data)

    @extend_schema(summary="Change a chat system", request=ChatSystem, responses=ChatSystem)
    def patch(self, request: Request, name: str) -> Response:
        system, changes = System.objects.named(name), read_body(request, ChatSystem, partial=True)
        return Response(ChatSystem(actions.save_system(system, **changes)).data)

    @extend_schema(summary="Delete a chat system that no collection uses", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        actions.delete_system(System.objects.named(name))
        return Response(status=204)


@tagged
class SystemTest(APIView):
    @extend_schema(summary="Test the connection to a chat system", request=None, responses={202: ACCEPTED})
    def post(self, request: Request, name: str) -> Response:
        return accepted(request, actions.start_test(System.objects.named(name)))
