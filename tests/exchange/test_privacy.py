"""What releases and readers' exports leave out, and what an erasure removes."""

import io
import json
import re

import pyarrow.parquet
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from agreement.actions.reviews import add_remark
from annotation.actions.exclusions import exclude
from annotation.actions.rounds import close_round
from annotation.models import Target
from core.errors import Refusal
from corpus.actions import split_corpus
from crowd.actions.workers import erase_worker
from crowd.models import Worker
from exchange import files
from exchange.actions import releases
from exchange.actions.exports import FORMATS
from exchange.actions.imports import preview_path, queue_check, queue_import
from exchange.actions.releases import public_export, queue_release, write_release
from exchange.words import is_personal
from jobs.models import Job
from tests.exchange.files import HEADER, exported, json_lines, unzipped
from tests.support.clients import api_client
from tests.support.commands import hatan_json
from tests.support.study import ApiWorker, make_round, run_jobs

PEOPLE = f"""{HEADER},comment,email,ip,reward
d,0,user,Hi,Hanako Sato,,,sato@example.org,192.0.2.1,1
d,1,system,No,Hanako Sato,B,,sato@example.org,192.0.2.1,1
d,1,system,No,Taro Ito,B,,ito@example.org,192.0.2.2,1
d,1,system,No,Jiro Abe,,Curt,abe@example.org,192.0.2.3,1
"""
SECRETS = re.compile(r"Sato|Ito\b|Abe\b|example\.org|192\.0\.2|our-reviewer")


def text_in(name, data):
    if name.endswith(".parquet"):
        return repr(pyarrow.parquet.read_table(io.BytesIO(data)).to_pylist())
    if name.endswith(".zip"):
        return "".join(text_in(*file) for file in unzipped(data).items())
    return data.decode()


def text_of(folder):
    return "".join(text_in(file.name, file.read_bytes()) for file in folder.rglob("*.*"))


@pytest.fixture
def round(desk):
    round = desk.load("x.csv", PEOPLE).round
    add_remark(round, Target.objects.get(), "Is it rude?", author="our-reviewer")
    return round


def test_only_a_researchers_export_names_people(round, reader):
    names = set()
    for format, kind in FORMATS.items():
        url = f"/api/v1/rounds/c/export/?format={format}"
        own = text_in(kind.suffix, api_client().get(url).getvalue())
        assert all(it in own for it in ("Taro Ito", "ito@example.org", "Curt", "Is it rude?"))
        page = reader.get(reverse("exchange:export", args=[round.pk]), {"format": format})
        for response in (page, api_client("reader").get(url), api_client(read_only=True).get(url)):
            text = text_in(kind.suffix, response.getvalue())
            assert (SECRETS.findall(text), "Curt" in text, "reward" in text) == ([], True, True)
            names |= set(re.findall(r"\ba-\w{10}\b", text))
    assert len(names) == 3
    assert not SECRETS.search(api_client("reader").get("/api/v1/corpora/c/export/").getvalue().decode())


def test_a_release_has_pseudonyms_and_only_the_chosen_fields(round, tmp_path):
    exclude(round.posting.participants.get(worker__name="Taro Ito"), "Guessed")
    plain = hatan_json("release", "c", "--output", tmp_path / "plain")
    assert {"dialogue.reward", "vote.email", "vote.ip"} <= set(plain["fields_left_out"])
    assert api_client().get("/api/v1/rounds/c/release/fields/").json()["fields"] == plain["fields_left_out"]
    text = text_of(tmp_path / "plain")
    assert (SECRETS.findall(text), "reward" in text) == ([], False)
    (vote,) = json_lines((tmp_path / "plain/data/dialogues.jsonl").read_bytes())[0]["turns"][1]["votes"]
    assert vote["annotator"] in (tmp_path / "plain/agreement/annotators.csv").read_text()

    hatan_json("release", "c", "--output", tmp_path / "more", "--field", "dialogue.reward")
    assert json_lines((tmp_path / "more/data/dialogues.jsonl").read_bytes())[0]["extra"] == {"reward": "1"}
    with pytest.raises(Refusal, match="no other field 'email'"):
        queue_release(round, 0.5, "", ["email"])


@pytest.mark.parametrize("name", ["email", "E-Mail", "ip", "client_ip", "meta.userId", "Prolific PID", "評価者名"])
def test_names_of_personal_fields(name):
    assert is_personal(name)
    assert not any(map(is_personal, ("reward", "task_id", "model_name", "description")))


def test_a_round_on_a_batch_gives_out_no_held_out_dialogue(desk, tmp_path):
    rows = "".join(f"chat{n},0,user,Hi,,\nchat{n},1,system,No,ann,B\n" for n in range(6))
    source = desk.load("x.csv", f"{HEADER}\n{rows}").round
    batch = split_corpus(source.corpus, 3)[0]
    round = make_round("why", taxonomy="bu", source=source, batch=batch, uses_flow=False, annotators=1)
    ApiWorker(round).finish("5")
    close_round(round)
    write_release(public_export(round), tmp_path / "release")
    own = set(batch.dialogues.values_list("source_id", flat=True))
    assert {it["id"] for it in json_lines(exported(round, "jsonl"))} == own
    assert set(re.findall(r"chat\d", text_of(tmp_path / "release"))) == own


@pytest.mark.parametrize("step", ["Writing DBDC", "Packing"])
def test_a_release_that_is_being_made_during_an_erasure_is_not_kept(round, step):
    def erase(now, *numbers):
        if now == step:
            erase_worker(Worker.objects.get(name="Jiro Abe"))

    before = set(files._folders(files.RELEASES))
    with pytest.raises(Refusal, match="a worker was erased"):
        releases.make_bundle(public_export(round), "", erase)
    assert set(files._folders(files.RELEASES)) <= before


def test_an_erased_annotator_leaves_the_import_jobs_and_the_uploads(db, researcher, django_capture_on_commit_callbacks):
    table = "dialogue,speaker,text,Hanako Sato,bob\nd,system,No,B,B\n"
    stored = [files.keep_upload(SimpleUploadedFile(name, table.encode())) for name in ("Hanako Sato.csv", "x.csv")]
    queue_import(stored[0], {"name": "c"})
    queue_import(stored[1], {"name": "other", "label_columns": "nobody"})
    check = queue_check(stored[1], {"name": "c"})
    run_jobs()
    with django_capture_on_commit_callbacks(execute=True):
        erase_worker(Worker.objects.get(name="Hanako Sato"))
    assert "Sato" not in json.dumps(list(Job.objects.values()), default=str)
    assert not any(map(default_storage.exists, stored))
    assert "This upload is gone" in researcher.get(reverse("exchange:preview", args=[check.pk])).text
    assert "Created the corpus" in Job.objects.get(function="import", state="done").result["message"]


@pytest.mark.parametrize("annotator", ["column", "option"])
def test_an_annotators_details_on_every_row_are_erased_with_them(desk, annotator):
    table = "\n".join(PEOPLE.splitlines()[:3])
    options = {} if annotator == "column" else {"annotator": "Hanako Sato"}
    round = desk.load(
        "x.csv", table.replace("annotator,", "").replace("Hanako Sato,", "") if options else table, **options
    ).round
    assert b"sato@example.org" in exported(round, "jsonl")
    erase_worker(Worker.objects.get())
    assert not SECRETS.search(exported(round, "jsonl").decode())


def test_a_preview_shows_no_personal_values(desk):
    assert "example.org" not in json.dumps(preview_path(desk.save("x.csv", PEOPLE), "c"))
