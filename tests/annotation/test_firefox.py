"""The worker page's main test again, in Firefox. Playwright can't drive a stock build, so Mozilla's own client does."""

import shutil

import pytest

from corpus.models import Turn
from tests.annotation.rounds import link_to, stored
from tests.support.services import free_port, wait_until
from tests.support.study import make_corpus, make_round

pytestmark = pytest.mark.slow
BACKSPACE, ENTER = "\ue003", "\ue007"  # as WebDriver names them


@pytest.fixture
def firefox(tmp_path):
    from marionette_driver.marionette import Marionette

    if not (program := shutil.which("firefox") or shutil.which("firefox-esr")):
        pytest.skip("Firefox is not on PATH")
    browser = Marionette(app="fxdesktop", bin=program, port=free_port(), headless=True, gecko_log=str(tmp_path / "log"))
    browser.start_session()
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


def test_one_key_labels_one_key_goes_back_and_later_turns_stay_hidden(live, firefox):
    corpus = make_corpus(dialogues=1, exchanges=3)
    corpus.is_markdown = True
    corpus.save()
    Turn.objects.filter(index=2).update(text="**Line 2**\n\n| a | b |\n| - | - |\n| 1 | $x^2$ |")
    round = make_round(corpus=corpus, dialogues_per_worker=1, notes="required")

    def shown(selector, text=""):
        def found():
            return [
                it for it in firefox.find_elements("css selector", selector) if it.is_displayed() and text in it.text
            ]

        return wait_until(found, f"{selector} with {text!r}")[0]

    def press(*keys):
        typing = firefox.actions.sequence("key", "keyboard")
        for key in "".join(keys):
            typing.key_down(key).key_up(key)
        typing.perform()

    firefox.navigate(link_to(round))
    shown("[name=worker]").send_keys("ann", ENTER)
    shown(".judged strong", "Line 2")
    shown(".judged table math")
    assert "Line 3" not in firefox.page_source
    press("1", "1")
    shown(".judged", "Line 6 of chat 0")
    press(BACKSPACE)
    shown(".judged", "Line 4 of chat 0")
    assert "Line 5" not in firefox.page_source
    press("3", "It's 1/2 off", ENTER)  # Firefox searches the page on ' and /
    shown(".judged", "Line 6 of chat 0")
    press("1")
    shown(".desk[data-step=review]")
    assert not round.judgements.exists()
    press(ENTER)
    shown("main[data-screen=done]")
    assert stored(round, "target__turn__index", "label", "comment") == [
        (2, "NB", ""),
        (4, "B", "It's 1/2 off"),
        (6, "NB", ""),
    ]
    shown("[data-part=saving]", "Saved")
