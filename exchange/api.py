"""Imports, exports and releases over REST."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import may_change
from access.serializers import read_body, read_query
from annotation.models import Round
from corpus.models import Corpus
from exchange.actions.exports import FORMATS
from exchange.actions.imports import checked_options, queue_import
from exchange.actions.releases import public_export, queue_release
from exchange.exports import Audience, Export
from exchange.files import keep_upload
from exchange.queries import other_fields
from exchange.responses import bundle_response, export_response
from exchange.serializers import CorpusExportQuery, NewImport, NewRelease, ReleaseFields, RoundExportQuery
from jobs.api import ACCEPTED, accepted

_TAGS = ["Imports and exports"]
_FILES = {
    (200, kind.content_type.partition(";")[0]): OpenApiResponse(OpenApiTypes.BINARY, "The file, streamed.")
    for kind in FORMATS.values()
}


class Imports(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Import a file", tags=_TAGS, request=NewImport, responses={202: ACCEPTED})
    def post(self, request: Request) -> Response:
        """All or nothing. The job's `result` has `corpus`, `round`, `dialogues`, `judgements` and `message`.

        A file that is refused makes the job fail, with the place and the cause as its `error`.
        """
        options = read_body(request, NewImport)
        file, preview = options.pop("file"), options.pop("preview")
        checked_options(**options)
        return accepted(request, queue_import(keep_upload(file), options, preview=preview))


class RoundExport(APIView):
    @extend_schema(summary="Export a round", tags=_TAGS, parameters=[RoundExportQuery], responses=_FILES)
    def get(self, request: Request, name: str) -> HttpResponseBase:
        """Every annotator's answer, the distribution and the majority label, from one view of the round.

        An error-category round comes with the votes of the breakdown round that its turns came from.
        A reader's token gets pseudonyms, and neither the discussions nor a file's fields about its annotators.
        """
        query = read_query(request, RoundExportQuery)
        format = query.pop("format")
        export = Export.of_round(Round.objects.named(name), audience=Audience.of(may_change(request)), **query)
        return export_response(request, export, format)


class CorpusExport(APIView):
    @extend_schema(
        summary="Export a corpus's dialogues",
        tags=_TAGS,
        parameters=[CorpusExportQuery],
        responses=_FILES,
    )
    def get(self, request: Request, name: str) -> HttpResponseBase:
        export = Export(Corpus.objects.named(name), audience=Audience.of(may_change(request)))
        return export_response(request, export, read_query(request, CorpusExportQuery)["format"])


class Release(APIView):
    @extend_schema(summary="Make a release bundle", tags=_TAGS, request=NewRelease, responses={202: ACCEPTED})
    def post(self, request: Request, name: str) -> Response:
        """The round must be closed. When the job is done, GET the same address."""
        return accepted(request, queue_release(Round.objects.named(name), **read_body(request, NewRelease)))

    @extend_schema(
        summary="Download the newest release bundle",
        tags=_TAGS,
        responses={(200, "application/zip"): OpenApiResponse(OpenApiTypes.BINARY, "The release's folder, zipped.")},
    )
    def get(self, request: Request, name: str) -> HttpResponseBase:
        return bundle_response(request, Round.objects.named(name))


class OtherFields(APIView):
    @extend_schema(summary="List the other fields that a release can publish", tags=_TAGS, responses=ReleaseFields)
    def get(self, request: Request, name: str) -> Response:
        return Response({"fields": other_fields(public_export(Round.objects.named(name)))})
