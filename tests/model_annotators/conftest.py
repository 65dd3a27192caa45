import pytest

from tests.chat.conftest import endpoint

__all__ = ["endpoint"]


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr("model_annotators.runner.FIRST_WAIT", 0)
