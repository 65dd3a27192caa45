"""The life of a draft: started, changed, and then published or discarded."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy

import msgspec
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from core.errors import Refusal
from core.fields import check_name
from corpus.display import turn_text
from corpus.models import Turn
from taxonomy import categories
from taxonomy.answers import split_label
from taxonomy.changes import Lineage
from taxonomy.checks import TEXT_LENGTH, faults, gaps, printable
from taxonomy.models import Taxonomy, Version, digest_of
from taxonomy.queries import TURNS_SHOWN
from taxonomy.scheme import Category, Example, ExampleTurn, Scheme, Source


class Conflict(Refusal):
    """The draft is no longer as its editor saw it."""


class WhichPart(Refusal):
    """A category has been split since, and the caller must say which part is meant."""

    def __init__(self, category: str, captions: dict[str, str]) -> None:
        super().__init__(f"{category} has been split into {' and '.join(captions.values())}. Say which part you mean.")
        self.captions = captions  # by code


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
    scheme = deepcopy(version.scheme)
    if version.is_draft:
        return _create(taxonomy or version.taxonomy, scheme, version.parent)
    for category in scheme.categories:
        category.came_from = [Source(version=str(version), code=category.code)]
    return _create(taxonomy or version.taxonomy, scheme, version)


@transaction.atomic
def next_draft(version: Version) -> Version:
    """The draft that follows the latest version of a version's taxonomy, started if there is none.

    One that followed an older version would undo the later ones when it is published.
    """
    _hold_taxonomy(version.taxonomy_id)
    latest = Version.objects.published().filter(taxonomy=version.taxonomy_id).first() or version
    return Version.objects.following(latest) or start_draft(latest)


def import_file(data: bytes, file_name: str, name: str = "", publish: bool = False, note: str = "") -> Version:
    """A new draft, or with `publish` the next version, of the taxonomy that `name` or else the file names."""
    from taxonomy.files import read_file

    header, scheme = read_file(data, file_name, name)
    if not header.taxonomy:
        raise Refusal(f"{file_name} doesn't say which taxonomy it is. Give a name, or add the line `taxonomy: NAME`.")
    parent = next((it for it in Version.objects.published().defer("content") if str(it) == header.based_on), None)
    with transaction.atomic():
        taxonomy = _taxonomy_named(header.taxonomy)[0]
        draft = _create(taxonomy, scheme, parent, _checked_note(note or header.note))
        return publish_version(draft, "") if publish else draft


@contextmanager
def changing(draft: Version, seen: str | None = None) -> Iterator[Scheme]:
    """Yields the draft's present content, and saves what is done to it. `seen` is the digest that the editor saw."""
    with transaction.atomic():
        scheme = _hold(draft, seen).scheme
        yield scheme
        _refuse_faults(scheme)
        draft.content, draft.scheme = msgspec.to_builtins(scheme), scheme
        draft.save(update_fields=["content"])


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
    version.number = (version.taxonomy.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version.digest, version.published_at = digest_of(version.scheme), timezone.now()
    version.save()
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
    draft = next_draft(version)
    with changing(draft) as scheme:
        heirs = {heir.code for code in codes for heir in heirs_in(draft, scheme, version, code)}
        if len(heirs) > 1:
            categories.merge(scheme, heirs)
    return draft


@transaction.atomic
def merge_groups_into_next_draft(version: Version, group_codes: Sequence[str]) -> Version:
    draft = next_draft(version)
    with changing(draft) as scheme:
        categories.merge_groups(scheme, group_codes)
    return draft


def heirs_in(draft: Version, scheme: Scheme, version: Version, code: str) -> list[Category]:
    """The categories in a draft's content that come from a category of an earlier version."""
    caption, source = version.scheme.caption(version.scheme.category(code)), Source(version=str(version), code=code)
    lineage = Lineage()
    if heirs := [it for it in scheme.categories if source in lineage.trace(draft, it, {source.version})]:
        return heirs
    raise Refusal(f"{caption} of {version} has been removed from the draft that follows {draft.parent}.")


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


@transaction.atomic
def make_example(
    version: Version, turn: Turn, label: str, *, counter: bool = False, parts: Collection[str] = ()
) -> Version:
    """Adds a turn, with the few before it, to what the label's categories have become in the next draft.

    `parts` are codes of the draft, and say which part is meant of a category that has been split.
    """
    if turn.speaker != Turn.Speaker.SYSTEM:
        raise Refusal("Only a turn of the system can be an example.")
    if not label:
        raise Refusal("Choose the label that the turn is an example of.")
    said = Turn.objects.filter(Q(kind=Turn.Kind.MESSAGE) | Q(pk=turn.pk), dialogue=turn.dialogue_id)
    turns = said.filter(index__lte=turn.index).order_by("-index")[:TURNS_SHOWN]
    draft = next_draft(version)
    with changing(draft) as scheme:
        language = scheme.languages[0]
        shown = [ExampleTurn(speaker=it.speaker, text={language: printable(turn_text(it))}) for it in turns][::-1]
        for code in split_label(label):
            heirs = heirs_in(draft, scheme, version, code)
            meant = heirs if len(heirs) == 1 else [it for it in heirs if it.code in parts]
            if not meant:
                split = version.scheme.caption(version.scheme.category(code))
                raise WhichPart(split, {it.code: scheme.caption(it) for it in heirs})
            for category in meant:
                lists = [category.examples, category.counter_examples]
                wanted, opposite = reversed(lists) if counter else lists
                opposite[:] = [example for example in opposite if example.turns != shown]
                if all(example.turns != shown for example in wanted):
                    wanted.append(Example(turns=shown, markdown=turn.dialogue.corpus.is_markdown))
    return draft
