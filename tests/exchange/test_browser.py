from pathlib import Path

from playwright.sync_api import expect

from tests.exchange.files import Desk, csv_rows, dbdc, unzipped
from tests.support.study import sign_in


def test_from_a_folder_to_a_download_and_a_release(site, page, tmp_path):
    desk = Desk(tmp_path / "My study")
    desk.save("first/システム/d1.log.json", dbdc())
    desk.save("revised/システム/d1.log.json", dbdc(votes=[("ann", "T"), ("bob", "T")], reply="<b>Trains</b>"))
    desk.save("revised/システム/d1.log.context", "A paragraph")
    site.add_admin()
    site.serve_with_workers()
    sign_in(page, site.url)

    page.goto(f"{site.url}/admin/corpora/import/")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="choose a folder").click()
    chooser.value.set_files(desk.folder)
    expect(page.get_by_label("Corpus name")).to_have_value("My study")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("is there twice")
    page.get_by_role("button", name="Take My study/revised/*").click()
    expect(page.locator(".chat")).to_contain_text("<b>Trains</b>")
    expect(page.locator(".chat")).to_contain_text("PB × 2")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Continue").click()

    page.get_by_role("link", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = csv_rows(Path(download.value.path()).read_bytes())
    assert [(row["label"], row["subset"]) for row in rows] == [("", "システム"), ("PB", "システム"), ("PB", "システム")]
    assert rows[0]["context"] == "A paragraph"

    page.get_by_role("button", name="Make a release").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the release").click()
    assert "data/turns.parquet" in unzipped(Path(download.value.path()).read_bytes())


def test_a_log_with_its_own_names_is_mapped_in_the_preview(site, page, real_data):
    site.add_admin()
    site.serve_with_workers()
    sign_in(page, site.url)
    page.goto(f"{site.url}/admin/corpora/import/")
    page.get_by_label("File or zip").set_input_files(real_data / "tau-bench.zip")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Try messages=traj").click()
    expect(page.locator(".chat")).to_contain_text("get_user_details")
    for field in ("task_id", "trial"):
        page.get_by_label(f"Read {field} as").select_option("Dialogue id")
    page.get_by_role("button", name="Preview with these roles").click()
    expect(page.get_by_role("heading", name="First dialogue")).to_contain_text("0-0")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("with 50 dialogues")).to_be_visible()
