import hashlib
from functools import cached_property, lru_cache
from typing import Any

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.errors import NotFound
from core.fields import NAME_LENGTH
from taxonomy.keys import give_first_keys, without_keys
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
        scheme = msgspec.convert(self.content, Scheme)
        if self.is_draft:
            give_first_keys(scheme)
        return scheme

    @property
    def title(self) -> str:
        return self.scheme.say(self.scheme.title)

    @property
    def category_count(self) -> int:
        return len(self.scheme.categories)

    @property
    def has_flow(self) -> bool:
        return self.scheme.flow is not None

    @property
    def plain_content(self) -> dict[str, Any]:
        """As in its file."""
        return dict(msgspec.to_builtins(without_keys(self.scheme)))

    @property
    def is_breakdown(self) -> bool:
        """Whether its labels are NB, PB and B, which have their own majority rule."""
        return self.taxonomy.name == BREAKDOWN

    def next_edit(self, *, redo: bool) -> "Edit | None":
        """The one that Undo would take back, or that Redo would make again."""
        edits = Edit.objects.filter(draft=self, is_undone=redo).select_related("by").defer("content")
        return edits.order_by("id" if redo else "-id").first()


class Edit(models.Model):
    """One change to a draft, kept so that it can be undone."""

    draft = models.ForeignKey(Version, models.CASCADE, related_name="edits")
    what = models.TextField(help_text="Such as “Remove 7 Analysis failure”.")
    content = models.JSONField(help_text="The draft's content before it or, once it is undone, after it.")
    is_undone = models.BooleanField(default=False)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.what

    @property
    def outcome(self) -> str:
        return f"{'Undone' if self.is_undone else 'Redone'}: {self.what}."


def digest_of(scheme: Scheme) -> str:
    # Sorted, because Postgres hands a document back with its keys in another order.
    return hashlib.sha256(msgspec.json.encode(scheme, order="deterministic")).hexdigest()


@lru_cache(maxsize=64)
def published_scheme(digest: str) -> Scheme:
    """Shared between requests, so don't change it."""
    return Version.objects.filter(digest=digest)[0].scheme
