from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from agreement.actions.reports import report_for
from agreement.actions.reviews import Overtaken, review_label
from agreement.models import Review
from agreement.queries.labels import final_labels, settled_labels
from agreement.queries.reviews import target_at
from annotation.models import Target
from tests.agreement.rounds import from_counts, reported_round
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_round

pytestmark = pytest.mark.usefixtures("db")


@pytest.fixture
def round():
    return reported_round({"a": ["1", "2", "3", None], "b": ["1", "4", "3", None]}, taxonomy="bu")


def test_reviews_stand_beside_the_votes(round):
    before = report_for(round)
    hatan("review", "accept", "round", "d000", 2)
    hatan("review", "settle", "round", "d000", 4, "--label", "4")
    disputed = hatan_json(
        "review", "dispute", "round", "d001", 2, "--label", "9", "--note", "Too short", "--reviewer", "me"
    )
    assert (disputed["majority"], disputed["label"], disputed["note"]) == ("3", "9", "Too short")

    report = report_for(round, turns=True)
    assert (before["review"]["unsettled"], report["review"]["unsettled"]) == (1, 0)
    assert (report["review"]["disputed_share"], report["review"]["settled"]) == (0.5, 2)
    assert all(report[key] == before[key] for key in ("majority", "fleiss_kappa", "confusion", "computed_at"))
    assert [(turn["majority"], (turn["review"] or {}).get("label")) for turn in report["turns"]] == [
        ("1", ""), (None, "4"), ("3", "9"), (None, None),
    ]  # fmt: skip
    hatan("review", "withdraw", "round", "d001", 2)
    assert settled_labels(round) == {target_at(round, "d000", 4).pk: "4"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("accept", "d000", 4), "no majority label"),
        (("settle", "d000", 4), "Choose the label"),
        (("settle", "d000", 4, "--label", "99"), "not one of the labels"),
        (("settle", "d000", 4, "--label", "1+2"), "one label per answer"),
        (("accept", "d000", 2, "--label", "2"), "settle it"),
        (("dispute", "d000", 2, "--label", "1"), "the label that you dispute"),
        (("accept", "d001", 4), "no votes"),
        (("accept", "d000", 1), "not one of the turns"),
        (("accept", "d000", 10**30), "not one of the turns"),
    ],
)
def test_a_review_that_makes_no_sense_is_refused(round, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        hatan("review", arguments[0], "round", *arguments[1:])
    assert not round.reviews.exists()


def test_a_review_remembers_the_label_at_its_threshold():
    round = reported_round(from_counts([(5, 14, 11), (30, 0, 0)]))
    assert hatan_json("review", "dispute", "round", "d000", 2)["majority"] == "NB"
    assert [report_for(round, threshold)["review"]["changed_since"] for threshold in (0.5, 0)] == [0, 1]


def test_reviews_over_rest(round):
    api, url = api_client(), "/api/v1/rounds/round/reviews/"
    body = {"dialogue": "d000", "turn": 4, "verdict": "settled", "labels": ["2"]}
    assert api_client("reader").post(url, body, format="json").status_code == 403
    made = api.post(url, body, format="json").json()
    assert (made["label"], made["reviewer"]) == ("2", "api-researcher")
    assert made.pop("replaces") is None and api.get(url).json()["results"] == [made]
    assert api.delete(f"{url}{made['id']}/").status_code == 204
    assert not round.reviews.exists()


def test_the_page_keeps_a_refused_note_and_refuses_a_label_that_changed(round, researcher, reader):
    url = f"/admin/rounds/{round.pk}/report/labels/{target_at(round, 'd000', 2).pk}/"
    refused = researcher.post(url, {"verdict": "accepted", "seen": "2", "note": "Long <thought>"})
    assert "look at it again" in refused.text and "Long &lt;thought&gt;" in refused.text
    assert reader.post(url, {"verdict": "accepted", "seen": "1"}).status_code == 403
    assert "Accept" not in reader.get(url).text
    assert not round.reviews.exists()
    following = researcher.post(url, {"verdict": "accepted", "seen": "1"}).url
    assert f"/labels/{target_at(round, 'd000', 4).pk}/" in following
    assert round.reviews.get().reviewer == "researcher"


def history(target):
    return list(
        Review.history.filter(target=target).order_by("pk").values_list("reviewer", "verdict", "label", "state")
    )


@pytest.mark.parametrize("rule", ["half", "majority"])
def test_a_settled_label_is_final_and_chooses_the_next_rounds_turns(rule):
    round = reported_round(from_counts([(2, 0, 1), (1, 0, 2), (0, 0, 3), (3, 0, 0)]))
    before, earlier = report_for(round), make_round("earlier", taxonomy="bu", source=round, target_rule=rule)
    hatan("review", "settle", "round", "d000", 2, "--label", "B")
    hatan("review", "settle", "round", "d000", 4, "--label", "NB")
    hatan("review", "accept", "round", "d001", 2)
    later = make_round("later", taxonomy="bu", source=round, target_rule=rule)

    def turns(of):
        return set(Target.objects.filter(task__round=of).values_list("turn__dialogue__source_id", "turn__index"))

    assert (turns(earlier), turns(later)) == ({("d000", 4), ("d001", 2)}, {("d000", 2), ("d001", 2)})
    expected = [("B", "settled"), ("NB", "settled"), ("B", "majority"), ("NB", "majority")]
    report = report_for(round, turns=True)
    assert (
        list(final_labels(round).values()) == [(it["final"], it["final_source"]) for it in report["turns"]] == expected
    )
    assert (report["review"]["accepted"], report["review"]["disputed"]) == (1, 2)
    assert all(report[key] == before[key] for key in ("majority", "fleiss_kappa", "intervals", "confusion"))
    hatan("review", "withdraw", "round", "d000", 4)
    report = report_for(round)
    assert (report["breakdown_targets"], report["final"]) == (3, {"NB": 1, "PB": 0, "B": 3})


def test_no_verdict_is_overwritten(round):
    turn = ("round", "d000", 4)
    for _ in range(2):
        hatan("review", "settle", *turn, "--label", "2", "--reviewer", "ann", "--note", "Ungrammatical")
    assert "Before, ann had settled on 2" in hatan("review", "settle", *turn, "--label", "4", "--reviewer", "ben")
    hatan("review", "withdraw", *turn, "--reviewer", "cy")
    shown = hatan_json("review", "show", *turn)
    assert [(it["reviewer"], it["verdict"], it["note"], it["state"]) for it in shown["verdicts"]] == [
        ("ann", "settled", "Ungrammatical", "past"), ("ben", "settled", "", "past"), ("cy", "withdrawn", "", "past"),
    ]  # fmt: skip
    assert (shown["review"], shown["final"], shown["votes"]) == (None, None, {"2": 1, "4": 1})
    assert shown == api_client("reader").get("/api/v1/rounds/round/reviews/turn/?dialogue=d000&turn=4").json()
    assert "ben settled on 4 (past)" in hatan("review", "show", *turn)


def test_two_who_settle_at_once_are_both_told(round, researcher, api):
    target, report = target_at(round, "d000", 4), f"/admin/rounds/{round.pk}/report/"
    page, form = f"{report}labels/{target.pk}/", {"verdict": "settled", "label": "2", "seen": "", "after": "0"}
    researcher.post(page, form)
    body = {"dialogue": "d000", "turn": 4, "verdict": "settled", "labels": ["4"], "after": 0}
    second, _ = (api.post("/api/v1/rounds/round/reviews/", body, format="json") for _ in range(2))
    assert second.status_code == 409 and "researcher settled on 2 after you opened" in second.json()["detail"]
    assert history(target) == [("researcher", "settled", "2", "standing"), ("api-researcher", "settled", "4", "late")]
    queue = researcher.get(f"{report}queue/")
    assert "at the same time as you" in queue.text and len(queue.context["turns"]) == 1

    researcher.post(page, form | {"after": round.reviews.get().pk})
    queue = researcher.get(f"{report}queue/")
    assert "at the same time as you" not in queue.text and not queue.context["turns"]
    assert "Nothing was withdrawn" in researcher.post(page, form | {"verdict": "withdraw"}).text
    review_label(round, target, "settled", ["2"], reviewer="ann")
    assert "ann had just done the same" in researcher.post(page, form, follow=True).text


@pytest.mark.slow
@pytest.mark.parametrize("after", [0, None])
def test_racing_reviewers_lose_nothing(transactional_db, after):
    round, start = reported_round(from_counts([(1, 1, 1)] * 6)), Barrier(3)
    targets = list(Target.objects.all())

    def settle_all(label):
        told = 0
        try:
            for target in targets:
                start.wait(30)
                try:
                    told += bool(review_label(round, target, "settled", [label], reviewer=label, after=after).replaces)
                except Overtaken:
                    told += 1
            return told
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(settle_all, ["NB", "PB", "B"])) == 2 * len(targets)
    states = ["past", "past", "standing"] if after is None else ["standing", "late", "late"]
    assert [[row[-1] for row in history(target)] for target in targets] == [states] * len(targets)


@pytest.mark.slow
def test_a_review_from_the_first_release_starts_its_turns_history(transactional_db, round):
    target, released = target_at(round, "d000", 4), ("agreement", "0002_initial")
    old = MigrationExecutor(connection).migrate([released]).apps.get_model("agreement", "Review")
    old.objects.create(round_id=round.pk, target_id=target.pk, verdict="settled", label="2", reviewer="ann")
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    assert settled_labels(round) == {target.pk: "2"}
    hatan("review", "settle", "round", "d000", 4, "--label", "4", "--reviewer", "ben")
    assert history(target) == [("ann", "settled", "2", "past"), ("ben", "settled", "4", "standing")]
