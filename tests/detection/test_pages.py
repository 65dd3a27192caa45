import io
import subprocess
import sys
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from annotation.actions.exclusions import exclude
from detection.models import Run
from detection.run_format import unpack
from tests.detection.study import dialogues, imported, run_files, study_zip, write_zip
from tests.model_annotators.labelling import store_labels
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_round, run_jobs, sign_in

PAGES = ("leaderboard", "comparison", "annotator_models", "runs")


def url(name, round, *more):
    return reverse(f"detection:{name}", args=[round.pk, *more])


def settled(client, address):
    """The page, once its job has run."""
    client.get(address)
    run_jobs()
    return client.get(address)


def test_one_click_puts_a_cross_validated_run_on_the_leaderboard(site, page, tmp_path):
    site.run("import", study_zip(tmp_path / "study.zip", dialogues()), "--name", "study")
    site.add_admin()
    site.serve_with_workers()
    sign_in(page, site.url)
    page.goto(f"{site.url}/admin/rounds/1/detectors/")
    page.get_by_role("button", name="Cross-validate the default detector").click()
    expect(page.get_by_role("region", name="Leaderboard")).to_contain_text("cross-validated in 5 folds on study")

    page.get_by_role("link", name="Add or manage runs").click()
    page.set_input_files("[name=file]", write_zip(tmp_path / "mine.zip", run_files(dialogues())))
    page.get_by_role("button", name="Upload and score").click()
    expect(page.get_by_role("region", name="Leaderboard").locator("tbody tr").first).to_contain_text("mine")
    page.get_by_role("link", name="Compare and combine").click()
    expect(page.get_by_role("region", name="Ensembles")).to_contain_text("chosen on the scored data")


def test_a_reader_sees_the_figures_and_changes_nothing(round, two_runs, reader):
    for name in PAGES:
        html = settled(reader, url(name, round)).text
        assert 'method="post"' not in html.partition('class="hatan"')[2]
    assert "0.0000" in reader.get(url("leaderboard", round)).text
    run = round.runs.first()
    assert len(zipfile.ZipFile(io.BytesIO(reader.get(url("download", round, run.pk)).content)).namelist()) == 12
    for address in (url("runs", round), url("annotator_models", round), url("delete", round, run.pk)):
        assert reader.post(address).status_code == 403


@pytest.mark.parametrize("name", PAGES)
def test_a_page_runs_no_query_per_run_or_model(round, two_runs, researcher, name):
    def queries():
        settled(researcher, url(name, round))
        with CaptureQueriesContext(connection) as captured:
            assert researcher.get(url(name, round)).status_code == 200
        return sum("auth_" not in query["sql"] for query in captured)

    with_two, archive = queries(), round.runs.first().read_archive()
    Run.objects.bulk_create(Run(round=round, name=f"r{n}", is_uploaded=True, archive=archive) for n in range(8))
    for number in range(3):
        store_labels(round, f"model {number}", {})
    assert queries() == with_two <= 15


def test_the_figures_follow_the_votes(round, two_runs, researcher):
    before = settled(researcher, url("leaderboard", round)).context["content"]["runs"][0]["jsd"]
    exclude(round.posting.participants.first(), "Too fast")
    assert "have changed since" in researcher.get(url("leaderboard", round)).text
    after = settled(researcher, url("leaderboard", round))
    assert "have changed since" not in after.text
    assert after.context["content"]["runs"][0]["jsd"] > before


def test_an_open_rounds_run_outlasts_new_votes_and_its_page_settles(researcher):
    round = make_round(dialogues=4)
    assert "has none yet" in researcher.get(url("leaderboard", round)).text
    worker = ApiWorker(round)
    for mark in ("NB", "B"):
        worker.submit(worker.take(), mark)
    hatan("detect", "--train", "round", "--cross-validate", "--detector", "rules")
    settled(researcher, url("leaderboard", round))
    worker.finish("PB")
    lagging = researcher.get(url("leaderboard", round))
    assert lagging.context["job"] is None
    assert "have changed since" in lagging.text
    board = hatan_json("runs", "leaderboard", "round")
    assert (board["dialogues"], len(board["runs"]), board["unscored"]) == (4, 1, [])


def test_training_elsewhere_and_predicting_a_corpus(round, documents, researcher, tmp_path):
    other, twin = imported(tmp_path, "other", dialogues(seed=3)), imported(tmp_path, "twin", documents)
    for use in (f"train:{other.pk}", f"train:{other.pk}", f"corpus:{other.corpus_id}", f"train:{twin.pk}"):
        asked = researcher.post(
            url("runs", round), {"action": "detect", "detectors": "rules", "use": use, "no_openings": "on"}
        )
        run_jobs()
    assert [run.name for run in round.runs.all()] == ["rules from other", "rules on other"]
    assert list(unpack(round.runs.last().read_archive())["d00"].labels) == [2, 4, 6, 8]
    assert "trained on 12 of the 12" in researcher.get(asked.url).text
    assert [run["name"] for run in settled(researcher, url("leaderboard", round)).context["content"]["runs"]] == [
        "rules from other"
    ]


def test_a_refused_upload_keeps_what_was_typed(round, two_runs, researcher, tmp_path):
    with (tmp_path / "perfect.zip").open("rb") as file:
        refused = researcher.post(url("runs", round), {"action": "upload", "file": file, "name": "perfect"})
    assert refused.status_code == 400
    assert "already has a run" in refused.text
    assert 'value="perfect"' in refused.text


@pytest.mark.parametrize("query", ["threshold=x", "threshold=nan", "threshold=1e999", "threshold=-1"])
def test_a_bad_threshold_is_refused(round, two_runs, researcher, query):
    assert researcher.get(f"{url('leaderboard', round)}?{query}").status_code == 400


@pytest.mark.slow
def test_annotator_models_are_trained_on_request(round, researcher):
    address = url("annotator_models", round) + "?threshold=0.4"
    assert "Train the models" in settled(researcher, address).text
    researcher.post(address)
    html = settled(researcher, address).text
    assert "The same 5 annotators" in html
    assert "Train the models" not in html


@pytest.mark.slow
def test_the_whole_story_over_rest(round, documents, tmp_path):
    api, base = api_client(), "/api/v1/rounds/study/"

    def finished(reply):
        assert reply.status_code == 202, reply.content
        run_jobs()
        return api.get(reply.json()["url"]).json()

    def upload(files):
        with write_zip(tmp_path / "my run.zip", files).open("rb") as file:
            return finished(api.post(f"{base}runs/", {"file": file}, format="multipart"))

    assert "no predictions for 1 of the 12" in upload(run_files(documents[1:]))["error"]
    assert upload(run_files(documents))["state"] == "done"
    made = finished(api.post(f"{base}detect/", {"detectors": ["rules"]}))
    listed = api.get(f"{base}runs/").json()["results"]
    assert {run["name"] for run in listed} == {"my run", "rules"}
    assert api.get(listed[0]["file"])["Content-Type"] == "application/zip"

    finished(api.get(f"{base}leaderboard/?threshold=0.5"))
    board = api.get(f"{base}leaderboard/?threshold=0.5").json()
    assert (board["threshold"], board["runs"][0]["name"], board["out_of_date"]) == (0.5, "my run", False)
    finished(api.get(f"{base}run-comparison/"))
    assert api.get(f"{base}run-comparison/").json()["figure"].startswith("<svg")
    assert api.get(f"{base}annotator-models/").status_code == 404
    finished(api.post(f"{base}annotator-models/", {}))
    assert api.get(f"{base}annotator-models/").json()["seats"] == 5

    assert api.post(f"{base}detect/", {"train": "study"}).status_code == 400
    one = f"{base}runs/{made['result']['runs'][0]}/"
    assert api_client(role="reader").delete(one).status_code == 403
    assert api.delete(one).status_code == 204
    assert api.get(one).status_code == 404


def test_the_platform_starts_without_the_learning_libraries(site, tmp_path):
    def imported_by(*command):
        result = subprocess.run(
            [sys.executable, "-X", "importtime", *command], env=site.env, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr[-2000:]
        return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}

    study, run = study_zip(tmp_path / "study.zip", dialogues()), write_zip(tmp_path / "r.zip", run_files(dialogues()))
    learning = {"sklearn", "scipy", "pycrfsuite", "torch", "transformers"}
    web = imported_by("-c", "from ops.web import WebServer; WebServer(0).load()")
    assert "detection.views" in web
    assert {"numpy.linalg", "scipy._lib"} <= web
    assert not web & (learning - {"scipy"} | {"scipy.stats", "scipy.optimize", "statsmodels", "pandas"})
    for command in (["import", study, "--name", "study"], ["score", "study", run], ["detect", "--help"]):
        assert not imported_by(*site.command(*command)[1:]) & learning
