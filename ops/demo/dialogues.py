"""Loads the sample dialogues."""

from pathlib import Path
from typing import NamedTuple

import yaml

from corpus.models import Corpus, Dialogue, Turn


class Mark(NamedTuple):
    """The model-labelled answer on one reply."""

    label: str = "NB"
    fault: str = "unclear"  # what a worker would say if the crowd took a sound reply for a breakdown


def load_corpus(name: str) -> tuple[Corpus, dict[int, Mark]]:
    """Makes the corpus of <name>.yaml. Returns it, and the marks by turn id."""
    corpus = Corpus.objects.create(name=name, description="Model-written chats with three invented systems.")
    marks: dict[int, Mark] = {}
    for number, entry in enumerate(yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_bytes()), 1):
        dialogue = Dialogue.objects.create(
            corpus=corpus, source_id=f"{name}-{number:02}", subset=entry["system"], context=entry.get("context", "")
        )
        lines = [(Turn.Speaker.SYSTEM, entry["opening"], Mark())] if "opening" in entry else []
        for exchange in entry["chat"].splitlines():
            asked, reply, *marked = exchange.split(" | ")
            mark = Mark(*marked[0].split()) if marked else Mark()
            lines += [(Turn.Speaker.USER, asked, Mark()), (Turn.Speaker.SYSTEM, reply, mark)]
        turns = Turn.objects.bulk_create(
            Turn(dialogue=dialogue, index=index, speaker=speaker, text=text)
            for index, (speaker, text, _) in enumerate(lines)
        )
        marks |= {turn.pk: mark for turn, (_, _, mark) in zip(turns, lines, strict=True)}
    return corpus, marks
