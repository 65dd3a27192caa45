"""What the REST API takes and gives. The replies' shapes only describe them, for the schema."""

from typing import Any

from django.urls import reverse
from rest_framework import serializers as s

from access.serializers import Input
from core.fields import NAME_LENGTH
from detection.detectors import DEFAULT, DETECTORS, MODEL_HELP, MODEL_LENGTH
from detection.models import Run
from detection.queries.questions import MOST_COMPARED
from detection.stats.names import MEASURES


class RunUpload(Input):
    file = s.FileField(help_text="A zip of `<dialogue-id>.labels.json` files.")
    name = s.CharField(max_length=NAME_LENGTH, required=False, help_text="By default, the file's name.")
    only = s.CharField(max_length=200, required=False, help_text="A pattern for the paths inside the zip.")


class DetectRequest(Input):
    detectors = s.ListField(child=s.ChoiceField(list(DETECTORS)), min_length=1, max_length=10, default=[DEFAULT])
    train = s.CharField(required=False, help_text="Another round to train on, in place of cross-validation.")
    corpus = s.CharField(required=False, help_text="A corpus to predict. That run is on no leaderboard.")
    openings = s.BooleanField(default=True, help_text="Whether to predict the opening turns of `corpus`.")
    model = s.CharField(max_length=MODEL_LENGTH, default="", allow_blank=True, help_text=MODEL_HELP)


class AtThreshold(Input):
    threshold = s.FloatField(min_value=0, max_value=1, required=False)


class OfRuns(AtThreshold):
    run = s.ListField(
        child=s.CharField(), required=False, max_length=MOST_COMPARED, help_text="Names. By default, the latest 20."
    )


class RunSerializer(s.ModelSerializer):
    applied_to = s.SlugRelatedField[Any]("name", read_only=True, allow_null=True, help_text="The corpus it predicts.")
    file = s.SerializerMethodField(help_text="Where to download it.")

    class Meta:
        model = Run
        fields = read_only_fields = ("id", "name", "training", "is_uploaded", "applied_to", "created_at", "file")

    def get_file(self, run: Run) -> str:
        path = reverse("detection:api_file", args=[run.round.name, run.pk])
        return self.context["request"].build_absolute_uri(path) if "request" in self.context else path


def _figure() -> s.FloatField:
    return s.FloatField(allow_null=True)


def _numbers(**options: Any) -> s.ListField:
    return s.ListField(child=s.FloatField(), **options)


class DetectorMeasures(s.Serializer):
    def get_fields(self) -> dict[str, s.Field]:
        measures = {key: s.FloatField(allow_null=True, help_text=it.title) for key, it in MEASURES.items()}
        return super().get_fields() | measures


class SystemMeasures(DetectorMeasures):
    system = s.CharField(allow_blank=True)
    turns = s.IntegerField()


class BehindBest(s.Serializer):
    jsd = s.FloatField(allow_null=True, help_text="On the turns that both have.")
    interval = _numbers(allow_null=True)


class RankedRun(DetectorMeasures):
    id = s.IntegerField(allow_null=True, help_text="A model annotator has none.")
    name = s.CharField()
    training = s.CharField(allow_blank=True)
    is_model = s.BooleanField(help_text="It is a model annotator, each of whose labels is taken as certain.")
    turns = s.IntegerField(help_text="Those that it is scored on. A model annotator may lack some.")
    is_ranked = s.BooleanField(help_text="It has at least 95% of the turns. The others come last.")
    intervals = s.DictField(child=_numbers(allow_null=True), help_text="95%, by measure.")
    undefined = s.DictField(child=s.CharField(), help_text="Why a measure is null.")
    by_system = SystemMeasures(many=True)
    behind_best = BehindBest()


class UnscoredRun(s.Serializer):
    id = s.IntegerField(allow_null=True)
    name = s.CharField()
    reason = s.CharField()


class CategoryRecall(s.Serializer):
    code = s.CharField()
    name = s.CharField(allow_blank=True)
    turns = s.IntegerField()
    recall_pb_b = s.ListField(
        child=_figure(), help_text="The share labelled PB or B by each run, in the leaderboard's order."
    )
    recall_b = s.ListField(child=_figure())


class ErrorRoundRecall(s.Serializer):
    round = s.CharField()
    taxonomy = s.CharField()
    simulated = s.BooleanField()
    turns_without_category = s.IntegerField()
    categories = CategoryRecall(many=True)


class _Answer(s.Serializer):
    round = s.CharField()
    simulated = s.BooleanField(help_text="Whether the votes are.")
    threshold = s.FloatField()
    dialogues = s.IntegerField()
    turns = s.IntegerField()
    settled_turns = s.IntegerField(required=False, help_text="They are scored against their settled label.")
    computed_at = s.DateTimeField()
    out_of_date = s.BooleanField(help_text="Votes have changed since.")


class DetectorLeaderboard(_Answer):
    runs = RankedRun(many=True, help_text="By JS divergence, the best first.")
    unscored = UnscoredRun(many=True)
    always_the_mean = DetectorMeasures()
    recall_by_category = ErrorRoundRecall(many=True)


class BDetection(s.Serializer):
    precision = _figure()
    recall = _figure()
    f1 = _figure()
    f1_interval = _numbers(allow_null=True)
    hits = s.IntegerField()
    flagged = s.IntegerField()
    true = s.IntegerField()


class Ensemble(s.Serializer):
    method = s.CharField(help_text="random, best_run, or_all, or_subset, vote or svm.")
    runs = s.ListField(child=s.CharField())
    needed = s.IntegerField(allow_null=True, help_text="How many of the runs must say B.")
    chosen_on_scored_data = s.BooleanField(help_text="If so, `on_all` flatters it.")
    on_all = BDetection(allow_null=True)
    cross_validated = BDetection(allow_null=True)


class EntropyAgainstAccuracy(s.Serializer):
    pearson_r = _figure()
    undefined = s.CharField(allow_null=True)
    points = s.ListField(child=_numbers(), help_text="Entropy in bits, share of runs right, number of turns.")


class RunComparison(_Answer):
    runs = s.ListField(child=s.CharField())
    entropy = EntropyAgainstAccuracy()
    b_turns_by_runs_right = s.ListField(child=s.IntegerField())
    folds = s.IntegerField()
    ensembles = Ensemble(many=True)
    figure = s.CharField(help_text="The plot of `entropy`, as SVG.")


class CombinedModels(s.Serializer):
    combiner = s.CharField(help_text="random_forest, linear_svm or rbf_svm.")
    unified = BDetection()
    aggregated = BDetection()
    shuffled = BDetection()


class AnnotatorModelResults(_Answer):
    seats = s.IntegerField()
    seats_are_annotators = s.BooleanField(help_text="False where the panel differs between dialogues.")
    folds = s.IntegerField()
    rows = CombinedModels(many=True)
