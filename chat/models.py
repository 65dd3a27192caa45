from typing import Any

from django.core.validators import MaxLengthValidator
from django.db import models
from django.urls import reverse

from chat.validators import KEY_PREFIX, validate_endpoint, validate_key_variable, validate_parameters
from core.errors import NotFound
from core.fields import NAME_LENGTH, between
from corpus.models import Turn

SYSTEM_FIELDS = ("name", "url", "model", "key_variable", "prompt", "openings", "parameters", "timeout")


def without_token_limits(parameters: dict[str, Any]) -> dict[str, Any]:
    """A limit doesn't change what a system is, since a reply that reaches it is never kept."""
    return {name: value for name, value in parameters.items() if name not in ("max_tokens", "max_completion_tokens")}


class Named(models.Manager):
    def named(self, name: str) -> Any:
        if found := self.filter(name=name).first():
            return found
        raise NotFound(f"There is no {self.model._meta.verbose_name} named {name!r}.")


class System(models.Model):
    """A chat system behind an OpenAI-compatible endpoint."""

    name = models.CharField(
        max_length=NAME_LENGTH, unique=True, help_text="The subset of its dialogues. Workers never see it."
    )
    url = models.CharField(
        "endpoint",
        max_length=500,
        validators=[validate_endpoint],
        help_text="The address before /chat/completions, such as https://api.openai.com/v1.",
    )
    model = models.CharField(max_length=200, help_text="As the endpoint names it.")
    key_variable = models.CharField(
        max_length=100,
        blank=True,
        validators=[validate_key_variable],
        help_text=f"The environment variable that holds the key, such as {KEY_PREFIX}OPENAI. Empty for no key.",
    )
    prompt = models.TextField("system prompt", blank=True, validators=[MaxLengthValidator(100_000)])
    openings = models.TextField(
        "opening lines",
        blank=True,
        validators=[MaxLengthValidator(100_000)],
        help_text="One per line, used in turn. With none, the worker speaks first.",
    )
    parameters = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_parameters],
        help_text='Added to each request, such as {"temperature": 0.7, "max_tokens": 200}.',
    )
    timeout = models.PositiveIntegerField(
        "time-out", default=30, validators=between(1, 300), help_text="Seconds to wait for one reply."
    )

    objects = Named()

    class Meta:
        db_table = "collection_system"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("chat:system", args=[self.pk])

    @property
    def job_key(self) -> str:
        return f"system {self.pk}"

    def opening(self, number: int) -> list[dict[str, str]]:
        """The turns that its chat of this number starts with: one, or none."""
        lines = [line.strip() for line in self.openings.splitlines() if line.strip()]
        return [{"speaker": Turn.Speaker.SYSTEM.value, "text": lines[number % len(lines)]}] if lines else []


class KeyTies(models.Manager["KeyTie"]):
    def complaint(self, variable: str, origin: str) -> str:
        """Why the key may not be sent there. Empty if it may."""
        if self.filter(variable=variable, origin=origin).exists():
            return ""
        return f"{variable} is not tied to {origin}, so it can't be sent there. An admin can tie it under Keys."


class KeyTie(models.Model):
    """An admin's or the operator's leave to send one key to one origin."""

    variable = models.CharField(
        "key variable", max_length=100, validators=[validate_key_variable], help_text=f"Such as {KEY_PREFIX}OPENAI."
    )
    origin = models.CharField(
        "address",
        max_length=500,
        validators=[validate_endpoint],
        help_text="Such as https://api.openai.com. Its scheme, host and port count.",
    )

    objects = KeyTies()

    class Meta:
        ordering = ["variable", "origin"]
        constraints = [models.UniqueConstraint(fields=["variable", "origin"], name="one_tie_per_key_and_origin")]
