"""A whole study in the browser, on real processes and the real DBDC3 archive."""

import csv
import io
import json
import re
import zipfile
from collections import defaultdict

import httpx
import pytest
from playwright.sync_api import expect
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from tests.annotation.driver import WorkerPage
from tests.support.study import sign_in

NB, PB, B = "1", "2", "3"
# Two workers whose keys depend on the words alone, and who agree in part.
FIRST_STAGE = {
    "ann": lambda text: [NB, NB, PB, B, NB][len(text.split()) % 5],
    "ben": lambda text: [NB, NB, B, B, NB][len(text.split()) % 5],
}
# TD's flow: the second main category, and then its first or second subcategory.
SECOND_STAGE = {"cho": "21", "dev": "22"}


def click(page, name):
    page.get_by_role("link", name=name, exact=True).or_(page.get_by_role("button", name=name, exact=True)).last.click()


def figure(page, name):
    return page.locator(".figures > div").filter(has=page.get_by_text(name, exact=True)).locator("dd")


def test_from_the_archive_to_an_exported_corpus(site, page, new_page, real_data):
    site.add_admin()
    site.serve_with_workers()
    sign_in(page, site.url)
    import_the_archive(page, real_data)

    link = open_a_breakdown_round(page)
    for done, (name, keys) in enumerate(FIRST_STAGE.items(), 1):
        assert WorkerPage(new_page()).open(link, name).finish(keys)
        expect(figure(page, "Places filled")).to_contain_text(re.compile(rf"^{4 * done}\s+of 8"))
    expect(page.locator("h2 .badge")).to_have_text("Closed")
    overview = page.url
    click(page, "Report")
    expect(page.get_by_text("Next steps")).to_be_visible()
    shown_kappa = float(figure(page, "Fleiss' κ").inner_text().split()[0])

    page.goto(overview)
    link = start_the_error_round(page)
    for name, keys in SECOND_STAGE.items():
        WorkerPage(new_page()).open(link, name).finish(keys)
    expect(page.locator("h2 .badge")).to_have_text("Closed")
    click(page, "Export")
    with page.expect_download() as download:
        click(page, "Download CSV")

    api = with_a_token(page, site)
    first = labelled(api.get("breakdown-1/export/?format=csv").content)
    assert [len(votes) for votes in first.values()] == [2] * 40
    for votes in first.values():
        given = {{NB: "NB", PB: "PB", B: "B"}[keys(votes[0]["text"])] for keys in FIRST_STAGE.values()}
        assert {vote["label"] for vote in votes} == given
    kappa = fleiss_kappa(aggregate_raters([[vote["label"] for vote in votes] for votes in first.values()])[0])
    assert shown_kappa == pytest.approx(kappa, abs=0.005)

    second = labelled(download.value.path().read_bytes())
    assert second.keys() == {turn for turn, votes in first.items() if any(vote["label"] != "NB" for vote in votes)}
    assert {(vote["label"], vote["flow_path"]) for votes in second.values() for vote in votes} == {
        ("R1", "utterance:no response:yes information:yes"),
        ("R2", "utterance:no response:yes information:no understanding:yes"),
    }
    assert len(api.get("td-1/export/?format=jsonl").text.splitlines()) == len({dialogue for dialogue, _ in second})
    archive = zipfile.ZipFile(io.BytesIO(api.get("breakdown-1/export/?format=dbdc").content))
    logs = [json.loads(archive.read(name)) for name in archive.namelist()]
    assert sum(len(turn["annotations"]) for log in logs for turn in log["turns"]) == 80
    assert httpx.get(f"{site.url}/api/v1/rounds/td-1/export/?format=csv").status_code == 401

    site.run("export", "breakdown-1", "--format", "csv", "--output", "first.csv")
    site.run("import", "first.csv", "--name", "again")
    assert site.json("report", "again")["fleiss_kappa"] == pytest.approx(kappa, abs=1e-9)


def import_the_archive(page, real_data):
    reference = next(iter(json.loads((real_data / "reference.json").read_bytes())["reports"].values()))
    click(page, "Import dialogues")
    page.set_input_files("[name=file]", real_data / reference["file"])
    page.fill("[name=name]", "dbdc3")
    click(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text("dbdc3_revised")
    page.fill("[name=only]", reference["only"])
    click(page, "Preview again")
    page.click("button[name=import]")
    click(page, "Continue")
    page.get_by_role("link", name="Rounds").first.click()
    click(page, "dbdc3")
    expect(figure(page, "Dialogues done")).to_contain_text(str(reference["dialogues"]))
    click(page, "Report")
    expect(figure(page, "Fleiss' κ")).to_contain_text(f"{reference['fleiss_kappa']:.3f}")


def open_a_breakdown_round(page):
    page.get_by_role("link", name="Corpora").click()
    click(page, "dbdc3")
    click(page, "Split into batches")
    page.get_by_label("Dialogues from each system").fill("1")
    click(page, "Split")
    click(page, "New round")
    page.get_by_label("Batch", exact=True).select_option(label="Batch B (unused)")
    page.get_by_label("Workers per dialogue").fill("2")
    expect(page.locator("#forecast")).to_contain_text("40 turns in 4 dialogues, which makes 80 judgements")
    expect(page.locator("#forecast")).to_contain_text("Batch B was used before, in dbdc3")
    expect(page.get_by_label("Ask the decision flow")).to_be_hidden()
    click(page, "Create and open")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    click(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def start_the_error_round(page):
    page.get_by_label("Taxonomy").select_option(label="td@2 · Top-down (TD) error taxonomy")
    page.get_by_label("Workers per dialogue").fill("2")
    click(page, "Start the error-category round")
    return page.get_by_label("Worker link").input_value()


def with_a_token(page, site):
    page.get_by_role("link", name="API tokens").click()
    page.fill("form.card [name=name]", "script")
    click(page, "Make token")
    headers = {"Authorization": f"Bearer {page.input_value('#secret')}"}
    return httpx.Client(base_url=f"{site.url}/api/v1/rounds/", headers=headers, timeout=60)


def labelled(table):
    """The rows that have a label, by dialogue and turn."""
    votes = defaultdict(list)
    for row in csv.DictReader(io.StringIO(table.decode("utf-8-sig"), newline="")):
        if row["label"]:
            votes[row["dialogue"], row["turn"]].append(row)
    return votes
