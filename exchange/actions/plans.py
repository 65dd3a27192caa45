"""Compares a file's contents with what is stored, to find what is new and refuse what contradicts it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from annotation.models import Judgement, Round
from core.bulk import in_chunks
from core.db import snapshot
from core.errors import Refusal
from core.fields import NAME_LENGTH
from corpus.models import Corpus, Dialogue, Turn
from exchange import limits
from exchange.contents import Contents, version_named
from exchange.records import DialogueRecord, Options, TurnRecord, Vote, quoted
from exchange.rules import check_target
from taxonomy.models import BREAKDOWN, Version

ANOTHER_ROUND = "Name a new round for these labels (--round)."


class Panel(NamedTuple):
    """The new votes on one turn."""

    dialogue: DialogueRecord
    turn: TurnRecord
    votes: list[Vote]
    counted_before: int = 0


@dataclass
class RoundPlan:
    name: str
    version: Version
    origin: str
    panels: list[Panel]
    existing: Round | None = None
    stored_votes: int = 0  # in `existing`, when it was compared
    known_votes: int = 0  # of the file's


@dataclass
class Plan:
    name: str
    corpus: Corpus | None
    new_dialogues: list[DialogueRecord]
    dialogue_ids: dict[str, int] = field(default_factory=dict)  # by source id, of those that are stored
    rounds: list[RoundPlan] = field(default_factory=list)  # the breakdown stage first, where there are two


def make_plan(contents: Contents, options: Options) -> Plan:
    with snapshot():
        corpus = Corpus.objects.filter(name=options.name).first()
        stored = dict(corpus.dialogues.values_list("source_id", "id")) if corpus else {}
        plan = Plan(options.name, corpus, [it for it in contents.dialogues if it.id not in stored], stored)
        for dialogue in plan.new_dialogues:
            if dialogue.labels_only:
                raise Refusal(
                    f"{dialogue.where}: The table has no speaker and text, and the corpus {options.name!r} has no "
                    f"dialogue {quoted(dialogue.id)} to put its labels on. Add those columns, or import the "
                    "dialogues first."
                )
        for some in in_chunks((it for it in contents.dialogues if it.id in stored), 200):
            _compare_dialogues(plan, {stored[dialogue.id]: dialogue for dialogue in some})

        name = options.round or options.name
        source = Round.objects.filter(derived__name=name).first()
        earlier_name = source.name if source else f"{name[: NAME_LENGTH - 10].rstrip()} breakdown"
        turns = [(dialogue, turn) for dialogue in contents.dialogues for turn in dialogue.turns]
        if panels := [Panel(it, turn, turn.earlier_votes) for it, turn in turns if turn.earlier_votes]:
            simulated = any(panel.dialogue.earlier_is_simulated for panel in panels)
            _plan_round(plan, earlier_name, version_named(BREAKDOWN), panels, simulated)
        if panels := [Panel(it, turn, turn.votes) for it, turn in turns if turn.votes]:
            _plan_round(plan, name, contents.version, panels, any(panel.dialogue.is_simulated for panel in panels))
    return plan


def _compare_dialogues(plan: Plan, dialogues: dict[int, DialogueRecord]) -> None:
    contexts = dict(Dialogue.objects.filter(pk__in=dialogues).values_list("id", "context"))
    turns: dict[int, dict[int, tuple[str, str, bool]]] = defaultdict(dict)
    rows = Turn.objects.filter(dialogue__in=dialogues).order_by("dialogue", "index")
    for pk, index, speaker, text, is_tool in rows.values_list("dialogue", "index", "speaker", "text", "is_tool"):
        turns[pk][index] = (speaker, text, is_tool)
    for pk, dialogue in dialogues.items():
        if not dialogue.labels_only and (difference := next(_differences(dialogue, contexts[pk], turns[pk]), None)):
            raise Refusal(
                f"{dialogue.where}: The corpus {plan.name!r} already has a dialogue {quoted(dialogue.id)}, and "
                f"{difference}. Give this one another id, or import into a new corpus."
            )
        _fill_in(dialogue, turns[pk])


def _fill_in(dialogue: DialogueRecord, stored: dict[int, tuple[str, str, bool]]) -> None:
    for turn in dialogue.turns:
        if turn.index not in stored:
            raise dialogue.refusal(turn, f"The dialogue {quoted(dialogue.id)} has no turn {turn.index}.")
        turn.speaker, turn.text, turn.is_tool = stored[turn.index]
        check_target(dialogue, turn)


def _differences(dialogue: DialogueRecord, context: str, stored: dict[int, tuple[str, str, bool]]) -> Iterator[str]:
    if dialogue.context and dialogue.context != context:
        yield "its context differs"
    for turn, index in zip_longest(dialogue.turns, stored):
        if turn is None or index is None:
            yield f"it has {len(stored)} turns, not {len(dialogue.turns)}"
        elif turn.index != index:
            yield f"its turns are numbered differently ({index}, not {turn.index})"
        elif (turn.speaker, turn.text) != stored[index][:2]:
            yield f"its turn {index} differs ({stored[index][0]}: {quoted(stored[index][1])})"


def _plan_round(plan: Plan, name: str, version: Version, panels: list[Panel], simulated: bool) -> None:
    planned = RoundPlan(name, version, Round.Origin.SIMULATED if simulated else Round.Origin.IMPORTED, panels)
    plan.rounds.append(planned)
    planned.existing = existing = Round.objects.select_related("version__taxonomy").filter(name=name).first()
    if existing is None:
        return
    taken = f"There is already a round named {name!r}"
    if existing.corpus != plan.corpus:
        raise Refusal(f"{taken}, on the corpus {existing.corpus.name!r}. {ANOTHER_ROUND}")
    if existing.version != version:
        raise Refusal(f"{taken}, under {existing.version} and not {version}. {ANOTHER_ROUND}")
    planned.panels = [new for some in in_chunks(panels, 2000) for new in _new_panels(plan, existing, some)]
    adding = sum(len(panel.votes) for panel in planned.panels)
    planned.known_votes = sum(len(panel.votes) for panel in panels) - adding
    planned.stored_votes = existing.judgements.count()
    if adding and existing.origin != planned.origin:
        kind = "workers'" if existing.origin == Round.Origin.WORKERS else existing.origin
        raise Refusal(f"{taken}, which holds {kind} votes and takes no {planned.origin} ones. {ANOTHER_ROUND}")
    if adding and existing.posting.participants.exclude(worker__erased_at=None).exists():
        cause = "one of whose annotators was erased, so their votes can't be told from new ones"
        raise Refusal(f"{taken}, {cause}. {ANOTHER_ROUND}")
    if adding > limits.ADDED_JUDGEMENTS:
        raise Refusal(f"{taken}, and one import adds at most {limits.ADDED_JUDGEMENTS:,} labels to it. {ANOTHER_ROUND}")


def _new_panels(plan: Plan, round: Round, panels: list[Panel]) -> Iterator[Panel]:
    dialogue_ids = {plan.dialogue_ids.get(panel.dialogue.id, 0) for panel in panels}
    stored: dict[tuple[int, int], list[tuple[str | None, str, str]]] = defaultdict(list)
    for row in Judgement.objects.filter(target__task__round=round, target__task__dialogue__in=dialogue_ids).values_list(
        "target__task__dialogue", "target__turn__index", "participant__worker__name", "label", "status"
    ):
        stored[row[:2]].append(row[2:])
    for panel in panels:
        before = stored[plan.dialogue_ids.get(panel.dialogue.id, 0), panel.turn.index]
        if votes := _new_votes(round, panel, before):
            counted = sum(status == Judgement.Status.COUNTED for _, _, status in before)
            yield panel._replace(votes=votes, counted_before=counted)


def _new_votes(round: Round, panel: Panel, stored: list[tuple[str | None, str, str]]) -> list[Vote]:
    """Stored answers never change, and anonymous ones are told apart only as a whole."""
    named = {name: label for name, label, _ in stored if name}
    anonymous = [(label, status) for name, label, status in stored if not name]
    if anonymous and (given := [vote for vote in panel.votes if not vote.annotator]):
        statuses = {vote.status for vote in given}
        if sorted(it for it in anonymous if it[1] in statuses) != sorted((it.label, it.status) for it in given):
            cause = f"The round {round.name!r} has other anonymous votes on this turn. {ANOTHER_ROUND}"
            raise panel.dialogue.refusal(panel.turn, cause, given[0])
    for vote in panel.votes:
        if named.get(vote.annotator, vote.label) != vote.label:
            cause = (
                f"In the round {round.name!r}, the annotator {quoted(vote.annotator)} answered "
                f"{named[vote.annotator]} on this turn, not {vote.label}. {ANOTHER_ROUND}"
            )
            raise panel.dialogue.refusal(panel.turn, cause, vote)
    return [vote for vote in panel.votes if (vote.annotator not in named if vote.annotator else not anonymous)]
