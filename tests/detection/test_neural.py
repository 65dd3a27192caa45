"""What is particular to the detectors on PyTorch. test_detectors.py has what all detectors must do."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.models import Round
from core.errors import Refusal
from detection.detectors import ENGLISH_MODEL, MULTILINGUAL_MODEL, new_detector
from detection.detectors.base import ReadsUnlabelled
from detection.detectors.cases import Exchange, Line, cases_of
from detection.queries.reference import Reference, load_scripts
from detection.stats.measures import jensen_shannon
from detection.stats.resampling import folds_of
from detection.training import cross_validate, detect
from tests.detection.study import dialogues, imported
from tests.support.commands import hatan, hatan_json
from tests.support.study import run_jobs

slow = pytest.mark.slow  # PyTorch takes seconds to import


def without_votes(documents, prefix="quiet"):
    return [
        {"dialogue-id": f"{prefix}{number}", "turns": [turn | {"annotations": []} for turn in document["turns"]]}
        for number, document in enumerate(documents)
    ]


def exchange(prompt, reply):
    return list(cases_of(0, [Line(0, False, prompt), Line(1, True, reply)]))


def test_without_the_extra_they_are_listed_with_how_to_install_it(round, researcher, api, monkeypatch):
    monkeypatch.setattr("detection.detectors.find_spec", lambda name: None)
    how = "pip install &#x27;.[neural]&#x27;"
    address = reverse("detection:runs", args=[round.pk])
    assert researcher.get(address).text.count(how) == 4
    refused = researcher.post(address, {"action": "detect", "detectors": ["rules", "lstm"]})
    assert (refused.status_code, "The detector lstm needs the extra" in refused.text) == (400, True)
    assert "the five that need no download" in researcher.get(reverse("detection:leaderboard", args=[round.pk])).text
    assert "hatan[neural]" in api.post("/api/v1/rounds/study/detect/", {"detectors": ["encoder"]}).text
    with pytest.raises(CommandError, match=r"pip install '\.\[neural\]'"):
        hatan("detect", "--train", "study", "--cross-validate", "--detector", "rnn")
    assert hatan_json("detect", "--train", "study", "--cross-validate", "--detector", "rules")["run"] == "rules"


def test_only_the_encoder_takes_a_model(round, api):
    with pytest.raises(CommandError, match="Only the detector encoder"):
        hatan("detect", "--train", "study", "--cross-validate", "--model", "some/model")
    assert api.post("/api/v1/rounds/study/detect/", {"model": "some/model"}).status_code == 400


@pytest.mark.parametrize("model", ["/no/such", "./gone", "~nobody-at-all/x", "https://huggingface.co/a/b", "x " * 200])
def test_a_model_that_is_no_folder_and_no_name_is_refused_at_once(round, researcher, model):
    given = {"action": "detect", "detectors": "encoder", "model": model}
    refused = researcher.post(reverse("detection:runs", args=[round.pk]), given)
    assert (refused.status_code, "There is no folder" in refused.text) == (400, True)


@pytest.fixture
def read(monkeypatch):
    """Has a spy stand in for any detector, and lists the dialogues that each fit read without votes and predicted."""
    fits = []

    class Spy(ReadsUnlabelled):
        def fit(self, cases, votes):
            fits.append(({case.dialogue for case in self.unlabelled}, set()))

        def predict(self, cases):
            fits[-1][1].update(case.dialogue for case in cases)
            return np.full((len(cases), 3), 1 / 3)

    monkeypatch.setattr("detection.training.new_detector", lambda name, model: Spy())
    return fits


def test_no_fold_reads_a_dialogue_that_it_predicts_or_a_copy_of_one(db, tmp_path, documents, read):
    others, copies = without_votes(dialogues(3, seed=9)), without_votes(documents, "copy")
    round = imported(tmp_path, "mixed", documents + others + copies)
    scripts = load_scripts(round.corpus.dialogues.all())
    cross_validate(round, "spy")
    assert len(read) == 5
    for unlabelled, predicted in read:
        assert {"quiet0", "quiet1", "quiet2"} <= {scripts[pk].source_id for pk in unlabelled}
        assert not {scripts[pk].fingerprint for pk in unlabelled} & {scripts[pk].fingerprint for pk in predicted}


def test_unlabelled_dialogues_are_never_those_that_may_be_scored(db, tmp_path, documents, read):
    extra = dialogues(3, seed=9)
    round = imported(tmp_path, "mixed", documents + without_votes(extra))
    test = imported(tmp_path, "test", extra[:2])
    Reference(test).predictions(detect(round, test.corpus, "spy"))
    detect(round, round.corpus, "spy")
    assert [unlabelled for unlabelled, _ in read] == [{round.corpus.dialogues.get(source_id="quiet2").pk}, set()]

    # A run on other dialogues under their ids can't be passed off as one on them.
    decoys, later = without_votes(dialogues(1, seed=4)), [extra[0] | {"dialogue-id": "quiet0"}]
    run = detect(round, imported(tmp_path, "decoys", [*decoys, documents[0]]).corpus, "spy")
    with pytest.raises(Refusal, match="trained on 1 of the 1"):
        Reference(imported(tmp_path, "later", later)).predictions(run)


@slow
def test_the_conversational_model_learns_replies_from_unlabelled_dialogues(round):
    from detection.detectors.neural import seeded

    detector = new_detector("lstm-embedding")
    detector.unlabelled = [
        case
        for n in range(300)
        for prompt, reply in (("ping", "pong"), ("tick", "tock"))
        for case in exchange(f"{prompt} {prompt} n{n}{prompt}", reply)
    ]
    with seeded():
        model = detector.new_reader(Reference(round).cases).eval()
    assert model.surprise([Exchange("ping ping", "pong")]) < model.surprise([Exchange("tick tick", "pong")]) / 2


@slow
@pytest.mark.parametrize("name", ["rnn", "lstm", "lstm-embedding"])
def test_a_recurrent_detector_remembers_earlier_turns(name):
    """The last reply is the same throughout, and is a breakdown only where the user was upset an exchange before."""

    def said(number):
        texts = [["fine", "upset"][number % 2], "oh", "so", "goodbye"]
        return cases_of(number, [Line(at, at % 2 == 1, text) for at, text in enumerate(texts)])

    cases, detector = [case for number in range(60) for case in said(number)], new_detector(name)
    detector.fit(cases, np.array(([[9, 1, 0]] * 3 + [[0, 1, 9]]) * 30))
    assert detector.predict([cases[1], cases[3]]).argmax(axis=1).tolist() == [0, 2]


@slow
def test_two_trainings_at_once_give_what_one_gives(round):
    reference = Reference(round)
    cases, votes = reference.cases, reference.votes

    def trained(name):
        (detector := new_detector(name)).fit(cases, votes)
        return detector.predict(cases).tolist()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(trained, ["rnn", "rnn"])) == [trained("rnn")] * 2


@slow
def test_cross_validation_encodes_each_turn_once_and_shows_progress(round, tiny_model, monkeypatch):
    from detection.detectors.pretrained import Encodings

    encoded, steps, encode = [], set(), Encodings._encode
    monkeypatch.setattr(Encodings, "_encode", lambda self, seen: encoded.extend(seen) or encode(self, seen))
    run = cross_validate(round, "encoder", model=str(tiny_model), progress=lambda step, *_: steps.add(step))
    assert 30 < len(encoded) == len(set(encoded))
    assert "Training encoder, fold 1 of 5. Encoding turns" in steps

    monkeypatch.setattr("detection.detectors.pretrained._MOST_REMEMBERED", 10)
    forgetful = cross_validate(round, "encoder", model=str(tiny_model))
    assert Reference(round).predictions(forgetful).probabilities == pytest.approx(
        Reference(round).predictions(run).probabilities, abs=0.02
    )
    assert str(tiny_model).encode() not in run["d00"].content


@slow
def test_a_chosen_model_names_its_run(round, tiny_model, api, researcher):
    api.post("/api/v1/rounds/study/detect/", {"detectors": ["rules", "encoder"], "model": str(tiny_model)})
    researcher.post(
        reverse("detection:runs", args=[round.pk]),
        {"action": "detect", "detectors": "encoder", "model": tiny_model, "use": f"corpus:{round.corpus_id}"},
    )
    run_jobs()
    assert {run.name: run.training for run in round.runs.all()} == {
        "rules": "cross-validated in 5 folds on study",
        "encoder (tiny)": "cross-validated in 5 folds on study, with tiny",
        "encoder (tiny) on study": "trained on study, with tiny",
    }


@slow
def test_a_folder_that_is_no_whole_model_is_refused_and_its_code_is_not_run(round, tiny_model, tmp_path):
    def refused(change, cause):
        folder = shutil.copytree(tiny_model, tmp_path / f"model{len(list(tmp_path.iterdir()))}")
        change(folder)
        with pytest.raises(CommandError, match=f"Can't use .* as the encoder's model.*{cause}"):
            hatan("detect", "--train", "study", "--cross-validate", "--detector", "encoder", "--model", folder)

    def configure(**changes):
        def change(folder):
            (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
            (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))

        return change

    refused(lambda folder: (folder / "model.safetensors").unlink(), "no file named")
    refused(lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "no tokenizer")
    refused(configure(num_hidden_layers=3), "no weights for")
    refused(configure(model_type="own", auto_map={"AutoConfig": "own.C", "AutoModel": "own.M"}), "custom code")
    assert not (tmp_path / "ran").exists()


@slow
def test_the_language_chooses_the_default_model():
    from detection.detectors.encoder import default_model

    assert default_model(exchange("Do you like tennis?", "I have never played it.")) == ENGLISH_MODEL
    assert default_model(exchange("テニスは好きですか？", "はい、Nintendo も好きです。")) == MULTILINGUAL_MODEL
    assert default_model(exchange("¿Te gusta el tenis?", "Nunca lo he jugado, no sé.")) == MULTILINGUAL_MODEL


@slow
def test_a_model_from_the_hub_knows_when_the_topic_is_kept():
    from core.progress import no_progress
    from detection.detectors.pretrained import COSINES, Encodings

    replies = ("I adore beagles and terriers.", "The invoice is due on Monday.")
    cases = [case for reply in replies for case in exchange("Do you like dogs?", reply)]
    kept, dropped = Encodings("sentence-transformers/all-MiniLM-L6-v2")(cases, no_progress)[:, -COSINES]
    assert kept > 0.4 > 0.2 > dropped


def test_each_recurrent_detector_beats_the_mean_on_one_fold_of_dbdc3(db, real_data):
    hatan("import", real_data / "DBDC3-dev.zip", "--name", "dev", "--only", "*revised/en/dev/*")
    reference = Reference(Round.objects.named("dev"))
    is_tested, cases = folds_of(reference.fingerprints, 5) == 0, np.array(reference.cases)
    shares = reference.truth(0).shares[is_tested]
    by_the_mean = jensen_shannon(np.tile(shares.mean(axis=0), (len(shares), 1)), shares).mean()
    for name in ("rnn", "lstm", "lstm-embedding"):
        (detector := new_detector(name)).fit(list(cases[~is_tested]), reference.votes[~is_tested])
        assert jensen_shannon(detector.predict(list(cases[is_tested])), shares).mean() < 0.75 * by_the_mean, name
