"""A researcher walks the worker's path, and leaves no trace."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Assignment
from crowd.models import Participant
from taxonomy import actions
from taxonomy.models import Version
from tests.annotation.rounds import admit, make_guarded_round, right_keys
from tests.support.study import make_corpus


@pytest.fixture
def visit(worker, live, researcher):
    """Opens a page as a researcher. Any request but a GET fails the test."""
    worker.page.context.add_cookies([{"name": "sessionid", "value": researcher.session.session_key, "url": live}])
    methods = set()
    worker.page.on("request", lambda request: methods.add(request.method))
    yield lambda name, row, query="": worker.page.goto(live + reverse(name, args=[row.pk]) + query)
    assert methods == {"GET"} and worker.page.evaluate("localStorage.length + sessionStorage.length") == 0
    assert not Participant.objects.exists() and not Assignment.objects.exists()


def test_a_preview_reaches_each_ending(worker, visit):
    round = make_guarded_round(open_now=False)
    for keys, ending in ((right_keys, ("PREVIEW", "completed")), ("2", ("", "screened_out"))):
        visit("annotation:preview", round)
        worker.page.click("button[value=start]")
        admit(worker, round)
        assert (worker.finish(keys), worker.outcome()) == ending
    visit("annotation:preview", round)
    worker.page.click("button[value=start]")
    worker.consent(agree=False)
    assert worker.outcome() == "no_consent"


def test_a_draft_can_be_tried_even_with_a_loop_and_a_dead_end(worker, visit):
    make_corpus()
    draft = actions.start_draft(Version.objects.named("bu"))
    with actions.changing(draft) as scheme:
        first, second, *_, last = scheme.questions
        first.text = {"en": "Is it gibberish?"}
        second.choices[0].category = None
        last.choices[1].category, last.choices[1].question = None, first.id
    visit("annotation:try_version", draft)
    expect(worker.page.locator(".present")).to_contain_text("Is it gibberish?")
    expect(worker.part("choices")).to_contain_text("leads nowhere yet")
    assert worker.finish("1") == "PREVIEW"
    visit("annotation:try_version", draft, "?flow=no&language=ja")
    expect(worker.page.locator(".many .option")).to_have_count(13)
    expect(worker.part("position")).to_have_text("発話 1 / 2")


def test_trying_names_what_is_missing(researcher):
    for version, cause in (
        (Version.objects.named("bu"), "Import a corpus"),
        (actions.start_taxonomy("new"), "Add one"),
    ):
        response = researcher.get(reverse("annotation:try_version", args=[version.pk]))
        assert response.status_code == 400 and cause in response.text
