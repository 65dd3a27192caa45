"""Seeded simulations of how often intervals hold the true value, and how often equal systems are called different."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from findings.stats.answers import Answers
from findings.stats.corrected import corrected
from findings.stats.differences import differences, holm
from findings.stats.planning import spread_of
from findings.stats.stages import TwoStages
from tests.findings.simulation import Design, holds

pytestmark = pytest.mark.slow
ROUNDS = 400
ERROR = 2 * np.sqrt(0.95 * 0.05 / ROUNDS)  # of a share that is measured on so many
BROKEN = 1
DESIGNS = [
    Design(30, 1, 15),
    Design(30, 10, 60),
    Design(100, 3, 12),
    Design(100, 1, 15, strictness=0),
    Design(100, 3, 40, inequality=1.5),
    Design(100, 5, 40, overlap=0.2),
    Design(400, 1, 50),
    Design(60, 3, 30, turns=1, prompts=1),
]


def assert_covers(what, held, *, is_rare=False):
    print(f"{what}: {np.mean(held):.3f}")
    assert np.mean(held) >= 0.93 - ERROR
    assert is_rare or np.mean(held) <= 0.98 + ERROR / 2


@pytest.mark.parametrize("rate", [0.01, 0.1, 0.4, 0.7])
@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_rates_and_differences_are_covered(design, rate):
    random, rates = np.random.default_rng(1), [rate, rate, 1.2 * rate]
    estimates = []
    for _ in range(ROUNDS):
        answers, system, _ = design.draw(random, rates, paired=design.prompts > 0)
        estimates.append([answers.rates(system == index).of([BROKEN]) for index in range(3)])
    assert_covers("Rate", [holds(it.interval[:, 0], rate) for row in estimates for it in row[:2]], is_rare=rate < 0.1)
    unequal = differences([(worse, first) for first, _, worse in estimates])
    assert_covers("Difference", (unequal.low <= 0.2 * rate) & (unequal.high >= 0.2 * rate), is_rare=rate < 0.1)
    called_different = (differences([row[:2] for row in estimates]).p < 0.05).mean()
    print(f"Equal systems called different: {called_different:.3f}")
    assert called_different <= 0.06


def test_intervals_that_vary_only_dialogues_would_not_do():
    design, random, held = Design(100, 3, 12), np.random.default_rng(2), []
    for _ in range(100):
        answers, system, _ = design.draw(random, [0.4])
        held.append(holds(replace(answers, is_crowd=False).rates(system == 0).interval[:, BROKEN], 0.4))
    assert np.mean(held) < 0.75


def test_no_two_of_four_equal_systems_are_called_different_more_than_by_chance():
    design, random, any_clear = Design(50, 3, 30), np.random.default_rng(3), []
    for _ in range(ROUNDS):
        answers, system, _ = design.draw(random, [0.3] * 4)
        found = [answers.rates(system == index).of([BROKEN]) for index in range(4)]
        any_clear.append(holm(differences([(found[a], found[b]) for a in range(4) for b in range(a)]).p).min() < 0.05)
    print(f"Some two called different: {np.mean(any_clear):.3f}")
    assert np.mean(any_clear) <= 0.06


def test_equal_rounds_with_different_crowds_are_not_called_different():
    design, random, pairs = Design(100, 3, 15), np.random.default_rng(4), []
    for _ in range(ROUNDS):
        (old, system, _), (new, other, _) = design.draw(random, [0.3]), design.draw(random, [0.3])
        new = replace(new, annotator=new.annotator + design.pool, dialogue=new.dialogue + design.dialogues)
        pairs.append((old.rates(system == 0), new.rates(other == 0)))
    called_different = (differences(pairs).p[:, BROKEN] < 0.05).mean()
    print(f"Equal rounds called different: {called_different:.3f}")
    assert 0.01 <= called_different <= 0.06


def test_the_rate_after_a_breakdown_owes_nothing_to_strictness():
    design, random, rate = Design(100, 3, 30, strictness=0.5), np.random.default_rng(5), 0.3
    truth = design.both_broken(rate, 0.4**2) / rate  # two people's votes on two turns share only the dialogue's term
    held = []
    for _ in range(ROUNDS):
        answers, system, _ = design.draw(random, [rate])
        held.append(holds(answers.rates(system == 0, answers.before(BROKEN)).interval[:, BROKEN], truth))
    assert_covers("After a breakdown", held)


@pytest.mark.parametrize(
    ("design", "rate", "judged"),
    [
        (Design(100, 1, 30), 0.4, 1),
        (Design(100, 3, 20), 0.4, 1),
        (Design(50, 3, 30), 0.1, 1),
        (Design(200, 1, 30), 0.4, 0.1),
    ],
    ids=str,
)
def test_a_categorys_rate_over_all_turns_is_covered(design, rate, judged):
    """The columns are sound, broken, not categorised, a category that has 30% of the errors, and another."""
    random, share, rates, shares = np.random.default_rng(6), 0.3, [], []
    second = design._replace(panel=2)
    for _ in range(ROUNDS):
        first, system, _ = design.draw(random, [rate])
        first = replace(first, values=np.eye(5)[:2])
        is_target = first.shares[:, BROKEN] >= 0.5
        crowd = second.crowd(random)
        turn, annotator, _ = second.deal(random, crowd, first.dialogue)
        kept = is_target[turn] & (random.random(design.dialogues) < judged)[first.dialogue[turn]]
        turn, annotator = turn[kept], annotator[kept]
        leaning = random.normal(0, 0.5, design.dialogues)[first.dialogue[turn]] + crowd[0][annotator]
        leaning += random.normal(0, 0.7, len(is_target))[turn] + random.normal(0, 0.5, len(turn))
        answer = leaning / np.sqrt(0.99 + second.strictness**2) > ndtri(share)
        errors = replace(first, turn=turn, annotator=annotator + design.pool, answer=answer * 1, values=np.eye(5)[3:])
        stages = TwoStages(first, errors, is_target, broken=1, sound=0, remainder=2)
        rates.append(stages.rates(system == 0))
        shares.append(stages.shares(system == 0))
    on_targets = true_rate_on_targets(design, rate)
    assert_covers("Over all turns", [holds(it.interval[:, 3], share * on_targets) for it in rates])
    assert_covers(
        "Not categorised", [holds(it.interval[:, 2], round(rate - on_targets, 9)) for it in rates], is_rare=True
    )
    assert_covers("Among errors", [holds(it.interval[:, 3], share) for it in shares if it])


def true_rate_on_targets(design, rate):
    """The mean over turns of the PB+B share where that is at least half, by quadrature over how bad a turn is."""
    points, weights = np.polynomial.hermite_e.hermegauss(60)
    own = np.sqrt(0.4**2 + 0.6**2)
    chance = ndtr((ndtri(rate) * design.deviation + own * points) / np.sqrt(design.deviation**2 - own**2))
    by_panel = {1: chance, 3: chance**3 + 2 / 3 * 3 * chance**2 * (1 - chance)}
    return by_panel[design.panel] @ weights / weights.sum()


@pytest.mark.parametrize("rate", [0.02, 0.3])
@pytest.mark.parametrize("noise", [0.3, 100], ids=["a good model", "a useless one"])
def test_corrected_rates_and_differences_are_covered_for_a_crowd(rate, noise):
    design, random, estimates = Design(400, 2, 40, strictness=0.2, turns=4), np.random.default_rng(7), []
    for _ in range(ROUNDS):
        answers, system, badness = design.draw(random, [rate, 1.5 * rate])
        kept = (answers.dialogue % 8 == 0)[answers.turn]
        sample = replace(
            answers, turn=answers.turn[kept], annotator=answers.annotator[kept], answer=answers.answer[kept]
        )
        says_broken = badness + random.normal(0, noise, len(badness)) > -0.7
        model = Answers.one_each(np.flatnonzero(random.random(len(system)) > 0.05), np.eye(2)[says_broken * 1], sample)
        estimates.append([corrected(sample.rates(system == it), sample, model, system == it) for it in (1, 0)])
    assert_covers("Corrected", [holds(it.interval[:, BROKEN], rate) for _, it in estimates], is_rare=rate < 0.1)
    found = differences(estimates)
    assert_covers("Difference", (found.low[:, BROKEN] <= rate / 2) & (found.high[:, BROKEN] >= rate / 2), is_rare=True)
    gain = np.mean([it.gain[BROKEN] for _, it in estimates])
    print(f"Gain: {gain:.2f}")
    assert gain > 1.15 if noise < 1 else gain < 1.03


@pytest.mark.parametrize("panel", [1, 5])
def test_a_round_of_the_planned_size_has_about_the_planned_margin(panel):
    pilot, random, margins = Design(60, 5, 60, inequality=0.5), np.random.default_rng(8), []
    for _ in range(30):
        answers, system, _ = pilot.draw(random, [0.4])
        need = spread_of(answers, system == 0, BROKEN, answers.rates(system == 0)).need(0.03, panel)
        answers, system, badness = Design(need.dialogues, panel, panel).draw(random, [0.4])
        # Each worker has the planned load, which drawing them at random would not give.
        seat = answers.dialogue[answers.turn] * panel + np.arange(len(answers.turn)) % panel
        strictness = random.normal(0, pilot.strictness, need.workers)[seat % need.workers]
        mood = random.normal(0, 0.25, seat.max() + 1)[seat]
        broken = badness[answers.turn] + strictness + mood + random.normal(0, 0.7, len(seat)) > 0
        planned = replace(answers, annotator=seat % need.workers, answer=broken * 1).rates(system == 0)
        margins.append(np.diff(planned.interval[:, BROKEN])[0] / 2)
    print(f"Margin: {np.mean(margins):.4f}")
    assert np.mean(margins) == pytest.approx(0.03, rel=0.08)
