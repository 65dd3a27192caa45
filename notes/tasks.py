from typing import Any

from django.urls import reverse

from annotation.models import Round
from chat.models import System
from core.progress import Progress
from jobs.registry import job, needed_row
from notes.actions import naming, reading


@job("notes.group")
def group_notes(progress: Progress, round: int, grain: int | None, seed: int | None) -> dict[str, Any]:
    return _result(round, reading.group_notes(needed_row(Round, round), grain, seed, progress).message)


@job("notes.read")
def read_notes(progress: Progress, round: int) -> dict[str, Any]:
    reading.read_round(needed_row(Round, round))
    return _result(round, "The notes are read.")


@job("notes.name")
def propose_names(progress: Progress, round: int, system: int) -> dict[str, Any]:
    done = naming.propose_names(needed_row(Round, round), needed_row(System, system), progress)
    return _result(round, done.message)


def _result(round: int, message: str) -> dict[str, Any]:
    return {"message": message, "url": reverse("notes:board", args=[round])}
