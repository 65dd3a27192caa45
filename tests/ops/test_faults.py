"""Real processes die while workers submit. Afterwards nothing is lost, and nothing has needed repair."""

import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest

from benchmarks.generated import write_dbdc
from core.db import on_postgres
from tests.ops.crowd import Crowd
from tests.ops.processes import job_workers, jobs_finish, kill_tree, kill_when, start_import
from tests.support.services import free_port, is_listening, wait_until

VOTES = "SELECT COUNT(*) FROM annotation_judgement WHERE comment = ''"


@pytest.fixture
def crowd(site):
    crowd = Crowd(site)
    yield crowd
    crowd.stop()


@pytest.fixture
def api(site):
    site.add_admin()
    token = site.json("token", "create", "tests", "--user", "admin")["token"]
    with httpx.Client(
        base_url=f"{site.url}/api/v1/", headers={"Authorization": f"Bearer {token}"}, timeout=120
    ) as http:
        yield http


def test_the_web_server_is_killed(site, crowd):
    server = site.serve()
    crowd.start()
    for _ in range(3):
        crowd.makes_progress()
        kill_tree(server)
        server = site.serve()
    crowd.makes_progress()
    assert crowd.failures
    crowd.assert_nothing_was_lost()


def test_no_process_outlives_a_killed_serve_command(site):
    server = site.serve()
    children = psutil.Process(server.pid).children(recursive=True)
    server.kill()

    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(is_running, children)), "the children to end")
    assert children and not is_listening(site.port)


def test_a_celery_worker_is_killed_in_an_import_and_then_in_its_report(site, crowd, api):
    site.serve_with_workers()
    crowd.start()
    [worker] = job_workers(site)
    worker.suspend()
    start_import(site, api, "votes")
    kill_when(worker, lambda: site.query(VOTES)[0][0] > 0)
    assert [round["name"] for round in api.get("rounds/").json()["results"]] == ["live"]

    [worker] = wait_until(lambda: [it for it in job_workers(site) if it != worker], "a new worker")
    kill_when(worker, lambda: site.query("SELECT 1 FROM jobs_job WHERE state = 'running' AND function = 'report'"))
    assert min(jobs_finish(site)[:2]) >= 2
    assert site.json("report", "votes")["judgements"] == 30_000
    crowd.assert_nothing_was_lost()


def test_two_web_servers_and_two_celery_workers_share_a_database(site, api):
    crowd, second_port = Crowd(site, dialogues=40, annotators=5, workers=12), free_port()
    site.serve_with_workers()
    site.serve(second_port)
    if "REDIS_URL" in site.env:
        site.start("worker")
    try:
        crowd.start([site.url, f"http://127.0.0.1:{second_port}"])
        for number in range(4):
            start_import(site, api, f"votes-{number}", dialogues=10)
        wait_until(lambda: api.get("rounds/live/").json()["state"] == "closed", "the round to fill")
    finally:
        crowd.stop()
    assert set(jobs_finish(site)) == {1}
    assert (len(crowd.acknowledged), crowd.failures) == (200, [])
    assert site.query(VOTES) == [(12_000,)]
    crowd.assert_nothing_was_lost()


def test_a_large_import_does_not_make_submits_fail(site, crowd, api):
    site.serve_with_workers()
    crowd.start().makes_progress()
    start_import(site, api, "votes", dialogues=1000)
    wait_until(lambda: site.query(VOTES)[0][0] > 0, "the import to start writing", 240)
    before = len(crowd.acknowledged)
    wait_until(lambda: site.query("SELECT 1 FROM annotation_round WHERE name = 'votes'"), "the import", 240)
    assert len(crowd.acknowledged) > before
    assert not crowd.failures
    crowd.assert_nothing_was_lost()


if on_postgres():

    def test_redis_stops_and_comes_back_empty(site, crowd, api, redis):
        site.serve_with_workers()
        start_import(site, api, "before", dialogues=5)
        jobs_finish(site)
        crowd.start()
        redis.stop()
        job = start_import(site, api, "during", dialogues=5)
        crowd.makes_progress()
        assert httpx.get(f"{site.url}/healthz").is_success
        assert api.get(f"jobs/{job}/").json()["state"] == "queued"
        redis.start()
        jobs_finish(site)
        assert not crowd.failures
        crowd.assert_nothing_was_lost()

    def test_postgres_crashes_in_an_import_and_restarts(site, crowd, api, postgres):
        site.serve_with_workers()
        crowd.start().makes_progress()
        start_import(site, api, "votes", dialogues=400)
        wait_until(lambda: site.query(VOTES)[0][0] > 0, "the import to start writing")
        postgres.stop()
        try:
            crowd.meets_a_failure()
            assert httpx.get(f"{site.url}/healthz").status_code == 503
        finally:
            postgres.start()
        crowd.makes_progress()
        jobs_finish(site)
        assert site.json("report", "votes")["judgements"] == 120_000
        assert set(crowd.failures) == {503}
        crowd.assert_nothing_was_lost()

else:

    @pytest.fixture
    def small_disk(site):
        folder = Path(site.env["HATAN_DATA_DIR"])
        folder.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], capture_output=True).returncode:
            pytest.skip("Mounting a small file system needs root")
        yield folder
        site.stop()
        subprocess.run(["umount", "--lazy", folder], check=True)

    def test_the_disk_fills_up(small_disk, site, crowd, api):
        site.serve()
        crowd.start().makes_progress()
        with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(4096)):
                pass
        crowd.meets_a_failure()
        with write_dbdc(site.folder / "refused.zip", 5, 30).open("rb") as file:
            refused = api.post("imports/", data={"name": "refused"}, files={"file": file})
        assert refused.status_code == 503 and "space" in refused.text
        (small_disk / "filler").unlink()
        crowd.makes_progress()
        start_import(site, api, "votes", dialogues=5)
        jobs_finish(site)
        assert set(crowd.failures) == {503}
        crowd.assert_nothing_was_lost()
        assert site.query("PRAGMA integrity_check") == [("ok",)]
