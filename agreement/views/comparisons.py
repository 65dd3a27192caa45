"""One round against another, and a taxonomy's rounds in a row."""

from typing import TYPE_CHECKING

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from access.pages import admin_page, render_page
from agreement.actions.reports import current_reports
from agreement.advice import caveat
from agreement.output import tables
from agreement.output.charts import history_chart
from agreement.output.files import comparison_files, history_files
from agreement.views.frame import report_page
from agreement.wording import Json
from annotation.models import Round
from taxonomy.models import Taxonomy

if TYPE_CHECKING:
    from agreement.report import Reading


@report_page("compare", "compare")
def compare(request: HttpRequest, reading: "Reading") -> Json | HttpResponse:
    from agreement.comparisons import compare, date_of, usual_other

    round, name = reading.round, request.GET.get("before")
    others = Round.objects.exclude(pk=round.pk).exclude(state=Round.State.DRAFT)
    choices = list(others.select_related("version__taxonomy", "corpus").defer("version__content"))
    chosen = Round.objects.named(name) if name else usual_other(round, choices)
    if chosen is None:
        return {"choices": choices}
    current = current_reports([chosen], brief=True)
    shown: Json = {"choices": choices, "chosen": chosen, "other": current}
    if not current.is_complete:
        return shown
    comparison = compare(*sorted([current.readings[0], reading], key=lambda it: date_of(it.round)))
    shown["other_caveat"] = caveat(current.readings[0].brief())
    if file := request.GET.get("file"):
        return comparison_files(comparison).download(file)
    return shown | {"comparison": comparison, "table": tables.difference(comparison)}


@admin_page
def history(request: HttpRequest, taxonomy_id: int) -> HttpResponse:
    from agreement.comparisons import histories, rounds_of

    taxonomy = get_object_or_404(Taxonomy, pk=taxonomy_id)
    others = Taxonomy.objects.exclude(pk=taxonomy_id).order_by("name")
    beside = others.filter(name=request.GET.get("beside", "")).first()
    taxonomies = [taxonomy, *([beside] if beside else [])]
    current = current_reports(rounds_of(taxonomies), brief=True)
    found = histories(taxonomies, current.readings)
    if file := request.GET.get("file"):
        return history_files(found).download(file)
    shown: Json = {"taxonomy": taxonomy, "others": others, "beside": beside, "current": current, "histories": found}
    if any(history["rounds"] for history in found):
        shown |= {"chart": str(history_chart(found)), "table": tables.history(found)}
    return render_page(request, "agreement/history.html", f"Agreement on {taxonomy} by round", shown)
