"""The shapes of the REST API's collections and chats."""

from typing import Any

from django.conf import settings
from rest_framework import serializers

from access.serializers import Input
from chat.serializers import EndpointError
from collection.models import RULES, Chat, Collection
from collection.queries import CollectionProgress
from corpus.models import Turn
from crowd.queries.links import main_link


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
    name = serializers.CharField(source="share.system.name")
    chats = serializers.DictField(child=serializers.IntegerField(), help_text="How many have each status.")
    is_paused = serializers.BooleanField(
        source="share.is_paused", help_text="Its last chats failed. Opening the collection resumes it."
    )
    last_error = EndpointError(source="share.last_error")


class CollectionDetails(CollectionSummary):
    corpus = serializers.CharField()
    language = serializers.CharField(source="posting.language")
    finished = serializers.IntegerField(source="progress.finished")
    wanted = serializers.IntegerField(source="progress.wanted")
    most_calls = serializers.IntegerField(source="progress.most_calls")
    systems = SystemProgress(source="progress.systems", many=True)
    join_code = serializers.CharField(source="link.code", allow_null=True, help_text="Null for readers.")
    join_url = serializers.CharField(source="link.url", allow_null=True)

    def to_representation(self, collection: Any) -> dict[str, Any]:
        """With `is_reader` in the context, it leaves out what readers may not see."""
        collection.progress = CollectionProgress(collection)
        collection.link = None if self.context.get("is_reader") else main_link(collection.posting)
        return super().to_representation(collection)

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
    system = serializers.CharField(source="share.system.name")
    worker = serializers.CharField(source="participant.worker.name", help_text="Their pseudonym.")
    dialogue = serializers.CharField(
        source="dialogue.source_id", allow_null=True, help_text="Its id in the corpus, if it is finished."
    )
    turns = ChatTurn(many=True)
    error = EndpointError()
    started_at = serializers.DateTimeField()
