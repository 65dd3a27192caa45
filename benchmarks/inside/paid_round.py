"""A finished round with a simulated paid crowd, ten dialogues to a worker. It runs inside a site's own Django."""

import random
from collections import defaultdict
from datetime import timedelta

from django.utils import timezone

from annotation.models import Assignment, Judgement, Round, Target
from core.bulk import insert_rows
from core.db import execute, sql_time
from corpus.models import Corpus
from crowd.actions.links import add_link
from crowd.actions.postings import change_terms
from crowd.models import Participant, Submission, Worker, new_completion_code
from crowd.work import work_of
from studio.actions import plan_round
from taxonomy.models import Version

PANEL, DIALOGUES_EACH = 30, 10


def build(name: str, corpus: str) -> Round:
    """Half of its workers came from Prolific, and half by a plain link."""
    round = plan_round(name, Version.objects.named("breakdown"), PANEL, corpus=Corpus.objects.named(corpus))
    change_terms(round.posting, reward="2.00", bonus_per_dialogue="0.05")
    links = [add_link(work_of(round.posting), kind) for kind in ("prolific", "link")]
    targets = defaultdict(list)
    for task_id, target_id in Target.objects.filter(task__round=round).values_list("task", "pk"):
        targets[task_id].append(target_id)
    tasks = sorted(targets)
    shares = [tasks[start : start + DIALOGUES_EACH] for start in range(0, len(tasks), DIALOGUES_EACH)] * PANEL

    rng, end = random.Random(0), timezone.now()
    workers = Worker.objects.bulk_create(
        Worker(source=links[n % 2].kind, external_id=f"{rng.getrandbits(96):024x}", name=f"simulated-{n}")
        for n in range(len(shares))
    )
    submissions = Submission.objects.bulk_create(
        Submission(worker=worker, link=links[n % 2], session_id="" if n % 2 else f"{n:024x}")
        for n, worker in enumerate(workers)
    )
    people = Participant.objects.bulk_create(
        Participant(
            posting=round.posting, worker=worker, link=links[n % 2], group=links[n % 2].group, finished_at=end,
            joined_at=end - timedelta(minutes=rng.uniform(10, 30)), code=new_completion_code(),
            submission=submissions[n],
        )
        for n, worker in enumerate(workers)
    )  # fmt: skip
    done = [(person.pk, task) for person, share in zip(people, shares, strict=True) for task in share]
    times = sql_time(end - timedelta(minutes=2)), sql_time(end), sql_time(end)
    insert_rows(
        Assignment,
        ["participant_id", "task_id", "state", "done_before", "leased_at", "expires_at", "finished_at"],
        ((person, task, "counted", 0, *times) for person, task in done),
    )
    insert_rows(
        Judgement,
        ["round_id", "participant_id", "target_id", "label", "status"],
        (
            (round.pk, person, target, rng.choice(("NB", "PB", "B")), "counted")
            for person, task in done
            for target in targets[task]
        ),
    )
    round.tasks.update(counted=PANEL)
    execute("ANALYZE")
    return round
