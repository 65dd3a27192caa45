"""A round's findings, as pages, files, commands and the REST API all read them."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from findings.columns import Column, Columns
from findings.question import ALL, BEFORE, POSITION, SYSTEM, Question
from findings.stats.estimates import LEVEL


class Rate(NamedTuple):
    rate: float
    interval: list[float]


Rates = dict[str, Rate]  # by code


class Recovery(NamedTuple):
    """How often a turn is sound."""

    after_a_breakdown: Rate
    after_a_sound_turn: Rate


@dataclass(eq=False)
class Group:
    name: str
    dialogues: int
    turns: int
    judgements: int
    settled: int
    panel: float  # votes per judged turn
    all_rates: Rates
    causes: dict[str, float]
    shares: Rates | None = None
    final_rates: Rates | None = None
    without_final_label: int = 0
    recovery: Recovery | None = None
    # With a model
    judged_dialogues: int | None = None
    judged_turns: int | None = None
    people_rates: Rates | None = None
    model_rates: dict[str, float] | None = None
    gains: dict[str, float] | None = None

    rates: Rates = field(default_factory=dict)  # `all_rates` in two parts
    main_rates: Rates = field(default_factory=dict)


class Difference(NamedTuple):
    first: Group
    second: Group
    column: Column
    difference: float
    interval: list[float]
    p: float
    p_adjusted: float
    shared: int  # prompts or dialogues

    @property
    def is_clear(self) -> bool:
        return self.p_adjusted < LEVEL


class Need(NamedTuple):
    group: str
    margin_now: float  # in points
    panel: int
    dialogues: int  # on top of those that are judged
    workers: int | None
    dialogues_per_worker: int | None
    cost: Decimal | None
    dialogues_afresh: int  # for a new round that stands alone


class Plan(NamedTuple):
    column: Column
    margin: float
    currency: str
    needs: list[Need]


@dataclass
class Findings:
    question: Question
    columns: Columns
    by: str
    groups: list[Group]
    extent: tuple[int, int, int]  # judgements, judged turns, and their dialogues
    is_random: bool
    annotators_vary: bool
    differences: list[Difference] = field(default_factory=list)
    main_differences: list[Difference] = field(default_factory=list)
    plan: Plan | None = None
    cautions: list[str] = field(default_factory=list)  # what must go along with any one figure
    notes: list[str] = field(default_factory=list)

    def shown(self, *, main: bool = False) -> list[Column]:
        """The columns that every group has. Two rounds may share only some."""
        return [it for it in self.columns.shown(main=main) if all(it.code in group.all_rates for group in self.groups)]

    @property
    def categories(self) -> list[Column]:
        return self.shown() + self.shown(main=True)

    @property
    def headline(self) -> Column | None:
        return self.columns.headline if self.columns.headline in self.shown() else None

    @property
    def group_title(self) -> str:
        """What its groups are, as a table's heading."""
        if self.question.against:
            return "Round"
        return {SYSTEM: "System", POSITION: "Position", BEFORE: "Previous turn", ALL: "Turns"}.get(self.by, self.by)

    @property
    def has_settled(self) -> bool:
        return any(group.settled and group.final_rates for group in self.groups)
