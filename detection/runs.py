"""Keeping runs. A stored run never changes: a new one takes its place."""

import re
from pathlib import PurePath

from django.db import transaction

from annotation.models import Round
from core.errors import Refusal
from core.fields import NAME_LENGTH, check_name
from corpus.models import Corpus
from detection.models import Run
from detection.run_format import RunFiles, pack

MOST_RUNS = 100


def save_run(round: Round, name: str, files: RunFiles, *, is_uploaded: bool, applied_to: Corpus | None = None) -> Run:
    """Training again replaces the earlier run of that name. An upload replaces nothing, and is never replaced."""
    check_name(name, "run")
    archive = pack(files)
    made = next((file.training for file in files.values() if file.training), None)
    noted = f"{made.detector}, {made}" if made and is_uploaded else str(made or "")
    training = "".join(filter(str.isprintable, noted))[: 3 * NAME_LENGTH]
    with transaction.atomic():
        # Two saves under one name take turns. The lock is the kind that holds up no submit.
        Round.objects.select_for_update(no_key=True).get(pk=round.pk)
        if earlier := round.runs.filter(name=name).first():
            if earlier.read_archive() == archive:
                return earlier
            if is_uploaded or earlier.is_uploaded:
                raise Refusal(f"{round} already has a run named {name!r}. Delete it, or choose another name.")
            earlier.delete()
        if round.runs.count() >= MOST_RUNS:
            raise Refusal(f"A round keeps at most {MOST_RUNS} runs. Delete one first.")
        return round.runs.create(
            name=name, applied_to=applied_to, training=training, is_uploaded=is_uploaded, archive=archive
        )


def name_after_file(file_name: str) -> str:
    return _as_name(PurePath(file_name).stem if file_name.lower().endswith((".zip", ".json")) else file_name)


def name_after_training(detector: str, train: Round | None = None, applied_to: Corpus | None = None) -> str:
    if applied_to:
        return _as_name(f"{detector} on {applied_to}")
    return _as_name(f"{detector} from {train}" if train else detector)


def _as_name(text: str) -> str:
    return re.sub(r"^\W+", "", re.sub(r"[^\w .+()-]+", "-", text))[:NAME_LENGTH].rstrip() or "run"
