from typing import Any

from django import forms

from crowd.actions import links, postings
from crowd.actions.workers import DECISIONS, REASON_LENGTH
from crowd.models import Entrance, Posting
from crowd.queries.codes import MOST_CHARACTERS
from crowd.queries.workers import Status


def _money(label: str, help_text: str = "") -> forms.DecimalField:
    return forms.DecimalField(label=label, help_text=help_text, min_value=0, max_digits=9, decimal_places=2)


def _text(rows: int, required: bool = False, **options: Any) -> forms.CharField:
    return forms.CharField(widget=forms.Textarea({"rows": rows}), required=required, **options)


class EntranceForm(forms.Form):
    """Shows the options that this kind of link has."""

    group = forms.CharField(max_length=100, help_text="Reports can compare groups. Those already in keep theirs.")
    asks_id = forms.BooleanField(
        required=False,
        label="Ask for the worker's id on their platform",
        help_text="Without an id, a worker is known only by their browser, and other rounds can't bar them.",
    )
    completion_code = forms.CharField(
        required=False,
        max_length=100,
        help_text="One code for everyone. Leave it empty to give each worker their own, which can't be passed around.",
    )
    screen_out_code = forms.CharField(
        required=False, max_length=100, label="Screen-out code", help_text="For those who fail the test or are barred."
    )
    no_consent_code = forms.CharField(
        required=False, max_length=100, label="No-consent code", help_text="For those who decline."
    )
    is_signed = forms.BooleanField(
        required=False,
        label="Let in only arrivals that Prolific signed",
        help_text="Switch on the secure external URL in the study too, or nobody gets in.",
    )
    study_id = forms.CharField(required=False, max_length=64, help_text="Optional. Turns away other studies' workers.")

    def __init__(self, kind: str, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields = {name: self.fields[name] for name in links.OPTIONS[kind]}
        if kind == Entrance.Kind.PROLIFIC:
            self.fields[
                "completion_code"
            ].help_text = (
                "Paste the study's codes from Prolific. Any that you leave empty is made up, for you to enter there."
            )


class InvitationForm(forms.Form):
    names = _text(6, required=True, help_text="One to a line. Each gets a personal link, which you send them yourself.")
    group = forms.CharField(max_length=100, initial=links.GROUPS[Entrance.Kind.INVITATION])


class TextsForm(forms.Form):
    consent_text = _text(
        7,
        max_length=postings.TEXT_LENGTH,
        help_text="Markdown. Each worker's answer is recorded with this text and the time. Leave it empty to ask none.",
    )
    instructions = _text(4, max_length=postings.TEXT_LENGTH, help_text="Markdown, shown before the work.")


class QuestionForm(forms.Form):
    text = forms.CharField(required=False, label="Question about the worker")
    choices = _text(3, help_text="One to a line. With none, workers type their answer.")
    optional = forms.BooleanField(required=False, label="May be left unanswered")


QuestionForms = forms.formset_factory(QuestionForm, extra=1, max_num=postings.MOST_QUESTIONS)


class PayForm(forms.Form):
    currency = forms.ChoiceField(choices=Posting.Currency)
    reward = _money("Reward for finishing", "In whole units: 1.50 is £1.50. On Prolific, the study's reward.")
    bonus_per_dialogue = _money("Bonus per dialogue", "Checks and surplus work count. Practice and tests don't.")
    dialogues_in_reward = forms.IntegerField(
        min_value=0,
        max_value=1_000_000,
        label="Dialogues covered by the reward",
        help_text="The bonus starts after so many.",
    )


class PeopleFilter(forms.Form):
    search = forms.CharField(required=False, max_length=200)
    status = forms.ChoiceField(required=False, choices=[("", "Any status"), *Status.choices])
    group = forms.CharField(required=False, max_length=100)
    flagged = forms.BooleanField(required=False)


class DecisionForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in (*DECISIONS, "regroup")])
    reason = forms.CharField(required=False, max_length=REASON_LENGTH)
    group = forms.CharField(required=False, max_length=100)


class WorkerForm(forms.Form):
    group = forms.CharField(required=False, max_length=100)
    extra_bonus = _money("Extra bonus", "Their total, on top of what the rates give.")


class CodesForm(forms.Form):
    pasted = _text(
        8,
        required=True,
        strip=False,
        max_length=MOST_CHARACTERS,
        label="Codes that workers handed in",
        help_text="One to a line, or whole rows from the platform's spreadsheet. Case, width and spacing don't matter.",
    )
