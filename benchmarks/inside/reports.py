"""Times reports and findings in a warm process, and writes simulated error-category votes."""

import csv
import random
import resource
import statistics
import time
import timeit
from pathlib import Path
from typing import Any

from agreement.actions.reports import compute_report
from agreement.stats.pairs import pair_kappas
from agreement.votes import load_votes
from annotation.models import Round
from corpus.models import Turn
from findings.analysis import findings_for
from findings.question import Question
from taxonomy.models import Version
from tests.agreement.rounds import flow_answer
from tests.model_annotators.labelling import store_labels

PANEL = 10


def time_report(name: str) -> dict[str, float]:
    round = Round.objects.named(name)
    _, *warm = timeit.repeat(lambda: compute_report(round), number=1, repeat=4)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    ratings = load_votes(round).ratings
    pairs = timeit.repeat(lambda: pair_kappas(ratings, ratings.items), number=1, repeat=3)
    return {"report": statistics.median(warm), "pairs": statistics.median(pairs), "megabytes": megabytes}


def time_findings(name: str, **asked: Any) -> list[float]:
    """Seconds by the clock, and of this process's CPU."""
    question = Question(Round.objects.named(name), **asked)
    return [
        statistics.median(timeit.repeat(lambda: findings_for(question), timer=timer, number=1, repeat=4)[1:])
        for timer in (time.perf_counter, time.process_time)
    ]


def label_as_a_model(name: str, model: str) -> None:
    """At random, on every turn of the corpus."""
    round, rng = Round.objects.named(name), random.Random(0)
    turns = Turn.objects.filter(dialogue__corpus=round.corpus, speaker=Turn.Speaker.SYSTEM).values_list("pk", flat=True)
    store_labels(round, model, {turn: rng.choice(round.version.scheme.codes) for turn in turns})


def first_votes(name: str) -> tuple[object, ...]:
    """What addresses need: the ids of the round, a target and an annotator, and two annotators' names."""
    first, second = Round.objects.named(name).judgements.order_by("pk")[:2]
    return first.round_id, first.target_id, first.participant_id, first.participant, second.participant


def write_error_votes(path: str, taxonomy: str, dialogues: int, seed: int) -> None:
    """With paths where the taxonomy has a flow, and with a second label now and then where it allows that."""
    scheme, rng = Version.objects.named(taxonomy).scheme, random.Random(seed)
    paths = {code: flow_answer(scheme, code)["path"] if scheme.flow else "" for code in scheme.codes}
    combinable = [
        it.code for it in scheme.categories if scheme.multiple and not scheme.clashes(it) and not it.stands_alone
    ]
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["dialogue", "turn", "speaker", "text", "annotator", "label", "flow_path", "origin"])
        for dialogue in range(dialogues):
            panel = rng.sample(range(dialogues // 4), PANEL)
            for turn in range(6):
                truth = rng.choice(scheme.codes)
                for annotator in panel:
                    code = truth if rng.random() < 0.6 else rng.choice(scheme.codes)
                    labels = {code, rng.choice(combinable)} if code in combinable and rng.random() < 0.3 else {code}
                    for label in labels:
                        answer = [f"a{annotator}", label, paths[code], "simulated"]
                        rows.writerow([f"d{dialogue}", turn, "system", f"Turn {turn}", *answer])
