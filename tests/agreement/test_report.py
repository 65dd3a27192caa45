"""What the report says, on ordinary and on awkward data."""

import json

import pytest
from django.core.management import CommandError

from agreement.actions.reports import report_for
from agreement.queries.labels import breakdown_targets
from annotation.actions.rounds import close_round
from core.errors import Refusal
from corpus.models import Turn
from studio.actions import plan_round
from taxonomy.models import Version
from tests.agreement.rounds import flow_answer, from_counts, random_votes, voted_round
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_round

pytestmark = [pytest.mark.usefixtures("db"), pytest.mark.filterwarnings("error::RuntimeWarning")]
FIGURES = ("agreement_rate", "fleiss_kappa", "cohen_kappa", "krippendorff_alpha", "gwet_ac1")
NOT_FIGURES = {"first_votes", "main_categories", "majority", "review", "final", "final_source"}


def assert_nulls_have_reasons(part):
    if isinstance(part, list):
        for row in part:
            assert_nulls_have_reasons(row)
    elif isinstance(part, dict):
        for key, value in part.items():
            if key == "intervals":
                assert all(interval or part["undefined"][f"{name}_interval"] for name, interval in value.items())
            elif value is None and key not in NOT_FIGURES:
                assert part["undefined"][key], key
            else:
                assert_nulls_have_reasons(value)


AWKWARD = {
    "no answers": ({}, dict.fromkeys(FIGURES), "no answers"),
    "one annotator": ({"a": [0, 1, 2, 0]}, dict.fromkeys(FIGURES), "two annotators"),
    "no shared turn": ({"a": [0, None], "b": [None, 1]}, dict.fromkeys(FIGURES), "two annotators"),
    "one category": (
        {"a": [1] * 12, "b": [1] * 12},
        {"agreement_rate": 1, "fleiss_kappa": None, "cohen_kappa": None, "krippendorff_alpha": None},
        "same answer",
    ),
    "anonymous": (
        {"?1": [0, 1], "?2": [0, 1]},
        {"fleiss_kappa": 1, "cohen_kappa": None, "cohen_pairs": 0, "annotators": 0, "judgements": 4},
        "anonymous",
    ),
    "uneven": (
        {"a": [0, 1, 0, 1], "b": [0, 1, 1, None], "c": [1, None, None, None]},
        {"agreement_rate": 4 / 9, "fleiss_kappa": -13 / 77, "cohen_kappa": None, "items_compared": 3},
        "share 4 turns",
    ),
}


@pytest.mark.parametrize("taxonomy", ["breakdown", "td", "integrated"])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gives_the_figure_or_the_reason(researcher, case, taxonomy):
    votes, expected, reason = AWKWARD[case]
    codes = Version.objects.named(taxonomy).scheme.codes
    labels = {name: [None if at is None else codes[at] for at in row] for name, row in votes.items()}
    round = voted_round(labels, taxonomy=taxonomy)
    report = hatan_json("report", "round")
    assert {key: report[key] for key in expected} == pytest.approx(expected)
    assert reason in report["undefined"]["cohen_kappa"]
    assert len(report["confusion"]) == len(codes)
    assert_nulls_have_reasons(report)
    assert "undefined" in hatan("report", "round")
    for page in ("", "categories/", "flow/", "parts/", "labels/", "annotators/", "compare/", "files/entropy.svg"):
        assert researcher.get(f"/admin/rounds/{round.pk}/report/{page}").status_code == 200


def test_majority_labels_follow_the_threshold_and_targets_their_rule():
    round = voted_round(from_counts([(5, 14, 11), (12, 13, 5), (16, 6, 8), (0, 15, 15)]))
    report = hatan_json("report", "round")
    assert report["majority"] == {"NB": 3, "PB": 1, "B": 0}
    assert report["majority_without_threshold"] == {"NB": 1, "PB": 3, "B": 0}
    assert [turn["decided_by"] for turn in report["turns"]] == ["threshold", "threshold", "votes", "tie"]
    assert report["turns"][0]["votes"] == {"NB": 5, "PB": 14, "B": 11}
    assert hatan_json("report", "round", "--threshold", 0.45)["majority"] == {"NB": 2, "PB": 2, "B": 0}
    assert {votes: turns for votes, turns in enumerate(report["turns_by_b_votes"]) if turns} == {
        5: 1,
        8: 1,
        11: 1,
        15: 1,
    }
    assert {row["to"]: row["turns"] for row in report["turns_by_entropy"] if row["turns"]} == {1: 1, 1.5: 3}

    def chosen(rule):
        turns = Turn.objects.filter(pk__in=[turn for _, turn in breakdown_targets(round, rule)]).order_by("pk")
        return list(turns.values_list("dialogue__source_id", "index"))

    assert report["breakdown_targets"] == 3
    assert chosen("half") == [("d000", 2), ("d000", 4), ("d001", 4)]
    assert chosen("majority") == [("d001", 4)]
    with pytest.raises(Refusal, match="half, majority"):
        breakdown_targets(round, "most")


@pytest.mark.parametrize("threshold", ["nan", "-0.1", "1.01", "inf"])
def test_a_threshold_must_be_a_share(threshold):
    voted_round({})
    with pytest.raises(CommandError, match="from 0 to 1"):
        hatan("report", "round", f"--threshold={threshold}")


def figures(report):
    return pytest.approx({key: report[key] for key in FIGURES})


def of(report):
    return {key: report[key] for key in FIGURES}


def test_each_part_has_the_figures_of_a_round_of_its_own():
    votes = random_votes("U1 U2 R1 R2 C1 E4", turns=48)
    groups = {"a": "professionals", "b": "professionals", "c": "crowd", "d": "crowd"}
    report = report_for(voted_round(votes, taxonomy="td", groups=groups, subsets=("x", "y")))

    def alone(name, keep=lambda at: True, who="abcd", relabel=str):
        part = {it: [relabel(label) for at, label in enumerate(votes[it]) if keep(at)] for it in who}
        return report_for(voted_round(part, name, taxonomy="td"))

    assert of(report["positions"]["first_breakdown"]) == figures(alone("first", lambda at: at % 2 == 0))
    assert of(report["positions"]["after_an_error"]) == figures(alone("later", lambda at: at % 2 == 1))
    system = alone("y", lambda at: at // 2 % 2 == 1)
    assert of(report["systems"][1]) == figures(system)
    assert report["systems"][1]["counts"] == [row["count"] for row in system["categories"]]
    assert of(report["groups"]["within"][0]) == figures(alone("crowd", who="cd"))
    across = [alone(pair, who=pair) for pair in ("ac", "ad", "bc", "bd")]
    for key in ("cohen_kappa", "agreement_rate"):
        assert report["groups"]["between"][0][key] == pytest.approx(sum(it[key] for it in across) / 4)

    main = report["main_categories"]
    assert [row["code"] for row in main["categories"]] == ["U", "R", "C", "E"]
    coarse = alone("main", relabel=lambda label: label[0] + "1")
    assert (main["fleiss_kappa"], main["cohen_kappa"]) == pytest.approx((coarse["fleiss_kappa"], coarse["cohen_kappa"]))
    merged = alone("merged", relabel=lambda label: label[0].replace("C", "R") + "1")
    merge = next(row for row in main["merges"] if row["codes"] == ["R", "C"])
    assert merge["fleiss_kappa"] == pytest.approx(merged["fleiss_kappa"])
    assert [row["gain"] for row in report["merges"]] == sorted((row["gain"] for row in report["merges"]), reverse=True)
    assert report["others_share"] == sum(row.count("E4") for row in votes.values()) / 192
    assert report["categories"][2]["undefined"]["fleiss_kappa"].startswith("Nobody chose it")


def test_first_breakdowns_and_the_opening_turn_in_a_breakdown_round(tmp_path):
    rows = ["dialogue,turn,speaker,text,annotator,label"]
    for dialogue, labels in {
        "d1": ["NB NB", "NB NB", "B PB", "B B"],
        "d2": ["NB NB", "NB B", "NB NB", "NB NB"],
    }.items():
        for place, both in enumerate(labels):
            rows += [
                f"{dialogue},{2 * place},system,Hi,{who},{label}" for who, label in zip("ab", both.split(), strict=True)
            ]
            rows.append(f"{dialogue},{2 * place + 1},user,Hello,,")
    (tmp_path / "votes.csv").write_text("\n".join(rows))
    hatan("import", tmp_path / "votes.csv", "--name", "votes")
    positions = hatan_json("report", "votes")["positions"]
    assert {key: (part["items"], part["agreement_rate"]) for key, part in positions.items()} == {
        "first_breakdown": (2, 0),
        "after_an_error": (1, 1),
        "with_opening": (8, 0.75),
        "without_opening": (6, 4 / 6),
    }


def test_several_labels_per_answer():
    votes = {"a": ["5+10", "1"], "b": ["5+10", "2"], "c": ["5", None]}
    report = report_for(voted_round(votes, taxonomy="integrated"), turns=True)
    assert report["headline"] == "krippendorff_alpha"
    # Observed: 4 ordered pairs at 2/3, halved, and 2 at 1. Expected: 4 at 2/3 and 14 at 1, over n − 1 = 4.
    assert report["krippendorff_alpha"] == pytest.approx(1 - (4 / 3 + 2) / ((8 / 3 + 14) / 4))
    assert report["agreement_rate"] == pytest.approx(1 / 6)
    assert (report["confusion"][4][4], report["confusion"][4][9], report["confusion"][9][9]) == (2.5, 1.5, 0.5)
    assert [(turn["majority"], turn["decided_by"]) for turn in report["turns"]] == [
        ("5+10", "votes"),
        (None, "no_majority"),
    ]
    assert any("each distinct set" in note for note in report["notes"])


def test_the_question_where_annotators_part_is_the_step_to_take():
    scheme = Version.objects.named("bu").scheme
    votes = {"a": ["9", "9", "1", "4"], "b": ["10", "9", "1", "4"], "c": ["10", "13", "2", "4"]}
    paths = {name: [flow_answer(scheme, code) for code in codes] for name, codes in votes.items()}
    report = report_for(voted_round(paths, taxonomy="bu"))
    found = [(row["pairs"], row["parted"]) for row in report["questions"]]
    assert found == [(12, 2), (9, 0), (9, 0), (9, 0), (6, 0), (6, 0), (6, 0), (6, 0), (6, 4), (1, 0), (0, 0), (0, 0)]
    assert (
        next(step for step in report["next_steps"] if step["kind"] == "question")["question"] == scheme.questions[8].id
    )


def test_each_annotators_figures():
    timed = [
        {"label": label, "milliseconds": ms}
        for label, ms in zip(["NB", "B", "B", "NB"], [1000, 9000, 2000, None], strict=True)
    ]
    votes = {"a": timed, "b": ["NB", "B", "B", "NB"], "c": ["NB", "B", "B", "NB"], "d": ["B", "NB", "NB", "B"]}
    rows = {row["name"]: row for row in report_for(voted_round(votes))["by_annotator"]}
    assert (rows["a"]["judgements"], rows["a"]["median_seconds"], rows["a"]["counts"]) == (4, 2, [2, 0, 2])
    assert (rows["a"]["kappa_with_majority"], rows["d"]["kappa_with_majority"]) == (1, -1)


def test_a_round_that_stops_early_computes_agreement_on_the_first_votes():
    split = ["B", "NB"] * 6
    votes = {f"w{n}": [split[n], split[n], "B" if n < 6 else None, "B" if n < 6 else None] for n in range(12)}
    votes["w11"][:2] = ["B", "B"]
    report = report_for(voted_round(votes, stop_early=0.95))
    first = report_for(voted_round({name: votes[name] for name in list(votes)[:6]}, "first"))
    assert report["first_votes"] == 6
    assert of(report) == figures(first)
    assert report["confusion"] == first["confusion"]
    assert (report["judgements"], report["majority"]["B"], first["majority"]["B"]) == (36, 4, 2)
    assert any("first 6 votes" in note for note in report["notes"])


def test_a_dialogue_with_few_votes_does_not_cut_the_others_short():
    votes = {f"w{n}": ["NB" if n < 5 else "B", "B", "PB" if n < 2 else None, None, None, None] for n in range(8)}
    report = report_for(voted_round(votes, stop_early=0.95))
    assert (report["first_votes"], report["items_compared"], report["agreement_rate"]) == (5, 3, 1)


def test_a_report_says_how_far_an_open_round_is_and_ignores_surplus():
    round = make_round(annotators=3)
    for name in "ab":
        ApiWorker(round, name).finish("B")
    late = ApiWorker(round, "late")
    assignment = late.take()
    assert "still open: 6 of 9 places" in report_for(round)["notes"][0]
    close_round(round)
    late.submit(assignment, "NB")
    report = report_for(round)
    assert (report["judgements"], report["annotators"], report["agreement_rate"]) == (12, 2, 1)
    assert "closed but not full" in report["notes"][0]


def test_a_draft_round_has_a_report_too():
    source = voted_round(from_counts([(0, 1, 1), (2, 0, 0)]))
    report = report_for(plan_round("errors", Version.objects.named("td"), 2, source=source))
    assert (report["items"], report["judgements"]) == (1, 0)
    json.dumps(report, allow_nan=False)
