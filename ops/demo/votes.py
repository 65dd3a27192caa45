"""Rounds of simulated votes, and the votes that are drawn around the marks of the sample dialogues."""

import random
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import F
from django.utils import timezone

from agreement.actions.reports import fresh_report
from annotation.models import Assignment, Judgement, Round, Target
from crowd.models import Participant, Worker
from ops.demo.dialogues import Mark
from studio.actions import plan_round
from taxonomy.answers import stored_path
from taxonomy.flows import walk
from taxonomy.models import Version
from taxonomy.scheme import Scheme

WORKER_PREFIX = "simulated-"
_BREAKDOWN_ODDS = {"NB": (88, 10, 2), "PB": (22, 56, 22), "B": (4, 22, 74)}  # of NB, PB and B, by mark
_STRAY_SHARE = 0.15  # of the answers that miss the mark, those that are not even plausible
_COMMENT_SHARE = 0.12
VERSIONS = ("bu@1", "bu@2", "td@1", "td@2")
# Under each of VERSIONS: the model-labelled code, then those that it is easily taken for.
_ANSWERS = {
    "garble": ("2 1 7", "1 2", "U3 U1 R4", "U3 U1 U4"),
    "grammar": ("10 11 1", "2 3", "U1 U2", "U1 U2"),
    "word": ("14 11 11", "3 2 12", "U2 U1 E2", "U2 U4 E2"),
    "question": ("4 8 8 3", "4 10 5", "R3 R2 R1", "R3 R2 C3"),
    "topic": ("12 3 16", "5 4 8", "C5 C3 R3", "C3 R3 R2"),
    "diversion": ("15 12 16", "6 10 5", "C3 C5 R3", "C3 R3 R3"),
    "contradiction": ("6 16", "7 12", "C2 E1", "C2 R2"),
    "repetition": ("9 3 1", "8 4", "C1 R1", "C1 R1"),
    "lack": ("5 2 1", "9 10 10", "R1 R4 C4", "R1 R4 C4"),
    "unclear": ("16 5 7", "10 9 9 6", "R4 C4 R5", "R4 C4 C4 R2"),
    "rude": ("17 8", "11 12", "E3 E2", "E3 E2"),
    "sense": ("13 8 1", "12 3", "E2 E1 U2", "E2 E1 U2"),
    "other": ("1 16 5", "13 10", "R4 C4", "R5 C5 R4"),
}
COMMENTS = {
    "garble": "I can't read this at all.",
    "grammar": "I can guess the meaning, but the sentence is broken.",
    "word": "One word is wrong.",
    "question": "The question gets no answer.",
    "topic": "The user had moved on.",
    "diversion": "This comes out of nowhere.",
    "contradiction": "It doesn't fit what was said earlier.",
    "repetition": "It has said this already.",
    "lack": "Is something missing, or is it just unclear?",
    "unclear": "It picks up a word, but I can't see the link.",
    "rude": "That would offend me.",
    "sense": "Nobody would believe this.",
    "other": "No category really fits.",
}


class Vote(NamedTuple):
    label: str
    seconds: float  # that it usually takes
    note: str


# From a turn's id, and how much more accurate than usual the worker is.
Voter = Callable[[random.Random, int, float], Vote]


def finished_round(name: str, version: Version, age: timedelta, groups: list[str], vote: Voter, **more: Any) -> Round:
    """One new worker for each entry of `groups` has labelled every dialogue. `more` is for `plan_round`."""
    more |= {"origin": Round.Origin.SIMULATED, "created_at": timezone.now() - age}
    round = plan_round(name, version, len(groups), fixed_panel=True, **more)
    _fill(round, groups, vote)
    fresh_report(round)
    return round


def _fill(round: Round, groups: list[str], vote: Voter) -> None:
    rng = random.Random(round.name)
    tasks = list(round.tasks.order_by("id").prefetch_related("targets"))
    assignments, judgements = [], []
    for number, group in enumerate(groups, 1):
        name = f"{WORKER_PREFIX}{round.name}-{number:02}"
        worker = Worker.objects.create(source=Worker.Source.SIMULATED, external_id=name, name=name)
        clock = round.created_at + timedelta(minutes=rng.uniform(10, 300))
        participant = Participant.objects.create(posting=round.posting, worker=worker, group=group, joined_at=clock)
        knack, pace = rng.uniform(-0.08, 0.08), rng.uniform(0.7, 1.4)
        for done, task in enumerate(tasks):
            votes = [
                _judgement(rng, participant, round, it, vote(rng, it.turn_id, knack), pace) for it in task.targets.all()
            ]
            began, clock = clock, clock + timedelta(milliseconds=sum(it.milliseconds or 0 for it in votes))
            judgements += votes
            assignments.append(
                Assignment(
                    participant=participant, task=task, state=Assignment.State.COUNTED, done_before=done,
                    leased_at=began, expires_at=began + timedelta(minutes=round.lease_minutes), finished_at=clock,
                )
            )  # fmt: skip
        Participant.objects.filter(pk=participant.pk).update(finished_at=clock)
    Assignment.objects.bulk_create(assignments)
    Judgement.objects.bulk_create(judgements)
    round.tasks.update(counted=F("places"))
    round.state, round.closed_when_full, round.opened_at = Round.State.CLOSED, True, round.created_at
    round.closed_at = max(assignment.finished_at or round.created_at for assignment in assignments)
    round.save()


def _judgement(
    rng: random.Random, participant: Participant, round: Round, target: Target, vote: Vote, pace: float
) -> Judgement:
    return Judgement(
        round=round,
        target=target,
        participant=participant,
        label=vote.label,
        path=path_to(round.version.scheme, vote.label) if round.uses_flow else "",
        milliseconds=int(1000 * vote.seconds * pace * rng.lognormvariate(0, 0.4)),
        comment=vote.note,
    )


def marked_vote(rng: random.Random, version: Version, mark: Mark, accuracy: float) -> Vote:
    """`accuracy` is about how often an error category is the marked one."""
    if version.is_breakdown:
        [label] = rng.choices(version.scheme.codes, _BREAKDOWN_ODDS[mark.label])
        seconds = 5.0
    else:
        marked, *confusions = plausible_codes(mark.fault, str(version))
        missed = rng.choice(version.scheme.codes if rng.random() < _STRAY_SHARE else confusions)
        # A fault that only may be a breakdown is also harder to name.
        label = marked if rng.random() < accuracy - (0 if mark.label == "B" else 0.15) else missed
        seconds = 14.0
    has_comment = mark.label != "NB" and label != "NB" and rng.random() < _COMMENT_SHARE
    return Vote(label, seconds, f"{COMMENTS[mark.fault]} (simulated)" if has_comment else "")


def path_to(scheme: Scheme, code: str) -> str:
    """The way through the flow to a category, as a judgement stores it."""
    entries = walk(scheme).entries
    steps = [next((it.id, choice.id) for it in scheme.questions for choice in it.choices if choice.category == code)]
    while steps[0][0] in entries:
        steps.insert(0, entries[steps[0][0]])
    return stored_path(scheme, [":".join(step) for step in steps], code)


def plausible_codes(fault: str, version: str) -> list[str]:
    return _ANSWERS[fault][VERSIONS.index(version)].split()
