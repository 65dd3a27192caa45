from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.markdown import LONGEST_REPLY, _rendered_reply, render_markdown, render_reply

TAGS = "p br em strong s a code pre ul ol li blockquote hr h1 h2 h3 h4 h5 h6 table thead tbody tr th td"
PIECES = [
    *"<>&\"'`*_~[]()!|$#-+=\\{}^ \n\tax1.", "$$", r"\(", r"\)", r"\[", r"\]", "```", "\n\n", "|-:|", "<script>",
    "<img src=x onerror=y>", "](javascript:x)", "](https://a.example/\"x)", r"\text{", r"\color{red}", r"\label{a}",
    r"\begin{align}", r"\end{align}", r"\eqref{a}", r"\operatorname{", "&lt;", "<https://a.example>", "\ue0000\ue001",
    "&#xE000;0&#xE001;",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def tags_in(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(texts, st.sampled_from(["{}", "$${}$$", r"\(\text{{{}}}\)", "[a]({})", "![{}](x)", "```{}\nx"]))
def test_no_text_becomes_markup_or_loads_anything(text, frame):
    for tag, attributes in tags_in(render_reply(frame.format(text))):
        assert tag in TAGS.split() or (tag.startswith("m") and tag != "meta")
        assert not [name for name in attributes if name in ("src", "style", "id") or name.startswith("on")]
        assert attributes.get("href", "https://").startswith("https://")


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text("ab 1.)-+#>=!:|(]", min_size=1, max_size=8).filter(str.strip))
def test_a_reply_that_is_passed_over_holds_no_markdown(text):
    assert render_reply(text) or [tag for tag, _ in tags_in(_rendered_reply(text))] == ["p"]


def test_tables_code_and_line_breaks():
    html = render_reply("One\ntwo\n\n| a | b |\n| - | -: |\n| `x` | 2 |\n\n```html\n<b>$x$</b>\n```")
    assert "One<br>" in html and '<td data-style="text-align:right">2</td>' in html
    assert "<code>&lt;b&gt;$x$&lt;/b&gt;\n</code>" in html


@pytest.mark.parametrize(
    "text",
    ["So $x_1 * y_2$.", r"So \( x_1 * y_2 \)", r"\[x_1 = 2\]", "So:\n$$\nx_1\n=\n- 2\n$$", "- So\n  \\[\n  x_1\n  \\]"],
)
def test_formulas(text):
    for render in (render_reply, render_markdown):
        assert render(text).count("<math") == 1 and "<msub><mi>x</mi><mn>1</mn></msub>" in render(text)


@pytest.mark.parametrize(
    "text",
    ["$5 or $6", "$100-$200", "**$250** ($300)", "$HOME/$USER", "US$5, A$6", "$$ or $$$ or $$$$", "5$, 6$", r"\[1\]",
     "$5, in dollars ($)"],
)  # fmt: skip
def test_prices_are_not_formulas(text):
    html = render_reply(text)
    assert "<math" not in html and html.count("$") == text.count("$")


@pytest.mark.parametrize("latex", [r"\unknown{x}", r"\newcommand{\a}[1]{\a{#1#1}}\a{x}", "{" * 1990])
def test_a_formula_that_cannot_be_read_is_shown_as_written(latex):
    assert render_reply(rf"\({latex}\)") == rf"<p>\({latex}\)</p>"


def test_nothing_that_the_system_wrote_is_hidden():
    html = render_reply("<!-- a -->\n\n[1]: https://b.example\n\n![chart](https://c.example/c.png) [file](sandbox:/d)")
    assert "&lt;!-- a --&gt;" in html and "[1]: https://b.example" in html
    assert 'nofollow">🖼 chart</a> <a>file</a>' in html


def test_a_very_long_reply_stays_plain():
    assert render_reply("*" * (LONGEST_REPLY + 1)) == ""


def test_html_does_not_swallow_the_markdown_inside_it():
    html = render_reply("<div>\n**a** ~1 to 2~ `<i>$x$`\n</div>")
    assert html == "<p>&lt;div&gt;<br><strong>a</strong> ~1 to 2~ <code>&lt;i&gt;$x$</code><br>&lt;/div&gt;</p>"


def test_a_formula_keeps_its_bars_in_a_table_and_loses_the_marks_of_a_quotation():
    assert render_reply("| a | b |\n| - | - |\n| $P(x|y)$ | 2 |\n| $5 | 6$ |").count("<td>") == 4
    assert render_reply("> $$\n> x = 1\n> $$") == f"<blockquote>{render_reply('$$x = 1$$')}</blockquote>"


@pytest.mark.parametrize(
    ("text", "address"),
    [("[a](/guide.pdf)", "/guide.pdf"), ("<ann@lab.example>", "mailto:ann@lab.example"),
     ("[a](java&#9;script:x)", None),
     ("[a][1]\n\n[1]: https://a.example/~b?$c$", "https://a.example/~b?$c$"), ("[a](data:text/html,x)", None)],
)  # fmt: skip
def test_a_researchers_links(text, address):
    assert dict(tags_in(render_markdown(text)))["a"].get("href") == address
