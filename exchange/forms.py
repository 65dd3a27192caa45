from typing import Any

from django import forms

from agreement.queries.labels import DEFAULT_THRESHOLD
from core.errors import Refusal
from core.fields import NAME_LENGTH, check_name
from exchange import limits
from exchange.actions.releases import LICENSE_HELP, LICENSE_PATTERN
from exchange.exports import ON_REQUEST, THRESHOLD_HELP
from exchange.files import TOO_LARGE
from exchange.records import OPTION_HELP, OPTION_LENGTH
from exchange.sources import DATA_SUFFIXES
from taxonomy.models import Version


def _option(name: str, label: str, **attrs: str) -> forms.CharField:
    widget = forms.TextInput(attrs)
    return forms.CharField(
        label=label, help_text=OPTION_HELP[name], required=False, max_length=OPTION_LENGTH, widget=widget
    )


class OptionsForm(forms.Form):
    name = forms.CharField(
        label="Corpus name",
        help_text=OPTION_HELP["name"],
        max_length=NAME_LENGTH,
        widget=forms.TextInput({"list": "corpora"}),
    )
    taxonomy = forms.ChoiceField(label="Taxonomy of the labels", required=False)
    only = _option("only", "Only these paths")
    encoding = _option("encoding", "Encoding", list="encodings", placeholder="utf-8")
    round = _option("round", "Round name")
    sheet = _option("sheet", "Sheet")
    label_columns = _option("label_columns", "Annotators' columns")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        versions = [(str(version), str(version)) for version in Version.objects.published().defer("content")]
        self.fields["taxonomy"].choices = [("", "As the file says, or breakdown (NB, PB, B)"), *versions]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        return _checked(self.cleaned_data["name"], "corpus")

    def clean_round(self) -> str:
        return self.cleaned_data["round"] and _checked(self.cleaned_data["round"], "round")

    def in_page_words(self, message: str) -> str:
        """Refusals name the command's options, which are fields here."""
        for name, field in self.fields.items():
            message = message.replace(f"(--{name})", f"(under “{field.label}”)")
        return message.partition(" with --only '")[0].removesuffix(".") + "."

    @property
    def rare_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("only", "encoding", "round", "sheet", "label_columns")]

    @property
    def has_rare_values(self) -> bool:
        return any(field.value() for field in self.rare_fields)


class UploadForm(OptionsForm):
    file = forms.FileField(
        label="File or zip",
        widget=forms.FileInput(
            {
                "accept": ",".join((*DATA_SUFFIXES, ".txt", ".zip")),
                "data-most-bytes": limits.UPLOAD_BYTES,
                "data-too-large": TOO_LARGE,
            }
        ),
    )


class ThresholdForm(forms.Form):
    threshold = forms.FloatField(
        label="Threshold for the breakdown majority", help_text=THRESHOLD_HELP, min_value=0, max_value=1,
        required=False, initial=DEFAULT_THRESHOLD,
    )  # fmt: skip

    def clean_threshold(self) -> float:
        given = self.cleaned_data["threshold"]
        return DEFAULT_THRESHOLD if given is None else given


class ReleaseForm(ThresholdForm):
    license = forms.RegexField(LICENSE_PATTERN, label="Licence", help_text=LICENSE_HELP, required=False, strip=True)


class ExportForm(ThresholdForm):
    include = forms.MultipleChoiceField(
        label="Also include", required=False, widget=forms.CheckboxSelectMultiple,
        choices=[(status, f"{status.capitalize()} judgements") for status in ON_REQUEST],
        help_text="They come with their status, and never count towards a distribution or a majority.",
    )  # fmt: skip


def _checked(name: str, what: str) -> str:
    try:
        return check_name(name, what)
    except Refusal as refusal:
        raise forms.ValidationError(str(refusal)) from refusal
