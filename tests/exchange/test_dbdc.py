import json
import os
from fnmatch import fnmatch

import pytest

from annotation.models import Round
from exchange import limits
from exchange.actions.imports import import_path
from jobs.models import Job
from tests.exchange.files import dbdc, exported, turns_of, unzipped, votes_of, zipped

TWO_RELEASES = {"set/first/en/IRIS/d1.log.json": dbdc(), "set/revised/en/IRIS/d1.log.json": dbdc(votes=[("ann", "T")])}


def test_a_zip_becomes_a_corpus_and_a_closed_round(desk):
    files = {
        "set/IRIS/d1.log.json": dbdc(),
        "set/CIC/d2.log.json": dbdc("d2", [("ann", "T"), ("cy", "T"), ("di", "X")]),
        "set/CIC/d2.log.context": "A paragraph.\r\n",
        "set/00README": "Hello",
        "set/CIC/.DS_Store": b"\0\xff",
        "__MACOSX/set/CIC/._d2.log.json": b"\0\xff",
    }
    imported = desk.load("set.zip", zipped(files))

    round = Round.objects.named("c")
    assert list(imported.corpus.dialogues.order_by("id").values_list("source_id", "subset", "context")) == [
        ("d2", "CIC", "A paragraph.\r\n"),
        ("d1", "IRIS", ""),
    ]
    assert (round.state, round.origin, str(round.version)) == ("closed", "imported", "breakdown@1")
    assert (round.corpus, round.dialogue_count, round.item_count, round.annotators) == (imported.corpus, 2, 2, 3)
    assert list(round.tasks.order_by("id").values_list("places", "wanted", "counted")) == [(3, 3, 3), (2, 2, 2)]
    assert votes_of(round)[-2:] == [("d1", 1, "ann", "NB"), ("d1", 1, "bob", "B")]
    assert set(round.posting.participants.values_list("worker__source", flat=True)) == {"import"}
    assert Job.objects.get().params == {"round_id": round.pk}


def test_a_folder_and_a_single_file_bring_their_contexts(desk):
    desk.save("YI/d1.log.context", "Shown first")
    file = desk.save("YI/d1.log.json", dbdc())
    assert import_path(file.parent, "folder").corpus.dialogues.values_list("subset", "context").get() == (
        "YI",
        "Shown first",
    )
    assert import_path(file, "file").corpus.dialogues.get().context == "Shown first"


def test_a_folder_whose_name_is_not_utf8(desk):
    desk.save(os.fsdecode(b"in/\x83\x65/d1.log.json"), dbdc())
    assert import_path(desk.folder / "in", "c").corpus.dialogues.get().subset == "?e"


def test_the_same_dialogue_twice_names_both_folders_and_the_way_out(desk):
    message = desk.refusal("set.zip", zipped(TWO_RELEASES))
    assert "set/first/en/IRIS/d1.log.json and in set/revised/en/IRIS/d1.log.json" in message
    assert "--only 'set/first/*' or --only 'set/revised/*'" in message
    assert votes_of(desk.load("set.zip", zipped(TWO_RELEASES), only="set/revised/*").round) == [("d1", 1, "ann", "PB")]


def test_a_pattern_that_matches_nothing_shows_a_path(desk):
    assert "like set/first/en/IRIS/d1.log.json" in desk.refusal("set.zip", zipped(TWO_RELEASES), only="IRIS")


def test_other_data_beside_dbdc_files_is_passed_over_aloud(desk):
    imported = desk.load("set.zip", zipped({"d1.log.json": dbdc(), "d1.labels.json": {}}))
    assert imported.summary["notes"] == ["Only the DBDC files were read, not 1 other file such as d1.labels.json."]


@pytest.mark.parametrize("placeholder", ["", "unknown"])
def test_a_shared_id_means_anonymous_votes_and_comes_back_out(desk, placeholder):
    source = dbdc(votes=[(placeholder, "O"), (placeholder, "O"), (placeholder, "X")])
    round = desk.load("d1.log.json", source).round
    assert votes_of(round) == [("d1", 1, None, "NB"), ("d1", 1, None, "NB"), ("d1", 1, None, "B")]
    assert json.loads(unzipped(exported(round, "dbdc"))["d1.log.json"])["turns"] == source["turns"]


def test_one_annotator_with_two_answers_is_refused(desk):
    message = desk.refusal("d1.log.json", dbdc(votes=[("ann", "O"), ("bob", "O"), ("ann", "X")]))
    assert message == "d1.log.json, $.turns[1]: The annotator 'ann' gives one turn two answers, NB and B. Keep one."


def test_turns_keep_their_numbers_and_an_empty_label_is_no_vote(desk):
    source = dbdc(votes=[("ann", ""), (12, "x")])
    source["turns"][0]["turn-index"], source["turns"][1]["turn-index"] = 10, "4"
    imported = desk.load("d1.log.json", source)
    assert [turn[1:3] for turn in turns_of(imported.corpus)] == [(4, "system"), (10, "user")]
    assert votes_of(imported.round) == [("d1", 4, "12", "B")]


def changed(**fields):
    source = dbdc("bad")
    source["turns"][1] |= fields
    return source


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"dialogue-id": "x",\n,}', ": It is not valid JSON at line 3"),
        ("", " is empty"),
        ("[3]", ", $[0]: It should be an object, not 3."),
        ({"name": "x"}, ", $: It is no dialogue"),
        ({"dialogue-id": "x", "turns": []}, ": The dialogue has no turns"),
        ({"dialogue-id": "x", "turns": "none"}, ", $.turns: It should be a list"),
        (changed(speaker="Q"), ", $.turns[1]: The speaker 'Q' is not known"),
        (changed(speaker="U"), ", $.turns[1]: It has the label 'O', but the turn is the user's"),
        (changed(utterance=["a"]), ", $.turns[1].utterance: It should be text"),
        (changed(utterance="a\0"), ": It holds a NUL character"),
        (changed(utterance="a" * 2_000_001), ", $.turns[1]: The utterance has 2,000,001 characters"),
        (changed(**{"turn-index": 0}), ", $.turns[1]: Its number, 0, is also that of $.turns[0]"),
        (changed(**{"turn-index": 10**30}), ", $.turns[1]: The turn-index"),
        (changed(annotations=[{"annotator-id": "a"}]), ", $.turns[1].annotations[0]: It has no 'breakdown'"),
        (changed(annotations=[{"breakdown": "Q"}]), ", $.turns[1]: Vote 1: 'Q' is not a label of breakdown@1"),
        (changed(annotations=["O"]), ", $.turns[1].annotations[0]: It should be an object"),
        (changed(more=json.loads("[" * 40 + "]" * 40)), ", $.turns[1]: It is nested more than 32 levels"),
        ("[" * 100_000, ": It is nested more than 32 levels"),
        (dbdc("x" * 201), ": The id has 201 characters"),
        (json.dumps(dbdc(reply="猫"), ensure_ascii=False).encode("cp932"), " is not UTF-8 text"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_file_is_named_with_its_cause_and_nothing_is_imported(desk, content, message):
    refusal = desk.refusal("set.zip", zipped({"a/good.log.json": dbdc(), "z/bad.log.json": content}))
    assert refusal.startswith(f"z/bad.log.json{message}")


def test_bad_archives_and_paths(desk):
    whole = zipped({"d1.log.json": dbdc()})
    assert "is not a zip file" in desk.refusal("cut.zip", whole[:-30])
    assert "d1.log.json can't be read" in desk.refusal("bad.zip", whole[:60] + b"\xff" * 20 + whole[80:])
    assert "holds nothing to import" in desk.refusal("notes.zip", zipped({"README": "Hello"}))
    assert "Hatan reads .json" in desk.refusal("labels.pdf", "%PDF")
    assert "not a text encoding" in desk.refusal("d1.log.json", dbdc(), encoding="rot13")
    assert "no published taxonomy 'nope'" in desk.refusal("d1.log.json", dbdc(), taxonomy="nope")
    assert "can't be the name of a corpus" in desk.refusal("d1.log.json", dbdc(), name="../x")


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("UNPACKED_BYTES", "MB of data"),
        ("FILES", "more than 1 files"),
        ("ROWS", "over 1 turns or labels"),
        ("TURNS", "more than 1 turns"),
    ],
)
def test_limits(desk, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    assert message in desk.refusal("set.zip", zipped({"d1.log.json": dbdc(), "d2.log.json": dbdc("d2")}))


@pytest.mark.parametrize(
    ("archive", "only"),
    [
        ("CIC_json_data.zip", "*/CIC00*"),
        ("DBDC3-dev.zip", "*/dbdc3_revised/ja/eval/DCM/*"),
        ("DBDC3-dev.zip", "*/dbdc3/en/dev/IRIS_100/*1*"),
    ],
)
def test_real_files_keep_every_field_directly_and_through_csv_and_jsonl(desk, real_data, archive, only):
    round = import_path(real_data / archive, "real", only=only).round
    sources = {
        name.rpartition("/")[2]: data
        for name, data in unzipped((real_data / archive).read_bytes()).items()
        if fnmatch(name, only) and ".log." in name and "/._" not in name
    }
    for format in ("csv", "jsonl", None):
        again = desk.load(f"again.{format}", exported(round, format), format).round if format else round
        written = unzipped(exported(again, "dbdc"))
        assert written.keys() == sources.keys()
        for name, data in written.items():
            if name.endswith(".context"):
                assert data == sources[name]
            else:
                document = json.loads(data)
                assert document.pop("hatan")["subset"] in ("CIC_json_data", "DCM", "IRIS_100")
                assert document == json.loads(sources[name])
