"""Models, their runs and their checks, as the REST API and `--json` give them."""

from typing import Any

from rest_framework import serializers

from access.serializers import Input, Upload
from chat.serializers import EndpointError
from model_annotators.models import DEFAULT_EPSILON, RUN_SETTINGS, ModelAnnotator, ModelLabel
from model_annotators.queries import failures_of


def _figure(help_text: str | None = None) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=help_text)


def _counts(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), help_text=help_text)


class ModelSummary(serializers.ModelSerializer):
    status = serializers.CharField(help_text="`running`, `pausing`, `paused`, `interrupted`, `failed` or `done`.")
    system = serializers.CharField(allow_null=True)
    first_stage = serializers.CharField(
        source="first_stage.round", allow_null=True, help_text="The breakdown round on which it finds its turns."
    )
    is_capped = serializers.BooleanField(help_text="It has reached `max_calls`.")
    cost = _figure("So far, where a price is given and the endpoint counts tokens.")
    error = EndpointError()

    class Meta:
        model = ModelAnnotator
        fields: tuple[str, ...] = (
            "name", "status", "is_imported", "system", "model", "parameters", *RUN_SETTINGS, "first_stage", "turns",
            "labelled", "failed", "calls", "is_capped", "input_tokens", "output_tokens", "cost", "error", "created_at",
        )  # fmt: skip


class ModelDetails(ModelSummary):
    prompt = serializers.CharField(source="prompt_text")
    failures = serializers.SerializerMethodField(help_text=f"Turns by cause: {', '.join(ModelLabel.Failure.values)}.")

    class Meta(ModelSummary.Meta):
        fields = (*ModelSummary.Meta.fields, "failures", "prompt")

    def get_failures(self, annotator: ModelAnnotator) -> dict[str, int]:
        return failures_of(annotator)


class ModelPlan(Input, serializers.ModelSerializer):
    name = serializers.CharField(help_text="A name that the round has already means that model.")
    system = serializers.CharField(required=False, help_text="The system to call. A new model needs one.")

    class Meta:
        model = ModelAnnotator
        fields: tuple[str, ...] = ("name", "system", *RUN_SETTINGS)
        validators: list[Any] = []


class ModelRun(ModelPlan):
    retry_failed = serializers.BooleanField(default=False, help_text="Ask again about the turns that got no label.")

    class Meta(ModelPlan.Meta):
        fields = (*ModelPlan.Meta.fields, "retry_failed")


class ModelEstimate(serializers.Serializer):
    calls = serializers.IntegerField(help_text="That are left to make, without retries.")
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = _figure()
    is_capped = serializers.BooleanField(help_text="`max_calls` will pause it before the end.")
    prompt = serializers.CharField()


class ModelImport(Input):
    file = Upload(help_text="A table with the columns dialogue, turn and label.")
    name = serializers.CharField()
    model = serializers.CharField(default="", help_text="Which model made them, for the record.")
    encoding = serializers.CharField(default="", help_text="If it is not UTF-8.")


class CheckQuery(Input):
    epsilon = serializers.FloatField(
        default=DEFAULT_EPSILON, help_text="0.1 for a crowd, 0.15 for skilled annotators and 0.2 for experts."
    )


class ComparisonQuery(CheckQuery):
    model = serializers.ListField(child=serializers.CharField(), default=list, help_text="Repeat it. Default: all.")


class AgreementWithPeople(serializers.Serializer):
    turns = serializers.IntegerField()
    agreement_rate = _figure()
    agreement_rate_interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    kappa = _figure()
    kappa_interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class CategoryCheck(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()
    people_rate = _figure()
    model_rate = _figure()
    precision = _figure()
    recall = _figure()
    kappa = _figure()
    person_precision = _figure("Of a person against the others. Their recall is the same.")
    person_kappa = _figure()


class AltTestOutcome(serializers.Serializer):
    winning_rate = _figure()
    advantage_probability = _figure()
    passed = serializers.BooleanField(allow_null=True, help_text="Null where `verdict` says what is still needed.")


class AltTestBaseline(AltTestOutcome):
    def get_fields(self) -> dict[str, Any]:
        return {"label": serializers.CharField(), **super().get_fields()}


class AltTestPerson(serializers.Serializer):
    annotator = serializers.CharField()
    turns = serializers.IntegerField()
    advantage_probability = serializers.FloatField()
    p_value = serializers.FloatField(help_text="Before the correction.")
    beaten = serializers.BooleanField()


class AltTest(AltTestOutcome):
    epsilon = serializers.FloatField()
    verdict = serializers.CharField()
    can_tell = serializers.BooleanField(help_text="False with no test, or if the commonest label passes too.")
    commonest_label = AltTestBaseline(allow_null=True, help_text="The same test for always giving that label.")
    people = AltTestPerson(many=True)


class ModelScores(serializers.Serializer):
    name = serializers.CharField()
    model = AgreementWithPeople()
    categories = CategoryCheck(many=True)
    alt_test = AltTest()


class ModelDifference(serializers.Serializer):
    dialogue = serializers.CharField()
    turn = serializers.IntegerField()
    votes = _counts("The people's, by answer.")
    path = serializers.CharField()
    reason = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "label": serializers.CharField(help_text="The model's.")}


class ModelCheck(ModelScores):
    round = serializers.CharField()
    taxonomy = serializers.CharField()
    part = serializers.CharField(help_text="`all`, or `unseen half` for a model with added instructions.")
    left_out = _counts("Turns that people labelled, by cause: `examples`, `seen`, `failed` and `not_asked`.")
    person = AgreementWithPeople(help_text="A person against the other people on the turn.")
    seen_half = AgreementWithPeople(allow_null=True)
    confusion = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()), help_text="People's rows, the model's columns."
    )
    cautions = serializers.ListField(child=serializers.CharField())
    hides_half = serializers.BooleanField(help_text="`differences` leaves out the unseen half.")
    differences = ModelDifference(many=True)


class ModelComparison(serializers.Serializer):
    round = serializers.CharField()
    turns = serializers.IntegerField(help_text="That people and all the models labelled.")
    part = serializers.CharField()
    person = AgreementWithPeople()
    models = ModelScores(many=True)
    left_out = serializers.ListField(child=serializers.CharField(), help_text="Models with few labels.")
