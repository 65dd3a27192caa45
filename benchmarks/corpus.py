"""Assistants' logs: the worker loop on Markdown beside plain text, and filtering a corpus by its fields."""

import json
import random
import uuid
from pathlib import Path
from statistics import median

from benchmarks import generated, load
from benchmarks.harness import Bench

SPELLS, SECONDS = 3, 4
PANELS = (generated.PANEL, 3, 1)  # the fewer workers a dialogue has, the fewer share the cost of rendering it
LOOP_DIALOGUES = 3000


def run(bench: Bench) -> None:
    dialogues = 10_000 * bench.size
    bench.site.run("import", write_logs(bench.folder / "logs.jsonl", dialogues, exchanges=2), "--name", "logs")
    corpus_id = bench.value("Corpus.objects.named('logs').pk", "from corpus.models import Corpus")
    name, query = f"Filter {dialogues:,} dialogues by a field", "?where=reward%3D0"
    bench.page(name, f"/admin/corpora/{corpus_id}/{query}", at_most=0.3 * bench.size)
    bench.rest(name, f"corpora/logs/dialogues/{query}")
    bench.command(name, "corpus", "dialogues", "logs", "--where", "reward=0", "--json")
    if bench.size == 1:
        _worker_loop(bench)


def _worker_loop(bench: Bench) -> None:
    """The same corpus takes turns as Markdown and as plain text, so that drift falls on both alike."""
    site = bench.new_site()
    site.run("import", write_logs(bench.folder / "loop.jsonl", LOOP_DIALOGUES), "--name", "loop")
    site.serve_with_workers()

    def spell(panel: int, flag: str, seed: int) -> float:
        site.run("corpus", "set", "loop", flag)
        # Another sample each time, or its replies would have been rendered already.
        options = ["--taxonomy", "breakdown", "--annotators", panel, "--sample", LOOP_DIALOGUES - 500, "--seed", seed]
        code = site.json("round", "create", uuid.uuid4().hex, "--corpus", "loop", *options, "--open")["join_code"]
        return load.label_for(site.port, code, seconds=SECONDS).per_second

    for panel in PANELS:
        pairs = [
            [spell(panel, flag, panel * SPELLS + n) for flag in ("--no-markdown", "--markdown")] for n in range(SPELLS)
        ]
        plain, markdown = map(median, zip(*pairs, strict=True))
        at_least = 0.8 * plain if panel == generated.PANEL else None
        name, note = f"Worker loop on Markdown, {panel} per dialogue", f"{plain:.0f} as plain text"
        bench.record(name, "REST", markdown, "dialogues/s", at_least=at_least, note=note)
    site.stop()


def write_logs(path: Path, dialogues: int, exchanges: int = generated.EXCHANGES) -> Path:
    rng = random.Random(0)

    def reply() -> str:
        points = "".join(f"\n- **{rng.randrange(999)}**: {generated.utterance(rng)}" for _ in range(3))
        return f"{generated.utterance(rng)}\n{points}\n\n{generated.utterance(rng)}"

    with path.open("w", encoding="utf-8") as lines:
        for number in range(dialogues):
            texts = [text for _ in range(exchanges) for text in (generated.utterance(rng), reply())]
            messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
            fields = {"reward": rng.randrange(2), "task_id": number // 2, "date": f"2024-05-{1 + number % 28:02}"}
            print(json.dumps({"id": f"l{number}", "messages": messages} | fields), file=lines)
    return path
