from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from access.serializers import Input
from annotation.answers import COMMENT_LENGTH
from annotation.models import Correction, Exercise, Judgement, Round
from annotation.queries import exercises

ANY_STATUS = "all"


class AcceptableAnswer(Input):
    turn = s.IntegerField()
    accept = s.ListField(child=s.CharField(), help_text="The acceptable codes. With none, the turn is not marked.")
    feedback = s.CharField(max_length=COMMENT_LENGTH, allow_blank=True, required=False, help_text="Shown in practice.")


class NewExercise(Input):
    dialogue = s.CharField(max_length=200, trim_whitespace=False, help_text="Its id in its corpus.")
    corpus = s.CharField(required=False, help_text="The round's own, unless given.")
    use = s.ChoiceField(Exercise.Kind.values)
    answers = s.ListField(
        child=AcceptableAnswer(), required=False, help_text="Unless given, the clear answers of other rounds' votes."
    )


class QualityRules(Input):
    pass_mark = s.FloatField(min_value=0, max_value=1, required=False, help_text="For the test, and the checks' flag.")
    check_every = s.IntegerField(min_value=2, max_value=1000, required=False)


class SuggestionQuery(Input):
    votes_in = s.CharField(required=False, help_text="A round with the same version. Unless given, the most fitting.")


class ExerciseSerializer(s.Serializer):
    id = s.IntegerField()
    use = s.ChoiceField(Exercise.Kind.values, source="kind")
    corpus = s.CharField(source="dialogue.corpus.name")
    dialogue = s.CharField(source="dialogue.source_id")
    answers = AcceptableAnswer(source="key", many=True)
    workers = s.IntegerField(source="tries")
    marks = s.IntegerField(allow_null=True)
    out_of = s.IntegerField(allow_null=True)


class QualitySerializer(s.Serializer):
    pass_mark = s.FloatField()
    check_every = s.IntegerField(allow_null=True)
    exercises = s.SerializerMethodField()

    @extend_schema_field(ExerciseSerializer(many=True))
    def get_exercises(self, round: Round) -> object:
        return ExerciseSerializer(exercises.exercises_of(round), many=True).data


class SuggestedExerciseSerializer(s.Serializer):
    corpus = s.CharField(source="dialogue.corpus.name")
    dialogue = s.CharField(source="dialogue.source_id")
    answers = AcceptableAnswer(many=True)
    votes_in = s.CharField(source="source.name")
    simulated = s.BooleanField(source="is_simulated")


class JudgementFilter(Input):
    status = s.ChoiceField(
        [*Judgement.Status.values, ANY_STATUS], default="counted", help_text="Only counted ones enter figures."
    )
    label = s.CharField(required=False, help_text="A code that the answer holds.")  # type: ignore[assignment]
    annotator = s.CharField(required=False, help_text="A pseudonym, or an imported id.")
    group = s.CharField(required=False, help_text="The annotator's group.")
    dialogue = s.CharField(required=False, help_text="A dialogue's source id.")
    turn = s.IntegerField(required=False, help_text="A turn's number within its dialogue.")
    subset = s.CharField(required=False, help_text="The system that the dialogue came from.")
    commented = s.BooleanField(required=False, help_text="Only those with, or without, a comment.")


class CorrectionSerializer(s.ModelSerializer):
    """What a judgement said before its annotator corrected it."""

    path = s.ListField(child=s.CharField())

    class Meta:
        model = Correction
        fields = ["label", "path", "comment", "corrected_at"]


class JudgementSerializer(s.Serializer):
    """One annotator's answer on one turn."""

    id = s.IntegerField()
    dialogue = s.CharField(help_text="The dialogue's source id.")
    subset = s.CharField()
    turn = s.IntegerField()
    text = s.CharField(help_text="The turn's utterance.")
    annotator = s.CharField(allow_null=True, help_text="A pseudonym or imported id. Null if anonymous.")
    group = s.CharField()
    label = s.CharField(help_text="The category's code. Several are joined by +.")  # type: ignore[assignment]
    status = s.ChoiceField(Judgement.Status.values)
    path = s.ListField(child=s.CharField(), help_text="Steps of question:choice in the flow.")
    milliseconds = s.IntegerField(allow_null=True)
    comment = s.CharField()
    simulated = s.BooleanField(help_text="A program made this vote up.")
    corrections = CorrectionSerializer(many=True, help_text="Its earlier answers, oldest first.")


class SeatHandOver(Input):
    worker = s.CharField(max_length=200, help_text="The pseudonym or the id of the seat's holder.")


class SeatSerializer(s.Serializer):
    number = s.IntegerField()
    holder = s.CharField(allow_null=True, help_text="A pseudonym. Null while the seat is free.")
    former = s.ListField(child=s.CharField(), help_text="Those who held it before it was handed over.")
    done = s.IntegerField()
    skipped = s.IntegerField(help_text="By the holder.")
    left = s.IntegerField(help_text="The dialogues that the round still waits for from this seat.")
    active_at = s.DateTimeField(allow_null=True)
    is_idle = s.BooleanField(help_text="It has dialogues left, and nobody holds one now.")
