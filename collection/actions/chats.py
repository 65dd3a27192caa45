"""A worker's side of one chat: sending a message, asking for the reply, and leaving."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.utils import timezone

from chat.client import Failure
from collection import sql
from collection.actions import replies
from collection.models import Chat, Collection
from core.errors import NotFound
from corpus.models import Turn
from crowd.http import Denial, UnknownTicket
from crowd.models import Ticket

State = Chat.State
_NO_REPLY = "No reply was stored in time. Is a background worker running? If so, its log has the cause."


def chat_reply(chat: Chat) -> dict[str, Any]:
    """A chat as its worker is sent it: no system name, and no sign of whether it counts."""
    state = "waiting" if chat.is_waiting else "finished" if chat.state in Chat.COMPLETE else chat.state
    waited = (timezone.now() - chat.active_at).total_seconds()
    return {
        "id": chat.pk,
        "state": state,
        "turns": chat.turns,
        "failure": chat.failure or None,
        "is_retrying": chat.is_waiting and chat.attempts > 1,
        # Soon at first, and then less often, so that many slow chats cost the server little.
        "ask_again_in": round(min(max(waited, 0.8), 2), 2) if chat.is_waiting else None,
    }


def read_chat(ticket_digest: str, chat_id: int) -> dict[str, Any]:
    """One query and no lock, since the page asks again and again."""
    chat = _find(ticket_digest, chat_id)
    if replies.is_overdue(chat):
        with _holding(ticket_digest, chat_id) as (_, chat):
            if replies.is_overdue(chat):
                replies.fail(chat, Failure("timeout", _NO_REPLY))
    return chat_reply(chat)


def send_message(ticket_digest: str, chat_id: int, position: int, text: str) -> dict[str, Any]:
    """`position` is the index that the message is to have, so a message that is sent twice is stored once."""
    text = text.replace("\0", "").strip()
    with _holding(ticket_digest, chat_id) as (collection, chat):
        if chat.turns[position : position + 1] != [{"speaker": Turn.Speaker.USER, "text": text}]:
            if chat.state != State.ACTIVE or chat.is_waiting or position != len(chat.turns):
                raise Denial("out_of_step", "The chat has moved on, so this message was not sent.")
            if not 0 < len(text) <= collection.message_length:
                raise Denial("bad_message", f"A message must have from 1 to {collection.message_length} characters.")
            chat.add_turn(Turn.Speaker.USER.value, text)
            replies.request_reply(collection, chat)
    return chat_reply(chat)


def leave_chat(ticket_digest: str, chat_id: int) -> dict[str, Any]:
    with _holding(ticket_digest, chat_id) as (_, chat):
        if chat.state == State.ACTIVE:
            chat.state, chat.active_at = State.ABANDONED, timezone.now()
            chat.save(update_fields=["state", "active_at"])
    return chat_reply(chat)


def _find(ticket_digest: str, chat_id: int) -> Chat:
    if chat_id < 2**63 and (found := sql.chat_of(ticket_digest, chat_id)):
        return found
    if not Ticket.objects.filter(digest=ticket_digest).exists():
        raise UnknownTicket
    raise NotFound("You have no such chat.")


@contextmanager
def _holding(ticket_digest: str, chat_id: int) -> Iterator[tuple[Collection, Chat]]:
    _find(ticket_digest, chat_id)  # before the transaction, which on SQLite holds up labelling
    with transaction.atomic():
        yield sql.hold_chat(chat_id)
