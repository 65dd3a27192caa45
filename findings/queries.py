"""Reads what findings are computed from: the votes of a round and its source, its dialogues, a model's labels."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left

from agreement.queries.labels import DEFAULT_THRESHOLD, final_choices, settled_choices, settled_labels
from agreement.queries.reports import bases
from agreement.queries.reviews import verdict_counts
from agreement.votes import Votes, load_votes, majority_under, unbiased_votes
from annotation.models import Judgement, Round, Target
from core.errors import Refusal
from corpus.fields import field_text, parse_conditions
from corpus.models import Dialogue, Turn
from corpus.queries import fields_of, filter_dialogues, system_replies
from findings.question import SYSTEM, Question
from model_annotators.queries import annotator_named, labels_by_turn

_PROMPT_LENGTH = 4000
_LEAD_UP = 3


class Stage(NamedTuple):
    """One round's votes."""

    round: Round
    votes: Votes
    used: np.ndarray  # by vote
    first_votes: int | None
    worker_ids: np.ndarray  # by annotator
    settled: np.ndarray  # items × categories
    final: np.ndarray


class ModelLabels(NamedTuple):
    """By turn id."""

    own: dict[int, str]
    of_source: dict[int, str]
    asked: np.ndarray  # the ids of the turns that a round on the whole corpus would ask about
    turns: np.ndarray  # rows of dialogue id, index and turn id, for every turn of a system


@dataclass(frozen=True)
class Reading:
    own: Stage
    source: Stage | None
    dialogues: QuerySet[Dialogue]  # those that the findings are about
    systems: dict[int, str]  # by the id of each of them, in order
    model: ModelLabels | None

    @property
    def round(self) -> Round:
        return self.own.round

    @property
    def stages(self) -> list[Stage]:
        return [self.source, self.own] if self.source else [self.own]


def read_round(round: Round, question: Question) -> Reading:
    """Call it inside a snapshot."""
    if round.notes == Round.Notes.ONLY:
        raise Refusal(f"{round} asks only for notes, so it has no labels to take rates of.")
    dialogues = filter_dialogues(
        _population(round, whole_corpus=bool(question.model)), parse_conditions(question.where)
    )
    return Reading(
        _stage(round),
        _stage(round.source) if round.source else None,
        dialogues,
        dict(dialogues.order_by("pk").values_list("pk", "subset")),
        _model_labels(round, question.model, dialogues) if question.model else None,
    )


def values_of(reading: Reading, field: str) -> tuple[list[list[str]], set[str]]:
    """Each dialogue's values of a field, which may be a list. Also the names of all their fields."""
    if field == SYSTEM:
        return [[system] for system in reading.systems.values()], {SYSTEM}
    values = []
    names: set[str] = set()
    for _, fields in fields_of(reading.dialogues.order_by("pk")):
        names.update(fields)
        found = fields.get(field)
        values.append([text for it in (found if isinstance(found, list) else [found]) if (text := field_text(it))])
    return values, names


def turns_up_to(places: list[tuple[int, int]]) -> list[tuple[Dialogue, list[Turn]]]:
    """For each (dialogue id, turn index), the dialogue and its last few turns up to that one."""
    dialogues = Dialogue.objects.defer("extra").in_bulk([id for id, _ in places])
    nearby = reduce(or_, (Q(dialogue=id, index__range=(index - _LEAD_UP, index)) for id, index in places), Q(pk=None))
    turns = list(Turn.objects.filter(nearby).order_by("index"))
    return [
        (dialogues[id], [it for it in turns if it.dialogue_id == id and index - _LEAD_UP <= it.index <= index])
        for id, index in places
    ]


def notes_on(reading: Reading, turn_ids: list[int]) -> dict[int, list[str]]:
    """By turn id, what annotators wrote beside their labels."""
    targets = Target.objects.filter(task__round__in=[it.round for it in reading.stages], turn__in=turn_ids)
    written = Judgement.objects.filter(target__in=targets, status=Judgement.Status.COUNTED).exclude(comment="")
    notes = defaultdict(list)
    for turn_id, comment in written.order_by("pk").values_list("target__turn", "comment"):
        notes[turn_id].append(comment)
    return notes


def basis_of(round: Round) -> str:
    """It changes whenever the round's findings would."""
    rounds = [round, round.source] if round.source else [round]
    ids = [it.pk for it in rounds]
    return repr([sorted(bases(ids).items()), sorted(verdict_counts(ids).items())])


def prompts_of(reading: Reading) -> Iterator[str]:
    """By dialogue, what it answers: the id that it was imported under beside its system's name, or else its opening."""
    opening = Turn.objects.filter(dialogue=OuterRef("pk"), speaker=Turn.Speaker.USER).order_by("index")
    rows = reading.dialogues.order_by("pk").annotate(
        opening=Subquery(opening.values(start=Left("text", _PROMPT_LENGTH))[:1]), start=Left("context", _PROMPT_LENGTH)
    )
    for source_id, system, context, text in rows.values_list("source_id", "subset", "start", "opening"):
        shared_id = source_id.removesuffix(f"@{system}")
        yield shared_id if shared_id != source_id else f"{context}\n{text}" if text else ""


def _stage(round: Round) -> Stage:
    votes = load_votes(round)
    workers = dict(round.posting.participants.values_list("pk", "worker"))
    settled = settled_choices(round.version.scheme.codes, votes.target_ids, settled_labels(round))
    majority = majority_under(round.version, votes.ratings.counts, votes.ratings.voters, DEFAULT_THRESHOLD)
    worker_ids = np.array([workers[pk] for pk in votes.participant_ids.tolist()], dtype=np.int64)
    return Stage(
        round, votes, *unbiased_votes(round, votes), worker_ids, settled, final_choices(majority.chosen, settled)
    )


def _population(round: Round, *, whole_corpus: bool) -> QuerySet[Dialogue]:
    """An error round drew on its source's dialogues, those without a breakdown too."""
    dialogues = round.corpus.dialogues.all()
    for it in filter(None, [round, round.source]):
        dialogues = filter_dialogues(dialogues, parse_conditions(it.chosen.where))
    if whole_corpus:
        return dialogues
    if round.batch:
        dialogues = dialogues.filter(batches=round.batch)
    if round.chosen.ids:
        dialogues = dialogues.filter(source_id__in=round.chosen.ids)
    return dialogues.filter(tasks__round=round.source if round.source and not round.chosen.most_suspect else round)


def _model_labels(round: Round, name: str, dialogues: QuerySet[Dialogue]) -> ModelLabels:
    if not round.is_random:
        raise Refusal(
            f"The dialogues of {round} were not chosen at random, so they can't show how far off {name} is on the "
            "rest of the corpus. Have people label a random sample."
        )
    model = annotator_named(round, name)
    models = [model, model.first_stage or annotator_named(round.source, name)] if round.source else [model]
    if not all(it.is_complete for it in models):
        raise Refusal(f"{name} has not finished labelling. Rates can be corrected once its run has ended.")
    own, *of_source = map(labels_by_turn, models)
    turns = Turn.objects.filter(dialogue__in=dialogues, speaker=Turn.Speaker.SYSTEM)
    return ModelLabels(
        own,
        of_source[0] if of_source else {},
        np.array(
            [turn for _, turn in system_replies(dialogues, tool_calls=(round.source or round).tool_calls)],
            dtype=np.int64,
        ),
        np.array(turns.values_list("dialogue", "index", "pk"), dtype=np.int64).reshape(-1, 3),
    )
