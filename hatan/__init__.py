"""Settings, URLs, the entry point, and the client for notebooks."""

from typing import Any

__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    """`from hatan import Client` loads pandas, which commands must not wait for."""
    if name in ("Client", "HatanError"):
        from hatan import client

        return getattr(client, name)
    raise AttributeError(name)
