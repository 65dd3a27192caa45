"""The estimates against statsmodels and against their definitions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint
from statsmodels.stats.sandwich_covariance import cov_cluster

from findings import slices
from findings.stats.answers import NO_TURN, Answers
from findings.stats.differences import differences, holm
from findings.stats.estimates import wilson
from findings.stats.planning import spread_of
from tests.findings.simulation import Design

quickly = settings(max_examples=40, derandomize=True, deadline=None)


def independent(broken, count, first=0):
    """One anonymous vote on each of `count` dialogues of one turn."""
    turns = np.arange(count)
    answers = Answers(
        turns, np.full(count, -1), (turns < broken) * 1, np.eye(2), first + turns, np.full(count, NO_TURN)
    )
    return answers.rates(np.ones(count))


@quickly
@given(st.integers(1, 500), st.floats(0, 1))
def test_wilsons_interval_is_that_of_statsmodels(size, share):
    count = round(size * share)
    found = wilson(np.array(count / size), np.array(size), stats.norm.ppf(0.975))
    assert found == pytest.approx(proportion_confint(count, size, method="wilson"), abs=1e-9)


@quickly
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
@pytest.mark.slow
def test_holms_method_is_that_of_statsmodels(p):
    assert holm(np.array([p]))[0] == pytest.approx(multipletests(p, method="holm")[1])


def test_the_clustered_variances_are_those_of_statsmodels():
    answers, system, _ = Design(40, 3, 12).draw(np.random.default_rng(0), [0.3])
    found, dialogue = answers.rates(system == 0), answers.dialogue[answers.turn]
    fit = OLS(answers.answer * 1.0, np.ones(len(answers.turn))).fit()

    def clustered(groups):
        return cov_cluster(fit, np.unique(groups, return_inverse=True)[1], use_correction=False)[0, 0]

    assert found.value[1] == pytest.approx(fit.params[0])
    assert found.dialogues.variance[1] == pytest.approx(clustered(dialogue))
    assert found.sheets.variance[1] == pytest.approx(clustered(dialogue * 100 + answers.annotator))
    without = [answers.answer[answers.annotator != it].mean() for it in np.unique(answers.annotator)]
    assert found.annotators.variance[1] == pytest.approx(((without - fit.params[0]) ** 2).sum())


def test_a_large_unpaired_difference_is_newcombes():
    found = differences([(independent(300, 2000), independent(360, 3000, first=2000))])
    expected = confint_proportions_2indep(300, 2000, 360, 3000, method="newcomb")
    assert [found.low[0, 1], found.high[0, 1]] == pytest.approx(expected, abs=1e-4)


@quickly
@given(st.integers(0, 40), st.integers(0, 40))
def test_p_is_below_the_level_just_where_the_interval_leaves_out_zero(one, other):
    found = differences([(independent(one, 40), independent(other, 40, first=40))])
    assert (found.p[0, 1] < 0.05) == (not found.low[0, 1] <= 0 <= found.high[0, 1])
    assert -1 <= found.low[0, 1] < found.high[0, 1] <= 1


def test_systems_that_never_part_on_their_prompts_still_have_an_interval():
    found = differences([(independent(20, 40), independent(20, 40))])
    assert (found.p == 1).all()
    assert 0.01 < found.high[0, 1] < 0.06


def test_an_absent_category_has_an_interval_and_one_dialogue_tells_nothing():
    assert independent(0, 100).interval[:, 1] == pytest.approx([0, 0.038], abs=0.001)
    answers, system, _ = Design(1, 3, 3).draw(np.random.default_rng(0), [0.5])
    assert answers.rates(system == 0).interval[:, 1] == pytest.approx([0, 1], abs=1e-3)


def test_one_worker_of_a_crowd_tells_nothing_of_the_others():
    answers, system, _ = Design(50, 1, 1).draw(np.random.default_rng(0), [0.5])
    assert answers.rates(system == 0).interval[:, 1] == pytest.approx([0, 1], abs=1e-3)
    assert np.diff(replace(answers, is_crowd=False).rates(system == 0).interval[:, 1]) < 0.2


def test_a_plan_is_the_same_where_workers_covered_only_parts_of_dialogues():
    random = np.random.default_rng(0)
    whole, system, _ = Design(200, 10, 300, inequality=0).draw(random, [0.4])
    kept = random.random(len(whole.turn)) < 0.3
    parts = replace(whole, turn=whole.turn[kept], annotator=whole.annotator[kept], answer=whole.answer[kept])
    needs = [spread_of(it, system == 0, 1, it.rates(system == 0)).need(0.03, 1).dialogues for it in (whole, parts)]
    assert needs[1] == pytest.approx(needs[0], rel=0.1)


def test_a_plan_promises_no_narrower_interval_than_independent_votes_give():
    answers, system, _ = Design(30, 1, 1, inequality=0).draw(np.random.default_rng(0), [0.4])
    # Every dialogue has nearly the same rate, as may happen in a small pilot.
    even = replace(answers, answer=answers.turn % 2, is_crowd=False)
    pilot = even.rates(system == 0)
    half = np.diff(pilot.interval[:, 1])[0] / 4
    spread = spread_of(even, system == 0, 1, pilot)
    assert spread.need(half, 1).dialogues == pytest.approx(4 * 30, rel=0.1)
    assert spread.need(half, 1, pilot, 1).dialogues == pytest.approx(3 * 30, rel=0.1)


def groups_of(values):
    found = slices.by_value([it if isinstance(it, list) else [it] for it in values], np.ones(len(values)), ranges=True)
    return {name: np.flatnonzero(members).tolist() for name, members in found.items()}


def test_values_are_grouped_in_their_own_order():
    assert list(groups_of(["10", "9", "", "9"]).items()) == [("9", [1, 3]), ("10", [0]), ("(none)", [2])]
    assert groups_of([["b", "A"], [], "b"]) == {"A": [0], "b": [0, 2], "(none)": [1]}


def test_many_numbers_make_ranges_and_many_times_make_periods():
    assert list(groups_of([str(n) for n in range(50)])) == ["0 to 9", "10 to 19", "20 to 29", "30 to 39", "40 to 49"]
    times = [f"2026-{month:02}-{day:02}T10:00" for month in (1, 2) for day in range(1, 20)]
    assert list(groups_of(times)) == ["2026-01", "2026-02"]
    assert list(groups_of(times[:2])) == ["2026-01-01", "2026-01-02"]


def test_the_rarest_of_very_many_values_make_one_group():
    groups = groups_of(["z", "z", *(f"user {n}" for n in range(1000))])
    assert (len(groups), groups["z"], len(groups["(978 other values)"])) == (slices.MOST_GROUPS, [0, 1], 978)


def test_a_greeting_is_no_shared_prompt():
    assert slices.shared_prompts(["Hi", "Hi", "q", "Hi", "q", "r"], "aaabbb") == ["", "", "q", "", "q", ""]
    assert not any(slices.shared_prompts([*"abcdefghij", *"aklmnopqrs"], "x" * 10 + "y" * 10))
