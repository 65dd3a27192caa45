"""What the writers are given: dialogues with their votes and what follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta, Struct

from agreement.queries.labels import DEFAULT_THRESHOLD
from annotation.models import Judgement, Round
from core.errors import Refusal
from corpus.models import Corpus
from exchange import limits

THRESHOLD_HELP = "PB or B is the majority label only with at least this share of the votes. Otherwise it is NB."
ON_REQUEST = (Judgement.Status.SURPLUS.value, Judgement.Status.EXCLUDED.value)


@dataclass(frozen=True)
class Export:
    """A round, with the breakdown round that its turns came from, or a corpus without labels."""

    corpus: Corpus
    round: Round | None = None
    threshold: float = DEFAULT_THRESHOLD
    include: Sequence[str] = ()  # of ON_REQUEST

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise Refusal("The threshold must be from 0 to 1.")

    @classmethod
    def of_round(cls, round: Round, threshold: float = DEFAULT_THRESHOLD, include: Sequence[str] = ()) -> "Export":
        return cls(round.corpus, round, threshold, include)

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
    def description(self) -> dict[str, Any]:
        """What each dialogue says about where its labels come from."""
        if not self.round:
            return {}
        about: dict[str, Any] = {"round": self.round.name, "taxonomy": str(self.round.version)}
        about["origin"] = self.round.origin
        if self.earlier:
            about |= {"breakdown_round": self.earlier.name, "breakdown_origin": self.earlier.origin}
        if any(round.version.is_breakdown for round in self.rounds):
            about["threshold"] = self.threshold
        return about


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


class Item(Struct, gc=False):
    """One target turn in one round. All but `votes` comes from the counted votes alone."""

    votes: list[Answer]
    voters: int = 0
    distribution: dict[str, int] = {}
    majority: str | None = None
    decided_by: str = ""
    settled: str | None = None
    excluded_votes: int = 0


class LabelledTurn(Struct, gc=False):
    index: int
    speaker: str
    text: str
    is_tool: bool
    extra: dict[str, Any]
    item: Item | None
    earlier: Item | None


class LabelledDialogue(Struct, gc=False):
    id: str
    subset: str
    context: str
    extra: dict[str, Any]
    turns: list[LabelledTurn]
