"""Who may use each URL. A new URL needs its name in `NAMES`, in its app's tests/APP/audience.py.

That module may also have these, for the tests that visit every URL:

    furnish(world)                      adds the app's own objects to tests/access/world.py's
    path_arguments(world, name)         {parameter: value} for the URL's route
    query_arguments(world, name)        the query, and a page's form, where the URL does nothing without one
    json_body(world, name)              for a worker's call, which checks the body before the token
"""

from importlib import import_module
from pathlib import Path

ANYONE = "anyone"
WORKERS = "any worker, with their token"
ITS_WORKER = "the worker whose assignment or chat it is"
SIGNED_IN = "any account, to write too"
READERS = "any account to read, and researchers to write"
RESEARCHERS = "researchers"
ADMINS = "admins"
BY_DJANGO = "researchers, by the rules of Django's admin"

_OF_NO_APP = {
    ANYONE: "home healthz unknown admin:login",
    SIGNED_IN: """admin:index admin:logout admin:password_change admin:password_change_done admin:search admin:jsi18n
        admin:autocomplete admin:view_on_site admin:catch_all_view""",
    # Django's own pages of models answer a POST with the list or a refusal. tests/annotation/test_admin.py has them.
    BY_DJANGO: "admin:app_list "
    + " ".join(
        f"admin:annotation_{model}_{page}"
        for model in ("judgement", "assignment")
        for page in ("changelist", "change", "history")
    ),
}


def modules():
    """By app."""
    apps = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/audience.py"))
    return {app: import_module(f"tests.{app}.audience") for app in apps}


def by_url_name():
    tables = {"": _OF_NO_APP} | {f"{app}:": module.NAMES for app, module in modules().items()}
    return {
        name if ":" in name else prefix + name: audience
        for prefix, table in tables.items()
        for audience, names in table.items()
        for name in names.split()
    }


def app_says(function, world, name):
    """What that function of the URL's own app gives, if it has one."""
    found = getattr(modules().get(name.partition(":")[0]), function, None)
    return (found and found(world, name)) or {}
