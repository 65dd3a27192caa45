import hashlib
from functools import cached_property, lru_cache

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.errors import NotFound
from core.fields import NAME_LENGTH
from taxonomy.scheme import Scheme

BREAKDOWN = "breakdown"


class Taxonomy(models.Model):
    name = models.CharField(max_length=NAME_LENGTH, unique=True)

    class Meta:
        verbose_name_plural = "taxonomies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("taxonomy:detail", args=[self.pk])


class VersionManager(models.Manager["Version"]):
    def published(self) -> models.QuerySet["Version"]:
        return self.exclude(number=None).select_related("taxonomy").order_by("taxonomy__name", "-number")

    def drafts(self) -> models.QuerySet["Version"]:
        return self.filter(number=None).select_related("taxonomy").order_by("-id")

    def following(self, version: "Version") -> "Version | None":
        """The newest draft that revises a version."""
        return self.drafts().filter(parent=version, taxonomy=version.taxonomy_id).first()

    def named(self, reference: str) -> "Version":
        """`bu` is the latest published version, and `bu@1` the first."""
        name, at, number = reference.partition("@")
        versions = self.published().defer("content")
        for version in versions.filter(taxonomy__name=name):
            if not at or str(version.number) == number:
                return version
        raise NotFound(f"There is no published taxonomy {reference!r}. Choose from {', '.join(map(str, versions))}.")


class Version(models.Model):
    """A draft until it has a number. From then on it never changes."""

    taxonomy = models.ForeignKey(Taxonomy, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField(null=True, blank=True)
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="children")
    content = models.JSONField(help_text="A taxonomy.scheme.Scheme.")
    digest = models.CharField(max_length=64, blank=True, help_text="SHA-256 of the published content.")
    note = models.TextField(blank=True, help_text="Why this version was published.")
    is_builtin = models.BooleanField(default=False, help_text="It comes with Hatan.")
    created_at = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True, blank=True)

    objects = VersionManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["taxonomy", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.taxonomy.name}@{self.number or 'draft'}"

    def get_absolute_url(self) -> str:
        return reverse("taxonomy:version", args=[self.pk])

    @property
    def is_draft(self) -> bool:
        return self.number is None

    @cached_property
    def scheme(self) -> Scheme:
        return msgspec.convert(self.content, Scheme)

    @property
    def is_breakdown(self) -> bool:
        """Whether its labels are NB, PB and B, which have their own majority rule."""
        return self.taxonomy.name == BREAKDOWN


def digest_of(scheme: Scheme) -> str:
    # Sorted, because Postgres hands a document back with its keys in another order.
    return hashlib.sha256(msgspec.json.encode(scheme, order="deterministic")).hexdigest()


@lru_cache(maxsize=64)
def published_scheme(digest: str) -> Scheme:
    """Shared between requests, so don't change it."""
    return Version.objects.filter(digest=digest)[0].scheme
