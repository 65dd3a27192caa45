"""One click is one action on every admin form, and what was typed survives an expired sign-in."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client
from playwright.sync_api import expect

from access.actions import set_active
from access.models import SentForm, Token
from annotation.models import Round
from corpus.models import Batch
from tests.support.fixtures import signed_in
from tests.support.study import PASSWORD, make_corpus, sign_in

TOKENS = "/admin/tokens/"


@pytest.fixture
def admin(db):
    return signed_in(User.objects.create_superuser("admin", "", PASSWORD))


def form_of(client, path, **values):
    return values | {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(path).text)[1]}


def secret_in(reply):
    return re.search(r'id="secret" readonly value="([^"]+)', reply.text)[1]


def let_pass(**time):
    SentForm.objects.update(sent_at=F("sent_at") - timedelta(**time), answered_at=F("answered_at") - timedelta(**time))


def test_a_reload_shows_the_same_token_for_some_minutes_and_never_makes_another(admin):
    form = form_of(admin, TOKENS, name="notebook")
    secret = secret_in(admin.post(TOKENS, form))
    assert secret not in str(SentForm.objects.values().get())
    let_pass(minutes=1)
    assert secret_in(admin.post(TOKENS, form)) == secret
    assert secret not in Client().post(TOKENS, form).text
    assert signed_in(User.objects.create_superuser("other")).post(TOKENS, form).status_code == 409
    let_pass(hours=1)
    assert "sent before" in admin.post(TOKENS, form).text
    assert Token.objects.count() == 1
    assert secret_in(admin.post(TOKENS, form_of(admin, TOKENS, name="notebook"))) != secret
    assert SentForm.objects.exclude(reply="").count() == 1


def test_a_double_click_on_ones_own_reset_shows_the_password_and_stays_signed_in(admin):
    path, cookies = f"/admin/accounts/{User.objects.get().pk}/", admin.cookies["sessionid"].value
    form = form_of(admin, "/admin/accounts/", action="reset")
    first = secret_in(admin.post(path, form))
    admin.cookies["sessionid"] = cookies  # the browser dropped the first reply
    assert secret_in(admin.post(path, form)) == first
    assert User.objects.get().check_password(first)
    assert admin.get("/admin/").status_code == 200


def test_a_refused_form_can_be_sent_again(admin):
    User.objects.create_user("ann")
    form = form_of(admin, "/admin/accounts/", name="ann", role="reader")
    assert admin.post("/admin/accounts/", form).status_code == 400
    User.objects.filter(username="ann").delete()
    assert admin.post("/admin/accounts/", form).status_code == 200


@pytest.mark.slow
def test_two_clicks_at_once_act_once(live, admin):
    corpus = make_corpus(dialogues=40)
    pages = {
        f"/admin/corpora/{corpus.pk}/batches/new/": {"count": 5, "per_system": 1, "seed": 0},
        "/admin/rounds/new/": {"turns": f"corpus:{corpus.pk}", "annotators": 2, "language": "en", "lease_minutes": 9},
    }
    with httpx.Client(base_url=live, cookies={"sessionid": admin.cookies["sessionid"].value}) as client:
        version = re.search(r'value="(\d+)" selected>breakdown', client.get("/admin/rounds/new/").text)[1]
        for path, values in pages.items():
            form = form_of(client, path, version=version, **values)
            with ThreadPoolExecutor() as pool:
                clicks = [pool.submit(client.post, path, data=form) for _ in range(3)]
            assert len({click.result().headers["location"] for click in clicks}) == 1
    assert (Batch.objects.count(), Round.objects.count()) == (5, 1)


@pytest.mark.parametrize("lost", ["sessionid", None])
def test_what_was_typed_survives_an_expired_sign_in(live, admin, page, lost):
    sign_in(page, live)
    page.goto(live + TOKENS)
    page.fill("[name=name]", "対話 notebook")
    page.context.clear_cookies(name=lost)
    page.press("[name=name]", "Enter")
    for password in ("wrong", PASSWORD):
        expect(page.get_by_role("heading")).to_have_text("Your sign-in has expired")
        assert not Token.objects.exists()
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(password)
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in and send it").click()
    expect(page.locator("#secret")).to_be_visible()
    assert Token.objects.get().name == "対話 notebook"


def test_an_outdated_form_is_offered_again_only_if_it_came_from_this_site(admin):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = admin.cookies
    form = {"name": "typed words", "csrfmiddlewaretoken": "x" * 64}
    assert "Send it again" in strict.post(TOKENS, form, headers={"Origin": "http://testserver"}).text
    assert "typed words" not in strict.post(TOKENS, form, headers={"Origin": "http://elsewhere.test"}).text
    assert not Token.objects.exists()


def test_an_account_that_is_activated_again_needs_its_password(admin, reader):
    user = User.objects.get(username="reader")
    set_active(user, False)
    set_active(user, True)
    assert (reader.get("/admin/").status_code, admin.get("/admin/").status_code) == (302, 200)
