import secrets
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that look alike, since people read and type codes
COMPLETION_CODE_LENGTH = 10
TEXT_LENGTH = 50_000


def new_code(length: int = 14) -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(length))


def new_completion_code() -> str:
    return new_code(COMPLETION_CODE_LENGTH).upper()


def new_pseudonym() -> str:
    return f"w-{new_code(10)}"


def _money(name: str, help_text: str, **options: Any) -> "models.DecimalField[Decimal, Decimal]":
    not_negative = MinValueValidator(Decimal(0), "Pay can't be negative.")
    return models.DecimalField(
        name,
        max_digits=9,
        decimal_places=2,
        default=Decimal(0),
        validators=[not_negative],
        help_text=help_text,
        **options,
    )


class Posting(models.Model):
    """The crowd's side of one round or one collection: how workers get in, and on what terms."""

    class Kind(models.TextChoices):
        ROUND = "round"
        COLLECTION = "collection"

    class Currency(models.TextChoices):
        GBP = "GBP", "£ GBP"
        USD = "USD", "$ USD"
        EUR = "EUR", "€ EUR"
        JPY = "JPY", "¥ JPY"

    TEXTS = ("consent_text", "instructions")
    RATES = ("currency", "reward", "bonus_per_dialogue", "dialogues_in_reward")

    kind = models.CharField(max_length=12, choices=Kind)
    language = models.CharField(max_length=10, choices=settings.LANGUAGES, default="en")
    instructions = models.TextField(blank=True, max_length=TEXT_LENGTH, help_text="Markdown, shown before the work.")
    consent_text = models.TextField(
        blank=True,
        max_length=TEXT_LENGTH,
        help_text="Markdown. Each worker's answer is recorded with this text and the time. With none, nobody is asked.",
    )
    questions = models.JSONField(default=list, blank=True)
    barred = models.ManyToManyField("self", symmetrical=False, blank=True, help_text="Whose workers can't join.")
    currency = models.CharField(max_length=3, choices=Currency, default=Currency.GBP)
    reward = _money("reward for finishing", "In whole units: 1.50 is £1.50. On Prolific, the study's reward.")
    bonus_per_dialogue = _money("bonus per dialogue", "Checks and surplus work count. Practice and tests don't.")
    dialogues_in_reward = models.PositiveIntegerField(
        "dialogues covered by the reward",
        default=0,
        validators=[MaxValueValidator(1_000_000)],
        help_text="The bonus starts after so many.",
    )


class Link(models.Model):
    """What workers open to join. Its code is the secret in its address."""

    class Kind(models.TextChoices):
        LINK = "link", "Plain link"
        PROLIFIC = "prolific"
        INVITATION = "invitation"

    CODES = ("completion_code", "screen_out_code", "no_consent_code")

    posting = models.ForeignKey(Posting, models.CASCADE, related_name="links")
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.LINK)
    code = models.CharField(max_length=32, unique=True, default=new_code)
    group = models.CharField(
        max_length=100,
        default="crowd",
        help_text="Reports can compare groups. A change applies only to later arrivals.",
    )
    asks_id = models.BooleanField(
        "ask for the worker's id on their platform",
        default=True,
        help_text="For plain links. Without an id, a worker is known only by their browser, and no round can bar them.",
    )
    invitee = models.CharField(max_length=200, blank=True, help_text="Whose invitation it is. Personal data.")
    is_signed = models.BooleanField(
        "let in only arrivals that Prolific signed",
        default=False,
        help_text="Switch on the secure external URL in the Prolific study too, or nobody gets in.",
    )
    study_id = models.CharField(
        max_length=64, blank=True, help_text="Optional. Turns away the workers of other Prolific studies."
    )
    completion_code = models.CharField(
        max_length=100,
        blank=True,
        help_text="One code for everyone. With none, a plain link gives each worker their own, which can't be passed "
        "around, and a Prolific study's is made up.",
    )
    screen_out_code = models.CharField(
        "screen-out code", max_length=100, blank=True, help_text="For those who fail the test or are barred."
    )
    no_consent_code = models.CharField(
        "no-consent code", max_length=100, blank=True, help_text="For those who decline."
    )
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "crowd_entrance"
        ordering = ["id"]

    @property
    def url(self) -> str:
        return f"{settings.SITE_URL}/w/{self.code}/"


class Worker(models.Model):
    """One person, across rounds."""

    class Source(models.TextChoices):
        LINK = "link"
        PROLIFIC = "prolific"
        INVITATION = "invitation"
        IMPORT = "import"
        SIMULATED = "simulated"

    source = models.CharField(max_length=12, choices=Source)
    external_id = models.CharField(max_length=200, help_text="Personal data, unless imported. For payment only.")
    name = models.CharField(max_length=200, help_text="For reports and exports: the imported id, or a pseudonym.")
    erased_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "external_id"], name="one_worker_per_id")]

    def __str__(self) -> str:
        return self.name


class Participant(models.Model):
    """One worker in one posting."""

    class Stage(models.TextChoices):
        CONSENT = "consent"
        QUESTIONS = "questions"
        ADMITTED = "admitted"
        NO_CONSENT = "no_consent"
        SCREENED_OUT = "screened_out"
        BARRED = "barred"

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="participants", db_index=False)
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="participations")
    link = models.ForeignKey(
        Link, models.PROTECT, null=True, blank=True, related_name="participants", db_column="entrance_id"
    )
    group = models.CharField(max_length=100, blank=True)
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.ADMITTED)
    joined_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    excluded_at = models.DateTimeField(null=True, blank=True)
    excluded_reason = models.TextField(blank=True)
    rejected_at = models.DateTimeField(null=True, blank=True, help_text="Excluded, and not paid either.")
    extra_bonus = _money("extra bonus", "Their total, on top of what the rates give.", db_default=0)
    code = models.CharField(max_length=20, blank=True, default="", db_default="", help_text="Their completion code.")
    device_digest = models.CharField(
        max_length=64, blank=True, default="", db_default="", help_text="Of the secret that their first join sent."
    )
    submission_id = models.CharField(
        max_length=64, blank=True, default="", db_default="", help_text="Prolific's SESSION_ID. Personal data."
    )
    answers = models.JSONField(null=True, blank=True, help_text="By the question's text. Personal data.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["posting", "worker"], name="one_participant_per_worker")]

    def __str__(self) -> str:
        return self.worker.name


class Ticket(models.Model):
    """A worker's bearer token, stored hashed. Each join makes one."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="tickets")
    digest = models.CharField(max_length=64, unique=True)
    is_trusted = models.BooleanField(help_text="From the first join or a signed arrival: may read the personal code.")
    created_at = models.DateTimeField(default=timezone.now)


class Consent(models.Model):
    """One answer to the consent step, with the text as it stood."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="consents")
    text = models.TextField()
    agreed = models.BooleanField()
    is_trusted = models.BooleanField(help_text="As its ticket was.")
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Payout(models.Model):
    """One batch of payments. What it lists is no longer due, so no later batch repeats it."""

    posting = models.ForeignKey(Posting, models.CASCADE, related_name="payouts")
    link = models.ForeignKey(
        Link, models.CASCADE, null=True, blank=True, related_name="payouts", db_column="entrance_id",
        help_text="None for all invitees.",
    )  # fmt: skip
    issued_by = models.CharField(max_length=150, blank=True)
    issued_at = models.DateTimeField(default=timezone.now)
    downloaded_at = models.DateTimeField(null=True, blank=True, help_text="The first time.")
    cancelled_at = models.DateTimeField(
        null=True, blank=True, help_text="It was never paid, so its sums are due again."
    )

    class Meta:
        ordering = ["-id"]


class Payment(models.Model):
    payout = models.ForeignKey(Payout, models.CASCADE, related_name="payments", db_index=False)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="payments")
    amount = models.DecimalField(max_digits=16, decimal_places=2)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["payout", "participant"], name="one_payment_per_batch"),
            models.CheckConstraint(condition=models.Q(amount__gt=0), name="a_payment_is_positive"),
        ]
