"""Nothing that a worker has done is lost, and nothing is called saved before it is."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from annotation.actions.rounds import close_round
from annotation.models import Assignment
from crowd.models import Link
from tests.annotation.driver import WorkerPage
from tests.annotation.rounds import link_to, stored
from tests.support.study import ApiWorker, make_round

SUBMIT = "**/assignments/*/"


def begin(worker, name="ann", **options):
    round = make_round(**{"dialogues": 1} | options)
    worker.page.route(SUBMIT, lambda route: route.fallback())  # a page that is already open can miss its first route
    worker.open(link_to(round), name).wait_for("label")
    worker.page.on("dialog", lambda dialog: dialog.accept())
    return round


def fail_to_send(worker, keys):
    worker.page.route(SUBMIT, lambda route: route.abort())
    worker.label_turns(keys)
    worker.press("Enter")
    expect(worker.part("saving")).to_contain_text("Not saved yet")


def test_a_reload_keeps_the_draft(worker):
    round = begin(worker)
    worker.press("3", "c", "h", "m")
    worker.page.reload()
    expect(worker.part("position")).to_have_text("Turn 2 of 2")
    worker.finish("2")
    assert stored(round, "label", "comment") == [("B", ""), ("PB", "hm")]


def test_a_submit_is_repeated_through_each_kind_of_outage(worker):
    round, statuses = begin(worker), []

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    outages = [
        lambda route: route.fulfill(status=503, json={"detail": "Later."}, headers={"Retry-After": "0.1"}),
        lambda route: route.fulfill(status=200, body="<h1>Sign in to this Wi-Fi</h1>"),
        lose_the_reply,
        lambda route: route.continue_(),
    ]

    def answer(route):
        statuses.append(worker.part("saving").get_attribute("data-state"))
        outages.pop(0)(route)

    worker.page.route(SUBMIT, answer)
    assert worker.finish("3")
    assert statuses == ["saving", "unsent", "unsent", "unsent"]
    expect(worker.part("saving")).to_have_text("Saved")
    assert stored(round, "label") == ["B", "B"]


def test_an_unsent_dialogue_outlives_a_reload_and_the_round(worker):
    round = begin(worker)
    fail_to_send(worker, "2")
    close_round(round)
    worker.page.reload()
    expect(worker.part("saving")).to_contain_text("Not saved yet")
    worker.page.unroute(SUBMIT)
    assert worker.code()
    assert stored(round, "label", "status") == [("PB", "surplus")] * 2


def test_a_half_done_dialogue_is_finished_after_its_place_was_taken(worker):
    round = begin(worker, annotators=1, dialogues=2)
    worker.press("3")
    Assignment.objects.update(expires_at=timezone.now() - timedelta(minutes=1))
    other = ApiWorker(round, "bob")
    other.submit(other.take())
    worker.page.reload()
    expect(worker.page.locator(".judged .text")).to_have_text("Line 4 of chat 0")
    worker.finish("2")
    assert stored(round, "label", "status")[2:] == [("B", "surplus"), ("PB", "surplus"), *[("PB", "counted")] * 2]


def test_two_workers_in_one_browser_are_kept_apart(worker):
    round = begin(worker)
    Link.objects.update(shared_computers=True)
    fail_to_send(worker, "3")
    second = WorkerPage(worker.page.context.new_page())
    worker.page.close()
    second.open(link_to(round), "bob")
    expect(second.part("position")).to_have_text("Turn 1 of 2")
    second.finish("1")
    answers = set(stored(round, "participant__worker__external_id", "label"))
    assert answers == {("ann", "B"), ("bob", "NB")}


def test_a_link_that_asks_for_no_id_resumes_or_takes_a_new_person(worker):
    round = make_round(dialogues=1)
    Link.objects.update(asks_id=False, shared_computers=True)
    first_code = worker.open(link_to(round)).finish()
    assert worker.open(link_to(round)).code() == first_code
    worker.part("changeWorker").click()
    worker.page.click("button[value=start]")
    assert worker.finish() not in ("", first_code)
    assert round.judgements.count() == 4


def test_of_two_tabs_the_one_left_behind_stops(worker):
    round = begin(worker)
    second = WorkerPage(worker.page.context.new_page()).open(link_to(round), "ann")
    second.wait_for("label")
    second.press("3")
    expect(worker.part("reason")).to_contain_text("another tab")
    second.page.close()
    worker.part("retry").click()
    expect(worker.part("position")).to_have_text("Turn 2 of 2")


def test_a_refused_dialogue_keeps_its_answers(worker):
    round = begin(worker)
    worker.page.route(SUBMIT, lambda route: route.fulfill(status=400, json={"detail": "Not today."}), times=1)
    worker.label_dialogue("3")
    expect(worker.part("reason")).to_contain_text("Not today.")
    expect(worker.part("saving")).to_have_text("")
    worker.part("retry").click()
    worker.finish(["ArrowRight"])
    assert stored(round, "label") == ["B", "B"]


def test_the_page_works_where_storage_is_blocked(worker):
    for area in ("localStorage", "sessionStorage"):
        worker.page.add_init_script(f"Object.defineProperty(window, '{area}', {{get() {{ throw new Error('no'); }}}})")
    round = begin(worker)
    assert worker.finish() and round.judgements.count() == 2
