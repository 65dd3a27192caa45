import pytest

from tests.chat.standin import KEY, KEY_VARIABLE, StandIn


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with StandIn() as server:
        yield server
