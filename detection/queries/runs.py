"""What stored runs say about a corpus, for choosing the dialogues to label."""

from contextlib import suppress

from django.db.models import Min, Q, QuerySet

from core.errors import Refusal
from corpus.models import Corpus, Turn
from detection.models import Run
from detection.run_format import unpack


def runs_on(corpus: Corpus) -> QuerySet[Run]:
    """Those that predict the whole corpus, and those on the leaderboards of its rounds."""
    return Run.objects.filter(Q(applied_to=corpus) | Q(applied_to=None, round__corpus=corpus)).select_related("round")


def suspicion_by_dialogue(run: Run) -> dict[int, float]:
    """By dialogue id: the highest probability of PB or B among its replies. One with no prediction is absent.

    Opening turns don't count, since a round doesn't ask about them.
    """
    files = unpack(run.read_archive())
    dialogues = (run.applied_to or run.round.corpus).dialogues.annotate(
        first_prompt=Min("turns__index", filter=Q(turns__speaker=Turn.Speaker.USER))
    )
    found: dict[int, float] = {}
    for pk, name, first_prompt in dialogues.exclude(first_prompt=None).values_list("pk", "source_id", "first_prompt"):
        for turn in files[name].labels if name in files else ():
            if turn > first_prompt:
                with suppress(Refusal):  # an uploaded run need only make sense on the turns that are scored
                    _, (_, possible, broken) = files[name].prediction(turn)
                    found[pk] = max(found.get(pk, 0), min(possible + broken, 1))
    return found
