"""Asking for background work."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from jobs.models import Job


def enqueue(
    name: str,
    title: str,
    params: dict[str, Any],
    *,
    key: str = "",
    join_running: bool = False,
    queue: str = Job.Queue.JOBS,
    delay: float = 0,
) -> Job:
    """Has a Celery worker run the job `name` once this transaction commits.

    A job that is still queued with the same `key` and `params` is returned instead of a new one. With
    `join_running`, so is one that has started, although it may have read its input before the caller's last change.
    """
    if key:
        states = [Job.State.QUEUED, Job.State.RUNNING] if join_running else [Job.State.QUEUED]
        for earlier in Job.objects.filter(key=key, state__in=states):
            if earlier.params == params:
                return earlier
    job = Job.objects.create(
        title=title[:300],
        function=name,
        params=params,
        key=key,
        queue=queue,
        not_before=timezone.now() + timedelta(seconds=delay),
    )
    _announce(job)
    return job


def retry(job: Job) -> None:
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
    if not failed.update(state=Job.State.QUEUED, attempts=0, error="", sent_at=None, finished_at=None):
        raise Refusal("Only a job that failed can be retried.")
    _announce(job)


def _announce(job: Job) -> None:
    # With no broker there is nobody to tell: the embedded workers watch the table.
    if settings.REDIS_URL:
        from jobs.tasks import send

        transaction.on_commit(lambda: send(job))
