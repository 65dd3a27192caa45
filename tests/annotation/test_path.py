"""The path from the link to the code."""

import pytest
from playwright.sync_api import expect

from annotation.actions.rounds import open_round
from crowd import prolific
from crowd.actions import links
from crowd.models import Consent, Participant
from crowd.queries.links import main_link
from crowd.work import work_of
from tests.annotation.accessibility import assert_accessible
from tests.annotation.rounds import admit, link_to, make_guarded_round, right_keys
from tests.support.study import make_round


def test_the_whole_path_works_by_keyboard_and_passes_axe(worker):
    round, page = make_guarded_round(), worker.page

    def arrive_at(screen):
        worker.wait_for(screen)
        expect(page.locator("main h1")).to_be_focused()
        assert_accessible(page)

    page.goto(link_to(round))
    arrive_at("welcome")
    expect(page.locator("main strong")).to_have_text("slowly")
    worker.press("Tab", *"ann", "Enter")
    arrive_at("consent")
    worker.press("Tab", "Enter")
    arrive_at("questions")
    worker.press("Tab", "Space", "Tab", *"Ainu")
    page.reload()
    expect(page.get_by_label("Language? (optional)")).to_have_value("Ainu")
    worker.press("Tab", "Tab", "Enter")

    arrive_at("label")
    expect(worker.part("progress")).to_have_text("Practice")
    worker.press("3")
    expect(worker.part("feedback")).to_have_text(
        "✗ Not quiteYou chose: BreakdownAccepted: Not a breakdownIt follows on."
    )
    assert_accessible(page)
    worker.press("Enter", "2")
    expect(worker.part("verdict")).to_have_text("✓ That fits")
    worker.press("Enter")
    assert_accessible(page)
    worker.send()

    expect(worker.part("progress")).to_have_text("Test")
    expect(worker.part("skip")).to_be_hidden()
    worker.label_dialogue(right_keys)
    expect(worker.part("progress")).to_have_text("Dialogue 1 of 2")
    worker.part("skip").press("Enter")
    assert_accessible(page)
    worker.press("Escape")
    worker.part("prompt").focus()
    code = worker.finish()
    arrive_at("done")
    participant = Participant.objects.get()
    assert (participant.code, participant.answers) == (code, {"Age?": "Under 40", "Language?": "Ainu"})
    assert Consent.objects.get().agreed and round.judgements.count() == 4


@pytest.mark.parametrize(("taxonomy", "keys"), [("td", "2"), ("integrated", "0qd")])
def test_flows_lists_and_the_manual_pass_axe_in_japanese(worker, taxonomy, keys):
    round, page = make_round(taxonomy=taxonomy, language="ja"), worker.page
    worker.open(link_to(round), "ａｎｎ").wait_for("label")
    expect(worker.part("position")).to_have_text("発話 1 / 2")
    worker.press(*keys)
    assert_accessible(page)
    worker.press("m")
    expect(worker.part("help")).to_contain_text(round.version.scheme.categories[-1].definition["ja"])
    expect(worker.part("help")).to_contain_text("モデルが英語から翻訳")
    assert_accessible(page)


def test_declining_can_be_reconsidered_and_failing_the_test_ends_the_task(worker):
    round = make_guarded_round()
    worker.open(link_to(round), "ann").consent(agree=False)
    assert (worker.outcome(), worker.code()) == ("no_consent", "")
    worker.part("reconsider").click()
    admit(worker, round)
    assert (worker.finish("2"), worker.outcome()) == ("", "screened_out")


def test_waiting_ends_by_itself(worker):
    round = make_round(open_now=False)
    worker.open(link_to(round), "ann").wait_for("wait")
    assert_accessible(worker.page)
    open_round(round)
    assert worker.wait_for("label")


def test_a_prolific_worker_types_nothing_and_is_sent_back(worker):
    round, page = make_round(dialogues=1), worker.page
    link = links.add_link(work_of(round.posting), "prolific")
    completion = prolific.completion_url(link.completion_code)
    page.route(completion, lambda route: route.fulfill(body="Thanks"))
    page.goto(link.url)
    expect(worker.part("reason")).to_contain_text("open it from Prolific again")
    assert_accessible(page)
    worker.open(f"{link.url}?PROLIFIC_PID={'a' * 24}&STUDY_ID={'b' * 24}&SESSION_ID={'c' * 24}")
    assert worker.finish() == link.completion_code
    page.wait_for_url(completion)
    assert Participant.objects.get().submission.session_id == "c" * 24


def test_a_withdrawn_link_keeps_newcomers_out_and_says_why(worker):
    round = make_round(language="ja")
    url = link_to(round)
    links.revoke(main_link(round.posting))
    worker.open(url, "ann")
    expect(worker.part("error")).to_contain_text("このリンクは無効になりました")


def test_a_known_id_in_another_browser_does_not_get_the_code(worker):
    round = make_round(dialogues=1)
    assert worker.open(link_to(round), "ann").finish()
    worker.page.evaluate("localStorage.clear()")
    assert worker.open(link_to(round), "ann").code() == ""
    expect(worker.part("withheld")).to_be_visible()
