from django.db import models
from django.utils import timezone

from annotation.models import Round, Target
from taxonomy.models import Version


class Report(models.Model):
    """What was last computed from a round's votes. The threshold and the reviews are applied when it is read."""

    round = models.OneToOneField(Round, models.CASCADE, related_name="report")
    basis = models.CharField(max_length=64, help_text="A digest of what it was computed from.")
    computed_at = models.DateTimeField(help_text="When the votes were read.")
    headline = models.JSONField()
    details = models.JSONField()
    annotators = models.JSONField()
    arrays = models.BinaryField(help_text="Counts by item, and what comparing two rounds needs, as a NumPy archive.")


class StandingReviews(models.Manager["Review"]):
    def get_queryset(self) -> models.QuerySet["Review"]:
        return super().get_queryset().filter(state=Review.State.STANDING)


class Review(models.Model):
    """One verdict in a turn's history. None is ever deleted, and at most one stands. It changes no vote."""

    class Verdict(models.TextChoices):
        ACCEPTED = "accepted"
        DISPUTED = "disputed"
        SETTLED = "settled"
        WITHDRAWN = "withdrawn"  # it ends the verdict that stood, and leaves none

    class State(models.TextChoices):
        STANDING = "standing"
        PAST = "past"
        LATE = "late"  # it never stood, since another came first that its reviewer had not seen

    SHOWN = ("verdict", "majority", "label", "note", "reviewer")

    round = models.ForeignKey(Round, models.CASCADE, related_name="reviews")
    target = models.ForeignKey(Target, models.PROTECT, related_name="reviews")
    verdict = models.CharField(max_length=10, choices=Verdict)
    state = models.CharField(max_length=10, choices=State, default=State.STANDING)
    majority = models.TextField(blank=True, help_text="The majority label that was reviewed.")
    label = models.TextField(blank=True, help_text="The settled label, where the researcher gave one.")
    note = models.TextField(blank=True)
    reviewer = models.CharField(max_length=150, blank=True)
    reviewed_at = models.DateTimeField(default=timezone.now)

    objects = StandingReviews()
    history = models.Manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["target"], condition=models.Q(state="standing"), name="one_verdict_stands")
        ]

    @property
    def replaces(self) -> "Review | None":
        """The verdict that stood when this one was given."""
        last = Review.history.filter(target=self.target_id, pk__lt=self.pk).exclude(state=self.State.LATE).last()
        return last if last and last.verdict != self.Verdict.WITHDRAWN else None

    @property
    def in_words(self) -> str:
        """What its reviewer did."""
        return {
            "accepted": f"accepted {self.majority}",
            "disputed": f"disputed {self.majority}" + f" and settled on {self.label}" * bool(self.label),
            "settled": f"settled on {self.label}",
            "withdrawn": "withdrew the verdict",
        }[self.verdict]


class Remark(models.Model):
    """One entry in a turn's thread. One that marks the manual as unclear is also a to-do of the taxonomy's drafts."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="remarks")
    target = models.ForeignKey(Target, models.PROTECT, related_name="remarks")
    author = models.CharField(max_length=150, blank=True)
    text = models.TextField(blank=True)
    is_unclear = models.BooleanField(default=False, help_text="It marks the manual as unclear on this turn.")
    done_in = models.ForeignKey(
        Version, models.SET_NULL, null=True, blank=True, related_name="+",
        help_text="The draft that dealt with the mark. If that is discarded, the mark is to do again.",
    )  # fmt: skip
    written_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
