"""What a worker in a collection does next, and excluding, reinstating and erasing them."""

import random
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError
from django.utils import timezone

from collection.actions import places
from collection.actions.chats import chat_reply
from collection.models import Chat, Collection
from crowd.actions import steps
from crowd.actions.steps import Reply
from crowd.http import UnknownTicket
from crowd.models import Participant, Posting, Ticket

WAIT: Reply = {"state": "wait", "assignment": None}
MOST_ABANDONED = 3  # unless they have finished as many, since each such chat costs calls and gives nothing


@transaction.atomic
def deal_next(ticket_digest: str) -> Reply:
    """The worker's present chat or a new one, or else "wait" or "done"."""
    tickets = Ticket.objects.filter(digest=ticket_digest, participant__posting__kind=Posting.Kind.COLLECTION)
    if not (ticket := tickets.select_related("participant").first()):
        raise UnknownTicket
    collection = places.hold(posting=ticket.participant.posting_id)
    participant = Participant.objects.get(pk=ticket.participant_id)  # as it is now that nobody can exclude them
    if participant.is_erased:
        raise UnknownTicket
    visit = steps.Visit.of(ticket)
    if participant.stage != Participant.Stage.ADMITTED:
        return steps.step_before_work(visit)
    if collection.state == Collection.State.DRAFT:
        return WAIT
    mine = list(participant.chats.values_list("state", "share_id"))
    done = sum(state in Chat.PAID for state, _ in mine)
    left = sum(state == Chat.State.ABANDONED for state, _ in mine)
    effort = steps.Effort(done, left, asked=collection.dialogues_per_worker)
    is_credited = visit.submission_id == participant.submission_id
    if participant.finished_at and not is_credited:
        return steps.conclude(visit, effort)
    # A chat that was begun may be finished, and paid for, after closing.
    if begun := participant.chats.filter(state=Chat.State.ACTIVE).first():
        chat = begun
        if not chat.is_waiting:
            Chat.objects.filter(pk=chat.pk).update(active_at=timezone.now())
    else:
        wanting = _wanting(collection) if _may_begin(participant, effort) else []
        running = [share for share in wanting if not share.is_paused]
        free = [share for share in running if share.finished + share.live < collection.dialogues_per_system]
        if not free:
            # A paused system may come back. Someone who has already chatted is not kept waiting for it.
            return WAIT if running or (wanting and not done) else steps.conclude(visit, effort)
        met = [share_id for _, share_id in mine]
        # The system that is furthest behind. Among equals, one that is new to this worker.
        share = min(free, key=lambda it: (it.finished + it.live, met.count(it.pk), random.random()))
        chat = Chat.objects.create(share=share, participant=participant, turns=share.system.opening(share.dealt))
    if participant.ending:
        steps.take_back(visit)
    if not is_credited:
        more = 0 if begun else 1
        steps.credit(visit, done + more, more=more)
    return {
        "state": "work",
        "assignment": chat_reply(chat) | {"exchanges": collection.exchanges, "longest": collection.message_length},
        "progress": {"done": done, "total": collection.dialogues_per_worker},
    }


def _may_begin(participant: Participant, effort: steps.Effort) -> bool:
    has_left_too_many = effort.skipped >= MOST_ABANDONED and effort.skipped_most
    return effort.done < (effort.asked or 0) and not has_left_too_many and not participant.is_stopped


def _wanting(collection: Collection) -> list[Any]:
    """The systems that still need dialogues, while there are calls left to make them with."""
    shares = list(places.counted_shares(collection))
    calls_left = collection.most_calls(len(shares)) - collection.calls
    if collection.state != Collection.State.OPEN or calls_left < collection.exchanges:
        return []
    return [share for share in shares if share.finished < collection.dialogues_per_system]


@transaction.atomic
def exclude(participant: Participant, reason: str, *, reopen: bool) -> None:
    """A dialogue that a round already uses stays in the corpus. The chats keep the text of the others."""
    collection = places.hold(posting=participant.posting_id)
    participant.excluded_at, participant.excluded_reason = participant.excluded_at or timezone.now(), reason
    participant.save(update_fields=["excluded_at", "excluded_reason"])
    participant.chats.filter(state=Chat.State.ACTIVE).update(state=Chat.State.ABANDONED)
    for chat in participant.chats.filter(state=Chat.State.FINISHED).select_related("dialogue"):
        try:
            if chat.dialogue:
                chat.dialogue.delete()
        except ProtectedError:
            continue
        Chat.objects.filter(pk=chat.pk).update(state=Chat.State.EXCLUDED)
    if reopen and collection.closed_when_full and not places.is_full(collection):
        Collection.objects.filter(pk=collection.pk).update(state=Collection.State.OPEN, closed_when_full=False)


@transaction.atomic
def reinstate(participant: Participant) -> None:
    """A dialogue whose place was filled in the meantime becomes surplus."""
    collection = places.hold(posting=participant.posting_id)
    participant.excluded_at, participant.excluded_reason = None, ""
    participant.save(update_fields=["excluded_at", "excluded_reason"])
    for chat in participant.chats.filter(state=Chat.State.EXCLUDED).order_by("id"):
        if chat.turns and places.places_left(collection, chat) > 0:
            places.land(collection, chat)
        else:
            chat.state = Chat.State.SURPLUS
        chat.save()
    places.close_if_full(collection)


@transaction.atomic
def erase(participant: Participant) -> None:
    """Blanks the chats that are kept apart. Those in the corpus are the work itself, and stay."""
    places.hold(posting=participant.posting_id)
    participant.chats.filter(state=Chat.State.ACTIVE).update(state=Chat.State.ABANDONED)
    participant.chats.exclude(state=Chat.State.FINISHED).update(turns=[], error="")
