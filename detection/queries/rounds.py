"""Which rounds detectors have to do with, and the jobs that make their runs."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Round, Task
from core.errors import Refusal
from jobs.models import Job
from taxonomy.models import BREAKDOWN


def check_breakdown_round(round: Round) -> Round:
    if not round.version.is_breakdown:
        raise Refusal(f"{round} is labelled under {round.version}. Detectors need a round of the taxonomy breakdown.")
    return round


def check_has_votes(round: Round) -> Round:
    if round.notes == Round.Notes.ONLY:
        raise Refusal(f"{round} takes only notes. Detectors need a round with votes.")
    if not voted_rounds().filter(pk=check_breakdown_round(round).pk).exists():
        raise Refusal(f"{round} has no counted votes yet.")
    return round


def voted_rounds() -> QuerySet[Round]:
    """The breakdown rounds that a detector can be trained or scored on."""
    return _with_votes().filter(version__taxonomy__name=BREAKDOWN)


def error_rounds(round: Round) -> QuerySet[Round]:
    """The error-category rounds on the same corpus, which may share turns with this one."""
    on_corpus = _with_votes().filter(corpus=round.corpus_id).select_related("version__taxonomy")
    return on_corpus.exclude(version__taxonomy__name=BREAKDOWN)


def _with_votes() -> QuerySet[Round]:
    answered = Round.objects.filter(Exists(Task.objects.filter(round=OuterRef("pk"), counted__gt=0)))
    return answered.exclude(notes=Round.Notes.ONLY)


def jobs_making_runs(round: Round, asked_for: str) -> list[Job]:
    """Those under way, and the one whose id is `asked_for` if it failed."""
    latest = Job.objects.filter(key=making_key(round)).exclude(state=Job.State.DONE)[:10]
    return [job for job in latest if not job.is_finished or str(job.pk) == asked_for]


def making_key(round: Round) -> str:
    return f"runs:{round.pk}"
