import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from annotation.models import Round
from notes.actions import groups
from notes.queries import layout_of
from tests.annotation.accessibility import assert_accessible
from tests.notes.rounds import by_kind, grouped_round, grouping_of, noted_round
from tests.support.site import PASSWORD
from tests.support.study import ApiWorker, run_jobs, sign_in


@pytest.fixture
def visit(live, page):
    User.objects.create_superuser("admin", "", PASSWORD)
    sign_in(page, live)
    return lambda round, path="": page.goto(f"{live}/admin/rounds/{round.pk}/notes/{path}")


def settle(page):
    page.wait_for_selector("#board:not([aria-busy=true])")


def press(page, *keys):
    """As fast as they can be sent, without waiting for the server."""
    for key in keys:
        page.keyboard.press(key)


def listed(page):
    return [int(id) for id in page.locator("#notes").get_attribute("data-ids").split()]


def test_from_notes_to_a_published_taxonomy_and_a_round_under_it(visit, page):
    round = noted_round()
    kinds = by_kind(round)
    visit(round)
    expect(page.get_by_text("96 notes")).to_be_visible()
    page.get_by_role("link", name="Group", exact=True).click()
    page.get_by_role("button", name="Group the notes").click()
    page.wait_for_selector("[data-job]")
    run_jobs()
    page.wait_for_selector("#board")
    assert_accessible(page)

    for name, word in {"Repeats": "repeat", "Ignores": "question", "Rude": "rude", "False": "wrong"}.items():
        page.get_by_role("link", name="All notes").click()
        settle(page)
        press(page, "/")
        page.keyboard.type(f"{word}\n")
        settle(page)
        press(page, *["Shift+ArrowDown"] * 7, "m")
        page.keyboard.type(f"{name}\n")
        expect(page.locator("#said")).to_have_text(f"Placed 8 notes in “{name}”.")

    page.get_by_role("link", name="Suggestions").click()
    settle(page)
    first = listed(page)
    assert_accessible(page)
    press(page, *["Enter"] * 10)
    expect(page.locator("#sidebar")).to_contain_text("from 42 placed")
    settle(page)
    assert not set(first) & set(listed(page))
    page.get_by_role("button", name="Move all as suggested").click()
    expect(page.locator("#sidebar")).to_contain_text("4 groups")
    assert [set(it.notes) for it in grouping_of(round).summaries.values()] == [set(it) for it in kinds.values()]

    page.get_by_role("link", name="Make a taxonomy").click()
    page.get_by_role("button", name="Make the draft").click()
    page.get_by_role("link", name="Publish").first.click()
    page.fill("[name=note]", "Grown from notes")
    page.get_by_role("button", name="Publish").click()
    page.get_by_role("link", name="Start a round").click()
    page.fill("[name=name]", "grown")
    page.get_by_role("button", name="Create and open").click()
    expect(page.get_by_role("heading", name="grown")).to_be_visible()

    grown = Round.objects.named("grown")
    assert str(grown.version) == "noted errors@1" and grown.uses_flow
    assert [it.name["en"] for it in grown.version.scheme.categories] == [
        "Repeats",
        "Ignores",
        "Rude",
        "False",
        "Others",
    ]
    assert ApiWorker(grown).take()["turns"]


def test_sorting_by_keyboard(visit, page):
    round = grouped_round()
    visit(round, "groups/?group=1")
    notes = listed(page)
    expect(page.locator("#turn .focus")).to_be_visible()

    press(page, "Enter", "2", "j", "3", "r")
    page.keyboard.type("Just my kind\n")
    press(page, "d")
    page.keyboard.type("As sung.\n")
    settle(page)
    layout = layout_of(round)
    assert {note: layout.seats[note] for note in layout.placed} == {notes[0]: 1, notes[1]: 2, notes[3]: 3}
    assert (layout.group(1).name, layout.group(1).definition) == ("Just my kind", "As sung.")
    expect(page.locator(f"#note-{notes[1]}")).to_contain_text("Placed in")
    assert_accessible(page)

    press(page, "u", "u", "u", "Shift+U", "u")
    expect(page.locator("[name=name]")).to_have_value("")
    settle(page)
    assert layout_of(round).placed == {notes[0], notes[1]}

    press(page, "g")
    page.keyboard.press("Enter")
    expect(page.locator("#said")).to_contain_text("Merged")
    settle(page)
    press(page, "s")
    expect(page.locator("#said")).to_contain_text("Split")
    settle(page)
    page.go_back()
    expect(page.locator("#pane")).to_have_attribute("data-group", "2")


def test_an_imes_enter_does_not_end_a_name(visit, page):
    round = grouped_round(language="ja")
    visit(round, "groups/?group=1")
    press(page, "r")
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "しつれい", "selectionStart": 4, "selectionEnd": 4})
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    ime.send("Input.insertText", {"text": "失礼"})
    expect(page.locator("[name=name]")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#said")).to_contain_text("Renamed")
    assert layout_of(round).group(1).name == "失礼"


def test_sorting_by_mouse(visit, page):
    round = grouped_round()
    visit(round, "groups/?show=all")
    notes = listed(page)
    page.click(f"#note-{notes[0]} .tick")
    page.click(f"#note-{notes[2]}", modifiers=["Shift"])
    page.drag_and_drop(f"#note-{notes[1]}", '#sidebar [data-group="2"]')
    expect(page.locator("#said")).to_contain_text("Placed 3 notes")
    page.drag_and_drop('#sidebar [data-group="2"]', '#sidebar [data-group="1"]')
    expect(page.locator("#said")).to_contain_text("Merged")
    assert {layout_of(round).seats[note] for note in notes[:3]} == {1}

    settle(page)
    before = len(layout_of(round).groups)
    page.get_by_role("button", name="Split").dblclick()
    expect(page.locator("#said")).to_contain_text("Split")
    settle(page)
    assert len(layout_of(round).groups) == before + 1

    page.get_by_role("link", name="All notes").click()
    settle(page)
    page.locator("#notes > li").last.scroll_into_view_if_needed()
    expect(page.locator("#notes > li")).to_have_count(96)


def test_a_move_that_was_not_saved_is_not_shown_as_made(visit, page):
    round = grouped_round()
    visit(round, "groups/?group=1")
    groups.merge_groups(round, [2], 3)
    press(page, "2")
    expect(page.locator("#said")).to_contain_text("There is no group 2")
    expect(page.locator("#notes [data-placed]")).to_have_count(0)

    settle(page)
    page.context.set_offline(True)
    press(page, "Enter")
    expect(page.locator("#said")).to_contain_text("can't be reached")
    expect(page.locator("#notes [data-placed]")).to_have_count(0)
    assert not layout_of(round).placed
