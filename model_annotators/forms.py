from typing import Any

from django import forms

from chat.models import System
from model_annotators.models import RUN_SETTINGS, ModelAnnotator


class RunForm(forms.Form):
    """For a new model, or for `annotator` to go on."""

    system = forms.ModelChoiceField(
        System.objects.all(), empty_label=None, help_text="Its model and parameters are used, but not its own prompt."
    )
    retry_failed = forms.BooleanField(required=False, label="Ask again about the turns that got no label")

    def __init__(self, *args: Any, annotator: ModelAnnotator | None, **options: Any) -> None:
        super().__init__(*args, **options)
        widgets: Any = {"instructions": forms.Textarea({"rows": 4})}
        self.fields |= forms.fields_for_model(ModelAnnotator, ["name", *RUN_SETTINGS], widgets=widgets)
        self.order_fields(["system", "name", *RUN_SETTINGS])
        self.fields["name"].required = False
        self.fields["name"].widget.attrs["placeholder"] = "The system's name"
        if not (annotator and annotator.failed):
            del self.fields["retry_failed"]
        if annotator:
            fixed = ["instructions", *["whole_corpus"] * annotator.whole_corpus] if annotator.labelled else []
            for name in ("name", *fixed):
                self.fields[name].disabled = True


class ImportForm(forms.Form):
    file = forms.FileField(help_text="A table with the columns dialogue, turn and label, and reason if it has one.")
    name = forms.CharField(help_text="For this model with its prompt.")
    model = forms.CharField(required=False, max_length=200, help_text="Which model made them, for the record.")
    encoding = forms.CharField(required=False, max_length=40, help_text="Only if it is not UTF-8.")
