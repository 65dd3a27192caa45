"""The annotation manual, built from a version."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from core.markdown import render_markdown
from corpus.display import turn_html
from taxonomy.drawing import flow_marks, flow_svg, translation_marks
from taxonomy.flows import walk
from taxonomy.models import Version
from taxonomy.scheme import Category, Choice, Example, Scheme, Text

_STYLES = ("taxonomy/manual.css", "corpus/turn.css")


def manual_html(version: Version, language: str = "en") -> SafeString:
    """A fragment, for a page that loads `_STYLES`."""
    language = version.scheme.shown_in(language)
    with translation.override(language):
        manual = _Manual(version.scheme, language).content()
        extras = {"introduction": render_markdown(manual["introduction"]), "svg": flow_svg(version.scheme, language)}
        return mark_safe(render_to_string("taxonomy/manual.html", manual | extras))


def manual_document(version: Version, language: str = "en") -> str:
    """A whole page to print or save."""
    context = {
        "version": version,
        "language": version.scheme.shown_in(language),
        "manual": manual_html(version, language),
        "stylesheet": "".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in _STYLES),
    }
    return render_to_string("taxonomy/print.html", context)


def manual_markdown(version: Version, language: str = "en") -> str:
    language = version.scheme.shown_in(language)
    with translation.override(language):
        manual = _Manual(version.scheme, language).content()
        blocks = [f"# {_plain(manual['title'])} ({_plain(str(version))})", *(f"*{it}*" for it in manual["marks"])]
        blocks.append(manual["introduction"].strip())
        for section in manual["sections"]:
            blocks += [f"## {_plain(section['heading'])}", _plain(section["definition"])]
            for category in section["categories"]:
                blocks += [f"### {_plain(category['code'] + ' ' + category['name'])}", _plain(category["definition"])]
                blocks.append(_plain(category["rule"]))
                for example in category["examples"]:
                    turns = [f"> {turn['who']}: {_plain(turn['text'])}" for turn in example["turns"]]
                    blocks += [f"**{example['heading']}**", "\n>\n".join(turns), _plain(example["note"])]
        if manual["questions"]:
            blocks += [f"## {_('Decision flow')}", *(f"*{it}*" for it in manual["flow_marks"])]
            blocks.append(_plain(manual["flow_note"]))
        for number, question in enumerate(manual["questions"], 1):
            answers = [f"{' ' * len(str(number))}  - {_plain(answer)}" for answer in question["answers"]]
            asked = _plain(f"{question['text']} {question['hint']}")
            blocks.append("\n".join([f"{number}. {asked}", *answers]))
        return "\n\n".join(filter(None, [*blocks, _plain(manual["credit"])])) + "\n"


def shown_turns(scheme: Scheme, example: Example, language: str) -> list[dict[str, str]]:
    """For the manual and the worker page. `html` is empty for a turn that is shown as plain text."""
    said = [(turn.speaker, scheme.say(turn.text, language)) for turn in example.turns]
    return [
        {"speaker": speaker, "text": text, "html": mark_safe(turn_html(speaker, text) if example.markdown else "")}
        for speaker, text in said
    ]


def _plain(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    escaped = re.sub(r"[\\`*_\[\]<>#&|~]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+(?=[.)])|(?=[-+=]))", r"\1\\", escaped)


class _Manual:
    """The words of a manual in one language, for either format."""

    def __init__(self, scheme: Scheme, language: str) -> None:
        self.scheme, self.language = scheme, language
        self.route = walk(scheme)
        self.speakers = {"user": _("User"), "system": _("System")}

    def content(self) -> dict[str, Any]:
        scheme, say = self.scheme, self._say
        marks = translation_marks(scheme, self.language)
        headings = [(it.code, say(it.name), say(it.definition)) for it in scheme.groups]
        sections = [
            {"heading": heading, "definition": definition, "categories": categories}
            for code, heading, definition in [*headings, (None, _("Categories"), "")]
            if (categories := [self._category(it) for it in scheme.categories if it.group == code])
        ]
        return {
            "language": self.language,
            "title": say(scheme.title),
            "marks": marks,
            "introduction": say(scheme.introduction),
            "sections": sections,
            "flow_marks": [mark for mark in flow_marks(scheme, self.language) if mark not in marks],
            "flow_note": say(scheme.flow.note) if scheme.flow else "",
            "questions": [
                {"text": say(it.text), "hint": say(it.hint), "answers": list(map(self._answer, it.choices))}
                for it in self.route.questions
            ],
            "credit": say(scheme.credit),
        }

    def _say(self, text: Text) -> str:
        return self.scheme.say(text, self.language)

    def _category(self, category: Category) -> dict[str, Any]:
        examples = [self._example(it, "example", _("Example")) for it in category.examples]
        examples += [self._example(it, "counter", _("Not this category")) for it in category.counter_examples]
        return {
            "code": category.code,
            "name": self._say(category.name),
            "definition": self._say(category.definition),
            "rule": " ".join(self._rules(category)),
            "examples": examples,
        }

    def _rules(self, category: Category) -> Iterator[str]:
        scheme = self.scheme
        if category.no_error:
            yield _("It means that nothing is wrong with the turn.")
        if category.needs_note:
            yield _("If you choose it, say why in a note.")
        if scheme.multiple and category.stands_alone:
            yield _("It can't go with any other label.")
        elif scheme.multiple and (clashes := scheme.clashes(category)):
            yield _("It can't go with: %(codes)s") % {"codes": ", ".join(clashes)}
        if self.language in category.model_translated and self.language not in scheme.model_translated:
            yield _("This category's text is model-translated.")

    def _example(self, example: Example, kind: str, heading: str) -> dict[str, Any]:
        turns = [
            turn | {"who": self.speakers[turn["speaker"]]} for turn in shown_turns(self.scheme, example, self.language)
        ]
        return {"kind": kind, "heading": heading, "turns": turns, "note": self._say(example.note)}

    def _answer(self, choice: Choice) -> str:
        return f"{self._say(choice.text)} → {self.route.destination(choice, self.language)}"
