"""What can be asked about a round's runs, and whether the stored answer still holds."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from django.utils import timezone

from agreement.queries.labels import DEFAULT_THRESHOLD, check_threshold
from agreement.queries.reports import bases, has_same_setup
from agreement.queries.reviews import verdict_counts
from annotation.models import Round
from core.errors import Refusal
from detection.models import Analysis, Run
from detection.queries.rounds import check_has_votes, error_rounds
from model_annotators.models import ModelAnnotator

LEADERBOARD, COMPARISON, ANNOTATOR_MODELS = "leaderboard", "comparison", "annotator_models"
# The organizers' scorer has no threshold unless it is given one. The paper's tables have 0.5.
DEFAULT_THRESHOLDS = {LEADERBOARD: 0.0, COMPARISON: DEFAULT_THRESHOLD, ANNOTATOR_MODELS: DEFAULT_THRESHOLD}
FEWEST_COMPARED, MOST_COMPARED = 2, 20  # every subset of them is tried
_FORMATS = {LEADERBOARD: 2, COMPARISON: 1, ANNOTATOR_MODELS: 1}  # raise one when its content changes
_WHILE_VOTES_ARRIVE = timedelta(minutes=2)


class Stored(NamedTuple):
    analysis: Analysis | None
    is_fresh: bool
    will_do: bool  # it is fresh, or only the last minutes' votes are missing from it


@dataclass(frozen=True)
class Question:
    round: Round
    kind: str
    threshold: float
    chosen: tuple[str, ...] = ()  # the names of the runs to compare. With none, the latest.

    @classmethod
    def of(cls, round: Round, kind: str, threshold: float | None = None, runs: Iterable[str] = ()) -> "Question":
        threshold = DEFAULT_THRESHOLDS[kind] if threshold is None else check_threshold(threshold)
        return cls(check_has_votes(round), kind, abs(float(threshold)), tuple(sorted(set(runs))))

    @property
    def digest(self) -> str:
        return _digest(_FORMATS[self.kind], self.kind, self.threshold, self.chosen)

    @property
    def job_key(self) -> str:
        return f"analysis:{self.round.pk}:{self.digest}"

    def runs(self) -> list[Run]:
        if self.kind == ANNOTATOR_MODELS:
            return []
        runs = list(Run.objects.ranked_in(self.round))
        if self.kind == LEADERBOARD:
            return runs
        if unknown := set(self.chosen) - {run.name for run in runs}:
            raise Refusal(f"The leaderboard of {self.round} has no run named {min(unknown)[:100]!r}.")
        runs = [run for run in runs if run.name in self.chosen] if self.chosen else runs[-MOST_COMPARED:]
        if not FEWEST_COMPARED <= len(runs) <= MOST_COMPARED:
            raise Refusal(f"A comparison takes from {FEWEST_COMPARED} to {MOST_COMPARED} runs, not {len(runs)}.")
        return runs

    @cached_property
    def models(self) -> list[ModelAnnotator]:
        return list(self.round.model_annotators.all()) if self.kind == LEADERBOARD else []

    def basis(self) -> str:
        """As "setup:intake", where new answers and a model's new labels change only the intake."""
        errors = list(error_rounds(self.round).values_list("pk", "name")) if self.kind == LEADERBOARD else []
        votes = sorted(bases([self.round.pk, *dict(errors)]).items())
        reviews = sorted(verdict_counts([self.round.pk, *dict(errors)]).items())
        setups = [(pk, basis.rpartition(":")[0]) for pk, basis in votes]
        models = [(it.pk, it.name, it.state) for it in self.models]
        setup = _digest([run.pk for run in self.runs()], self.round.name, errors, reviews, setups, models)
        return f"{setup}:{_digest(votes, [it.changed_at for it in self.models])}"

    def stored(self) -> Stored:
        basis = self.basis()
        if not (found := self.round.analyses.filter(question=self.digest).first()):
            return Stored(None, False, False)
        # Without this, a page would never settle while workers or a model are busy.
        lags = (
            has_same_setup(found.basis, basis)
            and timezone.now() - found.computed_at < _WHILE_VOTES_ARRIVE
            and (
                any(it.is_busy for it in self.models)
                or self.round.corpus.rounds.filter(state=Round.State.OPEN).exists()
            )
        )
        return Stored(found, found.basis == basis, found.basis == basis or lags)


def _digest(*values: object) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=16).hexdigest()
