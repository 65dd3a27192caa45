"""The report's figures."""

import math
from collections.abc import Callable

from agreement.output.svg import BLUE, GREEN, ORANGE, PINK, Drawing, round_step, shortened, text_width
from agreement.wording import NAMES, Json, caption, decimal, percent, span
from core.tables import whole_number

_SERIES = {"agreement_rate": BLUE, "cohen_kappa": ORANGE, "fleiss_kappa": GREEN, "krippendorff_alpha": PINK}
_MARKS = {
    "agreement_rate": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "cohen_kappa": "m-3.5-3.5h7v7h-7z",
    "fleiss_kappa": "m0-5l5 5l-5 5l-5-5z",
    "krippendorff_alpha": "m0-5l4.5 8.5h-9z",
}
_MOST_WITH_NUMBERS = 30


def heat_map(level: Json, *, shares: bool, link: Callable[[str, str], str] | None = None) -> Drawing:
    """Of a level's `categories` and `confusion`. `link` gives the address behind a cell, from its two codes."""
    categories, matrix = level["categories"], level["confusion"]
    size, top = len(categories), 24
    names = [shortened(caption(category), 32) for category in categories]
    left = max(map(text_width, names)) + 14
    wide, high = (96, 68) if size <= 5 else (40, 28) if size <= _MOST_WITH_NUMBERS else (22, 16)
    title = f"Confusion matrix, as {'shares of each row' if shares else 'pairs of annotators'}"
    drawing = Drawing(title, left + size * wide + 2, top + size * high + 4)
    largest = max(map(max, matrix)) or 1
    for row, (category, name, pairs) in enumerate(zip(categories, names, matrix, strict=True)):
        y, total = top + row * high, sum(pairs)
        drawing.text(left - 8, y + high / 2, name, "end")
        drawing.text(left + (row + 0.5) * wide, 12, shortened(category["code"], wide // 7), "middle", font_weight=600)
        drawing.add("rect", x=left, y=y + 1, width=size * wide - 1, height=high - 2, rx=3, fill_opacity=0.035)
        for column, count in enumerate(pairs):
            if not count:
                continue
            other, x = categories[column], left + column * wide
            # The root lets confusions show beside a diagonal that is many times larger.
            heat = (count / total if shares else count / largest) ** (0.7 if size > 5 else 1)
            cell = drawing.add("a", href=link(category["code"], other["code"])) if link else drawing.add("g")
            about = f"{whole_number(count)} pairs, {percent(count / total)} of the row"
            drawing.add("title", cell, text=f"{caption(category)} × {caption(other)}: {about}")
            box: Json = {"x": x + 1, "y": y + 1, "width": wide - 2, "height": high - 2, "rx": 3}
            drawing.add("rect", cell, fill=BLUE, fill_opacity=0.05 + 0.95 * heat, **box)
            if size <= _MOST_WITH_NUMBERS:
                shown = f"{count / total:.0%}" if shares else whole_number(count) if size <= 5 else _brief(count)
                ink = {"fill": "#fff"} if heat > 0.72 else {}
                drawing.text(
                    x + wide / 2, y + high / 2, shown, "middle", parent=cell, font_size=13 if size <= 5 else 11, **ink
                )
    return drawing


def _brief(count: float) -> str:
    if count >= 10_000:
        return f"{count / 1e6:.1f}M" if count >= 999_500 else f"{count / 1e3:.0f}k"
    return f"{count:.0f}" if count >= 10 or count == int(count) else f"{count:.1f}"


def histogram(title: str, axis: str, bars: list[tuple[str, int]]) -> Drawing:
    """`bars` are (label, number of turns)."""
    left, top, wide, high = 44, 22, 470, 150
    drawing = Drawing(title, left + wide + 6, top + high + 46)
    most = max((count for _, count in bars), default=0)
    tick = max(1, round_step(most / 4))
    scale = high / (math.ceil(most / tick) * tick or 1)
    drawing.text(left - 6, 7, "Turns", "end", fill_opacity=0.7)
    for count in range(0, most + int(tick), int(tick)):
        drawing.rule(left, top + high - count * scale, left + wide, top + high - count * scale)
        drawing.text(left - 6, top + high - count * scale, f"{count:,}", "end", font_size=11, fill_opacity=0.7)
    step = wide / max(len(bars), 1)
    every = math.ceil((max((text_width(label) for label, _ in bars), default=0) + 8) / step)
    for index, (label, count) in enumerate(bars):
        box: Json = {"x": left + (index + 0.1) * step, "y": top + high - count * scale, "width": 0.8 * step}
        drawing.add("title", drawing.add("rect", height=count * scale, fill=BLUE, **box), text=f"{label}: {count:,}")
        if index % every == 0:
            drawing.text(left + (index + 0.5) * step, top + high + 12, label, "middle", font_size=11)
    drawing.text(left + wide / 2, top + high + 34, axis, "middle", fill_opacity=0.7)
    return drawing


def history_chart(histories: list[Json]) -> Drawing:
    """Agreement by round with its 95% intervals: one panel per taxonomy, side by side on one scale."""
    rounds = [round for history in histories for round in history["rounds"]]
    keys = [key for key in _SERIES if key != "krippendorff_alpha" or any(round["multiple"] for round in rounds)]
    values = [value for round in rounds for key in keys for value in round["intervals"][key] or [round[key] or 0]]
    lowest, highest = math.floor(min([0, *values]) * 5), math.ceil(max([0.2, *values]) * 5)
    left, top, high, gap = 40, 58, 280, 36
    step = max(92, min(190, 880 // max(len(rounds), 1)))
    widths = [max(len(history["rounds"]) * step, 200) for history in histories]
    drawing = Drawing("Agreement by round", max(left + sum(widths) + gap * (len(widths) - 1) + 6, 620), top + high + 66)

    def y_of(value: float) -> float:
        return top + high * (highest - value * 5) / (highest - lowest)

    x: float = left
    for key in keys:
        drawing.add("path", d=f"M{x + 5:.0f} 10{_MARKS[key]}", fill=_SERIES[key])
        drawing.text(x + 16, 10, NAMES[key])
        x += text_width(NAMES[key]) + 32
    for fifth in range(lowest, highest + 1):
        drawing.text(left - 8, y_of(fifth / 5), f"{fifth / 5:.1f}", "end", fill_opacity=0.7)
    x = left
    for history, width in zip(histories, widths, strict=True):
        drawing.text(x, top - 18, shortened(history["taxonomy"], 28), font_weight=600, font_size=14)
        for fifth in range(lowest, highest + 1):
            drawing.rule(x, y_of(fifth / 5), x + width, y_of(fifth / 5), 0.12 if fifth else 0.45)
        middles = [x + (index + 0.5) * width / len(history["rounds"]) for index in range(len(history["rounds"]))]
        for middle, round in zip(middles, history["rounds"], strict=True):
            _label_round(drawing, middle, top + high + 16, round, int(step / 6.8))
        for place, key in enumerate(keys):
            nudge = 11 * (place - (len(keys) - 1) / 2)
            _series(
                drawing, key, list(zip([middle + nudge for middle in middles], history["rounds"], strict=True)), y_of
            )
        x += width + gap
    return drawing


def _label_round(drawing: Drawing, x: float, y: float, round: Json, room: int) -> None:
    marks = ["simulated"] * round["simulated"] + ["open"] * (round["progress"]["state"] == "open")
    drawing.text(x, y, shortened(round["round"], room), "middle", font_weight=600)
    drawing.text(x, y + 16, shortened(round["taxonomy"], room), "middle", font_size=11, fill_opacity=0.7)
    drawing.text(x, y + 31, ", ".join(marks), "middle", font_size=11, fill_opacity=0.7)


def _series(drawing: Drawing, key: str, rounds: list[tuple[float, Json]], y_of: Callable[[float], float]) -> None:
    colour, points = _SERIES[key], [(x, round) for x, round in rounds if round[key] is not None]
    line = " ".join(f"{x:.1f},{y_of(round[key]):.1f}" for x, round in points)
    drawing.add("polyline", points=line, fill="none", stroke=colour, stroke_width=1.75)
    for x, round in points:
        if interval := round["intervals"][key]:
            low, high = map(y_of, interval)
            whisker = f"M{x - 3:.1f} {low:.1f}h6m-3 0V{high:.1f}m-3 0h6"
            drawing.add("path", d=whisker, fill="none", stroke=colour, stroke_opacity=0.7)
        mark = drawing.add("path", d=f"M{x:.1f} {y_of(round[key]):.1f}{_MARKS[key]}", fill=colour)
        drawing.add("title", mark, text=f"{round['round']}: {NAMES[key]} {decimal(round[key])} ({span(interval)})")
