"""Three colleagues label, disagree, discuss and settle in their browsers, by keyboard alone."""

import csv
import io

import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from agreement.actions.reports import report_for
from agreement.queries.reviews import target_at
from annotation.models import Target
from crowd.actions.links import invite
from crowd.work import work_of
from taxonomy.models import Version
from tests.agreement.rounds import reported_round
from tests.annotation.accessibility import assert_accessible
from tests.annotation.driver import WorkerPage
from tests.support.commands import hatan, hatan_json
from tests.support.site import PASSWORD
from tests.support.study import make_round, run_jobs

# The keys for NB, PB and B, on turns 2 and 4 of the first dialogue and then of the second
ANSWERS = {"ann": "1311", "ben": "1321", "cy": "3131"}


def tab_to(page, control):
    expect(control).to_be_visible()
    for _ in range(80):
        if control.evaluate("it => it === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {control}")


def go(page, key):
    """Presses a key that loads a page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def write(page, text):
    page.keyboard.press("n")
    page.keyboard.type(text)


def sign_in_at(page, url, name):
    User.objects.create_superuser(name, "", PASSWORD)
    page.goto(url)
    for field, text in (("username", name), ("password", PASSWORD)):
        tab_to(page, page.locator(f"[name={field}]"))
        page.keyboard.type(text)
    go(page, "Enter")


def label_all(page, link):
    def key(text):
        _, turn, _, _, dialogue = text.split()
        return ANSWERS[link.invitee][2 * int(dialogue) + int(turn) // 2 - 1]

    page.goto(link.url)
    tab_to(page, page.locator("button[value=start]"))
    page.keyboard.press("Enter")
    WorkerPage(page).finish(key)


def test_a_team_settles_its_disagreements_and_all_but_kappa_follows(live, new_page, tmp_path):
    round = make_round(annotators=3, dialogues=2)
    ann, ben, cy = pages = [new_page() for _ in ANSWERS]
    for page, link in zip(pages, invite(work_of(round.posting), ANSWERS), strict=True):
        label_all(page, link)
    run_jobs()
    before = report_for(round)
    for page, name in zip(pages, ANSWERS, strict=True):
        sign_in_at(page, f"{live}/admin/rounds/{round.pk}/report/queue/", name)
        expect(page.locator(".turns tbody tr")).to_have_count(3)
        go(page, "r")

    # The three-way split comes first. Ann and Cy discuss it, and then settle it at once.
    expect(ann.get_by_label("Answers").locator("li")).to_have_text(
        ["ann NB Not a breakdown", "ben PB Possible breakdown", "cy B Breakdown"], use_inner_text=True
    )
    write(cy, "It ignores the question")
    go(cy, "Control+Enter")
    go(ann, "ArrowRight"), go(ann, "ArrowLeft")
    expect(ann.locator(".said")).to_contain_text("It ignores the question")
    write(ann, "Is dodging a breakdown?")
    ann.keyboard.press("Escape"), ann.keyboard.press("2")
    go(ann, "u"), go(ann, "s")
    cy.keyboard.press("3"), go(cy, "s")
    expect(cy.get_by_role("alert").last).to_contain_text("ann settled on PB after you opened this turn")
    assert_accessible(cy)
    go(ann, "q")
    expect(ann.get_by_text("at the same time as you")).to_be_visible()
    assert_accessible(ann)

    # Ben goes on: one turn from NB to B, which becomes an example, and one from B to NB.
    go(ben, "ArrowRight")
    ben.keyboard.press("3"), go(ben, "e"), go(ben, "s")
    write(ben, "A joke, and the user laughs")
    ben.keyboard.press("Escape"), ben.keyboard.press("1"), go(ben, "s")
    expect(ben.locator(".turns tbody tr")).to_have_count(1)
    go(cy, "s")
    expect(cy.get_by_text("Nothing is left to settle")).to_be_visible()

    errors = make_round("errors", taxonomy="bu", source=round)
    turns = Target.objects.filter(task__round=errors).values_list("turn__dialogue__source_id", "turn__index")
    assert set(turns) == {("d000", 2), ("d001", 2)}
    after = report_for(round)
    assert all(after[key] == before[key] for key in ("fleiss_kappa", "cohen_kappa", "confusion", "majority"))
    (group,) = hatan_json("findings", "round")["groups"]
    assert (group["rates"]["B"]["rate"], group["final_rates"]["B"]["rate"]) == pytest.approx((4 / 12, 2 / 4))
    hatan("export", "round", "--format", "csv", "--output", tmp_path / "round.csv")
    exported = (tmp_path / "round.csv").read_text("utf-8-sig")
    rows = {
        (it["dialogue"], it["turn"], it["final"], it["final_source"]) for it in csv.DictReader(io.StringIO(exported))
    }
    assert sorted(row[2:] for row in rows if row[2]) == [("B", "settled")] * 2 + [("NB", "majority"), ("NB", "settled")]
    assert ("d000", "4", "NB", "settled") in rows
    assert "It ignores the question" in exported and "A joke, and the user laughs" in exported
    draft = Version.objects.drafts().get()
    assert draft.scheme.category("B").examples[-1].turns[-1].text == {"en": "Line 2 of chat 0"}
    ann.goto(live + draft.get_absolute_url())
    expect(ann.locator("#todo")).to_contain_text("Is dodging a breakdown?")


def test_the_keys_work_while_a_label_has_the_focus_and_arrows_never_change_it(live, page):
    round = reported_round({"a": ["1", "2", "3", "3"], "b": ["4", "5", "4", "3"]}, taxonomy="bu")
    sign_in_at(page, f"{live}/admin/rounds/{round.pk}/report/queue/", "ann")
    go(page, "r")
    expect(page.get_by_role("button", name="Settle")).to_be_disabled()
    page.get_by_role("radio", name="9 Lack").check()
    page.keyboard.press("ArrowLeft"), page.keyboard.press("Enter")
    go(page, "s")
    write(page, "Not sent yet")
    page.get_by_role("radio", name="9 Lack").check()
    go(page, "ArrowRight"), go(page, "ArrowLeft")
    expect(page.get_by_label("Note")).to_have_value("Not sent yet")
    page.keyboard.type("12")
    go(page, "c"), go(page, "s")
    assert list(round.reviews.order_by("pk").values_list("target", "label", "note")) == [
        (target_at(round, "d000", 2).pk, "9", ""),
        (target_at(round, "d000", 4).pk, "12", "Not sent yet"),
    ]
    assert Version.objects.drafts().get().scheme.category("12").counter_examples[-1].turns[-1].text == {
        "en": "Line 4 of chat 0"
    }


def test_two_digits_tick_one_of_several_labels(live, page):
    round = reported_round({"a": ["5", "6"], "b": ["10", "6"]}, taxonomy="integrated")
    sign_in_at(page, f"{live}/admin/rounds/{round.pk}/report/queue/", "ann")
    go(page, "r")
    page.keyboard.type("510")
    go(page, "s")
    assert round.reviews.get().label == "5+10"
