"""A round's models over REST."""

from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import may_change
from access.serializers import read_body, read_query
from annotation.models import Round
from chat.models import System
from jobs.api import ACCEPTED, accepted
from model_annotators import serializers
from model_annotators.actions import labels, runs
from model_annotators.estimates import estimate
from model_annotators.exports import labels_response
from model_annotators.models import ModelAnnotator
from model_annotators.queries import annotator_named, checker_of

tagged = extend_schema(tags=["Models"])


@tagged
@extend_schema_view(get=extend_schema(summary="List a round's models"))
class Models(ListAPIView):
    serializer_class = serializers.ModelSummary
    queryset = ModelAnnotator.objects.none()

    def get_serializer_context(self) -> dict[str, Any]:
        return {"is_reader": not may_change(self.request)}

    def get_queryset(self) -> QuerySet[ModelAnnotator]:
        return Round.objects.named(self.kwargs["name"]).model_annotators.select_related("system", "first_stage__round")

    @extend_schema(
        summary="Start or resume a model's run",
        description="With the name of an existing model, it changes the settings that are given and goes on. "
        "Read the model until its `status` is no longer `running`.",
        request=serializers.ModelRun,
        responses={202: serializers.ModelDetails},
    )
    def post(self, request: Request, name: str) -> Response:
        given = read_body(request, serializers.ModelRun)
        retry_failed = given.pop("retry_failed")
        return _shown(request, runs.start_run(_planned(name, given), retry_failed=retry_failed), 202)


@tagged
class Estimate(APIView):
    @extend_schema(
        summary="Read a run's prompt, calls, tokens and cost before it starts",
        request=serializers.ModelPlan,
        responses=serializers.ModelEstimate,
    )
    def post(self, request: Request, name: str) -> Response:
        annotator = _planned(name, read_body(request, serializers.ModelPlan))
        return Response(serializers.ModelEstimate(estimate(annotator)).data)


@tagged
class Trial(APIView):
    @extend_schema(
        summary="Try a model on five turns",
        description="It stores no label. The job's result has the answers under `turns`.",
        request=serializers.ModelPlan,
        responses={202: ACCEPTED},
    )
    def post(self, request: Request, name: str) -> Response:
        return accepted(request, runs.start_trial(_planned(name, read_body(request, serializers.ModelPlan))))


@tagged
class Import(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Import a model's labels", request=serializers.ModelImport, responses={202: ACCEPTED})
    def post(self, request: Request, name: str) -> Response:
        round = Round.objects.named(name)
        return accepted(request, labels.start_import(round, **read_body(request, serializers.ModelImport)))


@tagged
class Comparison(APIView):
    @extend_schema(
        summary="Compare a round's models on the same turns",
        parameters=[serializers.ComparisonQuery],
        responses=serializers.ModelComparison,
    )
    def get(self, request: Request, name: str) -> Response:
        round, query = Round.objects.named(name), read_query(request, serializers.ComparisonQuery)
        chosen = [annotator_named(round, model) for model in query["model"]]
        return Response(serializers.ModelComparison(checker_of(round, query["epsilon"]).compare(chosen)).data)


@tagged
class OneModel(APIView):
    @extend_schema(summary="Read a model and its progress", responses=serializers.ModelDetails)
    def get(self, request: Request, name: str, model: str) -> Response:
        return _shown(request, _named(name, model))

    @extend_schema(summary="Delete a model and its labels", responses={204: None})
    def delete(self, request: Request, name: str, model: str) -> Response:
        labels.delete_annotator(_named(name, model))
        return Response(status=204)


@tagged
class Pause(APIView):
    @extend_schema(summary="Pause a model's run", request=None, responses=serializers.ModelDetails)
    def post(self, request: Request, name: str, model: str) -> Response:
        return _shown(request, runs.pause_run(_named(name, model)))


@tagged
class Reveal(APIView):
    @extend_schema(summary="Show a model's unseen half from now on", request=None, responses=serializers.ModelDetails)
    def post(self, request: Request, name: str, model: str) -> Response:
        return _shown(request, labels.reveal(_named(name, model)))


@tagged
class Check(APIView):
    @extend_schema(
        summary="Check a model against people", parameters=[serializers.CheckQuery], responses=serializers.ModelCheck
    )
    def get(self, request: Request, name: str, model: str) -> Response:
        annotator = _named(name, model)
        checker = checker_of(annotator.round, **read_query(request, serializers.CheckQuery))
        return Response(serializers.ModelCheck(checker.check(annotator)).data)


@tagged
class Labels(APIView):
    @extend_schema(summary="Download a model's labels", responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, name: str, model: str) -> StreamingHttpResponse:
        return labels_response(_named(name, model))


def _named(round_name: str, model: str) -> ModelAnnotator:
    return annotator_named(Round.objects.named(round_name), model)


def _planned(round_name: str, given: dict[str, Any]) -> ModelAnnotator:
    system = System.objects.named(given.pop("system")) if "system" in given else None
    return runs.plan_run(Round.objects.named(round_name), system=system, **given)


def _shown(request: Request, annotator: ModelAnnotator, status: int = 200) -> Response:
    return Response(serializers.ModelDetails(annotator, context={"is_reader": not may_change(request)}).data, status)
