"""Markdown with tables, code and formulas, as HTML. Markup in it stays text, and it loads nothing.

The parser only reports what it finds. Every tag is written here, and all text is escaped.
"""

import re
from functools import lru_cache
from html import escape
from typing import Any

import pyromark  # in Rust, since a parser in Python would halve the worker loop's rate
from django.utils.safestring import SafeString, mark_safe
from math_core import LatexError, LatexToMathML

LONGEST_REPLY = 50_000  # a longer one is shown as plain text, so that no reply holds a worker up
_LONGEST_FORMULA = 2000
_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_MAYBE_MARKDOWN = re.compile(r"[\n\\`*_~\[<&$]|^(?:[\s#>+-]|\d+[.)])")
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_RESEARCHERS_ADDRESS = re.compile(r"https?://|mailto:|tel:|[^:]*([/?#]|$)", re.IGNORECASE)
_SIGN_OF_MATHS = re.compile(r"[\\^_=+<>]")
_NO_FORMULA = re.compile(
    r"^\\\[\S|^\$\$[,.)]|^\$\$.*[A-Za-z]{2}"
)  # a citation, or text between price ranges such as $$
_TAG = re.compile(r"<(/?)([^\s/>]*)([^>]*?)(/?)>")
_ATTRIBUTE = re.compile(r' ([a-z]+)="([^"]*)"')

# What the parser must not see is replaced by a marker, in private-use characters, and put back afterwards.
_MARKER = re.compile("\ue000([0-9]{1,9})\ue001")
_MAYBE_SET_ASIDE = re.compile(r"[\\$<~\ue000]|\]:")
_SET_ASIDE = re.compile(
    r"""(?P<display> \\\[ (?:[^\\`\n] | \\[^\[\]`] | \n(?!\s*\n))++ \\\]
                  | \$\$ (?:[^\\`\n$] | \\[^`] | \n(?!\s*\n))++ \$\$ )
      | (?P<inline> \\\( (?:[^\\`\n] | \\[^()`] | \n(?!\s*\n))++ \\\) )
      # So that "$5 or $6" and "$HOME/$USER" stay text: no space inside either dollar, and no letter or digit outside.
      | (?P<dollars> (?<![A-Za-z0-9$]) \$ (?!\s | \d[^$\n]*?\ \|) [^$`\n]++ (?<![\s\\(]) \$ (?![A-Za-z0-9$]) )
      | (?P<escaped> \\[\\$<~] )
      | (?P<definition> \]: )
      | < (?=[A-Za-z/!?]) (?!(?:https?://|[\w.+-]++@) [^\s<>]++ >)  # HTML, but not a link in angle brackets
      | (?<!~) ~ (?!~)  # "about", more often than a strikethrough
      | \ue000""",
    re.VERBOSE,
)
_TAGS = {
    "Paragraph": "p", "Item": "li", "Strong": "strong", "Emphasis": "em", "Strikethrough": "s",
    "BlockQuote": "blockquote", "HtmlBlock": "p",
}  # fmt: skip


def render_markdown(text: str) -> SafeString:
    """What a researcher wrote: instructions, a consent text, a manual's introduction."""
    return mark_safe(_Writer(is_reply=False).html(text))


def render_reply(text: str) -> str:
    """What a chat system wrote, as a chat window shows it. Empty where it is to be shown as plain text."""
    return _rendered_reply(text) if len(text) <= LONGEST_REPLY and _MAYBE_MARKDOWN.search(text) else ""


@lru_cache(maxsize=2048)  # dialogues are dealt in order, so the workers of one come close together
def _rendered_reply(text: str) -> str:
    return _Writer(is_reply=True).html(text)


class _Writer:
    """In a reply, each line break is kept, a link's definition stays in view, and links lead only to the web."""

    def __init__(self, *, is_reply: bool) -> None:
        self.is_reply = is_reply
        self.aside: list[str] = []
        self.formulas: set[int] = set()  # places in `aside`
        self.in_code = False
        self.alignments: tuple[str, ...] = ()
        self.cell, self.column = "td", 0

    def html(self, text: str) -> str:
        if _MAYBE_SET_ASIDE.search(text):
            text = _SET_ASIDE.sub(self._set_aside, text)
        singles = {"SoftBreak": "<br>" if self.is_reply else "\n", "HardBreak": "<br>", "Rule": "<hr>"}
        parts, closers = list[str](), list[str]()
        event: Any
        for event in pyromark.events(text, options=_OPTIONS):
            if isinstance(event, str):
                parts.append(singles[event])
            elif "End" in event:
                self.in_code = False
                parts.append(closers.pop())
            elif "Start" in event:
                start = event["Start"]
                opener, closer = self._tags(start, None) if isinstance(start, str) else self._tags(*start.popitem())
                parts.append(opener)
                closers.append(closer)
            elif "Code" in event:
                parts.append(f"<code>{self._as_written(event['Code'])}</code>")
            else:
                parts.append(self._text(*event.values()))
        return "".join(parts)

    def _tags(self, name: str, details: Any) -> tuple[str, str]:
        """What may be wider than the page scrolls, and so must take the focus."""
        if name in _TAGS:
            return f"<{_TAGS[name]}>", f"</{_TAGS[name]}>"
        match name:
            case "List":
                return ("<ul>", "</ul>") if details is None else (f'<ol start="{details}">', "</ol>")
            case "Heading":
                return f"<{details['level'].lower()}>", f"</{details['level'].lower()}>"
            case "CodeBlock":
                self.in_code = True
                return '<pre tabindex="0"><code>', "</code></pre>"
            case "Table":
                self.alignments = details
                return '<table tabindex="0">', "</table>"
            case "TableHead" | "TableRow":
                self.cell, self.column = "th" if name == "TableHead" else "td", 0
                return "<tr>", "</tr>"
            case "TableCell":
                # The worker page's policy forbids `style`, so static/corpus/turn.css reads it from `data-style`.
                side, self.column = self.alignments[self.column].lower(), self.column + 1
                style = "" if side == "none" else f' data-style="text-align:{side}"'
                return f"<{self.cell}{style}>", f"</{self.cell}>"
            case "Link" | "Image":
                address = ("mailto:" if details["link_type"] == "Email" else "") + self._as_written(details["dest_url"])
                is_safe = (_WEB_ADDRESS if self.is_reply else _RESEARCHERS_ADDRESS).match(address)
                link = f'<a href="{address}" target="_blank" rel="noopener noreferrer nofollow">' if is_safe else "<a>"
                return link + ("🖼 " if name == "Image" else ""), "</a>"
        return "", ""

    def _set_aside(self, found: re.Match[str]) -> str:
        kind, text = found.lastgroup, found[0]
        if kind == "escaped" or (kind == "definition" and not self.is_reply):
            return text
        if kind == "display" and _NO_FORMULA.search(text) and not _SIGN_OF_MATHS.search(text[2:-2]):
            return text
        if kind in ("display", "inline", "dollars"):
            self.formulas.add(len(self.aside))
        self.aside.append(text)
        return f"\ue000{len(self.aside) - 1}\ue001"

    def _text(self, text: str) -> str:
        if self.in_code or not self.formulas:
            return self._as_written(text)
        return _MARKER.sub(self._formula_or_text, escape(text))

    def _as_written(self, text: str) -> str:
        return escape(_MARKER.sub(self._source, text) if self.aside else text)

    def _source(self, marker: re.Match[str]) -> str:
        return self.aside[int(marker[1])] if int(marker[1]) < len(self.aside) else ""

    def _formula_or_text(self, marker: re.Match[str]) -> str:
        is_formula = int(marker[1]) in self.formulas
        self.formulas.discard(int(marker[1]))
        return (_formula if is_formula else escape)(self._source(marker))


def _formula(written: str) -> str:
    """With its delimiters. One that can't be read is shown as it was written."""
    is_display = written.startswith(("$$", "\\["))
    latex = written[2:-2] if is_display or written[0] == "\\" else written[1:-1]
    if len(latex) > _LONGEST_FORMULA:
        return escape(written)
    if re.search(r"\n *> *$", latex):
        latex = re.sub(r"\n *>", "\n", latex)  # it is inside a quotation
    # No macros, since a few of them can make gigabytes.
    converter = LatexToMathML(max_expansions=0, fancy_error=False, allow_unreliable_rendering=True)
    try:
        return _TAG.sub(_maths_tag, converter.convert_with_local_state(latex, displaystyle=is_display))
    except LatexError:
        return escape(written)


def _maths_tag(tag: re.Match[str]) -> str:
    """Only MathML's own tags are kept, and nothing that names, links or styles them."""
    closing, name, attributes, empty = tag.groups()
    if not re.fullmatch(r"m[a-z]+", name):
        return ""
    kept = (
        f' {"data-style" if key == "style" else key}="{value}"'
        for key, value in _ATTRIBUTE.findall(attributes)
        if not key.startswith(("id", "class", "href", "src", "on"))
    )
    return f"<{closing}{name}{''.join(kept)}{empty}>"
