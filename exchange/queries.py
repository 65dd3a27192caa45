"""Reads an export from the database a few dialogues at a time, so that memory doesn't grow with its size."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from agreement.queries.labels import settled_labels
from agreement.votes import labels_of, majority_under
from annotation.models import Round, Task
from core.db import fetch
from corpus.models import Dialogue
from crowd.models import Participant
from exchange.exports import Answer, Export, Item, LabelledDialogue, LabelledTurn
from exchange.records import parsed
from taxonomy.answers import split_label

BATCH_JUDGEMENTS = 10_000
BATCH_DIALOGUES = 100


def dialogues_of(export: Export) -> QuerySet[Dialogue]:
    """An imported round has no tasks for the unlabelled dialogues of its file, and they must come back out."""
    dialogues = export.corpus.dialogues.order_by("id")
    if not export.round or any(it.origin == Round.Origin.IMPORTED and not it.source_id for it in export.rounds):
        return dialogues
    return dialogues.filter(Exists(Task.objects.filter(round__in=export.rounds, dialogue=OuterRef("pk"))))


def batches(export: Export) -> Iterator[list[LabelledDialogue]]:
    """Call it inside `core.db.snapshot`."""
    stages = [_Stage(round, export) for round in export.rounds]
    per_dialogue = sum(it.item_count * it.annotators / max(it.dialogue_count, 1) for it in export.rounds)
    size = min(BATCH_DIALOGUES, 1 + int(BATCH_JUDGEMENTS / max(per_dialogue, 1)))
    dialogues = dialogues_of(export).values_list("id", "source_id", "subset", "context", "extra")
    last = 0
    while rows := list(dialogues.filter(id__gt=last)[:size]):
        last = rows[-1][0]
        ids = ", ".join(str(row[0]) for row in rows)
        own = stages[0].items(ids) if export.round else {}
        earlier = stages[1].items(ids) if export.earlier else {}
        turns = defaultdict(list)
        for dialogue_id, pk, index, speaker, text, is_tool, extra in fetch(
            f"""SELECT dialogue_id, id, "index", speaker, text, is_tool, extra FROM corpus_turn
                WHERE dialogue_id IN ({ids}) ORDER BY dialogue_id, "index" """
        ):
            turns[dialogue_id].append(
                LabelledTurn(index, speaker, text, bool(is_tool), parsed(extra), own.get(pk), earlier.get(pk))
            )
        yield [LabelledDialogue(it, subset, context, extra or {}, turns[pk]) for pk, it, subset, context, extra in rows]


class _Stage:
    def __init__(self, round: Round, export: Export) -> None:
        self.round, self.export = round, export
        self.codes = round.version.scheme.codes
        self.settled = settled_labels(round)
        people = Participant.objects.filter(posting=round.posting_id)
        self.people: dict[int | None, tuple[str | None, str, str]] = {None: (None, "", "")}
        self.people |= {row[0]: row[1:] for row in people.values_list("id", "worker__name", "group", "excluded_reason")}
        # Votes repeat these, so they share one object each.
        self.labels, self.path, self.extra = lru_cache(split_label), lru_cache(str.split), lru_cache(parsed)

    def items(self, dialogue_ids: str) -> dict[int, Item]:
        """By turn id."""
        tasks = f"""annotation_task t JOIN annotation_target g ON g.task_id = t.id {{}}
            WHERE t.round_id = %s AND t.dialogue_id IN ({dialogue_ids})"""
        targets = fetch(f"SELECT g.id, g.turn_id FROM {tasks.format('')}", [self.round.pk])
        items = {target: Item([], settled=self.settled.get(target)) for target, _ in targets}
        counted: dict[int, list[str]] = {target: [] for target in items}
        people, labels_in, include = self.people, self.labels, self.export.include
        for target, participant, label, status, path, milliseconds, comment, extra in fetch(
            f"""SELECT j.target_id, j.participant_id, j.label, j.status, j.path, j.milliseconds, j.comment, j.extra
                FROM {tasks.format("JOIN annotation_judgement j ON j.target_id = g.id")} ORDER BY j.id""",
            [self.round.pk],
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
        self._decide(list(items.values()), list(counted.values()))
        return {turn: items[target] for target, turn in targets}

    def _decide(self, items: list[Item], chosen: list[list[str]]) -> None:
        if not items:
            return
        counts = [[labels.count(code) for code in self.codes] for labels in chosen]
        voters = np.array([item.voters for item in items])
        majority = majority_under(self.round.version, np.array(counts), voters, self.export.threshold)
        winners = labels_of(self.codes, majority.chosen)
        for item, row, winner, reason in zip(items, counts, winners, majority.decided_by.tolist(), strict=True):
            item.distribution = dict(zip(self.codes, row, strict=True))
            item.majority, item.decided_by = winner or None, reason
