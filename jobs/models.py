from django.db import models
from django.urls import reverse
from django.utils import timezone


class Jobs(models.Manager["Job"]):
    def seen_by(self, *, researcher: bool) -> models.QuerySet["Job"]:
        """A job that calls an endpoint holds its replies and errors, which are not for readers."""
        return self.all() if researcher else self.exclude(queue=Job.Queue.CHATS)

    def latest_for(self, key: str) -> "Job | None":
        return self.filter(key=key).first()


class Job(models.Model):
    """The row is the truth. A broker message only says that it is worth looking at."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Queue(models.TextChoices):
        JOBS = "jobs"  # a few at a time, since they compute
        CHATS = "chats"  # many at a time, since they wait

    title = models.CharField(max_length=300)
    function = models.CharField(max_length=200)
    params = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, choices=Queue, default=Queue.JOBS)
    key = models.CharField(max_length=200, blank=True, db_index=True, help_text="Names what the job works on.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveIntegerField(default=0, help_text="Starts since it was last queued by a person.")
    step = models.CharField(max_length=200, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = Jobs()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "queue"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.pk])

    @property
    def is_finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)
