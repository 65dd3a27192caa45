"""Getting the system's reply to a message, in the background. Each attempt is a job of its own."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from chat.client import Failure, Kind
from collection import sql
from collection.actions import places
from collection.models import Chat, Collection, Share
from corpus.models import Turn
from jobs.actions import enqueue
from jobs.models import Job

MOST_ATTEMPTS = 4
LONGEST_WAIT = 60  # seconds. A system that asks for more patience than this has failed.
_QUEUE_SECONDS = 60
_TOLD_TO_WORKERS = (Kind.TIMEOUT, Kind.BUSY, Kind.EMPTY, Kind.FILTERED, "limit")  # any other is an "error"
_CAUSED_BY_A_MESSAGE = (Kind.FILTERED, Kind.REJECTED, Kind.TOO_LONG, Kind.CUT)


def request_reply(collection: Collection, chat: Chat, delay: float = 0) -> None:
    """Takes what `hold_chat` gave. The call is counted here, so that the cap holds under any race."""
    if collection.calls >= collection.most_calls(collection.system_count):
        fail(chat, Failure("limit", "The collection has reached its call limit."))
        return
    sql.count_call(collection)
    chat.attempts += 1
    sql.save_progress(chat)
    params = {"chat_id": chat.pk, "position": len(chat.turns), "attempt": chat.attempts}
    enqueue("chat_reply", f"Reply in chat {chat.pk}", params, queue=Job.Queue.CHATS, delay=delay)


def is_awaited(chat: Chat, position: int, attempt: int) -> bool:
    """A job that runs twice, or late, finds that the chat has moved on."""
    return chat.is_waiting and (len(chat.turns), chat.attempts) == (position, attempt)


@transaction.atomic
def take_reply(chat_id: int, position: int, attempt: int, outcome: str | Failure) -> None:
    collection, chat = sql.hold_chat(chat_id)
    if not is_awaited(chat, position, attempt):
        return
    if isinstance(outcome, str):
        _add_reply(collection, chat, outcome)
    elif outcome.may_pass and attempt < MOST_ATTEMPTS and outcome.wait <= LONGEST_WAIT:
        request_reply(collection, chat, delay=max(outcome.wait, 2 ** (attempt - 1)))
    else:
        fail(chat, outcome)


def is_overdue(chat: Chat) -> bool:
    """Whether every attempt should have ended by now. Only a background worker that is down can cause that."""
    waited = timezone.now() - chat.active_at
    if not chat.is_waiting or waited < timedelta(seconds=_QUEUE_SECONDS):
        return False
    calls, pauses = chat.attempts * chat.share.system.timeout, (chat.attempts - 1) * LONGEST_WAIT
    return waited > timedelta(seconds=calls + pauses + _QUEUE_SECONDS)


def fail(chat: Chat, failure: Failure) -> None:
    """What a worker's own words can cause counts towards a pause once, or they could stop the system for everyone."""
    their_failures = Chat.objects.filter(share=chat.share_id, participant=chat.participant_id, state=Chat.State.FAILED)
    if failure.kind != "limit" and not (failure.kind in _CAUSED_BY_A_MESSAGE and their_failures.exists()):
        Share.objects.filter(pk=chat.share_id).update(failures=F("failures") + 1, last_error=str(failure))
    chat.state, chat.error, chat.active_at = Chat.State.FAILED, str(failure), timezone.now()
    chat.failure = str(failure.kind if failure.kind in _TOLD_TO_WORKERS else Kind.ERROR)
    chat.save()


def _add_reply(collection: Collection, chat: Chat, text: str) -> None:
    chat.add_turn(Turn.Speaker.SYSTEM.value, text)
    chat.attempts = 0
    if chat.exchanges < collection.exchanges:
        sql.save_progress(chat)
    else:
        Share.objects.filter(pk=chat.share_id).update(failures=0)
        places.settle(collection, chat)
