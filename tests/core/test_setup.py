"""A command on an empty data folder, with no set-up step."""

import os
import re
import subprocess

from django.core.management import call_command

import hatan
from tests.support.site import ROOT


def test_a_new_database_is_made_by_its_migrations(site):
    site.run("user", "add", "ann")
    site.run("migrate", "--check")
    applied = [name for (name,) in site.query("SELECT name FROM django_migrations WHERE app = 'jobs' ORDER BY applied")]
    assert applied[:2] == ["0001_initial", "0002_job_names"]
    # Each was run at a time of its own, and not merely recorded.
    assert len(site.query("SELECT DISTINCT applied FROM django_migrations")) > 20


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_commands_that_start_together_on_an_empty_folder_all_work(site):
    commands = [site.command("user", "add", f"user{number}") for number in range(4)]
    started = [subprocess.Popen(command, env=site.env, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in started] == [0] * 4
    assert len(site.json("user", "list")["users"]) == 4
    assert site.run("taxonomy", "list").stdout.count("integrated") == 1


def test_a_pending_migration_is_applied_by_the_next_command(site):
    site.run("user", "add", "ann")
    site.run("migrate", "sessions", "zero")
    site.run("taxonomy", "list")
    assert site.query("SELECT COUNT(*) FROM django_session") == [(0,)]


def test_the_help_lists_each_of_hatans_commands(site):
    own = {path.stem for path in ROOT.glob("*/management/commands/[a-z]*.py")} - {"createsuperuser"}
    assert set(re.findall(r"^  (\w+) +\w", site.run("--help").stdout, re.M)) == own
    assert site.run("--version").stdout == f"Hatan {hatan.__version__}\n"


def test_bytes_that_are_no_text_are_refused_without_a_traceback(site):
    refused = site.run("user", "add", os.fsdecode("名前".encode("shift_jis")), check=False)
    assert refused.returncode == 1 and "not UTF-8" in refused.stderr and "Traceback" not in refused.stderr
