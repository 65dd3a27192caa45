"""A round's Findings tab, and the turns behind its numbers."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import urlencode

from access.pages import admin_page, render_page
from access.serializers import Input
from agreement.viewer import Viewer
from agreement.views.frame import page_of, round_or_404
from annotation.models import Round
from core.errors import Refusal
from corpus.queries import corpus_summary, field_values
from findings.question import BASES, SLICES, SYSTEM
from findings.serializers import ASKED, ExamplesQuery, FindingsQuery, question_of

TURNS_PER_PAGE = 10


@admin_page
def findings(request: HttpRequest, round_id: int) -> HttpResponse:
    from findings.analysis import findings_for
    from findings.output.files import files_of
    from findings.output.layout import layout_of

    round = round_or_404(round_id)
    frame = {"round": round, "tab": "findings"} | _choices(request, round)
    try:
        query = _read(request, FindingsQuery)
        found = findings_for(question_of(round, query))
    except Refusal as refusal:
        # The choices stay on the page, so that the one at fault can be put right.
        status = 400 if request.GET else 200
        return render_page(request, "findings/round.html", f"{round}: Findings", frame | {"refusal": refusal}, status)
    if query["file"]:
        return files_of(found).download(query["file"])
    turns_url, asked = reverse("findings:turns", args=[round_id]), _asked(request)

    def link(group: Any, column: Any, **which: str) -> str:
        return f"{turns_url}?{urlencode([*asked, ('group', group.name), ('code', column.code), *which.items()])}"

    frame |= {"by": found.by} | _next_steps(round)
    return render_page(request, "findings/round.html", f"{round}: Findings", frame | layout_of(found, link))


@admin_page
def turns(request: HttpRequest, round_id: int) -> HttpResponse:
    from findings.turns import examples_for

    round, query = round_or_404(round_id), _read(request, ExamplesQuery)
    viewer = Viewer(request.user)
    examples = examples_for(
        question_of(round, query), viewer, query["group"], query["code"], query["basis"], query["after"]
    )
    page = page_of(request, range(len(examples.places)), TURNS_PER_PAGE)
    shown = examples.page(max(page.start_index() - 1, 0), TURNS_PER_PAGE)
    context = {"round": round, "tab": "findings", "examples": examples, "turns": shown.turns, "page": page}
    context |= {
        "asked": urlencode(_asked(request)),
        "basis": BASES[query["basis"]],
    }
    context["corpus"] = examples.part.material.reading.round.corpus
    return render_page(request, "findings/turns.html", f"{round}: {examples.column.name}", context)


def _read(request: HttpRequest, shape: type[Input]) -> dict[str, Any]:
    """A form sends its empty fields too."""
    given = {name: request.GET.get(name) for name in map(str, shape().fields) if request.GET.get(name)}
    query = shape(data=given | {"where": request.GET.getlist("where")})
    if not query.is_valid():
        name, faults = next(iter(query.errors.items()))
        raise Refusal(f"{name.capitalize()}: {faults[0] if isinstance(faults, list) else 'That is not valid.'}")
    return dict(query.validated_data)


def _asked(request: HttpRequest) -> list[tuple[str, str]]:
    return [(name, value) for name in ASKED for value in request.GET.getlist(name) if value]


def _next_steps(round: Round) -> dict[str, Any]:
    first = round.source or round
    return {
        "lacks_causes": round.version.is_breakdown and not round.derived.exists(),
        "is_sample": round.is_random and bool(first.batch_id or first.selection.get("sample")),
        "whole_models": round.model_annotators.filter(whole_corpus=True).values_list("name", flat=True),
    }


def _choices(request: HttpRequest, round: Round) -> dict[str, Any]:
    fields = field_values(round.corpus)
    values = {SYSTEM: list(corpus_summary(round.corpus).systems)[:50]} | fields
    others = Round.objects.filter(version__taxonomy=round.version.taxonomy_id).exclude(pk=round.pk)
    return {
        "slices": SLICES,
        "by": request.GET.get("by"),
        "fields": [name for name in fields if name not in SLICES],
        "where": [condition for condition in request.GET.getlist("where") if condition.strip()],
        "conditions": [f"{name}={value}" for name, some in values.items() for value in some if value][:300],
        "rounds": others.exclude(state=Round.State.DRAFT)
        .exclude(notes=Round.Notes.ONLY)
        .values_list("name", flat=True),
        "models": round.model_annotators.values_list("name", flat=True),
        "asked": [(name, value) for name, value in _asked(request) if name != "margin"],
    }
