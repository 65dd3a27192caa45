from tests.chat.conftest import endpoint

__all__ = ["endpoint"]
