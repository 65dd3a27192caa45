"""The turns behind a figure, in context and with each annotator's answer."""

from collections.abc import Sequence

import numpy as np

from agreement.advice import caveat
from agreement.analysis.categories import main_categories
from agreement.queries.turns import CONTEXT_TURNS, Place, answers_in_context
from agreement.report import Reading
from agreement.stats.confusion import pairs_in_cell
from agreement.stats.ratings import merged_members
from agreement.wording import Json
from core.bulk import in_chunks
from core.errors import NotFound

_TURNS_PER_QUERY = 100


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
        self.by_item *= reading.is_visible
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
        return {
            "codes": [category["code"] for category in self.categories],
            "pairs": self.pairs,
            "caveat": caveat(self.reading.brief()),
            "items": len(self.items),
            "turns": self.turns(self.items[offset : offset + limit]),
        }


def in_context(reading: Reading, items: Sequence[int], before: int = CONTEXT_TURNS) -> list[Json]:
    """`Reading.turns`, each with the turns that lead up to it and with its counted answers."""
    arrays, chosen = reading.arrays, list(items)
    columns = (it[chosen].tolist() for it in (arrays.target_ids, arrays.dialogue_ids, arrays.turn_indexes))
    turns, places = reading.turns(chosen), [Place(*row) for row in zip(*columns, strict=True)]
    shown = (it for chunk in in_chunks(places, _TURNS_PER_QUERY) for it in answers_in_context(chunk, before))
    return [turn | more for turn, more in zip(turns, shown, strict=True)]
