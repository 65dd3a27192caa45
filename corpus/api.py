"""Corpora, their batches and their dialogues over REST."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.serializers import read_body, read_query
from core.errors import NotFound
from corpus.actions import delete_batches, start_deleting_corpus, start_split
from corpus.models import Corpus, Turn
from corpus.queries import batch_details, batch_named, corpus_summaries
from corpus.serializers import (
    CorpusBatchesSerializer,
    CorpusSerializer,
    CorpusSummarySerializer,
    DialogueFilter,
    DialogueSerializer,
    Split,
)
from jobs.api import ACCEPTED, accepted
from jobs.models import Job

_COLUMNS = ("id", "source_id", "subset", "context")


class Corpora(GenericAPIView):
    @extend_schema(
        summary="List corpora", description="An import makes one.", responses=CorpusSummarySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        page: Any = self.paginate_queryset(Corpus.objects.all())
        return self.get_paginated_response(corpus_summaries(page))


class OneCorpus(APIView):
    @extend_schema(summary="Read a corpus's size and rounds", responses=CorpusSerializer)
    def get(self, request: Request, name: str) -> Response:
        corpus = Corpus.objects.named(name)
        rounds = list(corpus.rounds.order_by("id").values_list("name", flat=True))
        return Response(corpus_summaries([corpus])[0] | {"description": corpus.description, "rounds": rounds})

    @extend_schema(summary="Delete a corpus that has no rounds", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        start_deleting_corpus(Corpus.objects.named(name))
        return Response(status=204)


class Batches(APIView):
    @extend_schema(summary="List a corpus's batches", responses=CorpusBatchesSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(batch_details(Corpus.objects.named(name)))

    @extend_schema(
        summary="Split a corpus into batches",
        description="Deals the dialogues that are in no batch yet. A large corpus is split by a job.",
        request=Split,
        responses={201: CorpusBatchesSerializer, 202: ACCEPTED},
    )
    def post(self, request: Request, name: str) -> Response:
        corpus = Corpus.objects.named(name)
        made = start_split(corpus, **read_body(request, Split))
        return accepted(request, made) if isinstance(made, Job) else Response(batch_details(corpus), 201)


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
        page: Any = self.paginate_queryset(dialogues.filter(**wanted).values(*_COLUMNS))
        return self.get_paginated_response(_with_turns(page))


class OneDialogue(APIView):
    @extend_schema(summary="Read a dialogue", responses=DialogueSerializer)
    def get(self, request: Request, name: str, source_id: str) -> Response:
        found: list[Any] = list(Corpus.objects.named(name).dialogues.filter(source_id=source_id).values(*_COLUMNS))
        if not found:
            raise NotFound(f"{name} has no dialogue {source_id!r}.")
        return Response(_with_turns(found)[0])


def _with_turns(dialogues: list[dict[str, Any]]) -> list[dict[str, Any]]:
    by_id: dict[int, Any] = {dialogue["id"]: dialogue | {"turns": []} for dialogue in dialogues}
    turns = Turn.objects.filter(dialogue__in=list(by_id)).order_by("dialogue_id", "index")
    for dialogue_id, index, speaker, text, is_tool in turns.values_list(
        "dialogue_id", "index", "speaker", "text", "is_tool"
    ):
        by_id[dialogue_id]["turns"].append({"index": index, "speaker": speaker, "text": text, "is_tool": is_tool})
    return list(by_id.values())
