"""What the rounds' endpoints take, and what they and `hatan round --json` give."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, ChoiceField, IntegerField, ListField

from access.serializers import Input
from agreement.queries.labels import RULES
from annotation.models import Round
from annotation.queries.rounds import progress_of
from core.fields import NAME_LENGTH
from corpus.actions import LARGEST_SEED
from crowd.queries.links import main_link
from studio.cautions import cautions_for
from studio.queries import barred_rounds
from studio.selections import HELP

STATES = [state for state in Round.State.values if state != Round.State.HIDDEN]
_TAXONOMY = "A name for its latest published version, or one such as `bu@1`."


class RoundFilter(Input):
    state = ChoiceField(STATES, required=False)
    corpus = CharField(required=False, help_text="A corpus's name.")
    taxonomy = CharField(required=False, help_text="A name for any of its versions, or one such as `bu@1`.")


class WithSettings(serializers.ModelSerializer):
    """Has the round's settings after the fields that it declares."""

    class Meta:
        model = Round
        fields = Round.SETTINGS

    def get_field_names(self, declared_fields: Any, info: Any) -> list[str]:
        return [*declared_fields, *Round.SETTINGS]


class RoundSettings(Input, WithSettings):
    name = CharField(required=False, max_length=NAME_LENGTH)
    language = ChoiceField(settings.LANGUAGES, required=False, help_text="Of the worker page.")
    barred = ListField(child=CharField(), required=False, max_length=1000, help_text="Rounds whose workers can't join.")

    class Meta(WithSettings.Meta):
        extra_kwargs = {"annotators": {"required": False}}


class NextRound(RoundSettings):
    """Whatever is given replaces what the next round would inherit."""

    taxonomy = CharField(required=False, help_text=_TAXONOMY)
    corpus = CharField(required=False, help_text="Label the system's replies in this corpus.")
    from_round = CharField(required=False, help_text="Or label the turns that broke down in this round.")
    batch = CharField(required=False, allow_null=True, help_text="Take only this batch of the corpus.")
    target_rule = ChoiceField(
        list(RULES), required=False, help_text=" ".join(f"`{name}`: {meaning}." for name, meaning in RULES.items())
    )
    tool_calls = BooleanField(required=False, help_text=Round.tool_calls.field.help_text)
    where = ListField(child=CharField(), required=False, help_text=HELP["where"])
    ids = ListField(child=CharField(trim_whitespace=False), required=False, min_length=1, help_text=HELP["ids"])
    sample = IntegerField(required=False, allow_null=True, min_value=1, help_text=HELP["sample"])
    seed = IntegerField(required=False, min_value=0, max_value=LARGEST_SEED, help_text=HELP["seed"])
    most_suspect = IntegerField(required=False, allow_null=True, min_value=1, help_text=HELP["most_suspect"])
    according_to = CharField(required=False, help_text=HELP["according_to"])
    open = BooleanField(default=False, help_text="Let workers in at once.")


class NewRound(NextRound):
    """Give either `corpus` or `from_round`."""

    name = CharField(max_length=NAME_LENGTH)
    taxonomy = CharField(help_text=_TAXONOMY)

    class Meta(WithSettings.Meta):
        pass


class RoundSummarySerializer(serializers.Serializer):
    name = CharField()
    state = ChoiceField(STATES)
    origin = ChoiceField(Round.Origin.values, help_text="Where its votes come from.")
    taxonomy = CharField(source="version", help_text="Its version, such as `bu@2`.")
    corpus = CharField()
    batch = CharField(allow_null=True)
    items = IntegerField(source="item_count", help_text="The number of target turns.")
    dialogues = IntegerField(source="dialogue_count")
    annotators = IntegerField(help_text="Workers per dialogue.")
    dialogues_done = IntegerField(source="progress.dialogues_done")
    places = IntegerField(
        source="progress.wanted",
        help_text="One for each worker on each dialogue. With stopping early, the fewest needed.",
    )
    places_filled = IntegerField(source="progress.filled")


class CautionSerializer(serializers.Serializer):
    """Something that may make agreement look better than it is."""

    kind = CharField()
    message = CharField()


class RoundSerializer(RoundSummarySerializer, WithSettings):
    join_code = CharField(
        source="link.code", allow_null=True, help_text="Null for a read-only token, and where there is no link."
    )
    join_url = CharField(source="link.url", allow_null=True, help_text="The link for workers. Null as `join_code` is.")
    from_round = CharField(source="source", allow_null=True)
    target_rule = serializers.SerializerMethodField()
    previous = CharField(allow_null=True, help_text="The round that this one is the next of.")
    tool_calls = BooleanField()
    selection = serializers.DictField(help_text="How its dialogues were chosen. Empty where it took them all.")
    is_random = BooleanField(help_text="Whether its dialogues are a fair sample of each system's.")
    language = CharField(source="posting.language")
    barred = serializers.SerializerMethodField()
    cautions = serializers.SerializerMethodField()

    class Meta(WithSettings.Meta):
        read_only_fields = Round.SETTINGS

    def get_target_rule(self, round: Round) -> str | None:
        return round.target_rule or None

    def get_barred(self, round: Round) -> list[str]:
        return [other.name for other in barred_rounds(round)]

    @extend_schema_field(CautionSerializer(many=True))
    def get_cautions(self, round: Round) -> object:
        return cautions_for(round)


def round_summaries(rounds: Sequence[Round]) -> Any:
    return RoundSummarySerializer(_with_progress(rounds), many=True).data


def round_details(round: Round, *, with_link: bool = True) -> Any:
    [shown] = _with_progress([round])
    shown.link = main_link(round.posting) if with_link and round.origin == Round.Origin.WORKERS else None
    return RoundSerializer(shown).data


def _with_progress(rounds: Sequence[Any]) -> Sequence[Any]:
    progress = progress_of(rounds)
    for round in rounds:
        round.progress = progress[round.pk]
    return rounds
