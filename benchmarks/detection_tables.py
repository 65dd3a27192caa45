"""The accuracy figures of docs/detectors.md, from DBDC3: `HATAN_TEST_DATA=… python -m benchmarks.detection_tables`."""

import os
import sys
import tempfile
from pathlib import Path

from detection.detectors import DEFAULT, DETECTORS, ENCODER
from tests.support.site import Site

SYSTEMS = ("CIC", "IRIS", "TKTK", "YI")
ENGLISH = "*/dbdc3_revised/en/dev/"


def main() -> None:
    archive = Path(os.environ.get("HATAN_TEST_DATA", ""), "DBDC3-dev.zip").resolve()
    if not archive.exists():
        sys.exit("Set HATAN_TEST_DATA to a folder with DBDC3-dev.zip.")
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder)
        paper_tables(site, archive)
        generalisation(site, archive)


def paper_tables(site: Site, archive: Path) -> None:
    cross_validate(site, archive, "english", f"{ENGLISH}*", *DETECTORS)
    show("Fig. 1 and Tables 4 and 5", site.run("runs", "compare", "english").stdout)
    chosen = [flag for name in DETECTORS if name not in (DEFAULT, ENCODER) for flag in ("--run", name)]
    show("Table 5 with only the paper's kinds of detector", site.run("runs", "compare", "english", *chosen).stdout)
    show("Table 6", site.run("runs", "annotator-models", "english").stdout)


def generalisation(site: Site, archive: Path) -> None:
    cross_validate(site, archive, "japanese", "*/dbdc3_revised/ja/eval/DCM/*", *DETECTORS)
    show("Table 5 in Japanese", site.run("runs", "compare", "japanese").stdout)
    cross_validate(site, archive, "original-english", "*/dbdc3/en/dev/*", DEFAULT)
    lines = [transfer(site, "english", "japanese", DEFAULT)]
    for system in SYSTEMS:
        site.run("import", archive, "--name", system, "--only", f"{ENGLISH}{system}*")
        site.run("import", archive, "--name", f"not-{system}", "--only", f"{ENGLISH}[!{system[0]}]*")
        lines += [transfer(site, f"not-{system}", system, detector) for detector in (DEFAULT, ENCODER)]
    show("Detectors on systems that they were not trained on", "\n".join(lines))


def cross_validate(site: Site, archive: Path, name: str, only: str, *detectors: str) -> None:
    site.run("import", archive, "--name", name, "--only", only)
    for detector in detectors:
        before = os.times()
        site.run("detect", "--train", name, "--cross-validate", "--detector", detector)
        after = os.times()
        seconds = after.children_user + after.children_system - before.children_user - before.children_system
        print(
            f"{detector} on {name}: {seconds:.0f} s of CPU, {after.elapsed - before.elapsed:.0f} s in all", flush=True
        )
    show(f"Cross-validation on {name}", site.run("runs", "leaderboard", name).stdout)


def transfer(site: Site, train: str, test: str, detector: str) -> str:
    site.run("detect", "--train", train, "--corpus", test, "--detector", detector, "--output", "run.zip")
    run = site.json("score", test, "run.zip", "--save", f"{detector} from {train}")
    mean = site.json("runs", "leaderboard", test)["always_the_mean"]
    return (
        f"{detector}, {train} → {test}: JS divergence {run['jsd']:.4f}, accuracy {run['accuracy']:.3f} "
        f"(always the mean of {test}'s own votes: {mean['jsd']:.4f}, {mean['accuracy']:.3f})"
    )


def show(title: str, text: str) -> None:
    print(f"== {title} ==\n\n{text}", flush=True)


if __name__ == "__main__":
    main()
