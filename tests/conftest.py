"""Chooses the database before Django starts: SQLite, or with `--postgres` a server of the run's own."""

import gc
import os
import shutil
import tempfile
from pathlib import Path

import django
import pytest
from hypothesis import settings as hypothesis_settings

from tests.support.services import Postgres

SLOW_FIXTURES = {"site", "browser", "real_data", "postgres"}
DATABASE_FIXTURES = {"db", "transactional_db", "site"}

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run on a private Postgres server instead of SQLite")
    parser.addoption("--all", action="store_true", help="also run the slow tests")


def pytest_configure(config):
    for name in [name for name in os.environ if name.startswith("HATAN_") and name != "HATAN_TEST_DATA"]:
        del os.environ[name]
    os.environ.pop("DATABASE_URL", None)
    os.environ.pop("REDIS_URL", None)
    data_dir = Path(tempfile.mkdtemp(prefix="hatan-tests-"))
    config.add_cleanup(lambda: shutil.rmtree(data_dir, ignore_errors=True))
    os.environ.update(
        DJANGO_SETTINGS_MODULE="hatan.settings",
        DJANGO_ALLOW_ASYNC_UNSAFE="1",  # Playwright keeps an event loop running in the test's thread
        HATAN_DATA_DIR=str(data_dir),
        HATAN_URL="http://testserver",
    )
    if config.getoption("--postgres") and Postgres.is_installed():
        server = Postgres(durable=False).start()
        config.add_cleanup(server.remove)
        os.environ["DATABASE_URL"] = server.create_database()
    django.setup()
    django.conf.settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    config.pluginmanager.import_plugin("tests.support.fixtures")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    first_cases = {}
    for item in items:
        is_further_case = first_cases.setdefault(item.nodeid.partition("[")[0], item) is not item
        if SLOW_FIXTURES & set(item.fixturenames) or (is_further_case and config.getoption("--postgres")):
            item.add_marker("slow")

    def is_wanted(item):
        has_database = item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames)
        if config.getoption("--postgres") and not has_database:
            return False  # the run on SQLite has had it
        return config.getoption("--all") or not item.get_closest_marker("slow")

    # A test that is asked for by its file or name always runs.
    if not (config.getoption("keyword") or any(".py" in argument for argument in config.args)):
        config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
        items[:] = filter(is_wanted, items)


def pytest_collection_finish():
    gc.freeze()  # or each collection would walk all that the tests import, and statsmodels asks for many


def pytest_runtest_setup(item):
    if item.config.getoption("--postgres") and not Postgres.is_installed():
        pytest.skip("Postgres is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skipped test fails in CI: {report.longrepr[-1]}"
    return report
