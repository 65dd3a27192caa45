"""Killing a site's processes, and watching its jobs."""

import json
import time
import zipfile
from contextlib import suppress

import psutil

from benchmarks.generated import write_dbdc
from tests.support.services import wait_until


def kill_tree(process):
    """kill -9, for a process that the test started and for all of its children."""
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


def job_workers(site):
    def find():
        with suppress(psutil.NoSuchProcess):  # one that has just been killed
            children = [child for process in site.processes for child in psutil.Process(process.pid).children()]
            return [child for child in children if child.cmdline()[-2:] == ["jobs.worker", "jobs"]]

    return wait_until(find, "the Celery worker")


def kill_when(worker, condition):
    """Lets a suspended worker run in short steps, so that it can't get past the moment unseen."""

    def step():
        worker.resume()
        time.sleep(0.02)
        worker.suspend()
        return condition()

    try:
        wait_until(step, "the middle of the job", 240)
    finally:
        worker.kill()


def start_import(site, api, name, dialogues=100):
    archive = write_dbdc(site.folder / f"{name}.zip", dialogues, annotators=60)
    with archive.open("rb") as file:
        return api.post("imports/", data={"name": name}, files={"file": file}).raise_for_status().json()["id"]


def jobs_finish(site):
    """Returns how often each job was started."""
    wait_until(lambda: not site.query("SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running')"), "the jobs", 240)
    jobs = site.query("SELECT state, error, attempts FROM jobs_job ORDER BY id")
    assert jobs and all(state == "done" for state, _, _ in jobs), jobs
    return [attempts for _, _, attempts in jobs]


def tables(backup):
    with zipfile.ZipFile(backup) as archive:
        return {
            name: [json.loads(line) for line in archive.read(name).splitlines()]
            for name in archive.namelist()
            if name.startswith("tables/")
        }
