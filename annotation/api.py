"""A round's judgements and exercises over REST. Exercises are closed to readers, who might pass the answers on."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Concat, StrIndex
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import ResearchersOnly
from access.serializers import read_body, read_query
from annotation.actions import exercises
from annotation.actions.corrections import record_seen
from annotation.actions.seats import hand_over
from annotation.models import Correction, Judgement, Round, Target
from annotation.queries.exercises import dialogue_named, exercises_of, needed_answers, suggest_dialogues, voted_round
from annotation.queries.seats import seats_of
from annotation.queries.team import dialogues_to_label
from annotation.serializers import (
    ANY_STATUS,
    ExerciseSerializer,
    JudgementFilter,
    JudgementSerializer,
    NewExercise,
    QualityRules,
    QualitySerializer,
    SeatHandOver,
    SeatSerializer,
    SuggestedExerciseSerializer,
    SuggestionQuery,
)
from core.errors import Refusal
from crowd.models import Participant
from crowd.queries.workers import participant_named


class Judgements(GenericAPIView):
    @extend_schema(
        summary="List a round's judgements",
        tags=["Judgements"],
        parameters=[JudgementFilter],
        responses=JudgementSerializer(many=True),
    )
    def get(self, request: Request, name: str) -> Response:
        round = Round.objects.named(name)
        found = _matching(round, read_query(request, JudgementFilter))
        # A colleague who labels must not see others' answers before giving their own.
        if (to_label := dialogues_to_label(request.user)).exists():
            found = found.exclude(target__task__dialogue__in=to_label)
        columns = ("id", "target_id", "participant_id", "label", "status", "path", "milliseconds", "comment")
        page: Any = self.paginate_queryset(found.values(*columns))
        shown = Target.objects.filter(pk__in={row["target_id"] for row in page})
        record_seen(request.user, shown.values_list("task__dialogue", flat=True))
        return self.get_paginated_response(_described(round, page))


def _matching(round: Round, wanted: dict[str, Any]) -> QuerySet[Judgement]:
    """Has no join, so a page is one walk along an index, however many rows there are."""
    found = Judgement.objects.all()
    of_turns = _lookups(
        wanted, dialogue="task__dialogue__source_id", subset="task__dialogue__subset", turn="turn__index"
    )
    if of_turns:
        targets = Target.objects.filter(task__round=round, task__dialogue__corpus=round.corpus_id, **of_turns)
        found = found.filter(target__in=targets)
    if of_people := _lookups(wanted, annotator="worker__name", group="group"):
        found = found.filter(participant__in=Participant.objects.filter(posting=round.posting_id, **of_people))
    # Those two imply the round and match few rows. Naming it too would have SQLite walk the whole round's index.
    if not wanted.keys() & {"dialogue", "annotator"}:
        found = found.filter(round=round)
    if wanted["status"] != ANY_STATUS:
        found = found.filter(status=wanted["status"])
    if "commented" in wanted:
        found = found.exclude(comment="") if wanted["commented"] else found.filter(comment="")
    return _holding(found, round, wanted["label"]) if "label" in wanted else found


def _lookups(wanted: dict[str, Any], **lookup_of: str) -> dict[str, Any]:
    return {lookup: wanted[name] for name, lookup in lookup_of.items() if name in wanted}


def _holding(found: QuerySet[Judgement], round: Round, code: str) -> QuerySet[Judgement]:
    scheme = round.version.scheme
    if code not in scheme.codes:
        raise Refusal(f"{round.version} has no category {code!r}. Choose from {', '.join(scheme.codes)}.")
    if not scheme.multiple:
        return found.filter(label=code)
    fenced = Concat(Value("+"), "label", Value("+"), output_field=TextField())
    return found.alias(place=StrIndex(fenced, Value(f"+{code}+"))).filter(place__gt=0)


def _described(round: Round, page: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Plain dicts, since a serializer would take most of a page's time."""
    targets = Target.objects.filter(pk__in={row["target_id"] for row in page})
    turns = {
        target_id: {"dialogue": dialogue, "subset": subset, "turn": index, "text": text}
        for target_id, dialogue, subset, index, text in targets.values_list(
            "id", "turn__dialogue__source_id", "turn__dialogue__subset", "turn__index", "turn__text"
        )
    }
    participants = Participant.objects.filter(pk__in={row["participant_id"] for row in page})
    people = {None: {"annotator": None, "group": ""}} | {
        participant_id: {"annotator": name, "group": group}
        for participant_id, name, group in participants.values_list("id", "worker__name", "group")
    }
    corrections = defaultdict(list)
    earlier: Any = Correction.objects.filter(judgement__in=[row["id"] for row in page])
    for correction in earlier.values("judgement", "label", "path", "comment", "corrected_at"):
        corrections[correction.pop("judgement")].append(correction | {"path": correction["path"].split()})
    simulated = round.origin == Round.Origin.SIMULATED
    return [
        {
            "id": row["id"],
            **turns[row.pop("target_id")],
            **people[row.pop("participant_id")],
            **row,
            "path": row["path"].split(),
            "simulated": simulated,
            "corrections": corrections.get(row["id"], []),
        }
        for row in page
    ]


@extend_schema(tags=["Quality"])
class QualityView(APIView):
    permission_classes = [ResearchersOnly]


class Quality(QualityView):
    @extend_schema(summary="Read the practice, test and check dialogues", responses=QualitySerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(QualitySerializer(Round.objects.named(name)).data)

    @extend_schema(
        summary="Change the pass mark or how often checks come", request=QualityRules, responses=QualitySerializer
    )
    def patch(self, request: Request, name: str) -> Response:
        exercises.change_rules(Round.objects.named(name), **read_body(request, QualityRules))
        return self.get(request, name)


class Exercises(QualityView):
    @extend_schema(
        summary="Add or change a practice, test or check dialogue", request=NewExercise, responses=ExerciseSerializer
    )
    def post(self, request: Request, name: str) -> Response:
        round, given = Round.objects.named(name), read_body(request, NewExercise)
        dialogue = dialogue_named(round, given["dialogue"], given.get("corpus"))
        answers = given["answers"] if "answers" in given else needed_answers(round, dialogue)
        saved = exercises.save_exercise(round, dialogue, given["use"], answers)
        return Response(ExerciseSerializer(exercises_of(round).get(pk=saved.pk)).data)


class OneExercise(QualityView):
    @extend_schema(summary="Remove an exercise that no worker has had", responses={204: None})
    def delete(self, request: Request, name: str, exercise_id: int) -> Response:
        exercises.remove_exercise(Round.objects.named(name), exercise_id)
        return Response(status=204)


class Suggestions(QualityView):
    @extend_schema(
        summary="Suggest exercises from other rounds' votes",
        parameters=[SuggestionQuery],
        responses=SuggestedExerciseSerializer(many=True),
    )
    def get(self, request: Request, name: str) -> Response:
        round = Round.objects.named(name)
        source = voted_round(round, read_query(request, SuggestionQuery).get("votes_in"))
        return Response(SuggestedExerciseSerializer(suggest_dialogues(round, source), many=True).data)


@extend_schema(tags=["Crowd"])
class Seats(APIView):
    @extend_schema(summary="List a fixed panel's seats", responses=SeatSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        return Response(SeatSerializer(seats_of(Round.objects.named(name)), many=True).data)


@extend_schema(tags=["Crowd"])
class HandOver(APIView):
    permission_classes = [ResearchersOnly]

    @extend_schema(
        summary="Free the rest of a seat for the next to arrive",
        request=SeatHandOver,
        responses=SeatSerializer(many=True),
    )
    def post(self, request: Request, name: str) -> Response:
        round = Round.objects.named(name)
        hand_over(round, participant_named(round.posting, read_body(request, SeatHandOver)["worker"]))
        return Response(SeatSerializer(seats_of(round), many=True).data)
