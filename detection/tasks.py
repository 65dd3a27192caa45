"""The jobs behind the pages and the REST API."""

from typing import Any

from django.urls import reverse

from annotation.models import Round
from core.progress import Progress
from corpus.models import Corpus
from detection.actions import answer, name_after_training, save_run
from detection.detectors import ENCODER
from detection.models import Run
from detection.queries.questions import Question
from detection.run_format import read_run
from exchange.files import local_copy
from jobs.registry import job, needed_row

Result = dict[str, Any]


@job("analyse_runs")
def analyse_runs(progress: Progress, round: int, kind: str, threshold: float, runs: list[str]) -> Result:
    answer(Question.of(needed_row(Round, round), kind, threshold, runs), progress)
    page = reverse(f"detection:{kind}", args=[round], query={"threshold": f"{threshold:g}", "run": runs})
    return {"message": "The figures are ready.", "url": page}


@job("score_run")
def score_run(progress: Progress, round: int, upload: str, name: str, only: str) -> Result:
    from detection.queries.reference import Reference

    progress("Reading the run")
    with local_copy(upload) as path:
        files = read_run(path, only)
    reference = Reference(needed_row(Round, round))
    reference.predictions(files)
    return _added(reference.round, [save_run(reference.round, name, files, is_uploaded=True)])


@job("detect")
def run_detectors(
    progress: Progress,
    round: int,
    detectors: list[str],
    train: int | None,
    corpus: int | None,
    openings: bool,
    model: str = "",
) -> Result:
    from detection.queries.reference import Reference
    from detection.training import cross_validate, detect

    home = needed_row(Round, round)
    teacher = needed_row(Round, train) if train else None
    predicted = needed_row(Corpus, corpus) if corpus else None
    runs = []
    for detector in detectors:
        its_model = model if detector == ENCODER else ""
        if predicted:
            files = detect(home, predicted, detector, model=its_model, openings=openings, progress=progress)
        elif teacher:
            files = detect(teacher, home, detector, model=its_model, progress=progress)
            Reference(home).predictions(files)
        else:
            files = cross_validate(home, detector, model=its_model, progress=progress)
        name = name_after_training(detector, teacher, predicted, its_model)
        runs.append(save_run(home, name, files, is_uploaded=False, applied_to=predicted))
    return _added(home, runs)


def _added(round: Round, runs: list[Run]) -> Result:
    return {
        "message": f"Added {', '.join(run.name for run in runs)}.",
        "url": reverse("detection:runs" if runs[0].applied_to_id else "detection:leaderboard", args=[round.pk]),
        "runs": [run.pk for run in runs],
    }
