import pytest
from django.contrib.auth.models import User

from access import actions
from access.models import Token
from tests.support.clients import api_client, bearing
from tests.support.fixtures import signed_in
from tests.support.study import ApiWorker, make_round

pytestmark = pytest.mark.django_db


def may_write(client):
    return {404: True, 403: False}[client.post("/api/v1/jobs/0/retry/").status_code]


def test_a_token_is_shown_once_and_stored_hashed(researcher):
    made = researcher.post("/admin/tokens/", {"name": "notebook"})
    secret = made.context["secret"]
    assert secret in made.text and "no-store" in made["Cache-Control"]
    assert secret[:-4] not in researcher.get("/admin/tokens/").text + str(Token.objects.values().get())
    assert may_write(bearing(secret))

    researcher.post(f"/admin/tokens/{Token.objects.get().pk}/revoke/")
    refused = bearing(secret).get("/api/v1/jobs/")
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")


def test_a_token_never_has_more_than_its_owners_role():
    assert not may_write(api_client(read_only=True))
    client = api_client()
    assert may_write(client)
    actions.set_role(User.objects.get(), "reader")
    assert not may_write(client)
    User.objects.update(is_active=False)
    assert client.get("/api/v1/jobs/").status_code == 401


def test_a_readers_token_stays_read_only_when_they_are_promoted(reader):
    client = bearing(reader.post("/admin/tokens/", {"name": "notebook"}).context["secret"])
    actions.set_role(User.objects.get(), "researcher")
    assert not may_write(client)


def test_only_its_owner_and_admins_see_and_revoke_a_token(researcher, reader):
    reader.post("/admin/tokens/", {"name": "private notes"})
    revoke = f"/admin/tokens/{Token.objects.get().pk}/revoke/"
    assert "private notes" not in researcher.get("/admin/tokens/").text
    assert researcher.post(revoke).status_code == 404
    boss = signed_in(actions.add_account("boss", "admin")[0])
    assert "private notes" in boss.get("/admin/tokens/").text
    boss.post(revoke)
    assert Token.objects.get().revoked_at


def test_neither_a_session_nor_a_workers_token_opens_the_api(researcher):
    assert researcher.get("/api/v1/jobs/").status_code == 401
    assert ApiWorker(make_round()).client.get("/api/v1/jobs/").status_code == 401


def test_use_is_noted_without_a_write_for_each_request(django_assert_num_queries):
    client = api_client()
    client.get("/api/v1/jobs/")
    assert Token.objects.get().used_at
    with django_assert_num_queries(2):
        client.get("/api/v1/jobs/")
