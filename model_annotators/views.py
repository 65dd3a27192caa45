"""A round's Models tab."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from access.models import can_change
from access.pages import admin_page, render_page, researcher_page
from agreement.views.frame import round_or_404
from annotation.models import Round
from chat.models import System
from core.errors import Refusal
from core.tables import Table
from jobs.models import Job
from model_annotators.actions import labels, runs
from model_annotators.estimates import estimate
from model_annotators.exports import labels_response
from model_annotators.forms import ImportForm, RunForm
from model_annotators.models import DEFAULT_EPSILON, RUN_SETTINGS, ModelAnnotator, ModelLabel
from model_annotators.queries import checker_of, failures_of, with_context
from model_annotators.tables import check_tables, comparison_tables, table_files

_PER_PAGE = 10
_EPSILONS = {0.1: "A crowd", 0.15: "Skilled annotators", 0.2: "Experts"}


@admin_page
def round_tab(request: HttpRequest, round_id: int) -> HttpResponse:
    round, epsilon = round_or_404(round_id), _epsilon(request)
    annotators = list(round.model_annotators.select_related("first_stage"))
    chosen = [it for it in annotators if it.name in request.GET.getlist("model")]
    comparison = checker_of(round, epsilon).compare(chosen) if annotators else {"models": []}
    tables = comparison_tables(comparison)
    context = {"annotators": annotators, "tables": tables, "epsilon": epsilon, "epsilons": _EPSILONS}
    context["compared"] = [it["name"] for it in comparison["models"]]
    return _file(request, round, round.name, tables) or _page(request, round, "round", context)


@admin_page
def detail(request: HttpRequest, round_id: int, model_id: int) -> HttpResponse:
    annotator, epsilon = _annotator(round_id, model_id), _epsilon(request)
    check = checker_of(annotator.round, epsilon).check(annotator)
    tables = check_tables(check)
    if file := _file(request, annotator.round, f"{annotator.round}-{annotator}", tables):
        return file
    page = Paginator(check["differences"], _PER_PAGE).get_page(request.GET.get("page"))
    failed = annotator.labels.filter(label="").select_related("turn__dialogue").order_by("failure")
    failures = [
        (ModelLabel.Failure(kind).label, count, failed.filter(failure=kind)[:_PER_PAGE])
        for kind, count in failures_of(annotator).items()
        if count
    ]
    context = {"annotator": annotator, "check": check, "tables": tables, "epsilon": epsilon, "epsilons": _EPSILONS}
    context |= {"page": page, "differences": with_context(list(page)), "failures": failures}
    context["parameters"] = annotator.parameters.items()
    return _page(request, annotator.round, "detail", context)


@admin_page
def status(request: HttpRequest, round_id: int, model_id: int) -> HttpResponse:
    context = {"annotator": _annotator(round_id, model_id), "can_change": can_change(request.user)}
    return render(request, "model_annotators/status.html", context)


@admin_page
def download(request: HttpRequest, round_id: int, model_id: int) -> HttpResponseBase:
    return labels_response(_annotator(round_id, model_id))


@researcher_page
def plan(request: HttpRequest, round_id: int, model_id: int | None = None) -> HttpResponse:
    """A run starts only from a page that showed its estimate. `?like=ID` copies a model, and `?trial=ID` a trial."""
    round = round_or_404(round_id)
    stored = _annotator(round_id, model_id) if model_id else None
    trial = Job.objects.filter(key=runs.trial_key(round), pk=_number(request, "trial")).first()
    initial = _settings_of_trial(trial) if trial else _first_settings(request, round, stored)
    form = RunForm(request.POST if request.method == "POST" else None, annotator=stored, initial=initial)
    context: dict[str, Any] = {"form": form, "annotator": stored, "job": trial, "has_systems": System.objects.exists()}
    context["trial"] = with_context(trial.result.get("turns", [])) if trial else []
    settings = dict(form.cleaned_data if form.is_valid() else initial)
    if form.errors or not settings["system"]:
        return _page(request, round, "plan", context, 400 if form.errors else 200)
    retry_failed = settings.pop("retry_failed", False)
    settings["name"] = settings.get("name") or runs.free_name(round, settings["system"].name)
    try:
        if not stored and round.model_annotators.filter(name=settings["name"]).exists():
            raise Refusal(f"{round} has a model named {settings['name']!r} already. Choose another name.")
        annotator = runs.plan_run(round, **settings)
        if request.POST.get("action") == "try":
            return redirect(f"{request.path}?trial={runs.start_trial(annotator).pk}")
        context["estimate"] = expected = estimate(annotator, retry_failed=retry_failed)
        if request.POST.get("action") == "start":
            # What is left of a run that is going changes by the second.
            is_going = stored and stored.status == ModelAnnotator.State.RUNNING
            if is_going or request.POST.get("expected") == str(expected):
                return redirect(runs.start_run(annotator, retry_failed=retry_failed))
            messages.warning(request, "The estimate has changed, so the run has not started. Check it first.")
    except Refusal as refusal:
        return _page(request, round, "plan", context | {"refusal": str(refusal)}, 400 if form.is_bound else 200)
    return _page(request, round, "plan", context)


def _settings_of_trial(trial: Job) -> dict[str, Any]:
    system = System.objects.filter(pk=trial.params["system_id"]).first()
    return {name: trial.params[name] for name in ("name", *RUN_SETTINGS)} | {"system": system}


def _first_settings(request: HttpRequest, round: Round, stored: ModelAnnotator | None) -> dict[str, Any]:
    like = stored or round.model_annotators.filter(pk=_number(request, "like")).first()
    newest = System.objects.order_by("-pk").first()
    if not like:
        return {"system": newest}
    settings = {name: getattr(like, name) for name in RUN_SETTINGS} | {"system": like.system or newest}
    if not stored:
        return settings | {"name": runs.free_name(round, like.name), "whole_corpus": False, "max_calls": None}
    whole_corpus = stored.whole_corpus or "whole" in request.GET
    return settings | {"name": stored.name, "whole_corpus": whole_corpus, "retry_failed": "retry" in request.GET}


@researcher_page
def import_labels(request: HttpRequest, round_id: int) -> HttpResponse:
    round = round_or_404(round_id)
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            return redirect(labels.start_import(round, **form.cleaned_data))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return _page(request, round, "import", {"form": form}, 400 if form.errors else 200)


@admin_page
@require_POST
def act(request: HttpRequest, round_id: int, model_id: int) -> HttpResponse:
    annotator = _annotator(round_id, model_id)
    actions: dict[str, Callable[[ModelAnnotator], ModelAnnotator]] = {"pause": runs.pause_run, "reveal": labels.reveal}
    if (action := request.POST.get("action", "")) in actions:
        return redirect(actions[action](annotator))
    if action != "delete":
        raise Refusal("Choose pause, reveal or delete.")
    labels.delete_annotator(annotator)
    messages.success(request, f"{annotator} and its labels are deleted.")
    return redirect("model_annotators:round", round_id)


def _annotator(round_id: int, model_id: int) -> ModelAnnotator:
    return get_object_or_404(round_or_404(round_id).model_annotators, pk=model_id)


def _number(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 18 else 0


def _epsilon(request: HttpRequest) -> float:
    try:
        return float(request.GET.get("epsilon") or DEFAULT_EPSILON)
    except ValueError:
        raise Refusal("ε must be a number, such as 0.1.") from None


def _file(request: HttpRequest, round: Round, subject: str, tables: dict[str, Table]) -> HttpResponse | None:
    return table_files(round, subject, tables).download(request.GET["file"]) if "file" in request.GET else None


def _page(request: HttpRequest, round: Round, name: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    frame = {"round": round, "tab": "models"}
    return render_page(request, f"model_annotators/{name}.html", f"{round}: Models", frame | context, status)
