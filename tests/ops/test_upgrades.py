"""What earlier releases stored. The files in released/ were made by those releases, and are never made again."""

import json
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.ops.processes import jobs_finish, tables

RELEASED = Path(__file__).parent / "released"
pytestmark = pytest.mark.slow


def named_rows(backup, table):
    with zipfile.ZipFile(backup) as archive:
        columns = json.loads(archive.read("manifest.json"))["columns"][table]
    return [dict(zip(columns, row, strict=True)) for row in tables(backup)[f"tables/{table}.jsonl"]]


@pytest.mark.parametrize("database", ["embedded", "postgres"])
@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_what_a_release_stored_still_opens_whole(request, target, release, database):
    """Each file is that release's backup of its sample study."""
    if database == "postgres":
        target.env["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
    backup = RELEASED / f"{release}.zip"
    target.run("restore", backup)
    target.run("backup", "now.zip")
    for table in ("corpus_turn", "crowd_participant", "annotation_round", "annotation_judgement"):
        for then, now in zip(named_rows(backup, table), named_rows(target.folder / "now.zip", table), strict=True):
            if "is_tool" in then:
                assert then.pop("is_tool") == (now["kind"] != "message")
            if then.get("submission_id") == "":  # it now names a row
                then["submission_id"] = None
            assert then.items() <= now.items()

    assert target.json("report", "bu-3")["fleiss_kappa"] == pytest.approx(0.5117068173919406)
    target.python("from agreement.models import Report; Report.objects.all().delete()")
    assert target.json("report", "bu-3")["fleiss_kappa"] == pytest.approx(0.5117068173919406)


@pytest.mark.parametrize("database", ["embedded", "postgres"])
def test_a_site_with_workers_pay_reviews_and_a_queued_job_goes_on(request, target, database):
    """The embedded site is the release's own data folder. expected.json has what the release printed for it."""
    with zipfile.ZipFile(RELEASED / "0.1.0-site.zip") as archive:
        expected = json.loads(archive.read("expected.json"))
        archive.extract("backup.zip", target.folder)
        if database == "embedded":
            archive.extract("data/hatan.sqlite3", target.folder)
    if database == "postgres":
        target.env["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
        target.run("restore", "backup.zip")

    for name, figures in expected["reports"].items():
        report = target.json("report", name)
        assert {key: report[key] for key in figures} == pytest.approx(figures)
    pay = target.json("crowd", "pay", "paid")
    assert [{key: it[key] for key in ("id", "workers", "total")} for it in pay["batches"]] == expected["batches"]
    assert [account["due"] for account in pay["accounts"]] == ["0.00"]
    target.run("backup", "now.zip")
    for table in ("annotation_judgement", "crowd_payment", "agreement_review"):
        rows = zip(*(named_rows(target.folder / name, table) for name in ("backup.zip", "now.zip")), strict=True)
        for then, now in rows:
            kept = then.keys() & now.keys()
            assert {"id", "label" if table != "crowd_payment" else "amount"} <= kept
            assert {key: then[key] for key in kept} == {key: now[key] for key in kept}

    target.serve()
    jobs_finish(target)
    assert target.json("round", "show", "queued")["uses_flow"] is False
    headers = {"Authorization": f"Bearer {expected['token']}"}
    assert httpx.post(f"{target.url}/api/v1/work/next/", headers=headers, timeout=60).json()["progress"]["done"] == 1
