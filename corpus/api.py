"""Corpora, their batches and their dialogues over REST."""

from typing import Any

from django.db.models import Prefetch
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.serializers import read_body, read_query
from core.errors import NotFound
from corpus.actions import change_corpus, delete_batches, start_deleting_corpus, start_split
from corpus.fields import parse_conditions
from corpus.models import Corpus, Turn
from corpus.queries import batch_named, corpus_summaries, corpus_summary, filter_dialogues
from corpus.serializers import (
    CorpusBatchesSerializer,
    CorpusChanges,
    CorpusSerializer,
    CorpusSummarySerializer,
    DialogueFilter,
    DialogueSerializer,
    Split,
)
from jobs.api import ACCEPTED, accepted
from jobs.models import Job

_TURNS = Prefetch("turns", Turn.objects.order_by("dialogue_id", "index").defer("extra"))


class Corpora(GenericAPIView):
    @extend_schema(
        summary="List corpora", description="An import makes one.", responses=CorpusSummarySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        page: Any = self.paginate_queryset(Corpus.objects.all())
        return self.get_paginated_response(CorpusSummarySerializer(corpus_summaries(page), many=True).data)


class OneCorpus(APIView):
    @extend_schema(summary="Read a corpus's size and rounds", responses=CorpusSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(CorpusSerializer(corpus_summary(Corpus.objects.named(name))).data)

    @extend_schema(summary="Change how a corpus is shown", request=CorpusChanges, responses=CorpusSerializer)
    def patch(self, request: Request, name: str) -> Response:
        change_corpus(Corpus.objects.named(name), **read_body(request, CorpusChanges, partial=True))
        return self.get(request, name)

    @extend_schema(summary="Delete a corpus that has no rounds", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        start_deleting_corpus(Corpus.objects.named(name))
        return Response(status=204)


class Batches(APIView):
    @extend_schema(summary="List a corpus's batches", responses=CorpusBatchesSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(CorpusBatchesSerializer(corpus_summary(Corpus.objects.named(name))).data)

    @extend_schema(
        summary="Split a corpus into batches",
        description="Deals the dialogues that are in no batch yet. A large corpus is split by a job.",
        request=Split,
        responses={201: CorpusBatchesSerializer, 202: ACCEPTED},
    )
    def post(self, request: Request, name: str) -> Response:
        corpus = Corpus.objects.named(name)
        made = start_split(corpus, **read_body(request, Split))
        if isinstance(made, Job):
            return accepted(request, made)
        return Response(CorpusBatchesSerializer(corpus_summary(corpus)).data, 201)


class OneBatch(APIView):
    @extend_schema(summary="Delete a batch that no round takes", responses={204: None})
    def delete(self, request: Request, name: str, batch: str) -> Response:
        corpus = Corpus.objects.named(name)
        delete_batches(corpus, batch_named(corpus, batch))
        return Response(status=204)


class Dialogues(GenericAPIView):
    @extend_schema(
        summary="List a corpus's dialogues", parameters=[DialogueFilter], responses=DialogueSerializer(many=True)
    )
    def get(self, request: Request, name: str) -> Response:
        corpus, wanted = Corpus.objects.named(name), read_query(request, DialogueFilter)
        dialogues = (batch_named(corpus, wanted.pop("batch")) if "batch" in wanted else corpus).dialogues
        conditions = parse_conditions(wanted.pop("where", []))
        page = self.paginate_queryset(filter_dialogues(dialogues.filter(**wanted), conditions).prefetch_related(_TURNS))
        return self.get_paginated_response(DialogueSerializer(page, many=True).data)


class OneDialogue(APIView):
    @extend_schema(summary="Read a dialogue", responses=DialogueSerializer)
    def get(self, request: Request, name: str, source_id: str) -> Response:
        found = Corpus.objects.named(name).dialogues.filter(source_id=source_id).prefetch_related(_TURNS).first()
        if not found:
            raise NotFound(f"{name} has no dialogue {source_id!r}.")
        return Response(DialogueSerializer(found).data)
