from rest_framework import serializers

from access.serializers import Input
from corpus.actions import LARGEST_SEED, MOST_BATCHES
from corpus.models import Turn


class Part(serializers.Serializer):
    name = serializers.CharField()
    dialogues = serializers.IntegerField()
    systems = serializers.DictField(child=serializers.IntegerField(), help_text="Dialogues by subset.")


class CorpusSummarySerializer(Part):
    pass


class CorpusSerializer(Part):
    description = serializers.CharField()
    rounds = serializers.ListField(child=serializers.CharField())


class BatchSerializer(Part):
    seed = serializers.IntegerField()
    rounds = serializers.ListField(child=serializers.CharField(), help_text="Those that took it.")


class CorpusBatchesSerializer(serializers.Serializer):
    corpus = serializers.CharField()
    batches = BatchSerializer(many=True)
    left_over = serializers.IntegerField(help_text="Dialogues in no batch.")


class Split(Input):
    count = serializers.IntegerField(min_value=1, max_value=MOST_BATCHES, help_text="How many batches.")
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=0)
    per_system = serializers.IntegerField(
        min_value=1, allow_null=True, default=None, help_text="Dialogues per system and batch. Null: as many as fit."
    )
    use_all = serializers.BooleanField(default=False, help_text="Leave none over, and keep the corpus's proportions.")


class DialogueFilter(Input):
    subset = serializers.CharField(required=False, help_text="The system that it came from.")
    batch = serializers.CharField(required=False, help_text="A batch's name.")


class TurnSerializer(serializers.Serializer):
    index = serializers.IntegerField()
    speaker = serializers.ChoiceField(Turn.Speaker.values)
    text = serializers.CharField()
    is_tool = serializers.BooleanField(help_text="A tool call or its result, which is never a target.")


class DialogueSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    source_id = serializers.CharField(help_text="Its id in its file, and `dialogue` in judgements and exports.")
    subset = serializers.CharField(help_text="The system that it came from.")
    context = serializers.CharField(help_text="The prompt, or the text that it is about.")  # type: ignore[assignment]
    turns = TurnSerializer(many=True)
