"""Starting a draft, the forms and buttons that edit it, and publishing it."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from access.models import can_change
from access.pages import View, admin_page, render_page, researcher_page
from core.errors import NotFound, Refusal
from corpus.models import Turn
from taxonomy import actions, categories, flows
from taxonomy.answers import LABEL_SEPARATOR
from taxonomy.changes import changes_between
from taxonomy.drawing import flow_svg
from taxonomy.flows import movable_questions
from taxonomy.forms import (
    CategoryForm,
    ExampleForm,
    GroupForm,
    ImportForm,
    Invalid,
    NewForm,
    PartForm,
    QuestionForm,
    SettingsForm,
    SplitForm,
    question_page,
    seen_in,
    typed_text,
)
from taxonomy.models import Version
from taxonomy.queries import version_or_404
from taxonomy.scheme import Scheme
from taxonomy.views.versions import gaps_of, render_version

Show = Callable[[HttpRequest, Version, Any], HttpResponse]


@researcher_page
def new(request: HttpRequest) -> HttpResponse:
    return _start(request, NewForm, "New taxonomy", "Start the draft")


@researcher_page
def upload(request: HttpRequest) -> HttpResponse:
    return _start(request, ImportForm, "Import a taxonomy", "Import")


def _start(request: HttpRequest, kind: Any, title: str, button: str) -> HttpResponse:
    form = kind(request.POST, request.FILES) if request.method == "POST" else kind()
    if form.is_valid():
        try:
            return redirect(form.save())
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "button": button}
    return render_page(request, "taxonomy/start.html", title, context, 400 if form.is_bound else 200)


@researcher_page
@require_POST
def revise(request: HttpRequest, version_id: int) -> HttpResponse:
    return redirect(actions.start_draft(version_or_404(version_id)))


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


def _edit(request: HttpRequest, version_id: int, kind: type[PartForm], show: Show) -> HttpResponse:
    """Shows a part's form, or saves it. Whatever goes wrong, the typed text comes back."""
    if request.method != "POST":
        draft = version_or_404(version_id)
        return show(request, draft, kind(draft.scheme, request.GET)) if draft.is_draft else redirect(draft)
    try:
        with actions.changing(draft := Version(pk=version_id)) as scheme:
            page = kind(scheme, request.GET, request.POST).save()
    except actions.Conflict as gone:
        return _hand_back(request, str(gone))
    except NotFound:
        return _hand_back(request, "Someone else has removed what you were editing, or changed its code.")
    except Refusal as refusal:
        draft = version_or_404(version_id)
        form = kind(draft.scheme, request.GET, request.POST)
        is_stale = form.take_in_their_changes()
        if is_stale:
            form.add_error(None, "Not saved: someone else changed this meanwhile. Check the form, and save again.")
        elif not isinstance(refusal, Invalid):
            form.add_error(None, str(refusal))
        response = show(request, draft, form)
        response.status_code = 409 if is_stale else 400
        return response
    messages.success(request, "Saved.")
    return redirect(draft.get_absolute_url() + page)


def _hand_back(request: HttpRequest, reason: str) -> HttpResponse:
    typed = typed_text(request.POST, [*seen_in(request.POST)] or ["note"])
    return render_page(request, "taxonomy/not_saved.html", "Not saved", {"reason": reason, "typed": typed}, 409)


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
    say = draft.scheme.say
    kinds = [
        (kind, label, [([(turn.speaker, say(turn.text)) for turn in it.turns], say(it.note)) for it in examples])
        for kind, label in ExampleForm.KINDS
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
        with actions.changing(draft) as scheme:
            borrowed = categories.borrow(scheme, lender, request.POST.getlist("code"))
        messages.success(request, f"Borrowed {', '.join(map(scheme.caption, borrowed))} from {lender}.")
        return redirect(f"{draft.get_absolute_url()}#category-{borrowed[0].code}")
    offered = lender.scheme if lender else None
    rows = [(it.code, offered.caption(it), offered.say(it.definition)) for it in offered.categories] if offered else []
    return render_version(request, draft, "borrow", "categories", {"lenders": lenders, "lender": lender, "rows": rows})


@researcher_page
def publish(request: HttpRequest, version_id: int) -> HttpResponse:
    refusal, note = "", request.POST.get("note")
    if request.method == "POST":
        draft = Version.objects.drafts().filter(pk=version_id).first()
        if draft is None:
            return _hand_back(request, "The draft has been published or discarded meanwhile.")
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


@researcher_page
@require_POST
def act(request: HttpRequest, version_id: int) -> HttpResponse:
    """A button's value is its action, and after a colon what it acts on. Others act on the ticked categories."""
    draft, seen = version_or_404(version_id), request.POST.get("digest", "")
    action, _, subject = request.POST.get("action", "").partition(":")
    if action == "discard":
        actions.discard_draft(draft, seen)
        messages.success(request, "The draft is discarded.")
        return redirect("taxonomy:list")
    try:
        with actions.changing(draft, seen) as scheme:
            page = _on_categories(scheme, action, subject, request.POST)
            if page is None:
                page = _on_flow(scheme, action, subject)
    except NotFound as missing:
        raise Refusal(str(missing)) from missing
    if action == "merge":
        messages.success(request, "Merged. Now give the merged category its name and definition.")
    return redirect(draft.get_absolute_url() + page)


def _on_categories(scheme: Scheme, action: str, subject: str, data: QueryDict) -> str | None:
    """Returns the page to go to, relative to the draft's, or None if the action is not one of these."""
    ticked = data.getlist("code")
    match action:
        case "merge":
            return f"category/?code={categories.merge(scheme, ticked).code}"
        case "remove":
            categories.remove(scheme, ticked)
        case "group":
            categories.put_under(scheme, ticked, data.get("group") or None)
        case "move":
            categories.move_before(scheme, ticked, data.get("before") or None)
        case "up" | "down":
            categories.step(scheme, subject, -1 if action == "up" else 1)
            return f"#category-{subject}"
        case "renumber":
            categories.renumber(scheme)
        case "group-up":
            categories.raise_group(scheme, subject)
        case "merge-groups":
            return f"group/?code={categories.merge_groups(scheme, data.getlist('group_code')).code}"
        case "remove-group":
            categories.remove_group(scheme, subject)
        case "remove-examples" | "remove-counter_examples":
            category = scheme.category(data.get("code", ""))
            examples = getattr(category, action.removeprefix("remove-"))
            examples[:] = [it for number, it in enumerate(examples, 1) if str(number) != subject]
            return f"category/?code={category.code}"
        case _:
            return None
    return ""


def _on_flow(scheme: Scheme, action: str, subject: str) -> str:
    match action:
        case "start-flow":
            flows.start_flow(scheme)
        case "remove-flow":
            flows.remove_flow(scheme)
        case "add-question":
            return question_page(flows.add_question(scheme, before=subject or None).id)
        case "ask-about":
            return question_page(flows.ask_about(scheme, subject).id)
        case "ask-earlier":
            flows.ask_earlier(scheme, subject)
            return question_page(subject)
        case "start-here":
            flows.start_with(scheme, subject)
            return question_page(subject)
        case "remove-question":
            flows.remove_question(scheme, subject)
        case _:
            raise Refusal("The editor has no such action.")
    return "flow/"
