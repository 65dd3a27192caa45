from datetime import timedelta

import msgspec
from django.core.validators import MaxLengthValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.models import Round
from chat.models import System
from core.fields import NAME_LENGTH, between
from corpus.models import Turn
from model_annotators.prompts import Prompt

MOST_AT_ONCE = 256
DEFAULT_EPSILON = 0.1  # the strictest that the test's authors suggest
SILENT_AFTER = timedelta(seconds=30)
# What a researcher chooses for a run, beside its name and its system.
RUN_SETTINGS = ("instructions", "whole_corpus", "max_calls", "concurrency", "input_price", "output_price")


class VisibleAnnotators(models.Manager["ModelAnnotator"]):
    def get_queryset(self) -> models.QuerySet["ModelAnnotator"]:
        return super().get_queryset().exclude(state=ModelAnnotator.State.HIDDEN)


class ModelAnnotator(models.Model):
    """One model with one prompt on one round. Its labels are no judgements, so nothing about people counts them."""

    class State(models.TextChoices):
        HIDDEN = "hidden"  # an import is still writing it
        RUNNING = "running"
        PAUSED = "paused"  # by a researcher, or at its cap
        FAILED = "failed"
        DONE = "done"

    round = models.ForeignKey(Round, models.CASCADE, related_name="model_annotators", db_index=False)
    name = models.CharField(max_length=NAME_LENGTH, help_text="For this model with these instructions.")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    is_imported = models.BooleanField(default=False, help_text="Its labels were made elsewhere.")
    system = models.ForeignKey(System, models.SET_NULL, null=True, blank=True, related_name="model_annotators")
    model = models.CharField(max_length=200, blank=True, help_text="As the endpoint names it.")
    parameters = models.JSONField(default=dict, blank=True)
    stored_prompt = models.JSONField(null=True, blank=True, help_text="A model_annotators.prompts.Prompt.")
    first_stage = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="second_stages",
        help_text="The same model on the breakdown round. It finds the turns of the corpus to categorise.",
    )  # fmt: skip

    instructions = models.TextField(
        blank=True, validators=[MaxLengthValidator(20_000)], help_text="Added to the prompt, after the manual."
    )
    whole_corpus = models.BooleanField(default=False, help_text="Label the whole corpus, not only the round's turns.")
    max_calls = models.PositiveIntegerField(
        "cap on calls", null=True, blank=True, validators=between(1, 10**9),
        help_text="It pauses after this many calls in all, retries included.",
    )  # fmt: skip
    concurrency = models.PositiveIntegerField(
        "calls at once",
        default=8,
        validators=between(1, MOST_AT_ONCE),
        help_text="A local server may take only one or two.",
    )
    input_price = models.FloatField(
        null=True, blank=True, validators=between(0, 10**6), help_text="Per million tokens sent, in any currency."
    )
    output_price = models.FloatField(
        null=True, blank=True, validators=between(0, 10**6), help_text="Per million tokens received."
    )

    runner = models.CharField(max_length=32, blank=True, help_text="Names the one job or command that may make calls.")
    turns = models.PositiveIntegerField(default=0, help_text="The turns to label, once they are counted.")
    labelled = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0, help_text="Turns that were asked about, and got no label.")
    calls = models.PositiveIntegerField(default=0, help_text="With those that it made for its first stage.")
    input_tokens = models.PositiveBigIntegerField(default=0, help_text="As the endpoint counted them.")
    output_tokens = models.PositiveBigIntegerField(default=0)
    error = models.TextField(blank=True, help_text="Why it failed. Only researchers see it.")
    created_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    revealed_at = models.DateTimeField(null=True, blank=True, help_text="When its unseen half was shown.")

    objects = VisibleAnnotators()
    with_hidden = models.Manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["round", "name"], name="one_model_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("model_annotators:detail", args=[self.round_id, self.pk])

    @property
    def prompt(self) -> Prompt:
        return msgspec.convert(self.stored_prompt, Prompt)

    @property
    def prompt_text(self) -> str:
        return "" if self.is_imported else str(self.prompt)

    @property
    def stages(self) -> list["ModelAnnotator"]:
        return [self.first_stage, self] if self.first_stage else [self]

    @property
    def hides_half(self) -> bool:
        """Whether the unseen half's turns are kept from the researcher, who may yet revise the instructions."""
        return not (self.is_imported or self.revealed_at)

    @property
    def is_complete(self) -> bool:
        return self.state == self.State.DONE

    @property
    def is_tuned(self) -> bool:
        """Added instructions may have been fitted to the turns that the researcher saw."""
        return bool(self.instructions)

    @property
    def is_busy(self) -> bool:
        """Whether a job or a command is at work on it, or soon will be."""
        return bool(self.runner) and timezone.now() - self.changed_at < SILENT_AFTER

    @property
    def is_capped(self) -> bool:
        return not self.is_complete and self.max_calls is not None and self.calls >= self.max_calls

    @property
    def status(self) -> str:
        """The state, but `pausing` until the calls in flight are in, and `interrupted` once its runner has gone."""
        if self.state == self.State.RUNNING and not self.is_busy:
            return "interrupted"
        return "pausing" if self.state == self.State.PAUSED and self.is_busy else self.state

    def failures_to_retry(self, retry_failed: bool) -> models.QuerySet["ModelLabel"]:
        """An endpoint's error is not the model's own, and one with no label yet may have a new prompt."""
        failed = self.labels.filter(label="")
        return failed if retry_failed or not self.labelled else failed.filter(failure=ModelLabel.Failure.ERROR)

    @property
    def cost(self) -> float | None:
        """None unless a price is given and the endpoint counts tokens."""
        return self.cost_of(self.input_tokens, self.output_tokens) if self.input_tokens else None

    def cost_of(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None and self.output_price is None:
            return None
        return (input_tokens * (self.input_price or 0) + output_tokens * (self.output_price or 0)) / 10**6


class ModelLabel(models.Model):
    """What came of asking a model about one turn: a label, or why there is none."""

    class Failure(models.TextChoices):
        REFUSED = "refused", "Refused or filtered"
        CUT = "cut", "Reply cut off"
        INVALID = "invalid", "Invalid reply"
        TOO_LONG = "too_long", "Past the model's context"
        ERROR = "error", "Endpoint's error"

    annotator = models.ForeignKey(ModelAnnotator, models.CASCADE, related_name="labels", db_index=False)
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="model_labels")
    label = models.TextField(blank=True, help_text="As a judgement stores it.")
    path = models.TextField(blank=True, db_default="")
    reason = models.TextField(blank=True, db_default="")
    failure = models.CharField(max_length=10, choices=Failure, blank=True, db_default="")
    error = models.TextField(blank=True, db_default="", help_text="The failure's details, which only researchers see.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "turn"], name="one_model_label_per_turn"),
            models.CheckConstraint(condition=Q(label="") ^ Q(failure=""), name="a_label_or_a_failure"),
        ]
        indexes = [models.Index(fields=["annotator", "failure"], condition=Q(label=""), name="failed_model_labels")]
