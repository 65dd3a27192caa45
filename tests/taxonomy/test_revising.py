"""The paper's loop in a browser: a round, a revision, the next round, and both on the chart."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import User
from playwright.sync_api import expect

from agreement.actions.reports import report_for
from annotation.models import Judgement, Round
from corpus.actions import split_corpus
from exchange.actions.exports import stream
from exchange.exports import Export
from taxonomy.models import Version
from tests.annotation.driver import WorkerPage
from tests.support.study import PASSWORD, ApiWorker, make_corpus, make_round, run_jobs, sign_in
from tests.taxonomy.support import draft_of, named


@pytest.fixture
def admin(live, page):
    User.objects.create_superuser("admin", "", PASSWORD)
    sign_in(page, live)
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def click(page, name):
    page.locator(".hatan").locator("a, button").filter(has=page.locator(f":scope:text-is('{name}')")).first.click()
    page.wait_for_load_state()


def all_about(round):
    round = Round.objects.get(pk=round.pk)
    labels = list(Judgement.objects.filter(round=round).order_by("id").values())
    exports = [b"".join(stream(Export.of_round(round), format)) for format in ("csv", "jsonl")]
    return labels, report_for(round, turns=True), exports, round.version.content


def first_round():
    """Two annotators who agree on turn 2, and mix up the two kinds of bad answer on turn 4."""
    corpus = make_corpus(dialogues=4)
    batch = split_corpus(corpus, 2)[0]
    round = make_round("first", taxonomy="bu@1", corpus=corpus, batch=batch)
    for name, label in (("one", "4"), ("two", "8")):
        ApiWorker(round, name).finish(lambda turn, label=label: "1" if turn["index"] == 2 else label)
    run_jobs()
    return round


def revise(page):
    click(page, "Start a draft")
    page.get_by_label("Tick 4 Ignore user question").check()
    page.get_by_label("Tick 8 Inappropriate answer").check()
    click(page, "Merge")
    page.get_by_label("Name (English)").fill("Ignore user question")
    click(page, "Save")
    page.get_by_label("Tick 1 General quality").check()
    click(page, "Remove")
    expect(page.locator("#category-1")).to_have_count(0)
    click(page, "Borrow from another taxonomy")
    click(page, "td@1")
    page.get_by_label("C4 Unclear relation").check()
    click(page, "Borrow")
    expect(page.locator("#category-18")).to_contain_text("Borrowed C4 Unclear relation in td@1")
    click(page, "Renumber")
    expect(page.locator("#category-1")).to_contain_text("Not understandable")


def build_flow(page):
    click(page, "Flow")
    click(page, "Build a flow from the category order")
    page.locator("svg a", has_text="Ignore user question").click()
    expect(page.get_by_role("heading", name="Question 3")).to_be_visible()
    page.get_by_label("Question (English)").fill("Is a question left unanswered?")
    page.get_by_label("Answer 2 leads to").select_option(label="Question 1: Does “Not understandable” apply?")
    click(page, "Save")
    expect(page.locator("svg #current")).to_contain_text("Is a question left unanswered?")

    click(page, "Publish…")
    page.get_by_label("Why is this version needed?").fill("Too early")
    click(page, "Publish")
    expect(page.get_by_role("alert")).to_contain_text("can't be published yet")
    click(page, "Loop: “No” in question 3 leads back to question 1.")
    page.get_by_label("Answer 2 leads to").select_option(label="Question 4: Does “Unclear intention” apply?")
    click(page, "Save")
    expect(page.get_by_text("To mend before publishing")).to_have_count(0)


def test_a_taxonomy_is_revised_between_two_rounds(live, admin, new_page):
    first = first_round()
    before = all_about(first)
    assert len(before[0]) == 8

    admin.goto(f"{live}/admin/taxonomies/")
    click(admin, "bu@1")
    revise(admin)
    build_flow(admin)
    with admin.expect_popup() as trial:
        click(admin, "Try it as a worker")
    expect(trial.value.locator(".desk")).to_contain_text("Does “Not understandable” apply?")
    click(admin, "Publish…")
    admin.get_by_label("Why is this version needed?").fill("Ignored and badly answered questions were confused.")
    click(admin, "Publish")
    expect(admin.get_by_text("Published bu@3.")).to_be_visible()

    admin.goto(f"{live}/admin/rounds/{first.pk}/")
    click(admin, "Next round")
    admin.fill("[name=name]", "second")
    click(admin, "Create and open")
    run_jobs()
    second = Round.objects.named("second")
    assert (second.version, second.batch.name, second.uses_flow) == (named("bu@3"), "B", True)
    admin.goto(f"{live}/admin/rounds/{second.pk}/")
    link = admin.input_value("#worker-link")
    admin.goto("about:blank")  # the overview reloads itself as the round closes, which would cut short the next visit
    for worker in ("three", "four"):
        WorkerPage(new_page()).open(link, worker).finish(lambda text: "y" if text.startswith("Line 2") else "nny")
    run_jobs()
    answers = set(Judgement.objects.filter(round=second).values_list("label", "path"))
    assert {(label, len(path.split())) for label, path in answers} == {("1", 1), ("3", 3)}

    admin.goto(live + first.version.taxonomy.get_absolute_url())
    click(admin, "Agreement by round")
    for name in ("first", "second", "bu@1", "bu@3"):
        expect(admin.locator(".history svg")).to_contain_text(name)
    for change in ("Merged 4 Ignore user question and 8", "Removed 1 General quality", "Borrowed 16 Unclear relation"):
        expect(admin.locator(".hatan")).to_contain_text(change)
    assert (before[1]["agreement_rate"], report_for(second)["agreement_rate"]) == (0.5, 1)
    assert all_about(first) == before


def test_two_editors_of_one_definition_both_keep_their_text(live, admin):
    draft = draft_of("bu")
    other = admin.context.new_page()
    for page, text in ((admin, "Mine"), (other, "Theirs")):
        page.goto(f"{live}{draft.get_absolute_url()}category/?category=_1")
        page.get_by_label("Definition (English)").fill(text)
    click(other, "Save")
    click(admin, "Save")
    expect(admin.locator(".notice.warn")).to_contain_text("Definition (English): Theirs")
    expect(admin.get_by_label("Definition (English)")).to_have_value("Mine")
    click(admin, "Save")
    expect(admin.locator("#category-1")).to_contain_text("Mine")

    admin.get_by_label("Tick 1 Not understandable").press("Enter")  # it must not press Discard
    admin.reload()
    assert Version.objects.filter(pk=draft.pk).exists()


def test_the_editor_and_the_manual_pass_axe(live, admin):
    home = live + draft_of("td").get_absolute_url()
    for page, region in (("", ".hatan"), ("flow/", ".hatan"), ("manual/?print&language=ja", "html")):
        admin.goto(home + page)
        violations = Axe().run(admin, region).response["violations"]
        assert [
            (it["id"], it["nodes"][0]["html"]) for it in violations if it["impact"] in ("serious", "critical")
        ] == []
