import re
from html.parser import HTMLParser
from urllib.parse import urljoin

from taxonomy import actions
from taxonomy.answers import stored_path
from taxonomy.models import Version, digest_of


def named(reference):
    return Version.objects.named(reference)


def draft_of(reference):
    return actions.start_draft(named(reference))


def saved(draft):
    return Version.objects.get(pk=draft.pk).scheme


def paths(scheme, question=None):
    """Every way through the flow, as (steps, code)."""
    question = scheme.question(question or scheme.flow.start)
    for choice in question.choices:
        step = f"{question.id}:{choice.id}"
        if choice.category:
            yield [step], choice.category
        else:
            yield from (([step, *steps], code) for steps, code in paths(scheme, choice.question))


def endings(scheme):
    """The code at the end of each path, which the server must accept."""
    return [code for steps, code in paths(scheme) if stored_path(scheme, steps, code)]


def key_of(draft, code):
    return saved(draft).category(code).key


def press(client, draft, action, **data):
    """Presses a button on a freshly loaded page."""
    data = {"action": action, "digest": digest_of(saved(draft))} | data
    return client.post(f"{draft.get_absolute_url()}act/", data, headers={"Referer": draft.get_absolute_url()})


class OpenForm(HTMLParser):
    """An editor's form as a browser holds it: read from the page, and sent back with whatever was typed."""

    def __init__(self, client, draft, page):
        super().__init__()
        self.client, self.url = client, urljoin(draft.get_absolute_url(), page)
        self.read(client.get(self.url))

    def read(self, response):
        self.response, self.values, self.open = response, {}, None
        self.feed(re.search(r"<form[^>]*data-guard.*?</form>", response.text, re.DOTALL)[0])

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name = attributes.get("name")
        if tag == "input" and (attributes["type"] != "checkbox" or "checked" in attributes):
            self.values.setdefault(name, []).append(attributes.get("value", "on" * ("checked" in attributes)))
        elif tag in ("textarea", "select"):
            self.open, self.values[name] = (tag, name), [""]
        elif tag == "option" and "selected" in attributes:
            self.values[self.open[1]] = [attributes["value"]]

    def handle_data(self, text):
        if self.open and self.open[0] == "textarea":
            self.values[self.open[1]] = [text.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self.open = None

    def save(self, **typed):
        response = self.client.post(self.url, self.values | typed)
        if "data-guard" in response.text:
            self.read(response)
        return response
