"""What the OpenAPI schema says of every endpoint, so that no view has to."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers

from access.policy import ReadersMayRead
from access.serializers import Input


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="The cause, in a sentence.")

    def get_fields(self) -> dict[str, Any]:
        # Not an attribute, since a serializer has its own `fields`.
        by_name = serializers.DictField(child=serializers.CharField(), required=False, help_text="Faults by field.")
        return super().get_fields() | {"fields": by_name}


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "access.policy.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From the page of API tokens, or `hatan token`."}


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        return [tag.capitalize() for tag in super().get_tags()]

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        errors = {"400": "Refused. `detail` says why.", "401": "No valid token."}
        if self.method != "GET" or not all(isinstance(it, ReadersMayRead) for it in self.view.get_permissions()):
            errors["403"] = "The token is read-only, or its owner's role may not do this."
        errors["404"] = "Something that the request names doesn't exist."
        if self.method in ("POST", "PUT", "PATCH"):
            errors["415"] = "The body has another content type."
        described = {
            code: self._get_response_for_code(OpenApiResponse(ErrorSerializer, text), code, direction=direction)
            for code, text in errors.items()
        }
        return dict(sorted((described | super()._get_response_bodies(direction)).items()))

    def _map_serializer_field(self, field: Any, direction: Any, bypass_extensions: bool = False) -> Any:
        mapped = super()._map_serializer_field(field, direction, bypass_extensions)
        if isinstance(field, serializers.DecimalField) and direction == "request":
            as_text = {key: mapped.pop(key) for key in ("type", "format", "pattern", "nullable") if key in mapped}
            return mapped | {"anyOf": [as_text, {"type": "number"}]}
        return mapped

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        mapped = super()._map_basic_serializer(serializer, direction)
        return mapped | {"additionalProperties": False} if isinstance(serializer, Input) else mapped
