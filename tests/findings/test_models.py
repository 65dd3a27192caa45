"""Rates that are corrected with a model's labels."""

import pytest
from django.core.management import CommandError

from annotation.models import Round
from corpus.actions import split_corpus
from corpus.models import Turn
from tests.agreement.rounds import voted_round
from tests.findings.rounds import found, rates, targets
from tests.model_annotators.labelling import store_labels
from tests.support.commands import hatan
from tests.support.study import make_corpus

pytestmark = pytest.mark.django_db


def sampled(**options):
    """People judged 60 of 300 dialogues without a slip. Also every reply's true label: 30% are B."""
    corpus = make_corpus("logs", 300, 2)
    replies = Turn.objects.filter(index__in=(2, 4)).order_by("dialogue", "index").values_list("pk", flat=True)
    truth = {turn: "B" if n * 7 % 10 < 3 else "NB" for n, turn in enumerate(replies)}
    round = voted_round({"a": ["NB"] * 120}, corpus=corpus, selection={"sample": 60}, **options)
    for target in targets(round):
        target.judgements.update(label=truth[target.turn_id])
    return round, truth


def width(rate):
    return rate["interval"][1] - rate["interval"][0]


def test_a_good_model_narrows_the_interval_and_its_bias_is_taken_out():
    round, truth = sampled()
    store_labels(round, "judge", {turn: "B" if turn % 11 == 0 else label for turn, label in truth.items()})
    findings = found(round, "--model", "judge")
    (group,) = findings["groups"]
    assert [group[key] for key in ("dialogues", "turns", "judged_dialogues", "judged_turns")] == [300, 600, 60, 120]
    assert group["people_rates"] == found(round)["groups"][0]["rates"]
    assert group["model_rates"]["B"] > 0.35
    assert group["rates"]["B"]["interval"][0] < 0.3 < group["rates"]["B"]["interval"][1]
    assert width(group["rates"]["B"]) < 0.85 * width(group["people_rates"]["B"])
    assert f"as much as {(group['gains']['PB+B'] - 1) * 100:.0f}% more human labels" in findings["sentences"][-1]
    assert "People, judge, and both" in hatan("findings", round.name, "--model", "judge")


@pytest.mark.parametrize("says", [{"B": "NB", "NB": "B"}, {"B": "B", "NB": "B"}], ids=["hostile", "useless"])
def test_a_bad_model_changes_nothing(says):
    round, truth = sampled()
    store_labels(round, "judge", {turn: says[label] for turn, label in truth.items()})
    findings = found(round, "--model", "judge")
    assert findings["groups"][0]["rates"] == findings["groups"][0]["people_rates"]
    assert "adds nothing" in findings["sentences"][-1]


def test_turns_that_the_model_failed_on_stay_in_the_corpus():
    round, truth = sampled()
    store_labels(round, "judge", {turn: "" if label == "B" and turn % 3 else label for turn, label in truth.items()})
    findings = found(round, "--model", "judge")
    (group,) = findings["groups"]
    assert group["turns"] == 600
    assert group["model_rates"]["B"] < 0.2 < group["rates"]["B"]["interval"][0]
    assert "The model gave no label to" in findings["notes"][-1]


def test_what_would_give_a_wrong_correction_is_refused():
    round, truth = sampled()
    own = {target.turn_id for target in targets(round)}
    store_labels(round, "judge", truth)
    store_labels(round, "paused", truth, state="paused")
    store_labels(round, "sample", {turn: truth[turn] for turn in own})
    store_labels(round, "half", {turn: truth[turn] for turn in own | set(list(truth)[:300])})
    causes = {"paused": "has not finished", "sample": "only 0.0% of the 480", "half": "whole corpus", "nobody": "judge"}
    for name, cause in causes.items():
        with pytest.raises(CommandError, match=cause):
            found(round, "--model", name)
    with pytest.raises(CommandError, match="labels on both turns"):
        found(round, "--model", "judge", "--by", "@before")
    Round.objects.update(selection={"most_suspect": 60, "according_to": "judge"})
    with pytest.raises(CommandError, match="not chosen at random"):
        found(round, "--model", "judge")


def test_a_batch_of_unequal_systems_is_a_random_sample_only_within_each():
    corpus = make_corpus("logs", 80, 1, ("big", "big", "big", "small"))
    round = voted_round({"a": ["NB", "B"] * 20}, corpus=corpus, batch=split_corpus(corpus, 2)[0])
    store_labels(round, "judge", dict.fromkeys(Turn.objects.filter(index=2).values_list("pk", flat=True), "B"))
    assert [group["dialogues"] for group in found(round, "--model", "judge")["groups"]] == [60, 20]
    with pytest.raises(CommandError, match="only within a system"):
        found(round, "--model", "judge", "--by", "@all")


def test_an_error_round_is_corrected_through_both_stages():
    source, truth = sampled()
    round = voted_round({"x": ["U1"] * 120}, "why", taxonomy="td", source=source, corpus=None)
    store_labels(source, "judge", truth)
    store_labels(round, "judge", {turn: "U1" for turn, label in truth.items() if label == "B"})
    (group,) = found(round, "--model", "judge")["groups"]
    assert group["model_rates"]["U1"] == pytest.approx(0.3)
    assert rates(group)["U1"] == pytest.approx(0.3, abs=0.015)
    assert group["gains"]["U1"] > 2
