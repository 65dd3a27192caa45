"""Labelling in a real browser."""

import time

import pytest
from playwright.sync_api import expect

from annotation.models import Assignment
from corpus.models import Dialogue, Turn
from crowd.actions.postings import change_terms
from taxonomy import actions
from taxonomy.scheme import Category
from tests.annotation.driver import WorkerPage
from tests.annotation.rounds import admit, link_to, make_guarded_round, stored
from tests.support.study import make_corpus, make_round


def begin(worker, exchanges=2, dialogues=1, **options):
    round = make_round(corpus=make_corpus(dialogues=dialogues, exchanges=exchanges), **options)
    worker.open(link_to(round), "ann").wait_for("label")
    return round


def judged(worker):
    return worker.page.locator(".judged .text")


def test_one_key_labels_one_key_goes_back_and_later_turns_stay_hidden(worker):
    round, page = begin(worker, exchanges=3, dialogues_per_worker=1), worker.page
    expect(worker.part("progress")).to_have_text("Dialogue 1 of 1")
    assert "Line 3" not in page.content()
    worker.press("1", "2")
    expect(judged(worker)).to_have_text("Line 6 of chat 0")
    worker.press("Backspace")
    expect(judged(worker)).to_have_text("Line 4 of chat 0")
    assert "Line 5" not in page.content()
    expect(page.get_by_role("button", pressed=True)).to_contain_text("Possible breakdown")
    worker.press("3", "1")
    assert worker.step == "review" and not round.judgements.exists()
    worker.press("ArrowLeft", "2")  # the last turn can still be corrected
    page.locator(".chip").first.click()
    worker.press("3")  # and after a jump back, the page returns to where the worker was
    worker.send()
    assert stored(round, "target__turn__index", "label") == [(2, "B"), (4, "B"), (6, "PB")]
    assert worker.code() == round.posting.participants.get().code
    expect(worker.part("saving")).to_have_text("Saved")


def test_a_held_key_labels_one_turn(worker):
    round, keyboard = begin(worker, exchanges=3), worker.page.keyboard
    for _ in range(5):
        keyboard.down("1")
    keyboard.up("1")
    expect(worker.part("position")).to_have_text("Turn 2 of 3")
    worker.page.focus(".option[value=B]")
    for _ in range(5):
        keyboard.down("Enter")
    expect(worker.part("position")).to_have_text("Turn 3 of 3")
    assert not round.judgements.exists()


def test_shortcuts_stay_out_of_typing_and_can_be_turned_off(worker):
    round, page = begin(worker), worker.page
    for event in ({"key": "1", "isComposing": True}, {"key": "1", "keyCode": 229}, {"key": "1", "ctrlKey": True}):
        page.dispatch_event("body", "keydown", event)
    worker.press("m", "1")
    page.uncheck("[data-part=shortcuts]")
    worker.press("Escape", "1", "m")
    expect(worker.part("help")).to_be_hidden()
    page.get_by_role("button", name="Manual").click()
    page.check("[data-part=shortcuts]")
    worker.press("Escape", "c", "1", "2", "Backspace")
    page.keyboard.insert_text("変です")
    worker.part("comment").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(worker.part("comment")).to_be_focused()
    expect(worker.part("position")).to_have_text("Turn 1 of 2")
    worker.press("Enter")
    page.dispatch_event("body", "keydown", {"key": "３"})  # as a Japanese keyboard may send it
    worker.label_dialogue("1")
    assert stored(round, "label", "comment") == [("B", "1変です"), ("NB", "")]


def test_time_is_counted_per_turn_and_not_in_another_tab(worker):
    page = worker.page
    page.clock.install()
    round = begin(worker)

    def set_hidden(is_hidden):
        page.evaluate("value => Object.defineProperty(document, 'hidden', {value, configurable: true})", is_hidden)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    page.clock.fast_forward("10:00")
    worker.press("1")
    set_hidden(True)
    page.clock.fast_forward("50:00")
    set_hidden(False)
    page.clock.fast_forward("20:00")
    worker.press("Backspace")
    page.clock.fast_forward("30:00")
    worker.label_dialogue("1")
    assert [milliseconds // 600_000 for milliseconds in stored(round, "milliseconds")] == [4, 2]


def test_a_flow_is_walked_by_yes_and_no_or_jumped_with_the_same_path(worker):
    round = begin(worker, exchanges=3, taxonomy="bu")
    expect(worker.page.locator(".rung")).to_have_count(len(round.version.scheme.questions))
    worker.press("n", "n", "n", "Backspace", "y")
    worker.press("3")
    worker.press("e")
    worker.send()
    walked, jumped, last = stored(round, "label", "path")
    assert walked == jumped and walked[0] == "3" and len(walked[1].split()) == 3
    assert last[0] == "13" and len(last[1].split()) == len(round.version.scheme.questions)


def test_each_category_of_a_branching_flow_is_at_most_two_keys_away(worker):
    keys = [f"{main}{n}" for main, size in enumerate((4, 5, 5), 1) for n in range(1, size + 1)] + list("4567")
    round = begin(worker, exchanges=len(keys), taxonomy="td")
    worker.press(*"".join(keys))
    worker.send()
    assert sorted(stored(round, "label")) == sorted(round.version.scheme.codes)


def test_without_the_flow_each_category_has_one_key(worker):
    round = begin(worker, exchanges=18, taxonomy="td", uses_flow=False)
    worker.press(*worker.page.locator(".option kbd").all_inner_texts())
    worker.send()
    assert stored(round, "label", "path") == [(code, "") for code in round.version.scheme.codes]


def test_very_many_categories_are_typed_as_numbers(worker):
    draft = actions.start_taxonomy("wide")
    with actions.changing(draft) as scheme:
        scheme.categories = [Category(code=f"K{n}", name={"en": f"Kind {n}"}) for n in range(1, 41)]
    actions.publish_version(draft, "first")
    round = begin(worker, taxonomy="wide")
    worker.press(*"04", *"40")
    worker.send()
    assert stored(round, "label") == ["K4", "K40"]


def test_several_labels_keep_to_their_rules(worker):
    round = begin(worker, exchanges=3, taxonomy="integrated")
    worker.press("Enter", "q", "w", "5", "0")  # 10 takes the place of 11 and 12
    expect(worker.part("remark")).to_contain_text("can't go with")
    worker.press("Enter", "6", "7", "2", "Enter")  # 2 stands alone
    worker.page.click("label:has([value='1'])")
    worker.press("7", "6", "8", "8", "Enter")
    worker.send()
    assert stored(round, "label") == ["5+10", "2", "6+7"]


def test_a_dialogue_can_be_skipped_with_a_reason(worker):
    begin(worker, dialogues=2)
    worker.part("skip").click()
    worker.page.get_by_label("It is offensive").check()
    worker.page.get_by_label("Details").fill("rude")
    worker.press("Enter")
    expect(judged(worker)).to_have_text("Line 2 of chat 1")
    assert Assignment.objects.get(state="skipped").skip_reason == "Offensive: rude"


def test_markup_is_shown_as_text_and_the_context_is_in_view(worker):
    markup = "<img src=x onerror=alert(1)></script><b>hi</b>"
    round = make_round(dialogues=1)
    change_terms(round.posting, instructions=markup)
    Dialogue.objects.update(context=markup)
    Turn.objects.filter(index=2).update(text=markup)
    Turn.objects.filter(index=1).update(text="")
    worker.open(link_to(round), markup)
    expect(judged(worker)).to_have_text(markup)
    expect(worker.part("contextText")).to_have_text(markup)
    expect(worker.part("log")).to_contain_text("(no text)")
    expect(worker.page.locator("img, b")).to_have_count(0)


@pytest.mark.parametrize("taxonomy", ["breakdown", "bu"])
def test_on_a_phone_the_turn_and_the_choices_are_in_view(live, new_page, taxonomy):
    worker = WorkerPage(new_page(viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True))
    round, page = begin(worker, exchanges=6, taxonomy=taxonomy), worker.page
    for _ in range(6):
        expect(judged(worker)).to_be_in_viewport(ratio=1)
        expect(page.locator(".option").first).to_be_in_viewport(ratio=1)
        page.locator(".option").first.tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    worker.part("send").tap()
    assert worker.code() and round.judgements.count() == 6


def test_the_second_half_of_a_double_tap_does_nothing(live, new_page):
    worker = WorkerPage(new_page(viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True))
    round, page = begin(worker, dialogues=2), worker.page
    screen = page.context.new_cdp_session(page)

    def double_tap(control):
        control.tap(trial=True)
        box, now = control.bounding_box(), time.time()
        for delay in (0, 0.1):  # the taps carry their own times, so a slow machine changes nothing
            finger = [{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}]
            for kind, points in (("touchStart", finger), ("touchEnd", [])):
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": now + delay})
            page.wait_for_timeout(100)

    double_tap(page.locator(".option[value=B]"))
    expect(worker.part("position")).to_have_text("Turn 2 of 2")
    double_tap(page.locator(".option[value=PB]"))
    assert worker.step == "review" and not round.judgements.exists()
    double_tap(worker.part("send"))
    expect(worker.part("progress")).to_have_text("Dialogue 2")
    expect(worker.part("position")).to_have_text("Turn 1 of 2")
    page.locator(".option[value=NB]").tap()
    worker.press("2", "Enter")  # the keyboard is never held back
    worker.code()
    assert stored(round, "label") == ["B", "PB", "NB", "PB"]


def test_enter_does_not_press_again_what_was_clicked(worker):
    begin(worker, exchanges=3, taxonomy="integrated")
    worker.press("5", "Enter", "6", "Enter")
    worker.part("back").click()
    worker.press("Enter")
    expect(worker.part("position")).to_have_text("Turn 3 of 3")
    worker.press("7")
    worker.part("details").click()
    worker.press("Enter")
    assert worker.step == "review"


def test_on_the_smallest_phone_the_feedback_and_continue_are_in_view(live, new_page):
    worker = WorkerPage(new_page(viewport={"width": 320, "height": 568}, is_mobile=True, has_touch=True))
    round = make_guarded_round(notes="required")
    round.exercises.filter(kind="practice").update(key=[{"turn": 2, "accept": ["NB"], "feedback": "It follows. " * 30}])
    admit(worker.open(link_to(round), "ann"), round)
    worker.page.locator(".option[value=B]").tap()
    expect(worker.page.locator(".option[value=B]")).to_be_in_viewport(ratio=0.9)
    worker.page.keyboard.type("Odd\n")
    expect(worker.part("verdict")).to_be_in_viewport(ratio=1)
    expect(worker.part("goOn")).to_be_in_viewport(ratio=1)
