"""Seeded simulations of how often an interval holds the true value."""

import numpy as np
import pytest

from agreement.stats.coefficients import FIGURES, FLEISS, Coefficients
from agreement.stats.intervals import margins, margins_across_panels
from agreement.stats.ratings import Ratings
from tests.agreement.simulation import Design, Measured, others
from tests.findings.simulation import Design as Crowd

pytestmark = pytest.mark.slow
ROUNDS = 400  # which measures a coverage of 95% to within about 2 points


def assert_covers(errors, half_widths, at_most=0.985):
    coverage = (np.abs(errors) <= half_widths).mean(axis=0)
    print("Coverage of", *FIGURES, coverage.round(3))
    assert coverage.min() >= 0.915
    assert coverage.max() <= at_most


@pytest.mark.parametrize(
    "design",
    [Design(20, 3, 2, 2), Design(20, 13, 4, 4), Design(80, 5, 10, 10), Design(20, 3, 10, 60), Design(50, 3, 3, 30)],
    ids=str,
)
def test_intervals_cover_about_95_percent(design):
    random = np.random.default_rng(1)
    skills = design.draw_skills(random)
    rounds = [Measured(design.rate(random, design.draw_dialogues(random), skills)) for _ in range(ROUNDS)]
    figures = np.array([it.figures for it in rounds])
    truth = Measured(design.rate(random, design.draw_dialogues(random, 8000), skills)).figures
    if design.pool > design.panel:
        # A crowd's pairs share few turns, and the mean of their κ depends on how few.
        truth[-1] = figures[:, -1].mean()
    assert_covers(figures - truth, [margins(it.dialogues) for it in rounds])


@pytest.mark.parametrize("paired", [True, False], ids=["same dialogues", "other dialogues"])
@pytest.mark.parametrize("design", [Design(20, 5, 2, 2), Design(40, 3, 5, 5)], ids=str)
def test_a_difference_under_one_panel_is_covered(design, paired):
    random = np.random.default_rng(2)
    before = design.draw_skills(random)
    after, many = before * 0.8, design.draw_dialogues(random, 20_000)
    truth = Measured(design.rate(random, many, after)).figures - Measured(design.rate(random, many, before)).figures
    errors, half_widths = [], []
    for _ in range(ROUNDS):
        old, new, dialogues = two_rounds(design, random, before, after, paired)
        errors.append(new.figures - old.figures - truth)
        half_widths.append(margins(dialogues))
    assert_covers(errors, half_widths)


@pytest.mark.parametrize(
    ("design", "paired"),
    [
        (Design(40, 5, 3, 3), True),
        (Design(20, 5, 4, 4), False),
        (Design(80, 3, 10, 10), True),
        (Design(30, 3, 5, 40), False),
    ],
    ids=str,
)
def test_a_difference_between_panels_is_covered(design, paired):
    random = np.random.default_rng(3)
    errors, half_widths, by_dialogues_alone = [], [], []
    for _ in range(ROUNDS):
        old, new, dialogues = two_rounds(design, random, design.draw_skills(random), design.draw_skills(random), paired)
        (old_panel, old_noise), (new_panel, new_noise) = old.annotators(), new.annotators()
        errors.append(new.figures - old.figures)
        half_widths.append(margins_across_panels(dialogues, new_panel.minus(others(old_panel)), old_noise + new_noise))
        by_dialogues_alone.append(margins(dialogues))
    assert_covers(errors, half_widths, at_most=0.995)
    if paired:
        assert (np.abs(errors) <= by_dialogues_alone).mean() < 0.8


def two_rounds(design, random, old_skills, new_skills, paired):
    dialogues = design.draw_dialogues(random)
    old = Measured(design.rate(random, dialogues, old_skills))
    new = Measured(design.rate(random, dialogues if paired else design.draw_dialogues(random), new_skills))
    return old, new, new.dialogues.minus(old.dialogues if paired else others(old.dialogues))


def test_a_large_round_gets_the_interval_of_a_plain_bootstrap_and_always_the_same():
    design, random = Design(400, 3, 5, 5), np.random.default_rng(4)
    ratings = design.rate(random, design.draw_dialogues(random), design.draw_skills(random))
    coefficients = Coefficients(ratings, ordered=True)
    resampled = coefficients.of(random.multinomial(400, np.full(400, 1 / 400), 4000) @ coefficients.by_dialogue)
    low, high = np.quantile(resampled, [0.025, 0.975], axis=0)
    found = margins(Measured(ratings).dialogues)
    assert found[:-1] == pytest.approx((high - low) / 2, rel=0.08)
    assert (found == margins(Measured(ratings).dialogues)).all()


@pytest.mark.parametrize("crowd", [Crowd(30, 10, 60), Crowd(100, 3, 12), Crowd(100, 10, 60, strictness=0.6)], ids=str)
def test_a_crowds_kappa_is_covered_where_workers_differ_in_strictness(crowd):
    random, rate = np.random.default_rng(5), 0.3
    truth = crowd.kappa(rate)
    held, by_dialogues_alone = [], []
    for _ in range(ROUNDS):
        answers = crowd.draw(random, [rate])[0]
        workers, annotator = np.unique(answers.annotator, return_inverse=True)
        members = np.eye(2, dtype=bool)
        found = Measured(Ratings(answers.turn, annotator, answers.answer, answers.dialogue, members, len(workers)))
        error = abs(found.figures[FIGURES.index(FLEISS)] - truth)
        held.append(error <= margins_across_panels(found.dialogues, *found.annotators())[FIGURES.index(FLEISS)])
        by_dialogues_alone.append(error <= margins(found.dialogues)[FIGURES.index(FLEISS)])
    print(f"Coverage of κ: {np.mean(held):.3f}, and by dialogues alone {np.mean(by_dialogues_alone):.3f}")
    assert 0.93 <= np.mean(held) <= 0.98
    assert crowd.dialogues < 100 or np.mean(by_dialogues_alone) < 0.91
