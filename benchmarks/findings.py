"""Findings: computing them, and reading them through each interface.

With DBDC3-dev.zip in HATAN_TEST_DATA, the target is measured on its revised English dev set.
"""

import json
import os
from pathlib import Path

from benchmarks import generated
from benchmarks.harness import STUDY, Bench
from tests.support.site import Site

INSIDE = "import json; from benchmarks.inside.reports import *"
MODEL = "stand-in"


def run(bench: Bench) -> None:
    site, real = bench.new_site(), Path(os.environ.get("HATAN_TEST_DATA", "")).resolve() / "DBDC3-dev.zip"
    if bench.size == 1 and real.exists():
        site.run("import", real, "--only", "*/dbdc3_revised/en/dev/*", "--name", STUDY)
        computing(bench, site, "Findings, from the database (English dev)", at_most=0.5)
    seconds = computing(bench, bench.site, "Findings, from the database", at_most=0.5 * bench.size)
    if bench.size > 1:
        usual = generated.write_dbdc(bench.folder / "usual.zip", generated.USUAL_DIALOGUES, 732)
        site.run("import", usual, "--name", STUDY)
        growth = seconds / computing(bench, site, "Findings, at the usual size")
        bench.record("Findings, against the usual size", "worker", growth, "×", at_most=1.2 * bench.size)
    reading(bench)
    bench.site.python(f"{INSIDE}; label_as_a_model({STUDY!r}, {MODEL!r})")
    computing(bench, bench.site, "Findings with a model's labels", model=MODEL)


def computing(bench: Bench, site: Site, feature: str, at_most: float | None = None, model: str = "") -> float:
    seconds, cpu = json.loads(site.python(f"{INSIDE}; print(time_findings({STUDY!r}, model={model!r}))"))
    bench.record(feature, "worker", seconds, at_most=at_most, note=f"{cpu:.2f} s of CPU")
    return seconds


def reading(bench: Bench) -> None:
    round_id = bench.value(f"first_votes({STUDY!r})[0]", INSIDE)
    turns = "turns/?by=@all&group=All+turns&code=B"
    pages = {
        "Findings": "",
        "Findings by what came before": "?by=@before",
        "Findings as one HTML file": "?file=findings.html",
        "Turns behind a rate": turns,
    }
    for feature, path in pages.items():
        bench.page(feature, f"/admin/rounds/{round_id}/findings/{path}", at_most=0.5 * bench.size)
    bench.rest("Findings", f"rounds/{STUDY}/findings/")
    bench.rest("Turns behind a rate", f"rounds/{STUDY}/findings/{turns}")
    bench.command("Findings", "findings", STUDY, "--json")
