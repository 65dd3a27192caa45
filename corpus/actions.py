"""Changing a corpus, splitting it into batches, and deleting batches and corpora."""

import random
import uuid
from collections import defaultdict
from itertools import count as numbers
from itertools import islice, product
from string import ascii_uppercase
from typing import Any

from django.db import models, transaction
from django.db.models import ProtectedError

from core.bulk import delete_rows, insert_rows
from core.errors import Refusal
from core.fields import assign
from corpus.models import Batch, Corpus, Dialogue, Membership, Turn
from corpus.queries import is_large
from jobs.actions import enqueue
from jobs.models import Job

SETTINGS = ("is_markdown",)
MOST_BATCHES = 100
LARGEST_SEED = 2**31 - 1


def change_corpus(corpus: Corpus, **changes: Any) -> None:
    """Takes those of `SETTINGS` that are to change."""
    assign(corpus, changes)
    corpus.save(update_fields=changes)


@transaction.atomic
def split_corpus(
    corpus: Corpus, count: int, *, seed: int = 0, per_system: int | None = None, use_all: bool = False
) -> list[Batch]:
    """Deals the dialogues that are in no batch yet into `count` new ones.

    Each batch gets the same number from every system: `per_system`, or as many as the smallest system allows.
    With `use_all`, no dialogue is left over, and each batch has the systems in the corpus's own proportions.
    """
    check_split(count, seed=seed, per_system=per_system, use_all=use_all)
    # Two splits at once would deal the same dialogues twice.
    Corpus.objects.select_for_update(no_key=True).filter(pk=corpus.pk).first()
    decks = _shuffled_by_system(corpus, seed)
    if not decks:
        raise Refusal(f"{corpus} has no dialogue that isn't in a batch already. Delete batches to split it again.")
    share = None if use_all else _equal_share(decks, count, per_system) * count
    dealt = [dialogue_id for deck in decks.values() for dialogue_id in deck[:share]]
    if len(dealt) < count:
        raise Refusal(f"There are too few dialogues for {count} batches: {len(dealt)} outside the batches.")
    batches = Batch.objects.bulk_create(Batch(corpus=corpus, name=name, seed=seed) for name in _names(corpus, count))
    rows = sorted((dialogue_id, batches[place % count].pk) for place, dialogue_id in enumerate(dealt))
    insert_rows(Membership, ["dialogue_id", "batch_id"], rows)
    return batches


def check_split(count: int, *, seed: int = 0, per_system: int | None = None, use_all: bool = False) -> None:
    if not 1 <= count <= MOST_BATCHES:
        raise Refusal(f"The number of batches must be from 1 to {MOST_BATCHES}.")
    if not 0 <= seed <= LARGEST_SEED:
        raise Refusal(f"The seed must be from 0 to {LARGEST_SEED:,}.")
    if per_system is not None and per_system < 1:
        raise Refusal("A batch needs at least one dialogue from each system.")
    if per_system is not None and use_all:
        raise Refusal("Either give a number per system or use all dialogues, not both.")


def _shuffled_by_system(corpus: Corpus, seed: int) -> dict[str, list[int]]:
    """The order rests on the seed and the source ids alone, so it is the same after any import, on any database."""
    decks = defaultdict(list)
    for subset, _, dialogue_id in sorted(
        corpus.dialogues.filter(batches=None).values_list("subset", "source_id", "id")
    ):
        decks[subset].append(dialogue_id)
    for subset, deck in decks.items():
        random.Random(f"{seed}:{subset}").shuffle(deck)
    return decks


def _equal_share(decks: dict[str, list[int]], count: int, per_system: int | None) -> int:
    smallest = min(decks, key=lambda subset: len(decks[subset]))
    available, wanted = len(decks[smallest]), per_system or 1
    if available < wanted * count:
        holder = f"the system {smallest!r}" if smallest else "the corpus"
        need = "A batch needs" if count == 1 else f"{count} batches need"
        raise Refusal(
            f"{need} {wanted * count:,} dialogues from each system, and {holder} has {available:,} "
            "outside the batches. Ask for fewer, or use all dialogues."
        )
    return per_system or available // count


def _names(corpus: Corpus, count: int) -> list[str]:
    """The first that are free of A to Z, AA, AB and so on."""
    taken = set(corpus.batches.values_list("name", flat=True))
    names = ("".join(letters) for length in numbers(1) for letters in product(ascii_uppercase, repeat=length))
    return list(islice((name for name in names if name not in taken), count))


@transaction.atomic
def delete_batches(corpus: Corpus, batch: Batch | None = None) -> int:
    """Deletes `batch`, or all of the corpus's. Their dialogues stay. Returns how many batches there were."""
    doomed = corpus.batches.filter(pk=batch.pk) if batch else corpus.batches.all()
    try:
        return doomed.delete()[1].get(Batch._meta.label, 0)
    except ProtectedError as error:
        rounds = ", ".join(sorted(map(str, error.protected_objects)))
        raise Refusal(f"A batch that a round takes can't be deleted, so none was. See {rounds}.") from error


def delete_corpus(corpus: Corpus) -> None:
    hide_corpus(corpus)
    discard_corpus(corpus)


@transaction.atomic
def hide_corpus(corpus: Corpus) -> None:
    """The quick half of deleting: the corpus is gone for users and its name is free."""
    Corpus.objects.select_for_update().filter(pk=corpus.pk).first()
    for model, path in ((Corpus, ""), (Dialogue, "__corpus")):
        for relation in model._meta.related_objects:
            if relation.on_delete is models.PROTECT:
                users = relation.related_model._base_manager.filter(**{relation.field.name + path: corpus})
                if user := users.first():
                    kind = user._meta.verbose_name
                    who = f"The {kind} {user}" if model is Corpus else f"Another corpus's {kind}"
                    raise Refusal(f"{who} uses {corpus}, so it can't be deleted.")
    Corpus.objects.filter(pk=corpus.pk).update(name=f"~{uuid.uuid4().hex}", is_hidden=True)


def discard_corpus(corpus: Corpus) -> None:
    """Removes a hidden corpus with its dialogues, in chunks. Any other is left alone."""
    hidden = Corpus.with_hidden.filter(pk=corpus.pk, is_hidden=True)
    if hidden.exists():
        delete_rows(Membership.objects.filter(batch__corpus=corpus))
        delete_rows(Turn.objects.filter(dialogue__corpus=corpus))
        delete_rows(Dialogue.objects.filter(corpus=corpus))
        hidden.delete()


def start_split(corpus: Corpus, count: int, **options: Any) -> list[Batch] | Job:
    """Takes the arguments of `split_corpus`."""
    if not is_large(corpus):
        return split_corpus(corpus, count, **options)
    check_split(count, **options)
    params = {"corpus_id": corpus.pk, "count": count, "batches_before": corpus.batches.count()} | options
    return enqueue("split_corpus", f"Split {corpus} into batches", params, key=f"split corpus {corpus.pk}")


def start_deleting_corpus(corpus: Corpus) -> None:
    """The corpus is gone for users when this returns. A job clears a large one's rows."""
    with transaction.atomic():
        hide_corpus(corpus)
        if is_large(corpus):
            enqueue("delete_corpus", f"Delete the corpus {corpus}", {"corpus_id": corpus.pk})
            return
    discard_corpus(corpus)
