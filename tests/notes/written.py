"""Invented notes of known kinds, each of which also names its dialogue's topic."""

import random
from typing import NamedTuple

PHRASES = {
    "en": {
        "repeats": ["repeats what it said about {}", "same thing again, {} repeated", "keeps repeating {} again"],
        "ignores": ["ignores the question on {}", "didn't answer the {} question", "no answer to my question: {}"],
        "rude": ["rude about {}, an insult", "insults the user over {}, rude tone", "offensive, rude tone on {}"],
        "false": ["wrong fact about {}", "false claim on {}, wrong", "{}: the fact is false and wrong"],
    },
    "ja": {
        "repeats": ["{}の話を繰り返している", "{}について同じ発話の繰り返し", "同じ{}の話を何度も繰り返す"],
        "ignores": ["{}の質問に答えていない", "{}についての質問を無視している", "質問を無視して{}に答えない"],
        "rude": ["{}の言い方が失礼", "{}について失礼で不快だ", "不快な言い方で{}を否定する"],
        "false": ["{}の情報が事実と異なる", "{}について誤った情報", "{}は事実ではなく誤り"],
    },
}
TOPICS = {
    "en": ["tennis racket", "pasta sauce", "jazz piano", "mountain hiking", "winter holidays", "tax returns"],
    "ja": ["テニス", "料理", "音楽", "登山", "冬休み", "税金"],
}


class Written(NamedTuple):
    text: str
    dialogue: int
    kind: str
    topic: str


def write_notes(count=120, language="en", kinds=None, seed=0):
    """Three notes to a dialogue. The kinds take turns, so that each is spread over the topics."""
    chance, phrases, topics = random.Random(seed), PHRASES[language], TOPICS[language]
    kinds = kinds or list(phrases)
    notes = []
    for number in range(count):
        kind, topic = kinds[number % len(kinds)], topics[number // 3 % len(topics)]
        notes.append(Written(chance.choice(phrases[kind]).format(topic), number // 3, kind, topic))
    return notes
