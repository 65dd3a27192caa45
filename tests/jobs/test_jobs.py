from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from core.errors import Refusal
from jobs import registry, runner, tasks
from jobs.actions import enqueue
from jobs.models import Job
from tests.support.clients import api_client
from tests.support.services import free_port

pytestmark = pytest.mark.django_db
calls = []


@registry.job("add")
def add(progress, a, b):
    calls.append((a, b))
    progress("Adding", 1, 2)
    return {"message": f"It is {a + b}.", "url": "/admin/"}


@registry.job("fail")
def fail(progress, how):
    raise {
        "refusal": Refusal("Row 3 has <b>no</b> speaker."),
        "bug": KeyError("x"),
        "outage": OperationalError("gone"),
    }[how]


def ran(job):
    runner.run(job.pk)
    job.refresh_from_db()
    return job


def fall_silent(job, attempts=1):
    long_ago = timezone.now() - timedelta(minutes=1)
    Job.objects.filter(pk=job.pk).update(state="running", attempts=attempts, heartbeat_at=long_ago)
    runner.recover()
    job.refresh_from_db()


def test_a_job_runs_once_however_often_its_message_comes(researcher):
    calls.clear()
    job = enqueue("add", "Add", {"a": 1, "b": 2})
    assert "Waiting" in researcher.get(job.get_absolute_url()).text
    assert ran(ran(job)).state == "done"
    assert calls == [(1, 2)]
    assert "It is 3." in researcher.get(job.get_absolute_url()).text


def test_the_same_work_is_queued_once():
    job = enqueue("add", "Add", {"a": 1, "b": 2}, key="sum")
    assert enqueue("add", "Add", {"a": 1, "b": 2}, key="sum") == job
    assert enqueue("add", "Add", {"a": 1, "b": 3}, key="sum") != job
    ran(job)
    assert enqueue("add", "Add", {"a": 1, "b": 2}, key="sum") != job


def test_a_running_job_is_joined_only_on_request():
    job = enqueue("add", "Add", {"a": 1, "b": 2}, key="sum")
    Job.objects.update(state="running")
    assert enqueue("add", "Add", {"a": 1, "b": 2}, key="sum", join_running=True) == job
    assert enqueue("add", "Add", {"a": 1, "b": 2}, key="sum") != job


def test_a_delayed_job_waits():
    assert ran(enqueue("add", "Add", {"a": 1, "b": 2}, delay=600)).state == "queued"


def test_a_failed_job_shows_its_cause_and_can_be_retried(researcher, reader):
    job = ran(enqueue("fail", "Import", {"how": "refusal"}))
    assert "Row 3 has &lt;b&gt;no&lt;/b&gt; speaker." in reader.get(job.get_absolute_url()).text
    assert reader.post(f"/admin/jobs/{job.pk}/retry/").status_code == 403
    researcher.post(f"/admin/jobs/{job.pk}/retry/")
    job.refresh_from_db()
    assert (job.state, job.error) == ("queued", "")


def test_a_bug_fails_the_job_with_its_name():
    assert ran(enqueue("fail", "Import", {"how": "bug"})).error == "KeyError: 'x'"


def test_a_job_whose_worker_died_starts_again_but_not_forever():
    job = enqueue("add", "Add", {"a": 1, "b": 2})
    fall_silent(job)
    assert job.state == "queued"
    fall_silent(job, attempts=runner.MAX_ATTEMPTS)
    assert job.state == "failed" and "stopped 3 times" in job.error


def test_a_job_that_lost_the_database_starts_again():
    job = ran(enqueue("fail", "Import", {"how": "outage"}))
    fall_silent(job)
    assert (job.state, job.error) == ("queued", "The database failed: gone")


def test_the_sweep_sends_what_is_due_and_not_on_its_way(monkeypatch):
    sent = []
    monkeypatch.setattr(tasks, "send", sent.append)
    due = enqueue("add", "Add", {"a": 1, "b": 2})
    enqueue("add", "Later", {"a": 1, "b": 2}, delay=600)
    tasks.sweep()
    tasks.sweep()
    assert sent == [due]
    Job.objects.update(sent_at=timezone.now() - 2 * tasks.SEND_AGAIN_AFTER)
    tasks.sweep()
    assert sent == [due, due]


def test_a_job_is_kept_when_the_broker_is_down(site):
    site.env["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0"
    assert site.python("from jobs.actions import enqueue; print(enqueue('add', 'Print', {}).state)") == "queued\n"


def test_readers_see_no_job_that_calls_an_endpoint(researcher, reader, api):
    job = ran(enqueue("fail", "Test", {"how": "refusal"}, queue="chats"))
    for path in (f"/admin/jobs/{job.pk}/", f"/admin/jobs/{job.pk}/status/"):
        assert (researcher.get(path).status_code, reader.get(path).status_code) == (200, 404)
    path = f"/api/v1/jobs/{job.pk}/"
    assert (api.get(path).status_code, api_client(read_only=True).get(path).status_code) == (200, 404)
