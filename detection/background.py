"""The jobs behind the pages and the REST API. Each `request_` function checks what it can, and queues one."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from annotation.models import Round
from core.errors import Refusal
from core.fields import check_name
from core.progress import Progress
from corpus.models import Corpus
from detection.detectors import check_detector
from detection.models import Run
from detection.questions import Question
from detection.rounds import check_has_votes
from detection.run_format import MOST_BYTES, read_run
from detection.runs import name_after_file, name_after_training, save_run
from exchange.files import keep_upload, local_copy
from exchange.limits import MB
from jobs.actions import enqueue
from jobs.models import Job
from jobs.registry import job

Result = dict[str, Any]


def request_answer(question: Question) -> Job:
    params = {"round": question.round.pk, "kind": question.kind, "threshold": question.threshold}
    title = f"Compute the {question.kind.replace('_', ' ')} of {question.round}"
    return enqueue(
        "analyse_runs", title, params | {"runs": list(question.chosen)}, key=_key(question), join_running=True
    )


def job_answering(question: Question) -> Job | None:
    """The latest one."""
    return Job.objects.filter(key=_key(question)).first()


def jobs_making_runs(round: Round, asked_for: str) -> list[Job]:
    """Those under way, and the one whose id is `asked_for` if it failed."""
    latest = Job.objects.filter(key=_making_key(round)).exclude(state=Job.State.DONE)[:10]
    return [job for job in latest if not job.is_finished or str(job.pk) == asked_for]


def request_upload(round: Round, upload: UploadedFile, name: str = "", only: str = "") -> Job:
    check_has_votes(round)
    name = check_name(name or name_after_file(upload.name or ""), "run")
    if round.runs.filter(name=name).exists():
        raise Refusal(f"{round} already has a run named {name!r}. Delete it, or choose another name.")
    if (upload.size or 0) > MOST_BYTES:
        raise Refusal(f"A run may have at most {MOST_BYTES // MB} MB.")
    params = {"round": round.pk, "upload": keep_upload(upload), "name": name, "only": only}
    return enqueue("score_run", f"Score {name} on {round}", params, key=_making_key(round))


def request_detection(
    round: Round, detectors: list[str], train: Round | None = None, corpus: Corpus | None = None, openings: bool = True
) -> Job:
    """Runs for the round's leaderboard, trained on `train` or else cross-validated. Or, trained here, for `corpus`."""
    check_has_votes(round)
    if train and corpus:
        raise Refusal("Give a round to train on, or a corpus to predict, but not both.")
    if train and check_has_votes(train) == round:
        raise Refusal("A detector can't be scored on the round that it was trained on. Cross-validate it instead.")
    names = [check_detector(name) for name in dict.fromkeys(detectors)]
    params = {
        "round": round.pk,
        "detectors": names,
        "train": train and train.pk,
        "corpus": corpus and corpus.pk,
        "openings": openings,
    }
    action = f"Train {', '.join(names)} on" if train or corpus else f"Cross-validate {', '.join(names)} on"
    return enqueue("detect", f"{action} {train or round}", params, key=_making_key(round), join_running=True)


@job("analyse_runs")
def answer_job(progress: Progress, round: int, kind: str, threshold: float, runs: list[str]) -> Result:
    from detection.answers import answer

    answer(Question.of(_round(round), kind, threshold, runs), progress)
    page = reverse(f"detection:{kind}", args=[round], query={"threshold": f"{threshold:g}", "run": runs})
    return {"message": "The figures are ready.", "url": page}


@job("score_run")
def upload_job(progress: Progress, round: int, upload: str, name: str, only: str) -> Result:
    from detection.reference import Reference

    progress("Reading the run")
    with local_copy(upload) as path:
        files = read_run(path, only)
    reference = Reference(_round(round))
    reference.predictions(files)
    return _added(reference.round, [save_run(reference.round, name, files, is_uploaded=True)])


@job("detect")
def detection_job(
    progress: Progress, round: int, detectors: list[str], train: int | None, corpus: int | None, openings: bool
) -> Result:
    from detection.reference import Reference
    from detection.training import cross_validate, detect

    home, teacher = _round(round), _round(train) if train else None
    if (predicted := Corpus.objects.filter(pk=corpus or 0).first()) is None and corpus:
        raise Refusal("The corpus has been deleted.")
    runs = []
    for detector in detectors:
        if predicted:
            files = detect(home, predicted, detector, openings=openings, progress=progress)
        elif teacher:
            files = detect(teacher, home, detector, progress=progress)
            Reference(home).predictions(files)
        else:
            files = cross_validate(home, detector, progress)
        name = name_after_training(detector, teacher, predicted)
        runs.append(save_run(home, name, files, is_uploaded=False, applied_to=predicted))
    return _added(home, runs)


def _added(round: Round, runs: list[Run]) -> Result:
    return {
        "message": f"Added {', '.join(run.name for run in runs)}.",
        "url": reverse("detection:runs" if runs[0].applied_to_id else "detection:leaderboard", args=[round.pk]),
        "runs": [run.pk for run in runs],
    }


def _round(pk: int) -> Round:
    if round := Round.objects.select_related("version__taxonomy").filter(pk=pk).first():
        return round
    raise Refusal("The round has been deleted.")


def _making_key(round: Round) -> str:
    return f"runs:{round.pk}"


def _key(question: Question) -> str:
    return f"analysis:{question.round.pk}:{question.digest}"
