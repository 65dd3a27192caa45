"""Whether slow chats hold up labelling, and the pages, endpoints and commands of a large collection."""

import asyncio
import multiprocessing
import time
from multiprocessing.synchronize import Event
from typing import Any

import aiohttp

from benchmarks.generated import USUAL_DIALOGUES
from benchmarks.harness import STUDY, Bench
from benchmarks.load import Load, label_for
from tests.chat.standin import StandIn

CHATS, SYSTEM_SECONDS = 50, 5
SPELLS, SPELL_SECONDS = 3, 8  # quiet and busy spells take turns, so that drift falls on both alike
_FILL = """
from collection.actions import places
from collection.models import Chat, Collection
from crowd.models import Participant, Worker
from django.db import transaction
with transaction.atomic():
    collection = Collection.objects.named("large")
    share = collection.shares.get()
    turns = [{"speaker": "user" if n %% 2 else "system", "text": "A line of some length. " * 3} for n in range(21)]
    for n in range(%d):
        if n %% 3 == 0:
            worker = Worker.objects.create(source="link", external_id=f"chatter-{n}", name=f"chatter-{n}")
            participant = Participant.objects.create(posting=collection.posting, worker=worker)
        chat = Chat.objects.create(share=share, participant=participant, turns=turns)
        places.land(collection, chat)
        chat.save()
print(collection.pk)
"""


def run(bench: Bench) -> None:
    endpoint = bench.enter_context(StandIn())
    bench.command("Register a system", "system", "add", "stand-in", "--url", endpoint.url, "--model", "m")
    bench.command("Test a system", "system", "test", "stand-in")
    _labelling_beside_chats(bench)

    size = USUAL_DIALOGUES * bench.size
    large = ("create", "large", "--system", "stand-in", "--dialogues-per-system", 2 * size, "--open")
    code = bench.site.json("collection", *large)["join_code"]
    collection_id = bench.site.python(_FILL % size).strip()
    bench.page("List collections", "/admin/collections/")
    bench.page(f"A collection of {size:,} chats", f"/admin/collections/{collection_id}/")
    bench.page("Its chats", f"/admin/collections/{collection_id}/chats/")
    bench.page("Its page for workers", f"/w/{code}/")
    bench.rest("Its progress", "collections/large/")
    bench.rest("Its chats", "collections/large/chats/")
    bench.command("Its progress", "collection", "show", "large")
    bench.command("All its chats", "collection", "chats", "large", "--json")


def _labelling_beside_chats(bench: Bench) -> None:
    site, quiet, busy = bench.site, Load(), Load()
    choices = ("--corpus", STUDY, "--taxonomy", "breakdown", "--annotators", 1000, "--open")
    round_code = site.json("round", "create", "beside-chats", *choices)["join_code"]
    rules = ("--dialogues-per-system", CHATS * SPELLS, "--exchanges", 100, "--open")
    chat_code = site.json("collection", "create", "slow", "--system", "stand-in", *rules)["join_code"]
    # The chats and their system run in a process of their own, so as not to slow the one that holds the stopwatch.
    spawn = multiprocessing.get_context("spawn")
    addresses, replies = spawn.Queue(), spawn.Value("i", 0)
    go, all_waiting, resting = spawn.Event(), spawn.Event(), spawn.Event()
    crowd = spawn.Process(target=_chat, args=(site.port, chat_code, addresses, replies, go, all_waiting, resting))
    crowd.start()
    bench.callback(crowd.terminate)
    site.run("system", "change", "stand-in", "--url", addresses.get(timeout=120))

    def label(load: Load) -> None:
        spell = label_for(site.port, round_code, seconds=SPELL_SECONDS, pause=0.5)
        load.latencies += spell.latencies
        load.errors += spell.errors

    label(Load())  # to warm up
    for _ in range(SPELLS):
        label(quiet)
        go.set()
        assert all_waiting.wait(120), "The chats did not start"
        label(busy)
        go.clear()
        assert resting.wait(120), "The chats did not stop"
    site.run("round", "close", "beside-chats")
    bench.wait_for_jobs()

    assert not quiet.errors + busy.errors
    for name, percent, limit in (("Median", 50, 1.2), ("95th percentile of", 95, None)):
        before, during = quiet.percentile(percent), busy.percentile(percent)
        note = f"{before * 1000:.1f} ms alone, {during * 1000:.1f} ms beside {replies.value} replies"
        feature = f"{name} submit time, {CHATS} chats waiting"
        bench.record(feature, "API", during / before, "× usual", at_most=limit, note=note)


def _chat(port: int, code: str, addresses: Any, replies: Any, go: Event, all_waiting: Event, resting: Event) -> None:
    """Each worker writes again the moment that a reply comes, and asks for it as the page does."""

    async def converse(http: aiohttp.ClientSession, number: int) -> None:
        headers: dict[str, str] = {}

        async def call(path: str, **body: Any) -> Any:
            return await (await http.post(path, json=body, headers=headers)).json()

        await asyncio.sleep(SYSTEM_SECONDS * number / CHATS)
        headers["Authorization"] = "Bearer " + (await call("join/", code=code, worker=f"slow-{number}"))["token"]
        chat = (await call("chats/next/"))["assignment"]
        deadline = time.monotonic() + 10 * SPELL_SECONDS
        while go.is_set() and time.monotonic() < deadline:
            chat = await call(f"chats/{chat['id']}/messages/", position=len(chat["turns"]), text="And then?")
            if number == CHATS - 1:
                all_waiting.set()
            while chat["state"] == "waiting":
                await asyncio.sleep(chat["ask_again_in"])
                chat = await call(f"chats/{chat['id']}/")
            assert chat["state"] == "active", chat
            replies.value += 1

    async def spell() -> None:
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}/api/v1/work/", raise_for_status=True) as http:
            await asyncio.gather(*(converse(http, number) for number in range(CHATS)))

    with StandIn(SYSTEM_SECONDS) as endpoint:
        addresses.put(endpoint.url)
        for _ in range(SPELLS):
            assert go.wait(300)
            resting.clear()
            asyncio.run(spell())
            all_waiting.clear()
            resting.set()
