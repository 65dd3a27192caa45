"""What the report endpoints take and give. docs/reports.md describes the nested parts."""

from typing import Any

from rest_framework import serializers

from access.policy import LARGEST_ID
from access.serializers import Input
from agreement.actions.reports import RECENT_SECONDS
from agreement.actions.reviews import VERDICTS
from agreement.models import Remark, Review
from agreement.queries.labels import DEFAULT_THRESHOLD
from agreement.queries.reviews import LISTS, QUEUES
from annotation.answers import COMMENT_LENGTH

_LARGEST = 2**31 - 1


def _threshold() -> serializers.FloatField:
    help = "The share of the votes that PB or B needs to be the majority label."
    return serializers.FloatField(min_value=0, max_value=1, default=DEFAULT_THRESHOLD, help_text=help)


def _figure(help: str = "") -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=help or None)


def _rows(help: str, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField(), help_text=help, **options)


def _texts(help: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), help_text=help)


def _caveat() -> serializers.CharField:
    return serializers.CharField(allow_blank=True, help_text="Such as that the votes are simulated.")


def _matrix(help: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=serializers.FloatField()), help_text=help)


class FreshnessQuery(Input):
    max_age = serializers.IntegerField(
        min_value=0, max_value=_LARGEST, default=RECENT_SECONDS,
        help_text="For an open round: take a report that lacks only the answers of this many last seconds.",
    )  # fmt: skip


class FileQuery(FreshnessQuery):
    file = serializers.CharField(
        required=False,
        help_text="A table (.csv, .tex) or a figure (.svg) in place of the JSON, such as `confusion.svg`.",
    )


class ReportQuery(FileQuery):
    threshold = _threshold()
    turns = serializers.BooleanField(default=True, help_text="List each turn's votes and majority label.")


class CellQuery(FreshnessQuery):
    row = serializers.CharField(help_text="A category's code.")
    column = serializers.CharField(help_text="A category's code.")
    main = serializers.BooleanField(default=False, help_text="The codes are those of main categories.")
    threshold = _threshold()
    offset = serializers.IntegerField(min_value=0, max_value=_LARGEST, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=100, default=20)


class PairQuery(FileQuery):
    first = serializers.CharField(trim_whitespace=False, help_text="An annotator's name.")
    second = serializers.CharField(trim_whitespace=False, help_text="Another's.")


class ComparisonQuery(FileQuery):
    before = serializers.CharField(help_text="The round to compare with.")


class HistoryQuery(FileQuery):
    beside = serializers.CharField(required=False, help_text="A second taxonomy.")


class Figures(serializers.Serializer):
    round = serializers.CharField()
    taxonomy = serializers.CharField()
    simulated = serializers.BooleanField()
    computed_at = serializers.DateTimeField()
    out_of_date = serializers.BooleanField(help_text="Answers have come in since. Only for an open round.")
    progress = serializers.DictField(help_text="How far the round was.")
    dialogues = serializers.IntegerField()
    items = serializers.IntegerField(help_text="Target turns.")
    annotators = serializers.IntegerField()
    judgements = serializers.IntegerField()
    headline = serializers.CharField(help_text="The key of the figure to read first.")
    agreement_rate = _figure()
    fleiss_kappa = _figure()
    cohen_kappa = _figure("The mean over pairs of annotators.")
    cohen_pairs = serializers.IntegerField()
    cohen_coverage = _figure("The share of annotators who are in one of those pairs.")
    krippendorff_alpha = _figure("Nominal, or by MASI where answers have several labels.")
    krippendorff_alpha_ordinal = _figure()
    gwet_ac1 = _figure()
    others_share = _figure()
    intervals = serializers.DictField(help_text="By figure, its 95% interval as [from, to], or null.")
    undefined = serializers.DictField(child=serializers.CharField(), help_text="By key, why it is null.")
    first_votes = serializers.IntegerField(
        allow_null=True, help_text="Votes per turn in the agreement figures, if the round stops early."
    )
    excluded = _rows("The annotators whose answers are left out.")


class AgreementReport(Figures):
    confusion = _matrix("In the order of `categories`.")
    threshold = _figure()
    majority = serializers.DictField(child=serializers.IntegerField(), help_text="Turns by majority label.")
    majority_without_threshold = serializers.DictField(child=serializers.IntegerField(), allow_null=True)
    final = serializers.DictField(child=serializers.IntegerField(), help_text="Turns by final label.")
    decided_by = serializers.DictField(
        child=serializers.IntegerField(), help_text="Turns that the votes alone left open."
    )
    breakdown_targets = serializers.IntegerField(allow_null=True)
    review = serializers.DictField(help_text="How many majority labels were accepted, disputed and settled.")
    notes = _texts("How to read the figures.")
    next_steps = _rows("What to change, the most promising first.")
    categories = _rows("Each one's count, share and κ.")
    merges = _rows("What merging two categories would gain, the best first.")
    main_categories = serializers.DictField(allow_null=True, help_text="The same figures for main categories.")
    positions = serializers.DictField(help_text="The figures by place in the dialogue.")
    systems = _rows("The figures and counts of each system.")
    systems_left_out = serializers.IntegerField(help_text="Past a hundred, the systems with fewest judgements.")
    annotators_vary = serializers.BooleanField(help_text="Whether the intervals speak for other annotators too.")
    has_no_error_category = serializers.BooleanField()
    groups = serializers.DictField(help_text="The figures `within` and `between` groups of annotators.")
    questions = _rows("How often annotators parted ways at each question of the flow.")
    turns_by_b_votes = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    turns_by_entropy = _rows("In bits.")
    by_annotator = _rows("Volume, median time, label counts and κ with the others' majority.")
    turns = _rows("Each turn's votes, majority label, review and final label.", required=False)


class ConfusionCell(serializers.Serializer):
    codes = _texts("Its row and column.")
    caveat = _caveat()
    pairs = serializers.FloatField()
    items = serializers.IntegerField(help_text="The number of turns behind it.")
    turns = _rows("Those with most pairs first, each with its `context` and `answers`.")


class AnnotatorPair(serializers.Serializer):
    names = _texts("The first has the rows, and the second the columns.")
    caveat = _caveat()
    items = serializers.IntegerField()
    labels = _texts("Of the rows and columns.")
    table = _matrix("Turns by the two answers.")
    agreement_rate = _figure()
    cohen_kappa = _figure()
    standard_error = _figure()
    weighted_kappa = _figure("With linear weights, for ordered categories.")
    undefined = serializers.DictField(child=serializers.CharField())


class RoundComparison(serializers.Serializer):
    before = Figures()
    after = Figures()
    difference = serializers.DictField(help_text="Each figure after minus before, with `intervals` and `undefined`.")
    larger_than_chance = serializers.DictField(child=serializers.BooleanField(allow_null=True))
    verdict = serializers.CharField()
    across_corpora = serializers.BooleanField(help_text="The rounds are on different corpora.")
    method = serializers.CharField()
    shared_dialogues = serializers.IntegerField()
    shared_annotators = serializers.IntegerField()
    annotators_resampled = serializers.BooleanField()
    changes = _rows("What else differs: workers, dialogues, categories, the share of Others.")
    taxonomy_changes = _texts("From the one version to the other.")


class HistoryRound(Figures):
    version_note = serializers.CharField(allow_blank=True)
    since_last = serializers.DictField(allow_null=True, help_text="The comparison with the round before it.")


class TaxonomyHistory(serializers.Serializer):
    taxonomy = serializers.CharField()
    rounds = HistoryRound(many=True)


class Histories(serializers.Serializer):
    histories = TaxonomyHistory(many=True)


class OneTurn(Input):
    dialogue = serializers.CharField(trim_whitespace=False, help_text="Its id in the corpus.")
    turn = serializers.IntegerField(min_value=-_LARGEST, max_value=_LARGEST)


class TurnQuery(OneTurn):
    threshold = _threshold()


class NewReview(OneTurn):
    verdict = serializers.ChoiceField(VERDICTS, help_text="`settled` needs `labels`.")
    labels = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=200, help_text="The settled label."
    )
    note = serializers.CharField(default="", allow_blank=True, max_length=COMMENT_LENGTH)
    threshold = _threshold()
    after = serializers.IntegerField(
        min_value=0, max_value=LARGEST_ID, required=False,
        help_text="The id of the verdict that you saw standing, or 0 for none. If another stands by now, you get 409.",
    )  # fmt: skip


class NewRemark(OneTurn):
    text = serializers.CharField(default="", allow_blank=True, max_length=COMMENT_LENGTH)
    is_unclear = serializers.BooleanField(default=False, help_text="It marks the manual as unclear on this turn.")


class NewExample(OneTurn):
    labels = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=200)
    counter = serializers.BooleanField(default=False, help_text="Make it a counter-example.")
    parts = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=200,
        help_text="Of a category that has been split since: the draft's code of the part that you mean.",
    )  # fmt: skip


class ChangedDraft(serializers.Serializer):
    draft = serializers.CharField(source="*")
    based_on = serializers.CharField(source="parent")


class Tick(Input):
    id = serializers.IntegerField(min_value=1, max_value=LARGEST_ID, help_text="The mark's.")
    done = serializers.BooleanField(default=True)


class QueueQuery(FreshnessQuery):
    show = serializers.ChoiceField(list(QUEUES | LISTS), default="open")
    pair = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Two categories' codes: give it twice."
    )
    question = serializers.CharField(
        default="", help_text="A question's id, for the turns where annotators parted there."
    )
    threshold = _threshold()
    offset = serializers.IntegerField(min_value=0, max_value=_LARGEST, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=100, default=20)


class QueuedTurns(serializers.Serializer):
    items = serializers.IntegerField(help_text="The number of turns in the list.")
    turns = _rows("The most divided first, each with its `context` and `answers`.")


class LabelReview(serializers.ModelSerializer):
    dialogue = serializers.CharField(source="target.turn.dialogue.source_id")
    turn = serializers.IntegerField(source="target.turn.index")

    class Meta:
        model = Review
        fields = ("id", "dialogue", "turn", *Review.SHOWN, "reviewed_at")


class PastVerdict(serializers.ModelSerializer):
    class Meta:
        model = Review
        fields = ("id", *Review.SHOWN, "reviewed_at", "state")


class ThreadRemark(serializers.ModelSerializer):
    class Meta:
        model = Remark
        fields = ("id", "author", "text", "is_unclear", "written_at")


class TurnDiscussion(serializers.Serializer):
    verdicts = PastVerdict(many=True, help_text="Oldest first. At most one is `standing`.")
    thread = ThreadRemark(many=True)


class GivenReview(LabelReview):
    replaces = PastVerdict(allow_null=True, help_text="The verdict that stood before. It stays in the history.")

    class Meta(LabelReview.Meta):
        fields = (*LabelReview.Meta.fields, "replaces")  # type: ignore[assignment]


class TurnInFull(TurnDiscussion):
    dialogue = serializers.CharField()
    turn = serializers.IntegerField()
    dialogue_context = serializers.CharField(allow_blank=True)
    context = _rows("The turn, after those that lead up to it.")  # type: ignore[assignment]
    answers = _rows("Each counted answer's `annotator`, `labels`, `path` and `comment`.")
    votes = serializers.DictField(child=serializers.IntegerField())
    majority = serializers.CharField(allow_null=True)
    decided_by = serializers.CharField()
    review = PastVerdict(allow_null=True, help_text="The verdict that stands.")
    final = serializers.CharField(allow_null=True, help_text="The settled label, or else the majority label.")
    final_source = serializers.CharField(allow_null=True, help_text="`settled` or `majority`.")
    is_breakdown_target = serializers.BooleanField(allow_null=True, help_text="Null unless it is a breakdown round.")


class Mark(serializers.ModelSerializer):
    round = serializers.CharField(source="round.name")
    dialogue = serializers.CharField(source="target.turn.dialogue.source_id")
    turn = serializers.IntegerField(source="target.turn.index")
    is_done = serializers.BooleanField(help_text="It is ticked off in the taxonomy's newest draft.")

    class Meta:
        model = Remark
        fields = ("id", "round", "dialogue", "turn", "author", "text", "written_at", "is_done")
