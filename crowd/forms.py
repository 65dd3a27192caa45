from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import Model
from django.http import QueryDict

from access.policy import LARGEST_ID
from crowd.actions import links, postings
from crowd.actions.workers import DECISIONS, REASON_LENGTH
from crowd.models import Link
from crowd.queries.codes import MOST_CHARACTERS
from crowd.queries.workers import Status


def _text(rows: int, required: bool = False, **options: Any) -> forms.CharField:
    return forms.CharField(widget=forms.Textarea({"rows": rows}), required=required, **options)


class FieldsForm(forms.Form):
    """Some of a model's fields. Unlike a ModelForm it leaves the row alone, for an action to change."""

    def __init__(self, row: Model, names: Sequence[str], data: QueryDict | None) -> None:
        super().__init__(data, initial=vars(row))
        self.fields = forms.fields_for_model(type(row), names)
        for field in self.fields.values():
            field.show_hidden_initial = True
            if isinstance(field.widget, forms.Textarea):
                field.widget.attrs["rows"] = 6

    @property
    def changes(self) -> dict[str, Any]:
        """Only what was changed on the page, so that a save doesn't undo what a colleague saved meanwhile."""
        return {name: self.cleaned_data[name] for name in self.changed_data}


class InvitationForm(forms.Form):
    names = _text(6, required=True, help_text="One to a line. Each gets a personal link, which you send them yourself.")
    group = forms.CharField(max_length=100, initial=links.GROUPS[Link.Kind.INVITATION])


class QuestionForm(forms.Form):
    text = forms.CharField(required=False, label="Question about the worker")
    choices = _text(3, help_text="One to a line. With none, workers type their answer.")
    optional = forms.BooleanField(required=False, label="May be left unanswered")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True


QuestionForms = forms.formset_factory(QuestionForm, extra=1, max_num=postings.MOST_QUESTIONS)


class PeopleFilter(forms.Form):
    search = forms.CharField(required=False, max_length=200)
    status = forms.ChoiceField(required=False, choices=[("", "Any status"), *Status.choices])
    group = forms.CharField(required=False, max_length=100)
    flagged = forms.BooleanField(required=False)


class DecisionForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in (*DECISIONS, "regroup")])
    reason = forms.CharField(required=False, max_length=REASON_LENGTH)
    group = forms.CharField(required=False, max_length=100)


class CodesForm(forms.Form):
    pasted = _text(
        8,
        required=True,
        strip=False,
        max_length=MOST_CHARACTERS,
        label="Codes that workers handed in",
        help_text="One to a line, or whole rows from the platform's spreadsheet. Case, width and spacing don't matter.",
    )


class ListQuery(forms.Form):
    """Names a batch, an approval list, or what is due to an account."""

    batch = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    link = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    study = forms.CharField(required=False, max_length=64)
    approvals = forms.BooleanField(required=False)
