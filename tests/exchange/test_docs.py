import json
import re
from pathlib import Path

from tests.exchange.files import exported, json_lines, turns_of

DOCS = Path(__file__).parents[2] / "docs"


def blocks(language, page="formats.md"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_both_example_tables_give_the_example_export(desk):
    long, wide = blocks("csv")
    round = desk.load("long.csv", long, "pilot").round
    assert json_lines(exported(round, "jsonl")) == [json.loads(blocks("json")[0])]
    assert desk.load("wide.csv", wide, "pilot").summary["message"].startswith("Nothing is new")


def test_the_example_chats(desk):
    corpus = desk.load("chats.jsonl", blocks("json", "logs.md")[0]).corpus
    assert [turn[2:] for turn in turns_of(corpus)] == [("user", "Hi"), ("system", "Hello.")] * 4
