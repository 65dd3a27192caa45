"""Markdown with tables, code and formulas, as HTML. Markup in it stays text, and it loads nothing."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML

LONGEST_REPLY = 50_000  # a longer one is shown as plain text, so that no reply holds a worker up
_LONGEST_FORMULA = 2000
_MOST_FORMULA_LINES = 50
_MAYBE_MARKDOWN = re.compile(r"[\n\\`*_~\[<&$]|^(?:[\s#>+-]|\d+[.)])")
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_CLOSERS = {"$$": "$$", "\\[": "\\]", "\\(": "\\)", "$": "$"}
_SIGN_OF_MATHS = re.compile(r"[\\^_=+<>]")
# So that "$5 or $6" and "$HOME/$USER" stay text: no space inside either dollar, and no letter or digit outside.
_BETWEEN_DOLLARS = re.compile(r"(?<![A-Za-z0-9])\$(?!\s)[^$\n`]+(?<![\s\\(])\$(?![A-Za-z0-9])")
_TAG = re.compile(r"<(/?)([^\s/>]*)([^>]*?)(/?)>")
_ATTRIBUTE = re.compile(r' ([a-z]+)="([^"]*)"')


def render_markdown(text: str) -> SafeString:
    """What a researcher wrote: instructions, a consent text, a manual's introduction."""
    return mark_safe(_researchers_parser().render(text))


def render_reply(text: str) -> str:
    """What a chat system wrote, as a chat window shows it. Empty where it is to be shown as plain text."""
    return _rendered_reply(text) if len(text) <= LONGEST_REPLY and _MAYBE_MARKDOWN.search(text) else ""


@lru_cache(maxsize=2048)  # dialogues are dealt in order, so the workers of one come close together
def _rendered_reply(text: str) -> str:
    return str(_reply_parser().render(text)).strip()


@cache
def _researchers_parser() -> MarkdownIt:
    return _parser().disable("image")


@cache
def _reply_parser() -> MarkdownIt:
    # A link's definition would vanish from the text, and whoever labels it must see all of it.
    parser = _parser(breaks=True, maxNesting=40).disable("reference")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # `_link` decides
    parser.add_render_rule("link_open", lambda _, tokens, at, *__: _link(tokens[at].attrs["href"]))
    parser.add_render_rule("image", _image_as_link)
    return parser


def _parser(**options: Any) -> MarkdownIt:
    parser = MarkdownIt("js-default", options)
    parser.inline.ruler.before("escape", "formula", _read_inline_formula)
    parser.block.ruler.before("table", "formula", _read_formula_block, {"alt": ["paragraph"]})
    parser.add_render_rule("formula", lambda _, tokens, at, *__: _formula(tokens[at].markup, tokens[at].content))
    # What may be wider than the page scrolls, and so must take the focus.
    parser.add_render_rule("table_open", lambda *_: '<table tabindex="0">')
    parser.add_render_rule("fence", _code)
    parser.add_render_rule("code_block", _code)
    parser.add_render_rule("th_open", _cell)
    parser.add_render_rule("td_open", _cell)
    return parser


def _link(address: str) -> str:
    if not _WEB_ADDRESS.match(address):
        return "<a>"
    return f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer nofollow">'


def _image_as_link(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    return f"{_link(str(tokens[at].attrs['src']))}🖼 {escape(tokens[at].content)}</a>"


def _code(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    return f'<pre tabindex="0"><code>{escape(tokens[at].content)}</code></pre>\n'


def _cell(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """The worker page's policy forbids `style`, so static/corpus/turn.css reads it from `data-style`."""
    style = tokens[at].attrs.get("style")
    return f'<{tokens[at].tag} data-style="{style}">' if style else f"<{tokens[at].tag}>"


def _read_inline_formula(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    if source[start] not in "$\\":
        return False
    opener = next((it for it in _CLOSERS if source.startswith(it, start)), None)
    if opener is None:
        return False
    end = source.find(_CLOSERS[opener], start + len(opener), min(state.posMax, start + _LONGEST_FORMULA))
    latex = source[start + len(opener) : end]
    if end < 0 or not latex.strip():
        return False
    if opener == "$" and not _BETWEEN_DOLLARS.match(source, start, end + 2):
        return False
    if opener == "$$" and re.search(r"\$|[A-Za-z]{2}|^[,.)]", latex) and not _SIGN_OF_MATHS.search(latex):
        return False  # a price range, such as $$$
    if opener == "\\[" and not _SIGN_OF_MATHS.search(latex):
        return False  # a citation in escaped brackets
    if not silent:
        token = state.push("formula", "math", 0)
        token.markup, token.content = opener, latex
    state.pos = end + len(opener)
    return True


def _read_formula_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """One that has its delimiters on lines of their own. Its lines may look like a list or a heading."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].strip()

    opener = line(first)
    if opener not in ("$$", "\\[") or state.sCount[first] - state.blkIndent >= 4:
        return False
    following = range(first + 1, min(end, first + _MOST_FORMULA_LINES))
    last = next((number for number in following if line(number) == _CLOSERS[opener]), None)
    if last is None:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.markup, token.content = opener, "\n".join(map(line, range(first + 1, last)))
        state.line = last + 1
    return True


def _formula(opener: str, latex: str) -> str:
    """One that can't be read is shown as it was written."""
    if len(latex) <= _LONGEST_FORMULA:
        # No macros, since a few of them can make gigabytes.
        converter = LatexToMathML(max_expansions=0, fancy_error=False, allow_unreliable_rendering=True)
        try:
            return _TAG.sub(_maths_tag, converter.convert_with_local_state(latex, displaystyle=opener in ("$$", "\\[")))
        except LatexError:
            pass
    return escape(f"{opener}{latex}{_CLOSERS[opener]}")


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
