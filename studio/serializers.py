"""What the rounds' endpoints take, and what they and `hatan round --json` give."""

from typing import Any

from django.conf import settings
from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, ChoiceField, FloatField, IntegerField, ListField

from access.serializers import Input
from agreement.queries.labels import RULES
from annotation.actions.rounds import MOST_ANNOTATORS
from annotation.models import Round
from annotation.queries.rounds import RoundProgress, progress_of
from core.fields import NAME_LENGTH
from crowd.queries.links import main_entrance
from studio.cautions import cautions_for
from studio.queries import barred_rounds

STATES = [state for state in Round.State.values if state != Round.State.HIDDEN]
_ANNOTATORS = {"min_value": 1, "max_value": MOST_ANNOTATORS, "help_text": "Workers per dialogue."}
_TAXONOMY = "A name for its latest published version, or one such as `bu@1`."
Data = dict[str, Any]


class RoundFilter(Input):
    state = ChoiceField(STATES, required=False)
    corpus = CharField(required=False, help_text="A corpus's name.")
    taxonomy = CharField(required=False, help_text="A name for any of its versions, or one such as `bu@1`.")


class RoundSettings(Input):
    name = CharField(required=False, max_length=NAME_LENGTH)
    annotators = IntegerField(required=False, **_ANNOTATORS)  # type: ignore[arg-type]
    uses_flow = BooleanField(required=False, help_text="Ask the decision flow, where there is one. At first true.")
    fixed_panel = BooleanField(required=False, help_text="The same workers label every dialogue.")
    stop_early = FloatField(required=False, allow_null=True, help_text="A confidence, such as 0.95.")
    dialogues_per_worker = IntegerField(required=False, allow_null=True, min_value=1)
    lease_minutes = IntegerField(required=False, min_value=1, help_text="How long a dialogue is held for a worker.")
    language = ChoiceField(settings.LANGUAGES, required=False, help_text="Of the worker page.")
    barred = ListField(child=CharField(), required=False, max_length=1000, help_text="Rounds whose workers can't join.")


class NextRound(RoundSettings):
    """Whatever is given replaces what the next round would inherit."""

    taxonomy = CharField(required=False, help_text=_TAXONOMY)
    corpus = CharField(required=False, help_text="Label this corpus's system turns that follow a user turn.")
    from_round = CharField(required=False, help_text="Or label the turns that broke down in this round.")
    batch = CharField(required=False, allow_null=True, help_text="Take only this batch of the corpus.")
    target_rule = ChoiceField(
        list(RULES), required=False, help_text=" ".join(f"`{name}`: {meaning}." for name, meaning in RULES.items())
    )
    open = BooleanField(default=False, help_text="Let workers in at once.")


class NewRound(NextRound):
    """Give either `corpus` or `from_round`."""

    name = CharField(max_length=NAME_LENGTH)
    taxonomy = CharField(help_text=_TAXONOMY)
    annotators = IntegerField(**_ANNOTATORS)  # type: ignore[arg-type]


class RoundSummarySerializer(serializers.Serializer):
    name = CharField()
    state = ChoiceField(STATES)
    origin = ChoiceField(Round.Origin.values, help_text="Where its votes come from.")
    taxonomy = CharField(help_text="Its version, such as `bu@2`.")
    corpus = CharField()
    batch = CharField(allow_null=True)
    items = IntegerField(help_text="The number of target turns.")
    dialogues = IntegerField()
    annotators = IntegerField(help_text="Workers per dialogue.")
    dialogues_done = IntegerField()
    places = IntegerField(help_text="One for each worker on each dialogue. With stopping early, the fewest needed.")
    places_filled = IntegerField()


class CautionSerializer(serializers.Serializer):
    """Something that may make agreement look better than it is."""

    kind = CharField()
    message = CharField()


class RoundSerializer(RoundSummarySerializer):
    join_code = CharField(allow_null=True, help_text="Null for a read-only token, and where there is no link.")
    join_url = CharField(allow_null=True, help_text="The link for workers. Null as `join_code` is.")
    from_round = CharField(allow_null=True)
    target_rule = CharField(allow_null=True)
    previous = CharField(allow_null=True, help_text="The round that this one is the next of.")
    uses_flow = BooleanField()
    fixed_panel = BooleanField()
    stop_early = FloatField(allow_null=True)
    dialogues_per_worker = IntegerField(allow_null=True)
    lease_minutes = IntegerField()
    language = CharField()
    barred = ListField(child=CharField())
    cautions = CautionSerializer(many=True)


def round_summary(round: Round, progress: RoundProgress) -> Data:
    return {
        "name": round.name,
        "state": round.state,
        "origin": round.origin,
        "taxonomy": str(round.version),
        "corpus": round.corpus.name,
        "batch": round.batch and round.batch.name,
        "items": round.item_count,
        "dialogues": round.dialogue_count,
        "annotators": round.annotators,
        "dialogues_done": progress.dialogues_done,
        "places": progress.wanted,
        "places_filled": progress.filled,
    }


def round_details(round: Round) -> Data:
    entrance = main_entrance(round.posting) if round.origin == Round.Origin.WORKERS else None
    return round_summary(round, progress_of([round])[round.pk]) | {
        "join_code": entrance and entrance.code,
        "join_url": entrance and entrance.url,
        "from_round": round.source and round.source.name,
        "target_rule": round.target_rule or None,
        "previous": round.previous and round.previous.name,
        "uses_flow": round.uses_flow,
        "fixed_panel": round.fixed_panel,
        "stop_early": round.stop_early,
        "dialogues_per_worker": round.dialogues_per_worker,
        "lease_minutes": round.lease_minutes,
        "language": round.posting.language,
        "barred": [other.name for other in barred_rounds(round)],
        "cautions": cautions_for(round),
    }
