"""The forms that make and change a round. They only read values: studio/actions.py holds the rules."""

from collections.abc import Sequence
from typing import Any, cast

from django import forms
from django.conf import settings
from django.db.models import Field, Model, Q
from django.db.models.fields.json import KeyTransform

from agreement.queries.labels import HALF, RULES
from annotation.models import Round
from core.fields import NAME_LENGTH
from corpus.models import Batch, Corpus
from studio.queries import CHANGEABLE, barred_rounds, first_name, is_under_way
from studio.selections import HELP, judge_names
from taxonomy.models import BREAKDOWN, Version

USUAL_ANNOTATORS = 5
# For each aim: its caption, and the values that the form takes on when it is chosen.
AIMS: dict[str, tuple[str, dict[str, Any]]] = {
    "explore": (
        "Find out what goes wrong: a sample that you can label alone, with a note on each breakdown",
        {"annotators": 1, "overlap": "", "fixed_panel": False, "stop_early": "", "sample": 100, "notes": "required"},
    ),
    "measure": (
        "Measure systems: many dialogues with one worker each, and a full panel on a fifth of them",
        {"annotators": 3, "overlap": 0.2, "fixed_panel": False, "stop_early": "", "sample": 300, "notes": "optional"},
    ),
    "test": (
        "Test a taxonomy: a small sample, all of it labelled by a full panel",
        {"annotators": USUAL_ANNOTATORS, "overlap": "", "stop_early": "", "sample": 50, "notes": "optional"},
    ),
    "build": (
        "Build a corpus: every dialogue, with a full panel",
        {"annotators": USUAL_ANNOTATORS, "overlap": "", "sample": "", "notes": "optional"},
    ),
}


def model_fields(model: type[Model], names: Sequence[str]) -> dict[str, Any]:
    """As a ModelForm would have them, with the model's limits, for a form that saves no row itself."""
    fields: dict[str, Any] = forms.fields_for_model(model, names)
    for name, field in fields.items():
        field.validators += cast(Field, model._meta.get_field(name)).validators
    return fields


class RoundRulesForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="Commands and the API use it. Workers don't see it.")
    language = forms.ChoiceField(label="Language of the worker page", choices=settings.LANGUAGES)
    barred = forms.TypedMultipleChoiceField(
        label="Keep out the workers of", required=False, coerce=int, widget=forms.CheckboxSelectMultiple,
        help_text="Nobody can then work in both rounds.",
    )  # fmt: skip

    def __init__(self, data: Any, initial: dict[str, Any], own_id: int = 0) -> None:
        barred = [round.pk for round in initial.get("barred", [])]
        super().__init__(data, initial={"annotators": USUAL_ANNOTATORS} | initial | {"barred": barred})
        self.fields |= model_fields(Round, Round.SETTINGS)
        self.fields["notes"].required = False
        self.order_fields(CHANGEABLE)
        self.others = (
            Round.objects.filter(Q(origin=Round.Origin.WORKERS) | Q(pk__in=barred)).exclude(pk=own_id).in_bulk()
        )
        self.offer("barred", [(pk, round.name) for pk, round in self.others.items()])

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in Round.SETTINGS]

    def offer(self, name: str, options: list[Any]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = options

    def clean_notes(self) -> str:
        return self.cleaned_data["notes"] or Round.Notes.OPTIONAL

    def clean_barred(self) -> list[Round]:
        return [self.others[pk] for pk in self.cleaned_data["barred"]]


class SettingsForm(RoundRulesForm):
    def __init__(self, round: Round, data: Any = None) -> None:
        now = {name: getattr(round, name) for name in CHANGEABLE}
        super().__init__(data, now | {"language": round.posting.language, "barred": barred_rounds(round)}, round.pk)
        if not self.others:
            del self.fields["barred"]
        self.fields = {
            name: field
            for name, field in self.fields.items()
            if name == "name" or (round.origin == Round.Origin.WORKERS and round.offers(name))
        }
        if is_under_way(round):
            for name in self.fields.keys() & Round.FIXED_BY_WORK:
                self.fields[name].disabled = True
                self.fields[name].help_text = "Fixed once the round is open or has been worked in."


class NewRoundForm(RoundRulesForm):
    turns = forms.ChoiceField(label="Turns to label")
    batch = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    target_rule = forms.ChoiceField(
        label="A turn broke down if", choices=RULES, initial=HALF, required=False, widget=forms.RadioSelect
    )
    version = forms.TypedChoiceField(label="Taxonomy", coerce=int)
    aim = forms.ChoiceField(
        label="What is the round for?", required=False, widget=forms.RadioSelect,
        choices=[(name, caption) for name, (caption, _) in AIMS.items()],
        help_text="It fills in a design that suits the aim. You can change each value.",
    )  # fmt: skip
    where = forms.CharField(
        label="Only dialogues where", required=False, widget=forms.Textarea({"rows": 2}),
        help_text="One condition to a line, such as reward=0 or date>=2026-05-01.",
    )  # fmt: skip
    ids = forms.CharField(
        label="Only these ids", required=False, widget=forms.Textarea({"rows": 2}), help_text="One to a line."
    )
    sample = forms.IntegerField(label="Random sample", required=False, min_value=1, help_text=HELP["sample"])
    seed = forms.IntegerField(required=False, min_value=0, initial=0, help_text=HELP["seed"])
    most_suspect = forms.IntegerField(required=False, min_value=1, help_text=HELP["most_suspect"])
    according_to = forms.ChoiceField(required=False)
    previous = forms.ModelChoiceField(Round.objects.all(), required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any = None, *, for_errors: bool = False, **choices: Any) -> None:
        """`choices` are arguments of `plan_round`, to start from. `for_errors` offers only error taxonomies."""
        super().__init__(data, initial=_as_initial(choices))
        self.corpora = list(Corpus.objects.all())
        self.sources = list(Round.objects.filter(version__taxonomy__name=BREAKDOWN).exclude(state=Round.State.DRAFT))
        versions = Version.objects.published().defer("content").annotate(titles=KeyTransform("title", "content"))
        self.versions = {version.pk: version for version in versions if not (for_errors and version.is_breakdown)}
        self.batches = {batch.pk: batch for batch in Batch.objects.prefetch_related("rounds")}
        self.judges = judge_names()
        self.fields |= model_fields(Round, ["tool_calls"])
        self.fields["name"].required = False
        self.fields["name"].widget.attrs["placeholder"] = "Empty to name it after the taxonomy"
        for name, options in self._options().items():
            self.offer(name, options)

    def _options(self) -> dict[str, list[Any]]:
        turns = [
            ("Corpora", [(_key(it), f"All system replies in {it}") for it in self.corpora]),
            ("Breakdown rounds", [(_key(it), f"Turns that broke down in {it}") for it in self.sources]),
        ]
        return {
            "turns": [group for group in turns if group[1]],
            "batch": [("", "All dialogues"), *((pk, _batch_caption(batch)) for pk, batch in self.batches.items())],
            "according_to": [("", "Nobody"), *((name, name) for name in self.judges)],
            "version": [(pk, _version_caption(version)) for pk, version in self.versions.items()],
        }

    def facts(self) -> dict[str, Any]:
        """What static/studio/round_form.js needs in order to show only the fields that apply."""
        with_flow = Version.objects.published().filter(content__flow__has_key="start").values_list("pk", flat=True)
        return {
            # A breakdown round on one batch leaves no choice of batch.
            "corpusOf": {_key(it): it.pk for it in self.corpora}
            | {_key(it): it.corpus_id for it in self.sources if not it.batch_id},
            "corpusOfBatch": {pk: batch.corpus_id for pk, batch in self.batches.items()},
            "corpusOfJudge": self.judges,
            "aims": {name: values for name, (_, values) in AIMS.items()},
            "withFlow": [str(pk) for pk in with_flow],
            "breakdown": [str(pk) for pk, version in self.versions.items() if version.is_breakdown],
        }

    def choices(self) -> dict[str, Any]:
        """A valid form as arguments of `plan_round`."""
        values = dict(self.cleaned_data)
        del values["aim"]
        values |= {name: [line.strip() for line in values[name].splitlines()] for name in ("where", "ids")}
        values["selection"] = {name: values.pop(name) for name in HELP}
        holders: list[Corpus | Round] = [*self.corpora, *self.sources]
        holder = {_key(it): it for it in holders}[values.pop("turns")]
        version = self.versions[values["version"]]
        turns = {"source": holder} if isinstance(holder, Round) else {"corpus": holder, "target_rule": ""}
        return values | turns | {
            "name": values["name"] or first_name(version),
            "version": version,
            "batch": self.batches.get(values["batch"]),
        }  # fmt: skip


def _as_initial(choices: dict[str, Any]) -> dict[str, Any]:
    initial = {name: getattr(value, "pk", value) for name, value in choices.items() if value not in (None, "")}
    if holder := choices.get("source") or choices.get("corpus"):
        initial["turns"] = _key(holder)
    for name, value in initial.pop("selection", {}).items():
        initial[name] = "\n".join(value) if isinstance(value, list) else value
    return initial | {"uses_flow": choices.get("uses_flow", True)}


def _key(holder: Corpus | Round) -> str:
    return f"{holder._meta.model_name}:{holder.pk}"


def _batch_caption(batch: Batch) -> str:
    used = ", ".join(round.name for round in reversed(batch.rounds.all()))
    return f"Batch {batch} ({f'used in {used}' if used else 'unused'})"


def _version_caption(version: Any) -> str:
    title = version.titles.get("en") or next(iter(version.titles.values()), "")
    return f"{version} · {title}"
