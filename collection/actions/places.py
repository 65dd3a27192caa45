"""The places that each system has in a collection, and the corpus that the finished chats land in.

Whatever changes a chat holds its collection's row first. So the counts here are exact, and nothing can deadlock.
"""

import itertools
from typing import Any

from django.db.models import Count, Q, QuerySet

from collection.models import Chat, Collection, is_live
from corpus.models import Turn

State = Chat.State


def hold(**which: Any) -> Collection:
    return Collection.objects.select_for_update(no_key=True, of=["self"]).get(**which)


def counted_shares(collection: Collection) -> QuerySet[Any]:
    """Each with its `finished`, `live` and `dealt` chats."""
    return collection.shares.select_related("system").annotate(
        finished=Count("chats", filter=Q(chats__state=State.FINISHED)),
        live=Count("chats", filter=is_live("chats__")),
        dealt=Count("chats"),
    )


def places_left(collection: Collection, chat: Chat) -> int:
    """For the chat's system."""
    return collection.dialogues_per_system - Chat.objects.filter(share=chat.share_id, state=State.FINISHED).count()


def settle(collection: Collection, chat: Chat) -> None:
    """A complete chat lands in the corpus if its system has a place left. Otherwise it is kept apart, and paid."""
    left = places_left(collection, chat)
    if chat.participant.is_preview:
        chat.state = State.EXCLUDED
    elif collection.state == Collection.State.OPEN and left > 0:
        land(collection, chat)
    else:
        chat.state = State.SURPLUS
    chat.save()
    if left == 1:
        close_if_full(collection)


def land(collection: Collection, chat: Chat) -> None:
    chat.state = State.FINISHED
    fields = {"subset": chat.share.system.name, "author_id": chat.participant.worker_id}
    for number in itertools.count(1):  # an import into the corpus may have taken the id
        source_id = f"chat-{chat.pk:06}" + (f"-{number}" if number > 1 else "")
        chat.dialogue, is_new = collection.corpus.dialogues.get_or_create(source_id=source_id, defaults=fields)
        if is_new:
            break
    Turn.objects.bulk_create(Turn(dialogue=chat.dialogue, index=n, **turn) for n, turn in enumerate(chat.turns))


def is_full(collection: Collection) -> bool:
    return all(share.finished >= collection.dialogues_per_system for share in counted_shares(collection))


def close_if_full(collection: Collection) -> None:
    if collection.state == Collection.State.OPEN and is_full(collection):
        collection.state, collection.closed_when_full = Collection.State.CLOSED, True
        collection.save(update_fields=["state", "closed_when_full"])
