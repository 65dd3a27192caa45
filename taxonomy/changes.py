"""What differs between two versions in their categories, wording and flow, told from their records."""

from dataclasses import dataclass, field
from typing import NamedTuple

from taxonomy.flows import walk
from taxonomy.generated import definition_of
from taxonomy.keys import EXAMPLE_KINDS
from taxonomy.lineage import Lineage
from taxonomy.models import Version
from taxonomy.scheme import Category, Choice, Example, Question, Text

_FLAGS = {"no_error": "means that there is no error", "needs_note": "needs a note", "is_other": "counts as Others"}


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
    told: set[str] = field(default_factory=set)  # places in `wording` that already have a line of their own

    def lines(self) -> list[str]:
        places = list(dict.fromkeys(rewording.place for rewording in self.wording if rewording.place not in self.told))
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
        self.old, self.new, self.lineage = old.scheme, new.scheme, lineage
        self.kin, self.groups = lineage.categories(old, new), lineage.groups(old, new)
        self.before, self.after = self.kin.before, self.kin.after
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
            sources, borrowed = self.before[category.code], self.kin.borrowed[category.code]
            if len(sources) + len(borrowed) > 1:
                loans = [f"{self.lineage.caption(it)} (borrowed from {it.version})" for it in borrowed]
                tell(f"Merged {' and '.join([*map(old.caption, sources), *loans])} into {new.caption(category)}")
            elif borrowed:
                tell(f"Borrowed {new.caption(category)} from {borrowed[0].version}")
            elif not sources:
                tell(f"Added {new.caption(category)}")
            elif len(self.after[sources[0].code]) == 1:
                kept.append((sources[0], category))
        for category in old.categories:
            parts = self.after[category.code]
            if len(parts) > 1:
                tell(f"Split {old.caption(category)} into {new.captions(parts)}")
            elif not parts:
                tell(f"Removed {old.caption(category)}")
        for earlier, category in kept:
            self._kept(earlier, category)
        for category in new.categories:
            if sources := self.before[category.code]:
                self._inherited(sources, category)
        if recoded := [f"{earlier.code} → {later.code}" for earlier, later in kept if earlier.code != later.code]:
            tell(f"Changed codes: {', '.join(recoded)}")
        order = [earlier.code for earlier, _ in kept]
        if order != [code for code in old.codes if code in order]:
            tell("Reordered the categories")
        if guessed := [later for earlier, later in self.kin.unrecorded if earlier.code != later.code]:
            tell(f"Paired by name alone, since no record links the two versions' categories: {new.captions(guessed)}")

    def _kept(self, earlier: Category, category: Category) -> None:
        old, new, tell = self.old, self.new, self.result.categories.append
        caption = new.caption(category)
        if old.say(earlier.name) != new.say(category.name):
            tell(f"Renamed {old.caption(earlier)} to {new.say(category.name)}")
        else:
            self._words(f"the name of {caption}", earlier.name, category.name)
        clashes = {later.code for code in old.clashes(earlier) for later in self.after[code]}
        if earlier.stands_alone != category.stands_alone or clashes != set(new.clashes(category)):
            tell(f"Changed what {caption} can go with")
        if earlier.model_translated != category.model_translated:
            tell(f"Marked as model-translated in {caption}: {', '.join(category.model_translated) or 'none'}")

    def _inherited(self, sources: list[Category], category: Category) -> None:
        """How a category differs from what keeping, merging or splitting its sources would give."""
        new, tell = self.new, self.result.categories.append
        caption = new.caption(category)
        lent = [it for it in map(self.lineage.find, self.kin.borrowed[category.code]) if isinstance(it, Category)]
        self._words(f"the definition of {caption}", definition_of(self.old, sources + lent), category.definition)
        homes = [[it.code for it in self.groups.after[part.group]] if part.group else [None] for part in sources]
        if not any(category.group in home for home in homes):
            under = new.say(new.group(category.group).name) if category.group else "no main category"
            tell(f"Moved {caption} under {under}")
        for flag, meaning in _FLAGS.items():
            if all(getattr(source, flag) != getattr(category, flag) for source in sources + lent):
                tell(f"{caption} {'now' if getattr(category, flag) else 'no longer'} {meaning}")
        for kind in EXAMPLE_KINDS:
            # The first part of a split takes the examples.
            givers = [source for source in sources if self.after[source.code][0] is category] + lent
            self._examples(
                caption, kind, [it for giver in givers for it in getattr(giver, kind)], getattr(category, kind)
            )

    def _examples(self, caption: str, kind: str, before: list[Example], after: list[Example]) -> None:
        def written(examples: list[Example], language: str) -> str:
            lines = []
            for example in examples:
                lines += [f"{it.speaker.title()}: {it.text[language]}" for it in example.turns if language in it.text]
                lines += [example.note.get(language, ""), *["(Shown as Markdown)"] * example.markdown, ""]
            return "\n".join(lines).strip()

        noun = kind.replace("_", "-")
        place = f"the {noun} of {caption}"
        was, now = ([(it.said, it.note, it.markdown) for it in examples] for examples in (before, after))
        added, removed = sum(it not in was for it in now), sum(it not in now for it in was)
        if bool(added) != bool(removed):
            counted = f"{added + removed} {noun if added + removed > 1 else noun.removesuffix('s')}"
            self.result.categories.append(
                f"Added {counted} to {caption}" if added else f"Removed {counted} from {caption}"
            )
            self.result.told.add(place)
        if added or removed:
            self._words(place, *({it: written(examples, it) for it in self.languages} for examples in (before, after)))

    def _groups(self) -> None:
        old, new, kin, tell = self.old, self.new, self.groups, self.result.categories.append
        order = []
        for group in new.groups:
            sources, caption = kin.before[group.code], f"the main category {new.caption(group)}"
            if not sources:
                tell(f"Added {caption}")
                continue
            if len(sources) > 1:
                tell(f"Merged the main categories {old.captions(sources)} into {new.caption(group)}")
            elif len(kin.after[sources[0].code]) == 1:
                order.append(sources[0].code)
                self._words(f"the name of {caption}", sources[0].name, group.name)
                if sources[0].code != group.code:
                    tell(f"Changed the code of the main category {old.caption(sources[0])} to {group.code}")
            self._words(f"the definition of {caption}", definition_of(old, sources), group.definition)
        for group in old.groups:
            if len(parts := kin.after[group.code]) > 1:
                tell(f"Split the main category {old.caption(group)} into {new.captions(parts)}")
            elif not parts:
                tell(f"Removed the main category {old.caption(group)}")
        if order != [code for code in kin.after if code in order]:
            tell("Reordered the main categories")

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
        size = f"{len(new.questions)} question{'s' * (len(new.questions) > 1)}"
        if not old.flow or not new.flow:
            if new.flow:
                tell(f"Added a decision flow of {size}")
            if old.flow:
                tell("Removed the decision flow")
            return
        self._words("the flow's note", old.flow.note, new.flow.note)
        if old.flow.reconstructed != new.flow.reconstructed:
            tell(f"The flow is {'now' if new.flow.reconstructed else 'no longer'} marked as a reconstruction")
        route, earlier = walk(new), {question.id: question for question in old.questions}
        if earlier.keys().isdisjoint(route.numbers):
            tell(f"Replaced the decision flow with one of {size}")
            return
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
