"""What is wrong with a scheme, and where. Even a draft has no faults. Gaps only stop it from being published."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from taxonomy.flows import walk
from taxonomy.keys import EXAMPLE_KINDS, without_keys
from taxonomy.scheme import Category, Group, Scheme

Path = tuple[str | int, ...]

ID_LENGTH = 20
TEXT_LENGTH = 20_000
CONTENT_BYTES = 1_000_000
MOST = {
    "languages": 8, "groups": 50, "categories": 200, "questions": 400, "choices": 50,
    "examples": 50, "counter_examples": 50, "turns": 50,
}  # fmt: skip
BREAKDOWN_CODES = ["NB", "PB", "B"]

# No "+", ":" or space, which separate the parts of a stored label or path, and nothing that starts a formula.
_ID = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_.-]{{0,{ID_LENGTH - 1}}}")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
TEXT_FIELDS = {"title", "credit", "introduction", "prompt", "name", "definition", "note", "text", "hint"}


class Problem(NamedTuple):
    path: Path  # such as ("categories", 3, "code")
    message: str


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def faults(scheme: Scheme) -> Iterator[Problem]:
    """Anything that the rest of Hatan couldn't work with. Stop at the first: later checks rely on earlier ones."""
    if not scheme.languages:
        yield Problem(("languages",), "There must be at least one language.")
    for index, language in enumerate(scheme.languages):
        if not _LANGUAGE.fullmatch(language) or language in scheme.languages[:index]:
            yield Problem(("languages", index), f"{language[:50]!r} is not a further language code, such as en or ja.")
    for language in set(scheme.model_translated) - set(scheme.languages):
        yield Problem(("model_translated",), f"{language[:50]!r} is not listed under languages.")
    content = msgspec.to_builtins(without_keys(scheme))
    yield from _content_faults(content, (), scheme.languages)
    if len(msgspec.json.encode(content)) > CONTENT_BYTES:
        yield Problem((), f"A version holds up to {CONTENT_BYTES:,} bytes of text. Remove some examples.")
    yield from _id_faults(("groups",), "code", [group.code for group in scheme.groups])
    yield from _id_faults(("categories",), "code", scheme.codes)
    codes, groups = set(scheme.codes), {None, *(group.code for group in scheme.groups)}
    for index, category in enumerate(scheme.categories):
        if category.group not in groups:
            yield Problem(("categories", index, "group"), f"There is no main category {category.group!r}.")
        for code in category.excludes:
            if code not in codes or code == category.code:
                yield Problem(("categories", index, "excludes"), f"{code!r} is not the code of another category.")
        for language in set(category.model_translated) - set(scheme.languages):
            yield Problem(
                ("categories", index, "model_translated"), f"{language[:50]!r} is not listed under languages."
            )
        yield from _example_faults(category, ("categories", index))
    yield from _flow_faults(scheme)


def gaps(scheme: Scheme, is_breakdown: bool = False) -> Iterator[Problem]:
    """What stops a scheme without faults from being published."""
    yield from holes(scheme, is_breakdown)
    yield from _namesakes(scheme, "groups", scheme.groups)
    yield from _namesakes(scheme, "categories", scheme.categories)


def holes(scheme: Scheme, is_breakdown: bool) -> Iterator[Problem]:
    """The gaps that no published version has, so that its file is refused for them. Older ones may have namesakes."""
    if not scheme.say(scheme.title).strip():
        yield Problem(("title",), "The taxonomy has no title.")
    if len(scheme.categories) < 2:
        yield Problem(("categories",), "A taxonomy needs at least two categories.")
    for index, category in enumerate(scheme.categories):
        if not scheme.say(category.name).strip():
            yield Problem(("categories", index), f"Category {category.code} has no name.")
        if scheme.groups and category.group is None:
            yield Problem(("categories", index), f"{scheme.caption(category)} is under no main category.")
    used = {category.group for category in scheme.categories}
    for index, group in enumerate(scheme.groups):
        if group.code not in used:
            yield Problem(("groups", index), f"The main category {scheme.caption(group)} is empty.")
    if scheme.multiple and scheme.ordered:
        yield Problem(("multiple",), "An ordered scale takes one label per answer. Switch one of the two off.")
    if scheme.multiple and scheme.flow:
        yield Problem(("multiple",), "A flow gives one label per answer. Allow only one, or remove the flow.")
    if is_breakdown and (scheme.codes != BREAKDOWN_CODES or scheme.multiple or not scheme.ordered):
        yield Problem(
            ("categories",),
            "A version of breakdown keeps NB, PB and B, as an ordered scale with one label per answer, because "
            "majority labels and detectors rely on them. For other labels, start a taxonomy with another name.",
        )
    if scheme.flow:
        yield from _flow_gaps(scheme)


def _namesakes(scheme: Scheme, field: str, parts: Sequence[Category | Group]) -> Iterator[Problem]:
    """As a worker reads the names, in any language. Each main category may have an Others of its own."""
    named: dict[tuple[str, str], list[Category | Group]] = {}
    for index, part in enumerate(parts):
        twins = []
        for language in scheme.languages:
            if name := " ".join(unicodedata.normalize("NFKC", scheme.say(part.name, language)).casefold().split()):
                earlier = named.setdefault((language, name), [])
                twins += [(it, language) for it in earlier if not _are_separate_others(it, part)][:1]
                earlier.append(part)
        for twin, language in twins[:1]:
            pair = f"{scheme.caption(twin, language)} and {scheme.caption(part, language)}"
            yield Problem((field, index), f"{pair} have the same name. Rename one, or merge them.")


def _are_separate_others(one: Category | Group, two: Category | Group) -> bool:
    if isinstance(one, Category) and isinstance(two, Category):
        return one.is_other and two.is_other and one.group != two.group
    return False


def _content_faults(part: dict[str, Any], path: Path, languages: list[str]) -> Iterator[Problem]:
    for key, value in part.items():
        here = (*path, key)
        if key in TEXT_FIELDS:
            for language, text in value.items():
                if language not in languages:
                    yield Problem((*here, language), f"{language[:50]!r} is not listed under languages.")
                if len(text) > TEXT_LENGTH:
                    yield Problem(here, f"A text holds up to {TEXT_LENGTH:,} characters.")
                if _UNPRINTABLE.search(text):
                    yield Problem(here, "The text holds a control character. Remove it.")
        elif isinstance(value, dict):
            yield from _content_faults(value, here, languages)
        elif isinstance(value, list):
            if key in MOST and len(value) > MOST[key]:
                yield Problem(here, f"There can be up to {MOST[key]} {key.replace('_', '-')}.")
            for index, item in enumerate(value):
                yield from _content_faults(item if isinstance(item, dict) else {key: item}, (*here, index), languages)
        elif isinstance(value, str) and _UNPRINTABLE.search(value):
            yield Problem(here, "The text holds a control character. Remove it.")


def _id_faults(path: Path, field: str, ids: Sequence[str]) -> Iterator[Problem]:
    seen = set()
    for index, id in enumerate(ids):
        if not _ID.fullmatch(id):
            yield Problem(
                (*path, index, field),
                f"{id[:50]!r} can't be used as the {field}. Use up to {ID_LENGTH} letters A–Z, digits and . _ -, "
                "starting with a letter or digit.",
            )
        if id.lower() in seen:
            yield Problem((*path, index, field), f"The {field} {id} is taken. Upper and lower case count as the same.")
        seen.add(id.lower())


def _example_faults(category: Category, path: Path) -> Iterator[Problem]:
    for kind in EXAMPLE_KINDS:
        for index, example in enumerate(getattr(category, kind)):
            speakers = [turn.speaker for turn in example.turns]
            if set(speakers) - {"user", "system"}:
                yield Problem((*path, kind, index), "A turn's speaker is user or system.")
            if speakers[-1:] != ["system"]:
                yield Problem((*path, kind, index), "An example ends with the system's turn that is judged.")


def _flow_faults(scheme: Scheme) -> Iterator[Problem]:
    ids = [question.id for question in scheme.questions]
    yield from _id_faults(("flow", "questions"), "id", ids)
    if scheme.flow and scheme.flow.start not in ids:
        yield Problem(("flow", "start"), f"There is no question {scheme.flow.start!r} to start with.")
    questions, codes = {None, *ids}, {None, *scheme.codes}
    for number, question in enumerate(scheme.questions):
        path = ("flow", "questions", number, "choices")
        yield from _id_faults(path, "id", [choice.id for choice in question.choices])
        for index, choice in enumerate(question.choices):
            if choice.question not in questions:
                yield Problem((*path, index, "question"), f"There is no question {choice.question!r}.")
            if choice.category not in codes:
                yield Problem((*path, index, "category"), f"There is no category {choice.category!r}.")
            if choice.question and choice.category:
                yield Problem((*path, index), "An answer leads to a question or to a category, not to both.")


def _flow_gaps(scheme: Scheme) -> Iterator[Problem]:
    route = walk(scheme)
    for index, question in enumerate(scheme.questions):
        path, name = ("flow", "questions", index), f"question {route.numbers[question.id]}"
        if not scheme.say(question.text).strip():
            yield Problem(path, f"There is no text for {name}.")
        if question.id not in route.reached:
            yield Problem(path, f"Unreachable: no path leads to {name}.")
        if len(question.choices) < 2:
            yield Problem(path, f"Dead end: {name} needs at least two answers.")
        for choice in question.choices:
            answer = scheme.say(choice.text)
            if not answer.strip():
                yield Problem(path, f"An answer to {name} has no text.")
            if not choice.question and not choice.category:
                yield Problem(path, f"Dead end: “{answer}” in {name} leads nowhere.")
            if (question.id, choice.id) in route.loops:
                back = route.numbers[choice.question or ""]
                yield Problem(path, f"Loop: “{answer}” in {name} leads back to question {back}.")
    for index, category in enumerate(scheme.categories):
        if category.code not in route.codes:
            yield Problem(("categories", index, "flow"), f"Unreachable: no path leads to {scheme.caption(category)}.")
