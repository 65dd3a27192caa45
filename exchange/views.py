"""The upload, preview, export and release pages."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from access.models import can_change
from access.pages import admin_page, render_page, researcher_page
from annotation.models import Round
from corpus.models import Corpus
from exchange.actions import releases
from exchange.actions.exports import FORMATS, cautions
from exchange.actions.imports import CHECK_KEY, queue_check, queue_import
from exchange.exports import Audience, Export
from exchange.files import keep_upload
from exchange.forms import ExportForm, OptionsForm, ReleaseForm, UploadForm, in_page_words
from exchange.mapping import ROLES, FieldMap, Found
from exchange.options import without_suggestion
from exchange.queries import other_fields
from exchange.responses import bundle_response, export_response
from jobs.models import Job


@researcher_page
def upload(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
        if form.is_valid():
            stored = keep_upload(form.cleaned_data.pop("file"))
            return redirect("exchange:preview", queue_check(stored, form.cleaned_data).pk)
    else:
        pk = request.GET.get("corpus", "")
        corpus = Corpus.objects.filter(pk=pk).first() if pk.isdecimal() and len(pk) < 19 else None
        form = UploadForm(initial={"name": corpus.name} if corpus else {})
    return _render(request, "exchange/upload.html", "Import dialogues", form, {})


@researcher_page
def preview(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, key=CHECK_KEY)
    stored, options = job.params["stored"], job.params["options"]
    found = job.result if job.state == Job.State.DONE else {}
    fields = [Found(**field) for field in found.get("fields", []) if field["role"]]
    message, suggestion = without_suggestion(found.get("message", ""))
    form = OptionsForm(initial=options)
    if request.method == "POST":
        form = OptionsForm(request.POST.dict() | {"only": request.POST.get("choice") or request.POST.get("only", "")})
        if form.is_valid():
            chosen, roles = form.cleaned_data, request.POST.getlist("role")
            if "suggestion" in request.POST:
                chosen["map"] = FieldMap(chosen["map"]).replaced(suggestion)
            elif len(roles) == len(fields) and set(roles) <= ROLES.keys():
                chosen["map"] = FieldMap(chosen["map"]).changed(fields, roles)
            # Only what was previewed is imported. With other options the file is checked again.
            if "import" in request.POST and chosen == options:
                return redirect(queue_import(stored, options))
            return redirect("exchange:preview", queue_check(stored, chosen).pk)
    shown = {
        "job": job,
        "found": found,
        "message": in_page_words(message.partition(" The fields are '")[0] if fields else message),
        "notes": [in_page_words(note) for note in found.get("notes", [])],
        "suggestion": suggestion,
        "fields": fields,
        "roles": ROLES,
        "context": found.get("sample", {}).get("context"),
    }
    return _render(request, "exchange/preview.html", f"Import {PurePosixPath(stored).name}", form, shown)


def _render(request: HttpRequest, template: str, title: str, form: OptionsForm, more: dict[str, Any]) -> HttpResponse:
    context = {"form": form, "corpora": Corpus.objects.values_list("name", flat=True)[:200]} | more
    return render_page(request, template, title, context, status=400 if form.errors else 200)


@admin_page
def export_round(request: HttpRequest, round_id: int) -> HttpResponseBase:
    round = get_object_or_404(Round.objects.select_related("version__taxonomy", "corpus", "source"), pk=round_id)
    export, release_job = (
        Export.of_round(round, audience=Audience.of(can_change(request.user))),
        releases.latest_job(round),
    )
    # The report's tab passes its threshold on.
    given = {"threshold": request.GET["threshold"]} if request.GET.get("threshold") else {}
    form = ExportForm(request.GET if request.GET.get("format") in FORMATS else None, initial=given)
    if form.is_valid():
        return export_response(request, replace(export, **form.cleaned_data), request.GET["format"])
    can_release = all(it.state == Round.State.CLOSED for it in export.rounds)
    last = release_job.params if release_job else {}
    release_form = ReleaseForm(
        request.POST if request.method == "POST" else None,
        initial=last | {"published": last.get("fields", [])} | given,
        offered=other_fields(releases.public_export(round)) if can_release and can_change(request.user) else [],
    )
    if release_form.is_valid():
        chosen = release_form.cleaned_data
        releases.queue_release(round, chosen["threshold"], chosen["license"], chosen["published"])
        return redirect(reverse("exchange:export", args=[round.pk], query=given))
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
        "can_release": can_release,
    }
    status = 400 if form.errors or release_form.errors else 200
    return render_page(request, "exchange/export.html", f"Export {round}", context, status=status)


@admin_page
def download_release(request: HttpRequest, round_id: int) -> HttpResponseBase:
    return bundle_response(request, get_object_or_404(Round, pk=round_id))


@admin_page
def export_corpus(request: HttpRequest, corpus_id: int) -> HttpResponseBase:
    corpus = get_object_or_404(Corpus, pk=corpus_id)
    if request.GET.get("format") in FORMATS:
        return export_response(
            request, Export(corpus, audience=Audience.of(can_change(request.user))), request.GET["format"]
        )
    context = {"corpus": corpus, "formats": FORMATS, "rounds": corpus.rounds.all()}
    return render_page(request, "exchange/export_corpus.html", f"Export {corpus}", context)
