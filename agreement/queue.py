"""Lists of a round's turns to go through: the queue of those that divide the annotators, and the others."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from agreement.cells import in_context
from agreement.models import Review
from agreement.queries.reviews import LISTS, QUEUES, contested, parted_at
from agreement.report import Reading, on_the_majority
from agreement.stats.majority import NO_MAJORITY, THRESHOLD, TIE
from agreement.votes import labels_of
from agreement.wording import Json
from core.errors import NotFound, Refusal


class Queue:
    """The lists of `QUEUES` and `LISTS`, narrowed to a pair of categories or to a question of the flow."""

    def __init__(self, reading: Reading, pair: Sequence[str] = (), question: str = "") -> None:
        self.reading, self.counts, self.voters = reading, reading.arrays.counts, reading.arrays.voters
        self.within = reading.is_visible.copy()
        if pair:
            self.within &= self._split_between(pair)
        if question:
            self.within &= self._among(parted_at(reading.round, question))

    def items(self, show: str) -> list[int]:
        order = self._order(show)
        return order[self._wanted(show)[order]].tolist()

    def as_json(self, show: str, offset: int, limit: int) -> Json:
        items = self.items(show)
        return {"items": len(items), "turns": in_context(self.reading, items[offset : offset + limit])}

    def size(self, show: str) -> int:
        return int(self._wanted(show).sum())

    def around(self, item: int, show: str) -> tuple[list[int], list[int]]:
        """The list's items before one and after it. It may itself have left the list, by being settled."""
        order, wanted = self._order(show), self._wanted(show)
        place = int(np.flatnonzero(order == item)[0])
        before, after = order[:place], order[place + 1 :]
        return before[wanted[before]].tolist(), after[wanted[after]].tolist()

    def pairs(self, show: str) -> list[tuple[str, str, int]]:
        """Each pair of categories that divides turns of the list, with their number, the commonest first."""
        listed = self._in_list(show) & self.reading.is_visible
        codes, counts = self.reading.codes, self.counts[listed]
        by_some, by_all = (counts > 0).astype(float), (counts == self.voters[listed, None]) & (counts > 0)
        turns = np.triu(by_some.T @ by_some - by_all.T.astype(float) @ by_all, 1).astype(int)
        found = [(codes[one], codes[other], int(turns[one, other])) for one, other in np.argwhere(turns)]
        return sorted(found, key=lambda pair: -pair[2])

    @cached_property
    def division(self) -> np.ndarray:
        """By item: with one label per answer, the share of pairs of annotators who disagree."""
        against = (self.counts * (self.voters[:, None] - self.counts)).sum(axis=1)
        return against / np.maximum(self.voters * (self.voters - 1), 1)

    def _order(self, show: str) -> np.ndarray:
        return np.argsort(-self.division, kind="stable") if show in QUEUES else np.arange(len(self.voters))

    def _wanted(self, show: str) -> np.ndarray:
        return self._in_list(show) & self.within

    def _in_list(self, show: str) -> np.ndarray:
        round, reviews, decided = self.reading.round, self.reading.reviews, self.reading.majority.decided_by
        match show:
            case "open":
                return self._open
            case "divided":
                return self.division > 0
            case "discussed":
                return self._among(round.remarks.values_list("target", flat=True))
            case "unclear":
                return self._among(round.remarks.filter(is_unclear=True).values_list("target", flat=True))
            case "all":
                return self.voters > 0
            case "unreviewed":
                return (self.voters > 0) & ~self._marked(list(reviews))
            case "threshold":
                return decided == THRESHOLD
            case "ties":
                return (decided == TIE) | (decided == NO_MAJORITY)
            case "reviewed":
                return self._marked(list(reviews))
            case "disputed":
                return self._marked([it for it in reviews if on_the_majority(reviews[it]) == Review.Verdict.DISPUTED])
        raise NotFound(f"There is no list {show[:50]!r}. Choose from {', '.join(QUEUES | LISTS)}.")

    @cached_property
    def _open(self) -> np.ndarray:
        """Divided or disputed, until a label is settled or the present majority label is accepted."""
        reviews, waiting = self.reading.reviews, self.division > 0
        majorities = labels_of(self.reading.codes, self.reading.majority.chosen[list(reviews)])
        for (item, review), majority in zip(reviews.items(), majorities, strict=True):
            is_accepted = review["verdict"] == Review.Verdict.ACCEPTED and review["majority"] == majority
            waiting[item] = not (review["label"] or is_accepted)
        return (waiting | self._among(contested(self.reading.round).values_list("target", flat=True))) & (
            self.voters > 0
        )

    def _split_between(self, pair: Sequence[str]) -> np.ndarray:
        codes = self.reading.codes
        if unknown := [code for code in pair if code not in codes]:
            raise NotFound(f"There is no category {unknown[0][:50]!r}. Choose from {', '.join(codes)}.")
        if len(pair) != 2 or pair[0] == pair[1]:
            raise Refusal("A pair is two different categories.")
        fewer = self.counts[:, [codes.index(code) for code in pair]].min(axis=1)
        return (fewer > 0) & (fewer < self.voters)  # each was chosen, and not both by everyone

    def _among(self, target_ids: Iterable[int]) -> np.ndarray:
        return np.isin(self.reading.arrays.target_ids, list(target_ids))

    def _marked(self, items: list[int]) -> np.ndarray:
        return np.isin(np.arange(len(self.voters)), items)
