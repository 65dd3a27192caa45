"""Making, changing, opening and closing a collection."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from chat.models import System
from collection.actions import places
from collection.models import Chat, Collection
from core.errors import Refusal
from core.fields import assign, check_name
from corpus.actions import delete_corpus
from corpus.models import Corpus
from crowd.actions.postings import create_posting
from crowd.models import Posting

State = Collection.State


@transaction.atomic
def create_collection(
    name: str, systems: Iterable[System], *, language: str = "en", open_now: bool = False, **rules: Any
) -> Collection:
    """`rules` are of `RULES`."""
    collection = Collection(name=check_name(name, "collection"))
    assign(collection, rules)
    if Corpus.with_hidden.filter(name=name).exists() or Collection.objects.filter(name=name).exists():
        raise Refusal(f"There is a collection or a corpus named {name!r} already. Choose another name.")
    collection.corpus = Corpus.objects.create(name=name, description="Collected with Hatan.")
    collection.posting = create_posting(Posting.Kind.COLLECTION, language=language)
    collection.state = State.OPEN if open_now else State.DRAFT
    collection.save()
    _set_systems(collection, systems)
    return collection


@transaction.atomic
def change_collection(
    collection: Collection, *, systems: Iterable[System] | None = None, language: str | None = None, **rules: Any
) -> Collection:
    collection = places.hold(pk=collection.pk)
    has_chats = Chat.objects.filter(share__collection=collection).exists()
    if has_chats and rules.get("exchanges", collection.exchanges) != collection.exchanges:
        raise Refusal("Workers have begun to chat, so the number of exchanges can't change.")
    assign(collection, rules)
    collection.save()
    if systems is not None:
        _set_systems(collection, systems)
    if language:
        Posting.objects.filter(pk=collection.posting_id).update(language=language)
    places.close_if_full(collection)
    return collection


@transaction.atomic
def open_collection(collection: Collection) -> Collection:
    """Opens a draft or a closed collection, and deals out again the systems that were paused."""
    collection = places.hold(pk=collection.pk)
    if places.is_full(collection):
        raise Refusal(f"{collection} is full. Raise its dialogues per system first.")
    collection.state, collection.closed_when_full = State.OPEN, False
    collection.save()
    collection.shares.update(failures=0)
    return collection


@transaction.atomic
def close_collection(collection: Collection) -> Collection:
    """Chats that were begun can be finished. They are paid, and kept apart as surplus."""
    collection = places.hold(pk=collection.pk)
    collection.state, collection.closed_when_full = State.CLOSED, False
    collection.save()
    return collection


@transaction.atomic
def delete_collection(collection: Collection) -> None:
    collection = places.hold(pk=collection.pk)
    if collection.posting.participants.exists():
        raise Refusal(f"Workers have joined {collection}, so it can't be deleted. Close it instead.")
    collection.delete()
    collection.posting.delete()
    if not collection.corpus.dialogues.exists():
        delete_corpus(collection.corpus)


def _set_systems(collection: Collection, systems: Iterable[System]) -> None:
    if not (chosen := list(dict.fromkeys(systems))):
        raise Refusal("Choose at least one system.")
    if used := collection.shares.exclude(system__in=chosen).filter(chats__isnull=False).first():
        raise Refusal(f"Workers have chatted with {used.system}, so it can't be taken out.")
    collection.systems.set(chosen)
