from datetime import timedelta
from typing import Any

from django.apps import AppConfig
from django.utils import timezone

from crowd.signals import workers_changed
from jobs.signals import housekeeping


class ExchangeConfig(AppConfig):
    name = "exchange"

    def ready(self) -> None:
        housekeeping.connect(tidy_imports)
        workers_changed.connect(forget_worker)


def tidy_imports(**signal: Any) -> None:
    """Removes old stored files, and what a killed import left hidden once its hidden rounds are gone."""
    from annotation.models import Round
    from corpus.actions import discard_corpus
    from corpus.models import Corpus
    from exchange.files import delete_expired

    delete_expired()
    abandoned = Corpus.with_hidden.filter(is_hidden=True, created_at__lt=timezone.now() - timedelta(days=1))
    for corpus in abandoned.exclude(pk__in=Round.with_hidden.values("corpus")):
        discard_corpus(corpus)


def forget_worker(posting_ids: list[int], erased: bool, **signal: Any) -> None:
    from exchange.actions.erasures import delete_releases, forget_annotator

    if erased:
        delete_releases(posting_ids)
        forget_annotator(signal.get("source", ""), signal.get("names", ()))
