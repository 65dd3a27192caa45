"""A model against people."""

import json
import zipfile

import numpy as np
import pytest
from scipy.stats import ttest_1samp
from sklearn.metrics import cohen_kappa_score, confusion_matrix, precision_score, recall_score
from statsmodels.stats.inter_rater import fleiss_kappa

from agreement.stats.ratings import ANONYMOUS, Ratings
from corpus.models import Turn
from model_annotators.actions.labels import reveal
from model_annotators.checks import Checker
from model_annotators.queries import is_unseen
from model_annotators.stats import matches
from model_annotators.stats.alt_test import alt_test
from tests.model_annotators.labelling import store_labels
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_round


def pairing_of(votes, model, categories=3, named=True):
    """`votes` is items × people."""
    items, people = votes.shape
    annotator = np.tile(np.arange(people), items) if named else np.full(votes.size, ANONYMOUS)
    members = np.eye(categories, dtype=bool)
    ratings = Ratings(np.repeat(np.arange(items), people), annotator, votes.ravel(), np.arange(items), members, people)
    return matches.Pairing.of(ratings, members[model])


def noisy(items=200, people=4):
    random = np.random.default_rng(0)
    truth = random.choice(3, items, p=[0.6, 0.3, 0.1])
    answers = np.where(
        random.random((items, people + 1)) < 0.6, truth[:, None], random.integers(3, size=(items, people + 1))
    )
    return answers[:, 1:], answers[:, 0]


def test_the_figures_are_those_of_every_pair_of_answers():
    votes, model = noisy()
    pairing, theirs, its = pairing_of(votes, model), votes.ravel(), np.repeat(model, 4)
    overall = matches.model_overall(pairing)
    assert overall.values == pytest.approx([np.mean(theirs == its), cohen_kappa_score(theirs, its)])
    assert overall.margins[0] == pytest.approx(1.96 * pairing.matches.std() / 200**0.5, rel=0.15)
    by_category = matches.model_by_category(pairing)
    assert by_category[:, 2] == pytest.approx(precision_score(theirs, its, average=None))
    assert by_category[:, 3] == pytest.approx(recall_score(theirs, its, average=None))
    assert by_category[:, 4] == pytest.approx([cohen_kappa_score(theirs == c, its == c) for c in range(3)])
    assert matches.confusion(pairing) == pytest.approx(confusion_matrix(theirs, its) / 4)

    one, other = np.concatenate([votes[:, [a, b]] for a in range(4) for b in range(4) if a != b]).T
    assert matches.person_overall(pairing.people).values[1] == pytest.approx(fleiss_kappa(pairing.people.counts))
    assert matches.person_by_category(pairing.people)[:, 2] == pytest.approx(precision_score(one, other, average=None))


def test_the_alt_test_is_a_t_test_on_each_person_left_out():
    votes, model = noisy()
    for person, p_value in enumerate(alt_test(pairing_of(votes, model), 0.1).p_values):
        others = np.delete(votes, person, axis=1)
        d = np.sign((others == votes[:, [person]]).sum(axis=1) - (others == model[:, None]).sum(axis=1))
        assert p_value == pytest.approx(ttest_1samp(d, 0.1, alternative="less").pvalue)
    unanimous = np.zeros((30, 3), int)
    assert [alt_test(pairing_of(unanimous, np.full(30, it)), 0.1).passed for it in (0, 1)] == [True, False]
    assert not len(alt_test(pairing_of(votes, model, named=False), 0.1).annotators)


@pytest.mark.parametrize("folder", ["framing", "mtbench"])
def test_the_published_alt_tests_are_matched(db, real_data, tmp_path, folder):
    zipfile.ZipFile(real_data / "model-labels.zip").extractall(tmp_path)
    cases = [it for it in json.loads((real_data / "reference.json").read_text())["alt_tests"] if it["folder"] == folder]
    hatan("taxonomy", "import", tmp_path / folder / "taxonomy.yaml", "--publish")
    hatan("import", tmp_path / folder / "people.csv", "--name", folder, "--taxonomy", folder)
    assert len(cases) == 6
    for case in cases:
        hatan("model", "import", folder, tmp_path / folder / f"{case['model']}.csv", "--name", case["model"])
        test = hatan_json("model", "check", folder, case["model"], "--epsilon", case["epsilon"])["alt_test"]
        for figure in ("winning_rate", "advantage_probability"):
            assert test[figure] == pytest.approx(case[figure], abs=1e-6), case
        assert test["passed"] == (case["winning_rate"] >= 0.5)


def labelled_round(label, dialogues=16, people=("ann", "bob", "cid")):
    round = make_round(dialogues=dialogues, annotators=3)
    for name in people:
        ApiWorker(round, name).finish(lambda turn: label(turn["index"]))
    return round


def model_of(round, name, label, **fields):
    turns = Turn.objects.filter(targets__task__round=round)
    return store_labels(round, name, {turn.pk: label(turn.index) for turn in turns}, **fields)


def half_broken(index):
    return "B" if index == 2 else "NB"


def verdict(round, annotator):
    return Checker(round, 0.1).check(annotator)["alt_test"]


def test_the_verdict_is_in_plain_words(db):
    round = labelled_round(half_broken)
    good = verdict(round, model_of(round, "good", half_broken))
    assert good["passed"] and good["can_tell"] and "good may replace an annotator" in good["verdict"]
    bad = verdict(round, model_of(round, "bad", lambda index: "PB"))
    assert bad["passed"] is False and "0 of the 3 annotators" in bad["verdict"]
    failing = model_of(round, "failing", lambda index: "B" if index == 2 else "")
    assert (
        verdict(round, failing)["passed"] is None and "has 16, so needs 14 more" in verdict(round, failing)["verdict"]
    )
    assert "It failed on 16 turns" in hatan("model", "check", "round", "failing")

    compared = hatan_json("model", "compare", "round")
    assert ([it["name"] for it in compared["models"]], compared["left_out"]) == (["good", "bad"], ["failing"])
    assert hatan_json("model", "compare", "round", "good", "failing")["turns"] == 16


def test_where_errors_are_rare_the_test_cannot_tell(db):
    round = labelled_round(lambda index: "NB")
    test = verdict(round, model_of(round, "lazy", lambda index: "NB"))
    assert test["passed"] and not test["can_tell"] and "so does always answering NB" in test["verdict"]


@pytest.mark.parametrize(("people", "words"), [((), "have not labelled"), (("ann",), "two people or more")])
def test_without_enough_people_it_says_what_is_needed(db, researcher, people, words):
    round = labelled_round(half_broken, 2, people)
    annotator = model_of(round, "m", half_broken)
    check = hatan_json("model", "check", "round", "m")
    assert words in check["alt_test"]["verdict"] and check["person"]["kappa"] is None
    assert words in researcher.get(annotator.get_absolute_url()).text
    assert researcher.get(f"/admin/rounds/{round.pk}/models/").status_code == 200


def test_examples_in_the_prompt_are_left_out(db):
    round = labelled_round(half_broken, 2)
    first = Turn.objects.filter(dialogue__source_id="d000")
    first.filter(index=1).update(text="I went hiking on Sunday.")
    first.filter(index=2).update(text="Nice! Where did you go?")
    check = Checker(round, 0.1).check(model_of(round, "m", lambda index: "PB"))
    assert (check["left_out"]["examples"], check["model"]["turns"], len(check["differences"])) == (1, 3, 3)


def test_revised_instructions_are_checked_on_turns_that_were_never_shown(db):
    round = labelled_round(half_broken)
    unseen = {it for it in round.corpus.dialogues.values_list("source_id", flat=True) if is_unseen(it)}
    first = model_of(round, "first", lambda index: "NB", is_imported=False)
    check = Checker(round, 0.1).check(first)
    assert check["model"]["turns"] == 32 and len(check["differences"]) == 16 - len(unseen) > 0
    assert not [it for it in check["differences"] if it["dialogue"] in unseen]
    assert next(iter(check["differences"]))["votes"] == {"B": 3}

    revised = model_of(round, "revised", half_broken, is_imported=False, instructions="Turn 2 is B.")
    reveal(first)
    checker = Checker(round, 0.1)
    check = checker.check(revised)
    assert check["model"]["turns"] == checker.compare()["turns"] == 2 * len(unseen) == 32 - check["seen_half"]["turns"]
    assert len(checker.check(first)["differences"]) == 16 and "flatter" not in str(check["cautions"])
    later = model_of(round, "later", half_broken, is_imported=False, instructions="Fitted to all.")
    assert "flatter" in str(checker.check(later)["cautions"])
