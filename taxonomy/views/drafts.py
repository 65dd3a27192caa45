"""Starting a draft, adding a labelled turn to it, and publishing it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from access.pages import render_page, researcher_page
from core.errors import Refusal
from corpus.models import Turn
from taxonomy import actions
from taxonomy.answers import LABEL_SEPARATOR
from taxonomy.changes import changes_between
from taxonomy.forms.versions import ImportForm, NewForm
from taxonomy.models import Version
from taxonomy.queries import version_or_404
from taxonomy.views.editor import hand_back
from taxonomy.views.versions import gaps_of, render_version


@researcher_page
def new(request: HttpRequest) -> HttpResponse:
    return _start(request, NewForm, NewForm.save, "New taxonomy", "Start the draft")


@researcher_page
def upload(request: HttpRequest) -> HttpResponse:
    save = partial(ImportForm.save, warn=partial(messages.warning, request))
    return _start(request, ImportForm, save, "Import a taxonomy", "Import")


def _start(request: HttpRequest, kind: Any, save: Callable[[Any], Version], title: str, button: str) -> HttpResponse:
    form = kind(request.POST, request.FILES) if request.method == "POST" else kind()
    if form.is_valid():
        try:
            return redirect(save(form))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "button": button}
    return render_page(request, "taxonomy/start.html", title, context, 400 if form.is_bound else 200)


@researcher_page
@require_POST
def revise(request: HttpRequest, version_id: int) -> HttpResponse:
    draft, is_new = actions.draft_following(version := version_or_404(version_id))
    if not is_new:
        messages.info(request, f"{version} already has this draft. To start afresh, discard it first.")
    return redirect(draft)


@researcher_page
@require_POST
def make_example(request: HttpRequest, version_id: int) -> HttpResponse:
    version, turn_id = version_or_404(version_id), request.POST.get("turn", "")[:18]
    turn = Turn.objects.filter(pk=turn_id).first() if turn_id.isdecimal() else None
    if turn is None:
        raise Refusal("There is no such turn.")
    label, parts = LABEL_SEPARATOR.join(filter(None, request.POST.getlist("label"))), request.POST.getlist("part")
    counter, back = bool(request.POST.get("counter")), request.POST.get("back") or request.headers.get("Referer", "")
    back = back if url_has_allowed_host_and_scheme(back, request.get_host()) else ""
    kind = "a counter-example" if counter else "an example"
    try:
        draft = actions.make_example(version, turn, label, counter=counter, parts=parts)
    except actions.WhichPart as split:
        asked = {"turn": turn, "label": label, "counter": counter, "parts": parts, "back": back, "split": split}
        return render_page(request, "taxonomy/which_part.html", f"Of which part is it {kind}?", asked)
    link = format_html(
        '<a class="underline" href="{}">the draft that follows {}</a>', draft.get_absolute_url(), draft.parent
    )
    messages.success(request, format_html("The turn is now {} in {}.", kind, link))
    return redirect(back or draft)


@researcher_page
def publish(request: HttpRequest, version_id: int) -> HttpResponse:
    refusal, note = "", request.POST.get("note")
    if request.method == "POST":
        draft = Version.objects.drafts().filter(pk=version_id).first()
        if draft is None:
            return hand_back(request, "The draft has been published or discarded meanwhile.")
        try:
            version = actions.publish_version(draft, note or "", request.POST.get("digest", ""))
        except Refusal as error:
            refusal = str(error).splitlines()[0]
        else:
            messages.success(request, f"Published {version}.")
            return redirect(version)
    draft = version_or_404(version_id)
    if not draft.is_draft:
        return redirect(draft)
    latest = Version.objects.published().filter(taxonomy=draft.taxonomy).defer("content").first()
    context = {
        "refusal": refusal,
        "note": draft.note if note is None else note,
        "gaps": gaps_of(draft),
        "changes": changes_between(draft.parent, draft) if draft.parent else [],
        "latest": latest,
        "name": f"{draft.taxonomy}@{(latest.number or 0) + 1 if latest else 1}",
    }
    return render_version(request, draft, "publish", "", context, 400 if refusal else 200)
