"""Each kind of link, as the researcher sets it up and a worker walks it, as far as the payment file."""

from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from playwright.sync_api import expect

from annotation.actions.exercises import save_exercise
from annotation.actions.rounds import close_round
from crowd.actions.links import add_link
from crowd.actions.postings import change_terms
from crowd.models import Link
from crowd.queries.links import main_link
from crowd.work import work_of
from tests.annotation.driver import WorkerPage
from tests.crowd.fake_prolific import ids_of
from tests.support.site import PASSWORD
from tests.support.study import make_round, sign_in

NB, B = "1", "3"


@pytest.fixture
def round(live):
    return make_round(dialogues=3, annotators=3, dialogues_per_worker=2)


@pytest.fixture
def admin(live, round, new_page):
    """On the round's Recruiting tab."""
    User.objects.create_superuser("admin", "", PASSWORD)
    page = new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    sign_in(page, live)
    page.goto(live + reverse("crowd:setup", args=[round.posting_id]))
    return page


@pytest.fixture
def arrive(new_page):
    def open_link(url, worker=None):
        page = new_page()
        page.route(
            lambda address: not address.startswith("http://localhost:") and "//127.0.0.1:" not in address, _abort
        )
        return WorkerPage(page).open(url, worker)

    return open_link


def _abort(route):
    route.abort()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, *names):
    for name in names:
        page.locator(".hatan").get_by_role("link", name=name, exact=True).first.click()


def set_pay(admin, currency, reward, per_dialogue):
    admin.get_by_label("Currency").select_option(currency)
    admin.get_by_label("Reward for finishing").fill(reward)
    admin.get_by_label("Bonus per dialogue").fill(per_dialogue)
    press(admin, "Save pay")


def downloaded(page, click, *names):
    with page.expect_download() as download:
        click(page, *names)
    return Path(download.value.path()).read_text(encoding="utf-8-sig")


def test_prolific(admin, arrive, round, platform):
    save_exercise(round, round.corpus.dialogues.first(), "test", [{"turn": 2, "accept": ["B"]}])
    admin.get_by_label("Consent text").fill("We keep your **labels**.")
    set_pay(admin, "GBP", "1.50", "0.25")
    press(admin, "Save, and ask age band and native language")
    follow(admin, "Add a Prolific study")
    for label, code in {"Completion code": "DONE1", "Screen-out code": "OUT1", "No-consent code": "NO1"}.items():
        admin.get_by_label(label).fill(code)
    admin.get_by_label("Let in only arrivals that Prolific signed").check()
    press(admin, "Add")
    expect(admin.get_by_text("PROLIFIC_PID={{%PROLIFIC_PID%}}")).to_be_visible()
    study = Link.objects.get(kind="prolific")
    age, language = (question["id"] for question in study.posting.questions)

    for number, (keys, code) in enumerate([(B, "DONE1"), (NB, "OUT1")]):
        worker = arrive(platform.link_for(study, ids_of(number)))
        worker.consent()
        worker.answer_questions({age: "30–39", language: "Welsh"})
        assert worker.finish(keys) == code
        worker.page.wait_for_url(f"{platform.url}/**")
    decliner = arrive(platform.link_for(study, ids_of(2)))
    decliner.consent(agree=False)
    decliner.part("redirect").click()
    decliner.page.wait_for_url(f"{platform.url}/**")
    assert platform.completions == ["DONE1", "OUT1", "NO1"]

    follow(admin, "Workers")
    expect(admin.locator("tbody tr")).to_contain_text(["Finished", "Screened out", "No consent"])
    follow(admin, "Payments")
    assert downloaded(admin, follow, "Approval list") == ids_of(0)["SESSION_ID"] + "\n"
    press(admin, "Issue a batch")
    assert downloaded(admin, press, "Download") == ids_of(0)["PROLIFIC_PID"] + ",0.50\n"
    expect(admin.get_by_text("No bonus is due.")).to_be_visible()


def test_a_plain_link_with_personal_codes(admin, arrive):
    set_pay(admin, "JPY", "100", "10")
    link = admin.locator(".copyable code").inner_text()
    codes = [arrive(link, name).finish(NB) for name in ("ann", "bo")]
    assert arrive(link, "ann").code() == ""

    follow(admin, "Workers")
    admin.get_by_role("row").last.get_by_role("checkbox").check()
    admin.get_by_label("Reason").fill("One key throughout")
    press(admin, "Reject")
    follow(admin, "Check codes")
    admin.get_by_label("Codes that workers handed in").fill(f"ann,{codes[0].lower()}\nbo,{codes[1]}\ncy,{codes[0]}")
    press(admin, "Check")
    expect(admin.locator("tbody .badge")).to_have_text(["Rejected worker", "Already pasted", "Valid"])
    follow(admin, "Payments")
    press(admin, "Issue a batch")
    assert downloaded(admin, press, "Download") == f"worker_id,code,amount,currency\nann,{codes[0]},120,JPY\n"
    expect(admin.locator("#batches .badge")).to_contain_text("Downloaded")


def test_a_plain_link_with_a_shared_code_and_no_ids(admin, arrive):
    set_pay(admin, "JPY", "50", "0")
    press(admin, "Revoke")
    expect(admin.get_by_text("Revoked", exact=True)).to_be_visible()
    follow(admin, "Add a plain link")
    admin.get_by_label("Ask for the worker's id").uncheck()
    admin.get_by_label("Completion code").fill("さくら")
    press(admin, "Add")
    assert arrive(admin.locator(".copyable code").inner_text()).finish(NB) == "さくら"

    follow(admin, "Workers", "Payments")
    press(admin, "Issue a batch")
    assert downloaded(admin, press, "Download").endswith(",50,JPY\n")


def test_an_invitation(admin, arrive):
    set_pay(admin, "USD", "0", "4")
    follow(admin, "Invite people")
    admin.get_by_label("Names").fill("First expert\nSecond expert")
    press(admin, "Make links")
    link = admin.get_by_role("row", name="First expert").locator("code").inner_text()
    arrive(link).label_dialogue(B)
    code = arrive(link).finish(NB)  # from another browser

    follow(admin, "Workers")
    expect(admin.locator("tbody tr")).to_contain_text(["experts"])
    follow(admin, "Payments")
    press(admin, "Issue a batch")
    assert downloaded(admin, press, "Download") == f"worker_id,code,amount,currency\nFirst expert,{code},8.00,USD\n"


@pytest.mark.parametrize("is_signed", [True, False])
def test_back_does_not_put_the_next_person_in_a_prolific_workers_page(arrive, round, platform, is_signed):
    study = add_link(work_of(round.posting), "prolific", is_signed=is_signed)
    worker = arrive(platform.link_for(study, ids_of(1)))
    page = worker.page
    worker.wait_for("label")
    worker.press(B)
    page.reload()
    expect(worker.part("position")).to_have_text("Turn 2 of 2")
    assert page.url == study.url

    page.goto(platform.url)
    page.go_back()
    expect(worker.part("reason")).to_contain_text("open it from Prolific again")
    worker.part("retry").click()
    expect(worker.part("reason")).to_contain_text("open it from Prolific again")
    page.goto(platform.link_for(study, ids_of(1)))
    expect(worker.part("position")).to_have_text("Turn 2 of 2")


def test_the_next_person_in_a_browser_sees_no_code_and_is_told_why_there_is_no_work(arrive, live):
    url = main_link(make_round("small", dialogues=1).posting).url
    worker = arrive(url, "ann")
    code = worker.finish(NB)
    assert worker.open(url, "ANN").code() == code
    worker.part("changeWorker").click()
    worker.wait_for("welcome")
    assert worker.open(url, "ann").code() == ""
    assert worker.open(url, "bo").outcome() == "same_browser"
    expect(worker.part("message")).to_contain_text("in this browser under another ID")


def test_a_prolific_worker_with_no_work_is_asked_to_return_the_submission(arrive, round, platform):
    change_terms(round.posting, consent_text="May we?", fee="0.25")
    worker = arrive(platform.link_for(add_link(work_of(round.posting), "prolific"), ids_of(1)))
    worker.wait_for("consent")
    close_round(round)
    worker.consent()
    assert (worker.outcome(), worker.code()) == ("no_work", "")
    expect(worker.part("giveBack")).to_be_visible()
    expect(worker.part("fee")).to_contain_text("£0.25")
    expect(worker.part("redirect")).to_be_hidden()
