from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client, RequestFactory

from access import actions, queries
from access.addresses import client_address

HERE, ELSEWHERE, PROXY = "192.0.2.1", "198.51.100.7", "10.0.0.1"


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, ELSEWHERE, PROXY),
        (1, HERE, HERE),
        (1, f"{ELSEWHERE}, {HERE}", HERE),
        (2, f"{ELSEWHERE}, {HERE}, 10.0.0.2", HERE),
        (2, HERE, HERE),
        (1, "", PROXY),
        (1, "unknown", PROXY),
        (1, f"{HERE}:50123", HERE),
        (1, f"::ffff:{HERE}", HERE),
        (1, "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        (1, "[2001:db8:1:2::9]:443", "2001:db8:1:2::"),
    ],
)
def test_the_address_is_the_one_that_the_outermost_proxy_saw(settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert client_address(RequestFactory().get("/", REMOTE_ADDR=PROXY, HTTP_X_FORWARDED_FOR=forwarded)) == address


def attempt(password, forwarded=HERE, name="kei"):
    client = Client(REMOTE_ADDR=PROXY, HTTP_X_FORWARDED_FOR=forwarded)
    return client.post("/admin/login/", {"username": name, "password": password})


@pytest.fixture
def password(db, settings):
    settings.PROXIES = 1
    return actions.add_account("kei", "researcher")[1]


@pytest.fixture
def locked(password):
    assert [attempt("wrong").status_code for _ in range(5)] == [200, 200, 200, 200, 429]


def test_a_lock_out_holds_against_the_right_password_and_a_claimed_address(password, locked):
    refused = attempt(password, f"{ELSEWHERE}, {HERE}")
    assert (refused.status_code, refused["Retry-After"]) == (429, "900")
    assert "15 minutes" in refused.text


def test_a_lock_out_spares_other_addresses_and_other_accounts(password, locked):
    assert attempt(password, ELSEWHERE).status_code == 302
    assert attempt(actions.add_account("rin", "reader")[1], name="rin").status_code == 302
    assert attempt(password).status_code == 429


def test_a_lock_out_ends_on_time_however_often_it_is_tried(password, locked):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=14))
    assert attempt("wrong").status_code == 429
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=2))
    assert attempt(password).status_code == 302


def test_a_reset_lifts_a_lock_out(locked):
    assert attempt(actions.reset_password(queries.account_named("kei"))).status_code == 302


def test_a_wrong_password_keeps_the_name_and_is_not_stored(password):
    assert 'value="kei"' in attempt("nearly right").text
    assert "nearly right" not in str(AccessAttempt.objects.values().get())


@pytest.mark.parametrize("name", ["nul\0", "x" * 5000, "ｋｅｉ"])
def test_an_odd_name_is_only_a_failure(password, name):
    assert attempt("wrong", name=name).status_code == 200


def test_error_pages_are_plain_and_say_what_to_do(reader):
    assert "There is no such page" in Client().get("/nowhere/").text
    assert "An admin can change your role" in reader.get("/admin/accounts/").text
    assert "This form has expired" in Client(enforce_csrf_checks=True).post("/admin/login/").text
    assert "another address" in Client().get("/admin/login/", HTTP_HOST="other.test").text


def test_the_page_for_a_crash_needs_no_database():
    from django.views.defaults import server_error

    assert "Something went wrong" in server_error(RequestFactory().get("/")).text
