from django.contrib.auth.models import User
from playwright.sync_api import expect

from taxonomy.models import Version
from tests.agreement.rounds import flow_answer, from_counts, random_votes, reported_round, voted_round
from tests.support.site import PASSWORD
from tests.support.study import run_jobs, sign_in


def open_report(page, live, round):
    User.objects.create_superuser("admin", "", PASSWORD)
    sign_in(page, live)
    page.goto(f"{live}/admin/rounds/{round.pk}/report/")


def test_a_researcher_waits_for_a_report_moves_the_threshold_and_reviews(live, page):
    round = voted_round(from_counts([(5, 14, 11), (12, 13, 5), (16, 6, 8), (0, 15, 15)]))
    open_report(page, live, round)
    expect(page.get_by_text("The report is being computed")).to_be_visible()
    run_jobs()
    expect(page.locator(".tally")).to_contain_text("3 NB")

    page.get_by_label("Threshold slider").fill("0.45")
    expect(page.locator(".tally")).to_contain_text("2 NB")
    page.get_by_role("link", name="Row shares").click()
    expect(page.locator(".heat svg")).to_contain_text("shares of each row")
    assert "threshold=0.45" in page.url
    assert page.get_by_role("link", name="Export").get_attribute("href").endswith("?threshold=0.45")

    page.get_by_role("link", name="Majority labels").click()
    page.get_by_role("link", name="Review these").click()
    expect(page.get_by_role("heading", name="PB Possible breakdown").first).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("a")
    expect(page.get_by_text("2 of 4")).to_be_visible()
    page.get_by_label("Note").press_sequentially("a bad reply")
    page.get_by_role("radio", name="B Breakdown").check()
    page.get_by_role("button", name="Dispute").click()
    page.get_by_role("link", name="All turns with votes").click()
    expect(page.get_by_text("50% disputed")).to_be_visible()
    assert round.reviews.get(label="B").note == "a bad reply"


def test_a_researcher_goes_from_a_confusion_to_the_next_draft(live, page):
    scheme, votes = Version.objects.named("bu").scheme, random_votes("1 4 9", skill=1)
    votes["a"] = votes["b"] = [code.replace("9", "10") for code in votes["a"]]
    paths = {name: [flow_answer(scheme, code, comment=f"By {name}") for code in row] for name, row in votes.items()}
    open_report(page, live, reported_round(paths, taxonomy="bu"))
    expect(page.locator(".steps li").first).to_contain_text("Merge “9 Lack of information” and “10 Unclear relation”")

    page.locator('.heat a[href$="row=9&column=10"]').click()
    expect(page.get_by_text("By a").first).to_be_visible()
    page.get_by_role("button", name="Make it an example of 9").first.click()
    page.get_by_role("button", name="Merge in the next draft").click()
    expect(page.get_by_text("9 and 10 are merged in this draft")).to_be_visible()
    assert len(Version.objects.get(number=None).scheme.categories) == 12
