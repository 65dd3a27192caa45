import random

import pytest
from scipy.stats import betabinom

from annotation.actions.exclusions import exclude
from annotation.models import Round
from annotation.stopping_rule import UNIFORM, _stands, fit_prior, votes_needed
from core.errors import Refusal
from tests.support.study import ApiWorker, make_round


@pytest.mark.parametrize(("broken", "votes", "panel"), [(0, 5, 30), (4, 8, 30), (3, 7, 15), (20, 29, 30)])
def test_the_chance_that_a_decision_stands_is_beta_binomial(broken, votes, panel):
    ends_a_target = betabinom(panel - votes, 2.5 + broken, 1.5 + votes - broken).sf((panel + 1) // 2 - broken - 1)
    expected = ends_a_target if 2 * broken >= votes else 1 - ends_a_target
    assert _stands(broken, votes, panel, (2.5, 1.5)) == pytest.approx(expected)


def test_the_prior_recovers_the_beta_behind_simulated_votes():
    rng = random.Random(0)
    rates = [rng.betavariate(4, 2) for _ in range(5000)]
    tallies = [(sum(rng.random() < rate for _ in range(12)), 12) for rate in rates]
    assert fit_prior(tallies) == pytest.approx((4, 2), rel=0.1)
    assert fit_prior(tallies[:5]) == UNIFORM


def test_no_place_is_offered_that_asking_one_at_a_time_would_have_saved():
    rng = random.Random(1)
    for _ in range(100):
        rates, broken, votes, promised = [rng.random() for _ in range(10)], [0] * 10, 0, 0
        while more := votes_needed(broken, votes, 30, (2.0, 1.0), 0.95):
            promised = max(promised, votes + more)
            broken, votes = (
                [count + (rng.random() < rate) for count, rate in zip(broken, rates, strict=True)],
                votes + 1,
            )
        assert 5 <= promised == votes <= 30


def test_a_clear_dialogue_stops_at_five_workers_however_many_arrive(db):
    round = make_round(dialogues=1, annotators=30, stop_early=0.95)
    workers = [ApiWorker(round, f"w{n}") for n in range(12)]
    assert [worker.next()["state"] for worker in workers] == ["work"] * 5 + ["wait"] * 7
    for worker in workers:
        worker.finish("B")
    assert (round.tasks.get().counted, Round.objects.get().state) == (5, "closed")
    exclude(workers[0].participant, "too fast", reopen=True)
    assert workers[-1].next()["state"] == "work"


def test_a_split_dialogue_goes_on_to_the_full_panel(db):
    round = make_round(dialogues=1, annotators=11, stop_early=0.95)
    for n in range(14):
        ApiWorker(round, f"w{n}").finish("NB" if n % 2 else "PB")
    assert round.tasks.get().counted == 11


@pytest.mark.parametrize(
    "rules", [{"stop_early": 95}, {"stop_early": float("nan")}, {"stop_early": 0.9, "taxonomy": "bu"}]
)
def test_stopping_early_needs_a_confidence_and_a_breakdown_round(db, rules):
    with pytest.raises(Refusal, match=r"stop"):
        make_round(**rules)
    assert not Round.with_hidden.exists()
