"""Grouping notes and working on the board. With haluquest-notes.zip in HATAN_TEST_DATA, also the groups' quality."""

import csv
import io
import os
import random
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from sklearn.metrics import adjusted_mutual_info_score, f1_score

from benchmarks.harness import PAGE_SECONDS, Bench

USUAL_NOTES = 1500
GROUPING_SECONDS = {1: 5, 10: 60}
PLACED, DRAWS = 60, 20


def run(bench: Bench) -> None:
    _speed(bench)
    archive = Path(os.environ.get("HATAN_TEST_DATA", "")).resolve() / "haluquest-notes.zip"
    if bench.size == 1 and archive.exists():
        _quality(bench, archive)


def _speed(bench: Bench) -> None:
    count, file = USUAL_NOTES * bench.size, bench.folder / "notes.csv"
    with file.open("w", newline="") as table:
        csv.writer(table).writerows(_rows(count))
    bench.site.run("import", file, "--name", "noted")
    bench.wait_for_jobs()
    grouping = f"Group {count:,} notes"
    bench.command(grouping, "notes", "group", "noted", "--json", at_most=GROUPING_SECONDS.get(bench.size))

    round_id = bench.value("Round.objects.named('noted').pk", "from annotation.models import Round")
    tab = f"/admin/rounds/{round_id}/notes/"
    first, second = bench.api.get("rounds/noted/note-groups/").json()["groups"][:2]
    notes = iter(note["id"] for note in first["notes"])

    def change(name: str, /, **body: Any) -> None:
        bench.admin.post(f"{tab}groups/change/{name}/", json=body).raise_for_status()

    def place() -> None:
        change("place", notes=[next(notes)], group=second["id"])

    change("describe", group=first["id"], name="First")
    bench.time("Place a note", "page", place, runs=9, at_most=PAGE_SECONDS)
    bench.page("Search the notes", f"{tab}?search=ba")
    bench.page("Overview of the groups", f"{tab}groups/")
    bench.page("One group", f"{tab}groups/?group={first['id']}")
    bench.page("Suggestions", f"{tab}groups/?show=suggestions")
    bench.time("Split a group", "page", partial(change, "split", group=first["id"]))
    bench.time("Undo", "page", partial(change, "undo"))
    bench.time("Group again, finer", "page", partial(change, "regroup", grain=1))
    bench.rest("Groups with their notes", "rounds/noted/note-groups/")
    bench.command("Draft a taxonomy from groups", "notes", "draft", "noted", "--name", "grown")


def _rows(count: int) -> Iterator[tuple[object, ...]]:
    """Notes of 45 words, in 12 kinds, two on each reply of 130 words: about the sizes of HaluQuestQA's."""
    chance = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(30_000)]
    say = partial(chance.choices, words, cum_weights=list(accumulate(1 / rank for rank in range(1, len(words) + 1))))
    kinds = [chance.sample(words[1000:], 15) for _ in range(12)]
    yield "dialogue", "turn", "speaker", "text", "annotator", "comment"
    for dialogue in range(count // 2):
        reply = say(k=130)
        yield dialogue, 0, "user", " ".join(say(k=20)), "", ""
        for annotator in ("first", "second"):
            note = chance.sample(chance.choice(kinds), 5) + chance.sample(reply, 15) + say(k=25)
            yield dialogue, 1, "system", " ".join(reply), annotator, " ".join(note)


def _quality(bench: Bench, archive: Path) -> None:
    with zipfile.ZipFile(archive) as files:
        rows = csv.DictReader(io.StringIO(files.read("kinds.csv").decode()))
        kind_of = {(row["dialogue"], row["annotator"]): row["kind"] for row in rows}
        bench.site.run("import", files.extract("notes.csv", bench.folder / "haluquest"), "--name", "haluquest")

    scores, counts = [], []
    for seed in range(10):
        groups = bench.site.json("notes", "group", "haluquest", "--seed", seed)["groups"]
        kinds = {note["id"]: kind_of[note["dialogue"], note["annotator"]] for it in groups for note in it["notes"]}
        scores.append(
            adjusted_mutual_info_score(list(kinds.values()), [it["id"] for it in groups for _ in it["notes"]])
        )
        counts.append(len(groups))
    spread = f"{counts[0]} groups; seeds 0–9: {min(scores):.3f}–{max(scores):.3f}, {min(counts)}–{max(counts)} groups"
    bench.record("HaluQuestQA: groups against kinds", "command", scores[0], "AMI", at_least=0.23, note=spread)

    scores = [_suggestions(bench, kinds, draw) for draw in range(DRAWS)]
    spread = f"mean of {DRAWS} draws; sd {stdev(scores):.3f}, {min(scores):.3f}–{max(scores):.3f}"
    bench.record(
        f"HaluQuestQA: suggestions after {PLACED}", "REST", fmean(scores), "macro F1", at_least=0.57, note=spread
    )


def _suggestions(bench: Bench, kinds: dict[int, str], draw: int) -> float:
    def post(path: str, **body: Any) -> Any:
        return bench.api.post(f"rounds/haluquest/{path}", json=body).raise_for_status().json()

    placed = random.Random(draw).sample(sorted(kinds), PLACED)
    kind_of_group = {
        post("notes/place/", notes=[note for note in placed if kinds[note] == kind], name=kind)["group"]: kind
        for kind in sorted({kinds[note] for note in placed})
    }
    found = bench.api.get("rounds/haluquest/notes/suggestions/").json()["suggestions"]
    for _ in kind_of_group:
        post("note-groups/undo/")
    return f1_score([kinds[it["note"]] for it in found], [kind_of_group[it["group"]] for it in found], average="macro")
