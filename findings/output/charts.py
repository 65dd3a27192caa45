"""The figures of findings. Each mark can link to its turns."""

import math
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from agreement.output.svg import BLUE, FONT_SIZE, GREEN, ORANGE, PINK, Drawing, round_step, shortened, text_width
from findings.columns import Column, Kind
from findings.output.tables import rates_title
from findings.output.wording import percent, points, points_between, verdict, with_interval
from findings.results import Difference, Findings, Group
from taxonomy.wrapping import wrap

Link = Callable[[Group, Column], str] | None

WIDTH = 900
GREY = "#8a94a3"
_CAUSES = [BLUE, ORANGE, GREEN, "#e6a817", PINK, "#56b4e9", "#6b4fa0", "#8c6239"]
_SEVERITY = {"PB": "#f0b455", "B": "#c8471b"}
_PALE, _DARK_INK = "#cbd2db", {"#e6a817", "#56b4e9", "#f0b455", "#cbd2db", GREY}
_PANELS_IN_A_BAND, _MOST_DIFFERENCES = 5, 24
_ROW, _NAME = 26, 34


class _Axis(NamedTuple):
    left: float
    width: float
    low: float
    high: float

    @classmethod
    def over(cls, left: float, width: float, low: float, high: float) -> "_Axis":
        return cls(left, width, low, max(high, low + 0.01))

    @property
    def ticks(self) -> list[float]:
        step = round_step((self.high - self.low) / max(self.width / 44, 2.5))
        return [step * n for n in range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)]

    def x(self, value: float) -> float:
        return self.left + self.width * (value - self.low) / (self.high - self.low)

    def draw(self, drawing: Drawing, top: float, bottom: float, unit: str = "%") -> None:
        for tick in self.ticks:
            drawing.rule(self.x(tick), top, self.x(tick), bottom, 0.1 if tick else 0.4)
            label = f"{round(100 * tick, 3):g}{unit}".replace("-", "−")
            drawing.text(self.x(tick), bottom + 11, label, "middle", font_size=10, fill_opacity=0.7)


def rates(findings: Findings, *, main: bool = False, link: Link = None) -> Drawing:
    """Small panels. Whichever there are more of, groups or categories, are the rows."""
    groups, columns = findings.groups, findings.shown(main=main)
    if len(columns) > 2 and not findings.columns.has_source:
        columns = [column for column in columns if column.kind != Kind.NO_ERROR]
    drawing = Drawing(f"{rates_title(findings, main=main)}, with 95% intervals", WIDTH, 0)
    by_group = len(groups) <= len(columns)
    names = [
        shortened(name, _NAME) for name in ([it.caption for it in columns] if by_group else [it.name for it in groups])
    ]
    left = max(map(text_width, names)) + 18
    # The total has a scale of its own, since on that one the categories would be specks.
    alone = [] if findings.columns.is_breakdown else [it for it in columns if it.kind == Kind.TOTAL]
    highest = {it: max(group.all_rates[it.code].interval[1] for group in groups) for it in columns}
    shared = max((end for it, end in highest.items() if it not in alone), default=0)
    panels = [[(group, it) for it in columns] for group in groups]
    if not by_group:
        panels = [list(panel) for panel in zip(*panels, strict=True)]
    across = math.ceil(len(panels) / math.ceil(len(panels) / _PANELS_IN_A_BAND))
    wide, top = (WIDTH - left) / across, 0.0
    headings = [it.name for it in groups] if by_group else [it.caption for it in columns]
    titles = [wrap(text, int(wide) - 20, FONT_SIZE, most=2) for text in headings]
    for place, panel in enumerate(panels):
        top = top if place % across else drawing.height + (22 if place else 0)
        x, y = left + place % across * wide, top + 14 + 14 * max(map(len, titles))
        for line, text in enumerate(reversed(titles[place])):
            drawing.text(x + 2, y - 16 - 14 * line, text, font_weight=600)
        for is_alone, block in groupby(zip(names, panel, strict=True), lambda row: row[1][1] in alone):
            rows = list(block)
            axis = _Axis.over(x + 48, wide - 68, 0, highest[alone[0]] if is_alone else shared)
            axis.draw(drawing, y, y + len(rows) * _ROW)
            for name, (group, column) in rows:
                if place % across == 0:
                    weight = 600 if by_group and column.kind == Kind.TOTAL else 400
                    drawing.text(left - 12, y + _ROW / 2, name, "end", font_weight=weight)
                _rate(drawing, link, group, column, axis, y + _ROW / 2)
                y += _ROW
            y += 28
        drawing.height = y - 6
    return drawing


def _rate(drawing: Drawing, link: Link, group: Group, column: Column, axis: _Axis, y: float) -> None:
    rate, is_total = group.all_rates[column.code], column.kind == Kind.TOTAL
    colour = ORANGE if is_total else BLUE if column.kind in (Kind.CATEGORY, Kind.MAIN) else GREY
    mark = _mark(drawing, link, group, column, f"{group.name}, {column.caption}: {with_interval(rate)}")
    _hover_area(drawing, mark, axis.left - 48, y, axis.width + 56)
    drawing.text(axis.left - 7, y, percent(rate.rate), "end", parent=mark, font_weight=600 if is_total else 400)
    length = axis.x(rate.rate) - axis.left
    drawing.add("rect", mark, x=axis.left, y=y - 7, width=length, height=14, fill=colour, fill_opacity=0.22)
    _point(drawing, mark, axis, y, rate.rate, rate.interval, colour)


def causes(findings: Findings, *, link: Link = None) -> Drawing:
    """A stacked bar for each group, the commonest causes first."""
    groups, segments = findings.groups, _segments(findings)
    names = [shortened(group.name, _NAME) for group in groups]
    left, step = max(map(text_width, names)) + 18, 38
    totals = [sum(group.causes[it.code] for _, _, parts in segments for it in parts) for group in groups]
    axis = _Axis.over(left, WIDTH - left - 56, 0, max(totals))
    drawing = Drawing(f"{'Severity' if findings.columns.is_breakdown else 'Causes'}, as shares of all turns", WIDTH, 0)
    x, y = left, 10.0
    for name, colour, _ in segments:
        label = shortened(name, _NAME)
        if x + text_width(label) + 16 > WIDTH:
            x, y = left, y + 20
        drawing.add("rect", x=x, y=y - 5, width=10, height=10, rx=2, fill=colour)
        drawing.text(x + 15, y, label)
        x += text_width(label) + 32
    top = y + 20
    drawing.height = top + len(groups) * step + 22
    axis.draw(drawing, top, top + len(groups) * step)
    for row, (group, name, total) in enumerate(zip(groups, names, totals, strict=True)):
        y, start = top + (row + 0.5) * step, 0.0
        drawing.text(left - 12, y, name, "end")
        for label, colour, parts in segments:
            share = sum(group.causes[column.code] for column in parts)
            x, width, start = axis.x(start), axis.x(share) - left, start + share
            if not share:
                continue
            about = f"{group.name}, {label}: {percent(share)}"
            mark = _mark(drawing, link if len(parts) == 1 else None, group, parts[0], about)
            drawing.add("rect", mark, x=x, y=y - 13, width=max(width - 1, 0.5), height=26, fill=colour)
            if width > 40:
                ink = "#16202c" if colour in _DARK_INK else "#fff"
                drawing.text(x + width / 2, y, percent(share), "middle", parent=mark, font_size=11, fill=ink)
        drawing.text(axis.x(total) + 6, y, percent(total), font_weight=600)
    return drawing


def _segments(findings: Findings) -> list[tuple[str, str, list[Column]]]:
    """(name, colour, the causes in it)."""
    total = {
        it: sum(group.causes[it.code] for group in findings.groups)
        for it in findings.shown()
        if it in findings.columns.causes
    }
    if findings.columns.is_breakdown:
        return [(it.caption, _SEVERITY[it.code], [it]) for it in reversed(total)]
    ranked = sorted((it for it in total if total[it] and it.kind != Kind.REMAINDER), key=lambda it: -total[it])
    found = [(it.caption, colour, [it]) for it, colour in zip(ranked, _CAUSES, strict=False)]
    if rest := ranked[len(found) :]:
        found.append((rest[0].caption if len(rest) == 1 else f"Other categories ({len(rest)})", GREY, rest))
    return found + [(it.caption, _PALE, [it]) for it in total if it.kind == Kind.REMAINDER]


def differences(findings: Findings, *, main: bool = False, link: Link = None) -> Drawing:
    """A filled point is a clear difference. A mark links to the turns of the group with the higher rate."""
    everything = findings.main_differences if main else findings.differences
    rows = _telling(everything)
    one_pair = len({(it.first, it.second) for it in everything}) == 1
    pairs = [f"{shortened(it.first.name, 26)} − {shortened(it.second.name, 26)}" for it in rows]
    names = [shortened(it.column.caption, _NAME) for it in rows]
    left = max(map(text_width, names)) + 18
    indent = left + (0 if one_pair else max(map(text_width, pairs)) + 18)
    ends = [end for it in rows for end in it.interval]
    axis = _Axis.over(indent + 10, max(WIDTH - indent - 290, 160), min(0, *ends), max(0, *ends))
    right, top = axis.left + axis.width, 28
    drawing = Drawing("Differences, with 95% intervals", max(WIDTH, right + 280), top + len(rows) * _ROW + 24)
    title = f"{pairs[0]}, in points" if one_pair else "First − second, in points"
    drawing.text(axis.left + axis.width / 2, 12, title, "middle", font_weight=600)
    drawing.text(right + 184, 12, "The first is", font_weight=600)
    axis.draw(drawing, top, top + len(rows) * _ROW, unit="")
    for row, it in enumerate(rows):
        y = top + (row + 0.5) * _ROW
        if not row or it.column != rows[row - 1].column:
            drawing.text(2, y, names[row], font_weight=600 if it.column.kind == Kind.TOTAL else 400)
            if row and not one_pair:
                drawing.rule(0, y - _ROW / 2, drawing.width, y - _ROW / 2, 0.1)
        about = f"{pairs[row]}, {it.column.caption}: {points(it.difference)} ({points_between(it.interval)})"
        mark = _mark(drawing, link, it.first if it.difference >= 0 else it.second, it.column, about)
        _hover_area(drawing, mark, left - 6, y, drawing.width - left)
        if not one_pair:
            drawing.text(left, y, pairs[row], parent=mark)
        _point(drawing, mark, axis, y, it.difference, it.interval, BLUE if it.is_clear else GREY, filled=it.is_clear)
        weight = 600 if it.is_clear else 400
        drawing.text(right + 58, y, points(it.difference), "end", parent=mark, font_weight=weight)
        drawing.text(right + 68, y, points_between(it.interval), parent=mark, font_size=11, fill_opacity=0.7)
        drawing.text(right + 184, y, verdict(it).lower(), parent=mark, font_weight=weight)
    if len(rows) < len(everything):
        drawing.footnote(f"{len(rows)} of {len(everything):,} comparisons: the overall and the clearest.")
    return drawing


def _telling(differences: list[Difference]) -> list[Difference]:
    if len({(it.first, it.second) for it in differences}) == 1 or len(differences) <= _MOST_DIFFERENCES // 2:
        return differences
    ranked = sorted((it for it in differences if it.column.kind != Kind.NO_ERROR), key=lambda it: it.p)
    overall = [it for it in ranked if it.column.kind == Kind.TOTAL][: _MOST_DIFFERENCES // 2]
    clear = [it for it in ranked if it.is_clear and it not in overall]
    kept = {id(it) for it in (overall + clear or ranked[:6])[:_MOST_DIFFERENCES]}
    return [it for it in differences if id(it) in kept]


def _mark(drawing: Drawing, link: Link, group: Group, column: Column, about: str) -> Element:
    mark = drawing.add("a", href=link(group, column)) if link else drawing.add("g")
    drawing.add("title", mark, text=about)
    return mark


def _hover_area(drawing: Drawing, mark: Element, x: float, y: float, width: float) -> None:
    drawing.add("rect", mark, x=x, y=y - _ROW / 2, width=width, height=_ROW, rx=4, fill_opacity=0)


def _point(
    drawing: Drawing, mark: Element, axis: _Axis, y: float, value: float, interval: list[float], colour: str,
    *, filled: bool = True,
) -> None:  # fmt: skip
    low, high = map(axis.x, interval)
    whisker = f"M{low:.1f} {y - 3.5:.1f}v7m0-3.5H{high:.1f}m0-3.5v7"
    drawing.add("path", mark, d=whisker, fill="none", stroke=colour, stroke_width=1.5)
    drawing.add(
        "circle",
        mark,
        cx=axis.x(value),
        cy=y,
        r=3.25,
        fill=colour if filled else "#fff",
        stroke=colour,
        stroke_width=1.5,
    )


def figures_of(findings: Findings, link: Link = None) -> dict[str, Callable[[], Drawing]]:
    """Those that apply, by the names under which they download."""
    figures: list[tuple[str, object, Callable[[], Drawing]]] = [
        ("rates", True, lambda: rates(findings, link=link)),
        ("main-rates", findings.shown(main=True), lambda: rates(findings, main=True, link=link)),
        ("causes", True, lambda: causes(findings, link=link)),
        ("differences", findings.differences, lambda: differences(findings, link=link)),
        ("main-differences", findings.main_differences, lambda: differences(findings, main=True, link=link)),
    ]
    return {name: draw for name, applies, draw in figures if applies and findings.groups}
