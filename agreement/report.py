"""A stored report as it is read: at a threshold, with the reviews and the names as they are now."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from agreement.advice import next_steps, notes
from agreement.arrays import Arrays
from agreement.models import Report, Review
from agreement.queries.labels import (
    DEFAULT_THRESHOLD,
    check_threshold,
    final_choices,
    final_label,
    goes_on,
    settled_choices,
)
from agreement.stats.majority import NO_MAJORITY, NO_VOTES, THRESHOLD, TIE, Majority
from agreement.viewer import OUTSIDER, Viewer
from agreement.votes import labels_of, majority_under
from agreement.wording import Json
from annotation.models import Round
from corpus.models import Dialogue


class Reading:
    def __init__(
        self,
        report: Report,
        threshold: float = DEFAULT_THRESHOLD,
        *,
        out_of_date: bool = False,
        viewer: Viewer = OUTSIDER,
    ) -> None:
        self.viewer = viewer
        self.report, self.round, self.out_of_date = report, report.round, out_of_date
        self.threshold = check_threshold(threshold)
        self.version = self.round.version
        self.codes = self.version.scheme.codes

    @cached_property
    def arrays(self) -> Arrays:
        return Arrays.unpacked(self.report.arrays)

    @cached_property
    def majority(self) -> Majority:
        return majority_under(self.version, self.arrays.counts, self.arrays.voters, self.threshold)

    @cached_property
    def reviews(self) -> dict[int, Json]:
        """By item."""
        rows = self.round.reviews.values_list("target", *Review.SHOWN)
        by_target = {target: dict(zip(Review.SHOWN, row, strict=True)) for target, *row in rows}
        items = np.flatnonzero(np.isin(self.arrays.target_ids, list(by_target))).tolist()
        return {item: by_target[self.arrays.target_ids[item]] for item in items}

    @cached_property
    def is_visible(self) -> np.ndarray:
        """By item: whether the viewer may see its answers."""
        return ~np.isin(self.arrays.dialogue_ids, list(self.viewer.hidden))

    @cached_property
    def settled(self) -> np.ndarray:
        """Items × categories."""
        ids = self.arrays.target_ids
        labels = {ids[item]: review["label"] for item, review in self.reviews.items() if review["label"]}
        return settled_choices(self.codes, ids, labels)

    def whole(self, *, turns: bool) -> Json:
        return self.summary | {"by_annotator": self.annotators()} | ({"turns": self.all_turns()} if turns else {})

    def brief(self) -> Json:
        """The headline figures, which need none of the report's large columns."""
        return {
            "id": self.round.pk,
            "round": self.round.name,
            "taxonomy": str(self.version),
            "simulated": self.round.origin == Round.Origin.SIMULATED,
            "computed_at": self.report.computed_at.isoformat(timespec="seconds"),
            "out_of_date": self.out_of_date,
            **self.report.headline,
        }

    @cached_property
    def summary(self) -> Json:
        """All but the long lists."""
        labels = self.labels()
        summary = self.brief() | self.report.details | labels | {"excluded": self.excluded()}
        summary["undefined"] = self.report.headline["undefined"] | labels["undefined"]
        return summary | {"notes": notes(self.round, summary), "next_steps": next_steps(self.version, summary)}

    def labels(self) -> Json:
        """The part that depends on the threshold and the reviews."""
        breakdown, decided = self.version.is_breakdown, Counter(self.majority.decided_by.tolist())
        plain = majority_under(self.version, self.arrays.counts, self.arrays.voters, 0) if breakdown else None
        only_breakdown = ("threshold", "majority_without_threshold", "breakdown_targets", "turns_by_b_votes")
        return {
            "threshold": self.threshold if breakdown else None,
            "majority": self._tally(self.majority.chosen),
            "majority_without_threshold": self._tally(plain.chosen) if plain else None,
            "final": self._tally(final_choices(self.majority.chosen, self.settled)),
            "breakdown_targets": int(goes_on(self.arrays.counts, self.settled).sum()) if breakdown else None,
            "decided_by": {how: decided[how] for how in (THRESHOLD, TIE, NO_MAJORITY, NO_VOTES)},
            "review": self._review_summary(),
            "undefined": {} if breakdown else dict.fromkeys(only_breakdown, "It applies to breakdown rounds."),
        }

    def _tally(self, chosen: np.ndarray) -> dict[str, int]:
        return dict(zip(self.codes, chosen.sum(axis=0).tolist(), strict=True))

    @cached_property
    def unsettled(self) -> np.ndarray:
        """By item: it has votes, but no final label."""
        return ~final_choices(self.majority.chosen, self.settled).any(axis=1) & (self.arrays.voters > 0)

    def _review_summary(self) -> Json:
        reviews = self.reviews.values()
        verdicts = Counter(map(on_the_majority, reviews))
        accepted, disputed = verdicts[Review.Verdict.ACCEPTED], verdicts[Review.Verdict.DISPUTED]
        now = labels_of(self.codes, self.majority.chosen[list(self.reviews)])
        return {
            "accepted": accepted,
            "disputed": disputed,
            "disputed_share": disputed / (accepted + disputed) if accepted + disputed else None,
            "settled": sum(bool(review["label"]) for review in reviews),
            "unsettled": int(self.unsettled.sum()),
            "changed_since": sum(review["majority"] != label for review, label in zip(reviews, now, strict=True)),
            "undefined": {} if accepted + disputed else {"disputed_share": "No majority label has been reviewed."},
        }

    def excluded(self) -> list[Json]:
        """Those whose answers were left out, with the reasons."""
        hidden = {row["participant"]: row["judgements"] for row in self.report.headline["excluded"]}
        people = self.round.posting.participants.filter(pk__in=hidden).order_by("pk")
        return [
            {"id": pk, "name": name, "reason": reason, "judgements": hidden[pk]}
            for pk, name, reason in people.values_list("pk", "worker__name", "excluded_reason")
        ]

    def annotators(self) -> list[Json]:
        columns = self.report.annotators
        names = dict(self.round.posting.participants.values_list("pk", "worker__name"))
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        for row in rows:
            row["name"], row["undefined"] = names[row["id"]], {}
            if row["median_seconds"] is None:
                row["undefined"]["median_seconds"] = "No times were recorded."
            if row["kappa_with_majority"] is None:
                row["undefined"]["kappa_with_majority"] = (
                    "They and the others' majority only ever gave one and the same answer."
                    if row["items_compared"]
                    else "The others have no majority on any of their turns."
                )
        return rows

    def all_turns(self) -> list[Json]:
        return self.turns(np.flatnonzero(self.is_visible).tolist())

    def turns(self, items: Sequence[int]) -> list[Json]:
        """Each with its distribution beside its majority label, and any review."""
        arrays, chosen = self.arrays, np.array(items, dtype=int)
        dialogue_ids = arrays.dialogue_ids[chosen].tolist()
        self.viewer.show(dialogue_ids)
        span = (min(dialogue_ids, default=0), max(dialogue_ids, default=0))
        dialogues = Dialogue.objects.filter(corpus=self.round.corpus_id, pk__range=span)
        source_ids = dict(dialogues.values_list("pk", "source_id"))
        return [
            {
                "dialogue": source_ids[dialogue_id],
                "turn": index,
                "votes": {code: count for code, count in zip(self.codes, counts, strict=True) if count},
                "annotators": voters,
                "majority": label or None,
                "decided_by": decided_by,
                "review": self.reviews.get(item),
            }
            | _final(label, self.reviews.get(item))
            for item, dialogue_id, index, counts, voters, label, decided_by in zip(
                items,
                dialogue_ids,
                arrays.turn_indexes[chosen].tolist(),
                arrays.counts[chosen].tolist(),
                arrays.voters[chosen].tolist(),
                labels_of(self.codes, self.majority.chosen[chosen]),
                self.majority.decided_by[chosen].tolist(),
                strict=True,
            )
        ]


def on_the_majority(review: Json) -> str:
    """To settle a turn that has a majority label is to accept or dispute that label too."""
    if review["verdict"] != Review.Verdict.SETTLED or not review["majority"]:
        return review["verdict"]
    return Review.Verdict.ACCEPTED if review["label"] == review["majority"] else Review.Verdict.DISPUTED


def _final(majority: str, review: Json | None) -> Json:
    final = final_label(majority, review["label"] if review else None)
    return {"final": final.label, "final_source": final.source}
