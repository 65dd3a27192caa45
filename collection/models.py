from datetime import timedelta

from django.db import models
from django.db.models import Case, F, Q, Value, When
from django.urls import reverse
from django.utils import timezone

from chat.models import Named, System
from core.fields import NAME_LENGTH, between
from corpus.models import Corpus, Dialogue, Turn
from crowd.models import Participant, Posting

IDLE_LIMIT = timedelta(minutes=30)
RULES = ("dialogues_per_system", "exchanges", "dialogues_per_worker", "message_length", "call_limit")
FAILURES_TO_PAUSE = 3
SPARE_CALLS = 3  # the default cap, as a multiple of the calls that a faultless collection makes


class Collection(models.Model):
    """Workers chat with some systems, and the finished dialogues make a corpus."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    name = models.CharField(max_length=NAME_LENGTH, unique=True, help_text="Its corpus gets the same name.")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    posting = models.OneToOneField(Posting, models.PROTECT, related_name="collection")
    corpus = models.OneToOneField(Corpus, models.PROTECT, related_name="collection")
    systems = models.ManyToManyField(System, through="Share", related_name="collections")
    dialogues_per_system = models.PositiveIntegerField(default=100, validators=between(1, 100_000))
    exchanges = models.PositiveIntegerField(
        default=10, validators=between(1, 100), help_text="The worker's messages in one dialogue, each with its reply."
    )
    dialogues_per_worker = models.PositiveIntegerField(default=3, validators=between(1, 1000))
    message_length = models.PositiveIntegerField(
        default=500, validators=between(10, 5000), help_text="The most characters in a worker's message."
    )
    call_limit = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=between(1, 10**9),
        help_text=f"The most calls to all systems, retries included. Empty for {SPARE_CALLS} times those needed.",
    )
    calls = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    closed_when_full = models.BooleanField(default=False)

    objects = Named()
    system_count: int  # set by `sql.hold_chat`

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("collection:detail", args=[self.pk])

    def most_calls(self, system_count: int) -> int:
        return self.call_limit or min(SPARE_CALLS * system_count * self.dialogues_per_system * self.exchanges, 10**9)


class Share(models.Model):
    """One system in one collection."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="shares", db_index=False)
    system = models.ForeignKey(System, models.PROTECT, related_name="shares")
    failures = models.PositiveIntegerField(default=0, help_text="Chats that failed since its last finished one.")
    last_error = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["collection", "system"], name="one_share_per_system")]

    @property
    def is_paused(self) -> bool:
        """Each failed chat is paid for, so a system that is down must not be dealt out for ever."""
        return self.failures >= FAILURES_TO_PAUSE


def is_live(prefix: str = "") -> Q:
    """An active chat holds a place until it has been idle too long, so expiry needs no clean-up."""
    return Q(**{f"{prefix}state": Chat.State.ACTIVE, f"{prefix}active_at__gt": timezone.now() - IDLE_LIMIT})


class Chats(models.QuerySet["Chat"]):
    def with_status(self) -> "Chats":
        """`status` is the state, except that an idle chat is abandoned until its worker comes back."""
        idle = Q(state=Chat.State.ACTIVE) & ~is_live()
        return self.annotate(status=Case(When(idle, then=Value(Chat.State.ABANDONED.value)), default=F("state")))


class Chat(models.Model):
    """One worker's conversation with one system."""

    class State(models.TextChoices):
        ACTIVE = "active", "In progress"
        FINISHED = "finished"  # it is in the corpus
        SURPLUS = "surplus"  # complete, but its place was taken or the collection had closed
        EXCLUDED = "excluded"  # complete, but its worker is excluded
        FAILED = "failed"  # the system gave no reply
        ABANDONED = "abandoned"

    COMPLETE = (State.FINISHED, State.SURPLUS, State.EXCLUDED)
    PAID = (*COMPLETE, State.FAILED)

    share = models.ForeignKey(Share, models.PROTECT, related_name="chats", db_index=False)
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="chats")
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    turns = models.JSONField(default=list, help_text='[{"speaker": "system", "text": "…"}]')
    dialogue = models.OneToOneField(Dialogue, models.SET_NULL, null=True, blank=True, related_name="chat")
    attempts = models.PositiveIntegerField(default=0, help_text="Calls for the reply that is awaited, if one is.")
    failure = models.CharField(max_length=20, blank=True, help_text="The kind of failure, which the worker is told.")
    error = models.TextField(blank=True, help_text="Its details, which only researchers see.")
    started_at = models.DateTimeField(default=timezone.now)
    active_at = models.DateTimeField(default=timezone.now, help_text="When it last got a turn, or ended.")

    objects = Chats.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["share", "state", "active_at"], name="chats_by_share")]
        constraints = [
            models.UniqueConstraint(fields=["participant"], condition=Q(state="active"), name="one_chat_at_a_time")
        ]

    @property
    def exchanges(self) -> int:
        """Messages that got their reply."""
        sent = sum(turn["speaker"] == Turn.Speaker.USER for turn in self.turns)
        return sent - 1 if sent and self.turns[-1]["speaker"] == Turn.Speaker.USER else sent

    @property
    def is_waiting(self) -> bool:
        return self.state == self.State.ACTIVE and self.attempts > 0

    def add_turn(self, speaker: str, text: str) -> None:
        self.turns.append({"speaker": speaker, "text": text})
        self.active_at = timezone.now()
