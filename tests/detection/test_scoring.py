import json
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError
from scipy.spatial.distance import jensenshannon

from detection.stats.measures import Predictions, Truth, jensen_shannon, measures, terms
from detection.stats.names import MEASURES
from tests.detection.study import always_b, dialogue, imported, label, run_files, write_zip
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_round


def test_both_reference_cases_match_the_organizers_scorer(site, real_data):
    site.run("import", real_data / "DBDC3-dev.zip", "--name", "iris", "--only", "*revised/en/dev/IRIS_100/*")
    reference = json.loads((real_data / "reference.json").read_text())["scores"]
    for threshold, flags in (("0.0", []), ("0.5", ["--threshold", "0.5"])):
        scores = site.json("score", "iris", real_data / "iris-length-run.zip", *flags)
        assert {key: round(scores[key], 6) for key in MEASURES} == reference[f"iris-length-run, threshold {threshold}"]


def scored(votes, labels, threshold):
    run = Predictions(np.array(labels), np.eye(3)[labels])
    return measures(terms(Truth.of(np.array(votes), threshold), run))


def test_the_threshold_decides_the_majority():
    assert scored([[5, 14, 11]], [1], 0)["accuracy"] == scored([[5, 14, 11]], [0], 0.5)["accuracy"] == 1


def test_an_exact_half_is_no_breakdown():
    assert scored([[15, 10, 5], [14, 11, 5]], [1, 1], 0)["precision_pb_b"] == 0.5
    assert scored([[15, 10, 5], [14, 11, 5]], [1, 1], 0.6)["precision_pb_b"] == 0


def test_divergence_agrees_with_scipy():
    first, second = np.random.default_rng(0).dirichlet([0.3] * 3, (2, 50))
    first[0] = [1, 0, 0]
    assert jensen_shannon(first, second) == pytest.approx(jensenshannon(first, second, base=2, axis=1) ** 2)


@pytest.fixture
def score(round, tmp_path):
    return lambda files, *flags: hatan_json("score", "study", write_zip(tmp_path / "run.zip", files), *flags)


def test_an_undefined_measure_is_null_with_its_reason(score, documents):
    scores = score(run_files(documents, lambda turn: label("O")))
    assert (scores["precision_b"], scores["recall_b"], scores["f1_b"]) == (None, 0, 0)
    assert scores["undefined"]["precision_b"] == "The run labels no turn B."
    assert scores["intervals"]["precision_b"] is None


def test_turns_match_by_index_and_those_without_votes_are_ignored(score, documents):
    files = run_files(documents)
    for file in files.values():
        file["turns"] = [{"turn-index": 0, "labels": [label()]}, {"turn-index": 1, "labels": []}, *file["turns"][::-1]]
    scores = score(files | {"other.labels.json": {"dialogue-id": "other", "turns": []}})
    assert (scores["accuracy"], scores["jsd"], scores["turns"]) == (1, 0, 48)


def test_a_run_as_people_save_it_scores_the_same(score, documents, tmp_path):
    clean = score(run_files(documents, always_b))
    files = run_files(documents, lambda turn: label(" x", ("0.10", "2e-1", " .7")))
    folder = tmp_path / "out" / "en"
    folder.mkdir(parents=True)
    for number, (name, file) in enumerate(files.items()):
        text = json.dumps(file, indent=2).replace("\n", "\r\n")
        (folder / name).write_bytes(text.encode(["utf-8-sig", "utf-16"][number % 2]))
    for litter in ("README.txt", "._d00.labels.json", "d00.log.json"):
        (folder / litter).write_bytes(b"\x00\x05")
    assert hatan_json("score", "study", folder.parent) == clean


def test_probabilities_may_be_rounded_to_two_decimals(score, documents):
    assert score(run_files(documents, lambda turn: label("O", (0.33, 0.33, 0.33))))["jsd"] > 0


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (label("X", (0.3, 0.3, 0.3)), "add up to 0.9"),
        (label("X", (10, 20, 70)), '"prob-O" should be a number from 0 to 1'),
        (label("X", (-0.2, 0.5, 0.7)), "not -0.2"),
        (label("X", (0.5, float("nan"), 0.5)), '"prob-T".*not nan'),
        (label("X", (0, 0, True)), "not True"),
        (label("X", (0, 0, 10**400)), '"prob-X"'),
        (label("X", ("0,1", "0,2", "0,7")), "such as 0.25, not '0,1'"),
        (label(["X"]), '"breakdown" should be O, T or X'),
        ({"breakdown": "X"}, '"prob-O" is missing'),
    ],
)
def test_a_bad_prediction_is_refused_with_its_place(score, documents, written, cause):
    files = run_files(documents)
    files["d03.labels.json"]["turns"][1]["labels"] = [written]
    with pytest.raises(CommandError, match=rf"^d03.labels.json, turn 4: .*{cause}"):
        score(files)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no predictions for 1 of the 12 dialogues with votes in study: d03"),
        ({"turns": [{"turn-index": 2, "labels": [label()]}]}, "d03.labels.json, turn 4: There is no prediction"),
        ({"turns": [{"turn-index": 2}, {"turn-index": "2"}]}, "d03.labels.json: Turn 2 is there twice"),
        ({"turns": [3]}, 'd03.labels.json: Entry 1 of "turns"'),
        ({"dialogue-id": "d04", "turns": []}, "d03.labels.json and d04.labels.json both predict"),
        ({"turns": [], "hatan-training": {"seen": 1}}, "not as Hatan wrote it"),
        ([], "d03.labels.json: It should be an object"),
        (b'{"turns": [', "d03.labels.json: It is not valid JSON"),
        (b"[" * 100_000, "d03.labels.json: It is not valid JSON"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_place(score, documents, content, cause):
    files = run_files(documents) | {"d03.labels.json": content}
    with pytest.raises(CommandError, match=cause):
        score({name: file for name, file in files.items() if file is not None})


def test_one_of_several_runs_in_a_zip_can_be_chosen(score, documents):
    files = {f"run1/{name}": it for name, it in run_files(documents).items()}
    files |= {f"run2/{name}": it for name, it in run_files(documents, always_b).items()}
    with pytest.raises(CommandError, match="one run at a time"):
        score(files)
    assert score(files, "--only", "run1/*")["accuracy"] == 1


def test_what_is_no_run_or_no_breakdown_round_is_refused(score, documents):
    with pytest.raises(CommandError, match="holds no file named"):
        score({"notes.txt": b"hello"})
    for threshold in ("1.5", "nan"):
        with pytest.raises(CommandError, match="from 0 to 1"):
            score(run_files(documents), "--threshold", threshold)
    with pytest.raises(CommandError, match="Detectors need a round of the taxonomy breakdown"):
        hatan("score", make_round("errors", taxonomy="bu").name, Path("any.zip"))
    with pytest.raises(CommandError, match="no counted votes yet"):
        hatan("score", make_round("fresh").name, Path("any.zip"))


def test_intervals_resample_dialogues_and_systems_are_scored_apart(db, tmp_path):
    """Every turn of system a is B and none of b's is, so there are 20 independent observations, not 400."""
    documents = [dialogue(f"d{n}", [("U", "hi", ""), ("S", f"{n}", "XO"[n % 2] * 3)] * 20) for n in range(20)]
    imported(tmp_path, "split", documents)
    path = write_zip(tmp_path / "run.zip", run_files(documents, always_b))
    scores = hatan_json("score", "split", path)
    assert scores["intervals"]["accuracy"] == pytest.approx([0.27, 0.73], abs=0.06)
    assert [(it["system"], it["turns"], it["accuracy"]) for it in scores["by_system"]] == [("a", 200, 1), ("b", 200, 0)]
    assert "0.500000" in hatan("score", "split", path)
