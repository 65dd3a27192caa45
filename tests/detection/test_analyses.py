from itertools import combinations

import numpy as np
import pytest
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy, pearsonr
from sklearn.metrics import f1_score

from agreement.stats.ratings import Ratings
from corpus.models import Corpus
from detection.queries.runs import runs_on, suspicion_by_dialogue
from detection.stats.annotator_models import EMPTY, seat_votes, shuffle_seats
from detection.stats.ensembles import (
    b_turns_by_runs_right,
    best_or_subset,
    best_vote,
    ensembles,
    entropy_against_accuracy,
)
from detection.stats.measures import Predictions
from detection.stats.resampling import folds_of
from tests.detection.study import dialogue, dialogues, imported
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_round


@given(st.integers(0, 1000), st.integers(1, 4))
def test_the_best_subset_and_n_are_the_best_of_all(seed, runs):
    rng = np.random.default_rng(seed)
    flags, true = rng.random((25, runs)) < 0.3, np.append(rng.random(24) < 0.4, True)

    def f1(members, needed):
        flagged = flags[:, members].sum(axis=1) >= needed
        return 2 * (flagged & true).sum() / (flagged.sum() + true.sum())

    subsets = [list(it) for size in range(1, runs + 1) for it in combinations(range(runs), size)]
    assert f1(*best_or_subset(flags, true)) == max(f1(it, 1) for it in subsets)
    assert f1(*best_vote(flags, true)) == max(f1(subsets[-1], needed) for needed in range(1, runs + 1))


def test_choosing_among_random_runs_flatters_and_cross_validation_does_not():
    rng = np.random.default_rng(0)
    majority, dialogue = rng.choice(3, 120, p=[0.6, 0.25, 0.15]), np.arange(120) // 4
    runs = [Predictions.from_distributions(rng.dirichlet([3, 3, 1.5], 120)) for _ in range(12)]
    rows = {row["method"]: row for row in ensembles(runs, majority, dialogue, folds_of(dialogue))}
    assert rows["or_subset"]["on_all"]["f1"] > rows["or_subset"]["cross_validated"]["f1"] + 0.05
    assert [name for name, row in rows.items() if row["chosen_on_scored_data"]] == ["best_run", "or_subset", "vote"]
    anyone = np.any([run.labels == 2 for run in runs], axis=0)
    assert rows["or_all"]["on_all"]["f1"] == pytest.approx(f1_score(majority == 2, anyone))


def test_the_random_baseline_is_the_papers():
    majority, dialogue = np.repeat([0, 1, 2], [473, 129, 198]), np.arange(800) // 10
    run = Predictions.from_distributions(np.eye(3)[majority])
    random, *_, svm = ensembles([run, run], majority, dialogue, folds_of(dialogue))
    assert [random["on_all"][key] for key in ("hits", "flagged", "true")] == [66, 267, 198]
    assert random["on_all"]["f1"] == pytest.approx(0.28, abs=0.005)
    assert svm["cross_validated"]["f1"] == 1


def test_folds_keep_dialogues_whole():
    dialogue = np.arange(300) // 7
    folds = folds_of(dialogue)
    assert len(set(folds)) == 10
    assert len(set(zip(dialogue, folds, strict=True))) == len(set(dialogue))


def test_entropy_against_accuracy_agrees_with_scipy():
    rng = np.random.default_rng(0)
    votes, right = rng.multinomial(6, [0.6, 0.2, 0.2], 80), rng.random((80, 4)) < 0.5
    found = entropy_against_accuracy(votes, right)
    assert found["pearson_r"] == pytest.approx(pearsonr(entropy(votes, base=2, axis=1), right.mean(axis=1))[0])
    assert sum(turns for *_, turns in found["points"]) == 80
    assert entropy_against_accuracy(votes, np.ones((80, 2), bool))["pearson_r"] is None
    assert b_turns_by_runs_right(np.array([2, 2, 0, 2]), np.array([[1, 1], [0, 0], [1, 0], [1, 1]], bool)) == [1, 0, 2]


def test_an_annotator_keeps_their_seat_while_the_panel_changes():
    panels = [{0: 0, 1: 1, 2: 2}, {3: 0, 2: 2}, {0: 1, 2: 2, 3: 0}, {-1: 1}]
    votes = [(item, who, answer) for item, panel in enumerate(panels) for who, answer in panel.items()]
    ratings = Ratings(*np.array(votes).T, np.array([0, 0, 0, 1]), np.eye(3, dtype=bool), 4)
    seated = seat_votes(ratings)
    assert seated.tolist() == [[0, 1, 2], [0, EMPTY, 2], [0, 1, 2], [1, EMPTY, EMPTY]]


def test_shuffling_deals_whole_dialogues():
    shuffled = shuffle_seats(np.tile(np.arange(8), (4, 1)), np.array([0, 0, 1, 1])).tolist()
    assert shuffled[0] == shuffled[1] != shuffled[2] == shuffled[3]
    assert sorted(shuffled[0]) == list(range(8))


@pytest.mark.slow
def test_annotator_models_say_when_seats_are_not_people(db, tmp_path):
    documents = dialogues(25)
    for turn in documents[0]["turns"]:
        for vote in turn["annotations"]:
            vote["annotator-id"] += "-other"
    imported(tmp_path, "crowd", documents)
    result = hatan_json("runs", "annotator-models", "crowd")
    assert [row["combiner"] for row in result["rows"]] == ["random_forest", "linear_svm", "rbf_svm"]
    assert min(row[it]["f1"] for row in result["rows"] for it in ("unified", "aggregated", "shuffled")) > 0.7
    assert "one of 5 seats on the panel" in hatan("runs", "annotator-models", "crowd")


def test_the_leaderboard_ranks_by_divergence_with_recall_per_category(round, two_runs, documents):
    starts = [turn["utterance"][:3] for document in documents for turn in document["turns"]]
    assert hatan_json("runs", "leaderboard", "study")["recall_by_category"] == []

    errors = make_round("errors", taxonomy="bu", annotators=1, source=round, uses_flow=False)
    ApiWorker(errors).finish(lambda turn: "1" if turn["text"].startswith("Error") else "2")
    board = hatan_json("runs", "leaderboard", "study")
    assert [run["name"] for run in board["runs"]] == ["perfect", "alarmist"]
    assert board["runs"][1]["behind_best"]["interval"][0] > 0
    (recall,) = board["recall_by_category"]
    assert [(it["code"], it["turns"], it["recall_pb_b"], it["recall_b"]) for it in recall["categories"]] == [
        ("1", starts.count("Err"), [1, 1], [1, 1]),
        ("2", starts.count("Hmm"), [1, 1], [0, 1]),
    ]
    assert "by category in errors" in hatan("runs", "leaderboard", "study")


def test_runs_by_command(two_runs, tmp_path):
    printed = hatan("runs", "compare", "study", "--figure", tmp_path / "plot.svg")
    assert printed.count("chosen on the scored data") == 3
    assert "<circle" in (tmp_path / "plot.svg").read_text()
    with pytest.raises(CommandError, match="no run named 'nobody'"):
        hatan("runs", "compare", "study", "--run", "perfect", "--run", "nobody")
    with pytest.raises(CommandError, match="already has a run named 'perfect'"):
        hatan("score", "study", tmp_path / "alarmist.zip", "--save", "perfect")

    hatan("runs", "download", "study", "perfect", "--output", tmp_path / "back.zip")
    assert hatan_json("score", "study", tmp_path / "back.zip")["accuracy"] == 1
    hatan("runs", "delete", "study", "perfect")
    assert hatan("runs", "list", "study") == "alarmist\n"
    assert len(hatan_json("runs", "leaderboard", "study")["runs"]) == 1
    with pytest.raises(CommandError, match="from 2 to 20 runs, not 1"):
        hatan("runs", "compare", "study")


def test_a_run_says_which_dialogues_are_most_suspect(round, tmp_path):
    def logged(name, *replies):
        turns = [turn for reply in replies for turn in (("U", "Do you like tennis?", ""), ("S", reply, ""))]
        return dialogue(name, [("S", "Error 7 blorp blorp", ""), *turns])

    good, bad = "Yes, I love tennis.", "Error 5 blorp blorp"
    imported(tmp_path, "logs", [logged("fine", good, good), logged("broken", good, bad, good), logged("silent")])
    assert hatan_json("detect", "--train", "study", "--corpus", "logs", "--save")["run"] == "default on logs"
    hatan("detect", "--train", "study", "--cross-validate", "--detector", "rules")
    logs = Corpus.objects.named("logs")
    (run,) = runs_on(logs)
    names = dict(logs.dialogues.values_list("pk", "source_id"))
    suspicion = {names[pk]: value for pk, value in suspicion_by_dialogue(run).items()}
    assert suspicion == {"fine": pytest.approx(0.2, abs=0.15), "broken": pytest.approx(1, abs=0.15)}
    assert [(run.name, len(suspicion_by_dialogue(run))) for run in runs_on(round.corpus)] == [("rules", 12)]
