"""Logs of assistants and agents, as workers and researchers see them."""

import json
import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Round
from core import markdown
from corpus.display import turn_html
from corpus.models import Corpus, Dialogue, Turn
from tests.annotation.accessibility import assert_accessible
from tests.annotation.driver import WorkerPage
from tests.annotation.rounds import link_to, stored
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_round

CALL = {"id": "toolu_secret", "name": "find_flight", "arguments": {"to": "SEA", "seats": [1, 2]}}
TABLE = "| Flight | Price |\n| - | -: |\n| **HAT1** | $250 |\n\n\\[\\begin{aligned}x&=2\\end{aligned}\\]\n```\n<b>\n```"
TURNS = [
    {"text": "Welcome."},
    {"speaker": "user", "text": "A *cheap* flight"},
    {"kind": "call", "calls": [CALL], "reasoning": "Hidden thought"},
    {"kind": "result", "text": "**found** " * 15_000, "extra": {"name": "find_flight", "model": "secret"}},
    {"text": "One moment.", "calls": [CALL | {"result": "none"}]},
    {"kind": "instruction", "text": "Be brief."},
    {"text": TABLE},
    {"text": "Anything else?"},
]


def make_agent_corpus(turns=TURNS):
    corpus = Corpus.objects.create(name="agent", is_markdown=True, has_prompts=True)
    dialogue = Dialogue.objects.create(corpus=corpus, source_id="a", context="# Policy\n" + "Be kind. " * 100)
    Turn.objects.bulk_create(
        Turn(dialogue=dialogue, index=index, **{"speaker": "system"} | turn) for index, turn in enumerate(turns)
    )
    return corpus


def targets(assignment):
    return [turn["index"] for turn in assignment["turns"] if turn["target"]]


def test_every_reply_with_text_is_a_target_and_bare_calls_on_request(db):
    corpus = make_agent_corpus()
    assert targets(ApiWorker(make_round(corpus=corpus)).take()) == [4, 6, 7]
    assert targets(ApiWorker(make_round("calls", corpus=corpus, tool_calls=True)).take()) == [2, 4, 6, 7]


def test_a_worker_is_sent_reasoning_only_where_the_round_shows_it_and_never_a_calls_id(db):
    corpus = make_agent_corpus()
    assert not re.search("Hidden thought|secret", json.dumps(ApiWorker(make_round(corpus=corpus)).take()))
    turn = ApiWorker(make_round("shown", corpus=corpus, shows_reasoning=True)).take()["turns"][2]
    assert turn["reasoning"] == "Hidden thought"
    assert turn["calls"] == [{"name": "find_flight", "arguments": {"to": "SEA", "seats": "[1, 2]"}}]


def test_a_reply_is_rendered_once_for_all_its_workers_and_not_in_a_plain_corpus(db):
    round = make_round(corpus=make_agent_corpus(), annotators=4)
    markdown._rendered_reply.cache_clear()
    for name in "abc":
        assert [turn["index"] for turn in ApiWorker(round, name).take()["turns"] if "html" in turn] == [6]
    assert markdown._rendered_reply.cache_info().misses == 2  # the prompt and the table
    Corpus.objects.update(is_markdown=False)
    assert "html" not in json.dumps(ApiWorker(round, "d").take())


def test_a_result_in_json_is_indented_and_keeps_its_values():
    shown = turn_html("system", r'{"price": 1.10, "id": 123456789012345678901, "to": "<b>\u6771"}', "result")
    assert shown == '{\n  "price": 1.10,\n  "id": 123456789012345678901,\n  "to": "&lt;b&gt;東"\n}'
    assert {turn_html("system", text, "result") for text in ("[Error] **no**", "[" * 9000, r'["\ud800"]')} == {""}


def test_the_admin_shows_the_same_html(reader):
    page = reader.get(reverse("studio:dialogue", args=[make_agent_corpus().dialogues.get().pk])).text
    assert markdown.render_reply(TABLE) in page and "A *cheap* flight" in page and "System prompt" in page
    assert "<dt>to</dt><dd>SEA</dd>" in page and '<details class="bubble fold"><summary>Tool result <code>find' in page


def test_an_agents_dialogue_reads_as_its_user_saw_it(worker):
    round, page = make_round(corpus=make_agent_corpus(), tool_calls=True, shows_reasoning=True), worker.page
    worker.open(link_to(round), "ann").wait_for("label")
    expect(worker.part("contextTitle")).to_have_text("System prompt")
    expect(worker.part("contextText")).to_be_hidden()
    expect(page.locator(".judged .call")).to_contain_text("find_flight")
    page.get_by_text("Reasoning").first.click()
    expect(page.get_by_text("Hidden thought")).to_be_visible()
    worker.press("1", "1")
    expect(page.locator(".aside pre")).to_be_hidden()
    expect(page.get_by_text("Be brief.")).to_be_visible()
    expect(page.locator(".judged td").last).to_have_css("text-align", "right")
    expect(page.locator(".judged math")).to_be_visible()
    expect(page.locator(".judged pre")).to_have_text("<b>")
    assert_accessible(page)
    worker.label_dialogue("3")
    assert stored(round, "target__turn__index", "label") == [(2, "NB"), (4, "NB"), (6, "B"), (7, "B")]


def test_a_dialogue_too_large_for_the_browsers_storage_still_keeps_its_answers(worker):
    turns = [*TURNS, *[{"kind": "result", "text": "あ" * 2_000_000}] * 3, {"text": "Done."}]
    worker.open(link_to(make_round(corpus=make_agent_corpus(turns))), "ann").wait_for("label")
    worker.press("1", "2")
    worker.page.reload()
    expect(worker.part("position")).to_have_text("Turn 3 of 4")


@pytest.mark.parametrize(
    "size", [{"width": 1280, "height": 720}, {"width": 360, "height": 640}], ids=["laptop", "phone"]
)
def test_sixty_long_turns_start_in_view_and_scroll_by_key(live, new_page, size):
    reply = "Start here.\n\n" + "| wide " * 30 + "|\n" + "| - " * 30 + "|\n\n" + "A long paragraph. " * 200
    corpus = make_agent_corpus([{"speaker": "user", "text": "Go on"}, {"text": reply}] * 30)
    worker = WorkerPage(new_page(viewport=size)).open(link_to(make_round(corpus=corpus)), "ann")
    worker.wait_for("label")
    worker.press(*"1" * 29)
    start, log = worker.page.locator(".judged p").first, worker.part("log")
    expect(start).to_be_in_viewport(ratio=1)
    expect(worker.page.locator(".option").last).to_be_in_viewport(ratio=1)
    assert log.evaluate("log => log.scrollWidth <= log.clientWidth && log.clientHeight > innerHeight / 2")
    worker.press("PageDown")
    expect(start).not_to_be_in_viewport()


def test_tau_bench_gives_its_replies_as_targets_and_can_be_labelled(real_data, worker):
    hatan("import", real_data / "tau-bench.zip", "--name", "tau", "--map", "messages=traj", "--map", "id=task_id+trial")
    options = ["--corpus", "tau", "--taxonomy", "breakdown", "--annotators", 1, "--open"]
    replies = hatan_json("round", "create", "replies", *options)
    calls = hatan_json("round", "create", "calls", *options, "--tool-calls")
    assert (replies["items"], calls["items"]) == (409, 702)
    worker.open(calls["join_url"], "ann").label_turns("1")
    shown = worker.part("log").inner_text()
    assert "Tool call:" in shown and "Tool result" in shown and "**" not in shown
    worker.send()
    round = Round.objects.named("calls")
    assert round.judgements.count() == round.tasks.get(counted=1).targets.count()
