"""Markup in what users write is shown as text."""

import re
from html import unescape

import pytest
from playwright.sync_api import expect

from access import actions
from tests.access.walking import Page, crawl, every_route, path_to
from tests.access.world import MARKER, build_world, marked
from tests.annotation.driver import WorkerPage
from tests.support.fixtures import signed_in

# Each must turn up as text on some page, or the crawl has proved nothing about it.
SHOWN = """utterance context comment manual category definition worker annotator invitee group subset note
    instructions consent question answer feedback skip reason message prompt error job review"""


def injected(names):
    return sorted(name for name in names if re.match(rf"\W*{MARKER}", name))


@pytest.mark.slow
def test_the_markup_would_be_noticed():
    text = marked("it")
    for page in (f"<p>{text}", f'<p title="{text}">', f"<p title='{text}'>", f"<script>{text}", f"<textarea>{text}"):
        assert injected(Page(page).names), page


@pytest.mark.slow
def test_on_every_page_that_the_server_writes(db):
    world = build_world()
    paths = [path_to(world, name, route) for name, route in every_route()]
    client = signed_in(actions.add_account("boss", "admin")[0])
    faults, shown = [], set()
    for path, referrer, reply in crawl(client, [path for path in paths if not path.startswith("/api/")]):
        faults += [f"{path} has {name} as markup" for name in injected(reply.page.names)]
        if reply.status_code >= (403 if referrer else 500):
            faults.append(f"{path}, linked from {referrer}, gives {reply.outcome}")
        if reply.page.names:
            shown.update(re.findall(rf"<{MARKER}-(\w+)>", unescape(reply.body)))
    assert not faults, "\n".join(faults)
    assert not set(SHOWN.split()) - shown


@pytest.mark.slow
def test_on_the_screens_that_the_worker_page_draws(live, page):
    world = build_world()

    def shows(*texts):
        for what in texts:
            expect(page.locator("body")).to_contain_text(f"<{MARKER}-{what}>")
        assert not injected(Page(page.content()).names)

    worker = WorkerPage(page).open(world.link.url, marked("worker"))
    shows("consent")
    worker.consent()
    worker.wait_for("questions")
    shows("question")
    worker.answer_questions({world.round.posting.questions[0]["id"]: marked("answer")})
    worker.wait_for("label")
    shows("utterance", "context", "category", "manual")

    page.goto(f"{live}/admin/login/")
    WorkerPage(page).open(world.collection.posting.links.first().url, "chatter").wait_for("chat")
    shows("opening")
