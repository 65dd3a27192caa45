"""Logs in rows, under their own names, in any order and in any container."""

import csv
import gzip
import io
import json
import shlex
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from annotation.models import Note
from corpus.models import Turn
from corpus.queries import system_replies
from exchange import limits, shelf
from exchange.actions.imports import import_path
from exchange.formats import json_files
from exchange.formats.rows import named_rows
from tests.exchange.files import chat, lines, only, transcript, votes_of, zipped

INPUTS = Path(__file__).parent / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text())
TALK = ["user: Rain?", "bot: Yes.", "user: Snow?", "bot: No."]
MESSAGES = [{"role": ("user", "assistant")[n % 2], "content": turn.partition(": ")[2]} for n, turn in enumerate(TALK)]
EXCHANGES = [{"question": "Rain?", "answer": "Yes."}, {"question": "Snow?", "answer": "No."}]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_parquet(rows):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


CONTAINERS = {
    "x.jsonl": lambda rows: lines(*rows),
    "x.json": lambda rows: rows,
    "x.jsonl.gz": lambda rows: gzip.compress(lines(*rows).encode()),
    "x.csv": as_csv,
    "x.csv.gz": lambda rows: gzip.compress(as_csv(rows).encode()),
    "x.parquet": as_parquet,
}
SHAPES = {
    "a dialogue": [{"id": "a", "reward": 1, "messages": MESSAGES}],
    "messages as text": [{"id": "a", "reward": 1, "messages": json.dumps(MESSAGES)}],
    "pairs in a list": [{"id": "a", "reward": 1, "conversation": EXCHANGES}],
    "a message a row": [{"session_id": "a", "id": n, "reward": 1} | it for n, it in enumerate(MESSAGES)],
    "an exchange a row": [{"session_id": "a", "reward": 1} | it for it in EXCHANGES],
    "newest first": [
        {"chat_id": "a", "reward": 1, "created_at": f"2026-05-01T10:0{n}Z"} | it for n, it in enumerate(MESSAGES)
    ][::-1],
    "newest exchange first": [
        {"chat_id": "a", "reward": 1, "ts": 1_800_000_000 + n} | it for n, it in enumerate(EXCHANGES)
    ][::-1],
}


def targets(corpus, **options):
    turns = Turn.objects.in_bulk(ids := [pk for _, pk in system_replies(corpus.dialogues.all(), **options)])
    return [turns[pk].text for pk in ids]


@pytest.mark.parametrize("file", EXPECTED)
def test_the_sample_logs(db, file):
    found = targets(import_path(INPUTS / file, "c", map=EXPECTED[file].get("map", [])).corpus)
    wanted = EXPECTED[file]["targets"]
    assert [text[: len(start)] for text, start in zip(found, wanted, strict=True)] == wanted


def test_an_instruction_stays_where_it_was_given(db):
    corpus = import_path(INPUTS / "prompt-in-table.csv", "c").corpus
    assert only(corpus) == [*TALK[:3], "instruction: Be brief now.", TALK[3]]
    assert (corpus.dialogues.get().context, corpus.is_markdown) == ("You are helpful.", True)


def test_tau_bench(db, real_data):
    corpus = import_path(real_data / "tau-bench.zip", "c", map=["messages=traj", "id=task_id+trial"]).corpus
    assert (len(targets(corpus)), len(targets(corpus, tool_calls=True))) == (409, 702)
    fields = {"task_id": 0, "trial": 0, "reward": 0, "info.task.user_id": "mia_li_3668"}
    assert corpus.dialogues.get(source_id="0-0").extra.items() >= fields.items()


@pytest.mark.parametrize("file", CONTAINERS)
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_in_each_container(desk, shape, file):
    corpus = desk.load(file, CONTAINERS[file](SHAPES[shape])).corpus
    assert transcript(corpus) == {"a": TALK}
    assert str(corpus.dialogues.get().extra["reward"]) == "1"


@pytest.mark.parametrize(
    ("times", "rows"),
    [
        ("10:00 10:00 10:01 10:01", "3210"),
        ("10:00 10:00 10:01 10:01", "2301"),
        ("23:58 23:59 00:00 00:01", "0123"),
        ("23:58 23:59 00:00 00:01", "3210"),
        ("2026/5/1_9:59 2026/5/1_10:00 2026/5/2_1:00 2026/5/2_2:00", "2031"),
        ("31.01.2026_9:00 31.01.2026_9:01 01.02.2026_9:00 01.02.2026_9:01", "3210"),
        ("5/1/26_11:59_AM 5/1/26_12:01_PM 5/1/26_1:00_PM 5/1/26_1:01_PM", "3210"),
        ("2026年5月1日_9:00 2026年5月1日_9:01 2026年5月1日_10:00 2026年5月1日_10:01", "3210"),
        ("2026-05-01 2026-05-01 2026-05-01 2026-05-01", "3210"),
        ("2026-05-01 2026-05-01 2026-05-01 2026-05-01", "0123"),
        ("0.9 0.7 0.5 0.2", "0123"),
    ],
)
def test_rows_are_put_in_the_order_of_their_times(desk, times, rows):
    table = [
        {"dialogue": "a", "time": time.replace("_", " ")} | it for time, it in zip(times.split(), MESSAGES, strict=True)
    ]
    assert only(desk.load("x.csv", as_csv([table[int(n)] for n in rows])).corpus) == TALK


def test_times_that_give_no_sure_order_are_refused(desk):
    def table(*times):
        return as_csv([{"dialogue": "a", "time": time} | it for time, it in zip(times, MESSAGES[::-1], strict=True)])

    assert "the day can't be told from the month" in desk.refusal(
        "x.csv", table("1/2/26", "3/1/26", "2/1/26", "1/3/26")
    )
    assert "looks as if it ran backwards" in desk.refusal("x.csv", table("now", "just now", "earlier", "long ago"))


def test_rows_of_many_dialogues_and_files_come_together(desk, monkeypatch):
    monkeypatch.setattr(shelf, "BATCH_RECORDS", 1)
    rows = [{"thread_id": name, "ts": 1_800_000_000 + n} | it for n, it in enumerate(MESSAGES) for name in "ab"]
    files = {"monday.jsonl": lines(*rows[:3]), "tuesday.jsonl": lines(*rows[3:])}
    assert transcript(desk.load("x.zip", zipped(files)).corpus) == {"a": TALK, "b": TALK}


def test_a_table_with_calls_and_results(desk):
    call = json.dumps([{"id": "c", "function": {"name": "sky", "arguments": "{}"}}])
    rows = [
        MESSAGES[0],
        {"role": "assistant", "tool_calls": call},
        {"role": "tool", "content": "x" * 150_000},
        MESSAGES[1] | {"tool_calls": "[]"},
    ]
    assert only(desk.load("x.csv", as_csv([{"dialogue": "a"} | row for row in rows])).corpus) == [
        TALK[0], "call: <sky {}>", f"result: {'x' * 150_000}", TALK[1],
    ]  # fmt: skip


@pytest.mark.parametrize("file", ["x.jsonl", "x.csv"])
@pytest.mark.parametrize("shape", ["a dialogue", "a message a row", "an exchange a row"])
def test_one_prompt_under_two_models(desk, shape, file):
    rows = [row | {"model": model} for model in ("old", "new") for row in SHAPES[shape]]
    imported = desk.load(file, CONTAINERS[file](rows))
    assert transcript(imported.corpus) == {"a@old": TALK, "a@new": TALK}
    field = "id" if shape == "a dialogue" else "session_id"
    assert [it.extra[field] for it in imported.corpus.dialogues.all()] == ["a", "a"]
    assert desk.load(file, CONTAINERS[file](rows[len(rows) // 2 :])).summary["message"].startswith("Nothing is new")


def test_a_second_model_may_come_in_a_later_import(desk):
    desk.load("x.jsonl", lines(chat("q") | {"model": "old"}))
    corpus = desk.load("x.jsonl", lines(chat("q", "Bad.") | {"model": "new"})).corpus
    assert list(corpus.dialogues.order_by("id").values_list("source_id", "extra")) == [
        ("q", {"id": "q"}),
        ("q@new", {"id": "q"}),
    ]
    assert (
        desk.load("x.jsonl", lines(chat("q") | {"model": "old"}, chat("q", "Bad.") | {"model": "new"})).summary[
            "dialogues"
        ]
        == 0
    )


def test_a_change_of_model_midway_is_one_dialogue(desk):
    rows = [{"session": "a", "model": model} | it for model, it in zip(("", "old", "", "new"), MESSAGES, strict=True)]
    corpus = desk.load("x.csv", as_csv(rows)).corpus
    assert (only(corpus), corpus.dialogues.get().subset) == (TALK, "old + new")


def test_the_role_system_goes_by_the_whole_file(desk):
    odd = {"id": "a", "messages": [MESSAGES[0], {"role": "system", "content": "Yes."}]}
    assert transcript(desk.load("x.jsonl", lines(odd, chat("b"))).corpus)["a"] == ["user: Rain?", "instruction: Yes."]
    told = desk.load("x.jsonl", lines(odd, chat("b")), "told", speakers="system=assistant")
    assert transcript(told.corpus)["a"] == TALK[:2]


@pytest.mark.parametrize(
    ("file", "rows"),
    [
        ("x.jsonl", [{"ticket": 7, "log": [{"who": it["role"], "said": it["content"]} for it in MESSAGES]}]),
        ("x.json", [{"info": {"steps": [{"name": "f", "n": 1}]}, "traj": MESSAGES}]),
        ("x.csv", [{"ticket no": 7, "Party": it["role"], "Body": it["content"]} for it in MESSAGES]),
        ("x.jsonl", [{"ticket_no": 7, "party": it["role"], "body": it["content"]} for it in MESSAGES]),
        ("x.csv", [{"case_id": 7, "asked": it["question"], "told": it["answer"]} for it in EXCHANGES]),
        ("x.parquet", [{"n": 7, "steps": MESSAGES}]),
        ("x.csv", [{"n": 7, "steps": json.dumps(MESSAGES)}]),
    ],
)
def test_a_refusal_shows_the_fields_and_a_map_that_works(desk, file, rows):
    content = CONTAINERS[file](rows)
    message, _, flags = desk.refusal(file, content).partition(" Try ")
    assert f"The fields are {next(iter(rows[0]))!r}"[:-1] in message
    assert only(desk.load(file, content, map=shlex.split(flags)[1::2]).corpus) == TALK


@pytest.mark.parametrize(
    ("file", "rows", "options", "message"),
    [
        ("x.csv", [{"id": n} | it for n, it in enumerate(MESSAGES)], {}, "Each row has its own 'id'"),
        ("x.jsonl", [{"ticket": n // 2} | it for n, it in enumerate(MESSAGES)], {}, "(--map id=ticket)"),
        ("x.csv", [EXCHANGES[0] | {"response": "Maybe."}], {}, "Both 'response' and 'answer' could be the reply"),
        ("x.jsonl", [EXCHANGES[0] | {"response": "Maybe."}], {}, "Both 'response' and 'answer' could be the reply"),
        ("x.jsonl", [{"messages": [{"role": "Ava", "content": "Hi"}]}], {}, "(--speakers Ava=assistant)"),
        ("x.jsonl", [chat()], {"map": ["id=no.such"]}, "It has no 'no.such', which was named as the id"),
        ("x.csv", EXCHANGES, {"map": ["id=nope"]}, "There is no column 'nope'"),
        ("x.jsonl", [chat()], {"map": ["colour=red"]}, "NAME is one of id, messages"),
        ("x.jsonl", [chat()], {"speakers": "Ava"}, "is not WORD=user"),
        ("x.csv", [{"chat": 1, "turn": n // 2} | it for n, it in enumerate(MESSAGES)], {}, "(--map order=FIELD)"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_way_out(desk, file, rows, options, message):
    assert message in desk.refusal(file, CONTAINERS[file](rows), **options)


def test_labels_and_comments_on_messages_become_votes_and_notes(desk):
    messages = [
        MESSAGES[0] | {"comment": "Typo"},
        MESSAGES[1] | {"label": "B", "comment": "Wrong", "annotator": "ann"},
        MESSAGES[2],
        MESSAGES[3] | {"annotations": [{"annotator": "ann", "label": "NB"}, {"annotator": "bob", "comment": "Curt"}]},
    ]
    imported = desk.load("x.json", {"id": "a", "messages": messages})
    assert votes_of(imported.round, "comment") == [("a", 1, "ann", "B", "Wrong"), ("a", 3, "ann", "NB", "")]
    assert Note.objects.values_list("participant__worker__name", "text", "target__turn__index").get() == (
        "bob",
        "Curt",
        3,
    )
    assert Turn.objects.get(index=0).extra == {"comment": "Typo"}


def test_another_tools_labels_stay_fields_but_a_slip_among_ours_is_refused(desk):
    def labelled(*labels):
        return {
            "messages": [
                it | {"label": label} for it, label in zip(MESSAGES, ("ask", labels[0], "ask", labels[1]), strict=True)
            ]
        }

    assert "$.messages[3]: The label 'B?' is not one of breakdown@1" in desk.refusal("x.json", labelled("B", "B?"))
    imported = desk.load("x.json", labelled("inform", "inform"))
    assert (imported.round, Turn.objects.get(index=1).extra) == (None, {"label": "inform"})
    assert "kept as other fields" in imported.summary["notes"][0]
    assert desk.load("x.json", labelled("B", "B?"), "plain", map=["label="]).round is None


@pytest.mark.parametrize("file", ["x.jsonl", "x.csv"])
def test_exchanges_with_a_row_for_each_judgement(desk, file):
    rows = [it | {"annotator": who, "label": "B"} for who in ("ann", "bob") for it in EXCHANGES]
    imported = desk.load(file, CONTAINERS[file](rows))
    assert list(transcript(imported.corpus).values()) == [TALK[:2], TALK[2:]]
    assert [vote[1:3] for vote in votes_of(imported.round)] == [(1, "ann"), (1, "bob")] * 2


@pytest.mark.parametrize("file", ["x.jsonl", "x.json"])
@pytest.mark.parametrize("chunk", [50, 4_000_000])
def test_nan_and_half_an_emoji(desk, monkeypatch, file, chunk):
    monkeypatch.setattr(json_files, "_CHUNK", chunk)
    rows = [chat(name, "😀 \ud83d") | {"score": float("nan"), "cost": 1} for name in "abc"]
    corpus = desk.load(file, lines(*rows) if file == "x.jsonl" else json.dumps(rows, indent=1)).corpus
    assert (targets(corpus), corpus.dialogues.first().extra) == (["😀 \ufffd"] * 3, {"cost": 1})


@pytest.mark.parametrize("ending", ["", ",", ",{", "{}]"])
def test_a_list_that_is_cut_short_is_refused(desk, ending):
    assert "It is not valid JSON" in desk.refusal("x.json", json.dumps([chat("a")])[:-1] + ending)


@pytest.mark.parametrize("start", ["[", '{"messages": ['])
@pytest.mark.parametrize("file", ["x.jsonl", "x.json"])
def test_a_line_of_empty_lists_is_refused_before_it_is_decoded(desk, monkeypatch, start, file):
    monkeypatch.setattr(limits, "JSON_VALUES", 1000)
    monkeypatch.setattr(json_files, "_CHUNK", 1000)
    message = desk.refusal("x.zip", zipped({file: start + "[]," * 5000 + "[]]" + "}" * (start != "[")}))
    assert ("It should be an object, not []" if start == "[" else "over 1,000 values") in message


def test_damaged_and_oversized_containers(desk, monkeypatch):
    assert "x.jsonl.gz can't be read" in desk.refusal("x.jsonl.gz", gzip.compress(lines(chat()).encode())[:-12])
    assert "is not a Parquet file" in desk.refusal("x.parquet", "PAR1")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    assert "MB of data" in desk.refusal("x.jsonl.gz", gzip.compress(b"\n" * 100_000))


@pytest.mark.parametrize("file", ["x.jsonl", "x.csv.gz", "x.parquet"])
def test_named_rows(desk, file):
    path = desk.save(file, CONTAINERS[file]([{"Dialogue": "a", "turn": 1, "label": "B"}]))
    assert [row for _, row in named_rows(path)] == [{"dialogue": "a", "turn": "1", "label": "B"}]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("x.json", {"a": MESSAGES, "b": {"messages": MESSAGES}}),
        ("x.json", {"version": 1, "data": [{"id": name, "messages": MESSAGES} for name in "ab"]}),
        ("x.json", "".join(json.dumps({"id": name, "turns": MESSAGES}, indent=1) for name in "ab")),
        ("x.csv", as_csv([{"id": name, "messages": MESSAGES} for name in "ab"])),
        (
            "x.jsonl",
            lines(
                *({"id": name, "history": [["Rain?", "Yes."]], "query": "Snow?", "response": "No."} for name in "ab")
            ),
        ),
        ("x.jsonl", lines(*({"id": name, "messages": MESSAGES[:3], "message": MESSAGES[3]} for name in "ab"))),
        ("x.jsonl", lines(*({"id": name, "prompt": MESSAGES[:3], "completion": MESSAGES[3:]} for name in "ab"))),
        ("x.jsonl", lines(*({"id": name, "prompt": "Rain?", "messages": MESSAGES} for name in "ab"))),
        (
            "x.jsonl",
            lines(
                *(
                    {"session_id": name, "messages": MESSAGES[:3], "response": it}
                    for name in "ab"
                    for it in (None, "No.")
                )
            ),
        ),
    ],
    ids=[
        "by id",
        "wrapped",
        "in a row",
        "Python's text",
        "history",
        "Ollama",
        "TRL",
        "a copy of the prompt",
        "a retry",
    ],
)
def test_more_layouts(desk, file, content):
    assert transcript(desk.load(file, content).corpus) == {"a": TALK, "b": TALK}


@pytest.mark.parametrize("file", ["x.jsonl", "x.csv"])
def test_an_instruction_with_its_input_and_a_prompt_named_system(desk, file):
    row = {"system": "Be brief.", "instruction": "Translate", "input": "猫", "output": "Cat"}
    corpus = desk.load(file, CONTAINERS[file]([row])).corpus
    assert (only(corpus), corpus.dialogues.get().context) == (["user: Translate\n\n猫", "bot: Cat"], "Be brief.")


def test_ids_of_rows(desk):
    def table(*ids):
        return as_csv([{"chat": name} | it for name, it in zip(ids, MESSAGES, strict=True)])

    assert transcript(desk.load("x.csv", table("７", "7", "", "7")).corpus) == {"7": TALK}
    assert "row 3: It has '#REF!' in place of a dialogue id" in desk.refusal("x.csv", table("7", "#REF!", "7", "7"))
    assert only(desk.load("x.csv", as_csv(MESSAGES), "one", map=["id="]).corpus) == TALK
    assert "row 4: It has neither a question" in desk.refusal("x.csv", "chat,question,answer\n1,a,b\n\nTotal")


def test_rows_that_branch_are_refused(desk):
    rows = [
        {"chat": 1, "parent_id": parent} | it
        for parent, it in (("", MESSAGES[0]), ("m", MESSAGES[1]), ("m", MESSAGES[3]))
    ]
    assert "row 4: It has the same 'parent_id' as row 3" in desk.refusal("x.csv", as_csv(rows))
    assert len(only(desk.load("x.csv", as_csv(rows), map=["field=parent_id"]).corpus)) == 3
