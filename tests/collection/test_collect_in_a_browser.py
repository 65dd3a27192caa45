"""Chatting in a real browser, through a stand-in endpoint."""

import pytest
from playwright.sync_api import expect

from chat.models import System
from collection.models import Chat
from crowd.actions.postings import change_terms
from tests.annotation.accessibility import assert_accessible
from tests.annotation.driver import WorkerPage
from tests.annotation.rounds import link_to
from tests.chat.standin import KEY, KEY_VARIABLE
from tests.collection.chatters import make_collection
from tests.support.study import run_jobs, sign_in

FAILURES = {
    "slow": "did not answer in time",
    "busy": "too busy",
    "broken": "technical problem",
    "empty": "empty replies",
}


@pytest.fixture
def worker(live, page):
    return WorkerPage(page)


def say(worker, text):
    expect(worker.part("send")).to_be_enabled()
    worker.part("message").fill(text)
    worker.press("Enter")


def have_system_answer(worker):
    expect(worker.part("room")).to_have_attribute("data-state", "waiting")
    run_jobs()


def bubbles(worker):
    return worker.page.locator(".log .text")


def test_from_a_chatbot_through_each_failure_to_labels(endpoint, site, new_page):
    site.env[KEY_VARIABLE] = KEY
    site.add_admin()
    site.serve_with_workers()
    admin = new_page()
    sign_in(admin, site.url)
    admin.get_by_role("link", name="Collections").click()
    admin.get_by_role("link", name="Register a system").click()
    system = {"name": "parrot", "url": endpoint.url, "model": "m", "key_variable": KEY_VARIABLE, "openings": "Hi."}
    for name, value in (system | {"timeout": "2"}).items():
        admin.fill(f".hatan [name={name}]", value)
    endpoint.stall = 4
    admin.get_by_role("button", name="Save and test").click()
    expect(admin.locator("[data-job]")).to_contain_text("Re: Hello!")
    admin.get_by_role("link", name="New collection").click()
    for name, value in {"name": "talks", "dialogues_per_system": "1", "exchanges": "4"}.items():
        admin.fill(f".hatan [name={name}]", value)
    admin.get_by_label("parrot").check()
    admin.get_by_role("button", name="Create").click()
    admin.get_by_role("button", name="Open to workers").click()

    ann = WorkerPage(new_page()).open(admin.inner_text("#join-url"), "ann")
    said = ["Hi."]
    for failure in FAILURES:
        say(ann, f"{failure} once")
        ann.page.reload()
        said += [f"{failure} once", f"Re: {failure} once"]
        expect(bubbles(ann)).to_have_text(said)
    assert "parrot" not in ann.page.content()
    ann.part("goOn").click()
    assert ann.code()
    refused, repeated = [it.at for it in endpoint.requests if it.body["messages"][-1]["content"] == "busy once"]
    assert repeated - refused >= 2

    choices = ("--corpus", "talks", "--taxonomy", "breakdown", "--annotators", 1, "--open")
    link = site.json("round", "create", "labels", *choices)["join_code"]
    assert ann.open(f"{site.url}/w/{link}/", "ann").wait_for("done", "label") == "done"
    assert WorkerPage(new_page()).open(f"{site.url}/w/{link}/", "bob").finish("3")
    site.run("export", "labels", "--format", "csv", "--output", "labels.csv")
    exported = (site.folder / "labels.csv").read_text()
    assert exported.count(",B,") >= 4 and "parrot" in exported and "Re: empty once" in exported
    assert KEY not in exported + site.log()


def test_each_lasting_failure_is_explained_and_paid(endpoint, worker):
    collection = make_collection(endpoint, systems=("alpha", "beta"), dialogues_per_worker=4, dialogues_per_system=4)
    System.objects.update(timeout=1)
    change_terms(collection.posting, consent_text="May we?")
    worker.open(link_to(collection), "ann").consent()
    for failure, words in FAILURES.items():
        say(worker, f"{failure} always")
        have_system_answer(worker)
        worker.page.reload()
        expect(worker.part("outcome")).to_contain_text(words)
        expect(worker.part("outcome")).to_contain_text("counts as done")
        worker.part("goOn").click()
    assert worker.code() and list(Chat.objects.values_list("state", flat=True)) == ["failed"] * 4


def test_typing_survives_an_ime_a_reload_and_a_dropped_connection(endpoint, worker):
    page, message = worker.page, worker.part("message")
    worker.open(link_to(make_collection(endpoint, language="ja")), "ann")
    message.focus()
    page.keyboard.insert_text("あ" * 501)
    worker.press("Enter")
    expect(worker.part("remark")).to_contain_text("501 / 500")
    expect(message).to_have_value("あ" * 501)
    message.fill("<b>こんにちは")
    expect(worker.part("remark")).to_be_empty()
    message.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    page.route("**/messages/", lambda route: route.abort())  # a page that is already open can miss its first route
    page.reload()
    expect(message).to_have_value("<b>こんにちは")
    worker.press("Enter")
    expect(worker.part("saving")).to_have_attribute("data-state", "unsent")
    page.reload()
    expect(bubbles(worker)).to_have_text(["Hi there.", "<b>こんにちは"])
    assert_accessible(page)
    page.unroute("**/messages/")
    have_system_answer(worker)
    expect(bubbles(worker)).to_have_text(["Hi there.", "<b>こんにちは", "Re: <b>こんにちは"])
    worker.part("leave").click()
    worker.part("leaveNow").click()
    expect(worker.part("goOn")).to_be_focused()
    assert_accessible(page)
    assert Chat.objects.get().state == "abandoned"
