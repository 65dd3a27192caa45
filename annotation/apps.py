from datetime import timedelta
from typing import Any

from django.apps import AppConfig
from django.utils import timezone

from jobs.signals import housekeeping


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        housekeeping.connect(tidy_rounds)


def tidy_rounds(**signal: Any) -> None:
    """Finishes what a process that died left undone."""
    from annotation.actions.rounds import close_if_full, discard_round
    from annotation.models import Round

    for round_id in Round.objects.filter(state=Round.State.OPEN).values_list("pk", flat=True):
        close_if_full(round_id)
    for abandoned in Round.with_hidden.filter(
        state=Round.State.HIDDEN, created_at__lt=timezone.now() - timedelta(days=1)
    ):
        discard_round(abandoned)
