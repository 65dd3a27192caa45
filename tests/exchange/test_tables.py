import csv
import io

import openpyxl
import pytest

from exchange import limits
from exchange.actions.imports import import_path
from taxonomy.models import Version
from tests.exchange.files import HEADER, TABLE, TURNS, VOTES, turns_of, unzipped, votes_of, zipped

ROWS = list(csv.reader(io.StringIO(TABLE)))
WIDE = """Dialogue,Speaker,Utterance,ann,bob,Majority,Topic
007,user,Is it raining?,,,,weather
,bot,"Yes, take a coat.",O,T,O,
,user,Which one?,,,,
,bot,猫が好きです,X,X,X,
"""


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def relabelled(*labels):
    return written([[*row[:5], dict(zip(("NB", "PB", "B"), labels, strict=True)).get(row[5], row[5])] for row in ROWS])


VARIANTS = {
    "clean.csv": TABLE,
    "windows.csv": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "old-mac.csv": TABLE.replace("\n", "\r"),
    "semicolons.csv": "sep=;\n" + written(ROWS, delimiter=";"),
    "tabs.tsv": written(ROWS, delimiter="\t"),
    "tabs.txt": written(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "title.csv": f"Labels, second pass\n\n,,,,,\n{TABLE}",
    "empty-rows.csv": TABLE.replace("\n007,2", "\n\n,,,,,\n007,2") + ",,,,,\n\n",
    "header-again.csv": TABLE.replace("007,2", f"{HEADER}\n007,2"),
    "synonyms.csv": TABLE.replace(HEADER, " Conversation ID ,TURN_INDEX,Role,Message,Rater,Breakdown")
    .replace("system", "Assistant")
    .replace("user", " HUMAN"),
    "japanese.csv": TABLE.replace(HEADER, "対話ID,ターン,話者,発話,評価者,ラベル").replace("system", "システム"),
    "spaced.csv": "".join(", ".join(f'"{cell}"' if "," in cell else cell for cell in row) + "\n" for row in ROWS),
    "by-annotator.csv": written([ROWS[0], *sorted(ROWS[1:], key=lambda row: row[4])]),
    "float-turns.csv": TABLE.replace(",1,", ",1.0,").replace(",3,", ",3.00E+00,"),
    "short-and-long-rows.csv": TABLE.replace("?,,\n", "?\n").replace(",B\n", ",B,,\n"),
    "index-column.csv": written([[number or "", *row] for number, row in enumerate(ROWS)]),
    "merged-cells.csv": TABLE.replace('007,1,system,"Yes, take a coat.",bob', ",,,,bob").replace("007,2", ",2"),
    "letters.csv": relabelled("o", " T ", "Ｘ"),
    "marks.csv": relabelled("○", "△", "×"),
    "look-alikes.csv": relabelled("〇", "▲", "✕"),
    "names.csv": relabelled("not a breakdown", "Possible Breakdown", "b"),
    "wide.csv": WIDE,
    "title-like-a-header.csv": f"Dialogue,labels\n{TABLE}",
    "unknown-label-header.csv": TABLE.replace("label", "verdict"),
    "book.xlsx": workbook(
        Notes=[["Read me"]],
        Labels=[["Second pass"], [], ROWS[0], *([row[0], int(row[1]), *row[2:]] for row in ROWS[1:])],
    ),
}


@pytest.mark.parametrize("file", VARIANTS)
def test_a_table_as_people_save_it_gives_the_same_result(desk, file):
    imported = desk.load(file, VARIANTS[file])
    assert turns_of(imported.corpus) == TURNS
    assert votes_of(imported.round) == VOTES


@pytest.mark.parametrize("encoding", ["cp932", "utf-16"])
def test_another_encoding_must_be_named(desk, encoding):
    assert "cp932" in desk.refusal("x.csv", TABLE.encode(encoding))
    assert turns_of(desk.load("x.csv", TABLE.encode(encoding), encoding=encoding).corpus) == TURNS


@pytest.mark.parametrize("file", ["x.csv", "x.xlsx"])
def test_utterances_are_kept_exactly(desk, file):
    texts = ["  two spaces ", "", "a\nb", "'-) hello", "007", "NA", 'say "hi"; <b>', "1,5"]
    rows = [["dialogue", "speaker", "text"], *(["d", "user", text] for text in texts)]
    imported = desk.load(file, written(rows) if file == "x.csv" else workbook(S=rows))
    assert [turn[3] for turn in turns_of(imported.corpus)] == texts
    assert imported.round is None


def test_a_label_column_alone_is_one_anonymous_vote(desk):
    round = desk.load("x.csv", "id,speaker,text,label,note\n1,user,Hi,,\n1,system,No,B,Rude\n1,system,Yes, ,\n").round
    assert votes_of(round, "comment") == [("1", 1, None, "B", "Rude")]


def test_the_summary_says_how_unknown_columns_were_read(desk):
    imported = desk.load("x.csv", WIDE)
    assert imported.summary["notes"] == [
        "Each of these columns was read as one annotator's labels: ann, bob.",
        "These columns were kept as other fields, not read as labels: Majority, Topic.",
    ]
    assert imported.corpus.dialogues.get().turns.get(index=0).extra == {"Topic": "weather"}


def test_under_numeric_codes_only_named_columns_are_annotators(desk):
    table = "dialogue,speaker,text,length,Label 1,kim\nd,system,Hi,2,5,6\n"
    assert votes_of(desk.load("x.csv", table, taxonomy="bu").round) == [("d", 0, "Label 1", "5")]
    assert votes_of(desk.load("x.csv", table, "named", taxonomy="bu", label_columns=" Kim").round) == [
        ("d", 0, "kim", "6")
    ]
    assert "There is no column 'lee'" in desk.refusal("x.csv", table, label_columns="lee")


def test_categories_are_codes_or_names(desk):
    scheme = Version.objects.named("td").scheme
    first = scheme.categories[0]
    labels = [first.code.lower(), first.name["en"].upper(), first.name["ja"], f"{first.code}: {first.name['en']}"]
    rows = [ROWS[0], *(["d", 0, "system", "Hi", f"a{number}", label] for number, label in enumerate(labels))]
    assert [vote[3] for vote in votes_of(desk.load("x.csv", written(rows), taxonomy="td").round)] == [first.code] * 4


def test_several_labels_come_in_one_cell_or_in_several_rows(desk):
    answers = [("a", "10; 5"), ("b", "10"), ("b", "5.0"), ("c", "5+10")]
    rows = [ROWS[0], *(["d", 0, "system", "Hi", *answer] for answer in answers)]
    round = desk.load("x.csv", written(rows), taxonomy="integrated").round
    assert [vote[2:] for vote in votes_of(round)] == [("a", "5+10"), ("b", "5+10"), ("c", "5+10")]
    assert "one label per answer" in desk.refusal(
        "x.csv", written([ROWS[0], [*rows[1][:5], "1+2"]]), "one", taxonomy="bu"
    )


def test_a_repeated_row_counts_once_and_groups_are_kept(desk):
    table = f"{HEADER},group\nd,0,system,Hi,ann,B,expert\nd,0,system,Hi,ann,X,\nd,0,system,Hi,bob,B,crowd\n"
    imported = desk.load("x.csv", table)
    assert votes_of(imported.round, "participant__group") == [
        ("d", 0, "ann", "B", "expert"),
        ("d", 0, "bob", "B", "crowd"),
    ]
    assert "Left out 1 repeat" in imported.summary["notes"][0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            TABLE + "007,3,system,猫が好きです,ann,NB\n",
            "rows 6 and 8: The annotator 'ann' gives one turn two answers, B and NB",
        ),
        (
            TABLE + "007,3,system,Other,cy,NB\n",
            "row 8: Turn 3 of the dialogue '007' has another speaker or text in row 6",
        ),
        (TABLE.replace("PB", "B?"), "row 4: 'B?' is not a label of breakdown@1, which has NB, PB, B"),
        (WIDE.replace("O,T", "O,maybe") + ",bot,Bye,O,O\n", "row 3: 'maybe' is not a label"),
        (TABLE.replace("one?,,", "one?,ann,B"), "row 5: It has the label 'B', but the turn is the user's"),
        (TABLE.replace("007,2", "007,two"), "row 5: The turn number 'two' is not a whole number"),
        (TABLE.replace("007,2", "007,2.000"), "row 5: The turn number '2.000' is not a whole number"),
        (TABLE.replace("007,2,user", "007,2,"), "row 5: The speaker is missing"),
        (TABLE.replace("007,0", ",0"), "row 2: It has no dialogue id"),
        (TABLE.replace("Which one?", '"Which one?'), "row 5: Its quotation marks don't pair up"),
        (TABLE.replace('"', ""), "row 3: It has more cells than the header"),
        (TABLE.replace("text", "words"), "row 1: There is no text column"),
        (TABLE.replace("annotator", "Label"), "row 1: Two columns are named 'label'"),
        (TABLE.replace("Which", "\0"), "line 5: It holds a NUL character"),
        (
            TABLE.replace("turn,", "n,"),
            "row 4: Several annotators have rows in this dialogue, so the table needs a turn",
        ),
        (
            f"{HEADER},status\nd,0,system,Hi,ann,B,done\n",
            "row 2: The status 'done' is not counted, surplus or excluded",
        ),
        (
            f"{HEADER},flow_path\nd,0,system,Hi,ann,B,a:yes\n",
            "row 2: It has a path, but breakdown@1 has no decision flow",
        ),
        (f"{HEADER},milliseconds\nd,0,system,Hi,ann,B,1e30\n", "row 2: The time '1e30' is not a whole number"),
        (
            f"{HEADER},group\nd,0,system,Hi,ann,B,x\nd,1,system,Ho,ann,B,y\n",
            "row 3: The annotator 'ann' is in two groups",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_row_is_named_with_its_cause(desk, content, message):
    assert desk.refusal("x.csv", content).startswith(f"x.csv, {message}")


def test_a_table_past_a_limit_is_refused_at_the_row_that_passes_it(desk, monkeypatch):
    monkeypatch.setattr(limits, "TURNS", 2)
    assert "row 5: The dialogue '007' has more than 2 turns" in desk.refusal("x.csv", TABLE)
    monkeypatch.setattr(limits, "ROWS", 2)
    assert "row 3: The table has over 2 rows" in desk.refusal("x.csv", TABLE)


def test_a_total_below_numeric_labels_is_no_vote(desk):
    table = "dialogue,speaker,text,label\nd,system,Hi,5\n,,,1\n"
    assert "row 3: The speaker is missing" in desk.refusal("x.csv", table, taxonomy="bu")


def test_a_workbook_with_two_tables_needs_the_sheet_named(desk):
    book = workbook(First=ROWS[:3], Second=ROWS)
    assert "sheets 'First', 'Second'. Name one (--sheet)" in desk.refusal("x.xlsx", book)
    assert votes_of(desk.load("x.xlsx", book, sheet="second").round) == VOTES


def test_a_workbook_names_its_own_rows_and_error_cells(desk):
    assert "x.xlsx, sheet 'S', row 5: The speaker" in desk.refusal(
        "x.xlsx", workbook(S=[[], [], [None, *ROWS[0]], [None, *ROWS[1]], [None, "d", 0, "cat"]])
    )
    imported = desk.load("x.xlsx", workbook(S=[ROWS[0], ["d", 0, "user", "#NAME?"]]))
    assert imported.summary["notes"] == ["x.xlsx has 1 cell with an error like #NAME?, read as empty."]


def test_workbooks_that_would_fill_the_memory_are_refused(desk, monkeypatch):
    parts = unzipped(workbook(S=ROWS))
    sheet = "xl/worksheets/sheet1.xml"
    stray = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    assert "spans more than" in desk.refusal(
        "x.xlsx", zipped(parts | {sheet: parts[sheet].replace(b"</sheetData>", stray)})
    )
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 100_000)
    assert "unpacks to over" in desk.refusal("x.xlsx", zipped(parts | {"xl/more.xml": " " * 100_000}))
    cells = b'<c t="s"><v>0</v></c>' * 20
    shared = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'a' * 10_000}</t></si></sst>",
        sheet: b"<worksheet><row>%s</row></worksheet>" % cells,
    }
    assert "MB of text" in desk.refusal("x.xlsx", zipped(parts | shared))
    assert "not an XLSX workbook" in desk.refusal("x.xlsx", TABLE)
    assert "not an XLSX workbook" in desk.refusal("x.xlsx", zipped({"content.xml": "<a/>"}))


def wide(header, first="O,T", second="X,X", asked=","):
    return f"""dialogue,speaker,text,{header}
007,user,Is it raining?,{asked}
007,system,"Yes, take a coat.",{first}
007,user,Which one?,{asked}
007,system,猫が好きです,{second}
"""


@pytest.mark.parametrize(
    ("table", "names"),
    [
        (wide("Annotator,Annotator 2"), ["Annotator", "Annotator 2"]),
        (wide("Rater,Kim"), ["Rater", "Kim"]),
        (wide("Goldberg,Finaldi,Mode,Resolved", "O,T,O,O", "X,X,X,X", ",,,"), ["Goldberg", "Finaldi"]),
        (wide("ann,bob,goldLabel", "O,T,O", "X,X,X", ",,"), ["ann", "bob"]),
        (wide("ann,bob", asked="-,n/a"), ["ann", "bob"]),
        (wide("ann,bob,cy", "O,T,N/A", "X,X,–", "NA,None,"), ["ann", "bob"]),
    ],
)
def test_which_columns_are_annotators(desk, table, names):
    renamed = dict(zip(("ann", "bob"), names, strict=True))
    assert votes_of(desk.load("x.csv", table).round) == [(*it[:2], renamed[it[2]], it[3]) for it in VOTES]


@pytest.mark.parametrize("header", ["kim,lee", "Annotator,Annotator 2"])
def test_numeric_codes_under_peoples_names(desk, header):
    table = wide(f"{header},tokens", "5,6,3", "1,1,4", "-,-,")
    assert [it[3] for it in votes_of(desk.load("x.csv", table, taxonomy="bu").round)] == ["5", "6", "1", "1"]


def test_labels_of_another_taxonomy_are_pointed_out(desk):
    assert "another taxonomy: kim, lee" in desk.load("x.csv", wide("kim,lee", "5,6", "1,1")).summary["notes"][-1]


def test_the_user_has_the_last_word_on_each_column(desk):
    table = wide("ann,Gold,Guess", "O,T,X", "X,X,X", ",,")
    round = desk.load("x.csv", table, map=["labels=Gold", "field=Guess"]).round
    assert {it[2] for it in votes_of(round)} == {"ann", "Gold"}


def sheet_of(*labels):
    rows = [[*turn[::2], turn[3], ""] for turn in TURNS]
    rows[1][3], rows[3][3] = labels
    return [["dialogue", "speaker", "text", "label"], *rows]


def test_a_sheet_or_a_file_for_each_annotator(desk):
    sheets = {"ann": sheet_of("O", "X"), "bob": sheet_of("T", "X")}
    assert votes_of(desk.load("x.xlsx", workbook(Notes=[["Read me"]], **sheets)).round) == VOTES
    files = {f"{name}.csv": written(rows) for name, rows in sheets.items()}
    assert votes_of(desk.load("x.zip", zipped(files), "files").round) == VOTES
    for name, rows in sheets.items():
        round = desk.load("x.csv", written(rows), "one by one", annotator=name).round
    assert votes_of(round) == VOTES
    assert "Name one (--sheet)" in desk.refusal("x.xlsx", workbook(Final=sheets["ann"], **sheets), "summary")
    slip = workbook(ann=sheets["ann"], bob=sheet_of("T", "?"))
    assert desk.refusal("x.xlsx", slip, "slip").startswith("x.xlsx, sheet 'bob', row 5: '?' is not a label")


NOTES = f"""{HEADER},comment
d,0,user,Hi,,,
d,1,system,No,ann,,Rude
d,1,system,No,bob,,Curt
d,1,system,No,cy,,Off topic
"""


def notes_of(round):
    return list(round.bare_notes.order_by("pk").values_list("participant__worker__name", "text"))


def test_notes_with_no_labels_make_a_round(desk):
    imported = desk.load("x.csv", NOTES)
    assert notes_of(imported.round) == [("ann", "Rude"), ("bob", "Curt"), ("cy", "Off topic")]
    assert (imported.round.notes, imported.round.item_count) == ("only", 1)
    assert imported.summary["message"].endswith("with 3 notes on 1 turn.")
    assert desk.load("x.csv", NOTES).summary["message"].startswith("Nothing is new")


def test_a_note_joins_its_annotators_label_or_other_note(desk):
    round = desk.load("x.csv", f"{NOTES}d,1,system,No,ann,B,\nd,1,system,No,bob,,Short\n").round
    assert (votes_of(round, "comment"), round.notes) == ([("d", 1, "ann", "B", "Rude")], "optional")
    assert notes_of(round) == [("bob", "Curt\nShort"), ("cy", "Off topic")]


def test_real_notes(db, real_data):
    round = import_path(real_data / "haluquest-notes.zip", "c", only="notes.csv").round
    assert round.bare_notes.count() == 1320
