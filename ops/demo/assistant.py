"""The path from logs to findings, taken on the invented assistant with simulated annotators and a simulated model."""

import random
from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from annotation.models import Round
from corpus.models import Corpus, Turn
from exchange.actions.imports import import_path
from model_annotators.actions.labels import save_labels
from model_annotators.sql import Outcome
from notes.actions.drafts import draft_taxonomy
from notes.actions.groups import Done, change_board, merge_groups, place_notes
from notes.actions.reading import group_notes
from notes.queries import layout_of, note_ids, note_rows
from ops.demo.logs import SOUND, Reply, compose_logs, parts, save_logs
from ops.demo.votes import Vote, finished_round
from taxonomy.actions import publish_version
from taxonomy.models import Version

if TYPE_CHECKING:
    from notes.grouping import Grouping

CORPUS, WHY, ERRORS, TAXONOMY, MODEL = "tabi-logs", "tabi-why", "tabi-errors", "tabi", "simulated-judge"
SAMPLE = 200
_PANEL = ["team"] * 3
# Of NB, PB and B. The model is the more lenient, so its own rates are too low and the correction has work to do.
_PEOPLES_ODDS = {SOUND: (97, 3, 0), "rambles": (25, 65, 10), "forgets": (5, 45, 50), "": (3, 17, 80)}
_MODELS_ODDS = {SOUND: (99, 1, 0), "rambles": (70, 30, 0), "ignores": (30, 30, 40), "": (5, 10, 85)}
_ACCURACY = 0.88  # of error categories
_TAKEN_FOR = {"invents": "pretends", "pretends": "invents", "ignores": "forgets", "forgets": "ignores"}


def build_assistant_study() -> Corpus:
    corpus, replies = _import_logs()
    why = finished_round(
        WHY, Version.objects.named("breakdown@1"), timedelta(days=3), _PANEL,
        lambda rng, turn, _: _label_and_note(rng, replies[turn]),
        corpus=corpus, selection={"sample": SAMPLE}, notes=Round.Notes.REQUIRED,
    )  # fmt: skip
    version = _grow_taxonomy(why, replies)
    named = {version.scheme.say(it.name): it.code for it in version.scheme.categories}
    codes = {fault: named[it["name"]] for fault, it in parts()["faults"].items()} | {SOUND: named["Others"]}
    errors = finished_round(
        ERRORS,
        version,
        timedelta(days=1),
        _PANEL,
        lambda rng, turn, _: _category(rng, replies[turn], codes),
        source=why,
    )
    _label_as_a_model(why, errors, replies, codes)
    return corpus


def _import_logs() -> tuple[Corpus, dict[int, Reply]]:
    """Also gives what each reply was written to be, by turn id."""
    logs = compose_logs()
    with TemporaryDirectory() as folder:
        save_logs(logs, path := Path(folder, "logs.jsonl"))
        corpus = import_path(path, CORPUS).corpus
    corpus.description = "Model-written logs of two versions of Tabi, an invented assistant, on the same prompts."
    corpus.save(update_fields=["description"])
    written = {(f"{it.record['id']}@{it.record['model']}", at): it.replies[at] for it in logs for at in it.replies}
    turns = Turn.objects.filter(dialogue__corpus=corpus).order_by("dialogue__source_id", "index")
    places = turns.values_list("pk", "dialogue__source_id", "index")
    return corpus, {pk: written[dialogue, at] for pk, dialogue, at in places if (dialogue, at) in written}


def _breakdown_label(rng: random.Random, reply: Reply, odds: dict[str, tuple[int, int, int]]) -> str:
    return rng.choices(["NB", "PB", "B"], odds.get(reply.fault, odds[""]))[0]


def _note(rng: random.Random, reply: Reply) -> str:
    notes = parts()["quibbles"] if reply.fault == SOUND else parts()["faults"][reply.fault]["notes"]
    return f"{Template(rng.choice(notes)).substitute(subject=reply.subject)} (A simulated note.)"


def _label_and_note(rng: random.Random, reply: Reply) -> Vote:
    label = _breakdown_label(rng, reply, _PEOPLES_ODDS)
    return Vote(label, 9, "") if label == "NB" else Vote(label, 25, _note(rng, reply))


def _as_seen(rng: random.Random, reply: Reply) -> Reply:
    return reply if rng.random() < _ACCURACY else reply._replace(fault=_TAKEN_FOR.get(reply.fault, SOUND))


def _category(rng: random.Random, reply: Reply, codes: dict[str, str]) -> Vote:
    fault = _as_seen(rng, reply).fault
    return Vote(codes[fault], 14, _note(rng, reply) if fault == SOUND else "")


def _grow_taxonomy(round: Round, replies: dict[int, Reply]) -> Version:
    """Hatan groups the notes. The groups are then put right as a researcher would, who knows what each note means."""
    group_notes(round)
    turns = Turn.objects.filter(targets__task__round=round).values_list("dialogue", "index", "pk")
    turn_ids = {(dialogue, index): pk for dialogue, index, pk in turns}
    faults = {it.id: replies[turn_ids[it.dialogue_id, it.turn]].fault for it in note_rows(round, note_ids(round))}
    seats = layout_of(round).seats
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    for note, group in seats.items():
        tallies[group][faults[note]] += 1
    found = {group: tally.most_common(1)[0][0] for group, tally in sorted(tallies.items())}

    kept = {}
    for fault, wording in [*parts()["faults"].items(), (SOUND, {"name": "Quibbles", "definition": None})]:
        groups = [group for group in found if found[group] == fault]
        if groups[1:]:
            merge_groups(round, groups, into=groups[0])
        kept[fault] = _name_group(round, groups[0] if groups else None, wording)
    for fault, home in kept.items():
        if strays := [note for note in faults if faults[note] == fault != found[seats[note]]]:
            place_notes(round, strays, home)
    draft = draft_taxonomy(round, TAXONOMY, [group for fault, group in kept.items() if group and fault != SOUND])
    return publish_version(draft, f"Grown from the simulated notes of {round}. The wording is model-written.")


def _name_group(round: Round, id: int | None, wording: dict[str, Any]) -> int | None:
    """With no id, a new group. The wording is marked as model-written."""

    def change(grouping: "Grouping") -> Done:
        group = grouping.layout.group(id) if id else grouping.layout.add_group()
        grouping.layout.describe(group, wording["name"], wording["definition"], by="the demo")
        return Done(f"Named “{group.name}”.", group.id)

    return change_board(round, change).group


def _label_as_a_model(why: Round, errors: Round, replies: dict[int, Reply], codes: dict[str, str]) -> None:
    """In two stages, as a run on the whole corpus does."""
    rng = random.Random(MODEL)
    asked = set(Turn.objects.filter(targets__task__round=errors).values_list("pk", flat=True))
    first, second = {}, {}
    for turn, reply in replies.items():
        label = _breakdown_label(rng, reply, _MODELS_ODDS)
        reason = "The reply does what was asked. (simulated)" if label == "NB" else _note(rng, reply)
        first[turn] = Outcome(turn, label, reason=reason)
        if label != "NB" or turn in asked:
            seen = _as_seen(rng, reply)
            second[turn] = Outcome(turn, codes[seen.fault], reason=_note(rng, seen))
    for round, outcomes in ((why, first), (errors, second)):
        save_labels(round, MODEL, outcomes, model="simulated: no model was called")
