from typing import Any

from rest_framework import serializers

from access.serializers import Input
from corpus.actions import LARGEST_SEED, MOST_BATCHES
from corpus.fields import CONDITION_HELP, flat_fields
from corpus.forms import SPLIT_HELP
from corpus.models import Corpus, Dialogue, Turn

_MARKDOWN_HELP = Corpus.is_markdown.field.help_text


class Part(serializers.Serializer):
    name = serializers.CharField()
    dialogues = serializers.IntegerField()
    systems = serializers.DictField(child=serializers.IntegerField(), help_text="Dialogues by subset.")


class CorpusSummarySerializer(Part):
    pass


class CorpusSerializer(Part):
    description = serializers.CharField(source="corpus.description")
    is_markdown = serializers.BooleanField(source="corpus.is_markdown", help_text=_MARKDOWN_HELP)
    rounds = serializers.ListField(child=serializers.CharField())


class CorpusChanges(Input):
    is_markdown = serializers.BooleanField(help_text=_MARKDOWN_HELP)


class BatchSerializer(Part):
    seed = serializers.IntegerField(source="batch.seed")
    rounds = serializers.ListField(child=serializers.CharField(), help_text="The rounds that took it.")


class CorpusBatchesSerializer(serializers.Serializer):
    corpus = serializers.CharField(source="name")
    batches = BatchSerializer(many=True)
    left_over = serializers.IntegerField(help_text="Dialogues in no batch.")


class Split(Input):
    count = serializers.IntegerField(min_value=1, max_value=MOST_BATCHES, help_text=SPLIT_HELP["count"])
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=0, help_text=SPLIT_HELP["seed"])
    per_system = serializers.IntegerField(
        min_value=1, allow_null=True, default=None, help_text=SPLIT_HELP["per_system"]
    )
    use_all = serializers.BooleanField(default=False, help_text=SPLIT_HELP["use_all"])


class DialogueFilter(Input):
    subset = serializers.CharField(required=False, help_text="The system that it came from.")
    batch = serializers.CharField(required=False, help_text="A batch's name.")
    where = serializers.ListField(child=serializers.CharField(), required=False, help_text=CONDITION_HELP)


class TurnSerializer(serializers.ModelSerializer):
    is_tool = serializers.SerializerMethodField(help_text="Its kind is call or result.")

    class Meta:
        model = Turn
        fields = ["index", "speaker", "kind", "text", "calls", "reasoning", "is_tool"]
        read_only_fields = fields[:-1]

    def get_is_tool(self, turn: Turn) -> bool:
        return turn.kind in (Turn.Kind.CALL, Turn.Kind.RESULT)


class DialogueSummarySerializer(serializers.ModelSerializer):
    extra = serializers.SerializerMethodField(help_text="The other fields that its file had, which `where` takes.")

    class Meta:
        model = Dialogue
        fields = read_only_fields = ["id", "source_id", "subset", "extra"]
        extra_kwargs = {
            "source_id": {"help_text": "Its id in its file, and `dialogue` in judgements and exports."},
            "context": {"help_text": "The system prompt, or the text that the dialogue is about."},
        }

    def get_extra(self, dialogue: Dialogue) -> dict[str, Any]:
        return flat_fields(dialogue.extra)


class DialogueSerializer(DialogueSummarySerializer):
    turns = TurnSerializer(many=True)

    class Meta(DialogueSummarySerializer.Meta):
        fields = read_only_fields = [*DialogueSummarySerializer.Meta.fields, "context", "turns"]
