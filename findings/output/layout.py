"""What the findings page holds. With links it is a round's tab, and without them the file to send on."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from core.tables import Table
from findings.columns import Column, Kind
from findings.output import tables
from findings.output.charts import figures_of
from findings.output.sentences import about_intervals, extent, sentences
from findings.output.wording import between, percent
from findings.question import FINAL, MODEL
from findings.results import Findings, Group, Rate, Rates

Link = Callable[..., str]  # (group, column, basis=, after=)
_MOST_CARDS = 6
_SECTIONS = (
    "rates", "correction", "causes", "differences", "shares", "main-rates", "main-differences", "final-labels",
    "recovery",
)  # fmt: skip


class Cell(NamedTuple):
    value: str
    detail: str = ""
    link: str = ""
    below: str = ""


class Row(NamedTuple):
    title: str
    cells: list[Cell]  # with none, it heads the rows that follow
    is_total: bool = False


class Grid(NamedTuple):
    """A table in which each figure has its interval beside it, and opens its turns."""

    heads: list[str]
    rows: list[Row]


class Section(NamedTuple):
    """One card. Its grid or table is folded away where it has a figure."""

    name: str  # of its files
    latex: str
    title: str
    figure: str
    grid: Grid | None
    table: Table
    note: str


def layout_of(findings: Findings, link: Link | None = None) -> dict[str, Any]:
    frame = {"findings": findings, "round": findings.question.round, "extent": extent(findings)}
    if not findings.groups:
        return frame
    made, figures, grids = tables.tables_of(findings), figures_of(findings, link), _Grids(findings, link)

    def section(name: str) -> Section:
        table, grid = made[name](), grids.by_name().get(name)
        latex = f"{name}-grid" if f"{name}-grid" in made else name
        figure = str(figures[name]()) if name in figures else ""
        return Section(name, latex, table.title, figure, grid() if grid else None, replace(table, note=""), table.note)

    return frame | {
        "sentences": sentences(findings),
        "about_intervals": about_intervals(findings),
        "cards": grids.cards(),
        "sections": [section(name) for name in _SECTIONS if name in made],
        "plan": section("plan") if "plan" in made else None,
    }


class _Grids(NamedTuple):
    findings: Findings
    link: Link | None

    def by_name(self) -> dict[str, Callable[[], Grid]]:
        shown, main = self.findings.shown(), self.findings.shown(main=True)
        errors = [column for column in shown + main if column.kind not in (Kind.TOTAL, Kind.REMAINDER)]
        return {
            "rates": lambda: self.by_group(shown, lambda group: group.all_rates),
            "main-rates": lambda: self.by_group(main, lambda group: group.all_rates),
            "shares": lambda: self.by_group(errors, lambda group: group.shares),
            "final-labels": self.final_labels,
            "recovery": self.recovery,
            "correction": self.correction,
        }

    def cell(self, group: Group, column: Column, rate: Rate | None, **which: str) -> Cell:
        if rate is None:
            return Cell("–")
        return Cell(percent(rate.rate), between(rate.interval), self.link(group, column, **which) if self.link else "")

    def cards(self) -> list[tuple[Group, Cell]]:
        headline, groups = self.findings.headline, self.findings.groups
        if not headline or len(groups) > _MOST_CARDS:
            return []
        return [(group, self.cell(group, headline, group.rates[headline.code])) for group in groups]

    def by_group(self, columns: list[Column], of: Callable[[Group], Rates | None]) -> Grid:
        groups = self.findings.groups
        rows = [
            Row(it.caption, [self.cell(group, it, (of(group) or {}).get(it.code)) for group in groups], _is_total(it))
            for it in columns
        ]
        kinds = [it.kind for it in columns]
        if Kind.MAIN in kinds[1:] and kinds[0] != Kind.MAIN:
            rows.insert(kinds.index(Kind.MAIN), Row("Main categories", []))
        return Grid(["Category", *(group.name for group in groups)], rows)

    def final_labels(self) -> Grid:
        def cell(group: Group, column: Column) -> Cell:
            final = self.cell(group, column, (group.final_rates or {}).get(column.code), basis=FINAL)
            return final._replace(below=f"by votes {percent(group.rates[column.code].rate)}")

        groups = self.findings.groups
        rows = [Row(it.caption, [cell(group, it) for group in groups], _is_total(it)) for it in self.findings.shown()]
        rows.append(Row("Settled turns", [Cell(f"{group.settled:,}") for group in groups]))
        return Grid(["Category", *(group.name for group in groups)], rows)

    def correction(self) -> Grid:
        def cells(group: Group, column: Column) -> list[Cell]:
            assert group.people_rates and group.model_rates and group.gains
            gain, link = group.gains[column.code], self.link(group, column, basis=MODEL) if self.link else ""
            return [
                self.cell(group, column, group.people_rates[column.code]),
                Cell(percent(group.model_rates[column.code]), link=link),
                self.cell(group, column, group.all_rates[column.code]),
                Cell(f"×{gain:.2f}"),
            ]

        rows = []
        for group in self.findings.groups:
            rows.append(Row(f"{group.name}: people judged {group.judged_turns:,} of {group.turns:,} turns", []))
            rows += [Row(it.caption, cells(group, it), _is_total(it)) for it in self.findings.shown()]
        return Grid(["Category", "People alone", "Model alone", "Corrected", "Gain"], rows)

    def recovery(self) -> Grid:
        broken, sound = self.findings.columns.headline, self.findings.columns.sound
        assert broken and sound
        rows = [
            Row(
                group.name,
                [
                    self.cell(group, sound, rate, after=it.code)
                    for rate, it in zip(group.recovery, (broken, sound), strict=True)
                ],
            )
            for group in self.findings.groups
            if group.recovery
        ]
        heads = [column.name for column in tables.recovery(self.findings).columns]
        return Grid([heads[0], heads[1], heads[4]], rows)


def _is_total(column: Column) -> bool:
    return column.kind == Kind.TOTAL
