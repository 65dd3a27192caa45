from typing import Any

from django.urls import reverse

from annotation.models import Round
from core.progress import Progress
from core.wording import counted
from jobs.registry import job, needed_row
from studio.actions import ROW_CHOICES, change_round, plan_round, remove_round


@job("create_round")
def build_round(progress: Progress, barred: list[int] | None, **params: Any) -> dict[str, Any]:
    choices: dict[str, Any] = {
        name: needed_row(ROW_CHOICES[name], value) if name in ROW_CHOICES and value else value
        for name, value in params.items()
    }
    others = None if barred is None else Round.objects.filter(pk__in=barred)
    round = plan_round(progress=progress, barred=others, **choices)
    return {
        "message": f"{round} has {counted(round.item_count, 'turn')} in {counted(round.dialogue_count, 'dialogue')}.",
        "url": reverse("studio:round", args=[round.pk]),
        "round": round.name,
    }


@job("change_round")
def save_changes(progress: Progress, round_id: int, **changes: Any) -> dict[str, Any]:
    change_round(needed_row(Round, round_id), **changes)
    return {"message": "The settings are saved.", "url": reverse("studio:round", args=[round_id])}


@job("delete_round")
def delete_round(progress: Progress, round_id: int) -> dict[str, Any]:
    if round := Round.objects.filter(pk=round_id).first():
        remove_round(round)
    return {"message": "The round is deleted.", "url": reverse("admin:index")}
