"""Groups become the categories of a draft taxonomy."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db import transaction

from annotation.models import Round
from core.errors import Refusal
from corpus.display import turn_text
from corpus.models import Turn
from notes.models import Origin
from notes.queries import NoteRow, exchanges, load_board, note_rows
from taxonomy import flows
from taxonomy.actions import changing, next_draft, start_taxonomy
from taxonomy.categories import add_category
from taxonomy.checks import printable
from taxonomy.models import Version
from taxonomy.queries import lead_up
from taxonomy.scheme import Category, Example, ExampleTurn, Scheme

if TYPE_CHECKING:
    from notes.grouping import Summary

EXAMPLES = 3
_CANDIDATES = 12
_TURNS_READ = 100  # before an example, of which most may be tool turns
_EXAMPLE_LENGTH = 1500  # characters that an annotator will read in a manual
_EXAMPLE_BYTES = 500_000  # of all the examples: half of what a version holds
_KANA = re.compile("[\u3041-\u30ff]")
_WORDING = {
    "en": {
        "prompt": "What is wrong with this reply?",
        "others": "Others",
        "others_definition": "None of the categories fits. Say what is wrong in a note.",
        "model_written": "Model-written names or definitions ({models}): {names}.",
    },
    "ja": {
        "prompt": "この発話の問題はどれですか？",
        "others": "その他",
        "others_definition": "どのカテゴリにも当てはまらない。何が問題かをメモに書いてください。",
        "model_written": "モデル（{models}）が書いた名前または定義: {names}",
    },
}


def draft_taxonomy(round: Round, name: str, groups: Sequence[int] | None = None) -> Version:
    """A new taxonomy with a category per group, an Others and a flow. `groups` are all of them unless given."""
    chosen = _Chosen(round, groups)
    language, wording = chosen.language, _WORDING[chosen.language]
    with transaction.atomic():
        draft = start_taxonomy(name, language=language)
        with changing(draft, "Add categories from notes") as scheme:
            scheme.prompt = {language: wording["prompt"]}
            names = {wording["others"].casefold(), wording["others"].casefold().removesuffix("s")}
            # A group that the researcher named Others becomes it, and so goes last.
            summaries = sorted(chosen.summaries, key=lambda it: it.group.name.casefold() in names)
            others = chosen.add_to(scheme, summaries)[-1]
            if summaries[-1].group.name.casefold() not in names:
                add_category(scheme, others := Category(code="", name={language: wording["others"]}))
            others.is_other = others.needs_note = True
            others.definition = others.definition or {language: wording["others_definition"]}
            flows.start_flow(scheme)
    return draft


def add_to_draft(round: Round, version: Version, groups: Sequence[int] | None = None) -> Version:
    """Adds to a draft, or to the draft that follows a published version. A group that it has is not added twice."""
    if version.is_breakdown:
        raise Refusal("breakdown keeps NB, PB and B, so it takes no more categories. Choose another taxonomy.")
    chosen = _Chosen(round, groups)
    with transaction.atomic():
        draft = version if version.is_draft else next_draft(version)
        with changing(draft, "Add categories from notes") as scheme:
            keys = [key for category in scheme.categories for key in category.from_notes]
            present = set(Origin.objects.filter(round=round, key__in=keys).values_list("group", flat=True))
            if not (new := [summary for summary in chosen.summaries if summary.group.id not in present]):
                raise Refusal(f"{draft} already has a category for each of these groups.")
            for category in chosen.add_to(scheme, new):
                if scheme.flow:
                    flows.ask_about(scheme, category.code)
    return draft


class _Chosen:
    """The groups that are to become categories, with their examples. All is read before the draft is locked."""

    def __init__(self, round: Round, ids: Sequence[int] | None) -> None:
        grouping = load_board(round)[1]
        asked = grouping.summaries.values() if ids is None else map(grouping.summary, dict.fromkeys(ids))
        self.round, self.summaries = round, [summary for summary in asked if summary.notes]
        if not self.summaries:
            raise Refusal(
                "Choose at least one group that has notes." if grouping.summaries else "Group the notes first."
            )
        seats = grouping.layout.seats
        notes = {note.id: note for note in note_rows(round, [id for id in grouping.notes if id in seats])}
        is_japanese = sum(bool(_KANA.search(note.text)) for note in notes.values()) > len(notes) / 2
        self.language = "ja" if is_japanese else "en"

        groups_on = Counter(turn for turn, _ in {(_turn_of(note), seats[note.id]) for note in notes.values()})
        self._examples: dict[int, list[list[Turn]]] = {}
        taken: set[tuple[int, int]] = set()
        for summary in self.summaries:
            members = [notes[id] for id in summary.notes if id in notes and _turn_of(notes[id]) not in taken]
            # A turn whose notes went to several groups would be a poor example of any of them.
            members.sort(key=lambda it: (groups_on[_turn_of(it)] > 1, it.id not in grouping.layout.placed))
            candidates = list({_turn_of(note): note for note in members}.values())[:_CANDIDATES]
            so_far = exchanges(candidates, _TURNS_READ, with_tools=True)
            shown = [lead_up(turns) for turns in so_far if turns[-1].speaker == Turn.Speaker.SYSTEM]
            shown.sort(key=lambda turns: _length(turns[-2:]) > _EXAMPLE_LENGTH)
            self._examples[summary.group.id] = shown[:EXAMPLES]
            taken.update((turns[-1].dialogue_id, turns[-1].index) for turns in shown[:EXAMPLES])

    def add_to(self, scheme: Scheme, summaries: Sequence["Summary"]) -> list[Category]:
        language = scheme.shown_in(self.language)
        room = _EXAMPLE_BYTES // (len(summaries) * EXAMPLES * 2)
        added, is_markdown = [], self.round.corpus.is_markdown
        for summary in summaries:
            group = summary.group
            origin = Origin.objects.create(round=self.round, group=group.id, notes=summary.notes)
            taken = {scheme.say(it.name, language).casefold() for it in scheme.categories}
            name = f"{summary.title} ({group.id})" if summary.title.casefold() in taken else summary.title
            category = Category(code="", name={language: name}, from_notes=[origin.key])
            category.definition = {language: group.definition} if group.definition else {}
            category.examples = [_example(turns, language, room, is_markdown) for turns in self._examples[group.id]]
            add_category(scheme, category)
            added.append(category)
        if written := [it.group for it in summaries if it.group.name_by or it.group.definition_by]:
            models = sorted({model for it in written for model in (it.name_by, it.definition_by) if model})
            names = [summary.title for summary in summaries if summary.group in written]
            mark = _WORDING.get(language, _WORDING["en"])["model_written"]
            credit = [scheme.credit.get(language, ""), mark.format(models=", ".join(models), names=", ".join(names))]
            scheme.credit[language] = " ".join(filter(None, credit))
        return added


def _turn_of(note: NoteRow) -> tuple[int, int]:
    return note.dialogue_id, note.turn


def _length(turns: Sequence[Turn]) -> int:
    return sum(len(turn_text(turn)) for turn in turns)


def _example(turns: list[Turn], language: str, room: int, is_markdown: bool) -> Example:
    """The notes are not quoted: a published version never changes, so they could not be erased from it."""
    while len(turns) > 2 and _length(turns) > _EXAMPLE_LENGTH:
        turns = turns[1:]
    shown = []
    for turn in turns:
        text = printable(turn_text(turn))
        cut = text.encode()[: min(room, 10_000)].decode(errors="ignore")
        shown.append(ExampleTurn(speaker=turn.speaker, text={language: text if cut == text else f"{cut}…"}))
    return Example(turns=shown, markdown=is_markdown)
