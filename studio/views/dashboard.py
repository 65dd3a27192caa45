"""The admin's first page, with the rounds and what to do next with each, and the sidebar."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import Exists, Max, OuterRef, Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from access.models import can_change
from agreement.queries.reports import headlines
from annotation.models import Round
from annotation.queries.rounds import RoundProgress, progress_of
from corpus.models import Corpus
from jobs.models import Job
from notes.models import Origin
from studio.views.grown import asks_why

ROUNDS_PER_PAGE = 25
_FAILURES_SHOW_FOR = timedelta(days=1)
# (title, Material icon, URL name)
STUDY = [
    ("Rounds", "donut_large", "admin:index"),
    ("Corpora", "chat", "studio:corpora"),
    ("Taxonomies", "account_tree", "taxonomy:list"),
    ("Collections", "add_comment", "collection:list"),
]
SITE = [
    ("Jobs", "pending_actions", "jobs:list"),
    ("API tokens", "key", "access:tokens"),
    ("API reference", "code", "access:reference"),
]
ROWS = [
    ("Judgements", "checklist", "admin:annotation_judgement_changelist"),
    ("Assignments", "assignment", "admin:annotation_assignment_changelist"),
]
ACCOUNTS = ("Accounts", "group", "access:accounts")


class Action(NamedTuple):
    text: str
    view: str = "studio:round"  # a URL name that takes the round's id
    anchor: str = ""
    is_due: bool = True  # the study waits for it


SEE_FINDINGS = Action("See the findings", "findings:round", is_due=False)
SEE_NOTES = Action("Read the notes", "notes:round", is_due=False)


def dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """Unfold's DASHBOARD_CALLBACK, for templates/admin/index.html."""
    may_act = can_change(request.user)
    rounds = Round.objects.select_related("version__taxonomy", "corpus", "batch").defer("version__content")
    rounds = rounds.annotate(
        is_continued=Exists(Round.objects.filter(Q(source=OuterRef("pk")) | Q(previous=OuterRef("pk")))),
        has_grown=Exists(Origin.objects.filter(round=OuterRef("pk"))),
        newest_number=Max("version__taxonomy__versions__number"),
        is_over=Q(state=Round.State.CLOSED),
    ).order_by("is_over", "-id")
    page = Paginator(rounds, ROUNDS_PER_PAGE).get_page(request.GET.get("page"))
    # A finished round's tasks need not be added up.
    progress = progress_of(round for round in page if not _is_complete(round))
    figures = headlines(list(page))
    rows = [
        {
            "round": round,
            "progress": progress.get(round.pk),
            "headline": figures.get(round.pk),
            "action": next_action(round, progress.get(round.pk)) if may_act else _result(round),
        }
        for round in page
    ]
    jobs = _jobs_worth_showing()
    return context | {
        "title": "Rounds",
        "can_change": may_act,
        "page": page,
        "rows": rows,
        "jobs": jobs,
        "is_busy": not all(job.is_finished for job in jobs),
        "has_corpus": Corpus.objects.exists(),
    }


def _jobs_worth_showing() -> list[Job]:
    under_way = Q(state__in=[Job.State.QUEUED, Job.State.RUNNING], not_before__lte=timezone.now())
    just_failed = Q(state=Job.State.FAILED, finished_at__gt=timezone.now() - _FAILURES_SHOW_FOR)
    return list(Job.objects.filter(under_way | just_failed, queue=Job.Queue.JOBS).defer("params", "result")[:5])


def _is_complete(round: Round) -> bool:
    """Without counting its places. An exclusion may have freed some since it filled."""
    return (round.closed_when_full and not round.vote_revisions) or round.origin == Round.Origin.IMPORTED


def next_action(round: Any, progress: RoundProgress | None) -> Action:
    """`round` has the dashboard's annotations."""
    is_empty = progress is not None and not progress.filled
    if round.state == Round.State.DRAFT:
        return Action("Check and open")
    if round.state == Round.State.OPEN:
        return Action("Hand out the link") if is_empty else Action("Watch progress", is_due=False)
    if is_empty:
        return Action("Reopen or delete", is_due=False)
    if round.is_continued:
        return _result(round)
    if asks_why(round) and not round.has_grown:
        return Action("Group the notes", "notes:board")
    if round.version.is_breakdown and round.notes != Round.Notes.ONLY:
        return Action("Label the errors", anchor="#errors")
    if round.newest_number > round.version.number:
        newest = f"{round.version.taxonomy}@{round.newest_number}"
        return Action(f"Next round with {newest}", "studio:next_round")
    return _result(round)


def _result(round: Round) -> Action:
    return SEE_NOTES if round.notes == Round.Notes.ONLY else SEE_FINDINGS


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    site = [*SITE, ACCOUNTS] if request.user.is_superuser else SITE
    study = [*STUDY, *ROWS] if can_change(request.user) else STUDY
    return [{"items": _items(study, request.path)}, {"items": _items(site, request.path), "separator": True}]


def _items(entries: list[tuple[str, str, str]], path: str) -> list[dict[str, Any]]:
    links = [(title, icon, reverse(name)) for title, icon, name in entries]
    return [
        {"title": title, "icon": icon, "link": link, "active": _is_inside(path, link)} for title, icon, link in links
    ]


def _is_inside(path: str, link: str) -> bool:
    if link == reverse("admin:index"):
        return path == link or path.startswith((f"{link}rounds/", f"{link}postings/"))
    return path.startswith(link)
