"""Where categories and main categories came from, as each version records it."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Generic, NamedTuple, TypeVar

from taxonomy.models import Version
from taxonomy.scheme import Category, Group, Scheme, Source

P = TypeVar("P", Category, Group)


class Descent(NamedTuple):
    own: set[Source]  # the part itself, and what it was in its parent, and so on back
    borrowed: list[Source]  # what joined it on the way from any other version

    @property
    def sources(self) -> set[Source]:
        return self.own | set(self.borrowed)


class Kinship(Generic[P]):
    """How the parts of an old and a new version belong together. Each dictionary is by code."""

    def __init__(self, old: list[P], new: list[P]) -> None:
        self.before: dict[str, list[P]] = {part.code: [] for part in new}
        self.after: dict[str, list[P]] = {part.code: [] for part in old}
        self.borrowed: dict[str, list[Source]] = {}  # what a new part has from neither version
        self.unrecorded: list[tuple[P, P]] = []  # pairs that only look alike

    def join(self, earlier: P, later: P) -> None:
        self.before[later.code].append(earlier)
        self.after[earlier.code].append(later)


class Lineage:
    """Follows the records back through the published versions. It reads a version's content only when it must."""

    def __init__(self) -> None:
        versions = list(Version.objects.published().defer("content"))
        self._by_name = {str(version): version for version in versions}
        self._by_id = {version.pk: version for version in versions}

    def parent(self, version: Version) -> Version:
        assert version.parent_id is not None
        return self._by_id[version.parent_id]

    def sources(self, version: Version, part: Category | Group) -> list[Source]:
        """Those of its record that can be true. Release 0.1.0 kept an imported file's, whatever they named."""
        claimed = part.came_from
        if isinstance(part, Group) and version.parent_id and not any(it.came_from for it in version.scheme.groups):
            # Without any record, as in the built-in files, a main category is known by its code.
            claimed = [Source(version=self._parent_name(version), code=part.code)]
        return [it for it in claimed if self._precedes(it.version, version) and self.find(it, type(part))]

    def find(self, source: Source, kind: type[Category | Group] = Category) -> Category | Group | None:
        scheme = self._by_name[source.version].scheme
        return next(
            (it for it in (scheme.groups if kind is Group else scheme.categories) if it.code == source.code), None
        )

    def caption(self, source: Source) -> str:
        category = self.find(source)
        assert category is not None
        return self._by_name[source.version].scheme.caption(category)

    def origins(self, version: Version) -> dict[str, tuple[str, str]]:
        """By code: kept, merged, split, borrowed or new, and the sources in words. A first version has nothing new."""
        recorded = [(category, self.sources(version, category)) for category in version.scheme.categories]
        uses = Counter(source for _, sources in recorded for source in sources)
        origins = {}
        for category, sources in recorded:
            if not sources:
                how = "new" if version.parent_id else "kept"
            elif len(sources) > 1:
                how = "merged"
            elif uses[sources[0]] > 1:
                how = "split"
            else:
                how = "kept" if sources[0].version == self._parent_name(version) else "borrowed"
            words = " and ".join(f"{self.caption(it)} in {it.version}" for it in sources)
            same = f"{version.scheme.caption(category)} in "
            origins[category.code] = (how, words.removeprefix(same) if how == "kept" else words)
        return origins

    def categories(self, old: Version, new: Version) -> Kinship[Category]:
        def look(scheme: Scheme, category: Category) -> object:
            return scheme.say(category.name), category.group

        return self._kinship(old, old.scheme.categories, new, new.scheme.categories, look)

    def groups(self, old: Version, new: Version) -> Kinship[Group]:
        return self._kinship(old, old.scheme.groups, new, new.scheme.groups, lambda scheme, group: group.code)

    def _kinship(
        self, old: Version, olds: list[P], new: Version, news: list[P], look: Callable[[Scheme, P], object]
    ) -> Kinship[P]:
        kin: Kinship[P] = Kinship(olds, news)
        shared = set(self._ancestry(old)) & set(self._ancestry(new))
        one_follows = _name(old) in shared or _name(new) in shared
        earlier = [(part, self._descent(old, part, shared).sources) for part in olds]
        for part in news:
            descent = self._descent(new, part, shared)
            sources = descent.sources
            related = [(it, its) for it, its in earlier if its & sources]
            # Two copies of one revision share every split, and each part then has its twin.
            twins = [(it, its) for it, its in related if (it.code, it.came_from) == (part.code, part.came_from)]
            for it, _ in related if one_follows else twins or related:
                kin.join(it, part)
            kin.borrowed[part.code] = [it for it in descent.borrowed if not any(it in its for _, its in related)]
        if one_follows and any([*kin.before.values(), *kin.borrowed.values()]):
            return kin
        # No record leads from one version to the other.
        free = [(look(old.scheme, it), it) for it in olds if not kin.after[it.code]]
        for part in news:
            alike = next((it for it in free if it[0] == look(new.scheme, part)), None)
            if alike and not kin.before[part.code]:
                free.remove(alike)
                kin.join(alike[1], part)
                kin.unrecorded.append((alike[1], part))
                kin.borrowed[part.code] = []
        return kin

    def _descent(self, version: Version, part: Category | Group, stop_at: Collection[str]) -> Descent:
        """A borrowed category's own past is its lender's, and is not followed."""
        descent, parts = Descent(set(), []), [part]
        while True:
            descent.own.update(Source(version=_name(version), code=it.code) for it in parts)
            if _name(version) in stop_at:
                return descent
            sources = dict.fromkeys(source for it in parts for source in self.sources(version, it))
            parent = self._parent_name(version)
            descent.borrowed.extend(it for it in sources if it.version != parent and it not in descent.borrowed)
            parts = [found for it in sources if it.version == parent and (found := self.find(it, type(part)))]
            if not parts:
                return descent
            version = self.parent(version)

    def _ancestry(self, version: Version) -> list[str]:
        """The version itself, its parent, and so on."""
        names = [_name(version)]
        while version.parent_id:
            version = self.parent(version)
            names.append(str(version))
        return names

    def _parent_name(self, version: Version) -> str:
        return str(self.parent(version)) if version.parent_id else ""

    def _precedes(self, name: str, version: Version) -> bool:
        if not (source := self._by_name.get(name)) or source.pk == version.pk:
            return False
        then, now = source.published_at, version.published_at
        return source.is_builtin or not (then and now) or then <= now


def _name(version: Version) -> str:
    return f"{version} {version.pk}" if version.is_draft else str(version)
