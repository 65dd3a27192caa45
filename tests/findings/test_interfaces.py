"""Findings as a page, as files, over REST and in a release."""

import csv
import io
import json
import re
from html import unescape
from xml.etree.ElementTree import fromstring

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from agreement.actions.reviews import review_label
from annotation.models import Assignment, Round
from corpus.models import Turn
from findings.queries import basis_of
from tests.agreement.rounds import from_counts, random_votes, voted_round
from tests.annotation.test_corrections import Invitee
from tests.core.test_tables import compiled
from tests.findings.rounds import faults_taxonomy, found, targets
from tests.model_annotators.labelling import store_labels
from tests.support.commands import hatan
from tests.support.study import ApiWorker, make_round

pytestmark = pytest.mark.django_db
MARKUP = "=<b>x</b> & \\y_%"


def tab(round):
    return reverse("findings:round", args=[round.pk])


def study(systems=("old", MARKUP), dialogues=24):
    """A breakdown round, and an error round on it with a settled turn."""
    first = voted_round(random_votes("NB PB B", turns=2 * dialogues), "first", subsets=systems)
    votes = random_votes("U1 U2 R1 C1", annotators="xy", turns=2 * dialogues)
    second = voted_round(votes | {"z": votes["x"]}, "second", taxonomy="td", source=first, corpus=None)
    review_label(second, targets(second)[0], "disputed", ["E1"])
    return first, second


@pytest.mark.parametrize("query", ["", "?by=@before", "?by=@position&where=subset=old", "?by=@all&margin=5"])
def test_every_number_on_the_page_opens_its_turns(reader, query):
    page = reader.get(tab(study()[1]) + query).content.decode()
    assert "<b>x</b>" not in page
    links = sorted({unescape(it) for it in re.findall(r'href="([^"]*/findings/turns/[^"]*)"', page)})
    assert len(links) >= 20
    for link in links[:: len(links) // 6]:
        assert reader.get(link).status_code == 200, link


def test_the_clearest_turns_come_first(api, reader):
    counts = [(0, 0, 1), (5, 0, 5), (1, 0, 9), (10, 0, 0)]
    votes = from_counts(counts)
    votes["a9"][2] = {"label": "B", "comment": "It ignored <me>."}
    round = voted_round(votes)
    address = reverse("findings:api_turns", args=[round.name])
    listed = api.get(address, {"group": "alpha", "code": "B", "limit": 2}).json()
    assert listed["count"] == 3
    assert [(it["dialogue"], it["turn"], it["votes"]) for it in listed["turns"]] == [
        ("d001", 2, {"NB": 1, "B": 9}),
        ("d000", 2, {"B": 1}),
    ]
    assert listed == found(round, "--turns", "alpha", "B", "--limit", 2)
    assert api.get(address, {"group": "alpha", "code": "B", "basis": "final"}).json()["count"] == 2
    assert api.get(address, {"group": "alpha", "code": "NB", "after": "B"}).json()["count"] == 2
    assert api.get(address, {"group": "beta", "code": "B"}).status_code == 404
    page = reader.get(reverse("findings:turns", args=[round.pk]), {"group": "alpha", "code": "B"})
    assert "It ignored &lt;me&gt;." in page.content.decode()


def test_a_team_member_sees_no_votes_on_what_they_still_have_to_label(researcher, reader):
    round = make_round(annotators=2, dialogues=2)
    ApiWorker(round, "a").finish("B")
    own = Invitee(round, "researcher")
    own.submit(held := own.take())
    done = Assignment.objects.filter(pk=held["id"])
    labelled = done.get().task.dialogue.source_id
    (waiting,) = {"d000", "d001"} - {labelled}
    address = reverse("findings:turns", args=[round.pk]) + "?group=alpha&code=B"
    assert waiting in reader.get(address).text
    assert done.get().saw_others_at is None
    shown = researcher.get(address).text
    assert labelled in shown and waiting not in shown
    assert done.get().saw_others_at


def test_the_command_the_api_and_the_page_give_the_same(api, reader):
    round = study()[1]
    printed = found(round, "--by", "@position", "--margin", 5)
    query = {"by": "@position", "margin": 5}
    assert api.get(reverse("findings:api_findings", args=[round.name]), query).json() == printed
    assert json.loads(reader.get(tab(round), query | {"file": "findings.json"}).content) == printed


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"by": "colour"}, "No dialogue has the field"),
        ({"where": "colour"}, "is not a condition"),
        ({"margin": "wide"}, "valid number"),
        ({"margin": "nan"}, "(?i)margin"),
        ({"against": "nothing"}, "no round named"),
        ({"model": "nobody"}, "nobody"),
        ({"by": "a\0b"}, "NUL"),
    ],
)
def test_a_bad_question_gets_its_cause(api, reader, query, cause):
    round = voted_round(random_votes("NB B"))
    for reply in (reader.get(tab(round), query), api.get(reverse("findings:api_findings", args=[round.name]), query)):
        assert reply.status_code in (400, 404)
        assert re.search(cause, reply.content.decode())


def test_a_round_with_nothing_to_show_says_why(reader):
    assert b"as soon as turns are judged" in reader.get(tab(make_round())).content
    assert b"asks only for notes" in reader.get(tab(make_round("notes", notes="only"))).content


def test_the_files_keep_text_as_text_and_carry_the_cautions(tmp_path):
    round = study()[1]
    Round.objects.update(origin="simulated")
    hatan("findings", round.name, "--save", tmp_path / "out")
    files = {path.name: path.read_text("utf-8-sig") for path in (tmp_path / "out").iterdir()}
    assert {"rates.svg", "causes.svg", "differences.svg", "shares.csv", "final-labels.tex", "plan.csv"} <= files.keys()
    assert all("simulated" in content for content in files.values())
    assert MARKUP in "".join(fromstring(files["rates.svg"]).itertext())
    row = next(csv.DictReader(io.StringIO(files["rates.csv"])))
    assert (row["System"], float(row["Rate"])) == (f"'{MARKUP}", found(round)["groups"][0]["rates"]["PB+B"]["rate"])


def test_the_page_to_share_stands_alone_and_holds_no_dialogue(reader):
    reply = reader.get(tab(study()[1]), {"file": "findings.html"})
    page = reply.content.decode()
    assert reply["Content-Disposition"] == 'attachment; filename="second-findings.html"'
    assert page.count("<svg") == 5
    assert not re.search(r"href=|src=|<script|url\(|@import|Line \d of chat|<b>x", page)
    assert reader.get(tab(Round.objects.first()), {"file": "nothing.svg"}).status_code == 404


@pytest.mark.slow
def test_every_table_fits_a_paper(tmp_path):
    first, second = study([f"a_long_name_of_system_{n}" for n in range(6)], dialogues=36)
    store_labels(first, "judge", dict.fromkeys(Turn.objects.values_list("pk", flat=True), "B"))
    hatan("findings", second.name, "--save", tmp_path / "second")
    hatan("findings", first.name, "--model", "judge", "--save", tmp_path / "first")
    tables = {f"{path.parent.name}/{path.stem}": path.read_text() for path in tmp_path.glob("*/*.tex")}
    assert {"first/correction", "second/rates-grid", "second/plan"} <= tables.keys()
    assert compiled(tmp_path, tables) >= len(tables)


def test_one_table_is_printed_by_its_name():
    round = voted_round(random_votes("ok wrong rude+dull"), taxonomy=faults_taxonomy())
    assert hatan("findings", round.name, "--table", "causes").startswith("Causes\n")
    with pytest.raises(CommandError, match="Choose from rates"):
        hatan("findings", round.name, "--table", "kappa")


def test_a_release_holds_the_findings_and_follows_a_settled_label(tmp_path):
    first, second = study()
    hatan("release", second.name, "--output", tmp_path / "release")
    released = json.loads((tmp_path / "release/findings/findings.json").read_text())
    assert (released["groups"], released["plan"]) == (found(second)["groups"], None)
    assert "findings/findings.html" in (tmp_path / "release/README.md").read_text()
    before = basis_of(second)
    review_label(first, targets(first)[0], "accepted")
    assert basis_of(second) != before


def test_the_page_takes_as_many_queries_for_a_large_round(reader):
    counts = []
    for name, dialogues in {"small": 6, "large": 60}.items():
        round = voted_round(random_votes("NB PB B", turns=2 * dialogues), name, subsets="abcdef"[: dialogues // 3])
        with CaptureQueriesContext(connection) as queries:
            assert reader.get(tab(round)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 22
