"""A model's run against a stand-in that takes half a second, labelling beside it, and the check of a large round."""

import asyncio
import csv
import multiprocessing
import random
import time
from typing import Any

import psutil
from aiohttp import web

from benchmarks.generated import EXCHANGES, write_chats
from benchmarks.harness import STUDY, Bench
from benchmarks.load import Load, label_for
from tests.chat.standin import completion
from tests.support.services import free_port, wait_until

TURNS, AT_ONCE, CALL_SECONDS = 50_000, 64, 0.5
SPELLS, SPELL_SECONDS = 4, 8  # quiet and busy spells take turns, so that drift falls on both alike
_ROUND = "for-a-model"


def run(bench: Bench) -> None:
    _checks(bench)
    if bench.size == 1:  # the run takes seven minutes, whatever else the site holds
        _runs(bench)


def _checks(bench: Bench) -> None:
    turns = bench.site.query(
        f"""SELECT d.source_id, u."index" FROM corpus_turn u JOIN corpus_dialogue d ON d.id = u.dialogue_id
            JOIN corpus_corpus c ON c.id = d.corpus_id WHERE c.name = '{STUDY}' AND u.speaker = 'system'"""
    )
    table, chance = bench.folder / "model.csv", random.Random(0)
    with table.open("w", newline="") as file:
        labels = ((*turn, chance.choice(["NB", "PB", "B"])) for turn in turns)
        csv.writer(file).writerows([("dialogue", "turn", "label"), *labels])
    bench.command(f"Import {len(turns):,} labels of a model", "model", "import", STUDY, table, "--name", "imported")
    bench.command("Check a model", "model", "check", STUDY, "imported", "--json")
    [(round_id, model_id)] = bench.site.query("SELECT round_id, id FROM model_annotators_modelannotator")
    bench.page("The Models tab", f"/admin/rounds/{round_id}/models/")
    bench.page("A model's check", f"/admin/rounds/{round_id}/models/{model_id}/")
    bench.rest("A model's check", f"rounds/{STUDY}/models/imported/check/")
    bench.rest("A model's labels", f"rounds/{STUDY}/models/imported/labels/")
    bench.site.run("model", "delete", STUDY, "imported")


def _runs(bench: Bench) -> None:
    site, port = bench.site, free_port()
    # In a process of its own, so as not to slow the one that holds the stopwatch.
    endpoint = multiprocessing.get_context("spawn").Process(target=_serve, args=[port], daemon=True)
    endpoint.start()
    bench.callback(endpoint.terminate)
    site.run("system", "add", "judge", "--url", f"http://127.0.0.1:{port}/v1", "--model", "m")
    site.run("import", write_chats(bench.folder / "logs.jsonl", TURNS // EXCHANGES), "--name", _ROUND)
    site.run("round", "create", _ROUND, "--corpus", _ROUND, "--taxonomy", "breakdown", "--annotators", 1)
    bench.command("Estimate a run", "model", "estimate", _ROUND, "--system", "judge", "--whole-corpus")
    _labelling_beside_a_run(bench)
    _whole_run(bench)


def _start(bench: Bench, name: str) -> None:
    plan = {"name": name, "system": "judge", "concurrency": AT_ONCE}
    bench.api.post(f"rounds/{_ROUND}/models/", json=plan).raise_for_status()


def _read(bench: Bench, name: str) -> dict[str, Any]:
    return bench.api.get(f"rounds/{_ROUND}/models/{name}/").raise_for_status().json()


def _whole_run(bench: Bench) -> None:
    family = (it for root in bench.site.processes for it in psutil.Process(root.pid).children(recursive=True))
    worker = next(it for it in family if it.cmdline()[-1] == "chats")
    start, used, megabytes = time.monotonic(), sum(worker.cpu_times()[:2]), []
    _start(bench, "whole")
    while (shown := _read(bench, "whole"))["status"] == "running":
        assert time.monotonic() - start < 3 * TURNS * CALL_SECONDS / AT_ONCE, "The run is too slow to wait for"
        if shown["labelled"] > TURNS // 10:
            megabytes.append(worker.memory_info().rss / 2**20)
        time.sleep(1)
    seconds, used = time.monotonic() - start, sum(worker.cpu_times()[:2]) - used
    assert (shown["status"], shown["labelled"], shown["calls"]) == ("done", TURNS, TURNS), shown
    share, note = TURNS * CALL_SECONDS / AT_ONCE / seconds, f"{seconds:.0f} s, with {used:.0f} s of CPU"
    bench.record(f"{TURNS:,} turns, {AT_ONCE} calls at once", "job", share, "× possible", at_least=0.9, note=note)
    growth, note = max(megabytes) - megabytes[0], f"from {megabytes[0]:.0f} MB after the first tenth"
    bench.record("Growth of its memory", "job", growth, "MB", at_most=20, note=note)


def _labelling_beside_a_run(bench: Bench) -> None:
    choices = ("--corpus", STUDY, "--taxonomy", "breakdown", "--annotators", 1000, "--open")
    code = bench.site.json("round", "create", "beside-a-model", *choices)["join_code"]
    quiet, busy = Load(), Load()

    def label(load: Load) -> None:
        spell = label_for(bench.site.port, code, seconds=SPELL_SECONDS, pause=0.5)
        assert not spell.errors
        load.latencies += spell.latencies

    label(Load())  # to warm up
    for _ in range(SPELLS):
        label(quiet)
        _start(bench, "spells")
        going = _read(bench, "spells")["labelled"] + AT_ONCE
        wait_until(lambda going=going: _read(bench, "spells")["labelled"] > going, "the run", 120)
        label(busy)
        bench.api.post(f"rounds/{_ROUND}/models/spells/pause/").raise_for_status()
        wait_until(lambda: _read(bench, "spells")["status"] == "paused", "the pause", 120)
    bench.site.run("round", "close", "beside-a-model")
    bench.wait_for_jobs()
    for name, percent, limit in (("Median", 50, 1.2), ("95th percentile of", 95, None)):
        before, during = quiet.percentile(percent), busy.percentile(percent)
        note = f"{before * 1000:.1f} ms alone, {during * 1000:.1f} ms beside the run"
        bench.record(
            f"{name} submit time, a model running", "API", during / before, "× usual", at_most=limit, note=note
        )


def _serve(port: int) -> None:
    async def answer(request: web.Request) -> web.Response:
        await request.read()
        await asyncio.sleep(CALL_SECONDS)
        return web.json_response(completion('{"reason": "It follows from what the user said.", "label": "NB"}'))

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None)
