"""A collection, as the crowd's pages and payments see it."""

from collections import abc
from typing import Any

from django.db.models import Count, F, Max, Q, QuerySet, Sum

from collection.actions import places, workers
from collection.models import Chat, Collection
from crowd.models import Participant, Posting
from crowd.work import SKIPS_OFTEN, Standing, Work, skips_often


class CollectionWork(Work):
    kind = Posting.Kind.COLLECTION
    frame = "collection/base.html"

    def __init__(self, posting: Posting, collection: Collection) -> None:
        super().__init__(posting, collection.name)
        self.collection = collection

    @classmethod
    def of(cls, posting: Posting) -> "CollectionWork | None":
        collection = Collection.objects.filter(posting=posting).first()
        return cls(posting, collection) if collection else None

    @classmethod
    def postings(cls) -> QuerySet[Posting]:
        return Posting.objects.filter(collection__isnull=False).annotate(title=F("collection__name"))

    @property
    def is_over(self) -> bool:
        return self.collection.state == Collection.State.CLOSED

    def frame_context(self, tab: str) -> dict[str, Any]:
        return {"collection": self.collection, "tab": tab}

    def standings(self, participant_ids: abc.Collection[int] | None = None) -> dict[int, Standing]:
        chats = Chat.objects.filter(share__collection=self.collection)
        if participant_ids is not None:
            chats = chats.filter(participant__in=participant_ids)
        paid = Q(state__in=Chat.PAID)
        rows = chats.values("participant").annotate(
            dialogues=Count("pk", filter=paid),
            spent=Sum(F("active_at") - F("started_at"), filter=paid),
            last_at=Max("active_at", filter=paid),
            surplus=Count("pk", filter=Q(state=Chat.State.SURPLUS)),
            skipped=Count("pk", filter=Q(state=Chat.State.ABANDONED)),
        )
        return {
            row["participant"]: Standing(
                dialogues=row["dialogues"],
                seconds=row["spent"].total_seconds() if row["spent"] else 0.0,
                last_at=row["last_at"],
                surplus=row["surplus"],
                skipped=row["skipped"],
                flags=(SKIPS_OFTEN,) if skips_often(row["dialogues"], row["skipped"]) else (),
            )
            for row in rows
        }

    def flagged(self) -> abc.Collection[int]:
        return [pk for pk, standing in self.standings().items() if standing.flags]

    def hold(self) -> None:
        places.hold(pk=self.collection.pk)

    def exclude(self, participant: Participant, reason: str, *, reopen: bool) -> None:
        workers.exclude(participant, reason, reopen=reopen)

    def reinstate(self, participant: Participant) -> None:
        workers.reinstate(participant)

    def erase(self, participant: Participant) -> None:
        workers.erase(participant)
