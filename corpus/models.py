from django.db import models
from django.utils import timezone

from core.errors import NotFound
from core.fields import NAME_LENGTH
from crowd.models import Worker


class VisibleCorpora(models.Manager["Corpus"]):
    def get_queryset(self) -> models.QuerySet["Corpus"]:
        return super().get_queryset().filter(is_hidden=False)

    def named(self, name: str) -> "Corpus":
        if corpus := self.filter(name=name).first():
            return corpus
        raise NotFound(f"There is no corpus named {name!r}.")


class Corpus(models.Model):
    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    description = models.TextField(blank=True)
    is_markdown = models.BooleanField(default=False, db_default=False, help_text="Its text is shown as Markdown.")
    has_prompts = models.BooleanField(default=False, db_default=False, help_text="Its contexts are system prompts.")
    is_hidden = models.BooleanField(default=False, help_text="An import is still writing it.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = VisibleCorpora()
    with_hidden = models.Manager()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "corpora"

    def __str__(self) -> str:
        return self.name


class Dialogue(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="dialogues")
    source_id = models.CharField(max_length=200)
    subset = models.CharField(max_length=200, blank=True, help_text="The system that it came from.")
    context = models.TextField(blank=True)
    extra = models.JSONField(null=True, blank=True, help_text="The other fields that its file had.")
    author = models.ForeignKey(
        Worker, models.PROTECT, null=True, blank=True, help_text="Who chatted, if it was collected here."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "source_id"], name="one_dialogue_per_source_id")]
        indexes = [models.Index(fields=["corpus", "subset"], name="dialogues_by_system")]

    def __str__(self) -> str:
        return self.source_id


class Turn(models.Model):
    class Speaker(models.TextChoices):
        USER = "user"
        SYSTEM = "system"

    class Kind(models.TextChoices):
        MESSAGE = "message"
        CALL = "call"  # tool calls and no text
        RESULT = "result"  # what a tool answered. Its `extra` has the tool's `name`, where that is known.
        INSTRUCTION = "instruction"  # a system or developer message after the start

    dialogue = models.ForeignKey(Dialogue, models.CASCADE, related_name="turns", db_index=False)
    index = models.IntegerField()
    speaker = models.CharField(max_length=6, choices=Speaker)
    kind = models.CharField(max_length=11, choices=Kind, default=Kind.MESSAGE, db_default=Kind.MESSAGE)
    text = models.TextField(blank=True)
    calls = models.JSONField(
        default=list, db_default=[], blank=True,
        help_text="Its tool calls: id, name and arguments, and the result where that is not a turn of its own.",
    )  # fmt: skip
    reasoning = models.TextField(blank=True, default="", db_default="", help_text="What the user was not shown.")
    extra = models.JSONField(null=True, blank=True, help_text="The other fields that its file had.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dialogue", "index"], name="one_turn_per_index")]


class Batch(models.Model):
    """A seeded part of a corpus, with equal shares from each system."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=NAME_LENGTH)
    seed = models.IntegerField()
    dialogues = models.ManyToManyField(Dialogue, related_name="batches")

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "batches"
        constraints = [models.UniqueConstraint(fields=["corpus", "name"], name="one_batch_per_name")]

    def __str__(self) -> str:
        return self.name


Membership = Batch.dialogues.through
