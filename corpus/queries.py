"""The sizes of corpora, their batches, their replies, and finding their dialogues."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left

from core.errors import NotFound, Refusal
from corpus.fields import Condition, field_order, field_text, flat_fields, is_filterable, meets
from corpus.models import Batch, Corpus, Dialogue, Membership, Turn
from corpus.sql import id_list

DIALOGUES_PER_PAGE = 25
DIALOGUES_PER_SEARCH = 5000  # reading more would hold the page up
MOST_DIALOGUES_AT_ONCE = 1000
_VALUES_PER_FIELD = 12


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


def system_replies(dialogues: QuerySet[Dialogue], *, tool_calls: bool = False) -> Iterator[tuple[int, int]]:
    """(dialogue id, turn id) of each reply from the first user turn on, in order. `tool_calls` adds bare calls."""
    kinds = [Turn.Kind.MESSAGE, Turn.Kind.CALL] if tool_calls else [Turn.Kind.MESSAGE]
    spoken = Turn.objects.filter(dialogue__in=dialogues, kind__in=kinds).order_by("dialogue_id", "index")
    begun = None
    for dialogue_id, turn_id, speaker in spoken.values_list("dialogue_id", "id", "speaker").iterator(20_000):
        if speaker == Turn.Speaker.USER:
            begun = dialogue_id
        elif dialogue_id == begun:
            yield dialogue_id, turn_id


def field_values(corpus: Corpus) -> dict[str, list[str]]:
    """The fields of its first dialogues, each with some values to offer in a filter."""
    values: dict[str, set[str]] = defaultdict(set)
    for extra in corpus.dialogues.order_by("pk").values_list("extra", flat=True)[:MOST_DIALOGUES_AT_ONCE]:
        for name, value in flat_fields(extra).items():
            if len(values[name]) < _VALUES_PER_FIELD and field_text(value) not in values[name]:
                values[name].update([field_text(value)] if is_filterable(name, value) else [])
    return {name: sorted(values[name]) for name in sorted(values, key=field_order)}


def filter_dialogues(dialogues: QuerySet[Dialogue], conditions: Sequence[Condition]) -> QuerySet[Dialogue]:
    """Refuses a field that none of them has. It reads each one's fields, so that both databases compare alike."""
    if not conditions:
        return dialogues
    ids, names = [], set[str]()
    for pk, fields in fields_of(dialogues):
        names.update(fields)
        if meets(fields, conditions):
            ids.append(pk)
    if names and (unknown := [condition.field for condition in conditions if condition.field not in names]):
        raise Refusal(f"No dialogue has the field {unknown[0]!r}. Choose from {', '.join(sorted(names)[:50])}.")
    return dialogues.filter(pk__in=id_list(ids))


def matching_ids(dialogues: QuerySet[Dialogue], conditions: Sequence[Condition]) -> Iterator[int]:
    """In their order, reading only as far as it is asked to."""
    return (pk for pk, fields in fields_of(dialogues) if meets(fields, conditions))


def fields_of(dialogues: QuerySet[Dialogue]) -> Iterator[tuple[int, dict[str, Any]]]:
    for pk, source_id, subset, extra in dialogues.values_list("pk", "source_id", "subset", "extra").iterator(500):
        yield pk, {"source_id": source_id, "subset": subset} | flat_fields(extra)


class Search(NamedTuple):
    """What narrows a corpus's list of dialogues. `q` is looked for in ids and utterances."""

    q: str = ""
    system: str = ""
    batch: str = ""
    where: Sequence[Condition] = ()

    def part_of(self, corpus: Corpus) -> QuerySet[Dialogue]:
        """The dialogues of its system and its batch."""
        dialogues = corpus.dialogues.all()
        if self.system:
            dialogues = dialogues.filter(subset=self.system)
        return dialogues.filter(batches__name=self.batch) if self.batch else dialogues


class Found(NamedTuple):
    """Each dialogue has `turn_count`, and an `excerpt`: the turn that matched, or else the user's first."""

    dialogues: list[Dialogue]
    before: int | None  # asks for the page before, if there is one
    after: int | None
    is_cut_short: bool  # the search stopped with dialogues still unread
    matches: int | None  # how many meet the conditions, if there are any


def find_dialogues(corpus: Corpus, search: Search, after: int | None = None, before: int | None = None) -> Found:
    """`after` and `before` come from another page."""
    dialogues, q = search.part_of(corpus), search.q
    if search.where:
        dialogues &= filter_dialogues(corpus.dialogues.all(), search.where)
    matches = dialogues.count() if search.where and not q else None
    turns = Turn.objects.filter(dialogue=OuterRef("pk"))
    telling = turns.filter(text__icontains=q) if q else turns.filter(speaker=Turn.Speaker.USER)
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
        dialogues = _with_words(dialogues, q)
    ids = list(dialogues.values_list("pk", flat=True)[: DIALOGUES_PER_PAGE + 1])
    shown = Dialogue.objects.filter(pk__in=ids[:DIALOGUES_PER_PAGE]).only("source_id", "subset").order_by("pk")
    shown = shown.annotate(
        turn_count=Subquery(turns.values("dialogue").annotate(count=Count("*")).values("count")),
        excerpt=Subquery(telling.order_by("index").values(start=Left("text", 200))[:1]),
    )
    is_full = len(ids) > DIALOGUES_PER_PAGE
    onward = ids[DIALOGUES_PER_PAGE - 1] if is_full else edge
    ends = (onward, before - 1) if before else (after + 1 if after else None, onward)
    return Found(list(shown), *ends, is_cut_short=edge is not None and not is_full, matches=matches)


def neighbour(dialogue: Dialogue, search: Search, *, is_later: bool) -> int | None:
    """The id of the dialogue beside this one in the list that `search` gives."""
    others = search.part_of(dialogue.corpus)
    others = others.filter(pk__gt=dialogue.pk) if is_later else others.filter(pk__lt=dialogue.pk)
    others = others.order_by("pk" if is_later else "-pk")
    if search.q:
        others = _with_words(others.filter(pk__in=others.values("pk")[:DIALOGUES_PER_SEARCH]), search.q)
    return (
        next(matching_ids(others, search.where), None) if search.where else others.values_list("pk", flat=True).first()
    )


def _with_words(dialogues: QuerySet[Dialogue], q: str) -> QuerySet[Dialogue]:
    # Given EXISTS, Postgres would first read every turn of every corpus.
    match = Subquery(Turn.objects.filter(dialogue=OuterRef("pk"), text__icontains=q).values("pk")[:1])
    return dialogues.alias(match=match).filter(Q(source_id__icontains=q) | Q(match__isnull=False))


def is_large(holder: Corpus | Batch) -> bool:
    return holder.dialogues.all()[MOST_DIALOGUES_AT_ONCE:].exists()
