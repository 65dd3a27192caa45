"""Making, opening, closing and deleting a round. Its rows are written while it is hidden, and one step reveals it."""

import random
import uuid
from collections import defaultdict
from collections.abc import Iterable
from math import ceil

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from annotation import locks
from annotation.answers import codes_needing_notes
from annotation.models import Assignment, Exercise, Judgement, Note, Round, Target, Task
from annotation.queries.rounds import has_work
from annotation.queries.seats import panel_is_done
from annotation.signals import round_closed
from annotation.sql import places
from annotation.stopping_rule import FEWEST_WORKERS
from core.bulk import delete_rows, insert_rows, update_statistics
from core.errors import Refusal
from core.fields import check_fields, check_name
from crowd.actions.postings import create_posting
from crowd.models import Participant, Posting

_ROUNDING = 1e-9  # 15 × 0.2 is a little over 3


def create_round(draft: Round, targets: Iterable[tuple[int, int]], *, language: str = "en") -> Round:
    """Saves `draft`, an unsaved round, with its targets as (dialogue id, turn id). It is not open yet."""
    name = draft.name
    check_round_name(name)
    check_rules(draft)
    save_hidden(draft, language=language)
    try:
        add_targets(draft, targets)
        if not draft.item_count:
            raise Refusal("There are no turns to label, so the round was not created.")
        reveal_round(draft, name, Round.State.DRAFT)
    except BaseException:
        discard_round(draft)
        raise
    return draft


def check_round_name(name: str) -> None:
    if Round.objects.filter(name=check_name(name, "round")).exists():
        raise Refusal(f"There is already a round named {name!r}.")


def check_rules(round: Round) -> None:
    if round.version.number is None:
        raise Refusal("A round needs a published version. Publish the draft first.")
    check_fields(round, Round.SETTINGS)
    if round.uses_flow and round.version.scheme.flow is None:
        raise Refusal(f"{round.version} has no decision flow.")
    if round.fixed_panel and (round.stop_early is not None or round.dialogues_per_worker):
        raise Refusal("A fixed panel labels every dialogue, so it can't stop early or have a limit per worker.")
    if round.overlap is not None:
        if round.fixed_panel or round.stop_early is not None:
            raise Refusal(
                "With an overlap most dialogues get one worker, so there is no fixed panel or stopping early."
            )
        if round.annotators < 2:
            raise Refusal("An overlap gives some dialogues a full panel, so ask for at least two annotators.")
    if round.notes == Round.Notes.REQUIRED and not codes_needing_notes(round.version.scheme, round.notes):
        raise Refusal(
            f"{round.version} has no PB, B or Others to ask why about. A category can require a note of its own."
        )
    if round.notes == Round.Notes.ONLY and (round.has_training or round.check_every):
        raise Refusal("A round that takes only notes has no labels to mark. Remove its exercises first.")
    if round.notes == Round.Notes.ONLY and (round.stop_early is not None or round.uses_flow):
        raise Refusal("A round that takes only notes has no labels, so it can't stop early or ask a decision flow.")
    if round.stop_early is not None:
        if not round.version.is_breakdown:
            raise Refusal("Only a breakdown round can stop early.")
        if not 0.5 < round.stop_early < 1:
            raise Refusal("The confidence for stopping early must be above 0.5 and below 1, such as 0.95.")


@transaction.atomic
def save_hidden(round: Round, *, language: str = "en") -> None:
    like = round.previous.posting if round.previous else None
    round.posting = create_posting(Posting.Kind.ROUND, language=language, like=like)
    round.name, round.state = f"~{uuid.uuid4().hex}", Round.State.HIDDEN
    round.save()


def add_targets(round: Round, targets: Iterable[tuple[int, int]]) -> None:
    turns_by_dialogue = defaultdict(list)
    for dialogue_id, turn_id in targets:
        turns_by_dialogue[dialogue_id].append(turn_id)
    dialogue_ids = sorted(turns_by_dialogue)
    if round.origin != Round.Origin.IMPORTED:
        # So that workers meet a mix of systems, and a round that is closed halfway holds a fair sample.
        random.Random(0).shuffle(dialogue_ids)
    insert_rows(
        Task,
        ["round_id", "dialogue_id", "places", "wanted", "counted"],
        (
            (round.pk, dialogue_id, *first_places(round, position), 0)
            for position, dialogue_id in enumerate(dialogue_ids)
        ),
    )
    tasks = list(round.tasks.order_by("id").values_list("id", "dialogue_id"))
    insert_rows(
        Target,
        ["task_id", "turn_id"],
        ((task_id, turn_id) for task_id, dialogue_id in tasks for turn_id in turns_by_dialogue[dialogue_id]),
    )
    round.dialogue_count, round.item_count = len(tasks), sum(map(len, turns_by_dialogue.values()))
    update_statistics("annotation_task, annotation_target", rows_written=round.item_count)


def first_places(round: Round, position: int) -> tuple[int, int]:
    """The cap of the task at this place in the shuffled order, and the places that it offers at first.

    The full panels of an overlap are spread evenly, so that a round which is closed halfway has its share of them.
    """
    share = round.overlap
    has_panel = share is None or ceil((position + 1) * share - _ROUNDING) > ceil(position * share - _ROUNDING)
    return (round.annotators, first_wanted(round)) if has_panel else (1, 1)


def first_wanted(round: Round) -> int:
    """The places on offer on a dialogue that has no answers yet."""
    return min(FEWEST_WORKERS, round.annotators) if round.stop_early else round.annotators


def reveal_round(round: Round, name: str, state: str) -> None:
    round.name, round.state = name, state
    if state == Round.State.CLOSED:
        round.closed_at = timezone.now()
    try:
        with transaction.atomic():
            round.save(force_update=True)
    except IntegrityError as clash:
        raise Refusal(f"There is already a round named {name!r}.") from clash


def delete_round(round: Round) -> None:
    """Only a round that nobody has worked in, since answers are never deleted."""
    with transaction.atomic():
        round = Round.objects.select_for_update().get(pk=round.pk)
        if round.state == Round.State.OPEN:
            raise Refusal("Close the round before you delete it.")
        if has_work(round):
            raise Refusal(f"Workers have labelled or taken dialogues in {round}, so it can't be deleted.")
        if round.derived.exists():
            raise Refusal(f"Another round takes its turns from {round}, so it can't be deleted.")
        Round.objects.filter(pk=round.pk).update(name=f"~{uuid.uuid4().hex}", state=Round.State.HIDDEN)
    discard_round(round)


def discard_round(round: Round) -> None:
    """Removes a round that is still hidden, with all that was written for it. Any other is left alone."""
    if not Round.with_hidden.filter(pk=round.pk, state=Round.State.HIDDEN).exists():
        return
    delete_rows(Judgement.objects.filter(round=round))
    delete_rows(Note.objects.filter(round=round))
    delete_rows(Target.objects.filter(task__round=round))
    delete_rows(Task.objects.filter(round=round))
    with transaction.atomic():
        Exercise.objects.filter(round=round).delete()
        Participant.objects.filter(posting=round.posting_id).delete()
        Round.with_hidden.filter(pk=round.pk).delete()
        Posting.objects.filter(pk=round.posting_id).delete()


@transaction.atomic
def open_round(round: Round) -> None:
    """Opens a draft, or a closed round that has free places."""
    _hold(round)
    if round.origin != Round.Origin.WORKERS:
        raise Refusal(f"{round} holds {round.origin} votes, so workers can't join it. Start a new round instead.")
    if round.state == Round.State.CLOSED and is_full(round.pk):
        raise Refusal(f"{round} is full, so there is nothing to open it for.")
    round.state, round.closed_at, round.closed_when_full = Round.State.OPEN, None, False
    round.opened_at = round.opened_at or timezone.now()
    round.save(update_fields=["state", "opened_at", "closed_at", "closed_when_full"])


@transaction.atomic
def close_round(round: Round, *, when_full: bool = False) -> None:
    """Work that arrives from now on is kept as surplus."""
    _hold(round)
    if round.state == Round.State.CLOSED or (when_full and not is_full(round.pk)):
        return
    round.state, round.closed_at, round.closed_when_full = Round.State.CLOSED, timezone.now(), when_full
    round.save(update_fields=["state", "closed_at", "closed_when_full"])
    round_closed.send(Round, round=round)


def close_if_full(round_id: int) -> None:
    """Call it after the commit: two last submits can't see each other before."""
    if is_full(round_id) and (round := Round.objects.filter(pk=round_id, state=Round.State.OPEN).first()):
        close_round(round, when_full=True)


def is_full(round_id: int) -> bool:
    """Whether nobody has anything left to do in it."""
    filling = places.filling_of(round_id)
    if filling.has_unfilled_task:
        # A place that a member of a fixed panel skipped can go to nobody else.
        return bool(filling.fixed_panel) and panel_is_done(round_id)
    # A dialogue that stopped early may still be with a worker, whose answers should count.
    held = Assignment.objects.filter(state=Assignment.State.LEASED, expires_at__gt=timezone.now())
    return not held.filter(task__round=round_id, task__counted__lt=F("task__places")).exists()


def _hold(round: Round) -> None:
    locks.hold_round(round.pk)
    round.refresh_from_db(fields=["state", "opened_at", "closed_at", "closed_when_full"])
