"""Roles and API tokens. Any staff account may read, researchers may change things, and admins manage accounts."""

import hashlib

from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.utils import timezone

from core.fields import NAME_LENGTH

RESEARCHERS = "Researchers"


class Role(models.TextChoices):
    READER = "reader"
    RESEARCHER = "researcher"
    ADMIN = "admin"


def role_of(user: User) -> Role:
    """An admin is Django's superuser, so `createsuperuser` makes one."""
    if user.is_superuser:
        return Role.ADMIN
    models.prefetch_related_objects([user], "groups")  # a page asks several times
    return Role.RESEARCHER if any(group.name == RESEARCHERS for group in user.groups.all()) else Role.READER


def can_change(user: User | AnonymousUser) -> bool:
    return isinstance(user, User) and user.is_active and user.is_staff and role_of(user) != Role.READER


class Token(models.Model):
    """A bearer token of the REST API. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=NAME_LENGTH, help_text="What it is for.")
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="Its last characters, to tell it from others.")
    is_read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def can_change(self) -> bool:
        """Follows its owner's role as it is now."""
        return not self.is_read_only and can_change(self.user)


def digest_of(secret: str) -> str:
    """A fast hash is enough for a secret that is long and random."""
    return hashlib.sha256(secret.encode()).hexdigest()


class SentForm(models.Model):
    """One admin form as it was sent, so that sending it again does nothing twice."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
    answered_at = models.DateTimeField(null=True, blank=True)
    reply = models.TextField(blank=True, help_text="Encrypted with a key that only the sender's page has.")
