"""Rounds with given votes."""

import random

from annotation.actions.rounds import close_round
from annotation.models import Judgement, Target
from crowd.models import Participant, Worker
from tests.support.study import make_corpus, make_round, run_jobs


def voted_round(votes, name="round", *, turns=2, groups=None, subsets=("alpha",), **options):
    """A closed round. `votes` has one label or None per turn, by annotator. A name that starts with ? is anonymous."""
    items = max(map(len, votes.values()), default=turns)
    if "corpus" not in options:
        options["corpus"] = make_corpus(f"{name} corpus", items // turns, turns, subsets)
    round = make_round(name, annotators=max(len(votes), 1), **options)
    targets = list(Target.objects.filter(task__round=round).order_by("turn__dialogue", "turn__index"))
    for annotator, labels in votes.items():
        participant = None
        if not annotator.startswith("?"):
            worker = Worker.objects.get_or_create(source="import", external_id=annotator, name=annotator)[0]
            group = (groups or {}).get(annotator, "")
            participant = Participant.objects.create(posting=round.posting, worker=worker, group=group)
        Judgement.objects.bulk_create(
            Judgement(round=round, target=target, participant=participant, **_fields(label))
            for target, label in zip(targets, labels, strict=False)
            if label
        )
    round.tasks.update(counted=len(votes))
    close_round(round)
    return round


def from_counts(rows, codes=("NB", "PB", "B")):
    """Votes by annotator, from each turn's count for each code."""
    turns = [[code for code, count in zip(codes, row, strict=True) for _ in range(count)] for row in rows]
    return {f"a{n}": [turn[n] if n < len(turn) else None for turn in turns] for n in range(max(map(len, turns)))}


def participant(round, name):
    return round.posting.participants.get(worker__name=name)


def _fields(label):
    return label if isinstance(label, dict) else {"label": label}


def random_votes(codes, *, annotators="abcd", turns=24, seed=0, skill=0.6):
    """Each annotator gives a turn's own label with the probability `skill`, and otherwise any."""
    rng, labels = random.Random(seed), codes.split()
    truths = random.Random(0).choices(labels, k=turns)
    return {name: [it if rng.random() < skill else rng.choice(labels) for it in truths] for name in annotators}


def flow_answer(scheme, code, **more):
    """A judgement's fields, with the path that leads to `code`."""

    def walk(question):
        for choice in scheme.question(question).choices:
            rest = [] if choice.category == code else walk(choice.question) if choice.question else None
            if rest is not None:
                return [f"{question}:{choice.id}", *rest]
        return None

    return {"label": code, "path": " ".join(walk(scheme.flow.start)), **more}


def reported_round(*arguments, **options):
    round = voted_round(*arguments, **options)
    run_jobs()
    return round
