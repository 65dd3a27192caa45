"""Annotators: all of them, one with their exclusion, and any two."""

from collections import Counter
from math import inf
from typing import TYPE_CHECKING

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from access.pages import admin_page
from agreement.output import tables
from agreement.output.files import pair_files
from agreement.queries.reports import annotator_named
from agreement.views.frame import page_of, report_page, round_or_404
from agreement.wording import Json
from annotation.answers import storable
from annotation.crowd_work import RoundWork
from annotation.models import Judgement
from core.errors import Refusal
from crowd.actions.workers import REASON_LENGTH, decide

if TYPE_CHECKING:
    from agreement.report import Reading

ORDERS = {"kappa_with_majority": "κ with the others", "median_seconds": "Median time", "judgements": "Judgements"}
ANNOTATORS_PER_PAGE = 30
_TURNS_FOR_PARTNERS = 100
_LABELS_IN_A_ROW = 5


@report_page("annotators", "annotators")
def annotators(request: HttpRequest, reading: "Reading") -> Json:
    report, sought = reading.summary, request.GET.get("q", "").strip().casefold()
    order = request.GET["sort"] if request.GET.get("sort") in ORDERS else "kappa_with_majority"
    rows = [
        row for row in reading.annotators() if sought in row["name"].casefold() or sought == row["group"].casefold()
    ]
    direction = -1 if order == "judgements" else 1
    rows.sort(key=lambda row: inf if row[order] is None else direction * row[order])
    page = page_of(request, rows, ANNOTATORS_PER_PAGE)
    several = report["groups"]["between"]
    return {
        "page": page,
        "rows": [row | {"mix": _mix(reading, row)} for row in page],
        "orders": ORDERS,
        "order": order,
        "within": several and tables.groups(report),
        "between": several and tables.between_groups(report),
    }


def _mix(reading: "Reading", row: Json) -> dict[str, int]:
    """NB, PB and B in their order, and of any other taxonomy the commonest few."""
    counts = +Counter(dict(zip(reading.codes, row["counts"], strict=True)))
    return dict(counts if reading.version.is_breakdown else counts.most_common(_LABELS_IN_A_ROW))


@report_page("annotator", "annotators")
def annotator(request: HttpRequest, reading: "Reading", participant_id: int) -> Json:
    participants = reading.round.posting.participants
    participant = get_object_or_404(participants.select_related("worker"), pk=participant_id)
    row = next((row for row in reading.annotators() if row["id"] == participant_id), None)
    targets = list(participant.judgements.values_list("target", flat=True)[:_TURNS_FOR_PARTNERS])
    met = Judgement.objects.filter(target__in=targets, status=Judgement.Status.COUNTED).values("participant")
    partners = participants.filter(pk__in=met).exclude(pk=participant_id).order_by("worker__name")
    mix = zip(reading.summary["categories"], row["counts"], strict=True) if row else []
    return {
        "participant": participant,
        "left_out": participant.judgements.filter(status=Judgement.Status.EXCLUDED).count(),
        "reason_length": REASON_LENGTH,
        "row": row,
        "mix": [(category, count, count / row["judgements"]) for category, count in mix] if row else [],
        "partners": partners.values_list("worker__name", flat=True),
    }


@report_page("pair", "annotators")
def pair(request: HttpRequest, reading: "Reading") -> Json | HttpResponse:
    from agreement.pair import pair_report

    names = [request.GET.get(side, "") for side in ("first", "second")]
    try:
        found = pair_report(reading, *(annotator_named(reading.round, name) for name in names))
    except Refusal as refusal:
        return {"refusal": str(refusal) if any(names) else ""}
    if file := request.GET.get("file"):
        return pair_files(found, reading.round.name).download(file)
    return {"table": tables.pair(found), "figures": tables.pair_figures(found)}


@admin_page
@require_POST
def exclusion(request: HttpRequest, round_id: int, participant_id: int) -> HttpResponse:
    round = round_or_404(round_id)
    participant = get_object_or_404(round.posting.participants, pk=participant_id)
    if "reinstate" in request.POST:
        decide(RoundWork(round), participant, "reinstate")
        messages.success(request, f"{participant} is reinstated.")
    else:
        decide(RoundWork(round), participant, "exclude", storable(request.POST.get("reason", "")))
        messages.success(request, f"{participant} is excluded. Their answers are kept, and you can reinstate them.")
    return redirect("agreement:annotators", round_id)
