"""Clients of the REST API, for any test."""

from django.contrib.auth.models import Group, User
from rest_framework.test import APIClient

from access.actions import create_token
from access.models import RESEARCHERS


def api_client(role="researcher", *, read_only=False):
    """Sends JSON, or files with format="multipart". Its `token` is the secret."""
    user, _ = User.objects.get_or_create(username=f"api-{role}", is_staff=True, is_superuser=role == "admin")
    if role == "researcher":
        user.groups.add(Group.objects.get_or_create(name=RESEARCHERS)[0])
    return bearing(create_token(user, "tests", read_only=read_only)[1])


def bearing(secret):
    client = APIClient(headers={"Authorization": f"Bearer {secret}"})
    client.token = secret
    return client


def site_token(site):
    """The secret of a researcher's token on a `Site` of real processes."""
    return site.python("from tests.support.clients import api_client; print(api_client().token)").strip()
