from chat.actions import save_system, tie_key
from chat.models import System
from tests.chat.standin import KEY_VARIABLE


def make_system(endpoint, name="alpha", **fields):
    tie_key(KEY_VARIABLE, endpoint.url)
    given = {"url": endpoint.url, "model": f"{name}-1", "key_variable": KEY_VARIABLE, "openings": "Hi there."}
    return save_system(System(), name=name, **given | fields)
