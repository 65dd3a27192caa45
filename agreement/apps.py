from typing import Any

from django.apps import AppConfig

from annotation.signals import round_closed
from jobs.signals import housekeeping


class AgreementConfig(AppConfig):
    name = "agreement"

    def ready(self) -> None:
        round_closed.connect(report_on_closed_round)
        housekeeping.connect(keep_reports_fresh)


def report_on_closed_round(round: Any, **signal: Any) -> None:
    from agreement.actions.reports import queue_report

    queue_report(round)


def keep_reports_fresh(**signal: Any) -> None:
    from agreement.actions.reports import refresh_reports

    refresh_reports()
