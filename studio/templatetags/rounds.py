from typing import Any, NamedTuple

from django import template
from django.db.models import Exists, OuterRef
from django.urls import reverse

from annotation.models import Exercise, Note, Round
from detection.models import Run
from model_annotators.models import ModelAnnotator
from notes.models import Board

register = template.Library()
_TAKE_A_THRESHOLD = ("findings", "report", "export")


class Tab(NamedTuple):
    name: str
    url: str
    is_used: bool


@register.inclusion_tag("studio/round_tabs.html", takes_context=True)
def round_tabs(context: Any, round: Round) -> dict[str, Any]:
    """Those that the round makes no use of yet stand aside, after the others."""
    rows = {"exercises": Exercise, "notes": Note, "boards": Board, "models": ModelAnnotator, "runs": Run}
    found = [Exists(model._default_manager.filter(round=OuterRef("pk"))) for model in rows.values()]
    has = dict(zip(rows, Round.objects.values_list(*found).get(pk=round.pk), strict=True))
    may_act, has_labels = context.get("can_change"), round.notes != Round.Notes.ONLY
    recruits, is_draft = may_act and round.origin == Round.Origin.WORKERS, round.state == Round.State.DRAFT
    has_notes = round.notes != Round.Notes.OPTIONAL or has["notes"] or has["boards"]
    # (name, URL name, its argument, whether it applies, whether it is in use)
    possible = [
        ("overview", "studio:round", round.pk, True, True),
        ("findings", "findings:round", round.pk, has_labels, not is_draft),
        ("report", "agreement:report", round.pk, has_labels, not is_draft and round.annotators != 1),
        ("notes", "notes:round", round.pk, True, has_notes and not is_draft),
        ("models", "model_annotators:round", round.pk, has_labels, has["models"]),
        ("workers", "crowd:people", round.posting_id, may_act, not is_draft),
        ("recruiting", "crowd:setup", round.posting_id, recruits, round.state != Round.State.CLOSED),
        ("quality", "annotation:exercises", round.pk, recruits, has["exercises"] or is_draft),
        ("detectors", "detection:leaderboard", round.pk, has_labels and round.version.is_breakdown, has["runs"]),
        ("export", "exchange:export", round.pk, True, not is_draft),
    ]
    threshold = context["request"].GET.get("threshold")
    tabs = [
        Tab(
            name,
            reverse(
                view, args=[pk], query={"threshold": threshold} if threshold and name in _TAKE_A_THRESHOLD else None
            ),
            is_used,
        )
        for name, view, pk, applies, is_used in possible
        if applies
    ]
    return {"tabs": sorted(tabs, key=lambda tab: not tab.is_used), "current": context.get("tab")}
