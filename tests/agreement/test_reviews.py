import pytest
from django.core.management import CommandError

from agreement.actions.reports import report_for
from agreement.queries.labels import settled_labels
from agreement.queries.reviews import target_at
from tests.agreement.rounds import from_counts, reported_round
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json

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
    assert api.get(url).json()["results"] == [made]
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
