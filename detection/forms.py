from typing import Any

from django import forms

from annotation.models import Round
from core.fields import NAME_LENGTH
from corpus.models import Corpus
from detection.detectors import DEFAULT, DETECTORS, MODEL_HELP, MODEL_LENGTH
from detection.queries.rounds import voted_rounds


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Run",
        help_text="A zip with one <dialogue-id>.labels.json for each dialogue, in any folders.",
        widget=forms.FileInput({"accept": ".zip,.json"}),
    )
    name = forms.CharField(max_length=NAME_LENGTH, required=False, help_text="The file's name, if you give none.")
    only = forms.CharField(
        label="Only these files", max_length=200, required=False, help_text="Where the zip holds several runs: run1/*"
    )


class DetectForm(forms.Form):
    """`use` is empty for cross-validation, "train:ID" or "corpus:ID"."""

    detectors = forms.MultipleChoiceField(
        choices=lambda: [(name, f"{name}: {listing}") for name, listing in DETECTORS.items()],
        initial=[DEFAULT],
        widget=forms.CheckboxSelectMultiple,
    )
    model = forms.CharField(label="Pretrained model", max_length=MODEL_LENGTH, required=False, help_text=MODEL_HELP)
    use = forms.ChoiceField(
        label="How",
        required=False,
        help_text="Cross-validation predicts each dialogue with a detector that never saw it, so one round is enough.",
    )
    no_openings = forms.BooleanField(
        label="Leave out opening turns when predicting a corpus",
        required=False,
        help_text="The organizers' scorer needs this for DBDC3's English sets, whose openings have no votes.",
    )

    def __init__(self, round: Round, *args: Any) -> None:
        super().__init__(*args)
        self.rounds = {f"train:{it.pk}": it for it in voted_rounds().exclude(pk=round.pk)}
        self.corpora = {f"corpus:{it.pk}": it for it in Corpus.objects.all()}
        groups = {
            "For the leaderboard": [
                ("", "Cross-validate on this round"),
                *((key, f"Train on {it}") for key, it in self.rounds.items()),
            ],
            "To download": [(key, f"Train on this round, and predict {it}") for key, it in self.corpora.items()],
        }
        self.fields["use"].choices = groups  # type: ignore[attr-defined]

    def chosen(self) -> tuple[list[str], Round | None, Corpus | None, bool, str]:
        given = self.cleaned_data
        return (
            given["detectors"],
            self.rounds.get(given["use"]),
            self.corpora.get(given["use"]),
            not given["no_openings"],
            given["model"],
        )
