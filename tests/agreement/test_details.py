"""Cells, pairs and files, through the pages, the API and the command."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from statsmodels.stats.inter_rater import cohens_kappa

from agreement.output.charts import heat_map
from agreement.queries.reviews import target_at
from annotation.models import Round
from taxonomy.models import Version
from tests.agreement.rounds import flow_answer, participant, random_votes, reported_round
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json
from tests.support.study import run_jobs

pytestmark = pytest.mark.usefixtures("db")
API = "/api/v1/rounds/round/report/"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def round():
    scheme = Version.objects.named("td").scheme
    votes = {"a": ["R3", "R3", "U1", "R1"], "b": ["C3", "C3", "U1", "C1"], f"={MARKUP}": ["C3", "E1", "U2", "R1"]}
    paths = {
        name: [flow_answer(scheme, code, comment=f"{MARKUP} {code}") for code in row] for name, row in votes.items()
    }
    return reported_round(paths, taxonomy="td", subsets=("雑談ボット",), groups={"a": MARKUP})


def test_a_cell_lists_its_turns_with_context_comments_and_paths(round, reader):
    cell = hatan_json("report", "round", "--cell", "R3", "C3")
    assert cell == api_client("reader").get(f"{API}cell/", {"row": "R3", "column": "C3"}).json()
    assert (cell["pairs"], [(turn["turn"], turn["pairs"]) for turn in cell["turns"]]) == (3, [(2, 2), (4, 1)])
    second = cell["turns"][1]
    assert [line["index"] for line in second["context"]] == [0, 1, 2, 3, 4]
    assert [(it["annotator"], it["comment"][-2:], bool(it["path"])) for it in second["answers"]] == [
        ("a", "R3", True),
        ("b", "C3", True),
    ]
    assert hatan_json("report", "round", "--cell", "R", "C", "--main")["pairs"] == 5
    assert "Line 2 of chat 0" in hatan("report", "round", "--cell", "R3", "C3")
    page = reader.get(f"/admin/rounds/{round.pk}/report/cell/", {"row": "R3", "column": "C3"}).text
    assert (
        "Line 4 of chat 0" in page and "&lt;img" in page and round.version.scheme.questions[0].text["en"][:15] in page
    )


def test_a_pair_has_statsmodels_kappa_and_error(reader):
    round = reported_round(random_votes("NB PB B"))
    pair = hatan_json("report", "round", "--pair", "a", "b")
    assert pair == api_client("reader").get(f"{API}pair/", {"first": "a", "second": "b"}).json()
    votes = random_votes("NB PB B")
    assert pair["table"][0][1] == list(zip(votes["a"], votes["b"], strict=True)).count(("NB", "PB"))
    expected = cohens_kappa(np.array(pair["table"]))
    assert (pair["items"], pair["cohen_kappa"], pair["standard_error"]) == (24, expected.kappa, expected.std_kappa)
    page = f"/admin/rounds/{round.pk}/report/annotators/pair/"
    assert f"{expected.std_kappa:.3f}" in reader.get(page, {"first": "a", "second": "b"}).text
    assert "no annotator named" in reader.get(page, {"first": "a", "second": "z"}).text


def test_a_pair_without_a_kappa_says_why():
    reported_round({"a": ["NB", None], "b": ["NB", None], "c": [None, "B"]})
    assert "one and the same" in hatan_json("report", "round", "--pair", "a", "b")["undefined"]["cohen_kappa"]
    assert "no counted answers" in hatan("report", "round", "--pair", "a", "c")


def test_cells_and_pairs_of_a_round_that_stops_early_hold_only_the_first_votes():
    reported_round(
        {f"w{n}": ["NB" if n else "B", "NB", *["NB" if n < 5 else None] * 2] for n in range(7)}, stop_early=0.9
    )
    cell = hatan_json("report", "round", "--cell", "B", "NB")
    assert (cell["pairs"], len(cell["turns"][0]["answers"])) == (4, 5)
    assert hatan_json("report", "round", "--pair", "w0", "w6")["items"] == 0


def test_every_file_is_well_formed_and_says_that_votes_are_simulated(round, reader, tmp_path):
    Round.objects.update(origin=Round.Origin.SIMULATED)
    hatan("report", "round", "--save", tmp_path / "out")
    files = {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    assert {"confusion.svg", "main-confusion-shares.svg", "questions.svg", "merges.tex", "turns.csv"} <= set(files)
    for name, content in files.items():
        assert b"The votes are simulated." in content, name
        if name.endswith(".svg"):
            assert ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"
    assert "雑談ボット" in files["systems.tex"].decode()
    assert [row[0] for row in csv.reader(io.StringIO(files["annotators.csv"].decode("utf-8-sig")))] == [
        "Annotator",
        "a",
        "b",
        f"'={MARKUP}",
    ]
    assert reader.get(f"/admin/rounds/{round.pk}/report/files/merges.tex").content == files["merges.tex"]
    assert api_client().get(API, {"file": "confusion.svg"}).content == files["confusion.svg"]
    assert "confusion.svg" in api_client().get(API, {"file": "../x"}).json()["detail"]


def pages_of(round):
    pages = ["", "?heat=shares", "categories/", "categories/?level=main", "flow/", "parts/", "labels/", "annotators/"]
    pages += [
        "queue/",
        "queue/?show=divided&pair=R3+C3",
        "cell/?row=R3&column=C3",
        f"labels/{target_at(round, 'd000', 2).pk}/",
    ]
    pages += [f"annotators/{participant(round, 'a').pk}/", "annotators/pair/?first=a&second=b"]
    return [f"/admin/rounds/{round.pk}/report/{page}" for page in pages]


def test_markup_is_shown_as_text_and_readers_get_no_controls(round, reader):
    for page in pages_of(round):
        response = reader.get(page)
        body = response.text.partition('class="hatan"')[2]
        assert response.status_code == 200 and body
        assert MARKUP not in body and 'method="post"' not in body, page


def test_no_page_runs_more_queries_for_a_larger_round(round, researcher):
    large = reported_round(random_votes("R3 C3 U1", annotators="abcdefgh", turns=80), "large", taxonomy="td")

    def queries(page):
        with CaptureQueriesContext(connection) as captured:
            researcher.get(page)
        return len(captured)

    for small_page, large_page in zip(pages_of(round), pages_of(large), strict=True):
        assert queries(large_page) <= queries(small_page) <= 25, large_page


@pytest.mark.parametrize(
    ("page", "status"),
    [
        ("?threshold=nan", 400),
        ("?threshold=abc", 400),
        ("labels/?threshold=2", 400),
        ("labels/?show=x&page=1e9", 200),
        ("queue/?pair=R3+zz", 404),
        ("queue/?pair=R3", 400),
        ("queue/?question=none", 404),
        ("cell/", 404),
        ("cell/?row=R3&column=zz", 404),
        ("files/none.csv", 404),
        (f"labels/{10**30}/", 404),
        (f"annotators/{10**30}/", 404),
        ("annotators/?sort=x&q=%FF", 200),
        ("compare/?before=none", 404),
        ("compare/?before=round", 400),
        ("annotators/pair/?first=a&second=a", 200),
    ],
)
def test_a_bad_address_is_refused_or_ignored(round, researcher, page, status):
    assert researcher.get(f"/admin/rounds/{round.pk}/report/{page}").status_code == status


def test_one_click_puts_a_merge_into_the_next_draft(round, researcher):
    url = f"/admin/rounds/{round.pk}/report/merge/"
    assert researcher.post(url, {"code": ["R3", "C3"]}).status_code == 302
    researcher.post(url, {"code": ["R", "C"], "level": "main"})
    draft = Version.objects.get(number=None).scheme
    assert (len(draft.categories), len(draft.groups)) == (17, 3)
    assert researcher.post(url, {"code": ["zz"]}).status_code == 400


def test_excluding_from_the_page_needs_a_reason_and_shows_in_files(round, researcher):
    base = f"/admin/rounds/{round.pk}/report/"
    url = f"{base}annotators/{participant(round, 'a').pk}/exclusion/"
    assert researcher.post(url, {"reason": " "}).status_code == 400
    researcher.post(url, {"reason": "Never read\0 the manual"})
    assert "Out of date" in researcher.get(base).text
    assert b"out of date" in researcher.get(f"{base}files/agreement.csv").content
    run_jobs()
    assert "Never read the manual" in researcher.get(base).text
    assert b"1 annotator excluded" in researcher.get(f"{base}files/confusion.svg").content
    researcher.post(url, {"reinstate": ""})
    assert hatan_json("report", "round")["excluded"] == []


def test_japanese_stays_text_in_a_figure():
    categories = [{"code": "1", "name": "質問無視\x01"}, {"code": "2", "name": "話題" * 30}]
    drawing = heat_map({"categories": categories, "confusion": [[2, 1], [1, 0]]}, shares=False)
    texts = [it.text.strip() for it in ElementTree.fromstring(str(drawing)).findall(".//{*}text")]
    assert "1 質問無視" in texts and f"2 {'話題' * 7}…" in texts
