from typing import Any

from annotation.models import Round
from chat.models import System
from core.progress import Progress
from exchange.files import delete_kept, local_copy
from jobs.registry import job, needed_row
from model_annotators.actions import labels, runs


@job("model_run")
def run(progress: Progress, annotator_id: int, runner: str) -> None:
    runs.work_on(annotator_id, runner, progress)


@job("model_trial")
def trial(progress: Progress, round_id: int, name: str, system_id: int, **settings: Any) -> dict[str, Any]:
    annotator = runs.plan_run(needed_row(Round, round_id), name, needed_row(System, system_id), **settings)
    return {"turns": runs.try_model(annotator, progress)}


@job("model_import")
def import_labels(progress: Progress, round_id: int, stored: str, name: str, **options: str) -> dict[str, Any]:
    with local_copy(stored) as path:
        annotator = labels.import_labels(needed_row(Round, round_id), path, name, progress, **options)
    delete_kept([stored])
    return {"message": f"{annotator} has {annotator.labelled:,} labels.", "url": annotator.get_absolute_url()}
