"""How far rounds are."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, F, Q, Sum
from django.db.models.functions import Greatest

from annotation.models import Assignment, Round, Task


@dataclass(frozen=True)
class RoundProgress:
    filled: int = 0  # places
    wanted: int = 0  # places; in a round that stops early, the fewest that it can still end with
    dialogues_done: int = 0
    dialogues: int = 0

    @property
    def share(self) -> float:
        return self.filled / self.wanted if self.wanted else 0.0


def progress_of(rounds: Iterable[Round]) -> dict[int, RoundProgress]:
    """By round id, in one query."""
    progress = {round.pk: RoundProgress() for round in rounds}
    totals = (
        Task.objects.filter(round__in=list(progress))
        .values("round")
        .annotate(
            filled=Sum("counted"),
            needed=Sum(Greatest("wanted", "counted")),
            done=Count("id", filter=Q(counted__gte=F("wanted"))),
            all=Count("id"),
        )
    )
    return progress | {
        row["round"]: RoundProgress(row["filled"], row["needed"], row["done"], row["all"]) for row in totals
    }


def has_work(round: Round) -> bool:
    taken = Assignment.objects.filter(participant__posting=round.posting_id)
    return round.judgements.exists() or round.bare_notes.exists() or taken.exists()
