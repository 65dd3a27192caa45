"""Models in the admin, by command and over REST, and their files."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse
from playwright.sync_api import expect

from corpus.models import Turn
from model_annotators.models import ModelAnnotator, ModelLabel
from tests.chat.standin import completion
from tests.model_annotators.judges import judge, run
from tests.model_annotators.labelling import store_labels
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_corpus, make_round, run_jobs, sign_in

pytestmark = pytest.mark.django_db


def imported(tmp_path, text, name="m", encoding="utf-8"):
    (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    hatan("model", "import", "round", tmp_path / "labels.csv", "--name", name)
    labels = ModelLabel.objects.filter(annotator__name=name).order_by("turn")
    return list(labels.values_list("turn__dialogue__source_id", "turn__index", "label", "reason", "failure"))


def test_a_table_is_read_as_a_spreadsheet_saves_it(tmp_path):
    make_round()
    text = "Dialogue ID;Turn;Label;Reason\r\nd000;2.0; x ;破綻です\r\nd000;4;;\r\nd001;0;nb;\r\nd000;2;B;破綻です\r\n"
    assert imported(tmp_path, text, encoding="utf-8-sig") == [
        ("d000", 2, "B", "破綻です", ""),
        ("d001", 0, "NB", "", ""),
    ]
    assert ModelAnnotator.objects.get().whole_corpus


def test_several_labels_come_in_one_cell_or_in_a_row_each(tmp_path):
    make_round(taxonomy="integrated")
    rows = imported(
        tmp_path, "dialogue,turn,label\nd000,2,10\nd000,4,5+10\nd000,2,5\nd001,2,\"['10', '5']\"\nd001,4,NaN"
    )
    assert [row[2] for row in rows] == ["5+10"] * 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dialogue,label\nd000,B", "no column turn"),
        ("dialogue,turn,label\nd000,2,B\nd999,2,B", "row 3: round corpus has no dialogue 'd999'"),
        ("dialogue,turn,label\nd000,1,B", "no turn 1"),
        ("dialogue,turn,label\nd000,2,Maybe", "'Maybe' is no answer"),
        ("dialogue,turn,label\nd000,2,B\nd000,2,NB", "B in an earlier row"),
        ("dialogue,turn,label,model\nd000,2,B,a\nd000,4,B,b", "more than one model"),
        ("dialogue,turn,label\nd000,2,", "holds no labels"),
    ],
)
def test_a_bad_table_is_refused_whole_with_its_cause(tmp_path, text, words):
    make_round()
    with pytest.raises(CommandError, match=words):
        imported(tmp_path, text)
    assert not ModelAnnotator.with_hidden.exists()


def test_an_export_is_marked_and_reads_back(endpoint, tmp_path):
    answer = {"label": "B", "reason": "=1+1"}
    run(make_round(dialogues=1), judge(endpoint, lambda text: answer if "Line 2" in text else "Maybe"), "first")
    hatan("model", "export", "round", "first", "--output", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text()
    assert "d000,2,B,,'=1+1,,first,model-labelled" in text
    assert imported(tmp_path, text) == [("d000", 2, "B", "=1+1", ""), ("d000", 4, "", "", "invalid")]


def test_a_release_has_the_labels_on_its_own_dialogues_and_the_prompt(endpoint, tmp_path):
    round = make_round(corpus=make_corpus(dialogues=1), annotators=1)
    ApiWorker(round).finish()
    make_corpus("more", dialogues=2).dialogues.filter(source_id="d001").update(corpus=round.corpus)
    assert run(round, judge(endpoint), whole_corpus=True).labelled == 4
    hatan("release", "round", "--output", tmp_path / "release")
    files = {path.name: path.read_bytes() for path in (tmp_path / "release/model-labels").iterdir()}
    assert files["m.csv"].count(b"model-labelled") == 2 and b"d001" not in files["m.csv"]
    about = json.loads(files["m.json"])
    assert about["model"] == "judge-1" and "Not a breakdown" in about["prompt"]
    assert endpoint.url.encode() not in b"".join(files.values())


def test_the_commands_run_a_model(endpoint):
    make_round()
    judge(endpoint)
    prices = ("--input-price", 1000, "--output-price", 5000)
    expected = hatan_json("model", "estimate", "round", "--system", "judge", *prices)
    assert expected["calls"] == 6 and "Not a breakdown" in expected["prompt"] and not endpoint.requests
    assert expected["cost"] == pytest.approx(expected["input_tokens"] / 1000 + expected["output_tokens"] / 200)
    command = ("model", "run", "round", "--system", "judge", "--name", "m")
    assert "reached its cap" in hatan(*command, "--max-calls", 2, *prices)
    done = hatan_json(*command)
    assert (done["status"], done["labelled"], done["cost"]) == ("done", 6, pytest.approx(0.9))
    assert done == hatan_json("model", "show", "round", "m") and "m  done  6 labels" in hatan("model", "list", "round")
    judge(endpoint, lambda text: (401, {}, {}))
    with pytest.raises(CommandError, match="refused the key"):
        hatan(*command[:-1], "other")
    hatan("model", "delete", "round", "m")
    with pytest.raises(CommandError, match="Choose from other"):
        hatan("model", "check", "round", "m")


def test_the_rest_api_runs_a_model(endpoint, api):
    ApiWorker(make_round(annotators=1)).finish("B")
    judge(endpoint, lambda text: (500, {}, {"error": "It fell over"}) if text == "Line 4 of chat 1" else "NB")
    at, plan, reader = "/api/v1/rounds/round/", {"name": "m", "system": "judge"}, api_client("reader")
    assert api.post(f"{at}model-estimate/", plan).json()["calls"] == 6
    assert [api.post(f"{at}models/", plan).json()["status"] for _ in range(2)] == ["running"] * 2
    api.post(f"{at}models/m/pause/")
    run_jobs()
    assert api.get(f"{at}models/m/").json()["status"] == "paused" and not endpoint.requests
    assert api.post(f"{at}models/", {"name": "m"}).status_code == 202
    upload = SimpleUploadedFile("labels.csv", b"dialogue,turn,label\nd000,2,B\n")
    api.post(f"{at}model-import/", {"file": upload, "name": "other"}, format="multipart")
    run_jobs()
    assert [it["labelled"] for it in reader.get(f"{at}models/").json()["results"]] == [5, 1]
    assert reader.get(f"{at}models/m/").json()["failures"]["error"] == 1
    api.post(f"{at}models/m/reveal/")
    assert len(reader.get(f"{at}models/m/check/?epsilon=0.2").json()["differences"]) == 5
    assert reader.get(f"{at}model-comparison/?model=m&model=other").json()["turns"] == 1
    assert b"fell over" not in reader.get(f"{at}models/m/labels/").getvalue()

    judge(endpoint)
    job = api.post(f"{at}model-trial/", plan | {"name": "new"}).json()
    run_jobs()
    assert api.get(job["url"]).json()["result"]["turns"][0]["label"] == "NB"
    assert api.delete(f"{at}models/m/").status_code == 204 and ModelLabel.objects.count() == 1


def test_only_researchers_see_why_a_run_failed(endpoint, researcher, reader, api):
    annotator = run(make_round(), judge(endpoint, lambda text: (400, {}, {"error": "It fell over"})))
    for url, may, may_not in (
        (annotator.get_absolute_url(), researcher, reader),
        (f"{annotator.get_absolute_url()}status/", researcher, reader),
        ("/api/v1/rounds/round/models/", api, api_client("reader")),
        ("/api/v1/rounds/round/models/m/", api, api_client("reader")),
    ):
        assert "fell over" in may.get(url).text and "fell over" not in may_not.get(url).text


def test_a_run_starts_only_from_its_own_estimate(endpoint, researcher):
    round, system = make_round(), judge(endpoint)
    page = reverse("model_annotators:new", args=[round.pk])
    form = {"system": system.pk, "name": "m", "concurrency": 2, "action": "start"}
    form["expected"] = str(researcher.get(page).context["estimate"])
    assert "The estimate has changed" in researcher.post(page, form | {"input_price": 5}).text
    assert not ModelAnnotator.objects.exists()
    assert researcher.post(page, form).url == ModelAnnotator.objects.get().get_absolute_url()
    assert "already" in researcher.post(page, form).text


def test_the_pages_take_no_more_queries_for_more_turns(researcher, django_assert_max_num_queries):
    round = make_round(dialogues=15, annotators=1)
    ApiWorker(round).finish("B")
    annotator = store_labels(round, "m", dict.fromkeys(Turn.objects.values_list("pk", flat=True), "NB"))
    for url in (annotator.get_absolute_url(), reverse("model_annotators:round", args=[round.pk])):
        with django_assert_max_num_queries(22):
            assert "A person against the others" in researcher.get(url).text
    assert "Precision" in researcher.get(f"{annotator.get_absolute_url()}?file=categories.tex").text


def test_from_a_trial_to_a_check_in_a_browser(endpoint, site, page):
    endpoint.reply = lambda request: (200, {}, completion('{"label": "B", "reason": "It <b>wanders</b> off."}'))
    rows = (f"d{n},0,user,Hi,,\nd{n},1,system,Reply {n},ann,NB\n" for n in range(24))
    (site.folder / "people.csv").write_text("dialogue,turn,speaker,text,annotator,label\n" + "".join(rows))
    site.run("import", "people.csv", "--name", "pilot")
    site.run("system", "add", "judge", "--url", endpoint.url, "--model", "m")
    site.add_admin()
    site.serve_with_workers()
    sign_in(page, site.url)
    page.get_by_role("link", name="pilot", exact=True).first.click()
    page.get_by_role("link", name="Models").click()
    page.get_by_role("link", name="Label with a model").click()
    page.get_by_label("Cap on calls").fill("10")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#trial blockquote")).to_have_text(["It <b>wanders</b> off."] * 5)
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="Resume").click()
    page.get_by_label("Cap on calls").fill("")
    page.get_by_role("button", name="Update the estimate").click()
    expect(page.get_by_text("Expect about 14 calls")).to_be_visible()
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_role("link", name="Label the whole corpus")).to_be_visible()
    expect(page.locator("#differences")).to_contain_text("It <b>wanders</b> off.")
    assert len(endpoint.requests) == 5 + 24
