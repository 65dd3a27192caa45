import hashlib
import json
import os
import subprocess
import sys
from functools import partial

import pytest
from django.urls import reverse

from annotation.actions.exclusions import exclude
from annotation.models import Round
from core.errors import Refusal
from exchange.actions import releases
from exchange.actions.imports import import_path
from exchange.actions.releases import write_release
from exchange.exports import Export
from exchange.signals import release_basis, release_files
from tests.exchange.files import HEADER, TABLE, TURNS, exported, json_lines, turns_of, unzipped
from tests.support.commands import hatan
from tests.support.study import ApiWorker, make_round, run_jobs

LOAD = """import datasets, json, sys
turns = datasets.load_dataset(sys.argv[1], split="train")
judgements = datasets.load_dataset(sys.argv[1], "judgements", split="train")
print(json.dumps([list(turns["dialogue"]), list(turns["breakdown_majority"]), list(judgements["label"])]))"""


@pytest.mark.slow
def test_a_release_is_whole_and_datasets_loads_it(desk, tmp_path):
    second = make_round("why", taxonomy="bu", source=desk.load("x.csv", TABLE).round, uses_flow=False)
    ApiWorker(second, "real-id-1").finish("5")
    ApiWorker(second, "real-id-2").finish("6")
    folder = tmp_path / "release"
    names = write_release(Export.of_round(Round.objects.named("why")), folder, "mit")

    assert {
        "taxonomy/bu-2.yaml",
        "taxonomy/bu-2-manual.en.md",
        "taxonomy/breakdown-1.yaml",
        "agreement/confusion.svg",
    } < set(names)
    sums = dict(reversed(line.split("  ")) for line in (folder / "SHA256SUMS").read_text().splitlines())
    files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert not any(b"real-id" in data for data in files.values())
    assert json.loads(files["agreement/report.json"])["agreement_rate"] == 0
    assert json.loads(files["agreement-breakdown/report.json"])["agreement_rate"] == 0.5
    card = files["README.md"].decode()
    assert "license: mit" in card
    assert "| Agreement rate | 0.500 |" in card

    offline = os.environ | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", LOAD, folder], env=offline))
    assert loaded == [["007"] * 4, [None, "NB", None, "B"], [None, "5", "6", None, "5", "6"]]


def test_the_card_says_what_is_simulated_and_excluded(desk, tmp_path):
    round = desk.load("x.csv", f"{HEADER},origin\nd,0,system,Hi,a,B,simulated\nd,0,system,Hi,b,B,\n").round
    exclude(round.posting.participants.first(), "Guessed")
    write_release(Export.of_round(round), tmp_path / "release")
    card = (tmp_path / "release/README.md").read_text()
    assert "This release holds simulated votes" in card
    assert "excluded from the data and the figures: 1" in card


def test_refusals(desk, tmp_path):
    export = Export.of_round(desk.load("x.csv", TABLE).round)
    with pytest.raises(Refusal, match="not an empty folder"):
        write_release(export, desk.folder)
    with pytest.raises(Refusal, match="no licence id"):
        write_release(export, tmp_path / "release", "mit\nconfigs: []")
    with pytest.raises(Refusal, match="Close it first"):
        write_release(Export.of_round(make_round()), tmp_path / "release")


def test_figures_and_data_never_disagree(desk, tmp_path, monkeypatch):
    round = desk.load("x.csv", TABLE).round
    compute = releases.fresh_report

    def overtaken(*arguments, **options):
        report = compute(*arguments, **options)
        exclude(round.posting.participants.first(), "Guessed")
        return report

    monkeypatch.setattr(releases, "fresh_report", overtaken)
    with pytest.raises(Refusal, match="votes changed"):
        write_release(Export.of_round(round), tmp_path / "release")
    assert [it.name for it in tmp_path.iterdir()] == ["desk"]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("CC BY 4.0", "cc-by-4.0"),
        ("CC-BY-SA 4.0", "cc-by-sa-4.0"),
        ("Creative Commons Attribution-NonCommercial 4.0 International", "cc-by-nc-4.0"),
        ("Apache License, Version 2.0", "apache-2.0"),
        ("MIT", "mit"),
        ("CC0", "cc0-1.0"),
    ],
)
def test_licences_as_people_write_them(written, name):
    assert releases.license_id(written) == name


def test_a_verdict_makes_a_release_stale_and_the_next_keeps_its_licence(desk, researcher, api):
    round = desk.load("x.csv", TABLE).round
    page, download = (reverse(f"exchange:{name}", args=[round.pk]) for name in ("export", "release"))
    assert "such as CC BY 4.0" in researcher.post(page, {"license": "all rights reserved"}).text
    assert researcher.post(f"{page}?threshold=0.3", {"license": "CC BY 4.0"}).url == f"{page}?threshold=0.3"
    run_jobs()
    assert researcher.get(download).status_code == 200
    hatan("review", "settle", "c", "007", 1, "--label", "B")
    assert researcher.get(download).status_code == 404
    shown = researcher.get(page, {"threshold": "0.3"}).text
    assert ('value="cc-by-4.0"' in shown, shown.count('value="0.3"')) == (True, 2)

    api.post("/api/v1/rounds/c/release/", {})
    run_jobs()
    bundle = researcher.get(download).getvalue()
    assert b"license: cc-by-4.0" in unzipped(bundle)["README.md"]

    again = desk.load("release.zip", bundle, "again").round
    turn = json_lines(exported(again, "jsonl"))[0]["turns"][1]
    assert (turn["final"], turn["final_source"], len(turn["votes"])) == ("B", "settled", 2)
    turns = desk.load("turns.parquet", unzipped(bundle)["data/turns.parquet"], "turns")
    assert (turns_of(turns.corpus), turns.round, turns.summary["notes"]) == (TURNS, None, [])


def test_other_apps_add_files_and_make_a_release_stale(desk, tmp_path, request):
    def add(folder, **signal):
        (folder / "more.txt").write_text("More")
        return {"more.txt": "Something more"}

    def basis(**signal):
        return state

    round, state = desk.load("x.csv", TABLE).round, "first"
    for signal, receiver in ((release_files, add), (release_basis, basis)):
        signal.connect(receiver)
        request.addfinalizer(partial(signal.disconnect, receiver))
    job = releases.queue_release(round, 0.5, "")
    run_jobs()
    job.refresh_from_db()
    assert ("more.txt" in job.result["files"], releases.is_ready(round, job)) == (True, True)
    state = "second"
    assert not releases.is_ready(round, job)


def test_a_round_of_notes_is_released_and_comes_back(desk, tmp_path):
    round = desk.load("x.csv", f"{HEADER},comment\nd,0,system,Hi,ann,,Curt\n").round
    write_release(Export.of_round(round), tmp_path / "release")
    again = import_path(tmp_path / "release", "again").round
    assert (again.notes, again.bare_notes.get().text) == ("only", "Curt")
