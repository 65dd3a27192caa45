"""What the REST API takes."""

from rest_framework import serializers

from access.serializers import Input, Upload
from agreement.queries.labels import DEFAULT_THRESHOLD
from core.fields import NAME_LENGTH
from exchange.actions.exports import FORMATS
from exchange.actions.releases import LICENSE_HELP, LICENSE_PATTERN
from exchange.exports import ON_REQUEST, THRESHOLD_HELP
from exchange.records import OPTION_HELP, OPTION_LENGTH
from exchange.sources import KINDS


def _option(name: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=OPTION_LENGTH, help_text=OPTION_HELP[name]
    )


class NewImport(Input):
    file = Upload(help_text=f"{KINDS} The ending of its name tells which it is.")
    name = serializers.CharField(max_length=NAME_LENGTH, help_text=OPTION_HELP["name"])
    round = _option("round")
    taxonomy = _option("taxonomy")
    only = _option("only")
    encoding = _option("encoding")
    sheet = _option("sheet")
    label_columns = _option("label_columns")
    preview = serializers.BooleanField(default=False, help_text="Check the file and store nothing.")


class CorpusExportQuery(Input):
    format = serializers.ChoiceField(list(FORMATS), default="jsonl")


class _Threshold(Input):
    threshold = serializers.FloatField(min_value=0, max_value=1, default=DEFAULT_THRESHOLD, help_text=THRESHOLD_HELP)


class NewRelease(_Threshold):
    license = serializers.RegexField(LICENSE_PATTERN, default="", allow_blank=True, help_text=LICENSE_HELP)


class RoundExportQuery(CorpusExportQuery, _Threshold):
    include = serializers.ListField(
        child=serializers.ChoiceField(ON_REQUEST), required=False, help_text="Judgements besides the counted ones."
    )
