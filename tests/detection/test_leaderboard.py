"""What a run is scored against, and who stands beside it."""

import numpy as np
import pytest
from django.core.management import CommandError
from django.urls import reverse

from agreement.actions.reviews import review_label, withdraw_review
from annotation.models import Round, Target
from corpus.models import Turn
from detection.queries.reference import Reference
from detection.stats.measures import Predictions, Truth, measures, terms
from detection.training import detect
from tests.detection.study import dialogue, imported, run_files, write_zip
from tests.detection.test_pages import settled as loaded
from tests.model_annotators.labelling import store_labels
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_corpus, make_round, run_jobs

LABELS = {"Yes": "NB", "Hmm": "PB", "Err": "B"}


def right_labels(round):
    turns = Target.objects.filter(task__round=round).order_by("turn").values_list("turn", "turn__text")
    return {pk: LABELS[text[:3]] for pk, text in turns}


def board():
    return {run["name"]: run for run in hatan_json("runs", "leaderboard", "study")["runs"]}


@pytest.mark.parametrize("threshold", [0, 0.5, 1])
def test_a_settled_label_overrides_the_labels_and_not_the_shares(threshold):
    votes, run = np.array([[2, 1, 0], [0, 1, 2], [1, 0, 1]]), Predictions.from_labels(np.array([2, 0, 1]))
    by_votes = measures(terms(Truth.of(votes, threshold), run))
    final = measures(terms(Truth.of(votes, threshold, np.eye(3, dtype=bool)[run.labels]), run))
    assert (final["accuracy"], final["f1_b"], final["f1_pb_b"]) == (1, 1, 1)
    assert by_votes["f1_pb_b"] == 0
    assert (final["jsd"], final["mse"]) == (by_votes["jsd"], by_votes["mse"])


def test_scores_follow_a_verdict_and_its_withdrawal(round, two_runs, researcher, tmp_path):
    address = reverse("detection:leaderboard", args=[round.pk])
    before, compared = board()["perfect"], hatan_json("runs", "compare", "study")["b_turns_by_runs_right"]
    target = Target.objects.filter(task__round=round, turn__text__startswith="Yes").first()
    review_label(round, target, "settled", ["B"])

    assert "have changed since" in researcher.get(address).text
    assert "On 1 turn, a settled label takes the place" in loaded(researcher, address).text
    after = board()["perfect"]
    assert (after["accuracy"], after["jsd"]) == (47 / 48, before["jsd"])
    assert max(after["recall_b"], after["recall_pb_b"]) < 1 == after["precision_b"]
    scores = hatan_json("score", "study", tmp_path / "perfect.zip")
    assert (scores["accuracy"], scores["settled_turns"]) == (47 / 48, 1)
    assert hatan_json("runs", "compare", "study")["b_turns_by_runs_right"] == [0, 1, compared[2]]

    withdraw_review(round, target)
    assert board()["perfect"] == before


def test_a_model_is_scored_as_a_run_that_is_sure_of_its_labels(round, documents, researcher, api, tmp_path):
    store_labels(round, "judge", dict.fromkeys(right_labels(round), "B"))
    page = loaded(researcher, reverse("detection:leaderboard", args=[round.pk])).text
    assert "model annotator" in page
    assert "compare it by accuracy and F1" in page
    assert "Cross-validate the default detector" in page

    sure = {"breakdown": "X", "prob-O": 0, "prob-T": 0, "prob-X": 1}
    hatan("score", "study", write_zip(tmp_path / "r.zip", run_files(documents, lambda turn: sure)), "--save", "run")
    api.get("/api/v1/rounds/study/leaderboard/")
    run_jobs()
    run, model = api.get("/api/v1/rounds/study/leaderboard/").json()["runs"]
    assert model == run | {"id": None, "name": "judge", "is_model": True}


def test_a_model_is_scored_on_the_turns_that_it_has_and_few_do_not_win(round, two_runs):
    right = list(right_labels(round).items())
    store_labels(round, "nearly all", dict(right[1:]))
    store_labels(round, "one dialogue", dict(right[:4]))
    store_labels(round, "none", {})
    errors = make_round("errors", taxonomy="bu", annotators=1, source=round, uses_flow=False)
    ApiWorker(errors).finish(lambda turn: "1")

    found = hatan_json("runs", "leaderboard", "study")
    assert [(run["name"], run["turns"], run["is_ranked"]) for run in found["runs"]] == [
        ("perfect", 48, True),
        ("nearly all", 47, True),
        ("alarmist", 48, True),
        ("one dialogue", 4, False),
    ]
    _, most, _, few = found["runs"]
    assert (most["accuracy"], few["accuracy"], few["intervals"]["accuracy"]) == (1, 1, None)
    assert sorted((it["turns"], it["accuracy"]) for it in few["by_system"]) == [(0, None), (4, 1)]
    assert found["recall_by_category"][0]["categories"][0]["recall_pb_b"] == [1, 1, 1, 1]
    assert [it["name"] for it in found["unscored"]] == ["none"]
    assert "on 4 of the 48 turns; not ranked" in hatan("runs", "leaderboard", "study")


def test_a_model_is_not_scored_on_the_turns_that_its_instructions_were_fitted_to(round):
    store_labels(round, "tuned", right_labels(round), instructions="Be strict.")
    assert 0 < board()["tuned"]["turns"] < 48


def test_the_leaderboard_follows_a_models_coming_and_going(round, two_runs):
    assert "judge" not in board()
    annotator = store_labels(round, "judge", right_labels(round))
    assert board()["judge"]["accuracy"] == 1
    annotator.delete()
    assert "judge" not in board()


@pytest.mark.slow
def test_bare_tool_calls_are_learnt_and_predicted_where_a_round_asks_about_them(round):
    agent, corpus = make_round("agent", dialogues=6, annotators=1), make_corpus("logs")
    ApiWorker(agent).finish(lambda turn: "B" if turn["index"] == 2 else "NB")
    calls = [{"id": "1", "name": "refund", "arguments": {"order": 7}}]
    Turn.objects.filter(index=2).exclude(dialogue__corpus=round.corpus).update(
        kind=Turn.Kind.CALL, text="", calls=calls
    )
    call, reply = Reference(agent).cases[:2]
    assert (call.text, [line.number for line in reply.before]) == ('refund {"order": 7}', [0, 1, 3])
    for train, on, turns in ((round, corpus, [0, 4]), (agent, corpus, [0, 2, 4]), (round, agent.corpus, [0, 2, 4])):
        assert list(detect(train, on, "rules")["d000"].labels) == turns
    hatan("detect", "--train", "agent", "--cross-validate")
    assert hatan_json("runs", "leaderboard", "agent")["runs"][0]["accuracy"] == 1


def test_a_round_of_notes_has_nothing_to_score(db, researcher, tmp_path):
    round = imported(tmp_path, "notes", [dialogue("one", [("U", "Hi", ""), ("S", "Bye", "X")])])
    Round.objects.update(notes=Round.Notes.ONLY)
    assert "takes only notes" in researcher.get(reverse("detection:leaderboard", args=[round.pk])).text
    with pytest.raises(CommandError, match="takes only notes"):
        hatan("detect", "--train", "notes", "--cross-validate")
