"""The figures that answer a question about a round's runs."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from agreement.queries.labels import final_choices, settled_choices, settled_labels
from agreement.stats.majority import PB, B
from agreement.votes import load_votes, majority_under
from annotation.models import Round
from core.errors import Refusal
from core.progress import Progress
from detection.models import Run
from detection.queries.questions import COMPARISON, LEADERBOARD, Question
from detection.queries.reference import Reference
from detection.queries.rounds import error_rounds
from detection.run_format import unpack
from detection.stats.measures import NO_LABEL, Predictions, Truth, by_turn, jensen_shannon, measures, terms
from detection.stats.names import MEASURES
from detection.stats.resampling import folds_of, intervals, without_each_dialogue

RANKED_FROM = 0.95  # of the turns. With fewer, a model's figures rest on other turns than the runs' do.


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
    its_terms, covered = terms(reference.truth(threshold), run), run.covered
    figures = measures(its_terms)
    without = without_each_dialogue(its_terms[covered], reference.ratings.dialogue[covered])
    systems, system = np.unique(reference.systems, return_inverse=True)
    return figures | {
        "turns": int(covered.sum()),
        "intervals": dict(zip(MEASURES, intervals(list(figures.values()), without), strict=True)),
        "undefined": {key: MEASURES[key].undefined_when for key, value in figures.items() if value is None},
        "by_system": [
            {"system": name, "turns": int(covered[system == at].sum())} | measures(its_terms[system == at])
            for at, name in enumerate(systems.tolist())
        ],
    }


def leaderboard(reference: Reference, runs: list[Run], threshold: float, progress: Progress) -> dict[str, Any]:
    """The runs and the model annotators. A model that lacks many turns is listed last, and is not ranked."""
    scored, unscored = read_runs(reference, runs, progress)
    entries: list[tuple[dict[str, Any], Predictions]] = [
        ({"id": run.pk, "name": run.name, "training": run.training, "is_model": False}, predictions)
        for run, predictions in scored.items()
    ]
    for annotator in reference.round.model_annotators.all():
        progress(f"Reading the labels of {annotator}")
        row: dict[str, Any] = {"id": None, "name": annotator.name}
        try:
            entries.append((row | {"training": "", "is_model": True}, reference.model_labels(annotator)))
        except Refusal as refusal:
            unscored.append(row | {"reason": str(refusal)})
    for row, predictions in entries:
        row |= score(reference, predictions, threshold) | {"is_ranked": bool(predictions.covered.mean() >= RANKED_FROM)}
    entries.sort(key=lambda entry: (not entry[0]["is_ranked"], entry[0]["jsd"]))

    truth = reference.truth(threshold)
    for row, predictions in entries:
        row["behind_best"] = _behind(truth, predictions, entries[0][1], reference.ratings.dialogue)
    mean = np.tile(truth.shares.mean(axis=0), (len(truth.shares), 1))
    return {
        "runs": [row for row, _ in entries],
        "unscored": unscored,
        "always_the_mean": measures(terms(truth, Predictions.from_distributions(mean))),
        "recall_by_category": [
            _recall_by_category(reference, errors, [predictions for _, predictions in entries])
            for errors in error_rounds(reference.round)
        ],
    }


def _behind(truth: Truth, run: Predictions, best: Predictions, dialogue: np.ndarray) -> dict[str, Any]:
    """On the turns that both have. They meet the same dialogues, so this interval is far narrower than their own."""
    both = run.covered & best.covered
    if not both.any():
        return {"jsd": None, "interval": None}
    gaps = jensen_shannon(run.probabilities, truth.shares) - jensen_shannon(best.probabilities, truth.shares)
    gap, by_gap = float(gaps[both].mean()), by_turn([(gaps[both], np.ones(both.sum()))])
    (span,) = intervals([gap], without_each_dialogue(by_gap, dialogue[both]), lowest=-1)
    return {"jsd": gap, "interval": span}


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
    chosen = final_choices(chosen, settled_choices(scheme.codes, votes.target_ids, settled_labels(errors)))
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
                "recall_pb_b": [_share(its[has], PB, B) for its in labels],
                "recall_b": [_share(its[has], B) for its in labels],
            }
            for category, has in zip(scheme.categories, chosen.T, strict=True)
            if has.any()
        ],
    }


def _share(labels: np.ndarray, *wanted: int) -> float | None:
    labels = labels[labels != NO_LABEL]
    return float(np.isin(labels, wanted).mean()) if len(labels) else None


def _comparison(reference: Reference, question: Question, progress: Progress) -> dict[str, Any]:
    from detection.stats.ensembles import b_turns_by_runs_right, ensembles, entropy_against_accuracy

    scored, unscored = read_runs(reference, question.runs(), progress)
    if unscored:
        raise Refusal(f"{unscored[0]['name']} can't be scored, so leave it out. {unscored[0]['reason']}")
    names, final = [run.name for run in scored], reference.truth(question.threshold).labels
    right = np.column_stack([run.labels == final for run in scored.values()])
    folds = folds_of(reference.fingerprints)
    rows = ensembles(list(scored.values()), final, reference.ratings.dialogue, folds, progress)
    return {
        "runs": names,
        "entropy": entropy_against_accuracy(reference.votes, right),
        "b_turns_by_runs_right": b_turns_by_runs_right(final, right),
        "folds": int(folds.max()) + 1,
        "ensembles": [row | {"runs": [names[at] for at in row["runs"]]} for row in rows],
    }


def _annotator_models(reference: Reference, threshold: float, progress: Progress) -> dict[str, Any]:
    from detection.stats.annotator_models import FOLDS, annotator_models

    if reference.ratings.voters.max() < 2:
        raise Refusal(f"{reference.round} has one vote on each turn, so there is no panel to model.")
    folds = folds_of(reference.fingerprints, FOLDS, fewest=3)
    return annotator_models(reference.cases, reference.ratings, reference.truth(threshold).labels, folds, progress)
