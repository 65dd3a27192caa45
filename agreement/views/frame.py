"""What the pages of one round's report share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from access.pages import View, admin_page, render_page
from agreement.actions.reports import current_reports
from agreement.advice import caveat
from agreement.queries.labels import DEFAULT_THRESHOLD
from agreement.viewer import Viewer
from agreement.wording import Json
from annotation.models import Round
from core.errors import Refusal

if TYPE_CHECKING:
    from agreement.report import Reading

SECTIONS = {
    "report": "Summary",
    "categories": "Categories",
    "flow": "Flow",
    "parts": "Turns and systems",
    "queue": "Queue",
    "labels": "Majority labels",
    "annotators": "Annotators",
    "compare": "Compare",
}


def round_or_404(round_id: int) -> Round:
    return get_object_or_404(
        Round.objects.select_related("version__taxonomy", "corpus", "batch", "posting"), pk=round_id
    )


def report_page(template: str, section: str) -> Callable[[Callable[..., Json | HttpResponse]], View]:
    """The view is given the stored report, and returns its context. Without one, the page shows the job alone."""

    def decorate(view: Callable[..., Json | HttpResponse]) -> View:
        @wraps(view)
        def page(request: HttpRequest, round_id: int, **arguments: Any) -> HttpResponse:
            round = round_or_404(round_id)
            current = current_reports([round], threshold_in(request.GET), viewer=Viewer(request.user))
            frame: Json = {"round": round, "tab": "report", "current": current}
            if not current.is_complete:
                return render_page(request, "agreement/base.html", f"Report on {round}", frame)
            reading = current.readings[0]
            shown = view(request, reading, **arguments)
            if isinstance(shown, HttpResponse):
                return shown
            frame |= {"report": reading.summary, "section": section, "sections": _sections(reading)}
            frame |= {"computed_at": reading.report.computed_at, "at_threshold": at_threshold(reading)}
            frame |= {"files_url": f"{reverse('agreement:report', args=[round_id])}files/"}
            frame |= {"files_query": at_threshold(reading), "viewer": reading.viewer}
            frame["caveat"] = caveat(reading.summary | {"out_of_date": False})  # which has a notice of its own
            frame |= shown
            return render_page(request, f"agreement/{template}.html", f"{round}: {SECTIONS[frame['section']]}", frame)

        return admin_page(page)

    return decorate


def _sections(reading: "Reading") -> list[tuple[str, str, str]]:
    return [
        (key, name, f"{reverse(f'agreement:{key}', args=[reading.round.pk])}?{at_threshold(reading)}".rstrip("?"))
        for key, name in SECTIONS.items()
        if key != "flow" or reading.summary["questions"]
    ]


def at_threshold(reading: "Reading") -> str:
    """The query that carries the threshold on to another page."""
    return "" if reading.threshold == DEFAULT_THRESHOLD else f"threshold={reading.threshold}"


def threshold_in(query: Any) -> float:
    try:
        return float(query.get("threshold") or DEFAULT_THRESHOLD)
    except ValueError:
        raise Refusal("The threshold must be a number from 0 to 1, such as 0.5.") from None


def page_of(request: HttpRequest, rows: Any, size: int) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))
