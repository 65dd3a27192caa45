"""Carries out a plan: writes in chunks to a hidden corpus and hidden rounds, then reveals them in one transaction."""

import uuid
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from agreement.models import Review
from annotation import locks
from annotation.actions.rounds import discard_round, reveal_round, save_hidden
from annotation.models import Judgement, Note, Round, Target, Task
from annotation.signals import round_closed
from core.bulk import in_chunks, insert_rows, update_statistics
from core.db import sql_time
from core.errors import Refusal
from core.progress import Progress, no_progress
from corpus.actions import discard_corpus
from corpus.models import Corpus, Dialogue, Turn
from crowd.models import Participant, Worker
from exchange.actions.plans import COUNTED, EXCLUDED, Panels, Plan, RoundPlan, answer_count
from exchange.records import DialogueRecord

_VOTE_TABLES = """annotation_task, annotation_target, crowd_participant (id, posting_id, worker_id),
    annotation_judgement (round_id, target_id, participant_id, status)"""


class Overtaken(Refusal):
    """What the plan was compared with has changed since."""

    def __init__(self) -> None:
        super().__init__("Another import changed the same corpus or round meanwhile. Nothing was imported; try again.")


def store(plan: Plan, progress: Progress) -> tuple[Corpus, list[Round]]:
    contents = plan.contents
    staging = Corpus.with_hidden.create(
        name=f"~{uuid.uuid4().hex}", is_hidden=True, is_markdown=contents.is_markdown, has_prompts=contents.has_prompts
    )
    rounds: list[Round] = []
    try:
        for batch in contents.batches() if plan.new_dialogues else ():
            progress("Storing dialogues", batch[0][0], contents.count)
            _write_dialogues(staging, [dialogue for number, dialogue in batch if not plan.known[number]])
        update_statistics("corpus_dialogue (id, corpus_id), corpus_turn (id, dialogue_id)", rows_written=plan.turns)
        for planned in plan.rounds:
            source = rounds[0] if rounds else None
            draft = Round(corpus=staging, version=planned.version, origin=planned.origin, source=source, annotators=1)
            draft.notes = Round.Notes.OPTIONAL if planned.labels else Round.Notes.ONLY
            rounds.append(planned.existing or draft)
            if not planned.existing:
                save_hidden(draft)
                _write_votes(draft, planned, [staging, plan.corpus or staging], progress)
        update_statistics(_VOTE_TABLES, rows_written=sum(planned.new for planned in plan.rounds))
        progress("Finishing")
        return _reveal(plan, staging, rounds), rounds
    except IntegrityError as clash:
        raise Overtaken from clash
    finally:
        # Both leave alone what has been revealed.
        for round in reversed(rounds):
            discard_round(round)
        discard_corpus(staging)


@transaction.atomic
def _reveal(plan: Plan, staging: Corpus, rounds: list[Round]) -> Corpus:
    if plan.corpus is None:
        corpus = staging
        corpus.name, corpus.is_hidden = plan.name, False
        corpus.save(force_update=True)
    elif found := Corpus.objects.select_for_update(no_key=True).filter(pk=plan.corpus.pk).first():
        corpus = found
        staging.dialogues.update(corpus=corpus)
        _pair(plan.paired)
    else:
        raise Overtaken
    for planned, round in zip(plan.rounds, rounds, strict=True):
        if not planned.existing:
            round.corpus = corpus
            try:
                reveal_round(round, planned.name, Round.State.CLOSED)
            except Refusal as taken:
                raise Overtaken from taken
            _settle(round, planned)
        elif planned.new:
            _extend(round, planned, corpus)
        if planned.new:
            round_closed.send(Round, round=round)
    return corpus


def _pair(fields: dict[int, str]) -> None:
    """The dialogues of the system that came first get the field that pairs them, too."""
    for some in in_chunks(fields, 500):
        dialogues = list(Dialogue.objects.filter(pk__in=some).only("source_id", "extra"))
        for dialogue in dialogues:
            dialogue.extra = {fields[dialogue.pk]: dialogue.source_id} | (dialogue.extra or {})
        Dialogue.objects.bulk_update(dialogues, ["extra"])


def _settle(round: Round, planned: RoundPlan) -> None:
    for some in in_chunks({dialogue for dialogue, _ in planned.settled}, 500):
        targets = Target.objects.filter(task__round=round, task__dialogue__source_id__in=some)
        Review.objects.bulk_create(
            Review(round=round, target_id=pk, verdict=Review.Verdict.SETTLED, label=vote.label, majority=vote.comment)
            for pk, dialogue, turn in targets.values_list("pk", "task__dialogue__source_id", "turn__index")
            if (vote := planned.settled.get((dialogue, turn)))
        )


def _extend(round: Round, planned: RoundPlan, corpus: Corpus) -> None:
    locks.hold_round(round.pk)
    if answer_count(round) != planned.stored:
        raise Overtaken
    _write_votes(round, planned, [corpus], no_progress)
    if planned.labels and round.notes == Round.Notes.ONLY:
        round.notes = Round.Notes.OPTIONAL
    # The places may be as they were, and a stored report must still see that the votes are not.
    round.vote_revisions = F("vote_revisions") + 1
    round.save(update_fields=["annotators", "uses_flow", "notes", "dialogue_count", "item_count", "vote_revisions"])
    round.refresh_from_db(fields=["vote_revisions"])


def _write_dialogues(corpus: Corpus, dialogues: list[DialogueRecord]) -> None:
    insert_rows(
        Dialogue,
        ["corpus_id", "source_id", "subset", "context", "extra"],
        ((corpus.pk, it.id, it.subset, it.context, it.extra) for it in dialogues),
    )
    ids = dict(corpus.dialogues.order_by("-id").values_list("source_id", "id")[: len(dialogues)])
    insert_rows(
        Turn,
        ["dialogue_id", "index", "speaker", "text", "kind", "calls", "reasoning", "extra"],
        (
            (ids[dialogue.id], it.index, it.speaker, it.text, it.kind,
             msgspec.json.encode(it.calls).decode() if it.calls else "[]", it.reasoning, it.extra)
            for dialogue in dialogues
            for it in dialogue.turns
        ),
    )  # fmt: skip


def _write_votes(round: Round, planned: RoundPlan, corpora: list[Corpus], progress: Progress) -> None:
    """Sets the round's totals too, but doesn't save it."""
    people, barred = _participants(round, planned)
    # Most files have none of these, and a row is written in half the time without them.
    details = ["path", "milliseconds", "comment", "extra"] if planned.has_details else []
    fields = attrgetter("label", "status", *details)

    def rows() -> Iterator[tuple[Any, ...]]:
        round_id, participant, done = round.pk, people.get, 0
        for batch in planned.shelf.batches():
            progress("Storing labelled turns", done, planned.shelf.count)
            done += len(batch)
            panels = [panel for dialogue in batch for panel in dialogue.turns]
            for vote in (
                (vote for panel in panels for vote in panel.votes if vote.annotator in barred) if barred else ()
            ):
                vote.status = EXCLUDED if vote.status == COUNTED else vote.status
            targets = list(zip(_targets(round, batch, corpora), panels, strict=True))
            if planned.notes:
                insert_rows(
                    Note,
                    ["round_id", "target_id", "participant_id", "text", "status", "milliseconds"],
                    ((round_id, target, participant(it.annotator), it.comment, it.status, it.milliseconds)
                     for target, panel in targets for it in panel.votes if not it.label),
                )  # fmt: skip
            for target, panel in targets:
                yield from [
                    (round_id, target, participant(it.annotator), *fields(it)) for it in panel.votes if it.label
                ]

    insert_rows(Judgement, ["round_id", "target_id", "participant_id", "label", "status", *details], rows())
    round.uses_flow = round.uses_flow or planned.has_paths


def _participants(round: Round, planned: RoundPlan) -> tuple[dict[str, int], set[str]]:
    """By annotator id. Also those who are excluded from the round, whose further votes become excluded too."""
    present = Participant.objects.filter(posting=round.posting_id)
    known = dict(present.values_list("worker__name", "excluded_at"))
    now = sql_time(timezone.now())
    arriving = _workers(round, [name for name in planned.annotators if name not in known])

    def row(name: str, worker_id: int) -> tuple[Any, ...]:
        person = planned.annotators[name]
        is_excluded = person.excluded_reason is not None and not person.is_counted
        exclusion = (person.excluded_reason or "Excluded in the imported file.", now) if is_excluded else ("", None)
        return round.posting_id, worker_id, person.group, Participant.Stage.ADMITTED.value, now, *exclusion

    insert_rows(
        Participant,
        ["posting_id", "worker_id", "group", "stage", "joined_at", "excluded_reason", "excluded_at"],
        (row(name, worker_id) for name, worker_id in arriving),
    )
    by_worker = dict(present.values_list("worker", "id"))
    people = dict(present.values_list("worker__name", "id")) | {name: by_worker[pk] for name, pk in arriving}
    return people, {name for name, excluded_at in known.items() if excluded_at}


def _workers(round: Round, names: list[str]) -> list[tuple[str, int]]:
    """The same id in another import is the same annotator."""
    source = Worker.Source.SIMULATED if round.origin == Round.Origin.SIMULATED else Worker.Source.IMPORT
    found: dict[str, int] = {}
    # In one order, so that two imports with the same annotators can't deadlock.
    for some in in_chunks(sorted(names), 2000):
        Worker.objects.bulk_create((Worker(source=source, external_id=n, name=n) for n in some), ignore_conflicts=True)
        found |= Worker.objects.filter(source=source, external_id__in=some).values_list("external_id", "id")
    return [(name, found[name]) for name in names]


def _tasks(round: Round, sizes: dict[int, int]) -> dict[int, int]:
    """By dialogue id. Each has as many places as its fullest turn has counted answers, and they are all taken."""
    tasks = round.tasks.filter(dialogue__in=sizes)
    before = dict(tasks.values_list("dialogue", "counted"))
    new = [(round.pk, pk, size, size, size) for pk, size in sizes.items() if pk not in before]
    insert_rows(Task, ["round_id", "dialogue_id", "places", "wanted", "counted"], new)
    for size in set(sizes.values()):
        if grown := [pk for pk, counted in before.items() if counted < sizes[pk] == size]:
            round.tasks.filter(dialogue__in=grown).update(places=size, wanted=size, counted=size)
    round.annotators, round.dialogue_count = max(round.annotators, *sizes.values()), round.dialogue_count + len(new)
    return dict(tasks.values_list("dialogue", "id"))


def _targets(round: Round, batch: list[Panels], corpora: list[Corpus]) -> list[int]:
    """The target id of each panel, made where there is none."""
    dialogues = Dialogue.objects.filter(corpus__in=corpora, source_id__in=[it.dialogue for it in batch])
    ids = dict(dialogues.values_list("source_id", "id"))
    sizes = {
        ids[it.dialogue]: max(
            panel.counted_before + sum([vote.status == COUNTED for vote in panel.votes]) for panel in it.turns
        )
        for it in batch
    }
    tasks = _tasks(round, sizes)
    rows = Turn.objects.filter(dialogue__in=sizes).values_list("dialogue", "index", "id")
    turn_ids = {(dialogue_id, index): pk for dialogue_id, index, pk in rows}
    places = [(tasks[ids[it.dialogue]], turn_ids[ids[it.dialogue], panel.turn]) for it in batch for panel in it.turns]
    targets = Target.objects.filter(task__in=tasks.values()).values_list("turn", "id")
    before = dict(targets.all())
    insert_rows(Target, ["task_id", "turn_id"], [place for place in places if place[1] not in before])
    after = dict(targets.all())
    round.item_count += len(after) - len(before)
    return [after[turn] for _, turn in places]
