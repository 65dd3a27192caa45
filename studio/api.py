from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import may_change
from access.serializers import read_body, read_query
from annotation.actions.rounds import close_round, open_round
from annotation.models import Round
from corpus.models import Corpus
from jobs.api import ACCEPTED, accepted
from jobs.models import Job
from studio.actions import start_changing_round, start_deleting_round, start_round
from studio.queries import choices_from, next_choices, settings_from
from studio.serializers import (
    NewRound,
    NextRound,
    RoundFilter,
    RoundSerializer,
    RoundSettings,
    RoundSummarySerializer,
    round_details,
    round_summaries,
)
from taxonomy.models import Version

_STARTED = {201: RoundSerializer, 202: ACCEPTED}
_WHEN_BIG = "A large round is made by a job, whose result names it as `round`."
_PILOT = {"name": "pilot", "corpus": "chats", "taxonomy": "breakdown", "annotators": 5, "open": True}


class Rounds(GenericAPIView):
    @extend_schema(summary="List rounds", parameters=[RoundFilter], responses=RoundSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        wanted = read_query(request, RoundFilter)
        rounds = Round.objects.select_related("version__taxonomy", "corpus", "batch").defer("version__content")
        if "state" in wanted:
            rounds = rounds.filter(state=wanted["state"])
        if "corpus" in wanted:
            rounds = rounds.filter(corpus=Corpus.objects.named(wanted["corpus"]))
        if "taxonomy" in wanted:
            version = Version.objects.named(wanted["taxonomy"])
            any_version = "@" not in wanted["taxonomy"]
            rounds = rounds.filter(version__in=version.taxonomy.versions.all() if any_version else [version])
        page: Any = self.paginate_queryset(rounds)
        return self.get_paginated_response(round_summaries(page))

    @extend_schema(
        summary="Create a round",
        description=_WHEN_BIG,
        request=NewRound,
        responses=_STARTED,
        examples=[OpenApiExample("A breakdown round", _PILOT, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        return _started(request, start_round(**choices_from(read_body(request, NewRound), {})))


class OneRound(APIView):
    @extend_schema(summary="Read a round's settings, progress and link", responses=RoundSerializer)
    def get(self, request: Request, name: str) -> Response:
        return _shown(request, Round.objects.named(name))

    @extend_schema(
        summary="Change a round's settings",
        description="A job changes the places of a large round.",
        request=RoundSettings,
        responses={200: RoundSerializer, 202: ACCEPTED},
    )
    def patch(self, request: Request, name: str) -> Response:
        round = Round.objects.named(name)
        if job := start_changing_round(round, **settings_from(read_body(request, RoundSettings))):
            return accepted(request, job)
        return _shown(request, Round.objects.get(pk=round.pk))

    @extend_schema(summary="Delete a round that nobody has worked in", responses={204: None, 202: ACCEPTED})
    def delete(self, request: Request, name: str) -> Response:
        job = start_deleting_round(Round.objects.named(name))
        return accepted(request, job) if job else Response(status=204)


class Open(APIView):
    @extend_schema(summary="Let workers in", request=None, responses=RoundSerializer)
    def post(self, request: Request, name: str) -> Response:
        open_round(round := Round.objects.named(name))
        return _shown(request, round)


class Close(APIView):
    @extend_schema(summary="Take no more work", request=None, responses=RoundSerializer)
    def post(self, request: Request, name: str) -> Response:
        close_round(round := Round.objects.named(name))
        return _shown(request, round)


class Next(APIView):
    @extend_schema(
        summary="Create the next round",
        description=f"It has this round's settings, the taxonomy's newest version and the next batch. {_WHEN_BIG}",
        request=NextRound,
        responses=_STARTED,
    )
    def post(self, request: Request, name: str) -> Response:
        inherited = next_choices(Round.objects.named(name))
        return _started(request, start_round(**choices_from(read_body(request, NextRound), inherited)))


def _started(request: Request, made: Round | Job) -> Response:
    return accepted(request, made) if isinstance(made, Job) else _shown(request, made, 201)


def _shown(request: Request, round: Round, status: int = 200) -> Response:
    return Response(round_details(round, with_link=may_change(request)), status)
