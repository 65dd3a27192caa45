"""DRF's defaults: who may call, how bodies are read, and how errors are told.

DRF loads these while it defines its own views, so this module must not import `rest_framework.views`.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import BasePagination
from rest_framework.parsers import BaseParser
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from access.actions import use_token
from access.models import Token
from core.errors import NotFound, Refusal

USUAL_ROWS, MOST_ROWS = 1000, 10_000
LARGEST_ID = 2**63 - 1


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise exceptions.NotAuthenticated(
                "Send the header 'Authorization: Bearer TOKEN'. Make a token on the admin's page of API tokens."
            )
        if token := use_token(secret.strip()):
            return token.user, token
        raise exceptions.AuthenticationFailed("This token is unknown or revoked, or its account is deactivated.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def may_change(request: Request) -> bool:
    """Also whether it may see join links and personal data. A read-only token has a reader's rights."""
    return isinstance(request.auth, Token) and request.auth.can_change


class ResearchersOnly(BasePermission):
    message = "This needs a researcher's token that is not read-only."

    def has_permission(self, request: Request, view: Any) -> bool:
        return may_change(request)


class ReadersMayRead(ResearchersOnly):
    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, Token) and (request.method in SAFE_METHODS or may_change(request))


class JsonBody(BaseParser):
    """Refuses what a database can't store: NaN and lone surrogates."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if len(body := stream.read(limit + 1)) > limit:
            raise Refusal(f"A JSON body may have at most {limit:,} bytes.")
        try:
            return msgspec.json.decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Refusal(f"The body can't be read: {error}") from error


class AlwaysJson(DefaultContentNegotiation):
    """Ignores Accept and ?format=, so that a request for a file gets its errors in JSON too."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


def error_reply(error: Exception, context: dict[str, Any]) -> Response | None:
    """Each error is {"detail": a sentence}, and one about fields also has {"fields": {name: message}}."""
    match error:
        case NotFound() | Http404():
            return Response({"detail": str(error) or "Not found."}, 404)
        case Refusal() | SuspiciousOperation():
            return Response({"detail": str(error)}, 400)
        case PermissionDenied():
            return Response({"detail": ResearchersOnly.message}, 403)
        case exceptions.ValidationError():
            faults = dict(_faults(error.detail))
            detail = " ".join(f"{name}: {message}" if name else message for name, message in faults.items())
            return Response({"detail": detail, "fields": {name: it for name, it in faults.items() if name}}, 400)
        case exceptions.APIException():
            challenge = {"WWW-Authenticate": "Bearer"} if error.status_code == 401 else {}
            return Response({"detail": str(error.detail)}, error.status_code, headers=challenge)
    return None


def _faults(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, list) and all(isinstance(message, str) for message in detail):
        yield path, " ".join(detail)
    elif isinstance(detail, Mapping | list):
        for key, inner in detail.items() if isinstance(detail, Mapping) else enumerate(detail):
            yield from _faults(inner, path if key == "non_field_errors" else f"{path}.{key}".lstrip("."))
    else:
        yield path, str(detail)


class PageQuery(serializers.Serializer):
    cursor = serializers.IntegerField(
        min_value=0, max_value=LARGEST_ID, default=0, help_text="Start after the row with this id. `next` sets it."
    )
    limit = serializers.IntegerField(min_value=1, max_value=MOST_ROWS, default=USUAL_ROWS, help_text="Rows per page.")


class CursorPages(BasePagination):
    """Oldest first. The rows are model instances, or dicts from `values("id", …)`."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        asked = PageQuery(data=request.query_params.dict())
        asked.is_valid(raise_exception=True)
        limit = asked.validated_data["limit"]
        rows = list(queryset.filter(pk__gt=asked.validated_data["cursor"]).order_by("pk")[: limit + 1])
        self.next = None
        if len(rows) > limit:
            last = rows[limit - 1]
            cursor = last["id"] if isinstance(last, dict) else last.pk
            self.next = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        next_page = {"type": "string", "nullable": True, "description": "The next page's URL, or null on the last."}
        return {"type": "object", "required": ["next", "results"], "properties": {"next": next_page, "results": schema}}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        fields: Any = PageQuery().fields
        return [
            {
                "name": name,
                "in": "query",
                "description": it.help_text,
                "schema": {"type": "integer", "minimum": it.min_value, "maximum": it.max_value, "default": it.default},
            }
            for name, it in fields.items()
        ]
