"""Replays an imported round's real votes through the worker loop of a round that stops early."""

import random
import uuid
from collections import defaultdict
from typing import Any

from django.db.models import Avg

from access.models import digest_of
from agreement.queries.labels import breakdown_targets
from annotation.actions.assignments import lease_next, submit_answers
from annotation.actions.rounds import create_round, open_round
from annotation.answers import Answer
from annotation.models import Assignment, Round, Target
from crowd.actions.arrivals import issue_ticket
from crowd.models import Participant, Worker

CROWD = 100
Sheet = dict[int, str]  # one annotator's labels on one dialogue, by turn


def replay(name: str, at_once: int, seed: int, confidence: float = 0.95) -> dict[str, float]:
    """`at_once` workers hold a dialogue at any time, and hand them in in a random order."""
    real, rng = Round.objects.named(name), random.Random(seed)
    sheets = _sheets(real, rng)
    draft = Round(
        name=uuid.uuid4().hex,
        version=real.version,
        corpus=real.corpus,
        annotators=real.annotators,
        stop_early=confidence,
    )
    round = create_round(draft, Target.objects.filter(task__round=real).values_list("task__dialogue", "turn"))
    open_round(round)
    full_panel = {dialogue: list(panel) for dialogue, panel in sheets.items()}

    idle = [_ticket(round) for _ in range(CROWD)]
    busy: list[tuple[str, dict[str, Any]]] = []
    while idle or busy:
        for ticket in rng.sample(idle, len(idle)):
            if len(busy) == at_once:
                break
            if (reply := lease_next(ticket))["state"] != "wait":
                idle.remove(ticket)
                busy += [(ticket, reply["assignment"])] if reply["state"] == "work" else []
            elif rng.random() < 0.5 and busy:
                break  # those told to wait don't all ask again between two submits
        if busy:
            ticket, assignment = busy.pop(rng.randrange(len(busy)))
            sheet = sheets[Assignment.objects.values_list("task__dialogue", flat=True).get(pk=assignment["id"])].pop()
            submit_answers(ticket, assignment["id"], [Answer(turn, [sheet[turn]]) for turn in sheet], go_on=False)
            idle.append(ticket)

    workers = round.tasks.aggregate(mean=Avg("counted"))["mean"]
    changed = set(breakdown_targets(real)) ^ set(breakdown_targets(round))
    return {
        "workers": workers,
        "kept": 1 - len(changed) / real.item_count,
        "fixed_panel_kept": _kept_by_fixed_panel(list(full_panel.values()), int(workers + 0.5)),
    }


def _sheets(real: Round, rng: random.Random) -> dict[int, list[Sheet]]:
    """Each dialogue's annotators in a random order. Where its panel changes between turns, by seat."""
    votes: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    rows = real.judgements.order_by("participant", "id")
    for dialogue, turn, label in rows.values_list("target__task__dialogue", "target__turn__index", "label"):
        votes[dialogue][turn].append(label)
    return {
        dialogue: [{turn: labels[seat] for turn, labels in turns.items()} for seat in seats]
        for dialogue, turns in sorted(votes.items())
        for seats in [rng.sample(range(real.annotators), real.annotators)]
    }


def _kept_by_fixed_panel(panels: list[list[Sheet]], size: int) -> float:
    def is_target(panel: list[Sheet], turn: int) -> bool:
        return 2 * sum(sheet[turn] != "NB" for sheet in panel) >= len(panel)

    same = [is_target(panel[-size:], turn) == is_target(panel, turn) for panel in panels for turn in panel[0]]
    return sum(same) / len(same)


def _ticket(round: Round) -> str:
    name = uuid.uuid4().hex
    worker = Worker.objects.create(source=Worker.Source.SIMULATED, external_id=name, name=name)
    return digest_of(issue_ticket(Participant.objects.create(posting=round.posting, worker=worker), is_trusted=True))
