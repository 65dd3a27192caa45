"""A collection's chats, and how far it has come."""

from typing import Any, NamedTuple

from django.db.models import Count, QuerySet

from chat.models import System
from chat.signals import Use
from collection.models import Chat, Collection, Share


class ShareProgress(NamedTuple):
    share: Share
    chats: dict[str, int]  # by status


class CollectionProgress:
    def __init__(self, collection: Collection) -> None:
        counted = chats_in(collection).values_list("share", "status").annotate(number=Count("pk"))
        numbers = {(share_id, status): number for share_id, status, number in counted}
        self.systems = [
            ShareProgress(share, {status: numbers.get((share.pk, status), 0) for status in Chat.State.values})
            for share in collection.shares.select_related("system")
        ]
        self.finished = sum(system.chats[Chat.State.FINISHED] for system in self.systems)
        self.wanted = len(self.systems) * collection.dialogues_per_system
        self.most_calls = collection.most_calls(len(self.systems))


def chats_in(collection: Collection, status: str | None = None) -> QuerySet[Any]:
    chats: QuerySet[Any] = Chat.objects.filter(share__collection=collection).with_status()
    chats = chats.select_related("share__system", "participant__worker", "dialogue").defer("share__system__prompt")
    return chats.filter(status=status) if status else chats


def uses_of_system(system: System, **_: Any) -> list[Use]:
    return [
        Use(f"The collection {share.collection}", share.chats.filter(state=Chat.State.FINISHED).exists())
        for share in system.shares.select_related("collection").order_by("-collection")
    ]
