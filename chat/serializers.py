from typing import Any

from rest_framework import serializers

from access.serializers import Input
from chat.models import SYSTEM_FIELDS, KeyTie, System


class ChatSystem(Input, serializers.ModelSerializer):
    name = serializers.CharField(help_text="The subset of its dialogues. Workers never see it.")

    class Meta:
        model = System
        fields = SYSTEM_FIELDS


class ChatKeyTie(Input, serializers.ModelSerializer):
    class Meta:
        model = KeyTie
        fields = ("id", "variable", "origin")
        validators: list[Any] = []  # tying twice changes nothing


class EndpointError(serializers.CharField):
    """It may name hosts and accounts, or quote the system prompt."""

    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="Empty for readers.", **options)

    def to_representation(self, value: str) -> str:
        return "" if self.context.get("is_reader") else value
