"""What the findings endpoints take and give. The command's --json prints the same."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from access.serializers import Input
from annotation.models import Round
from corpus.fields import CONDITION_HELP
from findings.question import ALL, BASES, BEFORE, DEFAULT_MARGIN, NO_PAIRS, POSITION, VOTES, Question

_LARGEST = 2**31 - 1


def _text(help: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, trim_whitespace=False, max_length=1000, help_text=help)


class QuestionQuery(Input):
    by = _text(f"A field of the dialogues, {POSITION}, {BEFORE} or {ALL}. The default is `subset`, the system.")
    where = serializers.ListField(child=serializers.CharField(allow_blank=True), default=list, help_text=CONDITION_HELP)
    pair_by = _text(f"The field that names a dialogue's prompt, or {NO_PAIRS}. By default equal openings are paired.")
    against = _text("Another round, to compare this one with.")
    model = _text("A model that labelled the whole corpus, to give corrected rates for all of it.")
    margin = serializers.FloatField(default=DEFAULT_MARGIN, help_text="The margin to plan for, in points.")


ASKED = list(map(str, QuestionQuery().fields))


def question_of(round: Round, given: dict[str, Any]) -> Question:
    """From the fields of a `QuestionQuery`."""
    asked = {name: given[name] for name in ASKED if given.get(name) not in (None, "")}
    against = Round.objects.named(asked.pop("against")) if "against" in asked else None
    where = [condition.strip() for condition in asked.pop("where", ()) if condition.strip()]
    return Question(round, against=against, where=where, **asked)


class FindingsQuery(QuestionQuery):
    file = _text("Gives one file, such as findings.html, rates.svg, rates.csv or differences.tex.")


class ExamplesQuery(QuestionQuery):
    group = serializers.CharField(trim_whitespace=False, help_text="A group's name.")
    code = serializers.CharField(help_text="The code of one of its rates.")
    basis = serializers.ChoiceField(list(BASES), default=VOTES, help_text="Whose labels to go by.")
    after = _text("A code: only turns that follow one with votes for it.")


class PagedExamplesQuery(ExamplesQuery):
    offset = serializers.IntegerField(min_value=0, max_value=_LARGEST, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=100, default=20)


def _interval() -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), help_text="The ends of the 95% interval.")


class FoundRate(serializers.Serializer):
    rate = serializers.FloatField()
    interval = _interval()


def _rates(help: str, **options: Any) -> serializers.DictField:
    return serializers.DictField(child=FoundRate(), help_text=help, **options)


def _numbers(help: str, **options: Any) -> serializers.DictField:
    return serializers.DictField(child=serializers.FloatField(), help_text=help, **options)


def _texts(help: str, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help, **options)


class FoundRecovery(serializers.Serializer):
    after_a_breakdown = FoundRate()
    after_a_sound_turn = FoundRate()


class FoundGroup(serializers.Serializer):
    name = serializers.CharField()
    dialogues = serializers.IntegerField(help_text="Those that are judged or, with a model, those of the corpus.")
    turns = serializers.IntegerField()
    judgements = serializers.IntegerField()
    settled = serializers.IntegerField(help_text="Turns with a settled label.")
    rates = _rates("By code, over all turns. With a model, the corrected ones.")
    main_rates = _rates("The same for main categories, whose codes start with “main ”.")
    shares = _rates("In an error round, among the errors.", allow_null=True)
    final_rates = _rates("By final labels instead of votes.", allow_null=True)
    causes = _numbers("Each error's part of the whole, where an answer with several labels is divided among them.")
    recovery = FoundRecovery(allow_null=True, help_text="How often the next turn is sound.")
    judged_dialogues = serializers.IntegerField(allow_null=True, help_text="With a model, those that people judged.")
    judged_turns = serializers.IntegerField(allow_null=True)
    people_rates = _rates("With a model, from people alone.", allow_null=True)
    model_rates = _numbers("From the model alone.", allow_null=True)
    gains = _numbers("By how much the model multiplies people's labels.", allow_null=True)


class FoundDifference(serializers.Serializer):
    first = serializers.CharField(source="first.name")
    second = serializers.CharField(source="second.name")
    code = serializers.CharField(source="column.code")
    difference = serializers.FloatField(help_text="The first's rate less the second's.")
    interval = _interval()
    p = serializers.FloatField()
    p_adjusted = serializers.FloatField(help_text="By Holm's method, over its list.")
    is_clear = serializers.BooleanField(help_text="Whether `p_adjusted` is below 0.05.")
    shared = serializers.IntegerField(help_text="The prompts or dialogues on which the two are paired.")


class FoundCategory(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()
    kind = serializers.CharField(help_text="total, category, no_error, remainder or main.")


class PlannedNeed(serializers.Serializer):
    group = serializers.CharField()
    margin_now = serializers.FloatField(help_text="In points.")
    panel = serializers.IntegerField(help_text="Votes per turn.")
    dialogues = serializers.IntegerField(help_text="On top of those that are judged.")
    workers = serializers.IntegerField(allow_null=True, help_text="New ones. Null where the same people go on.")
    dialogues_per_worker = serializers.IntegerField(allow_null=True)
    cost = serializers.DecimalField(None, None, allow_null=True, help_text="Null where the round has no pay.")
    dialogues_afresh = serializers.IntegerField(help_text="For a new round that stands alone.")


class MarginPlan(serializers.Serializer):
    code = serializers.CharField(source="column.code")
    margin = serializers.FloatField()
    currency = serializers.CharField()
    needs = PlannedNeed(many=True)


class RoundFindings(serializers.Serializer):
    round = serializers.CharField(source="question.round")
    taxonomy = serializers.CharField(source="question.round.version")
    by = serializers.CharField()
    against = serializers.CharField(source="question.against", allow_null=True)
    model = serializers.CharField(source="question.model", allow_blank=True)
    is_random = serializers.BooleanField(help_text="If not, the rates rank nothing, and there are no differences.")
    annotators_vary = serializers.BooleanField(help_text="Whether the intervals speak for other annotators too.")
    sentences = serializers.SerializerMethodField()
    cautions = _texts("What must go along with any one figure.")
    notes = _texts("On how the figures came about.")
    categories = FoundCategory(many=True)
    groups = FoundGroup(many=True)
    differences = FoundDifference(many=True)
    main_differences = FoundDifference(many=True)
    plan = MarginPlan(allow_null=True)

    @extend_schema_field(_texts("What the findings say."))
    def get_sentences(self, findings: Any) -> list[str]:
        from findings.output.sentences import sentences

        return [sentence.text for sentence in sentences(findings)]


class ExampleTurn(serializers.Serializer):
    dialogue = serializers.CharField(source="dialogue.source_id")
    turn = serializers.IntegerField(source="turn.index")
    text = serializers.CharField(source="turn.text", allow_blank=True)
    value = serializers.FloatField(help_text="What it adds to the rate, from 0 to 1.")
    votes = serializers.DictField(child=serializers.IntegerField(), help_text="By code.")
    breakdown_votes = serializers.DictField(child=serializers.IntegerField(), help_text="In an error round's source.")
    final_label = serializers.CharField(allow_null=True)
    is_settled = serializers.BooleanField()
    model_label = serializers.CharField(allow_null=True)
    notes = _texts("What annotators wrote beside their labels.")


class ExampleTurns(serializers.Serializer):
    count = serializers.IntegerField(source="total")
    turns = ExampleTurn(many=True, help_text="The clearest first.")
