"""Choosing a round's dialogues: by their fields, from a list, at random, or those that look most suspect."""

import random
from collections import defaultdict
from typing import Any

import msgspec
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from annotation.models import Selection
from core.errors import NotFound, Refusal
from corpus.actions import LARGEST_SEED
from corpus.fields import CONDITION_HELP, parse_conditions
from corpus.models import Corpus, Dialogue, Turn
from corpus.queries import filter_dialogues
from corpus.sql import id_list
from detection.models import Run
from detection.queries.runs import runs_on, suspicion_by_dialogue
from model_annotators.models import ModelAnnotator
from model_annotators.queries import labels_by_turn
from taxonomy.answers import split_label

MOST_IDS = 20_000
# What a researcher can say of a `Selection`, for the form, the flags and the REST API alike.
HELP = {
    "where": f"Only dialogues whose fields match: {CONDITION_HELP}",
    "ids": "Only the dialogues with these ids.",
    "sample": "Take this many dialogues at random.",
    "seed": "The same seed gives the same sample.",
    "most_suspect": "Take this many of the dialogues that a detector or a model finds most suspect.",
    "according_to": "The name of that detector's run, or of that model. ROUND/NAME tells two apart.",
}
Targets = list[tuple[int, int]]  # (dialogue id, turn id)


def checked_selection(values: dict[str, Any]) -> dict[str, Any]:
    """As a round stores it."""
    chosen = Selection(**{name: value for name, value in values.items() if name in HELP and value is not None})
    chosen.where = [str(condition) for condition in parse_conditions(chosen.where)]
    chosen.ids = list(dict.fromkeys(filter(None, chosen.ids)))
    if len(chosen.ids) > MOST_IDS:
        raise Refusal(f"List up to {MOST_IDS:,} ids. For more, choose by a field of the dialogues.")
    if chosen.sample is not None and chosen.most_suspect is not None:
        raise Refusal("Take either a random sample or the most suspect dialogues, not both.")
    if any(size is not None and size < 1 for size in (chosen.sample, chosen.most_suspect)):
        raise Refusal("Take at least one dialogue.")
    if bool(chosen.most_suspect) != bool(chosen.according_to):
        raise Refusal("For the most suspect dialogues, say both how many and according to which detector or model.")
    if not 0 <= chosen.seed <= LARGEST_SEED:
        raise Refusal(f"The seed must be from 0 to {LARGEST_SEED:,}.")
    return msgspec.to_builtins(chosen)


def matching(dialogues: QuerySet[Dialogue], chosen: Selection, place: str) -> QuerySet[Dialogue]:
    """Those that meet its conditions and are in its list."""
    if chosen.ids:
        found = dict(dialogues.filter(source_id__in=chosen.ids).values_list("source_id", "pk"))
        if missing := [name for name in chosen.ids if name not in found]:
            more = f", nor {len(missing) - 1:,} more of the list" if len(missing) > 1 else ""
            raise NotFound(f"There is no dialogue {missing[0][:200]!r} in {place}{more}.")
        dialogues = dialogues.filter(pk__in=id_list(list(found.values())))
    dialogues = filter_dialogues(dialogues, parse_conditions(chosen.where))
    if chosen.where and not dialogues.exists():
        raise Refusal(f"No dialogue in {place} has {' and '.join(chosen.where)}.")
    return dialogues


def draw(corpus: Corpus, targets: Targets, chosen: Selection) -> tuple[Targets, Selection]:
    """The targets of the sample or of the most suspect dialogues, and the selection with what they were out of."""
    if not (size := chosen.sample or chosen.most_suspect):
        return targets, chosen
    candidates = {dialogue_id for dialogue_id, _ in targets}
    # By source id, so that a seed gives the same dialogues after any import, on any database. Systems' answers to one
    # prompt have the ids PROMPT@SYSTEM, and are drawn together so that they can be compared in pairs.
    by_prompt = defaultdict(list)
    for source_id, subset, pk in sorted(corpus.dialogues.values_list("source_id", "subset", "pk")):
        if pk in candidates:
            by_prompt[source_id.removesuffix(f"@{subset}")].append(pk)
    hands, chance = list(by_prompt.values()), random.Random(chosen.seed)
    chance.shuffle(hands)
    deck = [pk for hand in hands for pk in chance.sample(hand, len(hand))]
    if chosen.most_suspect:
        suspicion = _suspicion(_judge_named(corpus, chosen.according_to))
        deck = sorted((pk for pk in deck if pk in suspicion), key=lambda pk: -suspicion[pk])
        if not deck:
            raise Refusal(f"{chosen.according_to} has labelled none of these dialogues.")
    taken, sized = set(deck[:size]), "sample" if chosen.sample else "most_suspect"
    drawn = msgspec.structs.replace(chosen, out_of=len(deck), **{sized: len(taken)})
    return [target for target in targets if target[0] in taken], drawn


def judges_of(corpus: Corpus) -> dict[str, Run | ModelAnnotator]:
    """The detectors' runs and the models that have labelled it, by ROUND/NAME."""
    models = ModelAnnotator.objects.filter(round__corpus=corpus).select_related("round").defer("stored_prompt")
    judges: list[Run | ModelAnnotator] = [*runs_on(corpus), *models]
    return {f"{judge.round}/{judge.name}": judge for judge in judges}


def judge_names() -> dict[str, int]:
    """The same names for all corpora, each with its corpus's id."""
    runs = Run.objects.values_list("round__name", "name", Coalesce("applied_to", "round__corpus"))
    models = ModelAnnotator.objects.values_list("round__name", "name", "round__corpus")
    return {f"{round}/{name}": corpus_id for round, name, corpus_id in [*runs, *models]}


def _judge_named(corpus: Corpus, name: str) -> Run | ModelAnnotator:
    judges = judges_of(corpus)
    found = [judge for full_name, judge in judges.items() if name in (full_name, judge.name)]
    if len(found) == 1:
        return found[0]
    choices = f"Choose from {', '.join(judges)}." if judges else "Run a detector or a model on it first."
    raise NotFound(f"{corpus} has {'several runs or models' if found else 'no run or model'} named {name!r}. {choices}")


def _suspicion(judge: Run | ModelAnnotator) -> dict[int, float]:
    """By dialogue id. For a model, the number of replies in which it found a fault, with a PB as half."""
    if isinstance(judge, Run):
        return suspicion_by_dialogue(judge)
    version, labels = judge.round.version, labels_by_turn(judge)
    weights = {category.code: float(not category.no_error) for category in version.scheme.categories}
    weights |= {"NB": 0, "PB": 0.5} if version.is_breakdown else {}
    faults: dict[int, float] = defaultdict(float)
    turns = Turn.objects.filter(dialogue__corpus=judge.round.corpus_id, speaker=Turn.Speaker.SYSTEM)
    for turn_id, dialogue_id in turns.values_list("pk", "dialogue").iterator(20_000):
        if turn_id in labels:
            faults[dialogue_id] += max(weights[code] for code in split_label(labels[turn_id]))
    return faults
