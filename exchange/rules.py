"""The rules that hold for a dialogue and its votes, whichever format they came in."""

from functools import cache
from itertools import pairwise

from annotation.models import Judgement
from core.errors import Refusal
from exchange import limits
from exchange.records import INSTRUCTION, RESULT, SETTLED, DialogueRecord, TurnRecord, Vote, extra_json, quoted
from exchange.words import USER, Labels, folded
from taxonomy.answers import LABEL_SEPARATOR, stored_path
from taxonomy.models import Version

_STATUSES = frozenset(Judgement.Status.values)


def check_dialogue(dialogue: DialogueRecord) -> None:
    """Also puts the turns in the order of their numbers."""
    for what, text, most in (
        ("id", dialogue.id, limits.ID_CHARACTERS),
        ("subset", dialogue.subset, limits.ID_CHARACTERS),
        ("context", dialogue.context, limits.TEXT_CHARACTERS),
    ):
        if len(text) > most:
            raise Refusal(f"{dialogue.where}: {_too_long(what, text, most)}")
    if not dialogue.turns:
        raise Refusal(f"{dialogue.where}: The dialogue has no turns. Remove it.")
    if len(dialogue.turns) > limits.TURNS:
        raise Refusal(f"{dialogue.where}: The dialogue has more than {limits.TURNS:,} turns. Split it.")
    dialogue.turns.sort(key=lambda turn: turn.index)
    for before, turn in pairwise(dialogue.turns):
        if before.index == turn.index:
            raise dialogue.refusal(turn, f"Its number, {turn.index}, is also that of {before.at}.")
    for turn in dialogue.turns:
        if len(turn.text) > limits.TEXT_CHARACTERS or len(turn.reasoning) > limits.TEXT_CHARACTERS:
            what, text = max(("utterance", turn.text), ("reasoning", turn.reasoning), key=lambda it: len(it[1]))
            raise dialogue.refusal(turn, _too_long(what, text, limits.TEXT_CHARACTERS))
        if turn.calls:
            try:
                extra_json({"calls": turn.calls})
            except Refusal as refusal:
                raise dialogue.refusal(turn, str(refusal)) from refusal
        if turn.votes or turn.earlier_votes:
            check_target(dialogue, turn)


def check_target(dialogue: DialogueRecord, turn: TurnRecord) -> None:
    if (votes := turn.votes or turn.earlier_votes) and (turn.speaker == USER or turn.kind in (RESULT, INSTRUCTION)):
        whose = "the user's" if turn.speaker == USER else "a tool's result" if turn.kind == RESULT else "an instruction"
        given = f"the label {quoted(votes[0].label)}" if votes[0].label else "a note"
        cause = f"It has {given}, but the turn is {whose}. Only system replies take labels and notes."
        raise dialogue.refusal(turn, cause, votes[0])


def _too_long(what: str, text: str, most: int) -> str:
    return f"The {what} has {len(text):,} characters, and the limit is {most:,}."


class VoteChecker:
    """Brings the votes of one stage into stored form."""

    def __init__(self, version: Version) -> None:
        self.version, self.labels = version, Labels(version)
        self.path = cache(self._path)
        self.groups: dict[str, str] = {}
        self.repeats = 0

    def checked(self, dialogue: DialogueRecord, turn: TurnRecord, votes: list[Vote]) -> list[Vote]:
        kept: list[Vote] = []
        by_annotator: dict[str, Vote] = {}
        labels = self.labels
        for vote in votes:
            first = by_annotator.setdefault(vote.annotator, vote) if vote.annotator else vote
            try:
                vote.label = vote.label and labels[vote.label]
                if vote.status != "counted" or vote.path or vote.comment or vote.group:
                    self._check_details(vote)
                if len(vote.annotator) > limits.ID_CHARACTERS:
                    raise Refusal(_too_long("annotator's id", vote.annotator, limits.ID_CHARACTERS))
            except Refusal as refusal:
                whose = "" if vote.row or vote.place else f"Vote {votes.index(vote) + 1}: "
                raise dialogue.refusal(turn, f"{whose}{refusal}", vote) from refusal
            if first is vote:
                kept.append(vote)
                continue
            try:
                self._merge(first, vote)
            except Refusal as refusal:
                raise dialogue.refusal(turn, str(refusal), first, vote) from refusal
        return kept

    def _check_details(self, vote: Vote) -> None:
        if vote.status == SETTLED and not vote.annotator:
            return
        vote.status = folded(vote.status)
        if vote.status not in _STATUSES:
            raise Refusal(
                f"The status {quoted(vote.status)} is not counted, surplus or excluded. "
                "If the field means something else, rename it."
            )
        if len(vote.comment) > limits.COMMENT_CHARACTERS:
            raise Refusal(_too_long("comment", vote.comment, limits.COMMENT_CHARACTERS))
        if len(vote.group) > limits.GROUP_CHARACTERS:
            raise Refusal(_too_long("group", vote.group, limits.GROUP_CHARACTERS))
        if (
            vote.annotator
            and vote.group
            and (group := self.groups.setdefault(vote.annotator, vote.group)) != vote.group
        ):
            raise Refusal(
                f"The annotator {quoted(vote.annotator)} is in two groups, {quoted(group)} and {quoted(vote.group)}. "
                "If the field is not the annotator's group, rename it."
            )
        vote.path = self.path(vote.path, vote.label) if vote.label else ""

    def _path(self, path: str, label: str) -> str:
        if not path.strip():
            return ""
        if self.version.scheme.flow is None:
            raise Refusal(f"It has a path, but {self.version} has no decision flow.")
        return stored_path(self.version.scheme, path.split(), label)

    def _merge(self, first: Vote, again: Vote) -> None:
        """A second entry by one annotator on one turn is a further label, a harmless repeat or a contradiction."""
        who = f"The annotator {quoted(first.annotator)}"
        if not (first.label and again.label):
            # A note joins its annotator's label, or their other note.
            if again.label:
                for name in ("label", "status", "path", "milliseconds", "extra", "excluded_reason"):
                    setattr(first, name, getattr(again, name))
        elif first.status != again.status:
            raise Refusal(f"{who} has a {first.status} and a {again.status} answer on one turn. Keep one.")
        elif first.label == again.label:
            self.repeats += 1
        elif self.version.scheme.multiple:
            first.label = self.labels[LABEL_SEPARATOR.join((first.label, again.label))]
        else:
            raise Refusal(f"{who} gives one turn two answers, {first.label} and {again.label}. Keep one.")
        if again.comment not in first.comment:
            first.comment = f"{first.comment}\n{again.comment}" if first.comment else again.comment
