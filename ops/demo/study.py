"""The sample study: a breakdown round, a history of each error taxonomy, and open rounds to try."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agreement.actions.reports import fresh_report
from annotation.models import Round
from corpus.actions import split_corpus
from crowd.models import Worker
from detection.actions import request_detection
from ops.demo.dialogues import load_corpus
from ops.demo.votes import WORKER_PREFIX, simulate_votes
from studio.actions import plan_round
from taxonomy.models import Version

ENGLISH, JAPANESE = "sample", "sample-ja"
_CROWD = ["crowd"] * 10
_MIXED_PANEL = ["professionals"] * 2 + ["crowd"] * 5
# For batches A, B and C: the version, whether its flow is asked, and the simulated workers' accuracy. The
# accuracies are chosen so that the history has the shape of the taxonomy paper's: BU improves, and TD hardly does.
_HISTORIES = {
    "bu": [("bu@1", False, 0.50), ("bu@2", False, 0.66), ("bu@2", True, 0.78)],
    "td": [("td@1", False, 0.48), ("td@2", False, 0.42), ("td@2", True, 0.45)],
}


def is_built() -> bool:
    return Worker.objects.filter(source=Worker.Source.SIMULATED, name__startswith=WORKER_PREFIX).exists()


def rounds_to_try() -> QuerySet[Round]:
    return Round.objects.filter(corpus__name__in=[ENGLISH, JAPANESE], state=Round.State.OPEN)


@transaction.atomic
def build_study() -> None:
    corpus, marks = load_corpus(ENGLISH)
    batches = split_corpus(corpus, 3)

    def finished(name: str, version: str, weeks_ago: int, groups: list[str], accuracy: float = 1, **more: Any) -> Round:
        more |= {"origin": Round.Origin.SIMULATED, "created_at": timezone.now() - timedelta(weeks=weeks_ago)}
        round = plan_round(name, Version.objects.named(version), len(groups), fixed_panel=True, **more)
        simulate_votes(round, marks, accuracy, groups)
        fresh_report(round)
        return round

    breakdowns = finished("breakdown-1", "breakdown@1", 4, _CROWD, corpus=corpus)
    request_detection(breakdowns, ["default", "crf", "rules"])  # a job, since training takes seconds
    last: dict[str, Round] = {}
    for step, batch in enumerate(batches):
        for name, history in _HISTORIES.items():
            version, uses_flow, accuracy = history[step]
            last[name] = finished(
                f"{name}-{step + 1}", version, len(batches) - step, _MIXED_PANEL, accuracy,
                source=breakdowns, batch=batch, uses_flow=uses_flow, previous=last.get(name),
            )  # fmt: skip

    to_try: list[tuple[str, str, dict[str, Any]]] = [
        ("try-japanese", "breakdown@1", {"corpus": load_corpus(JAPANESE)[0], "language": "ja"}),
        ("try-errors", "bu@2", {"source": breakdowns, "batch": batches[0]}),
        ("try-breakdowns", "breakdown@1", {"corpus": corpus, "batch": batches[0]}),
    ]
    for name, version, turns in to_try:
        round = plan_round(name, Version.objects.named(version), 3, dialogues_per_worker=3, open_now=True, **turns)
        round.posting.links.update(asks_id=False)
        fresh_report(round)
