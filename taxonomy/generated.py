"""The words that Hatan writes into a flow. They follow their category for as long as nobody rewords them."""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from django.utils import translation
from django.utils.translation import gettext, gettext_noop

from taxonomy.scheme import Category, Choice, Group, Question, Scheme, Text

YES, NO = gettext_noop("Yes"), gettext_noop("No")
WHICH = gettext_noop("Which of these fits best?")
_APPLIES = gettext_noop("Does “%(name)s” apply?")

Subjects = Sequence[Category | Group]


def in_each_language(scheme: Scheme, message: str) -> Text:
    return {language: _translated(message, language) for language in scheme.languages}


def question_about(scheme: Scheme, subjects: Subjects) -> Text:
    name = name_of(scheme, subjects)
    return {it: _translated(_APPLIES, it) % {"name": scheme.say(name, it)} for it in scheme.languages}


def name_of(scheme: Scheme, subjects: Subjects) -> Text:
    return scheme.joined([it.name for it in subjects], " / ")


def definition_of(scheme: Scheme, subjects: Subjects) -> Text:
    return scheme.joined([it.definition for it in subjects], "\n")


@cache
def _translated(message: str, language: str) -> str:
    with translation.override(language):
        return gettext(message)


def follow(before: Scheme, after: Scheme) -> list[Question]:
    """Rewrites each text that was, before a change, just what Hatan would write. Returns the reworded questions."""
    old, new, reworded = _Reader(before), _Reader(after), []
    merged = _merged_groups(before, after)
    for question in after.questions:
        if not (was := old.questions.get(question.id)):
            continue
        text = dict(question.text)
        subject = old.subject(was)
        if subject.parts and (heirs := new.heirs(subject, question, merged)):
            wording = question_about(before, subject.parts)
            is_generated = _is(was.text, wording)
            if is_generated:
                _rewrite(question.text, was.text, wording, question_about(after, heirs))
            if is_generated or was.hint:
                _rewrite(question.hint, was.hint, definition_of(before, subject.parts), definition_of(after, heirs))
        _follow_fixed(WHICH, question.text, was.text, before, after)
        earlier = {choice.id: choice for choice in was.choices}
        for choice in question.choices:
            if answer := earlier.get(choice.id):
                for message in (YES, NO):
                    _follow_fixed(message, choice.text, answer.text, before, after)
                name = name_of(before, old.offered(answer))
                if _is(answer.text, name) and (offered := new.offered(choice)):
                    _rewrite(choice.text, answer.text, name, name_of(after, offered))
        if question.text != text:
            reworded.append(question)
    return reworded


def _follow_fixed(message: str, text: Text, was: Text, before: Scheme, after: Scheme) -> None:
    """Such words change only when a language is added."""
    if before.languages != after.languages and was == (wording := in_each_language(before, message)):
        _rewrite(text, was, wording, in_each_language(after, message))


def _is(text: Text, generated: Text) -> bool:
    return any(text.get(language) == words for language, words in generated.items())


def _rewrite(text: Text, was: Text, generated_then: Text, generated_now: Text) -> None:
    """Language by language, since somebody may have reworded only one."""
    for language in {*text, *generated_now}:
        if text.get(language) == was.get(language) == generated_then.get(language):
            text.pop(language, None)
            if language in generated_now:
                text[language] = generated_now[language]


def _merged_groups(before: Scheme, after: Scheme) -> set[str | None]:
    """The codes of the main categories that have taken in another."""
    keys = {group.key for group in after.groups}
    gone = {group.code for group in before.groups if group.key not in keys}
    orphans = {category.key for category in before.categories if category.group in gone}
    return {category.group for category in after.categories if category.key in orphans}


class _Subject(NamedTuple):
    """What a question is about, and how that shows."""

    parts: Subjects
    # The first answer leads straight to them, or to all of them by further questions, or only the text names them.
    link: Literal["straight", "branch", "named"]


class _Reader:
    """Tells what the questions and answers of a flow are about."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.questions = {question.id: question for question in scheme.questions}
        self._categories = {category.code: category for category in scheme.categories}
        self._which = in_each_language(scheme, WHICH)
        self._named: dict[tuple[str, str], list[Category | Group]] = {}
        for part in scheme.parts:
            for wording in question_about(scheme, [part]).items():
                self._named.setdefault(wording, []).append(part)

    def offered(self, choice: Choice) -> list[Category]:
        """The category that an answer leads to, or the parts that it has been split into."""
        return list(self._reached(choice, set(), only_parts=True))

    def subject(self, question: Question) -> _Subject:
        if not question.choices:
            return _Subject([], "named")
        offered, reached = self.offered(question.choices[0]), list(self._reached(question.choices[0], set()))
        if offered and _is(question.text, question_about(self.scheme, offered)):
            return _Subject(offered, "straight")
        groups = {category.group for category in reached}
        for part in next((self._named[it] for it in question.text.items() if it in self._named), []):
            if part.code in groups if isinstance(part, Group) else part in reached:
                return _Subject([part], "named")
        if offered:
            return _Subject(offered, "straight")
        return _Subject(reached if _is(question.text, question_about(self.scheme, reached)) else [], "branch")

    def heirs(self, subject: _Subject, question: Question, merged_groups: Container[str | None]) -> Subjects:
        """What a question is about in this scheme, given what it was about before."""
        if not question.choices:
            return []
        if subject.link == "straight" and (offered := self.offered(question.choices[0])):
            return offered
        is_group, keys = isinstance(subject.parts[0], Group), {part.key for part in subject.parts}
        parts: Subjects = self.scheme.groups if is_group else self.scheme.categories
        # A merged main category is spread over several branches, so its name would no longer tell them apart.
        same = [it for it in parts if it.key in keys and not (is_group and it.code in merged_groups)]
        return same if same and subject.link != "branch" else list(self._reached(question.choices[0], set()))

    def _reached(self, choice: Choice, passed: set[str], only_parts: bool = False) -> Iterator[Category]:
        if choice.category:
            yield self._categories[choice.category]
        elif choice.question and choice.question not in passed:
            passed.add(choice.question)
            question = self.questions[choice.question]
            if not only_parts or _is(question.text, self._which):
                for further in question.choices:
                    yield from self._reached(further, passed, only_parts)
