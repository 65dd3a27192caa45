"""Stored reports, and whether they are out of date, which is checked without reading a judgement."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, F, OuterRef, Subquery, Sum, Value
from django.utils import timezone

from agreement.models import Report
from agreement.wording import figures_of
from annotation.models import Round, Task
from core.errors import NotFound, Refusal
from crowd.models import Participant
from taxonomy.models import Taxonomy

FORMAT = 2  # raise it when a stored report's content changes


@dataclass(frozen=True)
class Stored:
    report: Report | None
    basis: str  # as the round is now

    @property
    def is_fresh(self) -> bool:
        return self.report is not None and self.report.basis == self.basis

    def is_recent(self, age: timedelta) -> bool:
        """Whether it lacks only the answers of the last `age`: an open round's report may never be fresher."""
        if self.report is None or self.report.round.state != Round.State.OPEN:
            return self.is_fresh
        young = timezone.now() - self.report.computed_at < age
        return self.is_fresh or (young and has_same_setup(self.report.basis, self.basis))


def stored_reports(rounds: list[Round], *columns: str) -> dict[int, Stored]:
    """By round id, in two queries. The large columns are read when they are used, unless they are named here."""
    by_id = {round.pk: round for round in rounds}
    reports = {}
    for report in Report.objects.filter(round__in=by_id).only("round", "basis", "computed_at", "headline", *columns):
        if is_readable(report.basis):
            report.round = by_id[report.round_id]
            reports[report.round_id] = report
    now = bases(by_id)
    return {pk: Stored(reports.get(pk), now.get(pk, "")) for pk in by_id}


def bases(round_ids: Collection[int]) -> dict[int, str]:
    """By round id, in one query: "format:setup:intake", where new workers and answers change only the intake."""
    if not round_ids:
        return {}
    # Every counted answer adds to its task's count, and the round counts any other change of its judgements.
    counted = Task.objects.filter(round=OuterRef("pk")).values("round").annotate(sum=Sum("counted")).values("sum")
    rounds = Round.with_hidden.filter(pk__in=round_ids).order_by().annotate(answers=Subquery(counted))
    # The sums of ids tell who is in which group.
    groups = Participant.objects.filter(posting__round__in=round_ids).values_list("posting__round", "group")
    rows = rounds.values_list("pk", "state", "vote_revisions", "item_count", "annotators", "answers").union(
        groups.annotate(size=Count("pk"), ids=Sum("pk"), squares=Sum(F("pk") * F("pk") % 1_000_003), mark=Value(-1)),
        all=True,
    )
    setup: dict[int, str] = {}
    intake = defaultdict(list)
    for round_id, name, *numbers in rows:
        *totals, answers = (int(number or 0) for number in numbers)
        if answers >= 0:
            setup[round_id] = _digest([name, totals])
        intake[round_id].append((name, totals, answers))
    return {pk: f"{FORMAT}:{setup[pk]}:{_digest(sorted(intake[pk]))}" for pk in setup}


def is_readable(basis: str) -> bool:
    """False for a report that another release of Hatan stored."""
    return basis.startswith(f"{FORMAT}:")


def has_same_setup(basis: str, other: str) -> bool:
    return basis.rpartition(":")[0] == other.rpartition(":")[0]


def _digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=12).hexdigest()


class Headline(NamedTuple):
    name: str
    value: float | None
    interval: list[float] | None
    reason: str  # why the value is undefined
    is_stale: bool


def headlines(rounds: Iterable[Round]) -> dict[int, Headline]:
    """By round id, for the rounds that have a stored report. It computes nothing."""
    found = {}
    for round_id, stored in stored_reports(list(rounds)).items():
        if stored.report:
            figures = stored.report.headline
            key = figures["headline"]
            reason = figures["undefined"].get(key, "")
            found[round_id] = Headline(
                figures_of(figures)[key], figures[key], figures["intervals"][key], reason, not stored.is_fresh
            )
    return found


def annotator_named(round: Round, name: str) -> Participant:
    """By the name that reports and exports show."""
    found = list(round.posting.participants.filter(worker__name=name).select_related("worker")[:2])
    if len(found) > 1:
        raise Refusal(f"Two annotators of {round} are named {name[:200]!r}.")
    if not found:
        raise NotFound(f"{round} has no annotator named {name[:200]!r}.")
    return found[0]


def taxonomies_named(names: list[str]) -> list[Taxonomy]:
    known = {taxonomy.name: taxonomy for taxonomy in Taxonomy.objects.order_by("name")}
    for name in names:
        if name not in known:
            raise NotFound(f"There is no taxonomy named {name[:100]!r}. Choose from {', '.join(known)}.")
    return [known[name] for name in dict.fromkeys(names)]
