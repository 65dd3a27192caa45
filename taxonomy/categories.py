"""Changes to the categories and main categories of a scheme, in place. Each keeps a valid flow valid."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from itertools import count
from typing import Any, TypeVar

import msgspec

from core.errors import Refusal
from taxonomy import flows
from taxonomy.checks import TEXT_FIELDS
from taxonomy.generated import definition_of, name_of
from taxonomy.models import Version
from taxonomy.scheme import Category, Example, Group, Scheme, Source, Text

T = TypeVar("T")


def add_category(scheme: Scheme, category: Category) -> None:
    """It goes last among those of its main category, but before their Others."""
    category.code = category.code or free_code(scheme, category.group)
    peers = [n for n, it in enumerate(scheme.categories) if it.group == category.group]
    place = peers[-1] + (not scheme.categories[peers[-1]].is_other) if peers else len(scheme.categories)
    scheme.categories.insert(place, category)


def free_code(scheme: Scheme, group: str | None) -> str:
    lettered = group and any(code.startswith(group) for code in scheme.codes)
    return _count_on(group if group and lettered else "", scheme.codes)


def _count_on(prefix: str, taken: Sequence[str]) -> str:
    """Counts on from the highest number, so that a new thing isn't mistaken for one removed from the middle."""
    ends = [id.removeprefix(prefix) for id in taken if id.startswith(prefix)]
    lowered = {id.lower() for id in taken}
    start = max((int(end) for end in ends if end.isdecimal() and len(end) < 6), default=0) + 1
    return next(id for number in count(start) if (id := f"{prefix}{number}").lower() not in lowered)


def borrow(scheme: Scheme, lender: Version, codes: Sequence[str]) -> list[Category]:
    """Copies categories of a published version, with their definitions and examples."""
    if not codes:
        raise Refusal("Tick the categories to borrow.")
    borrowed = []
    for code in codes:
        source = Source(version=str(lender), code=code)
        category = _in_languages(lender.scheme.category(code), scheme.languages, lender.scheme)
        if any(source in it.came_from for it in scheme.categories):
            raise Refusal(f"The draft already has {lender.scheme.caption(category)} from {lender}.")
        if category.group not in [group.code for group in scheme.groups]:
            category.group = None
        category.code, category.came_from, category.excludes = "", [source], []
        marked = {*category.model_translated, *lender.scheme.model_translated} - set(scheme.model_translated)
        category.model_translated = [language for language in scheme.languages if language in marked]
        add_category(scheme, category)
        borrowed.append(category)
    return borrowed


def set_languages(scheme: Scheme, languages: list[str]) -> None:
    if not languages:
        raise Refusal("Keep at least one language.")
    narrowed = _in_languages(scheme, languages, scheme)
    narrowed.languages = languages
    marked: list[Scheme | Category] = [narrowed, *narrowed.categories]
    for part in marked:
        part.model_translated = [language for language in languages if language in part.model_translated]
    for name in Scheme.__struct_fields__:
        setattr(scheme, name, getattr(narrowed, name))


def _in_languages(part: T, languages: Sequence[str], owner: Scheme) -> T:
    """A copy with its texts in these languages only. A text that would vanish moves to the first of them."""

    def narrowed(value: Any, key: str = "") -> Any:
        if key in TEXT_FIELDS:
            kept = {language: text for language, text in value.items() if language in languages}
            return kept or ({languages[0]: owner.say(value)} if value else {})
        if isinstance(value, dict):
            return {name: narrowed(item, name) for name, item in value.items()}
        return [narrowed(item) for item in value] if isinstance(value, list) else value

    return msgspec.convert(narrowed(msgspec.to_builtins(part)), type(part))


def recode(scheme: Scheme, codes: dict[str, str]) -> None:
    """Changes codes from old to new, with all that refers to them."""
    for category in scheme.categories:
        category.code = codes.get(category.code, category.code)
        category.excludes = [codes.get(code, code) for code in category.excludes]
    for question in scheme.questions:
        for choice in question.choices:
            choice.category = choice.category and codes.get(choice.category, choice.category)


def renumber(scheme: Scheme) -> None:
    """Codes become 1, 2, 3, or U1, U2, R1 where they now start with their main category's."""
    lettered = any(it.group and it.code.startswith(it.group) for it in scheme.categories)
    codes: dict[str, str] = {}
    for category in scheme.categories:
        codes[category.code] = _count_on((category.group or "") if lettered else "", list(codes.values()))
    recode(scheme, codes)


def move_before(scheme: Scheme, codes: Collection[str], before: str | None) -> None:
    """Moves categories in front of another, or to the end. Each stays under its main category."""
    moved = _chosen(scheme, codes, 1, "Choose the categories to move.")
    place = scheme.categories.index(scheme.category(before)) if before else len(scheme.categories)
    ahead, behind = scheme.categories[:place], scheme.categories[place:]
    scheme.categories = [it for it in ahead if it.code not in codes] + moved
    scheme.categories += [it for it in behind if it.code not in codes]
    gather(scheme)


def step(scheme: Scheme, code: str, by: int) -> None:
    """Moves a category up or down within its main category."""
    gather(scheme)
    place = scheme.categories.index(scheme.category(code))
    scheme.categories.insert(max(place + by, 0), scheme.categories.pop(place))
    gather(scheme)


def raise_group(scheme: Scheme, code: str) -> None:
    place = scheme.groups.index(scheme.group(code))
    scheme.groups.insert(max(place - 1, 0), scheme.groups.pop(place))
    gather(scheme)


def set_clashes(scheme: Scheme, category: Category, codes: Collection[str]) -> None:
    """Both sides state the rule, so that either can lift it."""
    for other in scheme.categories:
        other.excludes = [code for code in other.excludes if code != category.code]
        if other.code in codes:
            other.excludes.append(category.code)
    category.excludes = [code for code in scheme.codes if code in codes]


def merge(scheme: Scheme, codes: Collection[str]) -> Category:
    """The first keeps its code and place, and gains the names, definitions, examples and sources of the rest."""
    parts = _chosen(scheme, codes, 2, "Choose at least two categories to merge.")
    merged, codes = parts[0], [part.code for part in parts]
    # A rule holds for the whole only if it held for every part.
    clashes = set.intersection(*(set(scheme.codes if it.stands_alone else scheme.clashes(it)) for it in parts))
    merged.stands_alone = all(part.stands_alone for part in parts)
    merged.is_other = any(part.is_other for part in parts)
    merged.no_error = all(part.no_error for part in parts)
    merged.needs_note = any(part.needs_note for part in parts)
    merged.from_notes = _once([key for part in parts for key in part.from_notes])
    merged.model_translated = _once([language for part in parts for language in part.model_translated])
    _take_in(scheme, merged, parts)
    merged.examples = _distinct([example for part in parts for example in part.examples])
    # What one part was not, because it was the other, is now an example of the whole.
    shown = [example.said for example in merged.examples]
    merged.counter_examples = _distinct([it for part in parts for it in part.counter_examples if it.said not in shown])
    _drop(scheme, codes[1:])
    set_clashes(scheme, merged, () if merged.stands_alone else clashes - set(codes))
    flows.reroute(scheme, codes, merged.code)
    return merged


def remove(scheme: Scheme, codes: Collection[str]) -> None:
    _chosen(scheme, codes, 1, "Choose the categories to remove.")
    _drop(scheme, codes)
    flows.reroute(scheme, codes, None)


def split(scheme: Scheme, code: str, names: Sequence[Text]) -> list[Category]:
    """Each part starts with the whole's definition and rules. The first keeps its code and examples."""
    whole = scheme.category(code)
    if len(names) < 2:
        raise Refusal("Name at least two parts.")
    whole.name, parts, clashes = names[0], [whole], scheme.clashes(whole)
    for name in names[1:]:
        part = deepcopy(whole)
        part.key, part.code, part.name = "", free_code(scheme, whole.group), name
        part.examples, part.counter_examples = [], []
        scheme.categories.insert(scheme.codes.index(parts[-1].code) + 1, part)
        set_clashes(scheme, part, clashes)
        parts.append(part)
    flows.choose_between(scheme, code, parts)
    return parts


def put_under(scheme: Scheme, codes: Collection[str], group: str | None) -> None:
    """Moves categories under a main category, or under none."""
    for category in _chosen(scheme, codes, 1, "Choose the categories to group."):
        category.group = group
    gather(scheme)


def gather(scheme: Scheme) -> None:
    """Puts the categories in the order of their main categories."""
    order = {group.code: index for index, group in enumerate(scheme.groups)}
    scheme.categories.sort(key=lambda category: order.get(category.group or "", len(order)))


def recode_group(scheme: Scheme, old: str, new: str | None) -> None:
    for category in scheme.categories:
        if category.group == old:
            category.group = new


def remove_group(scheme: Scheme, code: str) -> None:
    """Its categories stay."""
    scheme.groups.remove(scheme.group(code))
    recode_group(scheme, code, None)
    gather(scheme)


def merge_groups(scheme: Scheme, codes: Collection[str]) -> Group:
    """The first takes the categories of the rest, which keep their codes and their place in the flow."""
    parts = [group for group in scheme.groups if group.code in codes]
    if len(parts) < 2 or len(parts) < len(set(codes)):
        raise Refusal("Choose at least two main categories that the draft still has.")
    merged = parts[0]
    _take_in(scheme, merged, parts)
    for part in parts[1:]:
        scheme.groups.remove(part)
        recode_group(scheme, part.code, merged.code)
    gather(scheme)
    return merged


def settle_rules(scheme: Scheme) -> None:
    """An answer can't say both that nothing is wrong and what is."""
    for category in scheme.categories:
        category.stands_alone |= scheme.multiple and category.no_error


def _take_in(scheme: Scheme, merged: Category | Group, parts: Sequence[Category | Group]) -> None:
    merged.name, merged.definition = name_of(scheme, parts), definition_of(scheme, parts)
    merged.came_from = _once([source for part in parts for source in part.came_from])


def _chosen(scheme: Scheme, codes: Collection[str], least: int, too_few: str) -> list[Category]:
    chosen = {scheme.category(code).code for code in codes}
    if len(chosen) < least:
        raise Refusal(too_few)
    return [category for category in scheme.categories if category.code in chosen]


def _drop(scheme: Scheme, codes: Collection[str]) -> None:
    scheme.categories = [category for category in scheme.categories if category.code not in codes]
    for category in scheme.categories:
        category.excludes = [code for code in category.excludes if code not in codes]


def _distinct(examples: list[Example]) -> list[Example]:
    shown = [(example.said, example.note) for example in examples]
    return [example for index, example in enumerate(examples) if shown.index(shown[index]) == index]


def _once(items: list[T]) -> list[T]:
    return [item for index, item in enumerate(items) if item not in items[:index]]
