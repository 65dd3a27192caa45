import json
import re
from pathlib import Path

import httpx
import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.test import RequestFactory

from agreement.queries.reports import headlines
from annotation.models import Judgement, Round
from corpus.models import Corpus
from crowd.models import Worker
from model_annotators.models import ModelLabel
from model_annotators.queries import RoundTurns
from ops import processes
from ops.demo.votes import COMMENTS, VERSIONS, plausible_codes
from taxonomy.models import Version
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_round


@pytest.fixture
def demo(db, monkeypatch, settings):
    """Runs the command up to where it would serve."""
    settings.SITE_URL = "http://127.0.0.1:8000"
    monkeypatch.setattr(processes, "listen", lambda host, port: None)
    monkeypatch.setattr(processes, "serve", lambda listener: None)
    return lambda: hatan("demo")


def password_in(output):
    return re.search(r"Password +(\S+)", output)[1]


@pytest.mark.slow
def test_the_sample_is_a_simulated_history_with_reports_and_rounds_to_try(demo):
    demo()
    finished = Round.objects.filter(state="closed")
    assert set(finished.values_list("origin", flat=True)) == {"simulated"}
    assert set(Worker.objects.values_list("source", flat=True)) == {"simulated"}
    figures = headlines(finished)
    assert not any(figures[round.pk].is_stale for round in finished)
    kappa = {round.name: figures[round.pk].value for round in finished}
    assert kappa["bu-1"] < kappa["bu-2"] < kappa["bu-3"] > kappa["td-3"] + 0.1
    assert not Judgement.objects.filter(round__uses_flow=True, path="").exists()
    to_try = Round.objects.filter(state="open").values_list("version__taxonomy__name", "uses_flow", "posting__language")
    assert set(to_try) == {("breakdown", False, "en"), ("bu", True, "en"), ("breakdown", False, "ja")}


@pytest.mark.slow
def test_the_assistants_study_leads_from_notes_to_findings(demo):
    demo()
    groups = hatan_json("notes", "groups", "tabi-why")["groups"]
    categories = Version.objects.named("tabi").scheme.categories
    assert {it.name["en"] for it in categories} - {"Others"} == {it["name"] for it in groups} - {"Quibbles"}
    assert all(it.from_notes and it.examples for it in categories if not it.is_other)
    assert not Judgement.objects.exclude(comment="").exclude(comment__contains="simulated").exists()
    assert not ModelLabel.objects.exclude(reason__contains="simulated").exists()
    assert not Judgement.objects.filter(round__name="tabi-why", comment="").exclude(label="NB").exists()

    people = hatan_json("findings", "tabi-errors")
    corrected = hatan_json("findings", "tabi-errors", "--model", "simulated-judge")
    assert "The votes are simulated." in people["cautions"]
    clear = {it["code"]: it["difference"] > 0 for it in people["differences"] if it["is_clear"]}
    assert "PB+B" not in clear and (clear["1"], clear["5"]) == (True, False)  # tabi-2 misreports less, and refuses more
    for group in corrected["groups"]:
        assert group["dialogues"] == 400 and group["gains"]["PB+B"] > 1.5
        assert group["model_rates"]["PB+B"] < group["rates"]["PB+B"]["rate"]

    corpus = Round.objects.named("try-tabi").corpus
    assert corpus.is_markdown and not corpus.dialogues.exclude(context__contains="model-written").exists()


def test_saving_the_logs_makes_no_site_and_replaces_no_file(site):
    site.run("demo", "--save-logs", "logs.jsonl")
    assert not Path(site.env["HATAN_DATA_DIR"]).exists()
    records = [json.loads(line) for line in (site.folder / "logs.jsonl").read_text().splitlines()]
    asked = [[it["content"] for it in record["messages"] if it["role"] == "user"] for record in records]
    assert len(records) == 800 and asked[::2] == asked[1::2]
    (site.folder / "mine.jsonl").write_text("mine")
    assert "exists already" in site.run("demo", "--save-logs", "mine.jsonl", check=False).stderr
    assert (site.folder / "mine.jsonl").read_text() == "mine"


def test_every_fault_has_codes_that_its_versions_know(db):
    for name in VERSIONS:
        known = set(Version.objects.named(name).scheme.codes)
        assert {code for fault in COMMENTS for code in plausible_codes(fault, name)} <= known


@pytest.mark.slow
def test_a_second_run_keeps_the_data_and_gives_a_working_login(demo):
    demo()
    ApiWorker(make_round("mine")).finish()
    before = Judgement.objects.count(), Round.objects.count()
    output = demo()
    assert (Judgement.objects.count(), Round.objects.count()) == before
    assert "was given a new password" in output
    assert authenticate(RequestFactory().post("/"), username="demo", password=password_in(output)).is_superuser


def test_a_real_study_gets_no_sample_and_its_accounts_are_left_alone(demo):
    make_round("mine")
    User.objects.create_superuser("owner")
    output = demo()
    assert "the sample was not added" in output and "No account was added or changed" in output
    assert (Corpus.objects.count(), User.objects.count()) == (1, 1)


def test_a_real_study_without_accounts_is_told_of_the_new_one(demo):
    make_round("mine")
    assert "The admin account demo was added" in demo()


def test_a_public_site_is_refused(demo, settings):
    settings.SITE_URL = "https://hatan.example"
    with pytest.raises(CommandError, match="this machine only"):
        demo()
    assert not User.objects.exists()


def test_what_the_command_prints_works(site):
    site.serve(command="demo")
    with httpx.Client(base_url=site.url, follow_redirects=True, timeout=60) as browser:
        browser.get("/admin/login/")
        login = {"username": "demo", "password": password_in(site.log())}
        page = browser.post(
            "/admin/login/?next=/admin/", data=login | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        )
        assert "Simulated votes" in page.text
        assert "tabi-errors" in page.text.partition("bu-3")[0]
        assert "tell yet" in browser.get(re.search(r"Findings +(\S+)", site.log())[1]).text
        links = re.findall(rf"{site.url}/w/\S+", site.log())
        assert [browser.get(link).status_code for link in links] == [200] * 4


@pytest.mark.slow
def test_an_agents_examples_show_the_tools_result_and_stay_out_of_a_models_check(demo):
    demo()
    round = Round.objects.named("tabi-errors")
    examples = [it for category in round.version.scheme.categories for it in category.examples]
    speakers, texts = zip(*examples[0].said, strict=True)
    assert speakers[0] == "user" and texts[-2]["en"].startswith("Tool result: ")
    assert len(RoundTurns(round).examples) >= len(examples) == 18
