import copy
import json
import zipfile

import pytest
from django.core.management import CommandError

from detection.detectors import DETECTORS
from detection.detectors.base import Detector
from detection.detectors.stacked import Stacked
from detection.detectors.words import keywords
from detection.queries.reference import Reference
from detection.training import cross_validate, detect
from tests.detection.study import dialogue, dialogues, imported, write_zip
from tests.support.commands import hatan, hatan_json


@pytest.fixture(
    params=[pytest.param(name, marks=[pytest.mark.slow] * bool(it.needs)) for name, it in DETECTORS.items()]
)
def detector(request, monkeypatch):
    """Each one's name. The encoder downloads nothing."""
    if request.param == "encoder":
        for default in ("ENGLISH_MODEL", "MULTILINGUAL_MODEL"):
            monkeypatch.setattr(f"detection.detectors.encoder.{default}", str(request.getfixturevalue("tiny_model")))
    return request.param


@pytest.mark.parametrize("language", ["en", "ja"])
def test_each_detector_learns(db, tmp_path, detector, language):
    imported(tmp_path, "train", dialogues(20, language=language))
    imported(tmp_path, "test", dialogues(6, language=language, seed=1))
    hatan("detect", "--train", "train", "--corpus", "test", "--detector", detector, "--output", tmp_path / "run.zip")
    scores = hatan_json("score", "test", tmp_path / "run.zip")
    # Always the commonest label gets 0.42, and the rules can't tell two of the three kinds of reply apart.
    assert scores["accuracy"] > (0.6 if detector == "rules" else 0.9)


def test_later_turns_change_nothing(round, tmp_path, detector):
    (whole,) = dialogues(1, seed=5, exchanges=6)
    cut, changed = copy.deepcopy(whole) | {"dialogue-id": "cut"}, copy.deepcopy(whole) | {"dialogue-id": "changed"}
    del cut["turns"][7:]
    for turn in changed["turns"][7:]:
        turn["utterance"] = "What? Error blorp"
    run = detect(round, imported(tmp_path, "new", [whole, cut, changed]).corpus, detector)
    assert list(run["cut"].labels) == [0, 2, 4, 6]
    for name in ("d00", "changed"):
        for turn in (0, 2, 4, 6):
            # PyTorch's sums differ in their last digit with the size of the batch.
            (label, shares), (expected_label, expected) = run[name].prediction(turn), run["cut"].prediction(turn)
            assert (label, shares) == (
                expected_label,
                pytest.approx(expected, abs=2e-6 if DETECTORS[detector].needs else 0),
            )
    assert run["d00"].labels != run["changed"].labels


def test_the_least_data_still_gives_distributions(db, tmp_path, detector):
    train = imported(tmp_path, "train", [dialogue("one", [("U", "", ""), ("S", "", "O")])])
    odd = dialogue("odd/<id>", [("S", "😀" * 5000, "X"), ("S", "", "T"), ("U", "?", ""), ("S", "はい", "O")])
    test = imported(tmp_path, "test", [odd])
    predicted = Reference(test).predictions(detect(train, test.corpus, detector))
    assert predicted.probabilities.sum(axis=1) == pytest.approx([1, 1, 1], abs=1e-9)


def test_each_detector_gives_the_same_run_each_time(round, detector):
    assert detect(round, round.corpus, detector) == detect(round, round.corpus, detector)


def test_turns_beyond_the_kernels_limit_still_teach_the_default(round, monkeypatch):
    monkeypatch.setattr("detection.detectors.stacked.KERNEL_TURNS", 18)
    reference, detector = Reference(round), Stacked()
    detector.fit(reference.cases, reference.votes)
    assert (detector.predict(reference.cases).argmax(axis=1) == reference.truth(0).labels).all()


def test_keywords_in_both_languages():
    assert keywords("Do you like Travelling?") == keywords("I TRAVEL") == {"trave"}
    assert keywords("ﾃﾆｽと将棋が好きです") == {"テニス", "将棋", "好"}


def test_a_run_is_in_the_official_format_and_the_same_each_time(round, tmp_path):
    def written(name, *flags):
        hatan("detect", "--train", "study", "--corpus", "study", "--output", tmp_path / name, *flags)
        return json.loads(zipfile.ZipFile(tmp_path / name).read("d00.labels.json"))

    file = written("first.zip")
    assert [turn["turn-index"] for turn in file["turns"]] == [0, 2, 4, 6, 8]
    assert list(file["turns"][0]["labels"][0]) == ["breakdown", "prob-O", "prob-T", "prob-X"]
    assert written("second.zip", "--no-openings") == file | {"turns": file["turns"][1:]}


def test_scoring_on_training_dialogues_is_refused_under_any_name(round, documents, tmp_path):
    renamed = copy.deepcopy(documents)
    for document in renamed:
        document["dialogue-id"] += "-again"
        document["turns"][1]["utterance"] = document["turns"][1]["utterance"].upper() + " \r\n"
    imported(tmp_path, "again", [*renamed[:2], *dialogues(3, seed=7)])
    imported(tmp_path, "copy", documents)
    imported(tmp_path, "unrelated", dialogues(seed=7))

    def score(corpus, on):
        path = tmp_path / "run.zip"
        hatan("detect", "--train", "study", "--corpus", corpus, "--detector", "rules", "--output", path)
        with zipfile.ZipFile(path) as archive:  # only the files that a submission needs
            files = {name: archive.read(name) for name in archive.namelist() if name.endswith(".labels.json")}
        return hatan_json("score", on, write_zip(tmp_path / "repacked.zip", files))

    for corpus, on in (("study", "study"), ("study", "copy"), ("unrelated", "study")):
        with pytest.raises(CommandError, match="trained on 12 of the 12 dialogues"):
            score(corpus, on)
    with pytest.raises(CommandError, match="trained on 2 of the 5 dialogues with votes in again: d00-again, d01-again"):
        score("again", "again")
    assert score("unrelated", "unrelated")["turns"] == 48


def test_cross_validation_never_predicts_a_text_that_it_trained_on(db, tmp_path, documents, monkeypatch):
    twins = [document | {"dialogue-id": f"twin{n}"} for n, document in enumerate(documents)]
    round = imported(tmp_path, "twins", documents + twins)
    fingerprint = {pk: script.fingerprint for pk, script in Reference(round).scripts.items()}
    overlaps = []

    class Spy(Detector):
        def fit(self, cases, votes):
            self.seen, self.row = {fingerprint[case.dialogue] for case in cases}, votes[:1] / 5

        def predict(self, cases):
            overlaps.append(self.seen & {fingerprint[case.dialogue] for case in cases})
            return self.row.repeat(len(cases), axis=0)

    monkeypatch.setattr("detection.training.new_detector", lambda name, model: Spy())
    assert len(cross_validate(round, "spy")) == 24
    assert overlaps == [set()] * 5


def test_detect_checks_its_output_before_it_trains(round, tmp_path):
    for flags in ([], ["--output", tmp_path / "missing" / "run.zip"], ["--output", tmp_path / "run.json"]):
        with pytest.raises(CommandError, match="--output"):
            hatan("detect", "--train", "study", "--corpus", "study", *flags)


def test_the_default_beats_the_sketch_on_dbdc3(db, real_data):
    hatan("import", real_data / "DBDC3-dev.zip", "--name", "dev", "--only", "*revised/en/dev/*")
    hatan("detect", "--train", "dev", "--cross-validate")
    (run,) = hatan_json("runs", "leaderboard", "dev")["runs"]
    assert run["jsd"] < 0.034
    assert run["accuracy"] > 0.62
