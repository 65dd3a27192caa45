"""The figures that answer a question about a round's runs."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from agreement.queries.labels import settled_labels
from agreement.stats.majority import NB, B
from agreement.votes import load_votes, majority_under
from annotation.models import Round
from core.errors import Refusal
from core.progress import Progress
from detection.detectors.base import shares_of
from detection.models import Run
from detection.queries.questions import COMPARISON, LEADERBOARD, Question
from detection.queries.reference import Reference
from detection.queries.rounds import error_rounds
from detection.run_format import unpack
from detection.stats.measures import Predictions, measures, terms
from detection.stats.names import MEASURES
from detection.stats.resampling import folds_of, intervals, without_each_dialogue
from taxonomy.answers import split_label

_JSD = list(MEASURES).index("jsd")


def figures_for(question: Question, progress: Progress) -> dict[str, Any]:
    progress("Reading the votes")
    reference = Reference(question.round)
    about = reference.about(question.threshold)
    if question.kind == LEADERBOARD:
        return about | leaderboard(reference, question.runs(), question.threshold, progress)
    if question.kind == COMPARISON:
        return about | _comparison(reference, question, progress)
    return about | _annotator_models(reference, question.threshold, progress)


def score(reference: Reference, run: Predictions, threshold: float) -> dict[str, Any]:
    """The 13 measures, with their intervals and by system."""
    by_turn = terms(reference.votes, run, threshold)
    figures = measures(by_turn)
    spans = intervals(list(figures.values()), without_each_dialogue(by_turn, reference.ratings.dialogue))
    systems, system = np.unique(reference.systems, return_inverse=True)
    return figures | {
        "intervals": dict(zip(MEASURES, spans, strict=True)),
        "undefined": {key: MEASURES[key].undefined_when for key, value in figures.items() if value is None},
        "by_system": [
            {"system": name, "turns": int((system == at).sum())} | measures(by_turn[system == at])
            for at, name in enumerate(systems.tolist())
        ],
    }


def leaderboard(reference: Reference, runs: list[Run], threshold: float, progress: Progress) -> dict[str, Any]:
    scored, unscored = read_runs(reference, runs, progress)
    rows: dict[Run, dict[str, Any]] = {
        run: {"id": run.pk, "name": run.name, "training": run.training} for run in scored
    }
    for run, predictions in scored.items():
        rows[run] |= score(reference, predictions, threshold)
    ranked = sorted(scored, key=lambda run: rows[run]["jsd"])
    # Both runs meet the same dialogues, so a difference has a far narrower interval than either figure.
    without = [
        without_each_dialogue(terms(reference.votes, scored[run], threshold), reference.ratings.dialogue)
        for run in ranked
    ]
    for run, its_without in zip(ranked, without, strict=True):
        gap = rows[run]["jsd"] - rows[ranked[0]]["jsd"]
        (span,) = intervals([gap], (its_without - without[0])[:, [_JSD]], lowest=-1)
        rows[run]["behind_best"] = {"jsd": gap, "interval": span}

    mean = np.tile(shares_of(reference.votes).mean(axis=0), (len(reference.votes), 1))
    return {
        "runs": [rows[run] for run in ranked],
        "unscored": unscored,
        "always_the_mean": measures(terms(reference.votes, Predictions.from_distributions(mean), threshold)),
        "recall_by_category": [
            _recall_by_category(reference, errors, [scored[run] for run in ranked])
            for errors in error_rounds(reference.round)
        ],
    }


def read_runs(
    reference: Reference, runs: list[Run], progress: Progress
) -> tuple[dict[Run, Predictions], list[dict[str, Any]]]:
    """Also those that can't be scored, as when a dialogue that a run leaves out has since had votes."""
    scored, unscored = {}, []
    for done, run in enumerate(runs):
        progress("Reading runs", done, len(runs))
        try:
            scored[run] = reference.predictions(unpack(run.read_archive()))
        except Refusal as refusal:
            unscored.append({"id": run.pk, "name": run.name, "reason": str(refusal)})
    return scored, unscored


def _recall_by_category(reference: Reference, errors: Round, runs: Iterable[Predictions]) -> dict[str, Any]:
    """Of the turns whose settled or majority category is each one, the shares that each run flags."""
    votes, scheme = load_votes(errors), errors.version.scheme
    chosen = majority_under(errors.version, votes.ratings.counts, votes.ratings.voters, 0).chosen
    settled = settled_labels(errors)
    for item in np.flatnonzero(np.isin(votes.target_ids, list(settled))):
        chosen[item] = np.isin(scheme.codes, split_label(settled[votes.target_ids[item]]))
    _, theirs, ours = np.intersect1d(votes.turn_ids, reference.turn_ids, return_indices=True)
    chosen, labels = chosen[theirs], [run.labels[ours] for run in runs]
    return {
        "round": errors.name,
        "taxonomy": str(errors.version),
        "simulated": errors.origin == Round.Origin.SIMULATED,
        "turns_without_category": int((~chosen.any(axis=1)).sum()),
        "categories": [
            {
                "code": category.code,
                "name": scheme.say(category.name),
                "turns": int(has.sum()),
                "recall_pb_b": [float((its[has] != NB).mean()) for its in labels],
                "recall_b": [float((its[has] == B).mean()) for its in labels],
            }
            for category, has in zip(scheme.categories, chosen.T, strict=True)
            if has.any()
        ],
    }


def _comparison(reference: Reference, question: Question, progress: Progress) -> dict[str, Any]:
    from detection.stats.ensembles import b_turns_by_runs_right, ensembles, entropy_against_accuracy

    scored, unscored = read_runs(reference, question.runs(), progress)
    if unscored:
        raise Refusal(f"{unscored[0]['name']} can't be scored, so leave it out. {unscored[0]['reason']}")
    names, majority = [run.name for run in scored], reference.majority(question.threshold)
    right = np.column_stack([run.labels == majority for run in scored.values()])
    folds = folds_of(reference.fingerprints)
    rows = ensembles(list(scored.values()), majority, reference.ratings.dialogue, folds, progress)
    return {
        "runs": names,
        "entropy": entropy_against_accuracy(reference.votes, right),
        "b_turns_by_runs_right": b_turns_by_runs_right(majority, right),
        "folds": int(folds.max()) + 1,
        "ensembles": [row | {"runs": [names[at] for at in row["runs"]]} for row in rows],
    }


def _annotator_models(reference: Reference, threshold: float, progress: Progress) -> dict[str, Any]:
    from detection.stats.annotator_models import FOLDS, annotator_models

    if reference.ratings.voters.max() < 2:
        raise Refusal(f"{reference.round} has one vote on each turn, so there is no panel to model.")
    folds = folds_of(reference.fingerprints, FOLDS, fewest=3)
    return annotator_models(reference.cases, reference.ratings, reference.majority(threshold), folds, progress)
