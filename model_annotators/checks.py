"""A model's check against the people of its round, and several models side by side. It loads NumPy."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from math import isnan
from typing import Any

import numpy as np

from agreement.stats.ratings import ANONYMOUS
from agreement.votes import labels_of, load_votes, members_of, unbiased_votes
from agreement.wording import Json, amount, decimal
from annotation.models import Round, Target
from core.bulk import in_chunks
from core.errors import Refusal
from model_annotators.models import ModelAnnotator
from model_annotators.queries import RoundTurns
from model_annotators.stats import matches
from model_annotators.stats.alt_test import FEWEST_ITEMS, AltTest, alt_test
from model_annotators.stats.matches import Overall, Pairing

_LITTLE_AGREEMENT = 0.4


class Checker:
    """Reads a round's votes once, for any of its models."""

    def __init__(self, round: Round, epsilon: float) -> None:
        if not 0 <= epsilon <= 0.5:
            raise Refusal("ε must be from 0 to 0.5: 0.1 for a crowd, 0.15 for skilled annotators and 0.2 for experts.")
        self.round, self.epsilon, self.scheme = round, epsilon, round.version.scheme
        self.votes, self.turns = load_votes(round), RoundTurns(round)
        self.ratings = self.votes.ratings.of_votes(unbiased_votes(round, self.votes)[0])
        self.voted = set(self.votes.turn_ids[self.ratings.voters > 0].tolist())
        self.outcomes = cache(self._outcomes)

    def _outcomes(self, annotator: ModelAnnotator) -> dict[int, str]:
        """By turn id, on the turns that people labelled. A failure is an empty label."""
        own = Target.objects.filter(task__round=self.round).values("turn")  # as a join, SQLite pairs every two rows
        rows = annotator.labels.filter(turn__in=own).values_list("turn", "label")
        return {turn: label for turn, label in rows if turn in self.voted}

    def _labelled(self, annotator: ModelAnnotator) -> set[int]:
        return {turn for turn, label in self.outcomes(annotator).items() if label}

    def _pair(self, annotator: ModelAnnotator, turn_ids: Collection[int]) -> tuple[Pairing, np.ndarray]:
        """Also which of the round's items it has."""
        kept, outcomes = np.isin(self.votes.turn_ids, list(turn_ids)), self.outcomes(annotator)
        labels, which = np.unique([outcomes[it] for it in self.votes.turn_ids[kept].tolist()], return_inverse=True)
        chosen = members_of(self.scheme.codes, labels.tolist())[which]
        return Pairing.of(self.ratings.of_items(kept), chosen), np.flatnonzero(kept)

    def check(self, annotator: ModelAnnotator) -> Json:
        fair, labelled = self.turns.fair_to(annotator) & self.voted, self._labelled(annotator)
        pairing, _ = self._pair(annotator, fair & labelled)
        asked, seen = self.outcomes(annotator).keys(), labelled - fair - self.turns.examples
        check = {
            "round": self.round.name,
            "name": annotator.name,
            "taxonomy": str(self.round.version),
            "part": "unseen half" if annotator.is_tuned else "all",
            "left_out": {
                "examples": len(self.turns.examples & self.voted),
                "seen": len(self.voted - fair - self.turns.examples),
                "failed": len(fair & asked - labelled),
                "not_asked": len(fair - asked),
            },
            "model": _overall(matches.model_overall(pairing)),
            "person": _overall(matches.person_overall(pairing.people)),
            "seen_half": _overall(matches.model_overall(self._pair(annotator, seen)[0])) if seen else None,
            "categories": self._categories(pairing),
            "confusion": matches.confusion(pairing).round(6).tolist(),
            "alt_test": self._alt_test(annotator, pairing),
            "hides_half": annotator.hides_half,
            "differences": self._differences(annotator),
        }
        return check | {"cautions": self._cautions(annotator, check)}

    def _categories(self, pairing: Pairing) -> list[Json]:
        names = ("model_rate", "people_rate", "precision", "recall", "kappa", "person_precision", "person_kappa")
        figures = np.hstack([matches.model_by_category(pairing), matches.person_by_category(pairing.people)[:, [2, 4]]])
        return [
            {"code": category.code, "name": self.scheme.say(category.name)}
            | dict(zip(names, _numbers(row), strict=True))
            for category, row in zip(self.scheme.categories, figures.tolist(), strict=True)
        ]

    def _alt_test(self, annotator: ModelAnnotator, pairing: Pairing) -> Json:
        test = alt_test(pairing, self.epsilon)
        result = {"epsilon": self.epsilon, **_outcome(test), "people": [], "commonest_label": None, "can_tell": False}
        if not len(test.annotators):
            return result | {"verdict": f"There is no verdict yet. {self._still_needed(pairing, test)}"}
        names = dict(self.round.posting.participants.values_list("pk", "worker__name"))
        people = [names[pk] for pk in self.votes.participant_ids[test.annotators].tolist()]
        columns = (people, *(it.tolist() for it in (test.items, test.advantage, test.p_values, test.beaten)))
        keys = ("annotator", "turns", "advantage_probability", "p_value", "beaten")
        constant = pairing.with_commonest_answer()
        baseline = alt_test(constant, self.epsilon)
        [label] = labels_of(self.scheme.codes, constant.people.members[constant.model[:1]])
        return result | {
            "people": [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)],
            "commonest_label": {"label": label, **_outcome(baseline)},
            "can_tell": not (test.passed and baseline.passed),
            "verdict": _verdict(annotator, test, label if baseline.passed else ""),
        }

    def _still_needed(self, pairing: Pairing, test: AltTest) -> str:
        if not self.voted:
            return "People have not labelled any turn of this round."
        if not pairing.people.items:
            return "The model has no label on a turn that people labelled and that the check may use."
        if not (pairing.people.voters >= 2).any():
            return f"It needs two people or more on the same turns: {FEWEST_ITEMS} turns for each person, or more."
        if (pairing.people.annotator == ANONYMOUS).all():
            return "It leaves out one person at a time, and these votes are anonymous."
        needs = f"It needs people who each share {FEWEST_ITEMS} turns with the model and with another person."
        return f"{needs} The nearest has {test.most_items}, so needs {FEWEST_ITEMS - test.most_items} more."

    def _cautions(self, annotator: ModelAnnotator, check: Json) -> list[str]:
        left_out, tested, kappa = check["left_out"], len(check["alt_test"]["people"]), check["person"]["kappa"]
        others = list(self.round.model_annotators.defer("stored_prompt"))
        was_revealed = any(it.revealed_at and it.revealed_at < annotator.created_at for it in others)
        revisions = len({it.instructions for it in others if it.is_tuned})
        cautions = (
            (self.round.origin == Round.Origin.SIMULATED, "The people's votes in this round are simulated."),
            (left_out["failed"], f"It failed on {amount(left_out['failed'], 'turn')}, which the figures leave out."),
            (left_out["not_asked"], f"It has not labelled {amount(left_out['not_asked'], 'turn')} that people did."),
            (
                annotator.is_tuned and was_revealed,
                "The unseen half was shown before these instructions were written, so the figures may flatter them.",
            ),
            (
                annotator.is_tuned and revisions > 2,
                f"{revisions} sets of instructions share this unseen half, so the best of them owes a little to luck.",
            ),
            (0 < tested < 3, f"The test had only {amount(tested, 'annotator')}. Its authors ask for three or more."),
            (
                kappa is not None and kappa < _LITTLE_AGREEMENT,
                f"The people agree little with each other (κ {decimal(kappa)}), so one of them is easy to match.",
            ),
            (self.scheme.multiple, "Overall figures and the test count two answers as equal only if all labels are."),
        )
        return [text for applies, text in cautions if applies]

    def _differences(self, annotator: ModelAnnotator) -> "Differences":
        labelled = self._labelled(annotator) - self.turns.examples
        pairing, items = self._pair(annotator, labelled - self.turns.unseen if annotator.hides_half else labelled)
        return Differences(self, annotator, items[matches.differing(pairing)].tolist())

    def compare(self, chosen: Sequence[ModelAnnotator] = ()) -> Json:
        """On the turns that all of them labelled. Unless they are chosen, one that has few labels is left out."""
        annotators = list(chosen or self.round.model_annotators.all())
        most = max((len(self._labelled(it)) for it in annotators), default=0)
        compared = [it for it in annotators if chosen or len(self._labelled(it)) > most / 2]
        shared = self.voted.intersection(*(self._labelled(it) & self.turns.fair_to(it) for it in compared))
        pairings = {it: self._pair(it, shared)[0] for it in compared}
        people = self.ratings.of_items(np.isin(self.votes.turn_ids, list(shared)))
        return {
            "round": self.round.name,
            "turns": len(shared),
            "part": "unseen half" if any(it.is_tuned for it in compared) else "all",
            "person": _overall(matches.person_overall(people)),
            "models": [
                {"name": it.name, "model": _overall(matches.model_overall(pairing))}
                | {"categories": self._categories(pairing), "alt_test": self._alt_test(it, pairing)}
                for it, pairing in pairings.items()
            ],
            "left_out": [it.name for it in annotators if it not in compared],
        }


class Differences:
    """The turns where people preferred another answer, the clearest first. Only a slice that is asked for is read."""

    def __init__(self, checker: Checker, annotator: ModelAnnotator, items: list[int]) -> None:
        self.checker, self.annotator, self.items = checker, annotator, items

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Json]:
        return iter(self[:])

    def __getitem__(self, part: slice) -> list[Json]:
        votes, ratings, rows = self.checker.votes, self.checker.ratings, []
        answers = labels_of(self.checker.scheme.codes, ratings.members)
        for items in in_chunks(self.items[part], 5000):
            turn_ids = votes.turn_ids[items].tolist()
            labels = {it.turn_id: it for it in self.annotator.labels.filter(turn__in=turn_ids)}
            rows += [
                {
                    "dialogue": self.checker.turns.source_ids[turn_id],
                    "dialogue_id": int(votes.dialogue_ids[item]),
                    "turn": int(votes.turn_indexes[item]),
                    "votes": _tally(answers, ratings.answer_counts[item].tolist()),
                    **{name: getattr(labels[turn_id], name) for name in ("label", "path", "reason")},
                }
                for item, turn_id in zip(items, turn_ids, strict=True)
            ]
        return rows


def _tally(answers: list[str], counts: list[int]) -> dict[str, int]:
    return {answer: count for answer, count in Counter(dict(zip(answers, counts, strict=True))).most_common() if count}


def _numbers(values: Iterable[float]) -> list[float | None]:
    return [None if isnan(value) else value for value in values]


def _overall(overall: Overall) -> Json:
    shown: dict[str, Any] = {"turns": overall.items}
    for name, least, value, margin in zip(
        ("agreement_rate", "kappa"), (0, -1), _numbers(overall.values.tolist()), _numbers(overall.margins.tolist()),
        strict=True,
    ):  # fmt: skip
        interval = None if value is None or margin is None else [max(value - margin, least), min(value + margin, 1)]
        shown |= {name: value, f"{name}_interval": interval}
    return shown


def _outcome(test: AltTest) -> Json:
    if not len(test.annotators):
        return dict.fromkeys(("winning_rate", "advantage_probability", "passed"))
    rates = {"winning_rate": float(test.beaten.mean()), "advantage_probability": float(test.advantage.mean())}
    return rates | {"passed": test.passed}


def _verdict(annotator: ModelAnnotator, test: AltTest, label_that_passes: str) -> str:
    score = f"{test.beaten.sum():,} of the {amount(len(test.beaten), 'annotator')} tested"
    if not test.passed:
        return (
            f"{annotator} is not shown to be a fair replacement for your annotators. It is as good as {score}, and "
            "needs half. Either it is worse than they are, or each has too few turns to show that it is not."
        )
    if label_that_passes:
        return (
            f"The test can't tell. {annotator} passes, as it is as good as {score}, but so does always answering "
            f"{label_that_passes}. Go by its precision and recall in the rarer categories."
        )
    return f"{annotator} may replace an annotator on turns like these. It is as good as {score}, and needs half."
