"""Made-up dialogues with simulated votes that a detector can learn, and runs for them."""

import json
import random
import zipfile

TOPICS = {
    "en": ["tennis", "gardens", "pianos", "trains", "sushi", "winter", "chess", "horses"],
    "ja": ["テニス", "庭園", "ピアノ", "電車", "寿司", "冬山", "将棋", "競馬"],
}
PHRASES = {
    "en": ("Hello there.", "Do you like {}?", "Yes, I love {}.", "Error {} blorp blorp", "Hmm, maybe."),
    "ja": ("こんにちは。", "{}は好きですか？", "はい、{}が大好きです。", "故障{}ががが", "うーん、まあ。"),
}
VOTES = {"good": "OOOOT", "broken": "TXXXX", "vague": "OTTTX"}


def dialogues(count=12, *, seed=0, language="en", exchanges=4):
    """Each opens with an unlabelled system turn, so its replies are turns 2, 4, …"""
    rng = random.Random(seed)
    hello, question, *replies = PHRASES[language]
    made = []
    for number in range(count):
        turns = [("S", hello, "")]
        for _ in range(exchanges):
            topic, kind = rng.choice(TOPICS[language]), rng.randrange(3)
            reply = replies[kind].format(topic if kind == 0 else rng.randrange(1000))
            turns += [("U", question.format(topic), ""), ("S", reply, list(VOTES.values())[kind])]
        made.append(dialogue(f"d{number:02}", turns))
    return made


def dialogue(name, turns):
    """`turns` are (speaker, text, a mark for each vote)."""
    return {
        "dialogue-id": name,
        "turns": [
            {
                "turn-index": index,
                "speaker": speaker,
                "utterance": text,
                "annotations": [{"annotator-id": f"a{seat}", "breakdown": mark} for seat, mark in enumerate(marks)],
            }
            for index, (speaker, text, marks) in enumerate(turns)
        ],
    }


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def study_zip(path, documents):
    return write_zip(path, {f"{'ab'[n % 2]}/{it['dialogue-id']}.log.json": it for n, it in enumerate(documents)})


def imported(folder, name, documents):
    """A closed round, whose dialogues are from the systems a and b in turn."""
    from exchange.actions.imports import import_path  # conftest.py loads this module before Django is set up

    return import_path(study_zip(folder / f"{name}.zip", documents), name).round


def label(mark="X", probabilities=(0.1, 0.2, 0.7)):
    return {"breakdown": mark} | {f"prob-{it}": value for it, value in zip("OTX", probabilities, strict=True)}


def perfect(turn):
    marks = [vote["breakdown"] for vote in turn["annotations"]]
    return label(max("OTX", key=marks.count), [marks.count(it) / len(marks) for it in "OTX"])


def always_b(turn):
    return label()


def run_files(documents, predict=perfect):
    return {
        f"{it['dialogue-id']}.labels.json": {
            "dialogue-id": it["dialogue-id"],
            "turns": [
                {"turn-index": turn["turn-index"], "labels": [predict(turn)]}
                for turn in it["turns"]
                if turn["annotations"]
            ],
        }
        for it in documents
    }
