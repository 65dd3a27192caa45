"""The pages that workers see, and a researcher's ways into them."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from access.pages import admin_page, researcher_page
from annotation.crowd_work import RoundWork
from annotation.models import Round
from annotation.payload import round_labels, version_labels
from annotation.previews import rehearse_round, rehearse_version
from annotation.queries.team import invitations_of
from core.errors import NotFound, Refusal
from core.markdown import render_markdown
from crowd.actions.links import invite
from crowd.models import Link, Posting
from crowd.queries.links import find_link
from taxonomy.models import Version

_ROUNDS = Round.objects.select_related("posting", "version").defer("version__content")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # the address holds the link's secret, and may hold the worker's id
    "Cache-Control": "no-store",
}


@require_safe
@gzip_page  # it holds the whole manual, so that the manual opens without a connection
def enter(request: HttpRequest, code: str) -> HttpResponse:
    """Each kind of posting has a template of its name. The page joins by itself, so a link checker makes no worker."""
    try:
        link = find_link(code)
    except NotFound:
        return unknown_link(request)
    posting = link.posting
    config: dict[str, Any] = {"code": code, "link": link.kind, "api": reverse("annotation:next").removesuffix("next/")}
    context: dict[str, Any] = {
        "config": config,
        "asks_id": link.kind == Link.Kind.LINK and link.asks_id,
        "instructions": render_markdown(posting.instructions),
    }
    if posting.kind == Posting.Kind.ROUND:
        round = _ROUNDS.filter(posting=posting).first()
        if round is None:
            return unknown_link(request)
        context |= round_labels(round)
        config["looks_back"] = link.kind == Link.Kind.INVITATION
        if config["looks_back"] and invitations_of(request.user).filter(pk=link.pk).exists():
            config["has_account"] = True
            context["way_back"] = reverse("studio:round", args=[round.pk])
    return worker_page(posting.kind, posting.language, context)


@admin_page
@require_safe
def preview(request: HttpRequest, round_id: int) -> HttpResponse:
    round = get_object_or_404(_ROUNDS, pk=round_id)
    context = round_labels(round) | {
        "config": {"rehearsal": rehearse_round(round)},
        "instructions": render_markdown(round.posting.instructions),
        "way_back": reverse("studio:round", args=[round.pk]),
    }
    return worker_page("round", round.posting.language, context)


@admin_page
@require_safe
def try_version(request: HttpRequest, version_id: int) -> HttpResponse:
    """Takes `?language=ja`, and `?flow=no` for the list of categories."""
    version = get_object_or_404(Version, pk=version_id)
    scheme = version.scheme
    if not scheme.categories:
        raise Refusal(f"{version} has no category to choose yet. Add one first.")
    language = request.GET.get("language", scheme.languages[0])
    if language not in dict(settings.LANGUAGES):
        language = settings.LANGUAGE_CODE
    has_flow = scheme.flow is not None and any(question.id == scheme.flow.start for question in scheme.questions)
    context = version_labels(version, language, uses_flow=has_flow and request.GET.get("flow") != "no") | {
        "config": {"rehearsal": rehearse_version(version)},
        "way_back": reverse("taxonomy:version", args=[version.pk]),
    }
    return worker_page("round", language, context)


@researcher_page
@require_POST
def label(request: HttpRequest, round_id: int) -> HttpResponse:
    """Takes a researcher to their own invitation, which their first click makes."""
    round = get_object_or_404(_ROUNDS, pk=round_id)
    link = invitations_of(request.user).filter(posting=round.posting).first()
    if link is None:
        if round.state == Round.State.CLOSED:
            raise Refusal(f"{round} is closed, so there is nothing to label.")
        [link] = invite(RoundWork(round), [request.user.get_username()])
    return redirect("annotation:enter", link.code)


def worker_page(template: str, language: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    with translation.override(language):
        html = render_to_string(f"annotation/worker/{template}.html", context)
    return HttpResponse(html, status=status, headers=_HEADERS | {"Content-Language": language})


def unknown_link(request: HttpRequest) -> HttpResponse:
    return worker_page("unknown", translation.get_language_from_request(request), {}, status=404)
