"""Fixtures for every test. Those that need something which may be missing skip with the reason."""

import os
import shutil
from pathlib import Path

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from access.models import RESEARCHERS
from crowd import http
from tests.support.clients import api_client
from tests.support.services import Postgres, Redis
from tests.support.site import Site

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def real_data():
    """The folder with DBDC3-dev.zip and reference.json."""
    folder = Path(os.environ.get("HATAN_TEST_DATA", ""))
    if not (folder / "DBDC3-dev.zip").exists():
        pytest.skip("HATAN_TEST_DATA does not name a folder with DBDC3-dev.zip")
    return folder.resolve()


@pytest.fixture(autouse=True)
def files_of_its_own(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture(autouse=True)
def no_earlier_joins():
    http.counts.clear()


@pytest.fixture
def researcher(db):
    """A test client signed in as a researcher."""
    user = User.objects.create_user("researcher", is_staff=True)
    user.groups.add(Group.objects.get_or_create(name=RESEARCHERS)[0])
    return signed_in(user)


@pytest.fixture
def reader(db):
    return signed_in(User.objects.create_user("reader", is_staff=True))


@pytest.fixture
def api(db):
    """A client of the REST API, with a researcher's token."""
    return api_client()


def signed_in(user):
    from django.conf import settings

    client = Client()
    client.force_login(user, backend=settings.AUTHENTICATION_BACKENDS[-1])
    return client


@pytest.fixture(scope="session")
def postgres():
    if not Postgres.is_installed():
        pytest.skip("Postgres is not installed")
    server = Postgres().start()
    yield server
    server.remove()


@pytest.fixture
def redis():
    if not Redis.is_installed():
        pytest.skip("Redis is not installed")
    server = Redis().start()
    yield server
    server.stop()


@pytest.fixture
def site(request, tmp_path):
    """Real processes: on Postgres and Redis under --postgres, and otherwise embedded."""
    env = {}
    if request.config.getoption("--postgres"):
        env = {
            "DATABASE_URL": request.getfixturevalue("postgres").create_database(),
            "REDIS_URL": request.getfixturevalue("redis").url,
        }
    site = Site(tmp_path / "site", **env)
    yield site
    site.stop()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def new_page(browser):
    """Opens pages that share no cookies or storage. An uncaught error in any of them fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options))
        contexts[-1].set_default_timeout(60_000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        return page

    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def live(live_server, transactional_db, settings):
    """The address of a server inside this process, which shares the test's database. It runs no jobs."""
    settings.SITE_URL = live_server.url
    return live_server.url
