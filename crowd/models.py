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
    RATES = ("currency", "reward", "bonus_per_dialogue", "dialogues_in_reward", "fee")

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
    reward = _money(
        "reward for finishing",
        "For doing the work that was asked, or all that there was. In whole units: 1.50 is £1.50. On Prolific, "
        "the study's reward.",
    )
    bonus_per_dialogue = _money("bonus per dialogue", "Checks and surplus work count. Practice and tests don't.")
    dialogues_in_reward = models.PositiveIntegerField(
        "dialogues covered by the reward",
        default=0,
        validators=[MaxValueValidator(1_000_000)],
        help_text="The bonus starts after so many.",
    )
    fee = _money(
        "fee without work",
        "For those who spent time on consent, questions, practice or a test, and then found no work or were screened "
        "out. On Prolific it is paid as a bonus.",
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
    platform = models.CharField(
        max_length=50,
        blank=True,
        help_text="For plain links: the site whose ids workers type, such as Lancers. The same id from two platforms "
        "is two people. Links that name none share one.",
    )
    shared_computers = models.BooleanField(
        "allow shared computers",
        default=False,
        help_text="For a classroom. Otherwise one browser never gets the same dialogue twice, whatever id is given.",
    )
    invitee = models.CharField(max_length=200, blank=True, help_text="Whose invitation it is. Personal data.")
    is_signed = models.BooleanField(
        "let in only arrivals that Prolific signed",
        default=False,
        help_text="Switch on the secure external URL in the Prolific study too, or nobody gets in.",
    )
    workspace_id = models.CharField(
        max_length=64,
        blank=True,
        help_text="The Prolific workspace whose signatures count. With none, it is taken from the first signed "
        "arrival, such as your preview.",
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
    platform = models.CharField(
        max_length=50, blank=True, db_default="", default="", help_text="As their link named it."
    )
    external_id = models.CharField(max_length=200, help_text="Personal data, unless imported. For payment only.")
    key = models.CharField(
        max_length=600, blank=True, db_default="", default="", help_text="The id as it is compared: see `ids.folded`."
    )
    variant = models.PositiveIntegerField(
        db_default=0, default=0, help_text="Above 0 for a worker who was stored when ids that differ in case were two."
    )
    name = models.CharField(max_length=200, help_text="For reports and exports: the imported id, or a pseudonym.")
    erased_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "external_id", "platform"], name="one_worker_per_id"),
            models.UniqueConstraint(
                fields=["key", "platform", "variant"],
                condition=models.Q(source="link") & ~models.Q(key=""),
                name="one_worker_per_typed_id",
            ),
        ]
        indexes = [models.Index(fields=["key"], name="workers_by_key")]

    def __str__(self) -> str:
        return self.name


class Submission(models.Model):
    """One worker's go at a task on their platform: a submission on Prolific, or their use of one plain link.

    A participant may arrive under several. Only the one that did the work gets the code and the pay.
    """

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="submissions")
    link = models.ForeignKey(Link, models.CASCADE, related_name="submissions")
    study_id = models.CharField(max_length=64, blank=True, help_text="Prolific's STUDY_ID.")
    session_id = models.CharField(max_length=64, blank=True, help_text="Prolific's SESSION_ID. Personal data.")
    dialogues = models.PositiveIntegerField(default=0, help_text="Done under it while another had the credit.")
    created_at = models.DateTimeField(default=timezone.now)
    listed_at = models.DateTimeField(null=True, blank=True, help_text="When an approval list first held it.")

    class Meta:
        ordering = ["id"]


class Participant(models.Model):
    """One worker in one posting."""

    class Stage(models.TextChoices):
        CONSENT = "consent"
        QUESTIONS = "questions"
        ADMITTED = "admitted"
        NO_CONSENT = "no_consent"
        SCREENED_OUT = "screened_out"
        BARRED = "barred"

    class Ending(models.TextChoices):
        """Why they were sent away without having finished. They may come back, and find work after all."""

        NO_WORK = "no_work"
        SKIPPED = "skipped"
        SAME_BROWSER = "same_browser"

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="participants", db_index=False)
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="participations")
    link = models.ForeignKey(
        Link, models.PROTECT, null=True, blank=True, related_name="participants", db_column="entrance_id"
    )
    group = models.CharField(max_length=100, blank=True)
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.ADMITTED)
    joined_at = models.DateTimeField(default=timezone.now)
    submission = models.ForeignKey(
        Submission, models.SET_NULL, null=True, blank=True, related_name="credited",
        help_text="The one that their work is credited to. `link` is its link.",
    )  # fmt: skip
    finished_at = models.DateTimeField(null=True, blank=True, help_text="When they earned the reward.")
    ending = models.CharField(max_length=12, choices=Ending, blank=True, default="", db_default="")
    spent_time = models.BooleanField(default=False, db_default=False, help_text="Before they were sent away.")
    is_preview = models.BooleanField(default=False, db_default=False, help_text="Excluded, never paid, but given work.")
    is_erased = models.BooleanField(
        default=False, db_default=False, help_text="On this row too, where a request that waited for its lock sees it."
    )
    seat = models.PositiveIntegerField(null=True, blank=True, help_text="On a fixed panel, from 1.")
    inherited = models.PositiveIntegerField(default=0, db_default=0, help_text="Dialogues that the seat had done.")
    has_left_seat = models.BooleanField(default=False, db_default=False, help_text="The rest of it was handed over.")
    excluded_at = models.DateTimeField(null=True, blank=True)
    excluded_reason = models.TextField(blank=True)
    rejected_at = models.DateTimeField(null=True, blank=True, help_text="Excluded, and not paid either.")
    extra_bonus = _money("extra bonus", "Their total, on top of what the rates give.", db_default=0)
    code = models.CharField(max_length=20, blank=True, default="", db_default="", help_text="Their completion code.")
    device_digest = models.CharField(
        max_length=64, blank=True, default="", db_default="", help_text="Of the secret that their first join sent."
    )
    answers = models.JSONField(null=True, blank=True, help_text="By the question's text. Personal data.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["posting", "worker"], name="one_participant_per_worker")]

    def __str__(self) -> str:
        return self.worker.name

    @property
    def is_stopped(self) -> bool:
        """The researcher has taken them off the work."""
        return self.has_left_seat or (self.excluded_at is not None and not self.is_preview)

    @property
    def code_given(self) -> str:
        """The completion code that they were shown, if any."""
        if not (self.finished_at or self.code) or self.is_erased:
            return ""
        return (self.link.completion_code if self.link else "") or self.code


class Ticket(models.Model):
    """A worker's bearer token, stored hashed. Each join makes one."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="tickets")
    digest = models.CharField(max_length=64, unique=True)
    is_trusted = models.BooleanField(help_text="From the first join or a signed arrival: may read the personal code.")
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, blank=True, related_name="tickets")
    browser = models.CharField(max_length=64, blank=True, help_text="A digest, which differs between postings.")
    is_shared = models.BooleanField(default=False, help_text="Another participant has joined from this browser.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["browser"], name="tickets_by_browser")]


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
    study_id = models.CharField(max_length=64, blank=True, help_text="Prolific takes one list for each study.")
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
