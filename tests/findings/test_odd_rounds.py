"""Tiny, ragged and one-sided rounds, through every slice and every file."""

import json
import random

import pytest

from corpus.models import Turn
from findings.analysis import findings_for
from findings.output.files import as_text, files_of
from findings.question import Question
from tests.agreement.rounds import voted_round
from tests.findings.rounds import faults_taxonomy
from tests.model_annotators.labelling import store_labels


def ragged_votes(rng, labels, turns):
    labels, gaps = rng.sample(labels, rng.randint(1, len(labels))), rng.choice([0, 0.5, 0.9])
    names = [rng.choice(["", "", "?"]) + f"a{n}" for n in range(rng.choice([1, 2, 12]))]
    return {name: [None if rng.random() < gaps else rng.choice(labels) for _ in range(turns)] for name in names}


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(8))
def test_every_figure_is_a_number_inside_its_interval(seed):
    rng, errors = random.Random(seed), ["ok", "wrong", "wrong+rude", "dull"]
    turns, each = rng.choice([2, 6, 24]), rng.choice([1, 2])
    votes = ragged_votes(rng, ["NB", "PB", "B"], turns)
    for labels in votes.values():
        labels[0] = "B"
    first = voted_round(votes, "first", turns=each, subsets=rng.choice([[""], ["a", ""], list("abcdefg")]))
    options = {"taxonomy": faults_taxonomy(), "turns": each}
    second = voted_round(ragged_votes(rng, errors, turns), "second", source=first, corpus=None, **options)
    alone = voted_round(ragged_votes(rng, errors, turns), "alone", corpus=first.corpus, **options)
    replies = Turn.objects.filter(speaker="system").values_list("pk", flat=True)
    store_labels(first, "judge", {turn: rng.choice(["NB", "B"]) for turn in replies})
    store_labels(second, "judge", {turn: rng.choice(errors) for turn in replies})

    questions = [Question(it, by=by) for it in (first, second, alone) for by in ("", "@before", "@position")]
    questions += [Question(first, model="judge"), Question(second, model="judge"), Question(second, against=first)]
    for question in questions:
        findings = findings_for(question)
        files = files_of(findings)
        written = {name: files.read(name).decode() for name in files.names}
        assert not any("nan" in text.lower().split() for text in [*written.values(), as_text(findings)])
        data = json.loads(written["findings.json"], parse_constant=pytest.fail)
        for rate in (it for group in data["groups"] for it in group["rates"].values()):
            assert 0 <= rate["interval"][0] <= rate["rate"] <= rate["interval"][1] <= 1
            assert rate["interval"][0] < rate["interval"][1]
        if findings.headline and not (question.model or question.against):
            for group in findings.groups:
                assert sum(group.causes.values()) == pytest.approx(group.rates[findings.headline.code].rate)
        for row in data["differences"]:
            assert -1 <= row["interval"][0] <= row["difference"] <= row["interval"][1] <= 1
