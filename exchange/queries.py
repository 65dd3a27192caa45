"""What an export holds. It is read a few dialogues at a time, so that memory doesn't grow with its size."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from django.db.models import Exists, Min, OuterRef, Q, QuerySet

from agreement.queries.labels import final_label
from agreement.queries.reviews import discussions
from annotation.models import Judgement, Note, Round, Task
from corpus.models import Dialogue, Turn
from crowd.models import Participant, Worker
from exchange import sql
from exchange.exports import TOOL_FIELDS, Answer, Audience, BareNote, Export, Item, LabelledDialogue, LabelledTurn
from exchange.records import RESULT, parsed
from taxonomy.answers import split_label

BATCH_JUDGEMENTS = 10_000
BATCH_DIALOGUES = 100


def dialogues_of(export: Export) -> QuerySet[Dialogue]:
    """Never those that were held out of the round, though the round before it may have had them."""
    dialogues, round = export.corpus.dialogues.order_by("id"), export.round
    # An imported round has no tasks for the unlabelled dialogues of its file, and they must come back out.
    if not round or (round.origin == Round.Origin.IMPORTED and export.audience != Audience.PUBLIC):
        return dialogues
    if round.batch_id:
        dialogues = dialogues.filter(batches=round.batch_id)
    rounds = [round] if round.selection else export.rounds
    return dialogues.filter(Exists(Task.objects.filter(round__in=rounds, dialogue=OuterRef("pk"))))


def other_fields(export: Export) -> list[str]:
    """Those that the source files had, such as "dialogue.reward" or "vote.email"."""
    dialogues = dialogues_of(export)
    turns = Turn.objects.filter(dialogue__in=dialogues)
    of_results = [name for name in sql.field_names(turns.filter(kind=RESULT)) if name not in TOOL_FIELDS]
    names = {
        "dialogue": sql.field_names(dialogues),
        "turn": sorted({*sql.field_names(turns.exclude(kind=RESULT)), *of_results}),
        "vote": sql.field_names(Judgement.objects.filter(round__in=export.rounds)),
    }
    return [f"{owner}.{name}" for owner, found in names.items() for name in found]


def pseudonyms(round: Round) -> dict[int, str]:
    """By participant id, for imported annotators, whose ids may be their real names. Workers have pseudonyms already.

    It is made from when they were first imported, so it is the same in every export and says nothing of the name.
    """
    imported = Participant.objects.filter(posting=round.posting_id, worker__source=Worker.Source.IMPORT)
    is_shown = ~Q(worker__participations__posting__round__state=Round.State.HIDDEN)
    rows = imported.annotate(since=Min("worker__participations__joined_at", filter=is_shown))
    return {
        pk: f"a-{hashlib.sha256(f'{worker} {since.timestamp()}'.encode()).hexdigest()[:10]}"
        for pk, worker, since in rows.values_list("pk", "worker", "since")
    }


def batches(export: Export) -> Iterator[list[LabelledDialogue]]:
    """Call it inside `core.db.snapshot`."""
    stages = [_Stage(round, export) for round in export.rounds]
    per_dialogue = sum(it.item_count * it.annotators / max(it.dialogue_count, 1) for it in export.rounds)
    size = min(BATCH_DIALOGUES, 1 + int(BATCH_JUDGEMENTS / max(per_dialogue, 1)))
    dialogues = dialogues_of(export).values_list("id", "source_id", "subset", "context", "extra")
    last = 0
    while rows := list(dialogues.filter(id__gt=last)[:size]):
        last, ids = rows[-1][0], [row[0] for row in rows]
        own = stages[0].items(ids) if export.round else {}
        earlier = stages[1].items(ids) if export.earlier else {}
        turns = defaultdict(list)
        for dialogue_id, pk, index, speaker, text, kind, calls, reasoning, extra in sql.turns(ids):
            fields = parsed(extra)
            of_tool = {name: fields[name] for name in TOOL_FIELDS if name in fields} if kind == RESULT else {}
            turns[dialogue_id].append(
                LabelledTurn(
                    index, speaker, text, kind, msgspec.json.decode(calls), reasoning,
                    export.shown("turn", fields) | of_tool, own.get(pk), earlier.get(pk),
                )
            )  # fmt: skip
        yield [
            LabelledDialogue(source_id, subset, context, export.shown("dialogue", extra or {}), turns[pk])
            for pk, source_id, subset, context, extra in rows
        ]


class _Stage:
    def __init__(self, round: Round, export: Export) -> None:
        self.round, self.export = round, export
        self.codes = round.version.scheme.codes
        self.discussions = dict(discussions(round))
        self.has_notes = round.bare_notes.exists()
        hidden = {} if export.audience == Audience.RESEARCHER else pseudonyms(round)
        people = Participant.objects.filter(posting=round.posting_id)
        self.people: dict[int | None, tuple[str | None, str, str]] = {None: (None, "", "")}
        for pk, name, group, reason in people.values_list("id", "worker__name", "group", "excluded_reason"):
            self.people[pk] = (hidden.get(pk, name), group, reason)
        # Votes repeat these, so they share one object each.
        self.labels, self.path = lru_cache(split_label), lru_cache(str.split)
        self.extra = lru_cache(lambda extra: export.shown("vote", parsed(extra)) or None)

    def items(self, dialogue_ids: list[int]) -> dict[int, Item]:
        """By turn id."""
        targets = sql.targets(self.round.pk, dialogue_ids)
        items = {target: Item([]) for target, _ in targets}
        counted: dict[int, list[str]] = {target: [] for target in items}
        people, labels_in, include = self.people, self.labels, self.export.include
        for target, participant, label, status, path, milliseconds, comment, extra in sql.judgements(
            self.round.pk, dialogue_ids
        ):
            name, group, reason = people[participant]
            labels = labels_in(label)
            if status == "counted":
                counted[target] += labels
                items[target].voters += 1
                status, reason = "counted", ""  # the very default, which JSON then leaves out
            else:
                items[target].excluded_votes += status == "excluded"
                if status not in include:
                    continue
            steps = self.path(path) if path else None
            items[target].votes.append(
                Answer(name, labels, status, group, steps, milliseconds, comment, reason, extra and self.extra(extra))
            )
        if self.has_notes:
            self._add_notes(items, dialogue_ids)
        for target in items.keys() & self.discussions.keys():
            self._add_discussion(items[target], target)
        self._decide(list(items.values()), list(counted.values()))
        return {turn: items[target] for target, turn in targets}

    def _add_notes(self, items: dict[int, Item], dialogue_ids: list[int]) -> None:
        notes = Note.objects.filter(target__task__round=self.round, target__task__dialogue__in=dialogue_ids)
        notes = notes.filter(status__in=["counted", *self.export.include]).exclude(text="").order_by("pk")
        for target, participant, text, status, milliseconds in notes.values_list(
            "target", "participant", "text", "status", "milliseconds"
        ):
            name, group, reason = self.people[participant]
            status, reason = ("counted", "") if status == "counted" else (status, reason)
            items[target].notes.append(BareNote(name, text, status, group, milliseconds, reason))

    def _add_discussion(self, item: Item, target: int) -> None:
        from agreement.serializers import TurnDiscussion  # it loads the REST framework

        if standing := self.discussions[target].standing:
            item.settled, item.verdict = standing.label or None, standing.verdict
        if self.export.audience == Audience.RESEARCHER:
            item.discussion = msgspec.to_builtins(TurnDiscussion(self.discussions[target]).data, enc_hook=str)

    def _decide(self, items: list[Item], chosen: list[list[str]]) -> None:
        import numpy as np

        from agreement.votes import labels_of, majority_under

        if not items:
            return
        counts = [[labels.count(code) for code in self.codes] for labels in chosen]
        voters = np.array([item.voters for item in items])
        majority = majority_under(self.round.version, np.array(counts), voters, self.export.threshold)
        winners = labels_of(self.codes, majority.chosen)
        for item, row, winner, reason in zip(items, counts, winners, majority.decided_by.tolist(), strict=True):
            item.distribution = dict(zip(self.codes, row, strict=True))
            item.majority, item.decided_by = winner or None, reason
            item.final, item.final_source = final_label(item.majority, item.settled)
