"""Changes to a round's runs and stored analyses. Each `request_` function checks what it can, and queues a job."""

import re
from pathlib import PurePath
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from annotation.models import Round
from core.errors import Refusal
from core.fields import NAME_LENGTH, check_name
from core.progress import Progress, no_progress
from corpus.models import Corpus
from detection.detectors import check_detectors
from detection.models import Analysis, Run
from detection.queries.questions import Question
from detection.queries.rounds import check_has_votes, making_key
from detection.run_format import MOST_BYTES, RunFiles, pack
from exchange.files import keep_upload
from exchange.limits import MB
from jobs.actions import enqueue
from jobs.models import Job

MOST_RUNS = 100
_KEPT = 30  # analyses per round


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


def delete_run(run: Run) -> None:
    run.delete()


def name_after_file(file_name: str) -> str:
    return _as_name(PurePath(file_name).stem if file_name.lower().endswith((".zip", ".json")) else file_name)


def name_after_training(
    detector: str, train: Round | None = None, applied_to: Corpus | None = None, model: str = ""
) -> str:
    """A `model` that the user chose is in the name, so that runs with different ones stand side by side."""
    if model:
        detector = f"{detector} ({PurePath(model).name})"
    if applied_to:
        return _as_name(f"{detector} on {applied_to}")
    return _as_name(f"{detector} from {train}" if train else detector)


def _as_name(text: str) -> str:
    return re.sub(r"^\W+", "", re.sub(r"[^\w .+()-]+", "-", text))[:NAME_LENGTH].rstrip() or "run"


def request_answer(question: Question) -> Job:
    params = {"round": question.round.pk, "kind": question.kind, "threshold": question.threshold}
    title = f"Compute the {question.kind.replace('_', ' ')} of {question.round}"
    return enqueue(
        "analyse_runs", title, params | {"runs": list(question.chosen)}, key=question.job_key, join_running=True
    )


def request_upload(round: Round, upload: UploadedFile, name: str = "", only: str = "") -> Job:
    check_has_votes(round)
    name = check_name(name or name_after_file(upload.name or ""), "run")
    if round.runs.filter(name=name).exists():
        raise Refusal(f"{round} already has a run named {name!r}. Delete it, or choose another name.")
    if (upload.size or 0) > MOST_BYTES:
        raise Refusal(f"A run may have at most {MOST_BYTES // MB} MB.")
    params = {"round": round.pk, "upload": keep_upload(upload), "name": name, "only": only}
    return enqueue("score_run", f"Score {name} on {round}", params, key=making_key(round))


def request_detection(
    round: Round,
    detectors: list[str],
    train: Round | None = None,
    corpus: Corpus | None = None,
    openings: bool = True,
    model: str = "",
) -> Job:
    """Runs for the round's leaderboard, trained on `train` or else cross-validated. Or, trained here, for `corpus`."""
    check_has_votes(round)
    if train and corpus:
        raise Refusal("Give a round to train on, or a corpus to predict, but not both.")
    if train and check_has_votes(train) == round:
        raise Refusal("A detector can't be scored on the round that it was trained on. Cross-validate it instead.")
    names = list(dict.fromkeys(detectors))
    check_detectors(names, model)
    params = {
        "round": round.pk,
        "detectors": names,
        "train": train and train.pk,
        "corpus": corpus and corpus.pk,
        "openings": openings,
        "model": model,
    }
    action = f"Train {', '.join(names)} on" if train or corpus else f"Cross-validate {', '.join(names)} on"
    return enqueue("detect", f"{action} {train or round}", params, key=making_key(round), join_running=True)


def answer(question: Question, progress: Progress = no_progress) -> Analysis:
    """The stored one where it is fresh."""
    from detection.queries.analyses import figures_for

    stored = question.stored()
    if stored.analysis and stored.is_fresh:
        return stored.analysis
    basis = question.basis()  # before the votes are read, so that one which arrives meanwhile makes it stale
    content = figures_for(question, progress)
    return _store(question, {"basis": basis, "content": content, "computed_at": timezone.now()})


@transaction.atomic
def _store(question: Question, fields: dict[str, Any]) -> Analysis:
    analyses = Round.objects.select_for_update(no_key=True).get(pk=question.round.pk).analyses
    analysis, _ = analyses.update_or_create(question=question.digest, defaults=fields)
    analyses.filter(pk__in=list(analyses.order_by("-computed_at").values_list("pk", flat=True)[_KEPT:])).delete()
    return analysis
