"""The commands of docs/deployment.md, on the demo study with live answers in it."""

import zipfile
from pathlib import Path

import httpx
import pytest

from tests.ops.crowd import Crowd
from tests.ops.processes import tables


@pytest.mark.parametrize("database", ["embedded", "postgres"])
def test_a_restored_site_has_the_same_rows_and_reports_and_goes_on(request, site, target, database):
    if database == "postgres":
        target.env["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
    crowd = Crowd(site, dialogues=300, annotators=3, workers=4)
    site.serve(command="demo")
    crowd.start().makes_progress()
    site.run("backup", "while-running.zip")
    crowd.stop()
    site.stop()
    rounds = [name for (name,) in site.query("SELECT name FROM annotation_round")]
    reports = [site.json("report", name) for name in rounds]
    stored_file = Path(site.env["HATAN_DATA_DIR"]) / "files" / "uploads" / "対話.txt"
    stored_file.parent.mkdir(parents=True, exist_ok=True)
    stored_file.write_text("kept")

    backup = site.folder / "backup.zip"
    site.run("backup", backup)
    assert backup.stat().st_mode & 0o077 == 0
    target.run("restore", backup)
    target.run("backup", "again.zip")
    assert tables(target.folder / "again.zip") == tables(backup)
    assert (Path(target.env["HATAN_DATA_DIR"]) / "files" / "uploads" / "対話.txt").read_text() == "kept"

    target.python("from agreement.models import Report; Report.objects.all().delete()")
    for name, before in zip(rounds, reports, strict=True):
        assert target.json("report", name) | {"computed_at": None} == before | {"computed_at": None}

    target.serve()
    joined = httpx.post(f"{target.url}/api/v1/work/join/", json={"code": crowd.code, "worker": "newcomer"})
    headers = {"Authorization": f"Bearer {joined.json()['token']}"}
    assert httpx.post(f"{target.url}/api/v1/work/next/", headers=headers).json()["state"] in ("work", "done")

    running = tables(site.folder / "while-running.zip")
    assert len(running["tables/annotation_judgement.jsonl"]) > 300


def test_a_restore_never_destroys_a_study(site):
    site.python("")
    site.run("backup", "empty.zip")
    site.add_admin()
    refused = site.run("restore", "empty.zip", check=False)
    assert refused.returncode == 1 and "already holds" in refused.stderr
    assert site.query("SELECT username FROM auth_user") == [("admin",)]


def test_a_damaged_backup_restores_nothing_and_a_whole_one_still_can(site, target):
    site.add_admin()
    site.run("backup", "whole.zip")
    with zipfile.ZipFile(site.folder / "whole.zip") as whole, zipfile.ZipFile(site.folder / "part.zip", "w") as part:
        for name in whole.namelist()[:-1]:
            part.writestr(name, whole.read(name))
    refused = target.run("restore", site.folder / "part.zip", check=False)
    assert "is not a whole Hatan backup" in refused.stderr and "Traceback" not in refused.stderr
    assert target.query("SELECT username FROM auth_user") == []
    target.run("restore", site.folder / "whole.zip")
    assert target.query("SELECT username FROM auth_user") == [("admin",)]


def test_a_backup_makes_no_site_and_replaces_only_its_own(site, target):
    site.add_admin()
    good = site.folder / "good.zip"
    site.run("backup", good)
    site.run("backup", good)
    kept = good.read_bytes()
    for command in (["backup", good], ["report", "pilot"]):
        assert target.env["HATAN_DATA_DIR"] in target.run(*command, check=False).stderr
    assert target.json("round", "list") == {"rounds": []}
    assert list(target.folder.iterdir()) == []

    target.add_admin()
    assert "backup of another site" in target.run("backup", good, check=False).stderr
    (paper := target.folder / "paper.tex").write_text("Results")
    assert "not a Hatan backup" in target.run("backup", paper, check=False).stderr
    assert (good.read_bytes(), paper.read_text()) == (kept, "Results")


def killed_at(site, function, step):
    """Runs a backup or restore that dies when it reports on this table."""
    code = f"""import os, pathlib, ops.backup
ops.backup.{function}(pathlib.Path("b.zip"), lambda step, *_: step == {step!r} and os.kill(os.getpid(), 9))"""
    assert site.run("shell", "--no-imports", "-c", code, check=False).returncode == -9


def test_a_killed_backup_leaves_nothing_and_a_killed_restore_a_site_that_works(site, target):
    site.add_admin()
    before = set(site.folder.iterdir())
    killed_at(site, "back_up", "auth_user")
    assert set(site.folder.iterdir()) == before

    site.run("backup", target.folder / "b.zip")
    target.python("")
    killed_at(target, "restore", "auth_user")
    assert "bu@2" in target.run("taxonomy", "list").stdout
    target.run("restore", "b.zip")
    assert target.query("SELECT username FROM auth_user") == [("admin",)]
