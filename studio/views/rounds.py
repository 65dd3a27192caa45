"""Making a round, its overview, and what is done from there."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from access.addresses import site_is_local
from access.models import can_change
from access.pages import admin_page, render_page, researcher_page
from agreement.queries.labels import RULES
from agreement.queries.reports import headlines
from annotation.actions.rounds import close_round, first_places, is_full, open_round
from annotation.models import Assignment, Round
from annotation.queries.rounds import has_work, progress_of
from core.errors import Refusal
from corpus.models import Batch, Corpus
from crowd.queries.links import main_link
from jobs.models import Job
from studio.actions import draft_round, is_big, start_changing_round, start_deleting_round, start_round, targets_of
from studio.cautions import cautions_for, open_door_cautions, target_cautions
from studio.forms import USUAL_ANNOTATORS, NewRoundForm, SettingsForm
from studio.queries import barred_rounds, next_choices, repeats_batch, settings_in_words
from studio.views.grown import asks_why, grown_version, rounds_behind
from taxonomy.models import BREAKDOWN, Version

SKIPS_PER_PAGE = 20
# The taxonomy paper's workers agreed far better under it than under TD.
USUAL_ERROR_TAXONOMY = "bu"


def _round(round_id: int) -> Round:
    related = ("version__taxonomy", "corpus", "batch", "posting", "source", "previous")
    return get_object_or_404(Round.objects.select_related(*related), pk=round_id)


@admin_page
def overview(request: HttpRequest, round_id: int) -> HttpResponse:
    round = _round(round_id)
    context = _progress(round)
    skips = Assignment.objects.filter(participant__posting=round.posting_id, state=Assignment.State.SKIPPED)
    skips = skips.select_related("participant__worker", "task__dialogue", "exercise__dialogue").order_by("-id")
    context |= {
        "tab": "overview",
        "cautions": cautions_for(round),
        "settings": settings_in_words(round),
        "barred": barred_rounds(round),
        "target_rule": RULES.get(round.target_rule),
        "later_rounds": (round.derived.all() | round.following.all()).order_by("pk"),
        "page": Paginator(skips, SKIPS_PER_PAGE).get_page(request.GET.get("page")),
    }
    if can_change(request.user):
        context["link"] = main_link(round.posting) if round.origin == Round.Origin.WORKERS else None
        context["is_local"] = site_is_local()
        context["can_open"] = round.origin == Round.Origin.WORKERS and not is_full(round.pk)
        context["model_count"] = round.model_annotators.count()
        context["can_delete"] = round.state != Round.State.OPEN and not has_work(round)
        if asks_why(round) and context["progress"].filled:
            context |= {"asks_why": True, "grown": grown_version(round)}
        if round.version.is_breakdown and round.state == Round.State.CLOSED and context["progress"].filled:
            context["form"] = NewRoundForm(for_errors=True, **starting_choices(round))
    return render_page(request, "studio/round.html", round.name, context)


@admin_page
def progress(request: HttpRequest, round_id: int) -> HttpResponse:
    return render(request, "studio/round_progress.html", _progress(_round(round_id)))


def _progress(round: Round) -> dict[str, Any]:
    leases = Assignment.objects.filter(
        participant__posting=round.posting_id, state=Assignment.State.LEASED, expires_at__gt=timezone.now()
    )
    return {
        "round": round,
        "progress": progress_of([round])[round.pk],
        "workers": round.posting.participants.filter(is_preview=False).count(),
        "at_work": leases.count() if round.state == Round.State.OPEN else 0,
        "headline": headlines([round]).get(round.pk),
    }


@researcher_page
@require_POST
def open_(request: HttpRequest, round_id: int) -> HttpResponse:
    open_round(_round(round_id))
    return redirect("studio:round", round_id)


@researcher_page
@require_POST
def close(request: HttpRequest, round_id: int) -> HttpResponse:
    close_round(_round(round_id))
    return redirect("studio:round", round_id)


@researcher_page
def change(request: HttpRequest, round_id: int) -> HttpResponse:
    round = _round(round_id)
    form = SettingsForm(round, request.POST or None)
    if form.is_valid():
        try:
            if job := start_changing_round(round, **form.cleaned_data):
                return redirect(job)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "The settings are saved.")
            return redirect("studio:round", round_id)
    context = {"round": round, "tab": "overview", "form": form}
    return render_page(request, "studio/round_settings.html", round.name, context, status=400 if form.errors else 200)


@researcher_page
@require_POST
def delete(request: HttpRequest, round_id: int) -> HttpResponse:
    round = _round(round_id)
    if job := start_deleting_round(round):
        return redirect(job)
    messages.success(request, f"The round {round} is deleted.")
    return redirect("admin:index")


@researcher_page
def new(request: HttpRequest) -> HttpResponse:
    """?corpus=, ?batch=, ?source= and ?version= are ids to start from, and ?where= is a condition."""
    start = _asked_for(request)
    if request.method == "GET" and list(request.GET) == ["version"] and (last := _round_to_follow(start["version"])):
        return redirect("studio:next_round", last.pk)
    return _form_page(request, "New round", start)


def _round_to_follow(version: Version) -> Round | None:
    """A revised taxonomy is tried as its last round was, on the same corpus."""
    if version.is_breakdown or version != Version.objects.named(version.taxonomy.name):
        return None
    last = (
        Round.objects.filter(version__taxonomy=version.taxonomy_id, origin=Round.Origin.WORKERS).order_by("pk").last()
    )
    return last if last and last.version_id != version.pk and last.state == Round.State.CLOSED else None


@researcher_page
def following(request: HttpRequest, round_id: int) -> HttpResponse:
    last = get_object_or_404(Round, pk=round_id)
    return _form_page(request, f"Next round after {last}", next_choices(last), last)


def _form_page(request: HttpRequest, title: str, start: dict[str, Any], last: Round | None = None) -> HttpResponse:
    form = NewRoundForm(request.POST or None, **start)
    if form.is_valid():
        try:
            made = start_round(open_now="open" in request.POST, **form.choices())
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect(made) if isinstance(made, Job) else redirect("studio:round", made.pk)
    context = {"form": form, "last": last, "repeats_batch": last and repeats_batch(last, start)}
    return render_page(request, "studio/new_round.html", title, context, status=400 if form.errors else 200)


def _asked_for(request: HttpRequest) -> dict[str, Any]:
    def row(rows: Any, name: str) -> Any:
        number = request.GET.get(name, "")
        return rows.filter(pk=number).first() if number.isdecimal() and len(number) < 19 else None

    source, batch = row(Round.objects, "source"), row(Batch.objects, "batch")
    corpus = batch.corpus if batch else row(Corpus.objects, "corpus")
    version = row(Version.objects.published(), "version")
    if version and not version.is_breakdown and not source:
        # Error categories are for turns that broke down.
        finished = Round.objects.filter(version__taxonomy__name=BREAKDOWN, state=Round.State.CLOSED)
        finished = finished.filter(corpus=corpus) if corpus else finished
        source = finished.filter(pk__in=rounds_behind(version)).first() or finished.first()
    return starting_choices(source, version) | {
        "corpus": corpus,
        "batch": batch,
        "selection": {"where": request.GET.getlist("where")},
    }


def starting_choices(source: Round | None, version: Version | None = None) -> dict[str, Any]:
    if source is None:
        return {"version": version or Version.objects.named(BREAKDOWN)}
    if version is None:
        grown = grown_version(source)
        version = grown if grown and not grown.is_draft else Version.objects.named(USUAL_ERROR_TAXONOMY)
    choices = {"source": source, "version": version, "language": source.posting.language}
    if source.origin != Round.Origin.IMPORTED:
        # A small team can't fill more places than it had before.
        choices["annotators"] = min(source.annotators, USUAL_ANNOTATORS)
    return choices


@researcher_page
def forecast(request: HttpRequest) -> HttpResponse:
    """What the form's present values would make. It writes nothing."""
    form = NewRoundForm(request.POST or request.GET)
    try:
        context = _forecast(form.choices()) if form.is_valid() else {}
    except Refusal as refusal:
        context = {"refusal": refusal}
    return render(request, "studio/forecast.html", context)


def _forecast(choices: dict[str, Any]) -> dict[str, Any]:
    barred = choices.pop("barred")
    del choices["language"]
    draft = draft_round(**choices)
    cautions = open_door_cautions(draft, barred)
    if is_big(draft):
        return {"is_big": True, "cautions": cautions}
    targets = targets_of(draft)
    dialogues = len({dialogue_id for dialogue_id, _ in targets})
    places = sum(first_places(draft, position)[0] for position in range(dialogues))
    return {
        "draft": draft,
        "turns": len(targets),
        "dialogues": dialogues,
        "judgements": round(len(targets) * places / dialogues),
        "cautions": [*target_cautions(draft, targets), *cautions],
    }
