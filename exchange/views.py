"""The upload, preview, export and release pages."""

from pathlib import PurePosixPath
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from access.pages import admin_page, render_page, researcher_page
from annotation.models import Round
from corpus.models import Corpus
from exchange import tasks
from exchange.actions import releases
from exchange.actions.exports import FORMATS, cautions
from exchange.exports import Export
from exchange.files import keep_upload
from exchange.forms import ExportForm, OptionsForm, ReleaseForm, UploadForm
from exchange.responses import bundle_response, export_response
from jobs.models import Job


@researcher_page
def upload(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
        if form.is_valid():
            stored = keep_upload(form.cleaned_data.pop("file"))
            return redirect("exchange:preview", tasks.queue_check(stored, form.cleaned_data).pk)
    else:
        pk = request.GET.get("corpus", "")
        corpus = Corpus.objects.filter(pk=pk).first() if pk.isdecimal() and len(pk) < 19 else None
        form = UploadForm(initial={"name": corpus.name} if corpus else {})
    return _render(request, "exchange/upload.html", "Import dialogues", form, {})


@researcher_page
def preview(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, key=tasks.CHECK_KEY)
    stored, options = job.params["stored"], job.params["options"]
    form = OptionsForm(initial=options)
    if request.method == "POST":
        form = OptionsForm(request.POST.dict() | {"only": request.POST.get("choice") or request.POST.get("only", "")})
        if form.is_valid():
            # Only what was previewed is imported. With other options the file is checked again.
            if "import" in request.POST and form.cleaned_data == options:
                return redirect(tasks.queue_import(stored, options))
            return redirect("exchange:preview", tasks.queue_check(stored, form.cleaned_data).pk)
    found = job.result if job.state == Job.State.DONE else {}
    if found.get("refused"):
        found["message"] = form.in_page_words(found["message"])
    shown = {"job": job, "found": found, "context": found.get("sample", {}).get("context")}
    return _render(request, "exchange/preview.html", f"Import {PurePosixPath(stored).name}", form, shown)


def _render(request: HttpRequest, template: str, title: str, form: OptionsForm, more: dict[str, Any]) -> HttpResponse:
    context = {"form": form, "corpora": Corpus.objects.values_list("name", flat=True)[:200]} | more
    return render_page(request, template, title, context, status=400 if form.errors else 200)


@admin_page
def export_round(request: HttpRequest, round_id: int) -> HttpResponseBase:
    round = get_object_or_404(Round.objects.select_related("version__taxonomy", "corpus", "source"), pk=round_id)
    form = ExportForm(request.GET if request.GET.get("format") in FORMATS else None)
    if form.is_valid():
        return export_response(Export.of_round(round, **form.cleaned_data), request.GET["format"])
    release_form = ReleaseForm(request.POST if request.method == "POST" else None, auto_id="release_%s")
    if release_form.is_valid():
        tasks.queue_release(round, **release_form.cleaned_data)
        return redirect("exchange:export", round.pk)
    export, release_job = Export.of_round(round), releases.latest_job(round)
    context = {
        "round": round,
        "tab": "export",
        "form": form,
        "formats": FORMATS,
        "cautions": cautions(export),
        "has_threshold": "threshold" in export.description,
        "later_rounds": round.derived.all(),
        "release_form": release_form,
        "release_job": release_job,
        "release_is_ready": releases.is_ready(round, release_job),
        "can_release": all(it.state == Round.State.CLOSED for it in export.rounds),
    }
    status = 400 if form.errors or release_form.errors else 200
    return render_page(request, "exchange/export.html", f"Export {round}", context, status=status)


@admin_page
def download_release(request: HttpRequest, round_id: int) -> HttpResponseBase:
    return bundle_response(get_object_or_404(Round, pk=round_id))


@admin_page
def export_corpus(request: HttpRequest, corpus_id: int) -> HttpResponseBase:
    corpus = get_object_or_404(Corpus, pk=corpus_id)
    if request.GET.get("format") in FORMATS:
        return export_response(Export(corpus), request.GET["format"])
    context = {"corpus": corpus, "formats": FORMATS, "rounds": corpus.rounds.all()}
    return render_page(request, "exchange/export_corpus.html", f"Export {corpus}", context)
