"""A key goes only where an admin or the operator has tied it."""

from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.urls import reverse

from chat.client import Failure, ask
from chat.models import KeyTie, System
from tests.chat.standin import KEY, KEY_VARIABLE, StandIn
from tests.chat.systems import make_system
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json
from tests.support.fixtures import signed_in

pytestmark = pytest.mark.django_db
HELLO = [{"speaker": "user", "text": "Hello"}]
FIELDS = {"name": "bot", "model": "m", "timeout": 30, "key_variable": KEY_VARIABLE}


def ties():
    return list(KeyTie.objects.values_list("origin", flat=True))


def test_a_researcher_can_use_a_key_only_where_it_is_tied(api, researcher):
    hatan("system", "tie", KEY_VARIABLE, "https://API.example.org:443/v1")
    assert api.post("/api/v1/systems/", FIELDS | {"url": "https://api.example.org/other"}).status_code == 201
    for url in ("http://api.example.org", "https://api.example.org:444", "https://api.example.org.example.net"):
        assert "is not tied to" in api.patch("/api/v1/systems/bot/", {"url": url}).json()["detail"]
        assert "is not tied to" in researcher.post(reverse("chat:new_system"), FIELDS | {"name": "b", "url": url}).text
    assert api.patch("/api/v1/systems/bot/", {"key_variable": f"{KEY_VARIABLE}_2"}).status_code == 400
    assert ties() == ["https://api.example.org"]


def test_the_tie_is_checked_again_at_each_call(endpoint):
    system = make_system(endpoint)
    with StandIn() as elsewhere, pytest.raises(Failure, match="is not tied"):
        ask(System(url=elsewhere.url, key_variable=KEY_VARIABLE), HELLO)
    assert hatan_json("system", "untie", KEY_VARIABLE, endpoint.url) == {"ties": []}
    with pytest.raises(Failure, match="is not tied"):
        ask(system, HELLO)
    assert not endpoint.requests + elsewhere.requests


def test_the_operator_ties_a_key_by_naming_it():
    hatan("system", "add", "bot", "--url", "http://a.example/v1", "--model", "m", "--key-variable", KEY_VARIABLE)
    with pytest.raises(CommandError, match="hatan system tie"):
        hatan("system", "change", "bot", "--url", "http://b.example/v1")
    hatan("system", "change", "bot", "--url", "http://b.example/v1", "--key-variable", KEY_VARIABLE)
    assert ties() == ["http://a.example", "http://b.example"]


def test_an_admin_ties_a_new_key_by_saving_and_any_other_on_purpose():
    admin, keys = signed_in(User.objects.create_superuser("admin")), reverse("chat:keys")
    page = admin.post(reverse("chat:new_system"), FIELDS | {"url": "http://a.example/v1"}).url
    assert "is not tied to" in admin.post(page, FIELDS | {"url": "http://b.example/v1"}).text
    assert KEY not in admin.post(keys, {"tie": "", "variable": KEY, "origin": "http://b.example"}).text
    admin.post(keys, {"tie": "", "variable": KEY_VARIABLE, "origin": "http://b.example/v1"})
    admin.post(keys, {"untie": "", "variable": KEY_VARIABLE, "origin": "http://a.example"})
    assert ties() == ["http://b.example"] and "http://b.example" in admin.get(keys).text

    api, tie = api_client("admin"), {"variable": KEY_VARIABLE, "origin": "http://c.example"}
    made = [api.post("/api/v1/key-ties/", tie).json() for _ in range(2)]
    assert made[0] == made[1] and made[0] in api.get("/api/v1/key-ties/").json()["results"]
    assert api.delete(f"/api/v1/key-ties/{made[0]['id']}/").status_code == 204 and len(ties()) == 1


def test_the_migration_ties_each_existing_system():
    for name, url, variable in (
        ("a", "https://A.example/v1", KEY_VARIABLE),
        ("b", "https://a.example/v2", KEY_VARIABLE),
        ("c", "http://c.example", ""),
    ):
        System.objects.create(name=name, url=url, key_variable=variable)
    import_module("chat.migrations.0002_key_ties").tie_existing_systems(apps, None)
    assert ties() == ["https://a.example"]
