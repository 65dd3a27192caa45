"""Import, export and release, by command, over REST and on the pages."""

import csv
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

from benchmarks import generated
from benchmarks.harness import STUDY, Bench
from tests.support.services import wait_until

# For the usual size: half of Potato's time. Memory for an export has the same bound at any size.
IMPORT_SECONDS = 2.5
EXPORT_SECONDS = {"jsonl": 0.55, "csv": 1.0, "parquet": None, "dbdc": None}
MEGABYTES = 200
# For assistants' logs, of any size.
LOG_BYTES, LOG_MEGABYTES, LOG_MEGABYTES_A_SECOND = 1_000_000_000, 400, 20


def run(bench: Bench) -> None:
    _exports(bench)
    _imports_by_command(bench)
    _large_logs(bench)
    _uploads(bench)
    _release(bench)


def _exports(bench: Bench) -> None:
    for format, seconds in EXPORT_SECONDS.items():
        feature = f"Export as {format}"
        _, megabytes = bench.command(feature, "export", STUDY, "--format", format, "--output", _file(bench, format))
        bench.record(f"{feature}, memory", "command", megabytes, "MB", at_most=MEGABYTES)
        bench.rest(feature, f"rounds/{STUDY}/export/?format={format}", runs=5, at_most=seconds and seconds * bench.size)
    round_id = bench.value(f"Round.objects.named({STUDY!r}).pk", "from annotation.models import Round")
    bench.page("Export page", f"/admin/rounds/{round_id}/export/")
    download = f"/admin/rounds/{round_id}/export/?format=csv"
    bench.time("Export as csv", "page", lambda: bench.admin.get(download).raise_for_status())


def _file(bench: Bench, format: str) -> Path:
    return bench.folder / f"exported.{'zip' if format == 'dbdc' else format}"


def _imports_by_command(bench: Bench) -> None:
    """On a site of their own, whose first import also sets up the database."""
    site, at_most = bench.new_site(), IMPORT_SECONDS * bench.size
    feature = "Import DBDC into an empty data folder"
    _, megabytes = bench.command(feature, "import", bench.archive, "--name", "first", site=site, at_most=at_most)
    bench.record("Import DBDC, memory", "command", megabytes, "MB", at_most=MEGABYTES * bench.size)
    bench.command("Import DBDC", "import", bench.archive, "--name", "second", site=site, at_most=at_most)
    bench.command("Import the same file again", "import", bench.archive, "--name", "second", site=site)
    for format in ("csv", "jsonl"):
        bench.command(f"Import {format}", "import", _file(bench, format), "--name", format, site=site, at_most=at_most)
    chats = generated.write_chats(bench.folder / "chats.jsonl", generated.USUAL_DIALOGUES * bench.size)
    bench.command("Import chats with no labels", "import", chats, "--name", "chats", site=site)
    site.stop()


def _large_logs(bench: Bench) -> None:
    """1 GB with a dialogue on each line, and a fifth of that in the other layouts."""
    for name, size in (("lines.jsonl", LOG_BYTES), ("list.json", LOG_BYTES // 5), ("rows.csv", LOG_BYTES // 5)):
        site, log = bench.new_site(), write_log(bench.folder / name, size)
        feature = f"Import {size // 1_000_000:,} MB of agents' logs, as {name}"
        seconds, megabytes = bench.command(feature, "import", log, "--name", "logs", site=site)
        bench.record(f"{feature}, rate", "command", size / 1e6 / seconds, "MB/s", at_least=LOG_MEGABYTES_A_SECOND)
        bench.record(f"{feature}, memory", "command", megabytes, "MB", at_most=LOG_MEGABYTES)
        site.stop()
        log.unlink()


def write_log(path: Path, size: int) -> Path:
    """Made-up dialogues of about 600 bytes a message, as in tau-bench. The name's ending gives the layout."""
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.DictWriter(file, ["conversation_id", "role", "content", "tool_calls", "tool_call_id"])
        file.write({".csv": ",".join(rows.fieldnames) + "\n", ".json": "["}.get(path.suffix, ""))
        for number, messages in enumerate(_agent_dialogues()):
            record = {"id": f"d{number}", "model": f"m{number % 3}", "reward": number % 2, "messages": messages}
            if path.suffix == ".csv":
                calls = ({"tool_calls": json.dumps(it["tool_calls"])} if "tool_calls" in it else {} for it in messages)
                rows.writerows(
                    {"conversation_id": number} | it | more for it, more in zip(messages, calls, strict=True)
                )
            else:
                file.write("," * (number > 0 and path.suffix == ".json") + json.dumps(record) + "\n")
            if file.tell() >= size:
                break
        file.write("]" * (path.suffix == ".json"))
    return path


def _agent_dialogues() -> Iterator[list[dict[str, Any]]]:
    rng = random.Random(0)
    sentences = [generated.utterance(rng) for _ in range(5000)]

    def text(count: int) -> str:
        return " ".join(rng.choices(sentences, k=count))

    while True:
        messages: list[dict[str, Any]] = [{"role": "system", "content": text(100)}]
        for exchange in range(8):
            messages.append({"role": "user", "content": text(3)})
            if exchange % 3:
                function = {"name": "look_up", "arguments": json.dumps({"query": text(1)})}
                call = {"id": f"call_{exchange}", "type": "function", "function": function}
                messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
                messages.append(
                    {"role": "tool", "tool_call_id": call["id"], "content": json.dumps({"found": text(15)})}
                )
            messages.append({"role": "assistant", "content": text(9)})
        yield messages


def _uploads(bench: Bench) -> None:
    files = {"file": ("study.zip", bench.archive.read_bytes())}
    api, admin = bench.api, bench.admin

    def over_rest() -> None:
        _finish(bench, api.post("imports/", data={"name": "uploaded"}, files=files))

    bench.time("Import DBDC", "REST", over_rest, at_most=IMPORT_SECONDS * bench.size)
    bench.wait_for_jobs()

    bench.page("Upload page", "/admin/corpora/import/")
    start = time.perf_counter()
    preview = admin.post("/admin/corpora/import/", data={"name": "previewed"}, files=files).raise_for_status().url.path
    wait_until(lambda: "This creates" in admin.get(preview).text, "the preview", 900)
    bench.record("Upload until its preview shows", "page", time.perf_counter() - start)
    bench.page("Preview page", preview)


def _release(bench: Bench) -> None:
    bench.command("Release bundle", "release", STUDY, "--output", bench.folder / "release")
    bench.time("Release bundle", "REST", lambda: _finish(bench, bench.api.post(f"rounds/{STUDY}/release/", json={})))


def _finish(bench: Bench, accepted: httpx.Response) -> None:
    bench.finished_job(accepted.raise_for_status().json()["id"])
