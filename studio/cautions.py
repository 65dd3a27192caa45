"""What may make a round's agreement look better than it is.

A caution is {"kind": "dialogues" | "examples" | "exercises" | "source" | "workers", "message": text}.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.models import Judgement, Round, Task
from core.wording import counted
from corpus.models import Dialogue, Turn
from crowd.models import Participant
from studio.queries import barred_rounds
from taxonomy.models import BREAKDOWN
from taxonomy.queries import example_turns

Caution = dict[str, str]
_NAMED_AT_MOST = 5


def cautions_for(round: Round) -> list[Caution]:
    """Those found when it was made, and those about its workers as they are now."""
    return [*round.cautions, *(_returning_workers(round) or open_door_cautions(round, barred_rounds(round)))]


def target_cautions(draft: Round, targets: list[tuple[int, int]]) -> list[Caution]:
    """About the turns of a round that is about to be made. It reads them all, so the round keeps the result."""
    dialogue_ids = {dialogue_id for dialogue_id, _ in targets}
    return [*_used_dialogues(draft, dialogue_ids), *_manual_examples(draft, targets), *_unfinished_source(draft)]


def review_used_dialogues(round: Round) -> None:
    """For when an earlier round has been deleted. Nobody worked in that one, so it used no dialogue."""
    others = [caution for caution in round.cautions if caution["kind"] != "dialogues"]
    if others != round.cautions:
        round.cautions = [*_used_dialogues(round, set(round.tasks.values_list("dialogue", flat=True))), *others]
        round.save(update_fields=["cautions"])


def open_door_cautions(round: Round, barred: Iterable[Round]) -> list[Caution]:
    """Before anyone has joined: that the last round's workers could."""
    last = round.previous
    if (
        last is None
        or last in barred
        or last.origin != Round.Origin.WORKERS
        or (round.pk and _labellers(round).exists())
    ):
        return []
    if not _labellers(last).exists():
        return []
    message = f"The workers of {last} may join again, and practice raises agreement. Bar that round for a fresh panel."
    return [{"kind": "workers", "message": message}]


def _used_dialogues(draft: Round, mine: set[int]) -> list[Caution]:
    """Only rounds of the same kind count: an error-category round is meant to follow a breakdown round."""
    others = draft.corpus.rounds.filter(pk__lt=draft.pk) if draft.pk else draft.corpus.rounds.all()
    breakdown = {"version__taxonomy__name": BREAKDOWN}
    alike = (others.filter(**breakdown) if draft.version.is_breakdown else others.exclude(**breakdown)).in_bulk()
    tasks = Task.objects.filter(round__in=list(alike)).values_list("round", "dialogue")
    shared = [(round_id, dialogue_id) for round_id, dialogue_id in tasks.iterator(20_000) if dialogue_id in mine]
    if not shared:
        return []
    used = len({dialogue_id for _, dialogue_id in shared})
    subject = f"Batch {draft.batch} was" if draft.batch else "The dialogues were"
    if used < len(mine):
        subject = f"{used:,} of the {counted(len(mine), 'dialogue')} {'was' if used == 1 else 'were'}"
    round_ids = sorted({round_id for round_id, _ in shared})
    effect = "That was under another taxonomy, so it matters most if the same workers return."
    if others.filter(pk__in=round_ids, version__taxonomy=draft.version.taxonomy_id).exists():
        effect = "Agreement tends to be higher on dialogues that have been studied."
    message = f"{subject} used before, in {listed([alike[pk].name for pk in round_ids])}. {effect}"
    return [{"kind": "dialogues", "message": message}]


def _manual_examples(draft: Round, targets: list[tuple[int, int]]) -> list[Caution]:
    wanted = {turn_id for _, turn_id in targets}
    replies = Turn.objects.filter(dialogue__in=(draft.batch or draft.corpus).dialogues.all(), speaker="system")
    # Plain rows, since making a million model instances takes seconds.
    rows: Iterable[Any] = replies.values_list("pk", "dialogue_id", "index", "text", named=True).iterator(20_000)
    found = example_turns(draft.version.scheme, (row for row in rows if row.pk in wanted))
    if not found:
        return []
    found.sort(key=lambda turn: (turn.dialogue_id, turn.index))
    dialogues = Dialogue.objects.only("source_id").in_bulk({turn.dialogue_id for turn in found})
    places = listed([f"turn {turn.index} of {dialogues[turn.dialogue_id]}" for turn in found])
    subject = "1 target turn is an example" if len(found) == 1 else f"{len(found):,} target turns are examples"
    message = f"{subject} in the manual of {draft.version}, so workers can look up the answer: {places}."
    return [{"kind": "examples", "message": message}]


def _unfinished_source(draft: Round) -> list[Caution]:
    if draft.source is None or draft.source.state == Round.State.CLOSED:
        return []
    message = f"The turns are chosen on the votes of {draft.source} before it closed. Later votes don't change them."
    return [{"kind": "source", "message": message}]


def _returning_workers(round: Round) -> list[Caution]:
    workers = _labellers(round).values("worker")
    earlier = Participant.objects.filter(_has_labelled(), worker__in=workers, posting__round__lt=round.pk)
    earlier = earlier.exclude(posting__round__state=Round.State.HIDDEN)
    rounds = [name for name, _ in earlier.values_list("posting__round__name").annotate(Count("pk")).order_by("posting")]
    if not rounds:
        return []
    returning = earlier.values("worker").distinct().count()
    message = (
        f"{returning:,} of the {counted(workers.count(), 'worker')} labelled before, in {listed(rounds)}. "
        "Practice raises agreement."
    )
    return [{"kind": "workers", "message": message}]


def _labellers(round: Round) -> QuerySet[Participant]:
    return Participant.objects.filter(_has_labelled(), posting=round.posting_id)


def _has_labelled() -> Exists:
    return Exists(Judgement.objects.filter(participant=OuterRef("pk")))


def listed(names: list[str]) -> str:
    if len(names) > _NAMED_AT_MOST:
        names = [*names[: _NAMED_AT_MOST - 1], f"{len(names) - _NAMED_AT_MOST + 1:,} more"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
