"""The turns to review, and what was said of them."""

from annotation.models import Round, Target
from core.errors import NotFound

LISTS = {
    "all": "All turns with votes",
    "unreviewed": "Not reviewed yet",
    "threshold": "Decided by the threshold",
    "ties": "Ties",
    "reviewed": "Reviewed",
    "disputed": "Disputed",
}


def target_at(round: Round, dialogue: str, turn: int) -> Target:
    dialogues = round.corpus.dialogues.filter(source_id=dialogue)
    targets = Target.objects.filter(task__round=round, task__dialogue__in=dialogues, turn__index=turn)
    if found := targets.first():
        return found
    raise NotFound(f"Turn {turn} of the dialogue {dialogue[:200]!r} is not one of the turns of {round}.")
