import pytest

from tests.annotation.driver import WorkerPage


@pytest.fixture
def worker(live, page):
    """A worker's browser. Anything that the content security policy blocks fails the test."""
    blocked = []
    page.on("console", lambda message: "Content Security Policy" in message.text and blocked.append(message.text))
    yield WorkerPage(page)
    assert not blocked
