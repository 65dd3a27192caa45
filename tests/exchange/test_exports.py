import io
import json
import threading

import pyarrow.parquet
import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agreement.models import Review
from annotation.actions.exclusions import exclude
from annotation.actions.rounds import close_round
from annotation.models import Round, Target
from core.errors import Refusal
from corpus.models import Turn
from exchange import queries
from exchange.actions.exports import FORMATS, cautions, export_to, stream
from exchange.exports import Export
from tests.exchange.files import (
    HEADER,
    TABLE,
    Desk,
    chat,
    csv_rows,
    dbdc,
    exported,
    json_lines,
    lines,
    transcript,
    turns_of,
    unzipped,
    votes_of,
    zipped,
)  # fmt: skip
from tests.exchange.test_providers import OPENAI
from tests.support.commands import hatan
from tests.support.study import ApiWorker, make_round

READ_BACK = tuple(FORMATS)
DETAILS = ("status", "path", "milliseconds", "comment", "participant__group", "participant__excluded_reason")


def reimported(desk, round, format, name="again", **options):
    return desk.load(f"{name}{FORMATS[format].suffix}", exported(round, format, **options), name)


def with_votes(desk, *turns, **options):
    rows = [f"d,{n},system,Hi,a{a},{label}" for n, labels in enumerate(turns) for a, label in enumerate(labels.split())]
    return desk.load("x.csv", "\n".join([HEADER, *rows]), **options).round


def first_path(scheme):
    """The answer that taking each question's first choice gives."""
    questions, path, choice = {it.id: it for it in scheme.flow.questions}, [], None
    while question := questions.get(choice.question if choice else scheme.flow.start):
        choice = question.choices[0]
        path.append(f"{question.id}:{choice.id}")
    return {"labels": [choice.category], "path": path, "milliseconds": 1200, "comment": "=odd,\nreply"}


@pytest.fixture
def two_stages(db):
    """Turn 2 of each dialogue broke down, and turn 4 did not."""
    first = make_round("first", dialogues=2)
    for name in ("real-id-1", "real-id-2"):
        ApiWorker(first, name).finish(lambda turn: "B" if turn["index"] == 2 else "NB")
    second = make_round("second", taxonomy="bu", source=first, annotators=1)
    ApiWorker(second, "real-id-1").finish(lambda turn: first_path(second.version.scheme))
    return Round.objects.named("second")


def test_csv_has_a_row_per_judgement_and_one_for_each_other_turn(desk):
    rows = csv_rows(exported(desk.load("x.csv", TABLE).round, "csv"))
    assert [list(row.values())[:6] for row in rows] == [list(row.values()) for row in csv_rows(TABLE.encode())]
    assert list(rows[0])[:6] == HEADER.split(",")
    figures = ("target", "voters", "votes_NB", "votes_PB", "votes_B", "majority", "decided_by")
    assert [tuple(rows[n][name] for name in figures) for n in (0, 2, 5)] == [
        ("false", "", "", "", "", "", ""),
        ("true", "2", "1", "1", "0", "NB", "tie"),
        ("true", "2", "0", "0", "2", "B", "votes"),
    ]


@pytest.mark.parametrize(("threshold", "majority", "reason"), [(0.5, "NB", "threshold"), (0, "PB", "votes")])
def test_every_format_has_the_distribution_and_the_majority(desk, threshold, majority, reason):
    round = with_votes(desk, "NB " * 5 + "PB " * 14 + "B " * 11)
    expected = {"distribution": {"NB": 5, "PB": 14, "B": 11}, "majority": majority, "decided_by": reason}
    files = {format: exported(round, format, threshold=threshold) for format in FORMATS}
    assert json_lines(files["jsonl"])[0]["turns"][0].items() >= expected.items()
    assert json.loads(unzipped(files["dbdc"])["d.log.json"])["hatan"]["turns"][0].items() >= expected.items()
    rows = pyarrow.parquet.read_table(io.BytesIO(files["parquet"])).to_pylist()
    assert len(rows) == 30
    assert (
        rows[0].items() >= {"votes_PB": 14, "majority": majority, "decided_by": reason, "threshold": threshold}.items()
    )
    assert csv_rows(files["csv"])[0]["majority"] == majority


def test_a_tie_between_categories_has_no_winner_and_a_settled_label_stands_beside_it(desk):
    round = with_votes(desk, "5 6", taxonomy="bu")
    Review.objects.create(round=round, target=Target.objects.get(), verdict="settled", label="6")
    turn = json_lines(exported(round, "jsonl"))[0]["turns"][0]
    assert (turn["majority"], turn["decided_by"], turn["settled"], len(turn["votes"])) == (None, "tie", "6", 2)
    assert csv_rows(exported(round, "csv"))[0]["settled"] == "6"


@pytest.mark.parametrize("format", READ_BACK)
def test_several_labels_survive_with_named_and_anonymous_votes(desk, format):
    answers = [("a", "5+10"), ("", "5+10"), ("", "5"), ("", "10+16")]
    table = "\n".join([HEADER, *(f"d,0,system,Hi,{who},{label}" for who, label in answers)])
    round = desk.load("x.csv", table, taxonomy="integrated").round
    again = reimported(desk, round, format).round
    assert (again.version, votes_of(again)) == (round.version, votes_of(round))
    rows = csv_rows(exported(round, "csv"))
    assert (len(rows), rows[0]["majority"], rows[0]["voters"]) == (7, "5+10", "4")


def test_one_export_joins_both_stages(two_stages):
    code = first_path(two_stages.version.scheme)["labels"][0]
    turns = json_lines(exported(two_stages, "jsonl"))[0]["turns"]
    assert (turns[2]["majority"], turns[2]["breakdown"]["majority"], len(turns[2]["breakdown"]["votes"])) == (
        code,
        "B",
        2,
    )
    assert (turns[4]["target"], turns[4]["breakdown"]["majority"]) == (False, "NB")
    rows = csv_rows(exported(two_stages, "csv"))
    assert [(row["label"], row["breakdown_votes_B"]) for row in rows[:5]] == [
        ("", ""),
        ("", ""),
        (code, "2"),
        ("", ""),
        ("", "0"),
    ]
    turn = json.loads(unzipped(exported(two_stages, "dbdc"))["d000.log.json"])["turns"][2]
    assert [vote["breakdown"] for vote in turn["annotations"]] == ["X", "X"]
    assert turn["error-annotations"][0]["error-category"] == [code]


@pytest.mark.parametrize("format", READ_BACK)
def test_a_rounds_own_export_adds_nothing_to_it(desk, two_stages, format):
    file, data = f"own{FORMATS[format].suffix}", exported(two_stages, format)
    assert desk.load(file, data, two_stages.corpus.name, round="second").summary["message"].startswith("Nothing is new")


def test_a_later_round_leaves_the_first_rounds_export_as_it_was(desk):
    round = desk.load("x.csv", TABLE).round
    before = {format: exported(round, format) for format in FORMATS}
    ApiWorker(make_round("later", taxonomy="bu", source=round, uses_flow=False)).finish("5")
    assert {format: exported(round, format) for format in FORMATS} == before


@pytest.mark.parametrize("format", READ_BACK)
def test_paths_times_comments_groups_and_subsets_survive(desk, two_stages, format):
    imported = reimported(desk, two_stages, format)
    again = imported.round
    assert (again.version, again.uses_flow) == (two_stages.version, True)
    assert votes_of(again, *DETAILS) == votes_of(two_stages, *DETAILS)
    assert turns_of(imported.corpus) == turns_of(two_stages.corpus)
    assert set(imported.corpus.dialogues.values_list("subset", flat=True)) == {"alpha"}
    if format in ("jsonl", "dbdc"):
        assert (again.source.name, votes_of(again.source)) == ("again breakdown", votes_of(two_stages.source))


@pytest.mark.parametrize("format", FORMATS)
def test_workers_have_the_same_pseudonym_everywhere_and_no_real_id(two_stages, format):
    name = two_stages.posting.participants.get().worker.name
    for round in (two_stages, two_stages.source):
        data = exported(round, format)
        if format == "parquet":
            data = repr(pyarrow.parquet.read_table(io.BytesIO(data)).to_pylist()).encode()
        text = b"".join(unzipped(data).values()) if format == "dbdc" else data
        assert name.encode() in text
        assert b"real-id" not in text


@pytest.mark.parametrize("format", READ_BACK)
def test_surplus_and_excluded_votes_come_on_request_and_keep_their_status(desk, format):
    round = make_round(annotators=3, dialogues=1)
    kept, careless, late = (ApiWorker(round, name) for name in ("kept", "careless", "late"))
    kept.finish("NB")
    careless.finish("B")
    lease = late.take()
    close_round(round)
    late.submit(lease, "B")
    exclude(careless.participant, "Too fast")

    plain = json_lines(exported(round, "jsonl"))[0]["turns"][2]
    assert (len(plain["votes"]), plain["excluded_votes"]) == (1, 1)
    assert cautions(Export.of_round(round)) == [f"{careless.participant} is excluded from round: Too fast"]
    full = json_lines(exported(round, "jsonl", include=["surplus", "excluded"]))[0]["turns"][2]
    assert [vote.get("status") for vote in full["votes"]] == [None, "excluded", "surplus"]
    assert full["distribution"] == plain["distribution"] == {"NB": 1, "PB": 0, "B": 0}

    again = reimported(desk, round, format, include=["surplus", "excluded"]).round
    assert votes_of(again, *DETAILS) == votes_of(round, *DETAILS)
    assert again.tasks.get().counted == 1


@pytest.mark.parametrize("format", READ_BACK)
def test_simulated_votes_stay_marked(desk, format):
    round = desk.load("x.csv", f"{HEADER},origin\nd,0,system,Hi,a,B,simulated\n").round
    assert cautions(Export.of_round(round)) == ["The votes of c are simulated."]
    assert reimported(desk, round, format).round.origin == "simulated"


@pytest.mark.parametrize("format", READ_BACK)
def test_a_corpus_without_a_round_survives_with_its_prompt_and_tools(desk, format):
    source = chat("a") | {"context": "Be brief.", "seed": [1]}
    source["messages"].insert(1, {"role": "tool", "content": "Rain", "name": "weather"})
    corpus = desk.load("x.json", source).corpus
    again = desk.load(f"y{FORMATS[format].suffix}", b"".join(stream(Export(corpus), format)), "again")
    fields = (
        "index",
        "speaker",
        "text",
        "kind",
        "extra",
        "dialogue__context",
        "dialogue__extra",
        "dialogue__subset",
    )
    first, second = (Turn.objects.filter(dialogue__corpus=it).order_by("index") for it in (corpus, again.corpus))
    assert list(second.values_list(*fields)) == list(first.values_list(*fields))
    assert again.round is None


def test_a_files_unlabelled_dialogues_come_back_out(desk):
    round = desk.load("x.zip", zipped({"a.log.json": dbdc("a"), "b.log.json": dbdc("b", [])})).round
    assert (round.dialogue_count, list(unzipped(exported(round, "dbdc")))) == (1, ["a.log.json", "b.log.json"])


def test_ids_are_safe_as_file_names_and_come_back_whole(desk):
    ids = ["../../up", "a/b\\c", "a%2Fb%5Cc", ".hidden", "猫" * 200, "猫" * 199, "C:d"]
    corpus = desk.load("x.jsonl", lines(*map(chat, ids))).corpus
    packed = b"".join(stream(Export(corpus), "dbdc"))
    names = list(unzipped(packed))
    assert len(names) == len(ids)
    assert all(len(name.encode()) < 255 and name[0] != "." and not set(name) & set("/\\:") for name in names)
    assert set(desk.load("y.zip", packed, "again").corpus.dialogues.values_list("source_id", flat=True)) == set(ids)


def test_no_cell_runs_as_a_formula(desk):
    source = dbdc("=id", [("@ann", "O"), ("-bob", "X")], reply="+1;=2")
    source["turns"][1]["annotations"][0]["comment"] = "\t=3"
    round = desk.load("x.log.json", source).round
    row = csv_rows(exported(round, "csv"))[1]
    assert [row[name] for name in ("dialogue", "text", "annotator", "comment")] == ["'=id", "'+1;=2", "'@ann", "'\t=3"]
    assert votes_of(reimported(desk, round, "csv").round, "comment") == votes_of(round, "comment")


AWKWARD = st.text(st.sampled_from("='+-@＝ \t\r\n\",;\\.aN猫\ufeff\u2028\x1b"), max_size=6)


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(texts=st.lists(AWKWARD, min_size=20, max_size=20), name=st.uuids())
def test_any_text_survives_every_format(desk, texts, name):
    messages = [{"role": "user", "content": text} for text in texts]
    name = f"{name}-{Turn.objects.count()}"
    export = Export(desk.load("x.json", {"id": "a", "messages": messages}, name).corpus)
    for format in READ_BACK:
        again = desk.load(f"y{FORMATS[format].suffix}", b"".join(stream(export, format)), f"{name} {format}")
        assert [turn[3] for turn in turns_of(again.corpus)] == texts
    assert pyarrow.parquet.read_table(io.BytesIO(b"".join(stream(export, "parquet"))))["text"].to_pylist() == texts


def test_an_export_is_one_view_while_workers_go_on(transactional_db, monkeypatch):
    monkeypatch.setattr(queries, "BATCH_DIALOGUES", 1)
    round = make_round(dialogues=3)
    ApiWorker(round, "early").finish()
    chunks = stream(Export.of_round(round), "jsonl")
    first = next(chunks)

    def work():
        ApiWorker(round, "meanwhile").finish()
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert [it["turns"][2]["voters"] for it in json_lines(first + b"".join(chunks))] == [1, 1, 1]
    assert round.judgements.count() == 12


def test_a_failed_export_leaves_the_old_file(desk, tmp_path):
    export = Export.of_round(desk.load("x.csv", TABLE).round)
    output = Desk(tmp_path / "out").save("labels.csv", "old")

    def fail(*step):
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        export_to(export, "csv", output, fail)
    assert [(file.name, file.read_text()) for file in output.parent.iterdir()] == [("labels.csv", "old")]
    with pytest.raises(Refusal, match="is a folder"):
        export_to(export, "csv", output.parent)
    with pytest.raises(Refusal, match="There is no folder"):
        export_to(export, "csv", output.parent / "missing" / "labels.csv")


def test_queries_go_by_batches_not_rows(db, django_assert_max_num_queries):
    round = make_round(dialogues=30, annotators=1)
    ApiWorker(round).finish()
    with django_assert_max_num_queries(10):
        assert len(json_lines(exported(round, "jsonl"))) == 30


@pytest.mark.parametrize("format", READ_BACK)
def test_calls_reasoning_instructions_and_looks_survive(desk, format):
    messages = [*OPENAI, {"role": "system", "content": "=Now"}, {"role": "assistant", "content": "<think>a</think>[1]"}]
    messages[2] = messages[2] | {"label": "B"}
    round = desk.load("x.json", {"id": "a", "messages": messages}).round
    again = reimported(desk, round, format)
    assert (transcript(again.corpus), votes_of(again.round)) == (transcript(round.corpus), votes_of(round))
    assert (again.corpus.is_markdown, again.corpus.has_prompts, again.summary["notes"]) == (True, True, [])


@pytest.mark.parametrize("format", READ_BACK)
@pytest.mark.parametrize("taxonomy", ["breakdown", "bu"])
def test_notes_and_settled_labels_survive(desk, format, taxonomy):
    given, settled = ("B", "PB") if taxonomy == "breakdown" else ("5", "6")
    table = f"{HEADER},comment\nd,0,system,Hi,ann,{given},Odd\nd,0,system,Hi,bob,,=Curt\nd,1,system,Ho,,,Who\n"
    round = desk.load("x.csv", table, taxonomy=taxonomy).round
    hatan("review", "settle", "c", "d", 0, "--label", settled, "--note", "See the manual")
    first, second = (
        json_lines(exported(it, "jsonl"))[0]["turns"] for it in (round, reimported(desk, round, format).round)
    )
    assert first[0].pop("discussion")["verdicts"][0]["note"] == "See the manual"
    assert (first[0]["final"], first[0]["final_source"]) == (settled, "settled")
    assert [it["notes"] for it in first] == [
        [{"annotator": "bob", "text": "=Curt"}],
        [{"annotator": None, "text": "Who"}],
    ]
    for turn in (first[0], second[0]):
        del turn["verdict"]
    del second[0]["discussion"]
    assert second == first
