from typing import Any

from django.urls import reverse

from agreement.actions.reports import fresh_report
from annotation.models import Round
from core.progress import Progress
from jobs.registry import job


@job("report")
def report_job(progress: Progress, round_id: int) -> dict[str, Any]:
    round = Round.objects.filter(pk=round_id).first()
    if round is None:
        return {"message": "The round was deleted."}
    fresh_report(round, progress)
    return {"message": "The report is ready.", "url": reverse("agreement:report", args=[round_id])}
