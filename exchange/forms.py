import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from agreement.queries.labels import DEFAULT_THRESHOLD
from core.errors import Refusal
from core.fields import NAME_LENGTH, check_name
from exchange import limits
from exchange.actions.releases import license_id
from exchange.exports import ON_REQUEST, THRESHOLD_HELP
from exchange.files import TOO_LARGE
from exchange.formats.reading import parse_speakers
from exchange.mapping import FieldMap
from exchange.options import OPTION_LENGTH, OPTIONS, TEXT_OPTIONS, reworded
from exchange.sources import DATA_SUFFIXES
from exchange.words import is_personal
from taxonomy.models import Version


def _option(name: str, **attrs: str) -> forms.CharField:
    option = OPTIONS[name]
    return forms.CharField(
        label=option.label,
        help_text=option.help,
        required=False,
        max_length=OPTION_LENGTH,
        widget=forms.TextInput(attrs),
    )


class MapField(forms.CharField):
    """One entry on each line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        entries = [line.strip() for line in super().clean(value).splitlines() if line.strip()]
        with _as_form_error():
            return FieldMap(entries).entries


class OptionsForm(forms.Form):
    name = forms.CharField(
        label=OPTIONS["name"].label,
        help_text=OPTIONS["name"].help,
        max_length=NAME_LENGTH,
        widget=forms.TextInput({"list": "corpora"}),
    )
    taxonomy = forms.ChoiceField(label=OPTIONS["taxonomy"].label, required=False)
    encoding = _option("encoding", list="encodings", placeholder="utf-8")
    map = MapField(
        label=OPTIONS["map"].label, help_text=OPTIONS["map"].help.replace("one entry", "one line"), required=False,
        max_length=20 * OPTION_LENGTH, widget=forms.Textarea({"rows": 3}),
    )  # fmt: skip

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= {name: _option(name) for name in TEXT_OPTIONS if name not in self.fields}
        versions = [(str(version), str(version)) for version in Version.objects.published().defer("content")]
        self.fields["taxonomy"].choices = [("", "As the file says, or breakdown (NB, PB, B)"), *versions]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        with _as_form_error():
            return check_name(self.cleaned_data["name"], "corpus")

    def clean_round(self) -> str:
        with _as_form_error():
            return self.cleaned_data["round"] and check_name(self.cleaned_data["round"], "round")

    def clean_speakers(self) -> str:
        with _as_form_error():
            parse_speakers(self.cleaned_data["speakers"])
        return self.cleaned_data["speakers"]

    @property
    def rare_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in OPTIONS if name not in ("name", "taxonomy")]

    @property
    def has_rare_values(self) -> bool:
        """The preview's table of fields shows the map, so that alone unfolds nothing."""
        return any(field.errors or (field.value() and field.name != "map") for field in self.rare_fields)


class UploadForm(OptionsForm):
    file = forms.FileField(
        label="File or zip",
        widget=forms.FileInput(
            {
                "accept": ",".join((*DATA_SUFFIXES, ".txt", ".zip", ".gz")),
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
    license = forms.CharField(label="Licence", help_text="Such as CC BY 4.0 or MIT.", required=False, max_length=200)
    published = forms.MultipleChoiceField(
        label="Other fields to publish", required=False, widget=forms.CheckboxSelectMultiple,
        help_text="The imported files had these. Each is left out unless you tick it.",
    )  # fmt: skip

    def __init__(self, *args: Any, offered: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.auto_id = "release_%s"
        choices = [(name, name + " (may be personal)" * is_personal(name)) for name in offered]
        self.fields["published"].choices = choices  # type: ignore[attr-defined]

    def clean_license(self) -> str:
        with _as_form_error():
            return license_id(self.cleaned_data["license"])


class ExportForm(ThresholdForm):
    include = forms.MultipleChoiceField(
        label="Also include", required=False, widget=forms.CheckboxSelectMultiple,
        choices=[(status, f"{status.capitalize()} judgements") for status in ON_REQUEST],
        help_text="They come with their status, and never count towards a distribution or a majority.",
    )  # fmt: skip


def in_page_words(message: str) -> str:
    return reworded(message, lambda name: f"under “{OPTIONS[name].label}”")


@contextmanager
def _as_form_error() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise forms.ValidationError(re.sub(r" \(--\w+\)", "", str(refusal))) from refusal
