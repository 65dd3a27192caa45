"""What the agreement report shares with findings: crowds, categories that mean no error, and very many groups."""

import pytest

from agreement.analysis.parts import MOST_GROUPS, MOST_SYSTEMS
from tests.agreement.rounds import random_votes, voted_round
from tests.findings.rounds import faults_taxonomy
from tests.support.commands import hatan_json

pytestmark = pytest.mark.django_db


def test_a_crowd_has_wider_intervals_than_a_fixed_panel_with_the_same_votes():
    votes = {
        f"w{n}": random_votes("NB PB B", annotators="a", turns=40, seed=n, skill=0.9 if n % 2 else 0.1)["a"]
        for n in range(10)
    }
    crowd = hatan_json("report", voted_round(votes, "crowd").name)
    panel = hatan_json("report", voted_round(votes, "panel", fixed_panel=True).name)
    assert (crowd["annotators_vary"], panel["annotators_vary"]) == (True, False)
    assert crowd["fleiss_kappa"] == panel["fleiss_kappa"]
    (low, high), (panel_low, panel_high) = (it["intervals"]["fleiss_kappa"] for it in (crowd, panel))
    assert high - low > 1.5 * (panel_high - panel_low)


def test_a_turn_without_an_error_is_neither_a_first_breakdown_nor_after_one():
    votes = {"a": ["ok", "rude", "ok", "wrong", "ok", "ok", "ok", "ok"]}
    votes["b"] = ["ok", "ok", "ok", "wrong+rude", "ok", "ok", "wrong", "ok"]
    round = voted_round(votes, turns=4, taxonomy=faults_taxonomy())
    positions = hatan_json("report", round.name)["positions"]
    assert (positions["first_breakdown"]["items"], positions["after_an_error"]["items"]) == (2, 1)


def test_only_the_largest_groups_are_compared():
    votes = {f"w{n:03}": ["NB", "B"] for n in range(300)} | {"busy": ["NB", "B", "B", "PB"]}
    groups = hatan_json("report", voted_round(votes, groups={name: name for name in votes}).name)["groups"]
    assert (len(groups["within"]), groups["left_out"]) == (MOST_GROUPS, 301 - MOST_GROUPS)
    assert "busy" in [row["name"] for row in groups["within"]]
    assert {row["agreement_rate"] for row in groups["between"]} == {1}


def test_only_the_largest_systems_are_measured():
    count = MOST_SYSTEMS + 5
    votes = random_votes("NB B", annotators="ab", turns=2 * (count + 1))
    report = hatan_json("report", voted_round(votes, subsets=[f"s{-n}" for n in range(count)]).name)
    assert (len(report["systems"]), report["systems_left_out"]) == (MOST_SYSTEMS, 5)
    assert {row["name"]: row["dialogues"] for row in report["systems"]}["s0"] == 2
