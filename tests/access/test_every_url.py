"""Every URL, with real objects behind it, as each kind of visitor."""

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from access import actions
from access.actions import create_token
from tests.access.arguments import json_body
from tests.access.walking import crawl, every_route, path_to, request
from tests.access.world import build_world, personal_data
from tests.support import audiences as who
from tests.support.fixtures import signed_in

AUDIENCE = who.by_url_name()

ACCOUNTS = {"reader", "researcher", "admin"}
# (who may read, who may write). Of the visitors below, all others must be turned away.
LET_IN = {
    who.WORKERS: ({"worker", "another worker"},) * 2,
    who.ITS_WORKER: ({"worker"},) * 2,
    who.SIGNED_IN: (ACCOUNTS | {"another site"}, ACCOUNTS),
    who.READERS: (ACCOUNTS | {"another site", "read-only token"}, {"researcher", "admin"}),
    who.RESEARCHERS: ({"researcher", "admin", "another site"}, {"researcher", "admin"}),
    who.ADMINS: ({"admin"},) * 2,
}
# Django's admin has these for kinds of model page that Hatan doesn't use.
ANSWERS_NOBODY = {"admin:autocomplete", "admin:view_on_site", "admin:catch_all_view"}


@pytest.fixture
def world(db):
    return build_world()


def account(role):
    """Has both a session and a token."""
    user = actions.add_account(role, role)[0]
    client = signed_in(user)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(user, 'walk')[1]}"
    return client


def visitors(world):
    """Two lists, for pages and for the API."""
    clients = {role: account(role) for role in ACCOUNTS} | {"outsider": Client()}
    read_only = create_token(User.objects.get(username="admin"), "walk", read_only=True)[1]
    # A form on another site sends the researcher's cookies, but has no CSRF token.
    another_site = Client(enforce_csrf_checks=True)
    another_site.cookies = clients["researcher"].cookies
    return (
        clients | {"another site": another_site},
        clients | {"read-only token": Client(headers={"Authorization": f"Bearer {read_only}"})},
    )


def is_turned_away(reply):
    return reply.status_code in (401, 403) or reply.get("Location", "").startswith("/admin/login/")


def test_the_table_has_every_url_and_no_other():
    assert {name for name, _ in every_route()} == set(AUDIENCE), "Say in the app's audience.py who may use it."


@pytest.mark.slow
def test_each_url_lets_in_exactly_its_audience(world):
    of_pages, of_api = visitors(world)
    faults = []
    for name, route in every_route():
        if AUDIENCE[name] == who.BY_DJANGO:
            continue
        is_chat = name.startswith("collection:")
        workers = (world.chatter, world.other_chatter) if is_chat else (world.worker, world.other_worker)
        is_api = route.startswith("api/")
        clients = (of_api if is_api else of_pages) | {"worker": workers[0].client, "another worker": workers[1].client}
        methods = ["GET", "POST", "DELETE", *(["PUT", "PATCH"] if is_api else [])]
        faults += _faults(name, path_to(world, name, route), json_body(world, name), clients, methods)
    assert not faults, "\n".join(faults)


def _faults(name, path, body, clients, methods):
    audience, is_reached = AUDIENCE[name], name in ANSWERS_NOBODY | {"unknown"}
    for method in methods:
        for visitor, client in clients.items():
            statements = []
            with connection.execute_wrapper(lambda run, sql, *more, to=statements: to.append(sql) or run(sql, *more)):
                reply = request(client, method, path, body)
            seen = f"{name}: {method} {path} as {visitor} gives {reply.outcome}"
            if reply.status_code >= 500:
                yield seen
            elif audience == who.ANYONE:
                is_reached |= visitor == "outsider" and reply.status_code not in (401, 403, 404, 405)
            elif visitor in LET_IN[audience][method != "GET"]:
                is_reached |= reply.status_code not in (404, 405)
                if is_turned_away(reply) and name not in ANSWERS_NOBODY:
                    yield f"{seen}, but is for {audience}"
            elif not (is_turned_away(reply) or _is_as_good(name, reply)):
                yield f"{seen}, but is only for {audience}"
            elif writes := [sql for sql in statements if _changes_data(sql)]:
                yield f"{seen}, and writes {writes[0]}"
    if not is_reached:
        yield f"{name}: nobody reaches {path}, so nothing was tested. Give it real objects in world.py."


def _is_as_good(name, reply):
    """Other replies that give nothing away."""
    hides_others_work = AUDIENCE[name] == who.ITS_WORKER and reply.status_code == 404
    has_no_session = name == "admin:logout" and reply.status_code == 302
    return reply.status_code == 405 or hides_others_work or has_no_session


def _changes_data(sql):
    return sql.lstrip().startswith(("INSERT", "UPDATE", "DELETE")) and '"access_token" SET "used_at"' not in sql


@pytest.mark.slow
def test_a_reader_is_shown_no_personal_data_and_no_link_that_is_closed_to_them(world):
    secrets, open_to_readers = personal_data(), (who.READERS, who.SIGNED_IN)
    paths = [path_to(world, name, route) for name, route in every_route() if AUDIENCE[name] in open_to_readers]
    faults = []
    for path, referrer, reply in crawl(account("reader"), paths):
        faults += [f"{path} shows {what}" for what, texts in secrets.items() if any(it in reply.body for it in texts)]
        if reply.status_code >= (403 if referrer else 500):
            faults.append(f"{path}, linked from {referrer}, gives {reply.outcome}")
    assert not faults, "\n".join(faults)
