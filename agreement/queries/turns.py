"""Turns as a reviewer reads them: in their dialogue, with each annotator's answer."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.db.models import Q

from agreement.queries.labels import final_label, goes_on, settled_choices
from agreement.queries.reviews import discussions, tally_of
from agreement.wording import Json
from annotation.models import Judgement, Round, Target
from corpus.display import tool_name
from corpus.models import Dialogue, Turn
from taxonomy.answers import split_label

CONTEXT_TURNS = 5
_TURN_FIELDS = ("id", "index", "speaker", "kind", "text", "calls", "reasoning", "extra")


class Place(NamedTuple):
    target_id: int
    dialogue_id: int
    turn_index: int


def answers_in_context(places: Sequence[Place], before: int = CONTEXT_TURNS) -> list[Json]:
    """For each, the turns that lead up to it and its counted answers. It takes up to 100 at once."""
    if not places:
        return []
    nearby = reduce(
        or_, (Q(dialogue=it.dialogue_id, index__range=(it.turn_index - before, it.turn_index)) for it in places)
    )
    said = defaultdict(list)
    for turn in Turn.objects.filter(nearby).order_by("index").values("dialogue", *_TURN_FIELDS):
        # Of its file's other fields, only a tool's name is shown.
        turn["extra"] = (
            {"name": name} if turn["kind"] == Turn.Kind.RESULT and (name := tool_name(turn["extra"])) else None
        )
        said[turn.pop("dialogue")].append(turn | {"is_tool": turn["kind"] in (Turn.Kind.CALL, Turn.Kind.RESULT)})

    contexts = dict(Dialogue.objects.filter(pk__in=said).values_list("pk", "context"))

    answers = defaultdict(list)
    counted = Judgement.objects.filter(target__in=[it.target_id for it in places], status=Judgement.Status.COUNTED)
    for target, pk, name, label, path, comment in counted.order_by("pk").values_list(
        "target", "pk", "participant__worker__name", "label", "path", "comment"
    ):
        answer = {"id": pk, "annotator": name, "labels": split_label(label), "path": path.split(), "comment": comment}
        answers[target].append(answer)
    return [
        {"dialogue_id": dialogue, "dialogue_context": contexts[dialogue], "answers": answers[target]}
        | {"context": [line for line in said[dialogue] if index - before <= line["index"] <= index]}
        for target, dialogue, index in places
    ]


def turn_in_full(round: Round, target: Target, threshold: float, before: int = CONTEXT_TURNS) -> Json:
    """As it is now, since a report may lag: its answers, the labels that follow, its verdicts and its thread."""
    import numpy as np

    turn = target.turn
    (shown,) = answers_in_context([Place(target.pk, turn.dialogue_id, turn.index)], before)
    discussion, codes = discussions(round, [target.pk])[target.pk], round.version.scheme.codes
    tally = tally_of(round, [answer["labels"] for answer in shown["answers"]], threshold)
    settled = discussion.standing.label if discussion.standing else ""
    final, is_target = final_label(tally["majority"], settled), None
    if round.version.is_breakdown:
        choices = settled_choices(codes, np.array([target.pk]), {target.pk: settled} if settled else {})
        is_target = bool(goes_on(np.array([[tally["votes"].get(code, 0) for code in codes]]), choices)[0])
    return {
        "dialogue": turn.dialogue.source_id,
        "turn": turn.index,
        **tally,
        "review": discussion.standing,
        "final": final.label,
        "final_source": final.source,
        "is_breakdown_target": is_target,
        **shown,
        **discussion._asdict(),
    }
