"""Where categories came from, and what differs between two versions in their categories, wording and flow."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from taxonomy.flows import walk
from taxonomy.models import Version
from taxonomy.scheme import Category, Choice, Example, Question, Source, Text


class Lineage:
    """Follows categories back through the published versions. It reads a version's content only when it must."""

    def __init__(self) -> None:
        versions = list(Version.objects.published().defer("content"))
        self._by_name = {str(version): version for version in versions}
        self.names = set(self._by_name)
        self._by_id = {version.pk: version for version in versions}

    def parent(self, version: Version) -> Version:
        assert version.parent_id is not None
        return self._by_id[version.parent_id]

    def ancestry(self, version: Version) -> list[str]:
        """The version itself, its parent, and so on."""
        names = [_name(version)]
        while version.parent_id:
            version = self.parent(version)
            names.append(str(version))
        return names

    def origins(self, version: Version) -> dict[str, tuple[str, str]]:
        """By code: kept, merged, split, borrowed or new, and the sources in words. A first version has nothing new."""
        ancestry, categories = self.ancestry(version), version.scheme.categories
        uses = Counter(source for category in categories for source in category.came_from)
        origins = {}
        for category in categories:
            sources = category.came_from
            if not sources:
                how = "new" if version.parent_id else "kept"
            elif len(sources) > 1:
                how = "merged"
            elif uses[sources[0]] > 1:
                how = "split"
            else:
                how = "kept" if sources[0].version in ancestry else "borrowed"
            words = " and ".join(map(self._describe, sources))
            origins[category.code] = (
                how,
                words.replace(f"{version.scheme.caption(category)} in ", "") if how == "kept" else words,
            )
        return origins

    def _describe(self, source: Source) -> str:
        if category := self._category(source):
            return f"{self._by_name[source.version].scheme.caption(category)} in {source.version}"
        return f"{source.code} in {source.version}"

    def related(self, old: Version, new: Version) -> dict[str, list[Category]]:
        """For each code of `new`, the categories of `old` that it shares a source with, or else a name."""
        shared = set(self.ancestry(old)) & set(self.ancestry(new))
        before = [(category, self.trace(old, category, shared)) for category in old.scheme.categories]
        related = {}
        for category in new.scheme.categories:
            trace = self.trace(new, category, shared)
            related[category.code] = [earlier for earlier, its_trace in before if trace & its_trace]
        taken = {earlier.code for matches in related.values() for earlier in matches}
        free = [earlier for earlier in old.scheme.categories if earlier.code not in taken]
        for category in new.scheme.categories:
            name = new.scheme.say(category.name)
            namesakes = [it for it in free if old.scheme.say(it.name) == name and it.group == category.group]
            if namesakes and not related[category.code]:
                related[category.code] = namesakes[:1]
                free.remove(namesakes[0])
        return related

    def trace(self, version: Version, category: Category, stop_at: set[str]) -> set[Source]:
        """The category and all that it came from, back to the versions in `stop_at`."""
        found = {Source(version=_name(version), code=category.code)}
        waiting = [] if _name(version) in stop_at else list(category.came_from)
        while waiting:
            source = waiting.pop()
            if source not in found:
                found.add(source)
                if source.version not in stop_at and (earlier := self._category(source)):
                    waiting += earlier.came_from
        return found

    def _category(self, source: Source) -> Category | None:
        """An imported file may name a version that isn't here."""
        version = self._by_name.get(source.version)
        return next((it for it in version.scheme.categories if it.code == source.code), None) if version else None


def _name(version: Version) -> str:
    return f"{version} {version.pk}" if version.is_draft else str(version)


class Rewording(NamedTuple):
    place: str
    language: str
    before: str
    after: str


@dataclass
class Comparison:
    categories: list[str] = field(default_factory=list)
    wording: list[Rewording] = field(default_factory=list)
    flow: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        places = list(dict.fromkeys(rewording.place for rewording in self.wording))
        more = f" and {len(places) - 4} more" if len(places) > 4 else ""
        return self.categories + self.flow + ([f"Reworded {'; '.join(places[:4])}{more}"] if places else [])


def changes_between(old: Version, new: Version) -> list[str]:
    """One short line per change."""
    return compare(old, new).lines()


def compare(old: Version, new: Version, lineage: Lineage | None = None) -> Comparison:
    """Comparisons that share a `lineage` read each version once."""
    return _Comparer(old, new, lineage or Lineage()).run()


class _Comparer:
    def __init__(self, old: Version, new: Version, lineage: Lineage) -> None:
        self.version, self.old, self.new = new, old.scheme, new.scheme
        self.lineage = lineage
        self.before = self.lineage.related(old, new)
        self.after: dict[str, list[Category]] = {code: [] for code in self.old.codes}
        for category in self.new.categories:
            for earlier in self.before[category.code]:
                self.after[earlier.code].append(category)
        self.languages = [language for language in self.new.languages if language in self.old.languages]
        self.result = Comparison()

    def run(self) -> Comparison:
        self._categories()
        self._groups()
        self._settings()
        self._flow()
        return self.result

    def _words(self, place: str, before: Text, after: Text) -> None:
        for language in self.languages:
            if before.get(language, "").strip() != after.get(language, "").strip():
                self.result.wording.append(
                    Rewording(place, language, before.get(language, ""), after.get(language, ""))
                )

    def _categories(self) -> None:
        old, new, tell = self.old, self.new, self.result.categories.append
        kept = []
        for category in new.categories:
            sources = self.before[category.code]
            if len(sources) > 1:
                tell(f"Merged {' and '.join(map(old.caption, sources))} into {new.caption(category)}")
            elif not sources:
                tell(self._arrival(category))
            elif len(self.after[sources[0].code]) == 1:
                kept.append((sources[0], category))
            if sources:
                main = next((it for it in sources if it.name == category.name), sources[0])
                self._words(f"the definition of {new.caption(category)}", main.definition, category.definition)
        for category in old.categories:
            parts = self.after[category.code]
            if len(parts) > 1:
                tell(f"Split {old.caption(category)} into {' and '.join(map(new.caption, parts))}")
            elif not parts:
                tell(f"Removed {old.caption(category)}")
        for earlier, category in kept:
            self._kept(earlier, category)
        if recoded := [
            f"{earlier.code} → {category.code}" for earlier, category in kept if earlier.code != category.code
        ]:
            tell(f"Changed codes: {', '.join(recoded)}")
        order = [earlier.code for earlier, _ in kept]
        if order != [code for code in old.codes if code in order]:
            tell("Reordered the categories")

    def _arrival(self, category: Category) -> str:
        own = set(self.lineage.ancestry(self.version))
        lent = self.lineage.names - own
        if lenders := sorted({it.version for it in self.lineage.trace(self.version, category, lent)} - own):
            return f"Borrowed {self.new.caption(category)} from {' and '.join(lenders)}"
        return f"Added {self.new.caption(category)}"

    def _kept(self, earlier: Category, category: Category) -> None:
        old, new, tell = self.old, self.new, self.result.categories.append
        caption = new.caption(category)
        if old.say(earlier.name) != new.say(category.name):
            tell(f"Renamed {old.caption(earlier)} to {new.say(category.name)}")
        else:
            self._words(f"the name of {caption}", earlier.name, category.name)
        if earlier.group != category.group:
            under = new.say(new.group(category.group).name) if category.group else "no main category"
            tell(f"Moved {caption} under {under}")
        if earlier.no_error != category.no_error:
            tell(f"{caption} {'now' if category.no_error else 'no longer'} means that there is no error")
        if earlier.needs_note != category.needs_note:
            tell(f"{caption} {'now' if category.needs_note else 'no longer'} needs a note")
        if earlier.is_other != category.is_other:
            tell(f"{caption} {'now' if category.is_other else 'no longer'} counts as Others")
        clashes = {later.code for code in old.clashes(earlier) for later in self.after[code]}
        if earlier.stands_alone != category.stands_alone or clashes != set(new.clashes(category)):
            tell(f"Changed what {caption} can go with")
        self._examples(f"the examples of {caption}", earlier.examples, category.examples)
        self._examples(f"the counter-examples of {caption}", earlier.counter_examples, category.counter_examples)

    def _examples(self, place: str, before: list[Example], after: list[Example]) -> None:
        def written(examples: list[Example], language: str) -> str:
            lines = []
            for example in examples:
                lines += [f"{it.speaker.title()}: {it.text[language]}" for it in example.turns if language in it.text]
                lines += [example.note.get(language, ""), ""]
            return "\n".join(lines).strip()

        if before != after:
            self._words(place, *({it: written(examples, it) for it in self.languages} for examples in (before, after)))

    def _groups(self) -> None:
        earlier = {group.code: group for group in self.old.groups}
        order = [group.code for group in self.new.groups if group.code in earlier]
        if order != [code for code in earlier if code in order]:
            self.result.categories.append("Reordered the main categories")
        for group in self.new.groups:
            caption = f"the main category {self.new.caption(group)}"
            if before := earlier.pop(group.code, None):
                self._words(f"the name of {caption}", before.name, group.name)
                self._words(f"the definition of {caption}", before.definition, group.definition)
            else:
                self.result.categories.append(f"Added {caption}")
        self.result.categories += [f"Removed the main category {self.old.caption(it)}" for it in earlier.values()]

    def _settings(self) -> None:
        old, new, tell = self.old, self.new, self.result.categories.append
        for name in ("title", "introduction", "prompt", "credit"):
            self._words(f"the {name}", getattr(old, name), getattr(new, name))
        if old.multiple != new.multiple:
            tell(f"An answer now takes {'several labels' if new.multiple else 'one label'}")
        if old.ordered != new.ordered:
            tell(f"The categories are {'now' if new.ordered else 'no longer'} an ordered scale")
        for name, words in (("languages", "Languages"), ("model_translated", "Marked as model-translated")):
            if (before := getattr(old, name)) != (after := getattr(new, name)):
                tell(f"{words}: {', '.join(after) or 'none'} (was {', '.join(before) or 'none'})")

    def _flow(self) -> None:
        old, new, tell = self.old, self.new, self.result.flow.append
        if not old.flow or not new.flow:
            if new.flow:
                tell(f"Added a decision flow of {len(new.questions)} question{'s' * (len(new.questions) > 1)}")
            if old.flow:
                tell("Removed the decision flow")
            return
        self._words("the flow's note", old.flow.note, new.flow.note)
        if old.flow.reconstructed != new.flow.reconstructed:
            tell(f"The flow is {'now' if new.flow.reconstructed else 'no longer'} marked as a reconstruction")
        route, earlier = walk(new), {question.id: question for question in old.questions}
        if old.flow.start != new.flow.start:
            tell(f"The flow now starts with “{new.say(route.questions[0].text)}”")
        for question in route.questions:
            name = f"question {route.numbers[question.id]}"
            if not (before := earlier.pop(question.id, None)):
                tell(f"Added {name}, “{new.say(question.text)}”")
                continue
            self._words(name, before.text, question.text)
            self._words(f"the hint of {name}", before.hint, question.hint)
            for choice, verb in self._answers(name, before, question):
                where = f"question {route.numbers[choice.question]}" if choice.question else route.destination(choice)
                tell(f"“{new.say(choice.text)}” in {name} {verb} to {where if any(choice.target) else 'nowhere'}")
        for question in earlier.values():
            tell(f"Removed the question “{old.say(question.text)}”")

    def _answers(self, name: str, before: Question, question: Question) -> list[tuple[Choice, str]]:
        """The answers that lead somewhere else than before."""
        earlier, moved = {choice.id: choice for choice in before.choices}, []
        order = [choice.id for choice in question.choices if choice.id in earlier]
        if order != [id for id in earlier if id in order]:
            self.result.flow.append(f"Reordered the answers to {name}")
        for choice in question.choices:
            if not (was := earlier.pop(choice.id, None)):
                moved.append((choice, "is new and leads"))
                continue
            self._words(f"an answer to {name}", was.text, choice.text)
            codes = [it.code for it in self.after[was.category]] if was.category else [None]
            if was.question != choice.question or choice.category not in codes:
                moved.append((choice, "now leads"))
        self.result.flow.extend(f"Removed “{self.old.say(it.text)}” from {name}" for it in earlier.values())
        return moved
