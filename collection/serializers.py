"""The shapes of the REST API's collections and chats."""

from typing import Any

from django.conf import settings
from rest_framework import serializers

from access.serializers import Input
from collection.models import RULES, Chat, Collection
from collection.queries import chat_details
from corpus.models import Turn


class CollectionChange(Input, serializers.ModelSerializer):
    systems = serializers.ListField(child=serializers.CharField(), max_length=1000, help_text="Their names.")
    language = serializers.ChoiceField([code for code, _ in settings.LANGUAGES], required=False)

    class Meta:
        model = Collection
        fields: tuple[str, ...] = ("systems", "language", *RULES)


class NewCollection(CollectionChange):
    open = serializers.BooleanField(default=False, help_text="Open it at once.")

    class Meta(CollectionChange.Meta):
        fields = ("name", *CollectionChange.Meta.fields, "open")


class CollectionSummary(serializers.ModelSerializer):
    class Meta:
        model = Collection
        fields: tuple[str, ...] = ("name", "state", *RULES, "calls")

    state = serializers.CharField(help_text="`draft`, `open` or `closed`.")


class SystemProgress(serializers.Serializer):
    name = serializers.CharField()
    chats = serializers.DictField(child=serializers.IntegerField(), help_text="How many have each status.")
    is_paused = serializers.BooleanField(help_text="Its last chats failed. Opening the collection resumes it.")
    last_error = serializers.CharField()


class CollectionDetails(CollectionSummary):
    corpus = serializers.CharField()
    language = serializers.CharField()
    finished = serializers.IntegerField()
    wanted = serializers.IntegerField()
    most_calls = serializers.IntegerField()
    systems = SystemProgress(many=True)
    join_code = serializers.CharField(allow_null=True, help_text="Null for readers.")
    join_url = serializers.CharField(allow_null=True)

    class Meta(CollectionSummary.Meta):
        fields = (
            *CollectionSummary.Meta.fields,
            "corpus", "language", "finished", "wanted", "most_calls", "systems", "join_code", "join_url",
        )  # fmt: skip


class ChatFilter(Input):
    status = serializers.ChoiceField(Chat.State.values, required=False)


class ChatTurn(serializers.Serializer):
    speaker = serializers.CharField(help_text=" or ".join(Turn.Speaker.values))
    text = serializers.CharField()


class CollectedChat(serializers.Serializer):
    id = serializers.IntegerField()
    status = serializers.CharField(help_text=", ".join(Chat.State.values))
    system = serializers.CharField()
    worker = serializers.CharField(help_text="Their pseudonym.")
    dialogue = serializers.CharField(allow_null=True, help_text="Its id in the corpus, if it is finished.")
    turns = ChatTurn(many=True)
    error = serializers.CharField()
    started_at = serializers.DateTimeField()

    def to_representation(self, chat: Any) -> dict[str, Any]:
        return chat_details(chat)
