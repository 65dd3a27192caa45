"""The Detectors tab of a breakdown round."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from access.pages import admin_page, render_page
from agreement.wording import decimal
from annotation.models import Round
from core.errors import Refusal
from detection import actions, tables
from detection.detectors import DETECTORS, ENCODER
from detection.figure import entropy_figure
from detection.forms import DetectForm, UploadForm
from detection.models import Run
from detection.queries.questions import ANNOTATOR_MODELS, COMPARISON, FEWEST_COMPARED, LEADERBOARD, Question
from detection.queries.rounds import check_breakdown_round, jobs_making_runs, voted_rounds
from detection.stats.names import MEASURES
from jobs.models import Job


@admin_page
def leaderboard(request: HttpRequest, round_id: int) -> HttpResponse:
    round = _round(round_id)
    context: dict[str, Any] = {
        "detectors": [name for name, it in DETECTORS.items() if it.is_installed and name != ENCODER]
    }
    context["has_runs"] = Run.objects.ranked_in(round).exists()
    if _has_votes(round) and (context["has_runs"] or round.model_annotators.exists()):
        context |= _answer(_question(request, round, LEADERBOARD))
    if (board := context.get("content")) and board["runs"]:
        key = request.GET["by"] if request.GET.get("by") in MEASURES else "jsd"
        context |= {
            "ranking": tables.ranking(board),
            "all_measures": tables.all_measures(board),
            "by_system": tables.by_system(board, key) if len(board["runs"][0]["by_system"]) > 1 else None,
            "by": key,
            "measures": MEASURES,
            "recalls": [(it, tables.recall_by_category(board, it)) for it in board["recall_by_category"]],
        }
    return _render(request, round, LEADERBOARD, context)


@admin_page
def comparison(request: HttpRequest, round_id: int) -> HttpResponse:
    round = _round(round_id)
    runs = list(Run.objects.ranked_in(round))
    context: dict[str, Any] = {"runs": runs}
    if _has_votes(round) and len(runs) >= FEWEST_COMPARED:
        question = _question(request, round, COMPARISON)
        try:
            context |= _answer(question) | {"chosen": [run.name for run in question.runs()]}
        except Refusal as refusal:
            context |= {"question": question, "chosen": question.chosen, "problem": refusal}
    if content := context.get("content"):
        context |= {
            "pearson_r": decimal(content["entropy"]["pearson_r"]),
            "figure": str(entropy_figure(content)),
            "b_turns": tables.b_turns(content),
            "ensembles": tables.ensembles(content),
        }
    return _render(request, round, COMPARISON, context)


@admin_page
def annotator_models(request: HttpRequest, round_id: int) -> HttpResponse:
    round = _round(round_id)
    context: dict[str, Any] = {}
    if _has_votes(round):
        question = _question(request, round, ANNOTATOR_MODELS)
        if request.method == "POST":
            actions.request_answer(question)
            return redirect(request.get_full_path())
        context = _answer(question, on_request=True)
    if content := context.get("content"):
        context |= {"table": tables.annotator_models(content), "seats": tables.seats_note(content)}
    return _render(request, round, ANNOTATOR_MODELS, context)


@admin_page
def runs(request: HttpRequest, round_id: int) -> HttpResponse:
    round = _round(round_id)
    action = request.POST.get("action")
    upload = UploadForm(request.POST, request.FILES) if action == "upload" else UploadForm()
    detect = DetectForm(round, request.POST if action == "detect" else None)
    try:
        if upload.is_valid():
            given = upload.cleaned_data
            return _watch(actions.request_upload(round, given["file"], given["name"], given["only"]), round)
        if detect.is_valid():
            return _watch(actions.request_detection(round, *detect.chosen()), round)
    except Refusal as refusal:
        (upload if upload.is_bound else detect).add_error(None, str(refusal))
    context = {"runs": round.runs.select_related("applied_to"), "upload": upload, "detect": detect}
    return _render(request, round, "runs", context, status=400 if request.method == "POST" else 200)


@admin_page
def download(request: HttpRequest, round_id: int, run_id: int) -> HttpResponse:
    return run_response(get_object_or_404(Run, round=round_id, pk=run_id))


@admin_page
@require_POST
def delete(request: HttpRequest, round_id: int, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, round=round_id, pk=run_id)
    actions.delete_run(run)
    messages.success(request, f"Deleted the run {run}.")
    return redirect("detection:runs", round_id)


def _watch(job: Job, round: Round) -> HttpResponse:
    """On the page where the run will appear."""
    page = "detection:runs" if job.params.get("corpus") else "detection:leaderboard"
    return redirect(reverse(page, args=[round.pk], query={"job": job.pk}))


def _round(round_id: int) -> Round:
    rounds = Round.objects.select_related("version__taxonomy", "corpus", "batch")
    return check_breakdown_round(get_object_or_404(rounds, pk=round_id))


def _has_votes(round: Round) -> bool:
    return voted_rounds().filter(pk=round.pk).exists()


def _question(request: HttpRequest, round: Round, kind: str) -> Question:
    written = request.GET.get("threshold", "")
    try:
        threshold = float(written) if written else None
    except ValueError as error:
        raise Refusal("The threshold must be a number from 0 to 1, such as 0.5.") from error
    return Question.of(round, kind, threshold, request.GET.getlist("run") if kind == COMPARISON else [])


def _answer(question: Question, *, on_request: bool = False) -> dict[str, Any]:
    """What is stored, and the job that brings it up to date."""
    stored = question.stored()
    job = None
    if not stored.will_do:
        job = Job.objects.latest_for(question.job_key) if on_request else actions.request_answer(question)
    context = {"question": question, "stored": stored, "job": job if job and job.state != Job.State.DONE else None}
    if stored.analysis:
        context |= {"content": stored.analysis.content, "scope": tables.scope(stored.analysis.content)}
    return context


def _render(request: HttpRequest, round: Round, view: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    frame = {"round": round, "tab": "detectors", "view": view, "has_votes": _has_votes(round)}
    # A page reloads when a job that it shows is done, which must not empty a form that is being filled in.
    if view == LEADERBOARD or "job" in request.GET:
        frame["making"] = jobs_making_runs(round, request.GET.get("job", ""))
    return render_page(request, f"detection/{view}.html", f"Detectors: {round}", frame | context, status)


def run_response(run: Run) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{run.name}.zip")}
    return HttpResponse(run.read_archive(), content_type="application/zip", headers=headers)
