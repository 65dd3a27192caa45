"""Asking why: over the worker API, and at the keyboard."""

import pytest
from playwright.sync_api import expect

from annotation.actions.rounds import close_round
from annotation.answers import codes_needing_notes
from annotation.models import Note
from taxonomy import actions
from taxonomy.models import Version
from tests.annotation.accessibility import assert_accessible
from tests.annotation.rounds import link_to, stored
from tests.support.study import ApiWorker, make_corpus, make_round


def notes_on_breakdowns(**options):
    source = make_round("source", annotators=1, dialogues=1)
    ApiWorker(source, "first").finish("B")
    close_round(source)
    return make_round(source=source, notes="only", **options)


def notes():
    return list(Note.objects.order_by("target__turn__index").values_list("target__turn__index", "text"))


@pytest.mark.parametrize("comment", [None, "", " \u3000\n"])
def test_a_round_that_asks_why_refuses_pb_or_b_without_a_note(db, comment):
    round = make_round(notes="required")
    worker = ApiWorker(round)
    assignment = worker.take()
    for code in ("PB", "B"):
        refused = worker.submit(assignment, {"labels": [code], "comment": comment})
        assert refused.status_code == 400 and "needs a note" in refused.text and not round.judgements.exists()
    worker.submit(assignment, lambda turn: "NB" if turn["index"] == 2 else {"labels": ["B"], "comment": "Off topic"})
    assert stored(round, "label", "comment") == [("NB", ""), ("B", "Off topic")]


def test_a_category_can_need_a_note_in_any_round(db):
    draft = actions.start_draft(Version.objects.named("integrated"))
    with actions.changing(draft) as scheme:
        scheme.category("6").needs_note = True
    actions.publish_version(draft, "6 needs a note")
    worker = ApiWorker(make_round(taxonomy="integrated"))
    assignment = worker.take()
    assert worker.submit(assignment, {"labels": ["5", "6"]}).status_code == 400
    assert worker.submit(assignment, "5").status_code == 200


def test_under_an_error_taxonomy_asking_why_is_for_others(db):
    scheme = Version.objects.named("bu").scheme
    assert (codes_needing_notes(scheme, "required"), codes_needing_notes(scheme, "optional")) == ({"13"}, set())


def test_a_round_of_notes_takes_no_label_and_needs_a_note_on_each_turn_that_broke_down(db):
    round = notes_on_breakdowns()
    worker = ApiWorker(round)
    assignment = worker.take()
    assert "only notes" in worker.submit(assignment, {"labels": ["B"], "comment": "Rude"}).text
    assert "needs a note" in worker.submit(assignment, {}).text
    worker.submit(assignment, {"comment": "Rude"})
    assert notes() == [(2, "Rude"), (4, "Rude")] and not round.judgements.exists()


def test_a_note_is_typed_without_leaving_the_keyboard(worker):
    round, page = make_round(corpus=make_corpus(dialogues=1, exchanges=4), notes="required"), worker.page
    worker.open(link_to(round), "ann").wait_for("label")
    worker.press("3", "Enter", "Space", "Enter")
    expect(worker.part("position")).to_have_text("Turn 1 of 4")
    assert_accessible(page)
    page.keyboard.type("1 mad claim\n12")
    worker.press("Escape", "ArrowRight")
    page.reload()
    expect(worker.part("position")).to_have_text("Turn 3 of 4")
    worker.press("Enter")
    page.keyboard.type("vague\n3")
    worker.press("Escape", "1")  # on second thoughts
    worker.send()
    assert stored(round, "label", "comment") == [("B", "1 mad claim"), ("NB", ""), ("PB", "vague"), ("NB", "")]


def test_the_enter_that_ends_a_japanese_conversion_does_not_end_the_note(worker):
    round, page = make_round(dialogues=1, notes="required", language="ja"), worker.page
    worker.open(link_to(round), "ann").wait_for("label")
    ime = page.context.new_cdp_session(page)
    worker.press("3")
    ime.send("Input.imeSetComposition", {"text": "むじゅん", "selectionStart": 4, "selectionEnd": 4})
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    ime.send("Input.insertText", {"text": "矛盾"})
    worker.part("comment").dispatch_event("keydown", {"key": "Enter", "keyCode": 229})  # as Safari sends it
    expect(worker.part("position")).to_have_text("発話 1 / 2")
    worker.press("Enter", "2")
    ime.send("Input.imeSetComposition", {"text": "へん", "selectionStart": 2, "selectionEnd": 2})
    worker.part("forward").click()
    worker.send()
    assert stored(round, "label", "comment") == [("B", "矛盾"), ("PB", "へん")]


def test_a_flow_that_ends_at_others_asks_why(worker):
    round = make_round(dialogues=1, taxonomy="bu", notes="required")
    worker.open(link_to(round), "ann").wait_for("label")
    worker.page.keyboard.type("eit reads out a password\n1")
    worker.send()
    assert stored(round, "label", "comment") == [("13", "it reads out a password"), ("1", "")]


def test_a_round_of_notes_is_only_typing(worker):
    worker.open(link_to(notes_on_breakdowns()), "ann").wait_for("label")
    assert_accessible(worker.page)
    worker.page.keyboard.type("\nmakes it up")
    for _ in range(4):
        worker.page.keyboard.down("Enter")
    worker.page.keyboard.up("Enter")
    worker.page.keyboard.type("contradicts\n")
    worker.page.locator(".chip").first.click()
    worker.page.keyboard.type(" again\n")
    worker.send()
    assert notes() == [(2, "makes it up again"), (4, "contradicts")]


def test_notes_on_a_whole_corpus_pass_over_the_turns_that_are_fine(worker):
    worker.open(link_to(make_round(dialogues=1, notes="only")), "ann").wait_for("label")
    worker.page.keyboard.type("\nrepeats\n")
    expect(worker.page.locator(".chip")).to_have_text(["Nothing wrong", "✎ repeats"])
    worker.send()
    assert notes() == [(4, "repeats")]


def test_a_double_click_on_a_label_leaves_the_note_ready_for_typing(worker):
    worker.open(link_to(make_round(notes="required")), "ann").wait_for("label")
    worker.page.dblclick(".option[value=B]")
    expect(worker.part("comment")).to_be_focused()
