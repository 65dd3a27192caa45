"""Collections as the pages, the commands and the REST API show them."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count, QuerySet

from chat.models import System
from chat.signals import Use
from collection.models import RULES, Chat, Collection
from crowd.queries.links import main_entrance


def collection_details(collection: Collection, *, with_link: bool = True) -> dict[str, Any]:
    chats: dict[int, Counter[str]] = defaultdict(Counter)
    counted = chats_in(collection).values_list("share", "status").annotate(number=Count("pk"))
    for share_id, status, number in counted:
        chats[share_id][status] = number
    systems = [
        {
            "name": share.system.name,
            "chats": {state: chats[share.pk][state] for state in Chat.State.values},
            "is_paused": share.is_paused,
            "last_error": share.last_error,
        }
        for share in collection.shares.select_related("system")
    ]
    entrance = main_entrance(collection.posting) if with_link else None
    return {
        "name": collection.name,
        "state": collection.state,
        "corpus": collection.corpus.name,
        "language": collection.posting.language,
        **{name: getattr(collection, name) for name in RULES},
        "finished": sum(counts[Chat.State.FINISHED] for counts in chats.values()),
        "wanted": len(systems) * collection.dialogues_per_system,
        "calls": collection.calls,
        "most_calls": collection.most_calls(len(systems)),
        "systems": systems,
        "join_code": entrance and entrance.code,
        "join_url": entrance and entrance.url,
    }


def chats_in(collection: Collection, status: str | None = None) -> QuerySet[Any]:
    chats: QuerySet[Any] = Chat.objects.filter(share__collection=collection).with_status()
    chats = chats.select_related("share__system", "participant__worker", "dialogue").defer("share__system__prompt")
    return chats.filter(status=status) if status else chats


def chat_details(chat: Any) -> dict[str, Any]:
    """Of a chat from `chats_in`."""
    return {
        "id": chat.pk,
        "status": chat.status,
        "system": chat.share.system.name,
        "worker": chat.participant.worker.name,
        "dialogue": chat.dialogue and chat.dialogue.source_id,
        "turns": chat.turns,
        "error": chat.error,
        "started_at": chat.started_at.isoformat(),
    }


def uses_of_system(system: System, **_: Any) -> list[Use]:
    return [
        Use(f"The collection {share.collection}", share.chats.filter(state=Chat.State.FINISHED).exists())
        for share in system.shares.select_related("collection").order_by("-collection")
    ]
