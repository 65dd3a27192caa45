"""The pages of the draft editor that hold a form for one part."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from access.models import can_change
from access.pages import View, admin_page, render_page, researcher_page
from core.errors import NotFound, Refusal
from taxonomy import actions, categories
from taxonomy.drawing import flow_svg
from taxonomy.flows import movable_questions
from taxonomy.forms.categories import CategoryForm, ExampleForm, GroupForm, SplitForm
from taxonomy.forms.flows import QuestionForm
from taxonomy.forms.parts import Invalid, PartForm, seen_in, typed_text
from taxonomy.forms.versions import SettingsForm
from taxonomy.manual import shown_turns
from taxonomy.models import Version
from taxonomy.queries import version_or_404
from taxonomy.views.versions import gaps_of, render_version

Show = Callable[[HttpRequest, Version, Any], HttpResponse]
_GONE = "What you were editing is no longer in the draft. It was removed or merged, or its making was undone."


def _edit(request: HttpRequest, version_id: int, kind: type[PartForm], show: Show) -> HttpResponse:
    """Shows a part's form, or saves it. Whatever goes wrong, the typed text comes back."""
    if request.method != "POST":
        draft = version_or_404(version_id)
        return show(request, draft, kind(draft.scheme, request.GET)) if draft.is_draft else redirect(draft)
    try:
        with actions.editing(draft := Version(pk=version_id), by=request.user) as change:
            form = kind(change.scheme, request.GET, request.POST)
            page, change.what = form.save(), form.what
    except actions.Conflict as gone:
        return hand_back(request, str(gone))
    except NotFound:
        return hand_back(request, _GONE, version_or_404(version_id))
    except Refusal as refusal:
        draft = version_or_404(version_id)
        form = kind(draft.scheme, request.GET, request.POST)
        if form.is_stale:
            form.add_error(None, "Not saved: someone else changed this meanwhile. Check the form, and save again.")
        elif not isinstance(refusal, Invalid):
            form.add_error(None, str(refusal))
        response = show(request, draft, form)
        response.status_code = 409 if form.is_stale else 400
        return response
    messages.success(request, "Saved.")
    return redirect(draft.get_absolute_url() + page)


def hand_back(request: HttpRequest, reason: str, draft: Version | None = None) -> HttpResponse:
    context = {
        "reason": reason,
        "typed": typed_text(request.POST, [*seen_in(request.POST)] or ["note"]),
        "draft": draft,
    }
    return render_page(request, "taxonomy/not_saved.html", "Not saved", context, 409)


def _form_page(kind: type[PartForm], tab: str = "categories") -> View:
    def show(request: HttpRequest, draft: Version, form: PartForm) -> HttpResponse:
        return render_version(request, draft, "part", tab, {"form": form})

    def view(request: HttpRequest, version_id: int) -> HttpResponse:
        return _edit(request, version_id, kind, show)

    return researcher_page(view)


settings = _form_page(SettingsForm, "settings")
group = _form_page(GroupForm)
split = _form_page(SplitForm)
example = _form_page(ExampleForm)


@researcher_page
def category(request: HttpRequest, version_id: int) -> HttpResponse:
    return _edit(request, version_id, CategoryForm, _show_category)


def _show_category(request: HttpRequest, draft: Version, form: CategoryForm) -> HttpResponse:
    scheme = draft.scheme
    kinds = [
        (kind, label, [(it.key, shown_turns(scheme, it, "en"), scheme.say(it.note)) for it in examples])
        for kind, label in ExampleForm.KINDS.items()
        for examples in [getattr(form.category, kind)]
    ]
    return render_version(request, draft, "category", "categories", {"form": form, "kinds": kinds})


@admin_page
def flow(request: HttpRequest, version_id: int) -> HttpResponse:
    if request.method == "POST":
        return _edit(request, version_id, QuestionForm, _show_flow)
    version = version_or_404(version_id)
    editable = version.is_draft and version.scheme.flow and can_change(request.user)
    return _show_flow(request, version, QuestionForm(version.scheme, request.GET) if editable else None)


def _show_flow(request: HttpRequest, version: Version, form: QuestionForm | None) -> HttpResponse:
    scheme = version.scheme
    gaps = [gap for gap in gaps_of(version) if gap.page.startswith("flow/")]
    current = form.question.id if form else ""
    links = {it.id: f"?question={it.id}#current" for it in scheme.questions if form}
    context = {
        "form": form,
        "gaps": gaps,
        "note": scheme.say(scheme.flow.note) if scheme.flow else "",
        "drawing": flow_svg(scheme, "", links=links, current=current, faulty={gap.question for gap in gaps}),
        "can_move": current in movable_questions(scheme),
    }
    return render_version(request, version, "flow", "flow", context)


@researcher_page
def borrow(request: HttpRequest, version_id: int) -> HttpResponse:
    draft = version_or_404(version_id)
    lenders = list(Version.objects.published().defer("content"))
    lender = next((it for it in lenders if str(it) == request.GET.get("from")), None)
    if request.method == "POST":
        if lender is None:
            raise Refusal("Choose the version to borrow from.")
        with actions.editing(draft, by=request.user) as change:
            borrowed = categories.borrow(change.scheme, lender, request.POST.getlist("code"))
            change.what = f"Borrow {change.scheme.captions(borrowed)} from {lender}"
        messages.success(request, f"Borrowed {draft.scheme.captions(borrowed)} from {lender}.")
        return redirect(f"{draft.get_absolute_url()}#category-{borrowed[0].code}")
    offered = lender.scheme if lender else None
    rows = [(it.code, offered.caption(it), offered.say(it.definition)) for it in offered.categories] if offered else []
    return render_version(request, draft, "borrow", "categories", {"lenders": lenders, "lender": lender, "rows": rows})
