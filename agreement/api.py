"""Reports and reviews over REST. A report gives 200 with the figures, or 202 with the job that is computing them."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from access.serializers import Input, read_body, read_query
from agreement import serializers
from agreement.actions.reports import current_reports
from agreement.actions.reviews import review_label, withdraw_review
from agreement.models import Review
from agreement.output.files import MEDIA_TYPES, comparison_files, history_files, pair_files, report_files
from agreement.queries.labels import DEFAULT_THRESHOLD
from agreement.queries.reports import annotator_named
from agreement.queries.reviews import target_at
from annotation.models import Round
from jobs.api import ACCEPTED, accepted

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
        current = current_reports(self.rounds(name, query), threshold, max_age=query["max_age"], brief=self.brief)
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
        from agreement.comparisons import rounds_of, taxonomies_named

        self.taxonomies = taxonomies_named([name, query.get("beside", name)])
        return rounds_of(self.taxonomies)

    def reply(self, readings: list[Any], query: dict[str, Any]) -> HttpResponse:
        from agreement.comparisons import histories

        found = histories(self.taxonomies, readings)
        return history_files(found).download(query["file"]) if "file" in query else Response({"histories": found})


@extend_schema(tags=["Reports"])
@extend_schema_view(get=extend_schema(summary="List the reviews of a round's majority labels"))
class Reviews(ListAPIView):
    serializer_class = serializers.LabelReview
    queryset = Review.objects.none()

    def get_queryset(self) -> QuerySet[Review]:
        read_query(self.request, Input)
        return Round.objects.named(self.kwargs["name"]).reviews.select_related("target__turn__dialogue")

    @extend_schema(
        summary="Accept or dispute a majority label, or settle a tie",
        description="It replaces any earlier review of the turn.",
        request=serializers.NewReview,
    )
    def post(self, request: Request, name: str) -> Response:
        round, body = Round.objects.named(name), read_body(request, serializers.NewReview)
        target = target_at(round, body.pop("dialogue"), body.pop("turn"))
        return Response(serializers.LabelReview(review_label(round, target, reviewer=str(request.user), **body)).data)


@extend_schema(tags=["Reports"])
class OneReview(APIView):
    @extend_schema(summary="Withdraw a review", responses={204: None})
    def delete(self, request: Request, name: str, review_id: int) -> Response:
        round = Round.objects.named(name)
        review = get_object_or_404(round.reviews, pk=review_id)
        withdraw_review(round, review.target, reviewer=str(request.user), after=review.pk)
        return Response(status=204)
