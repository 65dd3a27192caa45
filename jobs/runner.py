"""Runs one job, and keeps its row true while it does."""

import logging
import threading
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.urls import set_script_prefix
from django.utils import timezone

from core.errors import Refusal
from jobs.models import Job
from jobs.registry import function_named

logger = logging.getLogger(__name__)

BEAT_SECONDS = {Job.Queue.JOBS.value: 1.0, Job.Queue.CHATS.value: 6.0}
PRESUMED_DEAD_AFTER = timedelta(seconds=20)
MAX_ATTEMPTS = 3


class Superseded(Exception):
    """The job was presumed dead, and is now another worker's."""


def run(job_id: int) -> None:
    """Does nothing unless the job is queued and due, so a message may arrive twice."""
    now = timezone.now()
    due = Job.objects.filter(pk=job_id, state=Job.State.QUEUED, not_before__lte=now)
    if not due.update(state=Job.State.RUNNING, attempts=F("attempts") + 1, started_at=now, heartbeat_at=now):
        return
    job = Job.objects.get(pk=job_id)
    mine = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, started_at=now)
    set_script_prefix(settings.FORCE_SCRIPT_NAME or "/")  # for the links in its result. Each thread has its own.
    outcome: dict[str, Any]
    try:
        with _Heartbeat(mine, BEAT_SECONDS[job.queue]) as heartbeat:
            result = function_named(job.function)(heartbeat.progress, **job.params)
        outcome = {"state": Job.State.DONE, "result": result or {}, "error": ""}
    except Superseded:
        return
    except Refusal as refusal:
        outcome = {"state": Job.State.FAILED, "error": str(refusal)}
    except (OperationalError, InterfaceError) as outage:
        # Left running with no heartbeat, so that `recover` starts it again when the database is back.
        logger.warning("Job %s lost the database: %s", job_id, outage)
        with suppress(DatabaseError):
            mine.update(error=f"The database failed: {outage}")
        return
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        outcome = {"state": Job.State.FAILED, "error": f"{type(error).__name__}: {error}"}
    mine.update(finished_at=timezone.now(), **outcome)


def recover() -> None:
    """Queues again the jobs whose worker died. One that keeps killing its worker fails instead."""
    now = timezone.now()
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=now - PRESUMED_DEAD_AFTER)
    for job in silent.only("attempts", "error"):
        if job.attempts < MAX_ATTEMPTS:
            silent.filter(pk=job.pk).update(state=Job.State.QUEUED, sent_at=None)
        else:
            cause = job.error or f"Its worker stopped {job.attempts} times, perhaps for lack of memory."
            silent.filter(pk=job.pk).update(state=Job.State.FAILED, error=cause, finished_at=now)


class _Heartbeat:
    """Writes progress from its own thread and connection, so that a job can report from inside a snapshot."""

    def __init__(self, row: QuerySet[Job], every: float) -> None:
        self.row, self.every = row, every
        self.latest: dict[str, Any] = {}
        self.superseded = False
        self.stopped = threading.Event()

    def __enter__(self) -> "_Heartbeat":
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopped.set()

    def progress(self, step: str, done: int = 0, total: int = 0) -> None:
        if self.superseded:
            raise Superseded
        self.latest = {"step": step[:200], "done": done, "total": total}

    def _beat(self) -> None:
        while not self.stopped.wait(self.every):
            try:
                self.superseded = not self.row.update(heartbeat_at=timezone.now(), **self.latest)
            except DatabaseError as error:
                logger.warning("A job's heartbeat failed: %s", error)
            finally:
                connection.close()
