from django.db import models
from django.utils import timezone

from annotation.models import Round
from core.errors import NotFound
from core.fields import NAME_LENGTH
from corpus.models import Corpus


class Runs(models.Manager["Run"]):
    def get_queryset(self) -> models.QuerySet["Run"]:
        return super().get_queryset().defer("archive")

    def ranked_in(self, round: Round) -> models.QuerySet["Run"]:
        return self.filter(round=round, applied_to=None)

    def named(self, round: Round, name: str) -> "Run":
        if run := self.filter(round=round, name=name).first():
            return run
        raise NotFound(f"{round} has no run named {name!r}.")


class Run(models.Model):
    """One detector's predictions. It is on its round's leaderboard, unless it was `applied_to` a corpus."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="runs", db_index=False)
    name = models.CharField(max_length=NAME_LENGTH)
    applied_to = models.ForeignKey(
        Corpus, models.CASCADE, null=True, blank=True, related_name="runs",
        help_text="The corpus that it predicts, with a detector that was trained on the round.",
    )  # fmt: skip
    training = models.TextField(blank=True, help_text="What a built-in detector was trained on.")
    is_uploaded = models.BooleanField()
    archive = models.BinaryField(help_text="A zip in the official format.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = Runs()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["round", "name"], name="one_run_per_name")]

    def __str__(self) -> str:
        return self.name

    def read_archive(self) -> bytes:
        for archive in Run.objects.filter(pk=self.pk).values_list("archive", flat=True):
            return bytes(archive)
        raise NotFound(f"The run {self} has been deleted.")


class Analysis(models.Model):
    """What was last computed for one question about a round. It can always be computed again."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="analyses", db_index=False)
    question = models.CharField(max_length=64, help_text="A digest of its kind, threshold and runs.")
    basis = models.CharField(max_length=80, help_text="Digests of the runs and votes that it was computed from.")
    computed_at = models.DateTimeField()
    content = models.JSONField()

    class Meta:
        verbose_name_plural = "analyses"
        constraints = [models.UniqueConstraint(fields=["round", "question"], name="one_analysis_per_question")]
