"""Carries out a plan: writes in chunks to a hidden corpus and hidden rounds, then reveals them in one transaction."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from annotation import locks
from annotation.actions.rounds import discard_round, reveal_round, save_hidden
from annotation.models import Judgement, Round, Target, Task
from annotation.signals import round_closed
from core.bulk import in_chunks, insert_rows, update_statistics
from core.db import execute, sql_time
from core.errors import Refusal
from core.progress import Progress, no_progress
from corpus.actions import discard_corpus
from corpus.models import Corpus, Dialogue, Turn
from crowd.models import Participant, Worker
from exchange.actions.plans import Panel, Plan, RoundPlan
from exchange.records import DialogueRecord

COUNTED, EXCLUDED = Judgement.Status.COUNTED.value, Judgement.Status.EXCLUDED.value
_DETAILS = {"path": "", "milliseconds": None, "comment": "", "extra": None}  # with the columns' defaults


class Overtaken(Refusal):
    """What the plan was compared with has changed since."""

    def __init__(self) -> None:
        super().__init__("Another import changed the same corpus or round meanwhile. Nothing was imported; try again.")


def store(plan: Plan, progress: Progress) -> tuple[Corpus, list[Round]]:
    staging = Corpus.with_hidden.create(name=f"~{uuid.uuid4().hex}", is_hidden=True)
    rounds: list[Round] = []
    try:
        dialogue_ids = plan.dialogue_ids | _write_dialogues(staging, plan.new_dialogues, progress)
        for planned in plan.rounds:
            source = rounds[0] if rounds else None
            draft = Round(corpus=staging, version=planned.version, origin=planned.origin, source=source, annotators=1)
            rounds.append(planned.existing or draft)
            if not planned.existing:
                save_hidden(draft)
                _write_votes(draft, planned.panels, dialogue_ids, progress)
        _update_statistics(plan)
        progress("Finishing")
        return _reveal(plan, staging, rounds, dialogue_ids), rounds
    except IntegrityError as clash:
        raise Overtaken from clash
    finally:
        # Both leave alone what has been revealed.
        for round in reversed(rounds):
            discard_round(round)
        discard_corpus(staging)


@transaction.atomic
def _reveal(plan: Plan, staging: Corpus, rounds: list[Round], dialogue_ids: dict[str, int]) -> Corpus:
    if plan.corpus is None:
        corpus = staging
        corpus.name, corpus.is_hidden = plan.name, False
        corpus.save(force_update=True)
    elif found := Corpus.objects.select_for_update(no_key=True).filter(pk=plan.corpus.pk).first():
        corpus = found
        staging.dialogues.update(corpus=corpus)
    else:
        raise Overtaken
    for planned, round in zip(plan.rounds, rounds, strict=True):
        if not planned.existing:
            round.corpus = corpus
            try:
                reveal_round(round, planned.name, Round.State.CLOSED)
            except Refusal as taken:
                raise Overtaken from taken
        elif planned.panels:
            _extend(round, planned, dialogue_ids)
        if planned.panels:
            round_closed.send(Round, round=round)
    return corpus


def _extend(round: Round, planned: RoundPlan, dialogue_ids: dict[str, int]) -> None:
    locks.hold_round(round.pk)
    if round.judgements.count() != planned.stored_votes:
        raise Overtaken
    _write_votes(round, planned.panels, dialogue_ids, no_progress)
    # The places may be as they were, and a stored report must still see that the votes are not.
    round.vote_revisions = F("vote_revisions") + 1
    round.save(update_fields=["annotators", "uses_flow", "dialogue_count", "item_count", "vote_revisions"])
    round.refresh_from_db(fields=["vote_revisions"])


def _write_dialogues(corpus: Corpus, dialogues: list[DialogueRecord], progress: Progress) -> dict[str, int]:
    insert_rows(
        Dialogue,
        ["corpus_id", "source_id", "subset", "context", "extra"],
        ((corpus.pk, it.id, it.subset, it.context, it.extra) for it in dialogues),
    )
    ids = dict(corpus.dialogues.values_list("source_id", "id"))

    def rows() -> Iterator[tuple[Any, ...]]:
        for number, dialogue in enumerate(dialogues):
            progress("Storing dialogues", number, len(dialogues))
            for turn in dialogue.turns:
                yield ids[dialogue.id], turn.index, turn.speaker, turn.text, turn.is_tool, turn.extra

    insert_rows(Turn, ["dialogue_id", "index", "speaker", "text", "is_tool", "extra"], rows())
    return ids


def _write_votes(round: Round, panels: list[Panel], dialogue_ids: dict[str, int], progress: Progress) -> None:
    """Sets the round's totals too, but doesn't save it."""
    people = _participants(round, panels)
    tasks = _tasks(round, panels, dialogue_ids)
    targets = _targets(round, tasks, [(dialogue_ids[panel.dialogue.id], panel.turn.index) for panel in panels])

    # Most files have none of these, and a row is written in half the time without them.
    details = [name for name, unset in _DETAILS.items() if _differs(panels, name, unset)]
    fields = attrgetter("label", "status", *details)

    def rows() -> Iterator[tuple[Any, ...]]:
        round_id, participant = round.pk, people.get
        for number, (panel, target) in enumerate(zip(panels, targets, strict=True)):
            progress("Storing labelled turns", number, len(panels))
            yield from [(round_id, target, participant(vote.annotator), *fields(vote)) for vote in panel.votes]

    insert_rows(Judgement, ["round_id", "target_id", "participant_id", "label", "status", *details], rows())
    round.uses_flow = round.uses_flow or "path" in details


def _differs(panels: list[Panel], name: str, unset: object) -> bool:
    return any(set(map(attrgetter(name), panel.votes)) != {unset} for panel in panels)


def _participants(round: Round, panels: list[Panel]) -> dict[str, int]:
    """By annotator id. Further votes by someone who is excluded from the round become excluded too."""
    groups: dict[str, str] = {}
    reasons: dict[str, str] = {}
    counting = set()
    for panel in panels:
        for vote in panel.votes:
            if vote.group or vote.annotator not in groups:
                groups[vote.annotator] = vote.group
            if vote.status == COUNTED:
                counting.add(vote.annotator)
            elif vote.status == EXCLUDED and not reasons.get(vote.annotator):
                reasons[vote.annotator] = vote.excluded_reason
    groups.pop("", None)
    present = Participant.objects.filter(posting=round.posting_id)
    known = dict(present.values_list("worker__name", "excluded_at"))
    if barred := {name for name, excluded_at in known.items() if excluded_at} & counting:
        for vote in (vote for panel in panels for vote in panel.votes if vote.annotator in barred):
            vote.status = EXCLUDED if vote.status == COUNTED else vote.status

    now = sql_time(timezone.now())
    arriving = _workers(round, [name for name in groups if name not in known])
    excluded = {name: reason or "Excluded in the imported file." for name, reason in reasons.items()}
    insert_rows(
        Participant,
        ["posting_id", "worker_id", "group", "stage", "joined_at", "excluded_reason", "excluded_at"],
        (
            (round.posting_id, worker_id, groups[name], Participant.Stage.ADMITTED.value, now)
            + ((excluded[name], now) if name in excluded and name not in counting else ("", None))
            for name, worker_id in arriving
        ),
    )
    by_worker = dict(present.values_list("worker", "id"))
    return dict(present.values_list("worker__name", "id")) | {name: by_worker[pk] for name, pk in arriving}


def _workers(round: Round, names: list[str]) -> list[tuple[str, int]]:
    """The same id in another import is the same annotator."""
    source = Worker.Source.SIMULATED if round.origin == Round.Origin.SIMULATED else Worker.Source.IMPORT
    found: dict[str, int] = {}
    # In one order, so that two imports with the same annotators can't deadlock.
    for some in in_chunks(sorted(names), 2000):
        Worker.objects.bulk_create((Worker(source=source, external_id=n, name=n) for n in some), ignore_conflicts=True)
        found |= Worker.objects.filter(source=source, external_id__in=some).values_list("external_id", "id")
    return [(name, found[name]) for name in names]


def _tasks(round: Round, panels: list[Panel], dialogue_ids: dict[str, int]) -> dict[int, int]:
    """By dialogue id. Each has as many places as its fullest turn has counted votes, and they are all taken."""
    sizes: dict[int, int] = defaultdict(int)
    for panel in panels:
        pk = dialogue_ids[panel.dialogue.id]
        sizes[pk] = max(sizes[pk], panel.counted_before + sum([vote.status == COUNTED for vote in panel.votes]))
    before = dict(round.tasks.values_list("dialogue", "counted"))
    insert_rows(
        Task,
        ["round_id", "dialogue_id", "places", "wanted", "counted"],
        ((round.pk, pk, size, size, size) for pk, size in sizes.items() if pk not in before),
    )
    for pk, size in sizes.items():
        if size > before.get(pk, size):
            execute(
                """UPDATE annotation_task SET places = %(size)s, wanted = %(size)s, counted = %(size)s
                   WHERE round_id = %(round)s AND dialogue_id = %(dialogue)s""",
                {"size": size, "round": round.pk, "dialogue": pk},
            )
    tasks = dict(round.tasks.values_list("dialogue", "id"))
    round.annotators, round.dialogue_count = max(round.annotators, *sizes.values()), len(tasks)
    return tasks


def _targets(round: Round, tasks: dict[int, int], turns: list[tuple[int, int]]) -> list[int]:
    """The target id of each (dialogue id, turn index), made where there is none."""
    turn_ids: dict[tuple[int, int], int] = {}
    for some in in_chunks({dialogue_id for dialogue_id, _ in turns}, 2000):
        rows = Turn.objects.filter(dialogue__in=some).values_list("dialogue", "index", "id")
        turn_ids |= {(dialogue_id, index): pk for dialogue_id, index, pk in rows}
    targets = Target.objects.filter(task__round=round).values_list("turn", "id")
    before = dict(targets.all())
    new = [(tasks[turn[0]], turn_ids[turn]) for turn in turns if turn_ids[turn] not in before]
    insert_rows(Target, ["task_id", "turn_id"], new)
    after = dict(targets.all())
    round.item_count = len(after)
    return [after[turn_ids[turn]] for turn in turns]


def _update_statistics(plan: Plan) -> None:
    rows = sum(len(it.turns) for it in plan.new_dialogues)
    rows += sum(len(panel.votes) for planned in plan.rounds for panel in planned.panels)
    update_statistics(
        """corpus_dialogue (id, corpus_id), corpus_turn (id, dialogue_id), annotation_task, annotation_target,
           crowd_participant (id, posting_id, worker_id),
           annotation_judgement (round_id, target_id, participant_id, status)""",
        rows_written=rows,
    )
