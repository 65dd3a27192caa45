import json

import pytest

from corpus.models import Turn
from corpus.queries import system_replies
from tests.exchange.files import chat, lines, turns_of

PLAIN = [("a", 0, "user", "How are you?"), ("a", 1, "system", "Fine.")]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("x.jsonl", lines(chat("a"))),
        ("x.JSONL", "\ufeff\r\n" + lines(chat("a")).replace("\n", "\r\n\r\n")),
        ("x.jsonl", chat("a")),
        ("x.json", [chat("a")]),
        (
            "x.json",
            {
                "ID": " a ",
                "Messages": [{"Role": "USER ", "Content": "How are you?"}, {"role": "Bot", "content": "Fine."}],
            },
        ),
        (
            "x.json",
            [
                {
                    "id": "a",
                    "conversations": [{"from": "human", "value": "How are you?"}, {"from": "gpt", "value": "Fine."}],
                }
            ],
        ),
        ("x.json", chat("a", [{"type": "text", "text": "Fine."}])),
    ],
)
def test_ways_to_save_a_chat(desk, file, content):
    imported = desk.load(file, content)
    assert turns_of(imported.corpus) == PLAIN
    assert imported.round is None


def test_json_lines_saved_as_json(desk):
    assert desk.load("x.json", lines(chat("a"), chat("b"))).summary["dialogues"] == 2


def test_the_prompt_is_context_and_every_other_message_a_turn(desk):
    roles = [
        ("system", "Be brief."),
        ("user", ""),
        ("user", " a\u2028b\r\n"),
        ("assistant", None),
        ("developer", "Be kind."),
    ]
    source = {"id": 7, "model": "m1", "seed": 3, "messages": [{"role": role, "content": text} for role, text in roles]}
    corpus = desk.load("x.jsonl", json.dumps(source, ensure_ascii=False)).corpus
    assert turns_of(corpus) == [
        ("7", 0, "user", ""),
        ("7", 1, "user", " a\u2028b\r\n"),
        ("7", 2, "system", ""),
        ("7", 3, "system", "Be kind."),
    ]
    assert corpus.dialogues.values_list("context", "subset", "extra").get() == (
        "Be brief.",
        "m1",
        {"seed": 3},
    )


def test_parts_are_joined_and_a_picture_leaves_a_mark(desk):
    parts = [
        {"type": "thinking", "thinking": "Hm"},
        "Look:",
        {"type": "image_url", "image_url": {"url": "x"}},
        {"text": "Nice?"},
    ]
    assert turns_of(desk.load("x.json", chat("a", parts)).corpus)[1][3] == "Look:\n[image]\nNice?"


CALL = {"id": "1", "function": {"name": "weather"}}


@pytest.mark.parametrize(
    "between",
    [
        [{"role": "assistant", "content": None, "tool_calls": [CALL]}, {"role": "tool", "content": "Rain"}],
        [{"role": "assistant", "function_call": CALL}, {"role": "function", "content": {"sky": "Rain"}}],
        [{"from": "function_call", "value": "weather()"}, {"from": "observation", "value": "Rain"}],
        [
            {"role": "assistant", "content": [{"type": "tool_use", "name": "weather"}]},
            {"role": "user", "content": [{"type": "tool_result", "content": "Rain"}]},
        ],
    ],
)
def test_tool_calls_are_kept_and_are_never_targets(desk, between):
    source = chat("a", "It rains.")
    source["messages"][1:1] = between
    corpus = desk.load("x.json", source).corpus
    assert [Turn.objects.get(pk=pk).text for _, pk in system_replies(corpus.dialogues.all())] == ["It rains."]
    assert "weather" in str(Turn.objects.get(kind="call").calls)
    assert "Rain" in turns_of(corpus)[2][3]


def test_chats_without_ids_get_lasting_ones(desk):
    assert desk.load("x.jsonl", lines(chat(), chat(), chat(reply="Bad."))).summary["dialogues"] == 3
    again = desk.load("y.jsonl", lines(chat(reply="Bad."), chat(reply="New."), chat()))
    assert (again.summary["dialogues"], again.summary["dialogues_known"]) == (1, 2)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (chat("a"), "The dialogue 'a' is there twice: in x.jsonl, line 1 and in x.jsonl, line 2."),
        ({"messages": [{"content": "Hi"}]}, "x.jsonl, line 2, $.messages[0]: It has no 'role'."),
        ({"messages": [{"role": "user"}]}, "x.jsonl, line 2, $.messages[0]: It has no 'content'."),
        ({"messages": [{"role": "cat", "content": ""}]}, "x.jsonl, line 2, $.messages[0]: The speaker 'cat'"),
        ({"messages": [{"role": "system", "content": "Hi"}]}, "x.jsonl, line 2: The dialogue has no turns."),
        (chat("b", [{"size": 3}]), "x.jsonl, line 2, $.messages[1].content[0]: It has neither"),
        (chat("b") | {"messages": "Hi"}, "x.jsonl, line 2, $.messages: It should be a list"),
    ],
)
def test_a_bad_line_is_named(desk, second, message):
    assert desk.refusal("x.jsonl", lines(chat("a"), second)).startswith(message)
