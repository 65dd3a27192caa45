from rest_framework import serializers

from access.serializers import Input
from corpus.actions import LARGEST_SEED, MOST_BATCHES
from corpus.forms import SPLIT_HELP
from corpus.models import Dialogue, Turn


class Part(serializers.Serializer):
    name = serializers.CharField()
    dialogues = serializers.IntegerField()
    systems = serializers.DictField(child=serializers.IntegerField(), help_text="Dialogues by subset.")


class CorpusSummarySerializer(Part):
    pass


class CorpusSerializer(Part):
    description = serializers.CharField(source="corpus.description")
    rounds = serializers.ListField(child=serializers.CharField())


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


class TurnSerializer(serializers.ModelSerializer):
    class Meta:
        model = Turn
        fields = read_only_fields = ["index", "speaker", "text", "is_tool"]


class DialogueSerializer(serializers.ModelSerializer):
    turns = TurnSerializer(many=True)

    class Meta:
        model = Dialogue
        fields = ["id", "source_id", "subset", "context", "turns"]
        read_only_fields = fields[:-1]
        extra_kwargs = {
            "source_id": {"help_text": "Its id in its file, and `dialogue` in judgements and exports."},
            "context": {"help_text": "The system prompt, or the text that the dialogue is about."},
        }
