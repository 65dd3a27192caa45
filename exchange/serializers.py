"""What the REST API takes."""

from typing import Any

from rest_framework import serializers

from access.serializers import Input, Upload
from agreement.queries.labels import DEFAULT_THRESHOLD
from core.fields import NAME_LENGTH
from exchange.actions.exports import FORMATS
from exchange.actions.releases import FIELDS_HELP, LICENSE_HELP
from exchange.exports import ON_REQUEST, THRESHOLD_HELP
from exchange.options import OPTION_LENGTH, OPTIONS, TEXT_OPTIONS
from exchange.sources import KINDS


class NewImport(Input):
    file = Upload(help_text=f"{KINDS} The ending of its name tells which it is.")
    name = serializers.CharField(max_length=NAME_LENGTH, help_text=OPTIONS["name"].help)
    preview = serializers.BooleanField(default=False, help_text="Check the file and store nothing.")

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name in TEXT_OPTIONS:
            fields[name] = _text(required=False, help_text=OPTIONS[name].help)
        fields["map"] = serializers.ListField(
            child=_text(), required=False, max_length=200, help_text=OPTIONS["map"].help
        )
        return fields


def _text(**more: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, max_length=OPTION_LENGTH, **more)


class CorpusExportQuery(Input):
    format = serializers.ChoiceField(list(FORMATS), default="jsonl")


class _Threshold(Input):
    threshold = serializers.FloatField(min_value=0, max_value=1, default=DEFAULT_THRESHOLD, help_text=THRESHOLD_HELP)


class NewRelease(_Threshold):
    license = _text(default=None, allow_null=True, help_text=LICENSE_HELP)
    fields = serializers.ListField(child=_text(), default=[], max_length=900, help_text=FIELDS_HELP)  # type: ignore[assignment]


class ReleaseFields(serializers.Serializer):
    fields = serializers.ListField(child=serializers.CharField(), help_text="Such as `dialogue.reward`.")  # type: ignore[assignment]


class RoundExportQuery(CorpusExportQuery, _Threshold):
    include = serializers.ListField(
        child=serializers.ChoiceField(ON_REQUEST), required=False, help_text="Judgements besides the counted ones."
    )
