"""Drives the worker page in a browser, as a worker would."""

import re

from playwright.sync_api import expect


class WorkerPage:
    def __init__(self, page):
        self.page = page

    def open(self, url, worker=None):
        """Opens a link and starts. Give `worker` where a plain link asks for an id."""
        self.page.goto(url)
        self.wait_for("welcome")
        if worker is not None:
            self.page.fill("[name=worker]", worker)
        self.page.click("button[value=start]")
        return self

    def wait_for(self, *screens):
        """Of welcome, consent, questions, label, chat, wait, done and problem. Returns the one that came."""
        main = self.page.locator("main")
        expect(main).to_have_attribute("data-screen", re.compile(f"^({'|'.join(screens)})$"))
        return main.get_attribute("data-screen")

    def part(self, name):
        return self.page.locator(f"[data-part={name}]")

    def consent(self, agree=True):
        self.page.click(f"button[value={'agree' if agree else 'decline'}]")

    def answer_questions(self, answers):
        """`answers` maps each question's id to a choice or to free text."""
        self.wait_for("questions")
        for name, answer in answers.items():
            if self.page.locator(f"[type=radio][name='{name}']").count():
                self.page.locator(f"fieldset:has([name='{name}'])").get_by_label(answer, exact=True).check()
            else:
                self.page.fill(f"[name='{name}']", answer)
        self.page.click("main form button")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @property
    def step(self):
        """choose, feedback, review or sent."""
        return self.part("desk").get_attribute("data-step")

    def label_turns(self, keys="1"):
        """Labels each turn left by pressing `keys`, or the keys that `keys(text of the turn)` gives.

        NB, PB and B are "1", "2" and "3". Where several labels are allowed, end with Enter: ["5", "6", "Enter"].
        Keys that stop short of a category in a flow are pressed again.
        """
        self.page.wait_for_selector(".desk:not([data-step=sent])")
        for _ in range(500):
            if (step := self.step) == "review":
                return
            if step == "feedback":
                self.press("Enter")
            else:
                self.press(*(keys(self.page.inner_text(".judged .text")) if callable(keys) else keys))
        raise AssertionError(f"The keys {keys} don't finish the dialogue")

    def send(self):
        """Sends the dialogue, and waits for the server's answer."""
        assignment = self.part("desk").get_attribute("data-assignment")
        self.press("Enter")
        expect(self.page.locator(f"[data-assignment='{assignment}']")).to_have_count(0)

    def label_dialogue(self, keys="1"):
        self.label_turns(keys)
        self.send()

    def finish(self, keys="1"):
        """Labels all that there is, practice and tests too, and returns the completion code ("" if none)."""
        while self.wait_for("label", "done") == "label":
            self.label_dialogue(keys)
        return self.code()

    def code(self):
        """A Prolific worker is sent on a few seconds after this shows: `page.wait_for_url` follows them."""
        self.wait_for("done")
        return self.part("code").text_content()

    def outcome(self):
        self.wait_for("done")
        return self.part("sheet").get_attribute("data-outcome")
