"""The commands, the REST API and the pages."""

import io
import json
import time

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotation.actions.exclusions import exclude
from corpus.models import Corpus
from crowd.signals import workers_changed
from exchange import files, limits
from exchange.tasks import import_upload
from jobs.models import Job
from jobs.signals import housekeeping
from tests.exchange.files import TABLE, as_bytes, chat, csv_rows, json_lines, unzipped
from tests.support.clients import api_client
from tests.support.study import make_round, run_jobs


def hatan(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def upload(name="labels.csv", content=TABLE):
    return SimpleUploadedFile(name, as_bytes(content))


def finished(api, response):
    assert response.status_code == 202, response.content
    run_jobs()
    return api.get(response.json()["url"]).json()


def test_commands_from_a_file_to_a_release(desk, tmp_path):
    path, output = desk.save("x.csv", TABLE), tmp_path / "out.csv"
    assert hatan("import", path, "--name", "c", "--preview").startswith("This creates the corpus 'c' with 1 dialogue")
    assert not Corpus.objects.exists()
    assert json.loads(hatan("import", path, "--name", "c", "--json"))["judgements"] == 4
    assert (
        hatan("export", "c", "--format", "csv", "--output", output, "--threshold", "1") == f"Exported c to {output}.\n"
    )
    assert csv_rows(output.read_bytes())[1]["threshold"] == "1.0"
    assert "README.md" in json.loads(hatan("release", "c", "--output", tmp_path / "release", "--json"))["files"]


def test_a_corpus_is_exported_by_its_own_flag(desk, capfdbinary):
    desk.load("x.json", chat("a"))
    with pytest.raises(CommandError, match="use --corpus 'c'"):
        hatan("export", "c", "--format", "jsonl", "--output", "-")
    hatan("export", "--corpus", "c", "--format", "jsonl", "--output", "-")
    assert json_lines(capfdbinary.readouterr().out)[0]["turns"][1]["text"] == "Fine."


def test_commands_refuse_in_words(desk, tmp_path):
    desk.load("x.csv", TABLE)
    with pytest.raises(CommandError, match="There is no file or folder"):
        hatan("import", tmp_path / "missing.zip", "--name", "c")
    with pytest.raises(CommandError, match="threshold must be"):
        hatan("export", "c", "--format", "csv", "--output", tmp_path / "out.csv", "--threshold", "nan")


def test_rest_from_a_file_to_a_release(db):
    api, reader = api_client(), api_client("reader")
    job = finished(
        api, api.post("/api/v1/imports/", {"file": upload(), "name": "c", "preview": True}, format="multipart")
    )
    assert (job["result"]["judgements"], Corpus.objects.count()) == (4, 0)
    job = finished(api, api.post("/api/v1/imports/", {"file": upload(), "name": "c"}, format="multipart"))
    assert (job["state"], job["result"]["round"]) == ("done", "c")

    response = reader.get("/api/v1/rounds/c/export/?format=csv&threshold=0&include=surplus")
    assert response["Content-Disposition"] == 'attachment; filename="c.csv"'
    assert len(csv_rows(response.getvalue())) == 6
    assert "votes" not in json_lines(reader.get("/api/v1/corpora/c/export/").getvalue())[0]["turns"][1]

    assert reader.get("/api/v1/rounds/c/release/").status_code == 404
    assert finished(api, api.post("/api/v1/rounds/c/release/", {"license": "mit"}))["state"] == "done"
    assert b"license: mit" in unzipped(reader.get("/api/v1/rounds/c/release/").getvalue())["README.md"]


def test_rest_refusals(client, db, monkeypatch):
    api = api_client()
    make_round("open")

    def post(**body):
        return api.post("/api/v1/imports/", {"file": upload(), "name": "c"} | body, format="multipart")

    job = finished(api, post(file=upload("../my labels?.csv", TABLE.replace("PB", "Q"))))
    assert (job["state"], job["error"][:35]) == ("failed", "my labels_.csv, row 4: 'Q' is not a")
    assert [post(name="a/b").status_code, post(colour="red").status_code, post(taxonomy="nope").status_code] == [
        400
    ] * 3
    for query in ("format=xml", "threshold=2", "threshold=nan", "include=all"):
        assert api.get(f"/api/v1/rounds/open/export/?{query}").status_code == 400
    assert api.get("/api/v1/rounds/none/export/").status_code == 404
    assert "Close it first" in api.post("/api/v1/rounds/open/release/", {}).json()["detail"]
    assert client.get("/api/v1/rounds/open/export/").status_code == 401
    assert api_client(read_only=True).post("/api/v1/imports/", {}, format="multipart").status_code == 403
    assert api.post("/api/v1/imports/", {}, CONTENT_LENGTH=str(10**10)).status_code == 413
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
    assert "The upload is over" in post().json()["detail"]


def test_an_import_job_that_is_started_again_ends_right(db):
    stored = files.keep_upload(upload())
    first, second = (import_upload(lambda *step: None, stored, {"name": "c"}) for _ in range(2))
    assert (first["judgements"], second["judgements"], second["url"]) == (4, 0, first["url"])


def test_old_uploads_are_deleted(db, monkeypatch):
    fresh = files.keep_upload(upload())
    with monkeypatch.context() as long_ago:
        then = time.time() - 3 * 24 * 3600
        long_ago.setattr(time, "time", lambda: then)
        old = files.keep_upload(upload())
    housekeeping.send(None)
    assert (default_storage.exists(fresh), default_storage.exists(old)) == (True, False)


def test_only_what_was_previewed_is_imported(researcher):
    preview = researcher.post(reverse("exchange:import"), {"file": upload(), "name": "c"}).url
    run_jobs()
    assert "This creates the corpus" in researcher.get(preview).text
    assert researcher.post(preview, {"name": "other", "import": ""}).url.startswith(reverse("exchange:import"))
    refused = researcher.post(preview, {"name": "a/b", "sheet": "kept", "import": ""})
    assert (refused.status_code, 'value="kept"' in refused.text) == (400, True)
    run_jobs()
    assert not Corpus.objects.exists()
    assert researcher.post(preview, {"name": "c", "import": ""}).url == Job.objects.first().get_absolute_url()
    run_jobs()
    assert Corpus.objects.get().name == "c"
    assert 'value="c"' in researcher.get(reverse("exchange:import"), {"corpus": Corpus.objects.get().pk}).text


def test_readers_download_but_change_nothing(desk, reader):
    round = desk.load("x.csv", TABLE).round
    page = reverse("exchange:export", args=[round.pk])
    assert "Make a release" not in reader.get(page).text
    assert len(csv_rows(reader.get(page, {"format": "csv", "threshold": ""}).getvalue())) == 6
    assert reader.get(page, {"format": "csv", "threshold": "7"}).status_code == 400
    corpus_page = reverse("exchange:export_corpus", args=[round.corpus_id])
    assert corpus_page in reader.get(reverse("studio:corpus", args=[round.corpus_id])).text
    assert page in reader.get(corpus_page).text
    assert list(unzipped(reader.get(corpus_page, {"format": "dbdc"}).getvalue())) == ["007.log.json"]
    assert (reader.post(page).status_code, reader.get(reverse("exchange:import")).status_code) == (403, 403)


def test_a_release_from_before_an_exclusion_is_not_served(desk):
    round, api = desk.load("x.csv", TABLE).round, api_client()
    finished(api, api.post("/api/v1/rounds/c/release/", {}))
    exclude(round.posting.participants.first(), "Guessed")
    assert "until the round's votes change" in api.get("/api/v1/rounds/c/release/").json()["detail"]


def test_erasing_a_worker_deletes_the_stored_release(desk, researcher, django_capture_on_commit_callbacks):
    round = desk.load("x.csv", TABLE).round
    researcher.post(reverse("exchange:export", args=[round.pk]))
    run_jobs()
    download = reverse("exchange:release", args=[round.pk])
    assert "SHA256SUMS" in unzipped(researcher.get(download).getvalue())
    with django_capture_on_commit_callbacks(execute=True):
        workers_changed.send(None, posting_ids=[round.posting_id], erased=True)
    assert researcher.get(download).status_code == 404


def test_a_map_by_command_and_over_rest(desk, api):
    log = {"n": 7, "traj": chat()["messages"]}
    path = desk.save("x.json", log)
    assert (
        json.loads(hatan("import", path, "--name", "c", "--map", "messages=traj", "--map", "id=n", "--json"))["turns"]
        == 2
    )

    def post(**body):
        return finished(
            api, api.post("/api/v1/imports/", {"file": upload("x.json", log), "name": "c"} | body, format="multipart")
        )

    assert post(map=[""], sheet="")["error"].endswith("Try messages=traj (option map).")
    assert post(map=["messages=traj", "id=n"])["result"]["dialogues_known"] == 1


def test_the_preview_takes_a_suggestion_and_other_roles(researcher):
    def send(url, **body):
        url = researcher.post(url, {"name": "c"} | body).url
        run_jobs()
        return url, researcher.get(url)

    table = "ticket no,Party,Body,Gold\n7,user,Is it raining?,\n7,bot,I like trains.,B\n"
    url, page = send(reverse("exchange:import"), file=upload("x.csv", table))
    assert ("Try id=ticket no, role=Party, content=Body" in page.text, "--map" in page.text) == (True, False)
    url, page = send(url, suggestion="")
    assert [field.role for field in page.context["fields"]] == ["id", "role", "content", "field"]
    entries = "\n".join(page.context["form"]["map"].initial)
    url, page = send(url, map=entries, role=["id", "role", "content", "labels"], **{"import": ""})
    assert (page.context["found"]["judgements"], Corpus.objects.count()) == (1, 0)
