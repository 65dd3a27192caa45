"""The statements of one exchange. On SQLite, labelling would wait while the ORM built them under the write lock."""

import json

from annotation.locks import row_lock
from collection.models import Chat, Collection
from core.db import execute, sql_time


def chat_of(ticket_digest: str, chat_id: int) -> Chat | None:
    """Building this query would take a good part of each poll."""
    mine = """SELECT c.* FROM collection_chat c JOIN crowd_ticket k ON k.participant_id = c.participant_id
              WHERE c.id = %s AND k.digest = %s"""
    return next(iter(Chat.objects.raw(mine, [chat_id, ticket_digest])), None)


def hold_chat(chat_id: int) -> tuple[Collection, Chat]:
    """Locks its collection first."""
    [collection] = Collection.objects.raw(
        f"""SELECT c.*, (SELECT COUNT(*) FROM collection_share n WHERE n.collection_id = c.id) AS system_count
            FROM collection_collection c JOIN collection_share s ON s.collection_id = c.id
            JOIN collection_chat h ON h.share_id = s.id WHERE h.id = %s {row_lock("c")}""",
        [chat_id],
    )
    [chat] = Chat.objects.raw("SELECT * FROM collection_chat WHERE id = %s", [chat_id])
    return collection, chat


def count_call(collection: Collection) -> None:
    execute("UPDATE collection_collection SET calls = calls + 1 WHERE id = %s", [collection.pk])


def save_progress(chat: Chat) -> None:
    execute(
        "UPDATE collection_chat SET turns = %s, attempts = %s, active_at = %s WHERE id = %s",
        [json.dumps(chat.turns), chat.attempts, sql_time(chat.active_at), chat.pk],
    )
