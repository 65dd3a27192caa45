"""Compares a file's contents with what is stored, to find what is new and refuse what contradicts it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from msgspec import Struct

from agreement.wording import amount
from annotation.models import Judgement, Note, Round
from core.db import snapshot
from core.errors import Refusal
from core.fields import NAME_LENGTH
from core.progress import Progress
from corpus.models import Corpus, Dialogue, Turn
from exchange import limits
from exchange.contents import Contents, id_under_system, note_pairs, rename, version_named
from exchange.options import Options
from exchange.records import SETTLED, DialogueRecord, TurnRecord, Vote, quoted
from exchange.rules import VoteChecker, check_target
from exchange.shelf import Shelf
from taxonomy.models import BREAKDOWN, Version

ANOTHER_ROUND = "Name a new round for these labels (--round)."
COUNTED, EXCLUDED = Judgement.Status.COUNTED.value, Judgement.Status.EXCLUDED.value


class Panel(Struct, gc=False, array_like=True):
    """The new votes and notes on one turn."""

    turn: int
    votes: list[Vote]
    counted_before: int = 0


class Panels(Struct, gc=False, array_like=True):
    dialogue: str
    turns: list[Panel]


@dataclass
class Annotator:
    group: str = ""
    is_counted: bool = False
    excluded_reason: str | None = None  # where some of their votes are excluded


class StoredTurn(NamedTuple):
    speaker: str
    text: str
    kind: str


class RoundPlan:
    """The new votes wait on a shelf. Only their totals are in memory."""

    def __init__(self, name: str, version: Version) -> None:
        self.name, self.version, self.checker = name, version, VoteChecker(version)
        self.origin: str = Round.Origin.IMPORTED
        self.existing = Round.objects.select_related("version__taxonomy").filter(name=name).first()
        self.stored = answer_count(self.existing) if self.existing else 0  # when it was compared
        self.shelf = Shelf(Panels)
        self.labels: Counter[str] = Counter()
        self.annotators: dict[str, Annotator] = {}
        self.settled: dict[tuple[str, int], Vote] = {}  # by dialogue and turn
        self.items = self.notes = self.known = self.anonymous = 0
        self.has_details = self.has_paths = False

    @property
    def new(self) -> int:
        return self.labels.total() + self.notes

    def add(self, dialogue: str, panels: list[Panel]) -> None:
        self.shelf.add(Panels(dialogue, panels))
        self.items += len(panels)
        annotators = self.annotators
        for vote in (vote for panel in panels for vote in panel.votes):
            if vote.label:
                self.labels[vote.label] += 1
            else:
                self.notes += 1
            if vote.comment or vote.extra or vote.path or vote.milliseconds is not None:
                self.has_details, self.has_paths = True, self.has_paths or bool(vote.path)
            if not vote.annotator:
                self.anonymous += 1
                continue
            person = annotators.get(vote.annotator) or annotators.setdefault(vote.annotator, Annotator())
            person.group = vote.group or person.group
            if vote.status == COUNTED:
                person.is_counted = True
            elif vote.status == EXCLUDED:
                person.excluded_reason = person.excluded_reason or vote.excluded_reason


@dataclass
class Plan:
    name: str
    contents: Contents
    corpus: Corpus | None
    known: bytearray  # by a dialogue's number: it is stored already
    turns: int = 0  # of the new dialogues
    subsets: Counter[str] = field(default_factory=Counter)
    paired: dict[int, str] = field(
        default_factory=dict
    )  # stored dialogues whose id a new system shares, with its field
    rounds: list[RoundPlan] = field(default_factory=list)  # the breakdown stage first, where there are two
    notes: list[str] = field(default_factory=list)

    @property
    def new_dialogues(self) -> int:
        return self.known.count(0)


def answer_count(round: Round) -> int:
    return round.judgements.count() + round.bare_notes.count()


@contextmanager
def make_plan(contents: Contents, options: Options, progress: Progress) -> Iterator[Plan]:
    stages: list[RoundPlan] = []
    try:
        with snapshot():
            plan = Plan(
                options.name, contents, Corpus.objects.filter(name=options.name).first(), bytearray(contents.count)
            )
            if contents.votes:
                name = options.round or options.name
                if contents.joins_stages and contents.has_earlier_votes:
                    source = Round.objects.filter(derived__name=name).first()
                    earlier_name = source.name if source else f"{name[: NAME_LENGTH - 10].rstrip()} breakdown"
                    stages.append(RoundPlan(earlier_name, version_named(BREAKDOWN)))
                stages.append(RoundPlan(name, contents.version))
            for batch in contents.batches():
                progress("Checking", batch[0][0], contents.count)
                stored = _match_dialogues(plan, batch)
                for stage in stages:
                    _plan_votes(
                        plan, stage, [dialogue for _, dialogue in batch], stored, is_earlier=stage is not stages[-1]
                    )
            plan.rounds = [stage for stage in stages if stage.new or stage.known]
            for stage in plan.rounds:
                _check_addition(stage)
        if repeats := sum(stage.checker.repeats for stage in stages):
            plan.notes.append(f"Left out {amount(repeats, 'repeat')} of an annotator's same answer on the same turn.")
        yield plan
    finally:
        for stage in stages:
            stage.shelf.close()


def _match_dialogues(plan: Plan, batch: list[tuple[int, DialogueRecord]]) -> dict[str, int]:
    """Returns the keys of those that are stored, by their ids."""
    stored: dict[str, tuple[int, str]] = {}
    if plan.corpus:
        ids = {it for _, dialogue in batch for it in (dialogue.id, id_under_system(dialogue))}
        rows = plan.corpus.dialogues.filter(source_id__in=ids).values_list("source_id", "id", "subset")
        stored = {source_id: (pk, subset) for source_id, pk, subset in rows}
    known = {}
    for number, dialogue in batch:
        _match_system(plan, number, dialogue, stored)
        if dialogue.id in stored:
            plan.known[number], known[stored[dialogue.id][0]] = 1, dialogue
        elif dialogue.labels_only:
            raise Refusal(
                f"{dialogue.where}: The table has no speaker and text, and the corpus {plan.name!r} has no "
                f"dialogue {quoted(dialogue.id)} to put its labels on. Add those columns, or import the "
                "dialogues first."
            )
        else:
            plan.turns += len(dialogue.turns)
            plan.subsets[dialogue.subset] += 1
    if known:
        _compare_dialogues(plan, known)
    return {dialogue.id: pk for pk, dialogue in known.items()}


def _match_system(plan: Plan, number: int, dialogue: DialogueRecord, stored: dict[str, tuple[int, str]]) -> None:
    """Each system's answers to the same prompts may come in an import of their own."""
    if not (source_id := id_under_system(dialogue)):
        return
    pk, subset = stored.get(dialogue.id, (0, ""))
    if subset and subset != dialogue.subset and not dialogue.labels_only:
        plan.paired[pk] = dialogue.id_field
    elif subset == dialogue.subset or not (source_id in stored or number in plan.contents.shared):
        return
    note_pairs(plan.contents.reading, dialogue)
    plan.contents.ids[number] = source_id
    rename(dialogue, source_id)


def _compare_dialogues(plan: Plan, dialogues: dict[int, DialogueRecord]) -> None:
    contexts = dict(Dialogue.objects.filter(pk__in=dialogues).values_list("id", "context"))
    turns: dict[int, dict[int, StoredTurn]] = defaultdict(dict)
    rows = Turn.objects.filter(dialogue__in=dialogues).order_by("dialogue", "index")
    for pk, index, *turn in rows.values_list("dialogue", "index", *StoredTurn._fields):
        turns[pk][index] = StoredTurn(*turn)
    for pk, dialogue in dialogues.items():
        if not dialogue.labels_only and (difference := next(_differences(dialogue, contexts[pk], turns[pk]), None)):
            raise Refusal(
                f"{dialogue.where}: The corpus {plan.name!r} already has a dialogue {quoted(dialogue.id)}, and "
                f"{difference}. Give this one another id, or import into a new corpus."
            )
        for turn in dialogue.turns:
            if turn.index not in turns[pk]:
                raise dialogue.refusal(turn, f"The dialogue {quoted(dialogue.id)} has no turn {turn.index}.")
            turn.speaker, turn.text, turn.kind = turns[pk][turn.index]
            check_target(dialogue, turn)


def _differences(dialogue: DialogueRecord, context: str, stored: dict[int, StoredTurn]) -> Iterator[str]:
    if dialogue.context and dialogue.context != context:
        yield "its context differs"
    for turn, index in zip_longest(dialogue.turns, stored):
        if turn is None or index is None:
            yield f"it has {len(stored)} turns, not {len(dialogue.turns)}"
        elif turn.index != index:
            yield f"its turns are numbered differently ({index}, not {turn.index})"
        elif (turn.speaker, turn.text) != stored[index][:2]:
            yield f"its turn {index} differs ({stored[index].speaker}: {quoted(stored[index].text)})"


Answers = list[tuple[str | None, str, str]]  # of one turn: the annotator, the label (empty for a note) and the status


def _plan_votes(
    plan: Plan, stage: RoundPlan, dialogues: list[DialogueRecord], stored: dict[str, int], *, is_earlier: bool
) -> None:
    answers = _stored_answers(stage.existing, list(stored.values())) if stage.existing else {}
    for dialogue in dialogues:
        panels = []
        for turn in dialogue.turns:
            if not (written := turn.earlier_votes if is_earlier else turn.votes):
                continue
            votes = stage.checker.checked(dialogue, turn, written)
            if settled := next((vote for vote in votes if vote.status == SETTLED), None):
                votes = [vote for vote in votes if vote.status != SETTLED]
                if votes and not stage.existing:
                    stage.settled[dialogue.id, turn.index] = settled
            if dialogue.earlier_is_simulated if is_earlier else dialogue.is_simulated:
                stage.origin = Round.Origin.SIMULATED
            before = answers.get((stored.get(dialogue.id, 0), turn.index), [])
            if stage.existing:
                _check_round(plan, stage, stage.existing)
                stage.known += len(votes)
                votes = _new_votes(stage.existing, dialogue, turn, votes, before)
                stage.known -= len(votes)
            if votes:
                panels.append(Panel(turn.index, votes, sum(status == COUNTED for _, _, status in before)))
        if panels:
            stage.add(dialogue.id, panels)


def _check_round(plan: Plan, stage: RoundPlan, existing: Round) -> None:
    taken = f"There is already a round named {stage.name!r}"
    if not plan.corpus or existing.corpus_id != plan.corpus.pk:
        raise Refusal(f"{taken}, on the corpus {existing.corpus.name!r}. {ANOTHER_ROUND}")
    if existing.version_id != stage.version.pk:
        raise Refusal(f"{taken}, under {existing.version} and not {stage.version}. {ANOTHER_ROUND}")


def _check_addition(stage: RoundPlan) -> None:
    if not (existing := stage.existing) or not stage.new:
        return
    taken = f"There is already a round named {stage.name!r}"
    if existing.origin != stage.origin:
        kind = "workers'" if existing.origin == Round.Origin.WORKERS else existing.origin
        raise Refusal(f"{taken}, which holds {kind} votes and takes no {stage.origin} ones. {ANOTHER_ROUND}")
    if existing.posting.participants.exclude(worker__erased_at=None).exists():
        cause = "one of whose annotators was erased, so their votes can't be told from new ones"
        raise Refusal(f"{taken}, {cause}. {ANOTHER_ROUND}")
    if stage.new > limits.ADDED_JUDGEMENTS:
        raise Refusal(f"{taken}, and one import adds at most {limits.ADDED_JUDGEMENTS:,} labels to it. {ANOTHER_ROUND}")


def _stored_answers(round: Round, dialogue_ids: list[int]) -> dict[tuple[int, int], Answers]:
    """By dialogue and turn number."""
    answers: dict[tuple[int, int], Answers] = defaultdict(list)
    which = {"target__task__round": round, "target__task__dialogue__in": dialogue_ids}
    place = ("target__task__dialogue", "target__turn__index", "participant__worker__name")
    for pk, index, name, label, status in Judgement.objects.filter(**which).values_list(*place, "label", "status"):
        answers[pk, index].append((name, label, status))
    for pk, index, name, status in Note.objects.filter(**which).values_list(*place, "status"):
        answers[pk, index].append((name, "", status))
    return answers


def _new_votes(
    round: Round, dialogue: DialogueRecord, turn: TurnRecord, votes: list[Vote], stored: Answers
) -> list[Vote]:
    """Stored answers never change, and anonymous ones are told apart only as a whole."""
    named = {name: label for name, label, _ in sorted(stored, key=lambda it: it[1]) if name}
    anonymous = [(label, status) for name, label, status in stored if not name]
    if anonymous and (given := [vote for vote in votes if not vote.annotator]):
        statuses = {vote.status for vote in given}
        if sorted(it for it in anonymous if it[1] in statuses) != sorted((it.label, it.status) for it in given):
            cause = (
                f"The round {round.name!r} has other anonymous votes on this turn. Say whose these are (--annotator). "
            )
            raise dialogue.refusal(turn, f"{cause}Or name a new round for them (--round).", given[0])
    for vote in votes:
        if vote.label and (named.get(vote.annotator) or vote.label) != vote.label:
            cause = (
                f"In the round {round.name!r}, the annotator {quoted(vote.annotator)} answered "
                f"{named[vote.annotator]} on this turn, not {vote.label}. {ANOTHER_ROUND}"
            )
            raise dialogue.refusal(turn, cause, vote)
    # A label may follow its annotator's note, and a note their label.
    kinds = {(name, bool(label)) for name, label, _ in stored if name}
    return [
        vote for vote in votes if ((vote.annotator, bool(vote.label)) not in kinds if vote.annotator else not anonymous)
    ]
