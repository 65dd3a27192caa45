from typing import Any

from django.urls import reverse

from core.errors import Refusal
from core.progress import Progress
from corpus.actions import discard_corpus, split_corpus
from corpus.models import Corpus
from jobs.registry import job, needed_row


@job("split_corpus")
def build_batches(progress: Progress, corpus_id: int, batches_before: int, **options: Any) -> dict[str, Any]:
    corpus = needed_row(Corpus, corpus_id)
    # A job that is started again would otherwise split what the first run left over.
    if corpus.batches.count() != batches_before:
        raise Refusal(f"The batches of {corpus} have changed since this was asked for. Look at them, and ask again.")
    progress("Dealing the dialogues")
    batches = split_corpus(corpus, **options)
    return {
        "message": f"{corpus} has the new batches {', '.join(map(str, batches))}.",
        "url": reverse("studio:corpus", args=[corpus.pk]),
    }


@job("delete_corpus")
def remove_corpus(progress: Progress, corpus_id: int) -> dict[str, Any]:
    discard_corpus(Corpus(pk=corpus_id))
    return {"message": "The corpus is deleted."}
