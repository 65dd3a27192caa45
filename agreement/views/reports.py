"""The summary, and the pages that go into categories, the flow and the parts of a round."""

from dataclasses import replace
from typing import TYPE_CHECKING

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from access.pages import admin_page
from agreement.output import tables
from agreement.output.charts import heat_map
from agreement.output.files import figures_in, report_files
from agreement.views.frame import at_threshold, page_of, report_page, round_or_404
from agreement.views.reviews import answer_groups, tally
from agreement.wording import Json, decimal, figures_of, span
from taxonomy.actions import merge_groups_into_next_draft, merge_into_next_draft

if TYPE_CHECKING:
    from agreement.report import Reading

STEPS_IN_VIEW = 3
MERGES_PER_PAGE = 10
TURNS_PER_PAGE = 10


@report_page("summary", "report")
def summary(request: HttpRequest, reading: "Reading") -> Json:
    report = reading.summary
    figures = [
        {
            "name": name,
            "value": decimal(report[key]),
            "interval": report["intervals"][key] and span(report["intervals"][key]),
            "reason": report["undefined"].get(f"{key}_interval"),
            "is_defined": report[key] is not None,
            "is_headline": key == report["headline"],
        }
        for key, name in figures_of(report).items()
    ]
    return {
        "figures": sorted(figures, key=lambda figure: not figure["is_headline"]),
        "heat": _heat(request, reading, main=False),
        "steps": report["next_steps"][:STEPS_IN_VIEW],
        "more_steps": report["next_steps"][STEPS_IN_VIEW:],
        "tally": tally(report),
        "categories": tables.categories(report),
    }


@report_page("categories", "categories")
def categories(request: HttpRequest, reading: "Reading") -> Json:
    report = reading.summary
    main = bool(report["main_categories"]) and request.GET.get("level") == "main"
    level, prefix = (report["main_categories"], "main-") if main else (report, "")
    page = page_of(request, level["merges"], MERGES_PER_PAGE)
    merges = tables.merges(level | {"merges": list(page)}, report)
    return {
        "main": main,
        "prefix": prefix,
        "levels": report["main_categories"] and tables.levels(report),
        "heat": main and _heat(request, reading, main=True),
        "categories": tables.categories(level, "Main categories" if main else "Categories"),
        "merges": replace(merges, title=f"What if two {'main ' * main}categories were one"),
        "merge_rows": list(zip(page, merges.cells(), strict=True)),
        "page": page,
    }


def _heat(request: HttpRequest, reading: "Reading", *, main: bool) -> Json:
    address, shares = reverse("agreement:cell", args=[reading.round.pk]), request.GET.get("heat") == "shares"

    def link(row: str, column: str) -> str:
        query = urlencode({"row": row, "column": column} | ({"level": "main"} if main else {}))
        return f"{address}?{query}&{at_threshold(reading)}".rstrip("&")

    level, name = (reading.summary["main_categories"], "main-confusion") if main else (reading.summary, "confusion")
    return {
        "svg": str(heat_map(level, shares=shares, link=link)),
        "shares": shares,
        "table": name,
        "figure": name + "-shares" * shares,
        "is_wide": len(level["categories"]) > 5,
    }


@report_page("flow", "flow")
def flow(request: HttpRequest, reading: "Reading") -> Json:
    draw = figures_in(reading.summary, reading.version.scheme).get("questions")
    return {"drawing": draw and str(draw()), "questions": tables.questions(reading.summary)}


@report_page("parts", "parts")
def parts(request: HttpRequest, reading: "Reading") -> Json:
    report = reading.summary
    page = page_of(request, report["systems"], 12)
    figures = figures_in(report, reading.version.scheme)
    titles = {"b-votes": "Turns by number of B votes", "entropy": "Turns by entropy of their votes"}
    return {
        "positions": tables.positions(report),
        "systems": tables.systems(report | {"systems": list(page)}),
        "system_counts": tables.system_counts(report | {"systems": list(page)}),
        "histograms": [(name, title, str(figures[name]())) for name, title in titles.items() if name in figures],
        "page": page,
    }


@report_page("cell", "report")
def cell(request: HttpRequest, reading: "Reading") -> Json:
    from agreement.cells import Cell

    query, main = request.GET, request.GET.get("level") == "main"
    cell = Cell(reading, query.get("row", ""), query.get("column", ""), main=main)
    page = page_of(request, cell.items, TURNS_PER_PAGE)
    level = reading.summary["main_categories"] if main else reading.summary
    codes = {category["code"] for category in cell.categories}
    return {
        "cell": cell,
        "main": main,
        "is_diagonal": len(codes) == 1,
        "merge": next((merge for merge in level["merges"] if set(merge["codes"]) == codes), None),
        "turns": [turn | {"groups": answer_groups(reading, turn)} for turn in cell.turns(list(page))],
        "page": page,
    }


@report_page("base", "report")
def download(request: HttpRequest, reading: "Reading", file: str) -> HttpResponse:
    if file == "report.json":
        return JsonResponse(reading.whole(turns=True), json_dumps_params={"ensure_ascii": False})
    return report_files(reading).download(file)


@admin_page
@require_POST
def merge(request: HttpRequest, round_id: int) -> HttpResponse:
    version, codes = round_or_404(round_id).version, request.POST.getlist("code")
    into_draft = merge_groups_into_next_draft if request.POST.get("level") == "main" else merge_into_next_draft
    draft = into_draft(version, codes)
    messages.success(request, f"{' and '.join(codes)} are merged in this draft. Check the new name and definition.")
    return redirect(draft)
