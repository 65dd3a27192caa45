"""Taxonomies and their versions. The replies have the keys of `hatan taxonomy … --json`."""

from typing import Any

from django.db.models import Prefetch
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.serializers import read_body, read_query
from core.errors import Refusal
from taxonomy import actions, files
from taxonomy.changes import compare
from taxonomy.manual import manual_document, manual_markdown
from taxonomy.models import Taxonomy, Version
from taxonomy.queries import manual_language, named_draft, named_version
from taxonomy.serializers import (
    ChangesQuery,
    EditSerializer,
    ManualQuery,
    Publication,
    TaxonomyFile,
    TaxonomySerializer,
    VersionChangesSerializer,
    VersionSerializer,
)

of_a_version = extend_schema(
    parameters=[
        OpenApiParameter(
            "name", location="path", description="`bu` is the latest version, `bu@1` the first, and `bu@draft` a draft."
        )
    ]
)


class Taxonomies(GenericAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="List taxonomies and their versions", responses=TaxonomySerializer(many=True))
    def get(self, request: Request) -> Response:
        versions = Prefetch("versions", Version.objects.select_related("parent__taxonomy").order_by("id"))
        page: Any = self.paginate_queryset(Taxonomy.objects.prefetch_related(versions))
        return self.get_paginated_response(TaxonomySerializer(page, many=True).data)

    @extend_schema(
        summary="Import a file as a draft, or publish it",
        request=TaxonomyFile,
        responses={201: VersionSerializer},
    )
    def post(self, request: Request) -> Response:
        given = read_body(request, TaxonomyFile)
        file = given.pop("file")
        version = actions.import_file(file.read(files.MAX_FILE_BYTES + 1), file.name, **given)
        return Response(VersionSerializer(version).data, 201)


@of_a_version
class OneVersion(APIView):
    @extend_schema(summary="Read a version", responses=VersionSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(VersionSerializer(named_version(name)).data)

    @extend_schema(summary="Discard a draft", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        actions.discard_draft(named_version(name))
        return Response(status=204)


@of_a_version
class Publish(APIView):
    @extend_schema(summary="Publish a draft", request=Publication, responses=VersionSerializer)
    def post(self, request: Request, name: str) -> Response:
        version = actions.publish_version(named_draft(name), read_body(request, Publication).get("note", ""))
        return Response(VersionSerializer(version).data)


@of_a_version
class Undo(APIView):
    @extend_schema(summary="Undo a draft's last change", request=None, responses=EditSerializer)
    def post(self, request: Request, name: str) -> Response:
        return Response(EditSerializer(actions.undo(named_draft(name))).data)


@of_a_version
class Redo(APIView):
    @extend_schema(summary="Make again the change that was undone last", request=None, responses=EditSerializer)
    def post(self, request: Request, name: str) -> Response:
        return Response(EditSerializer(actions.undo(named_draft(name), redo=True)).data)


@of_a_version
class File(APIView):
    @extend_schema(summary="Download a version's file", responses={(200, "application/yaml"): OpenApiTypes.OBJECT})
    def get(self, request: Request, name: str) -> HttpResponse:
        version = named_version(name)
        disposition = content_disposition_header(as_attachment=True, filename=files.file_name(version))
        return HttpResponse(
            files.dump_version(version), "application/yaml", headers={"Content-Disposition": disposition}
        )


@of_a_version
class Manual(APIView):
    @extend_schema(
        summary="Download a version's manual",
        parameters=[ManualQuery],
        responses={(200, "text/markdown"): OpenApiTypes.STR, (200, "text/html"): OpenApiTypes.STR},
    )
    def get(self, request: Request, name: str) -> HttpResponse:
        version, query = named_version(name), read_query(request, ManualQuery)
        write = manual_document if query["format"] == "html" else manual_markdown
        manual = write(version, manual_language(version, query.get("language")))
        return HttpResponse(manual, f"text/{query['format']}; charset=utf-8")


@of_a_version
class Changes(APIView):
    @extend_schema(
        summary="List the changes since another version", parameters=[ChangesQuery], responses=VersionChangesSerializer
    )
    def get(self, request: Request, name: str) -> Response:
        version, query = named_version(name), read_query(request, ChangesQuery)
        if not (old := named_version(query["since"]) if "since" in query else version.parent):
            raise Refusal(f"{version} is based on no other version. Name one to compare with as `since`.")
        return Response(VersionChangesSerializer(compare(old, version)).data)
