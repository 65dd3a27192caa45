import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.test import Client

from access import actions
from access.actions import create_token
from access.models import role_of
from core.errors import Refusal
from tests.support.clients import bearing
from tests.support.commands import hatan_json
from tests.support.fixtures import signed_in

pytestmark = pytest.mark.django_db


def signs_in(name, password):
    return Client().post("/admin/login/", {"username": name, "password": password}).status_code == 302


@pytest.fixture
def boss():
    return signed_in(actions.add_account("boss", "admin")[0])


@pytest.mark.parametrize("role", ["admin", "researcher", "reader"])
def test_the_printed_password_signs_in_with_the_role(role):
    made = hatan_json("user", "add", "kei", "--role", role)
    assert signs_in("kei", made["password"])
    assert hatan_json("user", "list") == {"users": [{"name": "kei", "role": role, "active": True}]}


@pytest.mark.parametrize("name", ["", "two words", "x" * 151, "nul\0", "<b>", "BOSS"])
def test_a_bad_or_taken_name_is_refused(boss, name):
    with pytest.raises(Refusal):
        actions.add_account(name, "reader")
    assert User.objects.count() == 1


def test_a_reset_ends_the_old_password_and_its_sessions():
    user, old = actions.add_account("kei", "reader")
    session = signed_in(user)
    new = hatan_json("user", "reset", "kei")["password"]
    assert session.get("/admin/tokens/").status_code == 302
    assert not signs_in("kei", old) and signs_in("kei", new)


def test_deactivating_ends_sessions_and_tokens_and_activating_revives_no_token():
    user, password = actions.add_account("kei", "researcher")
    session, script = signed_in(user), bearing(create_token(user, "script")[1])
    hatan_json("user", "deactivate", "kei")
    assert session.get("/admin/tokens/").status_code == 302 and not signs_in("kei", password)
    hatan_json("user", "activate", "kei")
    assert signs_in("kei", password)
    assert script.get("/api/v1/jobs/").status_code == 401


@pytest.mark.parametrize("change", [("role", "boss", "reader"), ("deactivate", "boss")])
def test_one_admin_always_stays(boss, change):
    with pytest.raises(CommandError, match="only admin"):
        hatan_json("user", *change)
    hatan_json("user", "add", "deputy", "--role", "admin")
    changed = hatan_json("user", *change)
    assert (changed["role"], changed["active"]) != ("admin", True)


def test_an_admin_manages_accounts_on_the_page(boss):
    added = boss.post("/admin/accounts/", {"name": "kei", "role": "reader"})
    password = added.context["secret"]
    assert password in added.text and "no-store" in added["Cache-Control"] and signs_in("kei", password)
    assert password not in boss.get("/admin/accounts/").text

    url = f"/admin/accounts/{User.objects.get(username='kei').pk}/"
    boss.post(url, {"action": "role", "role": "researcher"})
    assert role_of(User.objects.get(username="kei")) == "researcher"
    assert boss.post(url, {"action": "role", "role": "king"}).status_code == 400
    password = boss.post(url, {"action": "reset"}).context["secret"]
    assert signs_in("kei", password)
    boss.post(url, {"action": "deactivate"})
    assert not signs_in("kei", password)


def test_a_refused_name_stays_in_the_form(boss):
    refused = boss.post("/admin/accounts/", {"name": "two words", "role": "reader"})
    assert refused.status_code == 400 and 'value="two words"' in refused.text and "no spaces" in refused.text


@pytest.mark.parametrize(
    ("new", "taken"),
    [("short one", False), ("password1234", False), ("839201748392017", False), ("seven grey herons", True)],
)
def test_a_chosen_password_must_be_strong(new, taken):
    user, old = actions.add_account("kei", "reader")
    signed_in(user).post("/admin/password_change/", {"old_password": old, "new_password1": new, "new_password2": new})
    assert signs_in("kei", new) == taken


def test_createsuperuser_makes_an_admin_in_an_empty_data_folder(site):
    site.env["DJANGO_SUPERUSER_PASSWORD"] = "seven grey herons"
    site.run("createsuperuser", "--noinput", "--username", "root", "--email", "root@example.org")
    made = site.json("token", "create", "script")
    assert (made["user"], made["read_only"]) == ("root", False)


def test_tokens_by_command():
    with pytest.raises(CommandError, match="hatan user add"):
        hatan_json("token", "create", "script")
    actions.add_account("kei", "researcher")
    actions.add_account("rin", "reader")
    with pytest.raises(CommandError, match="--user"):
        hatan_json("token", "create", "script")
    made = hatan_json("token", "create", "script", "--user", "kei", "--read-only")
    script = bearing(made.pop("token"))
    assert hatan_json("token", "list") == {"tokens": [made]} and made["read_only"]
    assert hatan_json("token", "list", "--user", "rin") == {"tokens": []}
    assert script.get("/api/v1/jobs/").status_code == 200
    hatan_json("token", "revoke", str(made["id"]))
    assert script.get("/api/v1/jobs/").status_code == 401
    with pytest.raises(CommandError, match="There is no token"):
        hatan_json("token", "revoke", "9" * 30)
