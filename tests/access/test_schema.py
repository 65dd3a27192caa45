"""The OpenAPI schema, of every app's endpoints."""

from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.core.management import call_command
from playwright.sync_api import expect

from access.api import openapi
from tests.access.walking import every_route
from tests.support.site import PASSWORD
from tests.support.study import sign_in


def operations():
    return [(path, method, it) for path, methods in openapi()["paths"].items() for method, it in methods.items()]


def test_it_is_valid_and_has_no_warning(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/rounds/{name}/judgements/" in (tmp_path / "schema.yaml").read_text()


def test_it_has_every_endpoint_but_the_workers_and_a_summary_of_each():
    routes = {route for _, route in every_route() if route.startswith("api/v1/") and "/work/" not in route}
    assert len(openapi()["paths"]) == len(routes - {"api/v1/schema/"})
    assert [(path, method) for path, method, operation in operations() if not operation.get("summary")] == []


def test_the_reference_page_asks_no_other_host(live, page):
    User.objects.create_superuser("admin", "", PASSWORD)
    hosts = set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    sign_in(page, live)
    page.goto(f"{live}/admin/api/")
    page.click("text=List a round's judgements")
    expect(page.get_by_text("Rows per page.")).to_be_visible()
    assert hosts - {""} == {urlsplit(live).netloc}
