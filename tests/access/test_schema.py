"""The OpenAPI schema, of every app's endpoints."""

from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.core.management import call_command
from playwright.sync_api import expect

from access.api import openapi
from tests.access.walking import every_route
from tests.support.site import PASSWORD
from tests.support.study import make_round, run_jobs, sign_in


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
    page.click("h3[data-tag=Judgements]")
    page.click("text=List a round's judgements")
    expect(page.get_by_text("Rows per page.")).to_be_visible()
    assert hosts - {""} == {urlsplit(live).netloc}


def test_the_reference_page_imports_a_file_and_downloads_a_csv_as_it_is(live, page, api, tmp_path):
    User.objects.create_superuser("admin", "", PASSWORD)
    make_round()
    sign_in(page, live)
    page.set_extra_http_headers({"Authorization": f"Bearer {api.token}"})
    page.goto(f"{live}/admin/api/")

    page.click("h3[data-tag='Imports and exports']")

    def try_out(path):
        operation = page.locator(f".opblock:has([data-path='/api/v1/{path}'])").first
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        return operation

    (logs := tmp_path / "logs.csv").write_text("dialogue,speaker,text\n1,user,Hi\n1,system,Hello\n")
    importing = try_out("imports/")
    importing.locator("input[type=file]").set_input_files(logs)
    importing.locator("[data-property-name=name] input[type=text]").fill("logs")
    importing.get_by_role("button", name="Execute").click()
    expect(importing.locator(".live-responses-table")).to_contain_text("202")
    run_jobs()
    assert api.get("/api/v1/corpora/logs/").json()["dialogues"] == 1

    exporting = try_out("rounds/{name}/export/")
    exporting.locator("[data-param-name=name] input").fill("round")
    exporting.locator("[data-param-name=format] select").select_option("csv")
    exporting.get_by_role("button", name="Execute").click()
    with page.expect_download() as download:
        exporting.get_by_role("link", name="Download file").click()
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbfdialogue")
