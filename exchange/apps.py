from datetime import timedelta
from functools import partial
from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.utils import timezone

from crowd.signals import workers_changed
from jobs.signals import housekeeping


class ExchangeConfig(AppConfig):
    name = "exchange"

    def ready(self) -> None:
        housekeeping.connect(tidy_imports)
        workers_changed.connect(delete_releases)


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


def delete_releases(posting_ids: list[int], erased: bool, **signal: Any) -> None:
    """A stored bundle would still hold the comments of a worker whose data was erased."""
    from django.db.models import Q

    from annotation.models import Round
    from exchange.files import RELEASES, delete_tagged

    if erased:
        rounds = Round.objects.filter(Q(posting__in=posting_ids) | Q(source__posting__in=posting_ids))
        transaction.on_commit(partial(delete_tagged, RELEASES, {str(round.pk) for round in rounds}))
