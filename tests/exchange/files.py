"""Small files to import, and plain views of what was stored or exported."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest

from annotation.models import Judgement, Round
from core.errors import Refusal
from corpus.models import Corpus, Dialogue, Turn
from crowd.models import Posting, Worker
from exchange.actions.exports import stream
from exchange.actions.imports import import_path
from exchange.exports import Export

HEADER = "dialogue,turn,speaker,text,annotator,label"
TABLE = f"""{HEADER}
007,0,user,Is it raining?,,
007,1,system,"Yes, take a coat.",ann,NB
007,1,system,"Yes, take a coat.",bob,PB
007,2,user,Which one?,,
007,3,system,猫が好きです,ann,B
007,3,system,猫が好きです,bob,B
"""
TURNS = [
    ("007", 0, "user", "Is it raining?"),
    ("007", 1, "system", "Yes, take a coat."),
    ("007", 2, "user", "Which one?"),
    ("007", 3, "system", "猫が好きです"),
]
VOTES = [("007", 1, "ann", "NB"), ("007", 1, "bob", "PB"), ("007", 3, "ann", "B"), ("007", 3, "bob", "B")]


def dbdc(dialogue_id="d1", votes=(("ann", "O"), ("bob", "X")), reply="Trains are long."):
    annotations = [
        {"annotator-id": who, "breakdown": mark, "comment": "", "ungrammatical-sentence": ""} for who, mark in votes
    ]
    turns = [
        {"turn-index": 0, "speaker": "U", "time": "", "utterance": "Hello", "annotations": []},
        {"turn-index": 1, "speaker": "S", "time": "", "utterance": reply, "annotations": annotations},
    ]
    return {"dialogue-id": dialogue_id, "speaker-id": "", "group-id": "", "turns": turns}


def chat(dialogue_id=None, reply="Fine."):
    messages = [{"role": "user", "content": "How are you?"}, {"role": "assistant", "content": reply}]
    return {"messages": messages} | ({"id": dialogue_id} if dialogue_id else {})


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content, ensure_ascii=False, indent=1)
    return content.encode() if isinstance(content, str) else content


def lines(*values):
    return "".join(f"{json.dumps(value)}\n" for value in values)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return packed.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class Desk:
    """Saves files and imports them."""

    def __init__(self, folder: Path):
        self.folder = folder

    def save(self, file, content):
        path = self.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    def load(self, file, content, name="c", **options):
        return import_path(self.save(file, content), name, **options)

    def refusal(self, file, content, name="c", **options):
        """The message, once it is sure that nothing was stored."""
        before = row_counts()
        with pytest.raises(Refusal) as refused:
            self.load(file, content, name, **options)
        assert row_counts() == before
        return str(refused.value)


def row_counts():
    managers = (
        Corpus.with_hidden,
        Round.with_hidden,
        *(it.objects for it in (Dialogue, Turn, Judgement, Posting, Worker)),
    )
    return [manager.count() for manager in managers]


def turns_of(corpus):
    turns = Turn.objects.filter(dialogue__corpus=corpus).order_by("dialogue_id", "index")
    return list(turns.values_list("dialogue__source_id", "index", "speaker", "text"))


def votes_of(round, *more):
    votes = round.judgements.order_by("target__task__dialogue_id", "target__turn__index", "id")
    place = ("target__task__dialogue__source_id", "target__turn__index")
    return list(votes.values_list(*place, "participant__worker__name", "label", *more))


def exported(round, format, **options):
    return b"".join(stream(Export.of_round(Round.objects.named(round.name), **options), format))


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def json_lines(data):
    return [json.loads(line) for line in data.splitlines()]


def transcript(corpus):
    """By dialogue, each turn as "user: …", "bot: …", "call: name" and so on, with its calls and reasoning."""
    dialogues = {}
    for turn in Turn.objects.filter(dialogue__corpus=corpus).select_related("dialogue").order_by("dialogue", "index"):
        who = turn.kind if turn.kind != "message" else "user" if turn.speaker == "user" else "bot"
        calls = [
            f"<{it['name']} {json.dumps(it['arguments'])}{' = ' + it['result'] if 'result' in it else ''}>"
            for it in turn.calls
        ]
        thought = [f"({turn.reasoning})"] * bool(turn.reasoning)
        dialogues.setdefault(turn.dialogue.source_id, []).append(
            f"{who}: {' '.join(filter(None, [*thought, turn.text, *calls]))}"
        )
    return dialogues


def only(corpus):
    (turns,) = transcript(corpus).values()
    return turns
