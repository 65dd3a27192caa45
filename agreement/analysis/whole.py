"""Everything that is stored for a round, from one consistent view of it."""

import hashlib
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

import numpy as np
from django.db.models import Count, OuterRef, Subquery

from agreement.analysis import parts
from agreement.analysis.categories import by_category, by_main_category, has_error, headline_key, others_share
from agreement.analysis.figures import NO_VOTES, Measure, defined, number, with_intervals
from agreement.arrays import Arrays
from agreement.stats.annotators import answers_by_annotator, kappa_against_others, medians
from agreement.stats.coefficients import ratio
from agreement.stats.intervals import annotator_effects, dialogue_effects, is_crowd
from agreement.stats.majority import B, is_breakdown_target
from agreement.stats.pairs import pair_kappas_leaving_out
from agreement.stats.ratings import ANONYMOUS
from agreement.votes import Votes, load_votes, majority_under, unbiased_votes
from agreement.wording import Json
from annotation.models import Judgement, Round
from annotation.queries.rounds import progress_of
from core.progress import Progress
from corpus.models import Turn


class Material(NamedTuple):
    votes: Votes
    subsets: list[str]  # by dialogue
    dialogue_keys: np.ndarray  # by dialogue: the same in every corpus that holds it
    worker_ids: np.ndarray  # by annotator
    groups: list[str]  # by annotator
    excluded: list[Json]
    progress: Json


class Analysis(NamedTuple):
    headline: Json
    details: Json
    annotators: Json
    arrays: Arrays


def read_material(round: Round) -> Material:
    """Call it inside a snapshot."""
    votes = load_votes(round)
    last_text = Turn.objects.filter(dialogue=OuterRef("dialogue")).order_by("-index").values("text")[:1]
    tasks = round.tasks.annotate(last_text=Subquery(last_text)).order_by("dialogue_id")
    dialogues = list(tasks.values_list("dialogue__subset", "dialogue__source_id", "last_text"))
    keys = b"".join(hashlib.blake2b(repr((id, text)).encode(), digest_size=8).digest() for _, id, text in dialogues)
    participants = round.posting.participants
    known = {pk: (worker, group) for pk, worker, group in participants.values_list("pk", "worker", "group")}
    annotators = [known[pk] for pk in votes.participant_ids.tolist()]
    hidden = Judgement.objects.filter(participant__in=participants.exclude(excluded_at=None), status="excluded")
    progress = progress_of([round])[round.pk]
    return Material(
        votes,
        [subset for subset, _, _ in dialogues],
        np.frombuffer(keys, dtype=np.int64),
        np.array([worker for worker, _ in annotators], dtype=np.int64),
        [group for _, group in annotators],
        [dict(row) for row in hidden.values("participant").annotate(judgements=Count("id")).order_by("participant")],
        asdict(progress) | {"state": round.state},
    )


def analyse(round: Round, material: Material, progress: Progress) -> Analysis:
    scheme, votes = round.version.scheme, material.votes
    counted = votes.ratings
    used, first_votes = unbiased_votes(round, votes)
    agreed = counted.of_votes(used) if round.stop_early else counted

    progress("Computing agreement", 1, 4)
    measure = Measure(scheme.ordered and not scheme.multiple, scheme.multiple, counted.items)
    coefficients = measure.coefficients(agreed)
    pairs, cohen_without = pair_kappas_leaving_out(agreed)
    whole = measure.describe(coefficients, pairs)
    dialogues = dialogue_effects(coefficients, cohen_without)
    annotators, noise = annotator_effects(coefficients, pairs)

    paired = np.count_nonzero(pairs.by_annotator(counted.annotators)[1])
    shares = defined(
        cohen_coverage=(float(ratio(paired, counted.annotators)), "There are no named annotators."),
        others_share=(others_share(scheme, counted), NO_VOTES),
    )
    crowd = (annotators, noise) if is_crowd(len(annotators.units), round.fixed_panel) else None
    figures = with_intervals(whole, dialogues, crowd)
    headline = figures | shares
    headline |= {
        "undefined": figures["undefined"] | shares["undefined"],
        "headline": headline_key(scheme),
        "ordered": measure.ordered,
        "multiple": scheme.multiple,
        "dialogues": counted.dialogues,
        "annotators": counted.annotators,
        "judgements": len(counted.item),
        "anonymous_judgements": int((counted.annotator == ANONYMOUS).sum()),
        "category_count": len(scheme.categories),
        "first_votes": first_votes,
        "progress": material.progress,
        "excluded": material.excluded,
    }

    progress("Computing the parts", 2, 4)
    breakdown = round.version.is_breakdown
    broke_down = is_breakdown_target(counted.counts) if breakdown else has_error(scheme, counted)
    details = by_category(scheme, list(scheme.categories), counted, agreed, whole) | {
        "main_categories": by_main_category(scheme, counted, agreed, measure),
        "positions": parts.by_position(agreed, broke_down, votes.is_opening, measure, whole),
        **parts.by_system(counted, agreed, material.subsets, measure, whole),
        "groups": parts.by_group(agreed, material.groups, pairs, measure),
        "questions": parts.by_question(scheme, agreed, votes.path[used], votes.paths) if any(votes.paths) else [],
        "has_no_error_category": any(category.no_error for category in scheme.categories),
        "turns_by_entropy": parts.turns_by_entropy(counted),
        "turns_by_b_votes": np.bincount(counted.counts[counted.voters > 0, B]).tolist() if breakdown else None,
        "breakdown_targets": int(broke_down.sum()) if breakdown else None,
    }

    progress("Computing each annotator's figures", 3, 4)
    by_annotator = _by_annotator(round, material)
    details["annotators_at_chance"] = _at_chance(by_annotator)
    last_used = np.zeros(counted.items, dtype=np.int64)
    np.maximum.at(last_used, agreed.item, votes.judgement_ids[used])
    arrays = Arrays(
        target_ids=votes.target_ids,
        dialogue_ids=votes.dialogue_ids,
        turn_indexes=votes.turn_indexes,
        counts=counted.counts,
        voters=counted.voters,
        agreed_answers=agreed.answer_counts,
        last_agreed=last_used,
        members=counted.members,
        dialogue_keys=material.dialogue_keys[dialogues.units],
        dialogue_pulls=dialogues.pulls,
        worker_ids=material.worker_ids[annotators.units],
        worker_pulls=annotators.pulls,
        worker_noise=noise,
    )
    return Analysis(headline, details, by_annotator, arrays)


def _by_annotator(round: Round, material: Material) -> Json:
    """In columns. The others' majority has no threshold, which would call everything NB where they are divided."""
    ratings = material.votes.ratings
    kappa, compared = kappa_against_others(ratings, partial(majority_under, round.version, threshold=0))
    answers = answers_by_annotator(ratings)
    seconds = medians(ratings.annotator, material.votes.milliseconds, ratings.annotators) / 1000
    return {
        "id": material.votes.participant_ids.tolist(),
        "group": material.groups,
        "judgements": answers.sum(axis=1).tolist(),
        "median_seconds": list(map(number, seconds.tolist())),
        "counts": ratings.by_category(answers).tolist(),
        "kappa_with_majority": list(map(number, kappa.tolist())),
        "items_compared": compared.tolist(),
    }


def _at_chance(by_annotator: Json, fewest_items: int = 30) -> int:
    rows = zip(by_annotator["kappa_with_majority"], by_annotator["items_compared"], strict=True)
    return sum(kappa is not None and kappa <= 0 and items >= fewest_items for kappa, items in rows)
