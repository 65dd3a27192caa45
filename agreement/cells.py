"""The turns behind a figure, in context and with each annotator's answer."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np
from django.db.models import Q

from agreement.advice import caveat
from agreement.analysis.categories import main_categories
from agreement.report import Reading
from agreement.stats.confusion import pairs_in_cell
from agreement.stats.ratings import merged_members
from agreement.wording import Json
from annotation.models import Judgement
from core.errors import NotFound
from corpus.models import Dialogue, Turn
from taxonomy.answers import split_label

CONTEXT_TURNS = 5
_TURNS_PER_QUERY = 100
_TURN_FIELDS = ("id", "index", "speaker", "text", "is_tool")


class Cell:
    """One cell of the confusion matrix: its items, the one with most pairs first."""

    def __init__(self, reading: Reading, row: str, column: str, *, main: bool = False) -> None:
        self.reading, members = reading, reading.arrays.members
        level = reading.report.details["main_categories"] if main else reading.report.details
        if level is None:
            raise NotFound(f"{reading.version} has no main categories.")
        codes = [category["code"] for category in level["categories"]]
        for code in (row, column):
            if code not in codes:
                raise NotFound(f"There is no category {code[:50]!r}. Choose from {', '.join(codes)}.")
        places = codes.index(row), codes.index(column)
        into = main_categories(reading.version.scheme)[1] if main else np.arange(len(codes))
        self.categories = [level["categories"][place] for place in places]
        self.codes = {code for code, place in zip(reading.codes, into, strict=True) if place in places}
        self.pairs = level["confusion"][places[0]][places[1]]
        self.by_item = pairs_in_cell(reading.arrays.agreed_answers, merged_members(members, into), *places)
        self.items: list[int] = np.argsort(-self.by_item, kind="stable")[: np.count_nonzero(self.by_item)].tolist()

    def turns(self, items: Sequence[int]) -> list[Json]:
        """Each with only the answers that put it in this cell."""
        last = self.reading.arrays.last_agreed
        return [
            turn
            | {"pairs": float(self.by_item[item])}
            | {"answers": [it for it in turn["answers"] if it["id"] <= last[item] and self.codes & set(it["labels"])]}
            for item, turn in zip(items, in_context(self.reading, items), strict=True)
        ]

    def as_json(self, offset: int, limit: int) -> Json:
        items = self.items[offset : offset + limit]
        batches = (items[start : start + _TURNS_PER_QUERY] for start in range(0, len(items), _TURNS_PER_QUERY))
        return {
            "codes": [category["code"] for category in self.categories],
            "pairs": self.pairs,
            "caveat": caveat(self.reading.brief()),
            "items": len(self.items),
            "turns": [turn for batch in batches for turn in self.turns(batch)],
        }


def in_context(reading: Reading, items: Sequence[int], before: int = CONTEXT_TURNS) -> list[Json]:
    """`Reading.turns`, each with the turns that lead up to it and with its counted answers."""
    if not items:
        return []
    arrays, chosen = reading.arrays, list(items)
    targets = arrays.target_ids[chosen].tolist()
    places = list(zip(arrays.dialogue_ids[chosen].tolist(), arrays.turn_indexes[chosen].tolist(), strict=True))
    nearby = reduce(or_, (Q(dialogue=dialogue, index__range=(index - before, index)) for dialogue, index in places))
    said = defaultdict(list)
    for dialogue, *turn in Turn.objects.filter(nearby).order_by("index").values_list("dialogue", *_TURN_FIELDS):
        said[dialogue].append(dict(zip(_TURN_FIELDS, turn, strict=True)))

    contexts = dict(Dialogue.objects.filter(pk__in=said).values_list("pk", "context"))

    answers = defaultdict(list)
    counted = Judgement.objects.filter(target__in=targets, status=Judgement.Status.COUNTED).order_by("pk")
    for target, pk, name, label, path, comment in counted.values_list(
        "target", "pk", "participant__worker__name", "label", "path", "comment"
    ):
        answer = {"id": pk, "annotator": name, "labels": split_label(label), "path": path.split(), "comment": comment}
        answers[target].append(answer)
    return [
        turn
        | {"dialogue_id": dialogue, "dialogue_context": contexts[dialogue], "answers": answers[target]}
        | {"context": [line for line in said[dialogue] if index - before <= line["index"] <= index]}
        for turn, target, (dialogue, index) in zip(reading.turns(chosen), targets, places, strict=True)
    ]
