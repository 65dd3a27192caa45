"""Reports and reviews over REST. A report gives 200 with the figures, or 202 with the job that is computing them."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from access.serializers import Input, read_body, read_query
from agreement import serializers
from agreement.actions.reports import current_reports
from agreement.actions.reviews import Overtaken, add_remark, review_label, tick_mark, withdraw_review
from agreement.models import Remark, Review
from agreement.output.files import MEDIA_TYPES, comparison_files, history_files, pair_files, report_files
from agreement.queries.labels import DEFAULT_THRESHOLD
from agreement.queries.reports import annotator_named, taxonomies_named
from agreement.queries.reviews import target_at, todo_of
from agreement.queries.turns import turn_in_full
from agreement.viewer import Viewer
from annotation.models import Round, Target
from jobs.api import ACCEPTED, accepted
from taxonomy.actions import make_example
from taxonomy.answers import LABEL_SEPARATOR
from taxonomy.queries import named_version

WAITING = "On 202 the figures are being computed: ask again, or follow the job. Its `state` is `failed` if it failed."


def described(summary: str, query: type[Input], reply: type[Serializer]) -> Any:
    responses: dict[Any, Any] = {(200, "application/json"): reply, 202: ACCEPTED}
    if issubclass(query, serializers.FileQuery):
        responses |= {(200, media_type): OpenApiTypes.STR for media_type in MEDIA_TYPES.values()}
    return extend_schema(
        summary=summary, description=WAITING, tags=["Reports"], parameters=[query], responses=responses
    )


class FromReports(APIView):
    """A view of the stored reports on some rounds."""

    query: type[Input]
    brief = False

    def rounds(self, name: str, query: dict[str, Any]) -> list[Round]:
        return [Round.objects.named(name)]

    def reply(self, readings: list[Any], query: dict[str, Any]) -> HttpResponse:
        raise NotImplementedError

    def get(self, request: Request, name: str) -> HttpResponse:
        query = read_query(request, self.query)
        threshold = query.get("threshold", DEFAULT_THRESHOLD)
        rounds, viewer = self.rounds(name, query), Viewer(request.user)
        current = current_reports(rounds, threshold, max_age=query["max_age"], brief=self.brief, viewer=viewer)
        return accepted(request, current.awaited) if current.awaited else self.reply(current.readings, query)


@described("Read a round's report", serializers.ReportQuery, serializers.AgreementReport)
class RoundReport(FromReports):
    query = serializers.ReportQuery

    def reply(self, readings: list[Any], query: dict[str, Any]) -> HttpResponse:
        if "file" in query:
            return report_files(readings[0]).download(query["file"])
        return Response(readings[0].whole(turns=query["turns"]))


@described("Read the turns behind a cell of the confusion matrix", serializers.CellQuery, serializers.ConfusionCell)
class ReportCell(FromReports):
    query = serializers.CellQuery

    def reply(self, readings: list[Any], query: dict[str, Any]) -> HttpResponse:
        from agreement.cells import Cell

        cell = Cell(readings[0], query["row"], query["column"], main=query["main"])
        return Response(cell.as_json(query["offset"], query["limit"]))


@described("Read two annotators' table and κ", serializers.PairQuery, serializers.AnnotatorPair)
class ReportPair(FromReports):
    query = serializers.PairQuery

    def reply(self, readings: list[Any], query: dict[str, Any]) -> HttpResponse:
        from agreement.pair import pair_report

        reading = readings[0]
        pair = pair_report(reading, *(annotator_named(reading.round, query[side]) for side in ("first", "second")))
        return pair_files(pair, reading.round.name).download(query["file"]) if "file" in query else Response(pair)


@described("Compare a round with another", serializers.ComparisonQuery, serializers.RoundComparison)
class ReportComparison(FromReports):
    query, brief = serializers.ComparisonQuery, True

    def rounds(self, name: str, query: dict[str, Any]) -> list[Round]:
        return [Round.objects.named(query["before"]), Round.objects.named(name)]

    def reply(self, readings: list[Any], query: dict[str, Any]) -> HttpResponse:
        from agreement.comparisons import compare

        comparison = compare(*readings)
        return comparison_files(comparison).download(query["file"]) if "file" in query else Response(comparison)


@described("Read a taxonomy's agreement by round", serializers.HistoryQuery, serializers.Histories)
class History(FromReports):
    query, brief = serializers.HistoryQuery, True

    def rounds(self, name: str, query: dict[str, Any]) -> list[Round]:
        from agreement.comparisons import rounds_of

        self.taxonomies = taxonomies_named([name, query.get("beside", name)])
        return rounds_of(self.taxonomies)

    def reply(self, readings: list[Any], query: dict[str, Any]) -> HttpResponse:
        from agreement.comparisons import histories

        found = histories(self.taxonomies, readings)
        return history_files(found).download(query["file"]) if "file" in query else Response({"histories": found})


@described("Read the queue of divided turns", serializers.QueueQuery, serializers.QueuedTurns)
class ReviewQueue(FromReports):
    query = serializers.QueueQuery

    def reply(self, readings: list[Any], query: dict[str, Any]) -> HttpResponse:
        from agreement.queue import Queue

        queue = Queue(readings[0], query["pair"], query["question"])
        return Response(queue.as_json(query["show"], query["offset"], query["limit"]))


def _turn_named(request: Request, name: str, given: dict[str, Any]) -> tuple[Round, Target]:
    """Takes the dialogue and the turn out of a query or a body."""
    round = Round.objects.named(name)
    target = target_at(round, given.pop("dialogue"), given.pop("turn"))
    Viewer(request.user).show([target.turn.dialogue_id])
    return round, target


@extend_schema(tags=["Reports"])
class ReviewedTurn(APIView):
    @extend_schema(
        summary="Read a turn's answers, verdicts and thread",
        parameters=[serializers.TurnQuery],
        responses=serializers.TurnInFull,
    )
    def get(self, request: Request, name: str) -> Response:
        query = read_query(request, serializers.TurnQuery)
        return Response(serializers.TurnInFull(turn_in_full(*_turn_named(request, name, query), **query)).data)


@extend_schema(tags=["Reports"])
@extend_schema_view(get=extend_schema(summary="List the verdicts that stand in a round"))
class Reviews(ListAPIView):
    serializer_class = serializers.LabelReview
    queryset = Review.objects.none()

    def get_queryset(self) -> QuerySet[Review]:
        read_query(self.request, Input)
        reviews = Round.objects.named(self.kwargs["name"]).reviews.select_related("target__turn__dialogue")
        return Viewer(self.request.user).narrow(reviews)

    def paginate_queryset(self, queryset: Any) -> Any:
        reviews = super().paginate_queryset(queryset)
        Viewer(self.request.user).show([review.target.turn.dialogue_id for review in reviews or ()])
        return reviews

    @extend_schema(
        summary="Accept or dispute a majority label, or settle a turn",
        description="It stands in place of any earlier verdict, which stays in the turn's history.",
        request=serializers.NewReview,
        responses={200: serializers.GivenReview, 409: OpenApiResponse(description="Another verdict came first.")},
    )
    def post(self, request: Request, name: str) -> Response:
        body = read_body(request, serializers.NewReview)
        try:
            review = review_label(*_turn_named(request, name, body), reviewer=str(request.user), **body)
        except Overtaken as overtaken:
            return Response({"detail": str(overtaken)}, 409)
        return Response(serializers.GivenReview(review).data)


@extend_schema(tags=["Reports"])
class Remarks(APIView):
    @extend_schema(
        summary="Add to a turn's thread, or mark the manual as unclear on it",
        request=serializers.NewRemark,
        responses={201: serializers.ThreadRemark},
    )
    def post(self, request: Request, name: str) -> Response:
        body = read_body(request, serializers.NewRemark)
        remark = add_remark(*_turn_named(request, name, body), author=str(request.user), **body)
        return Response(serializers.ThreadRemark(remark).data, 201)


@extend_schema(tags=["Reports"])
class Examples(APIView):
    @extend_schema(
        summary="Make a turn an example or counter-example in the taxonomy's next draft",
        request=serializers.NewExample,
        responses=serializers.ChangedDraft,
    )
    def post(self, request: Request, name: str) -> Response:
        round, body = Round.objects.named(name), read_body(request, serializers.NewExample)
        turn = target_at(round, body.pop("dialogue"), body.pop("turn")).turn
        draft = make_example(round.version, turn, LABEL_SEPARATOR.join(body.pop("labels")), **body)
        return Response(serializers.ChangedDraft(draft).data)


@extend_schema(tags=["Reports"])
@extend_schema_view(get=extend_schema(summary="List the turns on which a taxonomy's manual is marked as unclear"))
class ToDo(ListAPIView):
    serializer_class = serializers.Mark
    queryset = Remark.objects.none()

    def get_queryset(self) -> QuerySet[Remark]:
        read_query(self.request, Input)
        return Viewer(self.request.user).narrow(todo_of(self.kwargs["name"]))

    @extend_schema(summary="Tick a mark off the newest draft's to-do list, or put it back", request=serializers.Tick)
    def post(self, request: Request, name: str) -> Response:
        body = read_body(request, serializers.Tick)
        return Response(serializers.Mark(tick_mark(named_version(f"{name}@draft"), body["id"], done=body["done"])).data)


@extend_schema(tags=["Reports"])
class OneReview(APIView):
    @extend_schema(summary="Withdraw a review", responses={204: None})
    def delete(self, request: Request, name: str, review_id: int) -> Response:
        round = Round.objects.named(name)
        review = get_object_or_404(round.reviews, pk=review_id)
        withdraw_review(round, review.target, reviewer=str(request.user), after=review.pk)
        return Response(status=204)
