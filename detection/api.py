"""Runs, detectors and their analyses over REST."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.serializers import read_body, read_query
from annotation.models import Round
from core.errors import NotFound
from corpus.models import Corpus
from detection import actions, serializers
from detection.figure import entropy_figure
from detection.models import Run
from detection.queries.questions import ANNOTATOR_MODELS, COMPARISON, LEADERBOARD, Question, Stored
from detection.views import run_response
from jobs.api import ACCEPTED, accepted

tagged = extend_schema(tags=["Detectors"])
_ASK_AGAIN = "Where the figures must be computed first, the reply is 202. Ask again when that job is done."


@tagged
@extend_schema_view(get=extend_schema(summary="List a round's runs"))
class Runs(ListAPIView):
    serializer_class = serializers.RunSerializer
    parser_classes = [MultiPartParser]
    queryset = Run.objects.none()

    def get_queryset(self) -> QuerySet[Run]:
        return Round.objects.named(self.kwargs["name"]).runs.select_related("applied_to")

    @extend_schema(summary="Add a run to the leaderboard", request=serializers.RunUpload, responses={202: ACCEPTED})
    def post(self, request: Request, name: str) -> Response:
        round, given = Round.objects.named(name), read_body(request, serializers.RunUpload)
        return accepted(request, actions.request_upload(round, given.pop("file"), **given))


@tagged
class OneRun(APIView):
    @extend_schema(summary="Read what a run is", responses=serializers.RunSerializer)
    def get(self, request: Request, name: str, run_id: int) -> Response:
        return Response(serializers.RunSerializer(_run(name, run_id), context={"request": request}).data)

    @extend_schema(summary="Delete a run", responses={204: None})
    def delete(self, request: Request, name: str, run_id: int) -> Response:
        actions.delete_run(_run(name, run_id))
        return Response(status=204)


@tagged
class RunArchive(APIView):
    @extend_schema(summary="Download a run", responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, name: str, run_id: int) -> HttpResponse:
        return run_response(_run(name, run_id))


@tagged
class Detect(APIView):
    @extend_schema(
        summary="Make runs with the built-in detectors",
        description="They are cross-validated on this round, unless `train` or `corpus` is given. "
        "The job's result lists the new runs' ids under `runs`.",
        request=serializers.DetectRequest,
        responses={202: ACCEPTED},
    )
    def post(self, request: Request, name: str) -> Response:
        round, given = Round.objects.named(name), read_body(request, serializers.DetectRequest)
        train = Round.objects.named(given["train"]) if "train" in given else None
        corpus = Corpus.objects.named(given["corpus"]) if "corpus" in given else None
        return accepted(
            request,
            actions.request_detection(round, given["detectors"], train, corpus, given["openings"], given["model"]),
        )


@tagged
class Leaderboard(APIView):
    @extend_schema(
        summary="Score and rank a round's runs",
        description=f"The threshold defaults to 0. {_ASK_AGAIN}",
        parameters=[serializers.AtThreshold],
        responses={200: serializers.DetectorLeaderboard, 202: ACCEPTED},
    )
    def get(self, request: Request, name: str) -> Response:
        round = Round.objects.named(name)
        return _answer(request, Question.of(round, LEADERBOARD, **read_query(request, serializers.AtThreshold)))


@tagged
class Comparison(APIView):
    @extend_schema(
        summary="Compare runs and combine them in ensembles",
        description=f"The threshold defaults to 0.5. {_ASK_AGAIN}",
        parameters=[serializers.OfRuns],
        responses={200: serializers.RunComparison, 202: ACCEPTED},
    )
    def get(self, request: Request, name: str) -> Response:
        round, given = Round.objects.named(name), read_query(request, serializers.OfRuns)
        return _answer(request, Question.of(round, COMPARISON, given.get("threshold"), given.get("run", [])))


@tagged
class AnnotatorModels(APIView):
    @extend_schema(
        summary="Read how the annotator models did",
        description="The threshold defaults to 0.5.",
        parameters=[serializers.AtThreshold],
        responses=serializers.AnnotatorModelResults,
    )
    def get(self, request: Request, name: str) -> Response:
        round = Round.objects.named(name)
        return _reply(Question.of(round, ANNOTATOR_MODELS, **read_query(request, serializers.AtThreshold)).stored())

    @extend_schema(summary="Train the annotator models", request=serializers.AtThreshold, responses={202: ACCEPTED})
    def post(self, request: Request, name: str) -> Response:
        question = Question.of(
            Round.objects.named(name), ANNOTATOR_MODELS, **read_body(request, serializers.AtThreshold)
        )
        return accepted(request, actions.request_answer(question))


def _run(name: str, run_id: int) -> Run:
    return get_object_or_404(Round.objects.named(name).runs, pk=run_id)


def _answer(request: Request, question: Question) -> Response:
    stored = question.stored()
    return _reply(stored) if stored.will_do else accepted(request, actions.request_answer(question))


def _reply(stored: Stored) -> Response:
    if not (analysis := stored.analysis):
        raise NotFound("Nothing has been computed at this threshold. POST here first.")
    more = {"computed_at": analysis.computed_at, "out_of_date": not stored.is_fresh}
    figure = {"figure": str(entropy_figure(analysis.content))} if "entropy" in analysis.content else {}
    return Response(analysis.content | more | figure)
