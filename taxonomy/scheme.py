"""The content of one taxonomy version. The database and the file format both hold this."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct, field

from core.errors import NotFound

T = TypeVar("T")
Text = dict[str, str]  # by language code


class Part(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Keyed(Part, kw_only=True):
    key: str = ""  # only in a draft: see keys.py


class Source(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """A category or main category of a published version."""

    version: str  # such as "bu@1"
    code: str


class ExampleTurn(Keyed, kw_only=True):
    speaker: str  # "user" or "system"
    text: Text


class Example(Keyed, kw_only=True):
    """A short exchange, whose last turn is the one judged."""

    turns: list[ExampleTurn]
    markdown: bool = False  # the system's turns are shown as Markdown
    note: Text = field(default_factory=dict)

    @property
    def said(self) -> list[tuple[str, Text]]:
        """What two copies of an example have in common."""
        return [(turn.speaker, turn.text) for turn in self.turns]


class Group(Keyed, kw_only=True):
    """A main category."""

    code: str
    name: Text
    definition: Text = field(default_factory=dict)
    came_from: list[Source] = field(default_factory=list)


class Category(Keyed, kw_only=True):
    code: str
    name: Text
    definition: Text = field(default_factory=dict)
    group: str | None = None
    came_from: list[Source] = field(default_factory=list)  # none if it is new, several if it is a merger
    examples: list[Example] = field(default_factory=list)
    counter_examples: list[Example] = field(default_factory=list)
    from_notes: list[str] = field(default_factory=list)  # keys of the groups of notes that it was made from
    model_translated: list[str] = field(default_factory=list)  # languages that are marked for this category alone
    is_other: bool = False
    no_error: bool = False  # choosing it says that nothing is wrong with the turn
    needs_note: bool = False
    stands_alone: bool = False
    excludes: list[str] = field(default_factory=list)


class Target(NamedTuple):
    """Where an answer leads. In a draft that may be nowhere."""

    question: str | None = None
    category: str | None = None


class Choice(Part, kw_only=True):
    """One answer to a question. It leads to a further question or to a category."""

    id: str
    text: Text
    question: str | None = None
    category: str | None = None

    @property
    def target(self) -> Target:
        return Target(self.question, self.category)

    def lead_to(self, target: Target) -> None:
        self.question, self.category = target


class Question(Part, kw_only=True):
    id: str
    text: Text
    hint: Text = field(default_factory=dict)
    choices: list[Choice] = field(default_factory=list)


class Flow(Part, kw_only=True):
    start: str
    reconstructed: bool = False  # rebuilt from a paper's text, so not its authors' own diagram
    note: Text = field(default_factory=dict)
    questions: list[Question]


class Scheme(Part, kw_only=True):
    title: Text
    languages: list[str] = field(default_factory=lambda: ["en"])  # the first stands in for a missing text
    model_translated: list[str] = field(default_factory=list)  # languages that are marked so wherever they show
    credit: Text = field(default_factory=dict)  # whose taxonomy it is
    introduction: Text = field(default_factory=dict)  # Markdown
    prompt: Text = field(default_factory=dict)  # what a worker is asked about each turn
    ordered: bool = False
    multiple: bool = False
    groups: list[Group] = field(default_factory=list)
    categories: list[Category] = field(default_factory=list)
    flow: Flow | None = None

    @property
    def codes(self) -> list[str]:
        return [category.code for category in self.categories]

    @property
    def parts(self) -> list[Category | Group]:
        """All that has a code, a name and sources."""
        return [*self.groups, *self.categories]

    def say(self, text: Text, language: str = "en") -> str:
        return text.get(language) or text.get(self.languages[0]) or next(iter(text.values()), "")

    def joined(self, texts: Sequence[Text], separator: str) -> Text:
        """In each language that any of them has, and without repeats."""
        languages = [language for language in self.languages if any(language in text for text in texts)]
        return {it: separator.join(dict.fromkeys(self.say(text, it) for text in texts if text)) for it in languages}

    def shown_in(self, language: str) -> str:
        """The language that a reader who asks for `language` gets."""
        return language if language in self.languages else self.languages[0]

    def caption(self, part: Category | Group, language: str = "en") -> str:
        return f"{part.code} {self.say(part.name, language)}"

    def captions(self, parts: Iterable[Category | Group]) -> str:
        return " and ".join(map(self.caption, parts))

    def clashes(self, category: Category) -> list[str]:
        """The codes that can't go with a category, whichever of the two states the rule."""
        return [it.code for it in self.categories if it.code in category.excludes or category.code in it.excludes]

    def category(self, code: str) -> Category:
        return _find((it for it in self.categories if it.code == code), f"category {code[:50]!r}")

    def group(self, code: str) -> Group:
        return _find((it for it in self.groups if it.code == code), f"main category {code[:50]!r}")

    def question(self, id: str) -> Question:
        return _find((it for it in self.questions if it.id == id), f"question {id[:50]!r}")

    @property
    def questions(self) -> list[Question]:
        return self.flow.questions if self.flow else []


class Header(Part, kw_only=True):
    """What a file says besides the content."""

    taxonomy: str = ""
    version: str = ""  # "draft" excuses an unfinished flow
    based_on: str = ""
    fingerprints: dict[str, str] = field(default_factory=dict)  # of the versions that it cites, by name
    note: str = ""


def _find(matches: Iterator[T], what: str) -> T:
    for match in matches:
        return match
    raise NotFound(f"This version has no {what}.")
