"""Rounds with the invented notes of written.py."""

from annotation.models import Judgement, Note, Target
from corpus.models import Turn
from notes.actions.reading import group_notes
from notes.queries import load_board, note_ids, note_rows
from tests.notes.written import PHRASES, TOPICS, write_notes
from tests.support.study import ApiWorker, make_corpus, make_round

DIALOGUES = 40


def noted_round(name="noted", count=96, language="en", kinds=None):
    """Its annotators are w0, w1 and w2. The last gives no labels."""
    corpus = make_corpus(f"{name} corpus", DIALOGUES, exchanges=1)
    turns = list(Turn.objects.filter(dialogue__corpus=corpus, index=2).order_by("dialogue_id"))
    for number, turn in enumerate(turns):
        turn.text = f"{TOPICS[language][number % len(TOPICS[language])]} {number}"
    Turn.objects.bulk_update(turns, ["text"])
    round = make_round(name, corpus=corpus, annotators=3)
    for number in range(3):
        ApiWorker(round, f"w{number}")
    add_notes(round, write_notes(count, language, kinds))
    return round


def add_notes(round, written, first_dialogue=0):
    targets = list(Target.objects.filter(task__round=round).order_by("turn_id"))
    participants = list(round.posting.participants.order_by("id"))
    for number, note in enumerate(written):
        row = {
            "round": round,
            "target": targets[first_dialogue + note.dialogue],
            "participant": participants[number % 3],
        }
        if number % 3 == 2:
            Note.objects.create(text=note.text, **row)
        else:
            Judgement.objects.create(comment=note.text, label=["B", "PB"][number % 3], **row)


def grouped_round(**options):
    round = noted_round(**options)
    group_notes(round)
    return round


def grouping_of(round):
    return load_board(round)[1]


def by_kind(round, language="en"):
    """The ids of the notes of each kind."""
    texts = {
        phrase.format(topic): kind
        for kind, phrases in PHRASES[language].items()
        for phrase in phrases
        for topic in TOPICS[language]
    }
    found = {kind: [] for kind in PHRASES[language]}
    for note in note_rows(round, note_ids(round)):
        found[texts[note.text]].append(note.id)
    return found
