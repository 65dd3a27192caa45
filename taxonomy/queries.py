"""Versions as the pages, the command and the REST API find and show them."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from core.errors import NotFound, Refusal
from corpus.display import turn_text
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
    follows: dict[int, set[str | None]] = {}
    for _, said in groupby(rows.defer("reasoning", "extra").iterator(), attrgetter("dialogue_id")):
        last = last_message = ""  # an example may leave out the tool turns in between
        for turn in said:
            follows[turn.pk], last = {None, last, last_message}, _words(turn_text(turn))
            last_message = last if turn.kind == Turn.Kind.MESSAGE else last_message
    return [turn for turn in alike if shown[_words(turn.text)] & follows[turn.pk]]


def lead_up(turns: Sequence[Turn]) -> list[Turn]:
    """What an example shows of a dialogue's turns up to the judged one: a few messages, and its last tool turns."""
    *earlier, judged = turns
    messages = [turn for turn in earlier if turn.kind == Turn.Kind.MESSAGE][1 - TURNS_SHOWN :]
    since = messages[-1].index if messages else -1
    tools = [turn for turn in earlier if turn.index > since and turn.kind in (Turn.Kind.CALL, Turn.Kind.RESULT)]
    return [*(messages[-1:] if tools else messages), *tools[1 - TURNS_SHOWN :], judged]


def _words(text: str) -> str:
    return " ".join(printable(text).split())


def version_or_404(version_id: int | str) -> Version:
    if not str(version_id).isdecimal() or len(str(version_id)) > 18:
        raise Http404
    return get_object_or_404(Version.objects.select_related("taxonomy", "parent__taxonomy"), pk=version_id)


def version_choices() -> list[tuple[int, str]]:
    versions = Version.objects.select_related("taxonomy").defer("content").order_by("taxonomy__name", "id")
    return [(it.pk, f"{it} of {it.created_at:%-d %b, %H:%M}" if it.is_draft else str(it)) for it in versions]
