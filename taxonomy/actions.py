"""The life of a draft: started, changed, and then published or discarded."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.text import Truncator

from core.errors import Refusal
from core.fields import check_name
from corpus.display import turn_text
from corpus.models import Turn
from taxonomy import categories, flows
from taxonomy.answers import split_label
from taxonomy.checks import TEXT_LENGTH, faults, gaps, printable
from taxonomy.keys import give_new_keys, without_keys
from taxonomy.lineage import Kinship, Lineage, P
from taxonomy.models import Edit, Taxonomy, Version, digest_of
from taxonomy.queries import lead_up
from taxonomy.scheme import Example, ExampleTurn, Scheme, Source
from taxonomy.sources import place_sources

EDITS_KEPT = 50


class Conflict(Refusal):
    """The draft is no longer as its editor saw it."""


class WhichPart(Refusal):
    """A category has been split since, and the caller must say which part is meant."""

    def __init__(self, category: str, captions: dict[str, str]) -> None:
        super().__init__(f"{category} has been split into {' and '.join(captions.values())}. Say which part you mean.")
        self.captions = captions  # by key


@transaction.atomic
def start_taxonomy(name: str, based_on: Version | None = None, language: str = "en") -> Version:
    """The first draft of a new taxonomy, from nothing or as a copy of a version."""
    taxonomy, is_new = _taxonomy_named(name)
    if not is_new:
        raise Refusal(f"There is already a taxonomy named {name!r}. Choose another name, or start a draft of it.")
    if based_on:
        return start_draft(based_on, taxonomy)
    return _create(taxonomy, Scheme(title={language: name}, languages=[language]), None)


@transaction.atomic
def start_draft(version: Version, taxonomy: Taxonomy | None = None) -> Version:
    """A copy of a version, in which each category comes from its original. A draft's copy stands beside it."""
    scheme = without_keys(version.scheme)
    if version.is_draft:
        return _create(taxonomy or version.taxonomy, scheme, version.parent)
    for part in scheme.parts:
        part.came_from = [Source(version=str(version), code=part.code)]
    return _create(taxonomy or version.taxonomy, scheme, version)


@transaction.atomic
def draft_following(version: Version) -> tuple[Version, bool]:
    """The draft that revises a version, and whether it had to be started."""
    _hold_taxonomy(version.taxonomy_id)
    draft = version if version.is_draft else Version.objects.following(version)
    return draft or start_draft(version), draft is None


@transaction.atomic
def next_draft(version: Version) -> Version:
    """The draft that follows the latest version of a version's taxonomy, started if there is none.

    One that followed an older version would undo the later ones when it is published.
    """
    _hold_taxonomy(version.taxonomy_id)
    return draft_following(Version.objects.published().filter(taxonomy=version.taxonomy_id).first() or version)[0]


def import_file(
    data: bytes,
    file_name: str,
    name: str = "",
    publish: bool = False,
    note: str = "",
    warn: Callable[[str], object] = lambda message: None,
) -> Version:
    """A new draft, or with `publish` the next version, of the taxonomy that `name` or else the file names."""
    from taxonomy.files import read_file

    header, scheme = read_file(data, file_name, name)
    if not (name := name or header.taxonomy):
        raise Refusal(f"{file_name} doesn't say which taxonomy it is. Give a name, or add the line `taxonomy: NAME`.")
    parent, missing = place_sources(header, scheme, name)
    with transaction.atomic():
        version = _create(_taxonomy_named(name)[0], scheme, parent, _checked_note(note or header.note))
        version = publish_version(version, "") if publish else version
    if missing:
        warn(
            f"The file cites {', '.join(it[:50] for it in missing[:5])}, and nothing on this site is known to be the "
            "same. So it is not recorded which categories came from there."
        )
    return version


@dataclass
class Change:
    """A change in the making. It goes into `scheme`, and `what` is how Undo will name it."""

    draft: Version
    what: str = "A change"

    @property
    def scheme(self) -> Scheme:
        return self.draft.scheme


@contextmanager
def editing(draft: Version, seen: str | None = None, by: Any = None) -> Iterator[Change]:
    """Holds the draft as it is now, and saves what is done to it. `seen` is the digest that the user `by` saw."""
    with transaction.atomic():
        change = Change(_hold(draft, seen))
        scheme, content = change.scheme, change.draft.content
        before = Version(content=content).scheme
        if not Edit.objects.filter(draft=draft).exists():
            _confirm_sources(change.draft)
        untouched = msgspec.to_builtins(scheme)
        yield change
        _refuse_faults(scheme)
        if msgspec.to_builtins(scheme) != untouched:
            give_new_keys(scheme)
            categories.settle_rules(scheme)
            flows.follow_categories(before, scheme)
            _refuse_faults(scheme)
            _remember(draft, change.what, content, by)
            content = msgspec.to_builtins(scheme)
        _store(draft, content)


@contextmanager
def changing(draft: Version, what: str = Change.what) -> Iterator[Scheme]:
    """As `editing`, where no page has shown the draft and the change has its name beforehand."""
    with editing(draft) as change:
        change.what = what
        yield change.scheme


@transaction.atomic
def undo(draft: Version, seen: str | None = None, *, redo: bool = False) -> Edit:
    """Takes back the draft's last change, whoever made it. With `redo`, makes again the last that was taken back."""
    present = _hold(draft, seen)
    if not (edit := present.next_edit(redo=redo)):
        raise Refusal(f"The draft has no change to {'redo' if redo else 'undo'}.")
    _store(draft, edit.content)
    edit.content, edit.is_undone = present.content, not redo
    edit.save()
    return edit


@transaction.atomic
def publish_version(draft: Version, note: str, seen: str | None = None) -> Version:
    """Gives the draft the next number of its taxonomy, and freezes it. An imported draft may bring its own note."""
    _hold_taxonomy(draft.taxonomy_id)
    version = _hold(draft, seen)
    if problems := [problem.message for problem in gaps(version.scheme, version.is_breakdown)]:
        raise Refusal("\n".join(["The draft can't be published yet.", *problems[:20]]))
    version.note = _checked_note(note) or version.note
    if not version.note:
        raise Refusal("Publishing takes a note on why this version is needed.")
    _confirm_sources(version)
    version.scheme = without_keys(version.scheme)
    version.content, version.digest = msgspec.to_builtins(version.scheme), digest_of(version.scheme)
    version.number = (version.taxonomy.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version.published_at = timezone.now()
    version.save()
    Edit.objects.filter(draft=version).delete()
    return version


@transaction.atomic
def discard_draft(draft: Version, seen: str | None = None) -> None:
    """A taxonomy that is left with no version goes too."""
    _hold_taxonomy(draft.taxonomy_id)
    _hold(draft, seen).delete()
    Taxonomy.objects.filter(pk=draft.taxonomy_id, versions=None).delete()


@transaction.atomic
def merge_into_next_draft(version: Version, codes: Sequence[str]) -> Version:
    """Merges what these categories of a published version have become in its next draft."""
    if version.is_breakdown:
        raise Refusal("NB, PB and B can't be merged, because majority labels and detectors rely on them.")
    if len(set(codes)) < 2:
        raise Refusal("Choose at least two categories to merge.")
    return _merge_heirs(version, map(version.scheme.category, codes), Lineage.categories, categories.merge)


@transaction.atomic
def merge_groups_into_next_draft(version: Version, codes: Sequence[str]) -> Version:
    if len(set(codes)) < 2:
        raise Refusal("Choose at least two main categories to merge.")
    return _merge_heirs(version, map(version.scheme.group, codes), Lineage.groups, categories.merge_groups)


def _merge_heirs(
    version: Version,
    parts: Iterable[P],
    kinship: Callable[[Lineage, Version, Version], Kinship[P]],
    merge: Callable[[Scheme, list[str]], P],
) -> Version:
    with editing(draft := next_draft(version)) as change:
        heirs = _heirs(version, kinship(Lineage(), version, change.draft), parts)
        if len(heirs) > 1:
            change.what = f"Merge {change.scheme.captions(heirs)}"
            merge(change.scheme, [heir.code for heir in heirs])
    return draft


@transaction.atomic
def make_example(
    version: Version, turn: Turn, label: str, *, counter: bool = False, parts: Collection[str] = ()
) -> Version:
    """Adds a turn, with the few before it, to what the label's categories have become in the next draft.

    `parts` are codes or keys of the draft, and say which part is meant of a category that has been split.
    """
    if turn.speaker != Turn.Speaker.SYSTEM:
        raise Refusal("Only a turn of the system can be an example.")
    if not label:
        raise Refusal("Choose the label that the turn is an example of.")
    turns = lead_up(list(Turn.objects.filter(dialogue=turn.dialogue_id, index__lte=turn.index).order_by("index")))
    with editing(draft := next_draft(version)) as change:
        scheme, kin, chosen = change.scheme, Lineage().categories(version, change.draft), []
        said_there = [(it.speaker, {scheme.languages[0]: printable(turn_text(it))}) for it in turns]
        for labelled in map(version.scheme.category, split_label(label)):
            heirs = _heirs(version, kin, [labelled])
            meant = heirs if len(heirs) == 1 else [it for it in heirs if it.code in parts or it.key in parts]
            if not meant:
                raise WhichPart(version.scheme.caption(labelled), {it.key: scheme.caption(it) for it in heirs})
            chosen += meant
        change.what = f"Add {'a counter-example' if counter else 'an example'} to {scheme.captions(chosen)}"
        for category in chosen:
            lists = [category.examples, category.counter_examples]
            wanted, opposite = reversed(lists) if counter else lists
            opposite[:] = [example for example in opposite if example.said != said_there]
            if all(example.said != said_there for example in wanted):
                shown = [ExampleTurn(speaker=speaker, text=text) for speaker, text in said_there]
                wanted.append(Example(turns=shown, markdown=turn.dialogue.corpus.is_markdown))
    return draft


def _heirs(version: Version, kin: Kinship[P], parts: Iterable[P]) -> list[P]:
    """What these parts of a published version have become in its next draft."""
    heirs: dict[str, P] = {}
    for part in parts:
        if not kin.after[part.code]:
            raise Refusal(f"{version.scheme.caption(part)} of {version} is no longer in the taxonomy's next draft.")
        heirs |= {heir.code: heir for heir in kin.after[part.code]}
    return list(heirs.values())


def _confirm_sources(draft: Version) -> None:
    """Writes down where each part is known to come from. An imported or older draft may say less, or more."""
    lineage, parts = Lineage(), draft.scheme.parts
    for part, sources in zip(parts, [lineage.sources(draft, part) for part in parts], strict=True):
        part.came_from = sources


def _remember(draft: Version, what: str, content: dict[str, Any], by: Any) -> None:
    edits = Edit.objects.filter(draft=draft)
    edits.filter(is_undone=True).delete()
    Edit.objects.create(draft=draft, what=Truncator(what).chars(120), content=content, by=by)
    edits.filter(pk__in=list(edits.order_by("-id").values_list("pk", flat=True)[EDITS_KEPT:])).delete()


def _store(draft: Version, content: dict[str, Any]) -> None:
    draft.content, draft.scheme = content, Version(content=content).scheme
    draft.save(update_fields=["content"])


def _taxonomy_named(name: str) -> tuple[Taxonomy, bool]:
    """A second "Breakdown" would look like the built-in one, but have none of its rules."""
    if twin := Taxonomy.objects.filter(name__iexact=check_name(name, "taxonomy")).exclude(name=name).first():
        raise Refusal(f"{name!r} differs from the taxonomy {twin.name!r} only in case. Use that name, or another.")
    return Taxonomy.objects.get_or_create(name=name)


def _create(taxonomy: Taxonomy, scheme: Scheme, parent: Version | None, note: str = "") -> Version:
    _refuse_faults(scheme)
    return Version.objects.create(taxonomy=taxonomy, parent=parent, content=msgspec.to_builtins(scheme), note=note)


def _refuse_faults(scheme: Scheme) -> None:
    for problem in faults(scheme):
        raise Refusal(problem.message)


def _checked_note(note: str) -> str:
    if len(note) > TEXT_LENGTH:
        raise Refusal(f"A note holds up to {TEXT_LENGTH:,} characters.")
    return printable(note).strip()


def _hold_taxonomy(taxonomy_id: int) -> None:
    """Taken before any of its drafts, so that two publishers get different numbers and two clicks share a draft."""
    Taxonomy.objects.select_for_update().filter(pk=taxonomy_id).first()


def _hold(draft: Version, seen: str | None) -> Version:
    present = Version.objects.select_for_update().filter(pk=draft.pk).first()
    if present is None:
        raise Conflict("The draft has been discarded.")
    if not present.is_draft:
        raise Conflict(f"{present} is published, so it never changes. Start a new draft from it.")
    if seen is not None and seen != digest_of(present.scheme):
        raise Conflict("The draft was changed after you opened this page, so nothing was done. Check it and try again.")
    return present
