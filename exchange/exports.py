"""What the writers are given: dialogues with their votes and what follows from them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from agreement.queries.labels import DEFAULT_THRESHOLD
from annotation.models import Judgement, Round
from core.errors import Refusal
from corpus.models import Corpus
from exchange import limits
from exchange.records import CALL, MESSAGE, RESULT
from exchange.words import is_personal

THRESHOLD_HELP = "PB or B is the majority label only with at least this share of the votes. Otherwise it is NB."
ON_REQUEST = (Judgement.Status.SURPLUS.value, Judgement.Status.EXCLUDED.value)


TOOL_FIELDS = ("name", "tool_call_id")  # of a tool's result, which are part of the dialogue for every audience


class Audience(Enum):
    """Only a researcher gets annotators' own names, what a file said about them, and the team's discussions."""

    RESEARCHER = "researcher"
    READER = "reader"
    PUBLIC = "public"

    @classmethod
    def of(cls, may_change: bool) -> "Audience":
        return cls.RESEARCHER if may_change else cls.READER


@dataclass(frozen=True)
class Export:
    """A round, with the breakdown round that its turns came from, or a corpus without labels."""

    corpus: Corpus
    round: Round | None = None
    threshold: float = DEFAULT_THRESHOLD
    include: Sequence[str] = ()  # of ON_REQUEST
    audience: Audience = Audience.RESEARCHER
    fields: Collection[str] = ()  # the other fields that a release holds, such as "dialogue.reward"

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise Refusal("The threshold must be from 0 to 1.")

    @classmethod
    def of_round(
        cls,
        round: Round,
        threshold: float = DEFAULT_THRESHOLD,
        include: Sequence[str] = (),
        audience: Audience = Audience.RESEARCHER,
    ) -> "Export":
        return cls(round.corpus, round, threshold, include, audience)

    @property
    def name(self) -> str:
        return (self.round or self.corpus).name

    @property
    def earlier(self) -> Round | None:
        return self.round.source if self.round else None

    @property
    def rounds(self) -> list[Round]:
        return [round for round in (self.round, self.earlier) if round]

    @property
    def is_second_stage(self) -> bool:
        """Its round's answers are not breakdown votes."""
        round = self.round
        return bool(round and (not round.version.is_breakdown or (self.earlier and round.notes == Round.Notes.ONLY)))

    def shown(self, owner: str, fields: dict[str, Any]) -> dict[str, Any]:
        """Those of the other fields of a dialogue, a turn or a vote that the audience gets."""
        if self.audience == Audience.RESEARCHER or not fields:
            return fields
        if self.audience == Audience.PUBLIC:
            return {name: value for name, value in fields.items() if f"{owner}.{name}" in self.fields}
        # A table's column about its annotators may be on any of its rows.
        return _impersonal(fields) if owner == "dialogue" else {}

    @property
    def description(self) -> dict[str, Any]:
        """What each dialogue says about how it is shown, and about where its labels come from."""
        looks = dict.fromkeys(["markdown"] * self.corpus.is_markdown + ["prompts"] * self.corpus.has_prompts, True)
        if not self.round:
            return looks
        about: dict[str, Any] = {"round": self.round.name, "taxonomy": str(self.round.version)}
        about["origin"] = self.round.origin
        if self.earlier:
            about |= {"breakdown_round": self.earlier.name, "breakdown_origin": self.earlier.origin}
        if any(round.version.is_breakdown for round in self.rounds):
            about["threshold"] = self.threshold
        return about | looks


def _impersonal(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _impersonal(it) if isinstance(it, dict) else it for name, it in fields.items() if not is_personal(name)
    }


class Answer(Struct, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    annotator: str | None
    labels: list[str]
    status: str = "counted"
    group: str = ""
    path: list[str] | None = None
    milliseconds: Annotated[int, Meta(ge=0, le=limits.MILLISECONDS)] | None = None
    comment: str = ""
    excluded_reason: str = ""
    extra: dict[str, Any] | None = None


class BareNote(Struct, gc=False, omit_defaults=True):
    """A note with no label. Beside a label, it is the answer's comment."""

    annotator: str | None
    text: str
    status: str = "counted"
    group: str = ""
    milliseconds: int | None = None
    excluded_reason: str = ""


class Item(Struct, gc=False):
    """One target turn in one round. Its figures come from the counted votes alone."""

    votes: list[Answer]
    voters: int = 0
    distribution: dict[str, int] = {}
    majority: str | None = None
    decided_by: str = ""
    settled: str | None = None
    excluded_votes: int = 0
    final: str | None = None
    final_source: str | None = None
    verdict: str | None = None
    notes: list[BareNote] = []
    discussion: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            name: it for name, it in msgspec.structs.asdict(self).items() if it or name in FIGURES or name == "votes"
        }


# An item's figures, which every format has. In a table, the distribution is a column for each category.
FIGURES = {
    "voters": int, "distribution": int, "majority": str, "decided_by": str, "settled": str, "excluded_votes": int,
    "final": str, "final_source": str, "verdict": str,
}  # fmt: skip


class LabelledTurn(Struct, gc=False):
    index: int
    speaker: str
    text: str
    kind: str
    calls: list[dict[str, Any]]
    reasoning: str
    extra: dict[str, Any]
    item: Item | None
    earlier: Item | None

    @property
    def is_tool(self) -> bool:
        return self.kind in (CALL, RESULT)

    @property
    def details(self) -> dict[str, Any]:
        """What a plain message doesn't have."""
        kind = self.kind if self.kind != MESSAGE else ""
        named = {"tool": self.is_tool, "kind": kind, "calls": self.calls, "reasoning": self.reasoning}
        return {name: value for name, value in named.items() if value}


class LabelledDialogue(Struct, gc=False):
    id: str
    subset: str
    context: str
    extra: dict[str, Any]
    turns: list[LabelledTurn]
