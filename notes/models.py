"""The notes themselves are annotation's. These tables hold only their ids, and words that several of them share."""

import secrets

from django.db import models
from django.utils import timezone

from annotation.models import Round


class Board(models.Model):
    """The groups of one round's notes."""

    round = models.OneToOneField(Round, models.CASCADE, related_name="note_board")
    layout = models.JSONField(default=dict, help_text="A notes.layout.Layout.")
    revision = models.PositiveIntegerField(default=0, help_text="Counts the changes to the layout.")
    erasures = models.PositiveIntegerField(default=0, help_text="What was made from the notes before one is not saved.")


class Reading(models.Model):
    """Apart from the board, whose row is written at every move."""

    board = models.OneToOneField(Board, models.CASCADE, primary_key=True, related_name="reading")
    features = models.BinaryField(help_text="Packed notes.stats.features.Features.")


class Step(models.Model):
    """One change to a board, for undo and redo."""

    board = models.ForeignKey(Board, models.CASCADE, related_name="steps")
    summary = models.TextField()
    way_back = models.JSONField(help_text="To the layout before the change, or once it is undone, after it.")
    is_undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]


def new_key() -> str:
    return secrets.token_hex(8)


class Origin(models.Model):
    """A group as it was when a category was made of it. The category's `from_notes` holds the key."""

    key = models.CharField(max_length=16, unique=True, default=new_key)
    round = models.ForeignKey(Round, models.CASCADE, related_name="note_origins")
    group = models.PositiveIntegerField()
    notes = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
