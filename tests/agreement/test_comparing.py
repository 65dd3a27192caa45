"""Two rounds, and a taxonomy's history."""

from datetime import timedelta

import pytest
from django.core.management import CommandError

from annotation.models import Round
from corpus.models import Dialogue
from tests.agreement.rounds import random_votes, reported_round, voted_round
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_corpus, run_jobs

pytestmark = pytest.mark.usefixtures("db")


def bu_round(name, version="bu", codes="1 2 3 4 5", *, corpus=None, **votes):
    more = {"corpus": corpus} if corpus else {}
    return reported_round(random_votes(codes, turns=120, **votes), name, taxonomy=version, **more)


def changes(comparison):
    return {change["what"]: (change["text"], change["caution"]) for change in comparison["changes"]}


def test_a_real_gain_is_larger_than_chance_and_says_what_else_changed():
    first = bu_round("first", "bu@1", skill=0.4)
    bu_round("second", "bu@2", "1 2 3 13 13", corpus=first.corpus, skill=0.9, seed=1)
    comparison = hatan_json("compare", "first", "second")
    gain = comparison["after"]["fleiss_kappa"] - comparison["before"]["fleiss_kappa"]
    low, high = comparison["difference"]["intervals"]["fleiss_kappa"]
    assert 0 < low < comparison["difference"]["fleiss_kappa"] == gain < high
    assert comparison["verdict"].endswith("which is larger than chance.")
    assert (comparison["shared_dialogues"], comparison["annotators_resampled"]) == (60, False)
    found = changes(comparison)
    assert (found["Categories"], found["Workers"]) == (("17 → 13", True), ("The same 4", False))
    assert found["Share of Others"][1] and comparison["taxonomy_changes"]
    assert "paired on the 60" in hatan("compare", "first", "second")


def test_another_panel_is_resampled_and_a_small_difference_is_chance():
    bu_round("first")
    bu_round("second", annotators="cdefg", seed=1)
    comparison = hatan_json("compare", "first", "second")
    assert comparison["verdict"].endswith("no larger than chance.")
    assert (comparison["annotators_resampled"], changes(comparison)["Workers"][0]) == (True, "4 → 5, with 2 in both")


def test_pairing_narrows_the_interval_even_across_corpora():
    votes = random_votes("1 2 3", turns=120)
    reported_round(votes, "first", taxonomy="bu")
    revised = [theirs if at % 2 else own for at, (own, theirs) in enumerate(zip(votes["d"], votes["c"], strict=True))]
    reported_round(votes | {"d": revised}, "second", taxonomy="bu")
    comparison = hatan_json("compare", "first", "second")
    (low, high), (own_low, own_high) = (
        comparison[side]["intervals"]["fleiss_kappa"] for side in ("difference", "after")
    )
    assert comparison["shared_dialogues"] == 60
    assert high - low < 0.6 * (own_high - own_low)


def test_panels_of_two_are_said_to_be_too_small():
    bu_round("first", annotators="ab")
    bu_round("second", annotators="cd", seed=1)
    assert "holds for those two only" in hatan_json("compare", "first", "second")["method"]


def test_what_cannot_be_compared_says_why():
    bu_round("first")
    voted_round({}, "empty")
    voted_round({"a": ["NB", "B"], "b": ["NB", "B"]}, "tiny")
    assert "In empty: There are no answers." in hatan("compare", "first", "empty")
    tiny = hatan_json("compare", "first", "tiny")
    assert tiny["larger_than_chance"]["fleiss_kappa"] is None and "needs 5 dialogues" in tiny["verdict"]
    with pytest.raises(CommandError, match="two different rounds"):
        hatan("compare", "first", "first")


def test_the_page_of_either_round_goes_from_the_earlier_to_the_later(reader):
    first = bu_round("first", skill=0.4)
    second = bu_round("second", corpus=first.corpus, skill=0.9, seed=1)

    def verdicts():
        pages = (reader.get(f"/admin/rounds/{it.pk}/report/compare/") for it in (first, second))
        return {page.context["comparison"]["verdict"].partition(" by ")[0] for page in pages}

    assert verdicts() == {"From first to second, Fleiss' κ rose"}
    backwards = hatan_json("compare", "second", "first")
    assert backwards["verdict"].startswith("From second to first, Fleiss' κ fell by 0.")
    assert changes(backwards)["Order"] == ("second is the later round", True)

    Round.objects.filter(pk=first.pk).update(opened_at=second.opened_at + timedelta(days=1))
    assert verdicts() == {"From second to first, Fleiss' κ fell"}
    assert [it["round"] for it in hatan_json("history", "bu")["histories"][0]["rounds"]] == ["second", "first"]


def test_rounds_on_different_corpora_are_compared_only_on_request_and_with_a_caution(reader):
    first, elsewhere = bu_round("first", skill=0.4), make_corpus("elsewhere", 60)
    Dialogue.objects.filter(corpus=elsewhere, source_id="d000").update(source_id="other")
    second = bu_round("second", corpus=elsewhere, skill=0.9)
    bu_round("third", corpus=first.corpus)
    page = f"/admin/rounds/{second.pk}/report/compare/"
    assert "comparison" not in reader.get(page).context
    assert "on different corpora, which may explain" in reader.get(page, {"before": "first"}).text
    assert hatan_json("compare", "first", "second")["across_corpora"]
    _, across, within = (it["since_last"] for it in hatan_json("history", "bu")["histories"][0]["rounds"])
    assert "no verdict" in across["verdict"] and across["larger_than_chance"]["fleiss_kappa"] is None
    assert within["verdict"].startswith("From first to third")


def test_history_in_every_interface(reader, tmp_path):
    first = bu_round("first", "bu@1", skill=0.4)
    second = bu_round("second", "bu@2", corpus=first.corpus, skill=0.9, seed=1)
    voted_round(random_votes("U1 R1"), "other", taxonomy="td")
    api, url = api_client("reader"), "/api/v1/taxonomies/bu/history/"
    assert api.get(url, {"beside": "td"}).status_code == 202
    run_jobs()

    found = hatan_json("history", "bu", "td", "--save", tmp_path)
    assert found == api.get(url, {"beside": "td"}).json()
    bu, td = found["histories"]
    assert [round["round"] for round in bu["rounds"] + td["rounds"]] == ["first", "second", "other"]
    comparison = api.get("/api/v1/rounds/second/report/comparison/", {"before": "first"}).json()
    assert bu["rounds"][1]["since_last"]["verdict"] == comparison["verdict"]
    assert ">other<" in (tmp_path / "history.svg").read_text()
    assert comparison["verdict"] in hatan("history", "bu")

    page = f"/admin/taxonomies/{first.version.taxonomy_id}/history/"
    assert all(f">{name}<" in reader.get(page, {"beside": "td"}).text for name in ("first", "second", "other"))
    assert b"second,bu@2,4" in reader.get(page, {"file": "history.csv"}).content
    assert "larger than chance" in reader.get(f"/admin/rounds/{second.pk}/report/compare/").text
    assert api.get("/api/v1/taxonomies/none/history/").status_code == 404
    assert hatan_json("history", "integrated", "--save", tmp_path)["histories"][0]["rounds"] == []
