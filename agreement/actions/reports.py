"""Computes and stores reports: at once for a command, and in a job for a web request, which never waits."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.db.models import Q
from django.utils import timezone

from agreement.models import Report
from agreement.queries.labels import DEFAULT_THRESHOLD, check_threshold
from agreement.queries.reports import bases, stored_reports
from agreement.viewer import OUTSIDER, Viewer
from agreement.wording import Json
from annotation.models import Round
from core.db import snapshot
from core.progress import Progress, no_progress
from jobs.actions import enqueue
from jobs.models import Job

if TYPE_CHECKING:
    from agreement.report import Reading

# How long a failed job stands before a new one is tried, and how often an open round that nobody looks at is computed.
PAUSE = timedelta(minutes=5)
LARGE_COLUMNS = ("details", "annotators", "arrays")
RECENT_SECONDS = 60


def fresh_report(round: Round, progress: Progress = no_progress) -> Report:
    """Computes it unless the stored one is fresh. Not for web requests."""
    stored = stored_reports([round], *LARGE_COLUMNS)[round.pk]
    if stored.report and stored.is_fresh:
        return stored.report
    return compute_report(round, progress)


def compute_report(round: Round, progress: Progress = no_progress) -> Report:
    from agreement.analysis.whole import analyse, read_material

    progress("Reading the votes", 0, 4)
    with snapshot():
        content: dict[str, Any] = {"computed_at": timezone.now(), "basis": bases([round.pk])[round.pk]}
        round.refresh_from_db(fields=["state", "annotators", "stop_early"])
        material = read_material(round)
    analysis = analyse(round, material, progress)
    content |= analysis._asdict() | {"arrays": analysis.arrays.packed()}
    report = Report(round=round, **content)
    Report.objects.bulk_create([report], update_conflicts=True, unique_fields=["round"], update_fields=list(content))
    return report


def queue_report(round: Round, *, join_running: bool = False) -> Job:
    return enqueue(
        "report", f"Report on {round.name}", {"round_id": round.pk}, key=_job_key(round), join_running=join_running
    )


def request_report(round: Round) -> Job:
    """The job that is under way or has just failed, so that asking again and again piles nothing up, or a new one."""
    job = Job.objects.latest_for(_job_key(round))
    if job and job.state == Job.State.FAILED and job.finished_at and timezone.now() - job.finished_at < PAUSE:
        return job
    return queue_report(round, join_running=True)


def refresh_reports() -> None:
    """Keeps the dashboard's figures from lagging, without computing a busy round all the time."""
    due = timezone.now() - PAUSE
    resting = Q(state=Round.State.OPEN) & (Q(opened_at__gt=due) | Q(report__computed_at__gt=due))
    rounds = list(Round.objects.exclude(state=Round.State.DRAFT).exclude(resting))
    stored = stored_reports(rounds)
    for round in rounds:
        if not stored[round.pk].is_fresh:
            request_report(round)


def _job_key(round: Round) -> str:
    return f"report:{round.pk}"


@dataclass
class Current:
    readings: list["Reading"] = field(default_factory=list)  # of the rounds that have a stored report
    awaited: Job | None = None  # computes one that is missing, or too far out of date to pass
    is_complete: bool = True

    @property
    def out_of_date(self) -> bool:
        return any(reading.out_of_date for reading in self.readings)


def current_reports(
    rounds: list[Round],
    threshold: float = DEFAULT_THRESHOLD,
    *,
    max_age: int = RECENT_SECONDS,
    brief: bool = False,
    viewer: Viewer = OUTSIDER,
) -> Current:
    """An open round's report passes if it lacks only the answers of the last `max_age` seconds."""
    from agreement.report import Reading

    check_threshold(threshold)
    current = Current()
    reports = stored_reports(rounds, *(() if brief else LARGE_COLUMNS))
    for round in rounds:
        stored = reports[round.pk]
        if not stored.is_fresh:
            job = request_report(round)
            if not stored.is_recent(timedelta(seconds=max_age)):
                current.awaited = job
        if stored.report:
            current.readings.append(Reading(stored.report, threshold, out_of_date=not stored.is_fresh, viewer=viewer))
        else:
            current.is_complete = False
    return current


def report_for(
    round: Round, threshold: float = DEFAULT_THRESHOLD, *, turns: bool = False, progress: Progress = no_progress
) -> Json:
    """Computes it first unless the stored one is fresh. With `turns`, it lists each turn's votes and majority."""
    from agreement.report import Reading

    check_threshold(threshold)
    return Reading(fresh_report(round, progress), threshold).whole(turns=turns)
