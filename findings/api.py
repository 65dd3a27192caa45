from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.serializers import read_query
from agreement.output.files import MEDIA_TYPES
from agreement.viewer import Viewer
from annotation.models import Round
from findings import serializers


@extend_schema(
    summary="Read a round's findings: rates, differences, and what a margin needs",
    tags=["Findings"],
    parameters=[serializers.FindingsQuery],
    responses={(200, "application/json"): serializers.RoundFindings}
    | {(200, media_type): OpenApiTypes.STR for media_type in [*MEDIA_TYPES.values(), "text/html"]},
)
class Findings(APIView):
    def get(self, request: Request, name: str) -> HttpResponse:
        from findings.analysis import findings_for
        from findings.output.files import files_of

        query = read_query(request, serializers.FindingsQuery)
        findings = findings_for(serializers.question_of(Round.objects.named(name), query))
        if query["file"]:
            return files_of(findings).download(query["file"])
        return Response(serializers.RoundFindings(findings).data)


@extend_schema(
    summary="Read the turns behind a rate",
    tags=["Findings"],
    parameters=[serializers.PagedExamplesQuery],
    responses=serializers.ExampleTurns,
)
class Turns(APIView):
    def get(self, request: Request, name: str) -> Response:
        from findings.turns import examples_for

        query = read_query(request, serializers.PagedExamplesQuery)
        question = serializers.question_of(Round.objects.named(name), query)
        examples = examples_for(
            question, Viewer(request.user), query["group"], query["code"], query["basis"], query["after"]
        )
        return Response(serializers.ExampleTurns(examples.page(query["offset"], query["limit"])).data)
