"""The page on which groups become a draft taxonomy."""

from itertools import count

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from access.pages import researcher_page
from annotation.models import Round
from core.errors import Refusal
from notes.actions import drafts
from notes.forms import DraftForm
from notes.queries import load_board
from notes.views.frame import render_tab, round_or_404
from taxonomy.models import Taxonomy
from taxonomy.queries import version_or_404


@researcher_page
def make(request: HttpRequest, round_id: int) -> HttpResponse:
    round = round_or_404(round_id)
    grouping = load_board(round)[1]
    form = DraftForm(grouping, request.POST if request.method == "POST" else None, _free_name(round))
    if form.is_valid():
        given = form.cleaned_data
        try:
            if request.POST.get("action") == "add":
                draft = drafts.add_to_draft(round, version_or_404(given["add_to"]), given["groups"])
            else:
                draft = drafts.draft_taxonomy(round, given["name"], given["groups"])
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "The groups are now categories of this draft. Check them before you publish it.")
            return redirect(draft)
    ticked = set(map(str, form["groups"].value() or []))
    groups = [(it, str(id) in ticked) for id, it in grouping.summaries.items() if it.notes]
    context = {"form": form, "groups": groups, "waiting": len(grouping.waiting)}
    context["unnamed"] = sum(not summary.group.name for summary, _ in groups)
    return render_tab(request, round, "taxonomy", context, status=400 if form.is_bound else 200)


def _free_name(round: Round) -> str:
    taken = {name.lower() for name in Taxonomy.objects.values_list("name", flat=True)}
    names = (f"{round.name[:80].strip()} errors{f' {number}' if number > 1 else ''}" for number in count(1))
    return next(name for name in names if name.lower() not in taken)
