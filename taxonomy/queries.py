"""Versions as the pages, the command and the REST API find and show them."""

from collections.abc import Iterable
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from core.errors import NotFound, Refusal
from corpus.models import Turn
from taxonomy.checks import printable
from taxonomy.models import Version
from taxonomy.scheme import Scheme
from taxonomy.serializers import VersionSummarySerializer

TURNS_SHOWN = 4


def named_version(reference: str) -> Version:
    """As `Version.objects.named`, and `bu@draft` is the newest draft."""
    if not reference.endswith("@draft"):
        return Version.objects.named(reference)
    name = reference.removesuffix("@draft")
    if draft := Version.objects.drafts().filter(taxonomy__name=name).first():
        return draft
    raise NotFound(f"There is no draft of {name!r}. Start one in the admin, or import a file.")


def named_draft(reference: str) -> Version:
    """Where only a draft will do, `bu` means `bu@draft`."""
    return named_version(reference if "@" in reference else f"{reference}@draft")


def version_summary(version: Version) -> dict[str, Any]:
    return dict(VersionSummarySerializer(version).data)


def manual_language(version: Version, language: str | None) -> str:
    """The language asked for, or else the main one."""
    languages = version.scheme.languages
    if language and language not in languages:
        raise Refusal(f"{version} has no text in {language[:50]!r}. Choose from {', '.join(languages)}.")
    return language or languages[0]


def example_turns(scheme: Scheme, turns: Iterable[Turn]) -> list[Turn]:
    """Those that the manual shows as an example or counter-example: the same words, after the same words.

    Going by the words also finds an example that was typed in, or that came from another import of the corpus.
    """
    shown: dict[str, set[str | None]] = {}  # the judged words, and what they follow (None if they stand alone)
    for category in scheme.categories:
        for example in category.examples + category.counter_examples:
            before = {_words(text) for it in example.turns[-2:-1] for text in it.text.values()}
            for text in example.turns[-1].text.values():
                shown.setdefault(_words(text), set()).update(before or [None])
    alike = [turn for turn in turns if _words(turn.text) in shown]
    rows = Turn.objects.filter(dialogue_id__in={turn.dialogue_id for turn in alike}).order_by("dialogue_id", "index")
    follows, last = {}, (0, "")
    for pk, dialogue_id, text in rows.values_list("pk", "dialogue_id", "text").iterator():
        follows[pk], last = last[1] if last[0] == dialogue_id else "", (dialogue_id, text)
    return [turn for turn in alike if shown[_words(turn.text)] & {None, _words(follows[turn.pk])}]


def _words(text: str) -> str:
    return " ".join(printable(text).split())


def version_or_404(version_id: int | str) -> Version:
    if not str(version_id).isdecimal() or len(str(version_id)) > 18:
        raise Http404
    return get_object_or_404(Version.objects.select_related("taxonomy", "parent__taxonomy"), pk=version_id)


def version_choices() -> list[tuple[int, str]]:
    versions = Version.objects.select_related("taxonomy").defer("content").order_by("taxonomy__name", "id")
    return [(it.pk, f"{it} of {it.created_at:%-d %b, %H:%M}" if it.is_draft else str(it)) for it in versions]
