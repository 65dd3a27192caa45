"""The sample: a history of each of the papers' taxonomies, the study of an assistant, and open rounds to try."""

import random
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from agreement.actions.reports import fresh_report
from annotation.models import Round
from corpus.actions import split_corpus
from crowd.models import Worker
from detection.actions import request_detection
from ops.demo import assistant
from ops.demo.dialogues import load_corpus
from ops.demo.votes import WORKER_PREFIX, Vote, finished_round, marked_vote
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
    return Round.objects.filter(corpus__name__in=[assistant.CORPUS, ENGLISH, JAPANESE], state=Round.State.OPEN)


def findings_round() -> Round | None:
    """The round whose findings to see first. A site that an earlier release's demo built has none."""
    return Round.objects.filter(name=assistant.ERRORS, origin=Round.Origin.SIMULATED).first()


@transaction.atomic
def build_study() -> None:
    corpus, marks = load_corpus(ENGLISH)
    batches = split_corpus(corpus, 3)

    def finished(name: str, version: str, weeks_ago: int, groups: list[str], accuracy: float = 1, **more: Any) -> Round:
        used = Version.objects.named(version)

        def vote(rng: random.Random, turn: int, knack: float) -> Vote:
            return marked_vote(rng, used, marks[turn], accuracy + knack)

        return finished_round(name, used, timedelta(weeks=weeks_ago), groups, vote, **more)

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

    japanese = load_corpus(JAPANESE)[0]
    # Pages list the newest round and corpus first, so the assistant's come last.
    logs = assistant.build_assistant_study()
    to_try: list[tuple[str, str, dict[str, Any]]] = [
        ("try-japanese", "breakdown@1", {"corpus": japanese, "language": "ja"}),
        ("try-errors", "bu@2", {"source": breakdowns, "batch": batches[0]}),
        ("try-breakdowns", "breakdown@1", {"corpus": corpus, "batch": batches[0]}),
        ("try-tabi", "breakdown@1", {"corpus": logs, "selection": {"sample": 12, "seed": 1}, "notes": "required"}),
    ]
    for name, version, turns in to_try:
        round = plan_round(name, Version.objects.named(version), 3, dialogues_per_worker=3, open_now=True, **turns)
        round.posting.links.update(asks_id=False)
        fresh_report(round)
