"""The buttons of the draft editor. They go by codes, so they act only on a draft that is as their page showed it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from access.pages import researcher_page
from core.errors import NotFound, Refusal
from taxonomy import actions, categories, flows
from taxonomy.forms.categories import category_page, group_page
from taxonomy.forms.flows import question_page
from taxonomy.keys import example_by_key
from taxonomy.queries import version_or_404
from taxonomy.scheme import Scheme

Done = tuple[str, str]  # how Undo names the change, and the page to go to, relative to the draft's
_LASTING_PAGES = ("flow/", "manual/", "settings/", "changes/")  # any other may be about a part that Undo takes away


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
    if action in ("undo", "redo"):
        messages.success(request, actions.undo(draft, seen, redo=action == "redo").outcome)
        page = subject.removeprefix(draft.get_absolute_url())
        return redirect(draft.get_absolute_url() + page * (page in _LASTING_PAGES))
    try:
        with actions.editing(draft, seen, request.user) as change:
            scheme = change.scheme
            change.what, page = _on_categories(scheme, action, subject, request.POST) or _on_flow(
                scheme, action, subject
            )
    except NotFound as missing:
        raise Refusal(str(missing)) from missing
    if action == "merge":
        messages.success(request, "Merged. Now give the merged category its name and definition.")
    return redirect(draft.get_absolute_url() + page)


def _on_categories(scheme: Scheme, action: str, subject: str, data: QueryDict) -> Done | None:
    ticked = data.getlist("code")
    named = scheme.captions(it for it in scheme.categories if it.code in ticked)
    match action:
        case "merge":
            return f"Merge {named}", category_page(categories.merge(scheme, ticked))
        case "remove":
            categories.remove(scheme, ticked)
            return f"Remove {named}", ""
        case "group":
            categories.put_under(scheme, ticked, data.get("group") or None)
            return f"Change the main category of {named}", ""
        case "move":
            categories.move_before(scheme, ticked, data.get("before") or None)
            return f"Move {named}", ""
        case "up" | "down":
            categories.step(scheme, subject, -1 if action == "up" else 1)
            return f"Move {scheme.caption(scheme.category(subject))} {action}", f"#category-{subject}"
        case "renumber":
            categories.renumber(scheme)
            return "Renumber", ""
        case "group-up":
            categories.raise_group(scheme, subject)
            return f"Move the main category {scheme.caption(scheme.group(subject))} up", ""
        case "merge-groups":
            codes = data.getlist("group_code")
            named = scheme.captions(it for it in scheme.groups if it.code in codes)
            return f"Merge {named}", group_page(categories.merge_groups(scheme, codes))
        case "remove-group":
            named = scheme.caption(scheme.group(subject))
            categories.remove_group(scheme, subject)
            return f"Ungroup {named}", ""
        case "remove-example":
            category, kind, example = example_by_key(scheme, subject)
            getattr(category, kind).remove(example)
            return f"Remove an example of {scheme.caption(category)}", category_page(category)
    return None


def _on_flow(scheme: Scheme, action: str, subject: str) -> Done:
    question = f"question {flows.walk(scheme).numbers.get(subject)}"
    match action:
        case "start-flow":
            flows.start_flow(scheme)
            return "Build a flow", "flow/"
        case "remove-flow":
            flows.remove_flow(scheme)
            return "Remove the flow", "flow/"
        case "add-question":
            return "Add a question", question_page(flows.add_question(scheme, before=subject or None).id)
        case "ask-about":
            added = flows.ask_about(scheme, subject)
            return f"Add a question for {scheme.caption(scheme.category(subject))}", question_page(added.id)
        case "ask-earlier":
            flows.ask_earlier(scheme, subject)
            return f"Ask {question} earlier", question_page(subject)
        case "start-here":
            flows.start_with(scheme, subject)
            return f"Start the flow at {question}", question_page(subject)
        case "remove-question":
            flows.remove_question(scheme, subject)
            return f"Remove {question}", "flow/"
    raise Refusal("The editor has no such action.")
