import subprocess
import sys

import pytest

from core.errors import Refusal
from jobs import registry
from jobs.actions import enqueue
from tests.support.clients import api_client
from tests.support.site import ROOT
from tests.support.study import run_jobs


def test_the_root_lists_what_there_is(db):
    client = api_client("reader")
    root = client.get("/api/v1/").json()
    assert (root["user"], root["may_change"]) == ("api-reader", False)
    assert {"corpora", "taxonomies", "rounds", "jobs"} <= root["lists"].keys()
    assert all("results" in api_client().get(url).json() for url in root["lists"].values())


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"null", b'{"name": NaN}', b'{"name": "\\ud800"}', b"\xff", b"[" * 100_000, b" " * 3_000_000],
    ids=lambda body: repr(body[:20]),
)  # fmt: skip
def test_a_bad_body_gets_a_sentence(api, body):
    refused = api.post("/api/v1/rounds/", body, content_type="application/json")
    assert refused.status_code == 400 and refused.json()["detail"].strip()


def test_errors_are_json_whatever_was_asked_for(api):
    replies = [
        api.get("/api/v1/nothing/", HTTP_ACCEPT="text/html"),
        api.get("/api/v1/rounds/nothing/", HTTP_ACCEPT="text/csv"),
        api.put("/api/v1/rounds/"),
        api.post("/api/v1/rounds/", {"name": "pilot"}, format="multipart"),
    ]
    assert [(it.status_code, list(it.json())) for it in replies] == [(n, ["detail"]) for n in (404, 404, 405, 415)]


def test_a_missing_slash_keeps_the_method_and_the_query(api):
    moved = api.post("/api/v1/rounds?limit=1")
    assert (moved.status_code, moved["Location"]) == (308, "/api/v1/rounds/?limit=1")


@registry.job("fails")
def fails(progress):
    raise Refusal("The file is empty.")


def test_a_failed_job_says_why_and_can_be_retried(api):
    url = f"/api/v1/jobs/{enqueue('fails', 'Import', {}).pk}/"
    assert api.post(f"{url}retry/").status_code == 400
    run_jobs()
    [failed] = api.get("/api/v1/jobs/?state=failed").json()["results"]
    assert failed == api.get(url).json() and failed["error"] == "The file is empty."
    retried = api.post(f"{url}retry/")
    assert (retried.status_code, retried.json()["state"], retried.json()["error"]) == (202, "queued", "")


def test_commands_start_without_the_api(site):
    command = [sys.executable, "-X", "importtime", ROOT / "manage.py", "token", "list"]
    site.run("user", "list")  # migrates, which is not the usual start
    imported = subprocess.run(command, env=site.env, capture_output=True, text=True, check=True).stderr
    assert "access.actions" in imported
    assert "rest_framework.serializers" not in imported and "drf_spectacular.openapi" not in imported
