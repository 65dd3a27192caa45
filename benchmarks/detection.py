"""Times training, scoring and the analyses. benchmarks/detection_tables.py has the detectors' accuracy."""

from typing import Any

import httpx

from benchmarks import generated
from benchmarks.harness import STUDY, Bench
from detection.detectors import DEFAULT, DETECTORS, ENCODER

TRAINING_SECONDS = 30


def run(bench: Bench) -> None:
    chats = generated.write_chats(bench.folder / "unseen.jsonl", 50, seed=8)
    bench.site.run("import", chats, "--name", "unseen")
    # The encoder takes minutes and a download. benchmarks/detection_tables.py times it.
    for detector in [name for name, listing in DETECTORS.items() if listing.is_installed and name != ENCODER]:
        limit = TRAINING_SECONDS if detector == DEFAULT and bench.size == 1 else None
        flags = ("--train", STUDY, "--corpus", "unseen", "--detector", detector, "--output", "unseen.zip")
        bench.command(f"Train {detector} and predict 50 dialogues", "detect", *flags, at_most=limit)
    bench.command("Cross-validate default", "detect", "--train", STUDY, "--cross-validate", "--output", "run.zip")
    bench.command("Score a run", "score", STUDY, "run.zip")

    api, base = bench.api, f"rounds/{STUDY}"

    def job(feature: str, method: str, path: str, **body: Any) -> None:
        def work() -> None:
            reply: httpx.Response = api.request(method, f"{base}/{path}", **body).raise_for_status()
            bench.finished_job(reply.json()["id"])

        bench.time(feature, "REST", work)

    job(
        "Upload and check a run",
        "POST",
        "runs/",
        files={"file": ("run.zip", (bench.site.folder / "run.zip").read_bytes())},
    )
    job("Cross-validate crf, rules and network", "POST", "detect/", json={"detectors": ["crf", "rules", "network"]})
    job("Compute the leaderboard of 5 runs", "GET", "leaderboard/")
    job("Compute the comparison and ensembles of 5 runs", "GET", "run-comparison/")
    job("Train the annotator models", "POST", "annotator-models/", json={})
    bench.rest("Leaderboard", f"{base}/leaderboard/")
    bench.rest("Comparison of runs", f"{base}/run-comparison/")

    round_id = bench.value(f"Round.objects.named({STUDY!r}).pk", "from annotation.models import Round")
    pages = {"Leaderboard": "", "Comparison of runs": "comparison/", "Annotator models": "annotator-models/"}
    for feature, path in (pages | {"List of runs": "runs/"}).items():
        bench.page(feature, f"/admin/rounds/{round_id}/detectors/{path}")
