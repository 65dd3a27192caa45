"""The sizes of corpora, their batches, their replies, and pages of their dialogues."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left

from core.errors import NotFound
from corpus.models import Batch, Corpus, Dialogue, Membership, Turn

DIALOGUES_PER_PAGE = 25
DIALOGUES_PER_SEARCH = 5000  # reading more would hold the page up
MOST_DIALOGUES_AT_ONCE = 1000


@dataclass
class Summary:
    """A corpus or a batch, with the number of its dialogues from each system."""

    name: str
    systems: dict[str, int]

    @property
    def dialogues(self) -> int:
        return sum(self.systems.values())


@dataclass
class CorpusSummary(Summary):
    corpus: Corpus

    @cached_property
    def batches(self) -> list["BatchSummary"]:
        members = Membership.objects.filter(batch__corpus=self.corpus)
        systems = _count_by_system(members, "batch_id", "dialogue__subset")
        return [BatchSummary(it.name, systems[it.pk], it) for it in self.corpus.batches.prefetch_related("rounds")]

    @property
    def left_over(self) -> int:
        return self.dialogues - sum(batch.dialogues for batch in self.batches)

    @property
    def rounds(self) -> list[str]:
        return list(self.corpus.rounds.order_by("id").values_list("name", flat=True))


@dataclass
class BatchSummary(Summary):
    batch: Batch

    @property
    def rounds(self) -> list[str]:
        return [round.name for round in reversed(self.batch.rounds.all())]


def corpus_summaries(corpora: Iterable[Corpus]) -> list[CorpusSummary]:
    """In one query."""
    corpora = list(corpora)
    systems = _count_by_system(Dialogue.objects.filter(corpus__in=corpora), "corpus_id", "subset")
    return [CorpusSummary(corpus.name, systems[corpus.pk], corpus) for corpus in corpora]


def corpus_summary(corpus: Corpus) -> CorpusSummary:
    return corpus_summaries([corpus])[0]


def _count_by_system(rows: QuerySet[Any], holder: str, system: str) -> dict[int, dict[str, int]]:
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    for holder_id, subset, size in rows.values_list(holder, system).annotate(size=Count("*")).order_by(holder, system):
        counts[holder_id][subset] = size
    return counts


def batch_named(corpus: Corpus, name: str) -> Batch:
    batches = list(corpus.batches.all())
    for batch in batches:
        if batch.name == name.upper():
            return batch
    choices = f"Choose from {', '.join(map(str, batches))}." if batches else "It has not been split yet."
    raise NotFound(f"{corpus} has no batch {name!r}. {choices}")


def system_replies(dialogues: QuerySet[Dialogue]) -> Iterator[tuple[int, int]]:
    """(dialogue id, turn id) of each system turn that follows a user turn, in order. Tool calls are looked past."""
    spoken = Turn.objects.filter(dialogue__in=dialogues, is_tool=False).order_by("dialogue_id", "index")
    previous = None
    for dialogue_id, turn_id, speaker in spoken.values_list("dialogue_id", "id", "speaker").iterator(20_000):
        if speaker == Turn.Speaker.SYSTEM and previous == (dialogue_id, Turn.Speaker.USER):
            yield dialogue_id, turn_id
        previous = (dialogue_id, speaker)


class Found(NamedTuple):
    """Each dialogue has `turn_count`, and an `excerpt`: the turn that matched, or else the user's first."""

    dialogues: list[Dialogue]
    before: int | None  # asks for the page before, if there is one
    after: int | None
    is_cut_short: bool  # the search stopped with dialogues still unread


def find_dialogues(
    corpus: Corpus, q: str = "", system: str = "", batch: str = "", after: int | None = None, before: int | None = None
) -> Found:
    """`q` is looked for in ids and utterances. `after` and `before` come from another page."""
    dialogues = corpus.dialogues.all()
    turns = Turn.objects.filter(dialogue=OuterRef("pk"))
    telling = turns.filter(text__icontains=q) if q else turns.filter(speaker=Turn.Speaker.USER)
    if system:
        dialogues = dialogues.filter(subset=system)
    if batch:
        dialogues = dialogues.filter(batches__name=batch)
    if before:
        dialogues = dialogues.filter(pk__lt=before).order_by("-pk")
    else:
        dialogues = dialogues.filter(pk__gt=after or 0).order_by("pk")
    edge = None
    if q:
        last_and_next = list(
            dialogues.values_list("pk", flat=True)[DIALOGUES_PER_SEARCH - 1 : DIALOGUES_PER_SEARCH + 1]
        )
        if len(last_and_next) == 2:
            edge = last_and_next[0]
            dialogues = dialogues.filter(pk__gte=edge) if before else dialogues.filter(pk__lte=edge)
        # Given EXISTS, Postgres would first read every turn of every corpus.
        dialogues = dialogues.alias(match=Subquery(telling.order_by().values("pk")[:1]))
        dialogues = dialogues.filter(Q(source_id__icontains=q) | Q(match__isnull=False))
    ids = list(dialogues.values_list("pk", flat=True)[: DIALOGUES_PER_PAGE + 1])
    shown = Dialogue.objects.filter(pk__in=ids[:DIALOGUES_PER_PAGE]).only("source_id", "subset").order_by("pk")
    shown = shown.annotate(
        turn_count=Subquery(turns.values("dialogue").annotate(count=Count("*")).values("count")),
        excerpt=Subquery(telling.order_by("index").values(start=Left("text", 200))[:1]),
    )
    is_full = len(ids) > DIALOGUES_PER_PAGE
    onward = ids[DIALOGUES_PER_PAGE - 1] if is_full else edge
    ends = (onward, before - 1) if before else (after + 1 if after else None, onward)
    return Found(list(shown), *ends, is_cut_short=edge is not None and not is_full)


def is_large(holder: Corpus | Batch) -> bool:
    return holder.dialogues.all()[MOST_DIALOGUES_AT_ONCE:].exists()
