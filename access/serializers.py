"""How every app's REST views read a body or a query. access/policy.py has the defaults that apply to all of them."""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from access.policy import PageQuery

_JSON_TYPES: list[tuple[type, set[type], str]] = [
    (serializers.CharField, {str}, "Give text, in quotes."),
    (serializers.BooleanField, {bool}, "Give true or false."),
    (serializers.IntegerField, {int, float}, "Give a whole number, without quotes."),
    (serializers.FloatField, {int, float}, "Give a number, without quotes."),
]


class Input(serializers.Serializer):
    """A body or a query. It refuses names that it doesn't know, since a misspelt option must not pass unnoticed."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            known = ", ".join(self.fields)
            raise serializers.ValidationError({unknown[0][:100]: [f"There is no such name. Choose from {known}."]})
        if isinstance(data, Mapping) and self.context.get("is_json"):
            mistyped = {name: [fault] for name, it in data.items() if (fault := _type_fault(self.fields[name], it))}
            if mistyped:
                raise serializers.ValidationError(mistyped)
        return super().to_internal_value(data)


def _type_fault(field: Any, value: Any) -> str | None:
    """DRF converts between JSON's types, and would take `false` for a threshold of 0."""
    if isinstance(field, serializers.ListField) and isinstance(value, list):
        return next(filter(None, (_type_fault(field.child, item) for item in value)), None)
    for kind, types, fault in _JSON_TYPES:
        if isinstance(field, kind) and value is not None and type(value) not in types:
            return fault
    return None


@extend_schema_field(OpenApiTypes.BINARY)
class Upload(serializers.FileField):
    """For a view with `parser_classes = [MultiPartParser]`."""


def read_body(request: Request, shape: type[Input], *, partial: bool = False) -> dict[str, Any]:
    is_json = not isinstance(request.data, QueryDict)
    return _valid(shape(data=request.data, partial=partial, context={"is_json": is_json}))


def read_query(request: Request, shape: type[Input]) -> dict[str, Any]:
    """Leaves `cursor` and `limit` to the paging, unless `shape` has them. A `ListField` takes a repeated name."""
    fields = shape().fields
    query = {
        name: values if isinstance(fields.get(name), serializers.ListField) else _only(name, values)
        for name, values in request.query_params.lists()
        if name in fields or name not in PageQuery().fields
    }
    return _valid(shape(data=query))


def _only(name: str, values: list[str]) -> str:
    if len(values) > 1:
        raise serializers.ValidationError({name[:100]: ["Give it only once."]})
    return values[0]


def _valid(given: Input) -> dict[str, Any]:
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
