"""The admin pages of a posting: recruiting, its workers and their pay."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from access.addresses import site_is_local
from access.pages import changes_nothing, render_page, researcher_page
from core.errors import NotFound, Refusal
from crowd import files, prolific
from crowd.actions import links, payouts, workers
from crowd.actions.postings import USUAL_QUESTIONS, change_terms
from crowd.forms import (
    CodesForm,
    DecisionForm,
    FieldsForm,
    InvitationForm,
    ListQuery,
    PeopleFilter,
    QuestionForms,
)
from crowd.models import Link, Participant, Posting
from crowd.queries.codes import check_codes
from crowd.queries.flags import browser_mates
from crowd.queries.links import link_in
from crowd.queries.pay import SAMPLE, accounts_of, lines_of, payout_in, payouts_of, summarise, sums_of_list
from crowd.queries.workers import ZERO, participant_in, participants_in, people_of, select_participants
from crowd.work import Work, work_with_id

Kind = Link.Kind
_HEADINGS: dict[str, str] = {Kind.LINK: "Plain link", Kind.PROLIFIC: "Prolific study"}
PAGE_SIZE = 50
LINES_PER_PAGE = prolific.MOST_BONUSES
_DONE = {
    "reject": "rejected",
    "exclude": "excluded",
    "reinstate": "reinstated",
    "regroup": "moved",
    "preview": "marked as a preview",
}
MOST_FINDINGS_SHOWN = 1000


@researcher_page
def setup(request: HttpRequest, posting_id: int) -> HttpResponse:
    work = work_with_id(posting_id)
    posting, typed = work.posting, request.POST if request.method == "POST" else None
    texts, pay = FieldsForm(posting, Posting.TEXTS, typed), FieldsForm(posting, Posting.RATES, typed)
    questions = QuestionForms(typed, initial=_as_typed(posting))
    if all(form.is_valid() for form in (texts, pay, questions)):
        changes, asked = texts.changes | pay.changes, _as_asked(questions.cleaned_data)
        if "usual" in request.POST:
            known = {question["text"] for question in asked}
            asked += [question for question in USUAL_QUESTIONS[posting.language] if question["text"] not in known]
        if "usual" in request.POST or questions.has_changed():
            changes["questions"] = asked
        try:
            change_terms(posting, **changes)
            messages.success(request, "Saved.")
            return redirect(request.path)
        except Refusal as refusal:
            texts.add_error(None, str(refusal))
    every = list(posting.links.annotate(joined=Count("participants")).order_by("id"))
    context = {
        "links": [link for link in every if link.kind != Kind.INVITATION],
        "invitations": [link for link in every if link.kind == Kind.INVITATION and not link.revoked_at],
        "has_unnamed_platforms": sum(
            link.kind == Kind.LINK and link.asks_id and not (link.platform or link.revoked_at) for link in every
        )
        > 1,
        "is_local": site_is_local(),
        "texts": texts,
        "questions": questions,
        "pay": pay,
    }
    return render_in_frame(request, work, "setup", "recruiting", context, is_refused=request.method == "POST")


@researcher_page
def edit_link(request: HttpRequest, posting_id: int, link_id: int | None = None) -> HttpResponse:
    work = work_with_id(posting_id)
    link = None if link_id is None else link_in(work.posting, link_id)
    kind = link.kind if link else request.GET.get("kind", Kind.LINK)
    if kind not in _HEADINGS:
        raise Http404
    typed = request.POST if request.method == "POST" else None
    form = FieldsForm(link or Link(group=links.GROUPS[kind]), links.OPTIONS[kind], typed)
    if form.is_valid():
        try:
            if link:
                links.change_link(link, **form.changes)
            else:
                links.add_link(work, kind, **form.cleaned_data)
            return redirect("crowd:setup", posting_id)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "heading": _HEADINGS[kind], "verb": "Save" if link else "Add"}
    return render_in_frame(request, work, "link", "recruiting", context, is_refused=form.is_bound)


@researcher_page
def invite(request: HttpRequest, posting_id: int) -> HttpResponse:
    work = work_with_id(posting_id)
    form = InvitationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            links.invite(work, form.cleaned_data["names"].splitlines(), form.cleaned_data["group"])
            return redirect("crowd:setup", posting_id)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "heading": "Personal invitations", "verb": "Make links"}
    return render_in_frame(request, work, "link", "recruiting", context, is_refused=form.is_bound)


@researcher_page
@require_POST
def revoke(request: HttpRequest, posting_id: int) -> HttpResponse:
    chosen = request.POST.get("link", "")
    links.revoke(link_in(work_with_id(posting_id).posting, number_in(chosen)))
    messages.success(request, "The link is revoked.")
    return redirect("crowd:setup", posting_id)


def _as_typed(posting: Posting) -> list[dict[str, Any]]:
    return [
        {"text": question["text"], "choices": "\n".join(question["choices"]), "optional": not question["required"]}
        for question in posting.questions
    ]


def _as_asked(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {"text": row["text"], "choices": row["choices"].splitlines(), "required": not row["optional"]}
        for row in rows
        if row.get("text") or row.get("choices")
    ]


@researcher_page
def people(request: HttpRequest, posting_id: int) -> HttpResponse:
    work = work_with_id(posting_id)
    ticked = [number_in(pk) for pk in request.POST.getlist("worker")]
    decision = DecisionForm(request.POST if request.method == "POST" else None)
    if _decide(request, work, decision, ticked):
        return redirect(request.get_full_path())
    filters = PeopleFilter(request.GET)
    filters.is_valid()  # a filter that can't be read is left out
    page = Paginator(select_participants(work, **filters.cleaned_data), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "summary": summarise(work),
        "sample": SAMPLE,
        "filters": filters,
        "is_filtered": any(filters.cleaned_data.values()),
        "groups": work.posting.participants.exclude(group="")
        .order_by("group")
        .values_list("group", flat=True)
        .distinct(),
        "page": page,
        "people": people_of(work, page),
        "decision": decision,
        "ticked": ticked,
    }
    return render_in_frame(request, work, "people", "workers", context, is_refused=decision.is_bound)


@researcher_page
def spreadsheet(request: HttpRequest, posting_id: int) -> HttpResponse:
    work = work_with_id(posting_id)
    return files.people_file(work, people_of(work, select_participants(work))).response()


@researcher_page
def person(request: HttpRequest, posting_id: int, participant_id: int) -> HttpResponse:
    work = work_with_id(posting_id)
    participant = participant_in(work.posting, participant_id)
    is_decision = "action" in request.POST
    decision = DecisionForm(request.POST if is_decision else None)
    form = FieldsForm(
        participant, workers.CHANGEABLE, request.POST if request.method == "POST" and not is_decision else None
    )
    if form.is_valid():
        workers.change_worker(participant, **form.changes)
        messages.success(request, "Saved.")
    if form.is_valid() or _decide(request, work, decision, [participant_id]):
        return redirect(request.path)
    submissions = list(participant.worker.submissions.filter(link__posting=work.posting).select_related("link"))
    context = {
        "person": people_of(work, [participant])[0],
        "participant": participant,
        "answers": sorted((participant.answers or {}).items()),
        "consents": participant.consents.all(),
        "payments": participant.payments.select_related("payout").order_by("id"),
        "unproven_joins": participant.tickets.filter(is_trusted=False).count(),
        "elsewhere": participant.worker.participations.count() - 1,
        "submissions": submissions if len(submissions) > 1 else [],
        "mates": browser_mates(participant),
        "clashes": work.clashes(participant_id),
        "decision": decision,
        "form": form,
    }
    return render_in_frame(request, work, "person", "workers", context, is_refused=request.method == "POST")


@researcher_page
@require_POST
def erase(request: HttpRequest, posting_id: int, participant_id: int) -> HttpResponse:
    participant = participant_in(work_with_id(posting_id).posting, participant_id)
    if "sure" not in request.POST:
        raise Refusal("Tick the box to confirm, since erasing can't be undone.")
    workers.erase_worker(participant.worker, even_if_unpaid="even_if_unpaid" in request.POST)
    messages.success(request, f"The personal data of {participant} is erased.")
    return redirect("crowd:person", posting_id, participant_id)


def _decide(request: HttpRequest, work: Work, form: DecisionForm, participant_ids: list[int]) -> bool:
    """Returns whether it was done. Otherwise the form says why not."""
    if not form.is_valid():
        return False
    chosen = list(participants_in(work.posting).filter(pk__in=participant_ids))
    try:
        if not chosen:
            raise Refusal("Tick at least one worker.")
        for participant in chosen:
            _apply(work, participant, **form.cleaned_data)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return False
    messages.success(request, f"{len(chosen)} worker{pluralize(len(chosen))} {_DONE[form.cleaned_data['action']]}.")
    return True


def _apply(work: Work, participant: Participant, action: str, reason: str, group: str) -> None:
    if action == "regroup":
        if not group:
            raise Refusal("Name the group to move them to.")
        workers.change_worker(participant, group=group)
    else:
        workers.decide(work, participant, action, reason)


@researcher_page
def payments(request: HttpRequest, posting_id: int) -> HttpResponse:
    work = work_with_id(posting_id)
    if request.method == "POST":
        chosen = request.POST.get("link")
        link = link_in(work.posting, number_in(chosen)) if chosen else None
        payout = payouts.issue_payout(work, link, request.user.get_username(), request.POST.get("study"))
        messages.success(request, f"Batch {payout.pk} is ready to download.")
        return redirect(request.path)
    page = Paginator(payouts_of(work.posting), 50).get_page(request.GET.get("page"))
    context = {"accounts": accounts_of(work), "page": page, "most_bonuses": prolific.MOST_BONUSES}
    return render_in_frame(request, work, "payments", "workers", context)


@researcher_page
def lines(request: HttpRequest, posting_id: int) -> HttpResponse:
    work, query = work_with_id(posting_id), ListQuery(request.GET)
    if not query.is_valid():
        raise Http404
    which = {name: value for name, value in query.cleaned_data.items() if name in request.GET}
    sums = sums_of_list(work, **which)
    page = Paginator(list(sums.items()), LINES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "lines": lines_of(work, dict(page)), "total": sum(sums.values(), ZERO), "which": which}
    return render_in_frame(request, work, "lines", "workers", context)


@researcher_page
def approvals(request: HttpRequest, posting_id: int, link_id: int) -> HttpResponse:
    work = work_with_id(posting_id)
    link = link_in(work.posting, link_id)
    ids, study, part = request.GET.get("ids", "submission"), request.GET.get("study"), request.GET.get("part")
    return files.approval_list(work, link, ids, study, number_in(part) if part else None).response()


@researcher_page
@require_POST
def payout(request: HttpRequest, posting_id: int) -> HttpResponse:
    """Downloads or cancels one. The download is a POST because it is recorded."""
    work = work_with_id(posting_id)
    chosen = payout_in(work.posting, number_in(request.POST.get("payout", "")))
    if "cancel" not in request.POST:
        return files.payout_file(work, chosen, again="again" in request.POST).response()
    payouts.cancel_payout(chosen)
    messages.success(request, f"Batch {chosen.pk} is cancelled, and its sums are due again.")
    return redirect("crowd:payments", posting_id)


@changes_nothing
@researcher_page
def codes(request: HttpRequest, posting_id: int) -> HttpResponse:
    work = work_with_id(posting_id)
    form = CodesForm(request.POST if request.method == "POST" else None)
    findings = check_codes(work, form.cleaned_data["pasted"]) if form.is_valid() else []
    context = {
        "form": form,
        "total": len(findings),
        "verdicts": Counter(finding.verdict.label for finding in findings).most_common(),
        "findings": sorted(findings, key=lambda finding: finding.is_good)[:MOST_FINDINGS_SHOWN],
    }
    return render_in_frame(request, work, "codes", "workers", context, is_refused=bool(form.errors))


def render_in_frame(
    request: HttpRequest, work: Work, template: str, tab: str, context: dict[str, Any], *, is_refused: bool = False
) -> HttpResponse:
    """A page inside the round's or collection's own heading and tabs."""
    frame = work.frame_context(tab) | {"frame": work.frame, "work": work, "posting": work.posting}
    title = f"{tab.capitalize()} · {work.title}"
    return render_page(request, f"crowd/{template}.html", title, frame | context, 400 if is_refused else 200)


def number_in(text: str) -> int:
    """An id from a form's button or checkbox."""
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise NotFound("There is no such row.")
    return int(text)
