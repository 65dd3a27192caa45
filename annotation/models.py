import re

import msgspec
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from core.errors import NotFound
from core.fields import NAME_LENGTH, between
from corpus.models import Batch, Corpus, Dialogue, Turn
from crowd.models import Participant, Posting
from taxonomy.models import Version

MOST_ANNOTATORS = 1000


class Selection(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Which dialogues of its corpus, batch or source a round takes. With nothing set, it takes them all."""

    where: list[str] = []  # conditions on their fields, such as "reward=0"
    ids: list[str] = []
    sample: int | None = None
    seed: int = 0
    most_suspect: int | None = None
    according_to: str = ""  # the name of a detector's run, or of a model
    out_of: int | None = None  # how many were left for the sample, or the most suspect, to be taken from

    @property
    def is_random(self) -> bool:
        """Taking only some systems leaves each one's dialogues a fair sample of it."""
        by_system_only = all(re.match(r"\s*subset\s*!?=", condition) for condition in self.where)
        return by_system_only and not self.ids and not self.most_suspect

    def __str__(self) -> str:
        among = [f"where {' and '.join(self.where)}"] if self.where else []
        among += [f"from a list of {len(self.ids):,} ids"] if self.ids else []
        of_all = f" of {self.out_of:,}" if self.out_of else ""
        if self.sample:
            chosen = f"A random sample of {self.sample:,}{of_all} dialogues (seed {self.seed})"
        elif self.most_suspect:
            chosen = f"The {self.most_suspect:,}{of_all} dialogues that {self.according_to} finds most suspect"
        else:
            chosen = "The dialogues" if among else "All dialogues"
        return " ".join([chosen, *among])


class VisibleRounds(models.Manager["Round"]):
    def get_queryset(self) -> models.QuerySet["Round"]:
        return super().get_queryset().exclude(state=Round.State.HIDDEN)

    def named(self, name: str) -> "Round":
        if found := self.select_related("version__taxonomy", "corpus", "posting").filter(name=name).first():
            return found
        raise NotFound(f"There is no round named {name!r}.")


class Round(models.Model):
    class State(models.TextChoices):
        HIDDEN = "hidden"  # its rows are still being written
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    class Origin(models.TextChoices):
        WORKERS = "workers"
        IMPORTED = "imported"
        SIMULATED = "simulated"

    class Notes(models.TextChoices):
        OPTIONAL = "optional", "Optional"
        REQUIRED = "required", "Required with every PB or B, or with Others"
        ONLY = "only", "Only notes, and no labels"

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.WORKERS)
    posting = models.OneToOneField(Posting, models.PROTECT, related_name="round")
    version = models.ForeignKey(Version, models.PROTECT, related_name="rounds")
    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="rounds")
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, blank=True, related_name="rounds")
    source = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="derived", help_text="Whose breakdowns it labels."
    )
    target_rule = models.CharField(max_length=10, blank=True, help_text="How the source's turns were chosen.")
    tool_calls = models.BooleanField(
        "label bare tool calls too", default=False, help_text="A reply that only calls a tool is a target as well."
    )
    selection = models.JSONField(default=dict, blank=True, help_text="How its dialogues were chosen: a `Selection`.")
    previous = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="following")
    # Pages, commands and the REST API take these from here: their names, limits and help.
    SETTINGS = (
        "uses_flow", "notes", "shows_reasoning", "annotators", "overlap", "fixed_panel", "dialogues_per_worker",
        "lease_minutes", "stop_early",
    )  # fmt: skip
    # Answers given under one value of these could not be compared with answers given under another.
    FIXED_BY_WORK = ("uses_flow", "notes", "shows_reasoning", "overlap", "fixed_panel", "stop_early")

    uses_flow = models.BooleanField(
        "ask the decision flow", default=False,
        help_text="Workers answer questions that lead to a category. Without it, they pick one from the list.",
    )  # fmt: skip
    notes = models.CharField(
        "notes on why", max_length=10, choices=Notes, default=Notes.OPTIONAL,
        help_text="A taxonomy can be grown from short notes on why turns broke down.",
    )  # fmt: skip
    shows_reasoning = models.BooleanField(
        "show the system's reasoning", default=False, help_text="Where the logs have it. Its users didn't see it."
    )
    annotators = models.PositiveIntegerField(
        "workers per dialogue", help_text="How many label each dialogue. Agreement needs at least two.",
        validators=between(1, MOST_ANNOTATORS, f"The number of annotators must be from 1 to {MOST_ANNOTATORS}."),
    )  # fmt: skip
    overlap = models.FloatField(
        "share with a full panel", null=True, blank=True,
        help_text="Such as 0.2: a random fifth of the dialogues get all those workers, and the rest get one.",
        validators=between(0, 1, "The overlap is a share from 0 to 1, such as 0.2."),
    )  # fmt: skip
    fixed_panel = models.BooleanField(
        default=False, help_text="The first workers to come label every dialogue, and nobody else gets one."
    )
    dialogues_per_worker = models.PositiveIntegerField(
        null=True, blank=True, help_text="The most that one worker labels.",
        validators=between(1, 1_000_000, "The number of dialogues per worker must be from 1 to 1,000,000."),
    )  # fmt: skip
    lease_minutes = models.PositiveIntegerField(
        "minutes to hold a dialogue", default=30,
        help_text="If a worker is silent for longer, the place goes to someone else.",
        validators=between(1, 7 * 24 * 60, "A lease must last from a minute to a week."),
    )  # fmt: skip
    stop_early = models.FloatField(
        "stop early at confidence", null=True, blank=True,
        help_text="Such as 0.95: a dialogue takes no more workers once it is that sure which turns broke down.",
    )  # fmt: skip

    has_training = models.BooleanField(default=False, help_text="It has practice or test dialogues.")
    pass_mark = models.FloatField(default=0.7, help_text="The share of test turns that a worker must get right.")
    check_every = models.PositiveIntegerField(null=True, blank=True, help_text="One check in so many dialogues.")
    dialogue_count = models.PositiveIntegerField(default=0)
    item_count = models.PositiveIntegerField(default=0, help_text="The number of target turns.")
    vote_revisions = models.PositiveIntegerField(default=0, help_text="Exclusions and added imports, for reports.")
    cautions = models.JSONField(default=list, blank=True, help_text="What may inflate its agreement.")
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    closed_when_full = models.BooleanField(default=False)

    objects = VisibleRounds()
    with_hidden = models.Manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def chosen(self) -> Selection:
        return msgspec.convert(self.selection, Selection)

    @property
    def is_random(self) -> bool:
        """Whether each system's dialogues here stand for all of its dialogues in the corpus."""
        return self.chosen.is_random and (self.source is None or self.source.is_random)

    def offers(self, setting: str) -> bool:
        """Whether one of SETTINGS means anything under this round's version."""
        return {"uses_flow": self.version.scheme.flow is not None, "stop_early": self.version.is_breakdown}.get(
            setting, True
        )


class Task(models.Model):
    """One dialogue in one round, and the places on it. Tasks are handed out in the order of their ids."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="tasks", db_index=False)
    dialogue = models.ForeignKey(Dialogue, models.PROTECT, related_name="tasks")
    places = models.PositiveIntegerField(help_text="The cap.")
    wanted = models.PositiveIntegerField(help_text="The places on offer: all, unless the round stops early.")
    counted = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "dialogue"], name="one_task_per_dialogue"),
            models.CheckConstraint(condition=Q(counted__lte=F("places")), name="never_over_the_cap"),
        ]
        indexes = [models.Index(fields=["round", "id"], condition=Q(counted__lt=F("wanted")), name="unfilled_tasks")]


class Target(models.Model):
    """One turn to label in one round: an item, in the statistics."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="targets", db_index=False)
    turn = models.ForeignKey(Turn, models.PROTECT, related_name="targets")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "turn"], name="one_target_per_turn")]


class Exercise(models.Model):
    """A dialogue with known answers. What workers say about it is kept on the assignment, never as judgements."""

    class Kind(models.TextChoices):
        PRACTICE = "practice"
        TEST = "test"
        CHECK = "check"

    round = models.ForeignKey(Round, models.CASCADE, related_name="exercises", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    dialogue = models.ForeignKey(Dialogue, models.PROTECT, related_name="exercises")
    key = models.JSONField(
        help_text='[{"turn": 2, "accept": ["PB", "B"], "feedback": "…"}]. A turn that accepts nothing is not marked.'
    )
    replaced_turns = models.JSONField(default=list, blank=True, help_text="The targets of the task that it replaced.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["round", "dialogue"], name="one_exercise_per_dialogue")]


class Assignment(models.Model):
    """One worker's lease on one task or exercise, and what came of it."""

    class State(models.TextChoices):
        LEASED = "leased"
        LAPSED = "lapsed"  # it expired and the worker moved on; answers are still taken
        SKIPPED = "skipped"
        COUNTED = "counted"
        SURPLUS = "surplus"
        EXCLUDED = "excluded"
        MARKED = "marked"  # a finished exercise

    participant = models.ForeignKey(Participant, models.PROTECT, related_name="assignments", db_index=False)
    task = models.ForeignKey(Task, models.PROTECT, null=True, blank=True, related_name="assignments", db_index=False)
    exercise = models.ForeignKey(
        Exercise, models.PROTECT, null=True, blank=True, related_name="assignments", db_index=False
    )
    state = models.CharField(max_length=10, choices=State)
    done_before = models.PositiveIntegerField(default=0, help_text="Dialogues that the worker had finished by then.")
    leased_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)
    saw_others_at = models.DateTimeField(
        null=True,
        blank=True,
        help_text="When its annotator first saw others' answers. It can't be corrected after that.",
    )
    skip_reason = models.TextField(blank=True, db_default="")
    answers = models.JSONField(null=True, blank=True, help_text="Of an exercise.")
    marks = models.PositiveIntegerField(null=True, blank=True, help_text="Turns of the exercise that were accepted.")
    out_of = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "task"], name="one_assignment_per_task"),
            models.UniqueConstraint(
                fields=["exercise", "participant"], condition=Q(exercise__isnull=False), name="one_try_per_exercise"
            ),
            models.UniqueConstraint(fields=["participant"], condition=Q(state="leased"), name="one_lease_at_a_time"),
            models.CheckConstraint(
                condition=Q(task__isnull=True) ^ Q(exercise__isnull=True), name="a_task_or_an_exercise"
            ),
        ]
        indexes = [
            models.Index(fields=["task", "state"], name="assignments_by_task"),
            models.Index(fields=["participant"], condition=Q(state="skipped"), name="skipped_assignments"),
        ]


class Judgement(models.Model):
    """One annotator's answer on one turn, under its round's version.

    Only the key to the target is a database constraint. It holds the round in place too, and each further one
    would cost an import a check per row.
    """

    class Status(models.TextChoices):
        COUNTED = "counted"
        SURPLUS = "surplus"
        EXCLUDED = "excluded"

    round = models.ForeignKey(Round, models.PROTECT, related_name="judgements", db_constraint=False, db_index=False)
    target = models.ForeignKey(Target, models.PROTECT, related_name="judgements", db_index=False)
    participant = models.ForeignKey(
        Participant, models.PROTECT, null=True, blank=True, related_name="judgements", db_constraint=False,
        help_text="None for an anonymous vote.",
    )  # fmt: skip
    label = models.TextField(help_text="The category's code. Several are joined by +, in the version's order.")
    status = models.CharField(max_length=10, choices=Status, default=Status.COUNTED)
    path = models.TextField(blank=True, db_default="", help_text="Steps of question:choice, with spaces between.")
    milliseconds = models.PositiveIntegerField(null=True, blank=True)
    comment = models.TextField(blank=True, db_default="")
    extra = models.JSONField(null=True, blank=True, help_text="The other fields that its file had.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["target", "participant"], name="one_judgement_per_turn"),
            models.CheckConstraint(condition=~Q(label=""), name="a_judgement_has_a_label"),
        ]
        indexes = [models.Index(fields=["round", "id"], name="judgements_in_order")]


class Note(models.Model):
    """Why a turn broke down, from an annotator who gave it no label. Beside a label, it is the judgement's comment."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="bare_notes")
    target = models.ForeignKey(Target, models.PROTECT, related_name="notes")
    participant = models.ForeignKey(
        Participant, models.PROTECT, null=True, blank=True, related_name="notes", help_text="None if it is anonymous."
    )
    text = models.TextField()
    status = models.CharField(max_length=10, choices=Judgement.Status, default=Judgement.Status.COUNTED)
    milliseconds = models.PositiveIntegerField(null=True, blank=True)


class Correction(models.Model):
    """What a judgement or a note said before its annotator corrected it."""

    judgement = models.ForeignKey(Judgement, models.CASCADE, null=True, blank=True, related_name="corrections")
    note = models.ForeignKey(Note, models.CASCADE, null=True, blank=True, related_name="corrections")
    label = models.TextField(blank=True)
    path = models.TextField(blank=True)
    comment = models.TextField(blank=True)
    corrected_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Clash(models.Model):
    """Other answers to an assignment that was already handed in, as when two people work under one id."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="clashes")
    answers = models.JSONField(help_text='[{"turn": 2, "label": "B", "path": "", "comment": "…"}]')
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
