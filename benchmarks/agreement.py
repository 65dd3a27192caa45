"""Reports: computing them, and reading them through each interface.

With DBDC3-dev.zip in HATAN_TEST_DATA, the targets are measured on its revised English dev set. HATAN_PEER_SCRIPT
may name a Python script that computes κ on the same set, to time beside `hatan report`.
"""

import json
import os
import sys
from pathlib import Path

from benchmarks import generated
from benchmarks.harness import STUDY, Bench, measure
from tests.support.site import Site

INSIDE = "import json; from benchmarks.inside.reports import *"
ROUND = "from annotation.models import Round"
ERROR_ROUNDS = {"report-td-1": "td", "report-td-2": "td", "report-integrated": "integrated"}


def run(bench: Bench) -> None:
    if bench.size == 1:
        computing(bench)
    else:
        scaling(bench)
    breakdown_report(bench)
    error_reports(bench)
    many_groups(bench)


def computing(bench: Bench) -> None:
    site, real = bench.new_site(), Path(os.environ.get("HATAN_TEST_DATA", "")).resolve() / "DBDC3-dev.zip"
    source = [real, "--only", "*/dbdc3_revised/en/dev/*"] if real.exists() else [bench.archive]
    data = "English dev" if real.exists() else "generated"
    site.run("import", *source, "--name", STUDY)
    seconds, _ = bench.command(f"Report, none stored ({data})", "report", STUDY, "--json", site=site)
    if (script := os.environ.get("HATAN_PEER_SCRIPT")) and real.exists():
        theirs, _ = measure([sys.executable, script])
        bench.record(
            "Report, as a share of the peer script's time",
            "command",
            seconds / theirs,
            "×",
            at_most=0.5,
            note=f"the script takes {theirs:.2f} s",
        )
    times = timed(site, STUDY)
    bench.record(f"Report with intervals, from the database ({data})", "worker", times["report"], at_most=0.5)
    bench.record(f"Cohen's κ of all pairs ({data})", "worker", times["pairs"], at_most=0.1)


def scaling(bench: Bench) -> None:
    site = bench.new_site()
    site.run(
        "import", generated.write_dbdc(bench.folder / "usual.zip", generated.USUAL_DIALOGUES, 732), "--name", STUDY
    )
    large, usual = timed(bench.site, STUDY), timed(site, STUDY)
    bench.record("Report with intervals, from the database", "worker", large["report"])
    bench.record(
        "Report, against the usual size", "worker", large["report"] / usual["report"], "×", at_most=1.2 * bench.size
    )
    bench.record("Report, peak memory", "worker", large["megabytes"], "MB", at_most=1000)


def timed(site: Site, name: str) -> dict[str, float]:
    return json.loads(site.python(f"{INSIDE}; print(json.dumps(time_report({name!r})))"))


def many_groups(bench: Bench) -> None:
    """Each of a thousand annotators is a group, and each dialogue a system."""
    rows = (
        f"d{n // 100},{n // 10 % 10},system,Turn,a{who},{('NB', 'PB', 'B')[n * n % 7 % 3]},g{who},s{n // 100}\n"
        for n in range(40_000 * bench.size)
        for who in [(n // 100 * 7 + n % 10) % 1000]
    )
    votes, site = bench.folder / "groups.csv", bench.new_site()
    votes.write_text("dialogue,turn,speaker,text,annotator,label,group,subset\n" + "".join(rows))
    site.run("import", votes, "--name", STUDY)
    bench.record("Report with 1,000 groups of annotators", "worker", timed(site, STUDY)["report"], at_most=bench.size)


def breakdown_report(bench: Bench) -> None:
    bench.command("Report, stored", "report", STUDY, "--json")
    round_id, target, annotator, first, second = bench.value(f"*first_votes({STUDY!r})", INSIDE).split()
    pair, cell = f"pair/?first={first}&second={second}", "cell/?row=PB&column=B"
    pages = {
        "Report summary": "",
        "Report at another threshold": "?threshold=0.4",
        "Turns behind a cell": cell,
        "Agreement by turn and system": "parts/",
        "Majority labels": "labels/?show=threshold",
        "Review of one label": f"labels/{target}/",
        "Annotators": "annotators/",
        "One annotator": f"annotators/{annotator}/",
        "Two annotators": f"annotators/{pair}",
        "Heat map as SVG": "files/confusion.svg",
    }
    for feature, path in pages.items():
        bench.page(feature, f"/admin/rounds/{round_id}/report/{path}")
    for feature, path in {
        "Report": "",
        "Report without turns": "?turns=false",
        "Turns behind a cell": cell,
        "Two annotators": pair,
    }.items():
        bench.rest(feature, f"rounds/{STUDY}/report/{path}")
    bench.command("Report's tables and figures", "report", STUDY, "--save", bench.folder / "report")


def error_reports(bench: Bench) -> None:
    site = bench.site
    for seed, (name, taxonomy) in enumerate(ERROR_ROUNDS.items()):
        votes = str(bench.folder / f"{name}.csv")
        site.python(
            f"{INSIDE}; write_error_votes(*{(votes, taxonomy, generated.USUAL_DIALOGUES * bench.size, seed)!r})"
        )
        site.run("import", votes, "--name", name, "--taxonomy", taxonomy)
    bench.wait_for_jobs()
    before, after, several = ERROR_ROUNDS
    for feature, name in {"Report on a flow round": after, "Report with several labels": several}.items():
        times = timed(site, name)
        bench.record(feature, "worker", times["report"], note=f"{times['megabytes']:.0f} MB")

    def ids(name: str) -> list[str]:
        return bench.value(f"*Round.objects.values_list('pk', 'version__taxonomy').get(name={name!r})", ROUND).split()

    round_id, taxonomy_id = ids(after)
    pages = {
        "Report summary, 18 categories": "",
        "What-if merges": "categories/",
        "Parting on the flow": "flow/",
        "Comparing two rounds": f"compare/?before={before}",
    }
    for feature, path in pages.items():
        bench.page(feature, f"/admin/rounds/{round_id}/report/{path}")
    bench.page("Report summary, several labels", f"/admin/rounds/{ids(several)[0]}/report/")
    bench.page("History", f"/admin/taxonomies/{taxonomy_id}/history/?beside=integrated")
    bench.rest("Comparing two rounds", f"rounds/{after}/report/comparison/?before={before}")
    bench.rest("History", "taxonomies/td/history/")
    bench.command("Comparing two rounds", "compare", before, after)
    bench.command("History", "history", "td")
