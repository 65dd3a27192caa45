"""Draws figures as SVG. Text stays text, so the viewer's fonts render Japanese and an editor can change it."""

import math
import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from django.utils.safestring import SafeString

from core.tables import display_width
from taxonomy.wrapping import width_of, wrap

FONTS = "Inter, 'Helvetica Neue', Arial, 'Hiragino Sans', 'Noto Sans CJK JP', 'Yu Gothic', sans-serif"
BLUE, ORANGE, GREEN, PINK = "#1f6fb2", "#d55e00", "#00916a", "#b8609a"  # told apart by the colour-blind too
FONT_SIZE = 12
_SVG = "http://www.w3.org/2000/svg"
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


class Drawing:
    """Attributes are keywords, with _ for -. Text takes the page's colour, and is black in a file."""

    def __init__(self, title: str, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.root = Element("svg", xmlns=_SVG, fill="currentColor")
        self.root.attrib |= {"font-family": FONTS, "font-size": str(FONT_SIZE)}
        self.add("title", text=title)

    @classmethod
    def around(cls, title: str, svg: str) -> "Drawing":
        """Holds a picture that was drawn elsewhere."""
        inner = fromstring(_NOT_XML.sub(" ", svg).replace(f' xmlns="{_SVG}"', "", 1))
        drawing = cls(title, float(inner.attrib["width"]), float(inner.attrib["height"]))
        drawing.root.append(inner)
        return drawing

    def add(self, tag: str, parent: Element | None = None, *, text: str = "", **attributes: Any) -> Element:
        shown = {
            name.replace("_", "-"): f"{value:.2f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)
            for name, value in attributes.items()
        }
        element = SubElement(self.root if parent is None else parent, tag, shown)
        element.text = _NOT_XML.sub(" ", text)
        return element

    def text(self, x: float, y: float, text: str, anchor: str = "start", **more: Any) -> Element:
        """`y` is the middle of the line."""
        return self.add("text", x=x, y=y + FONT_SIZE * 0.35, text=text, text_anchor=anchor, **more)

    def rule(self, x1: float, y1: float, x2: float, y2: float, opacity: float = 0.15) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke="currentColor", stroke_opacity=opacity)

    def footnote(self, text: str) -> None:
        for line in wrap(text, int(self.width) - 8, 11, most=40) if text else []:
            self.text(4, self.height + 10, line, font_size=11, fill_opacity=0.7)
            self.height += 17

    def __str__(self) -> SafeString:
        width, height = f"{self.width:.0f}", f"{self.height:.0f}"
        self.root.attrib |= {"viewBox": f"0 0 {width} {height}", "width": width, "height": height}
        return SafeString(tostring(self.root, encoding="unicode"))


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10 and so on, or of their tenths, that is at least this."""
    power = 10 ** math.floor(math.log10(least)) if least else 1
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def text_width(text: str) -> float:
    return width_of(text, FONT_SIZE)


def shortened(text: str, most: int) -> str:
    """To about `most` Latin characters."""
    if display_width(text) <= most:
        return text
    text = text[:most]
    while display_width(text) >= most:
        text = text[:-1]
    return text + "…"
