"""The API's root, its OpenAPI schema and the page that shows it."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.urls import resolve, reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.pages import admin_page, render_page
from access.policy import may_change

PREFIX = "/api/v1/"


@cache
def openapi() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator

    return SchemaGenerator().get_schema(public=True)


@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    """Needs no token, since it describes the program and none of its data."""
    return JsonResponse(openapi())


@admin_page
def reference(request: HttpRequest) -> HttpResponse:
    return render_page(request, "access/reference.html", "API reference")


class RootSerializer(serializers.Serializer):
    user = serializers.CharField(help_text="The token's owner.")
    may_change = serializers.BooleanField(help_text="False for a read-only token, and for a reader's.")
    lists = serializers.DictField(
        child=serializers.CharField(), help_text="The URL of each list that this token may read."
    )
    schema = serializers.CharField()
    reference = serializers.CharField()


class Root(APIView):
    @extend_schema(
        summary="See what there is, and whose token this is",
        operation_id="root",
        tags=["Start"],
        responses=RootSerializer,
    )
    def get(self, request: Request) -> Response:
        url = request.build_absolute_uri
        paths = [path.removeprefix(PREFIX) for path, methods in openapi()["paths"].items() if "get" in methods]
        lists = [path for path in paths if path.count("/") == 1 and _may_read(request, PREFIX + path)]
        return Response(
            {
                "user": request.user.get_username(),
                "may_change": may_change(request),
                "lists": {path.rstrip("/"): url(request.path + path) for path in lists},
                "schema": url(reverse("access:schema")),
                "reference": url(reverse("access:reference")),
            }
        )


def _may_read(request: Request, path: str) -> bool:
    view = resolve(path).func.view_class()  # type: ignore[attr-defined]
    return all(permission.has_permission(request, view) for permission in view.get_permissions())


@csrf_exempt  # it changes nothing
def unknown(request: HttpRequest) -> HttpResponse:
    if not request.path.endswith("/"):
        # Django's own 301 would make clients repeat a POST as a GET.
        return HttpResponsePermanentRedirect(request.get_full_path(force_append_slash=True), preserve_request=True)
    return JsonResponse(
        {"detail": f"There is no such endpoint. GET {reverse('access:api_root')} lists what there is."}, status=404
    )
