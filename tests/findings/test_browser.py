from django.contrib.auth.models import User
from django.urls import reverse
from playwright.sync_api import expect

from tests.agreement.rounds import random_votes, voted_round
from tests.annotation.accessibility import assert_accessible
from tests.support.site import PASSWORD
from tests.support.study import sign_in


def test_a_researcher_slices_the_findings_opens_turns_plans_and_shares(live, page, tmp_path):
    round = voted_round(random_votes("NB PB B", turns=48), subsets=("old", "new"))
    User.objects.create_superuser("admin", "", PASSWORD)
    sign_in(page, live)
    page.goto(live + reverse("studio:round", args=[round.pk]))
    page.get_by_role("link", name="Findings", exact=True).click()
    expect(page.locator(".sentences")).to_contain_text("Can't tell yet whether the breakdown rate differs")
    assert_accessible(page)

    page.get_by_label("Margin, in points").fill("5")
    page.get_by_role("button", name="Plan").click()
    expect(page.get_by_role("heading", name="What a margin of ±5 points needs")).to_be_in_viewport()

    page.get_by_label("Group by").select_option(label="Position in the dialogue")
    page.get_by_label("Only dialogues with").fill("subset=old")
    page.get_by_role("button", name="Show").click()
    page.locator("#rates svg a", has_text="Turn 4, B Breakdown").click()
    expect(page.get_by_role("heading", name="B Breakdown · Turn 4")).to_be_visible()
    expect(page.locator(".example").first).to_contain_text("turn 4 · old")
    assert_accessible(page)

    page.get_by_role("link", name="Back to the findings").click()
    expect(page.get_by_label("Group by")).to_have_value("@position")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download to share").click()
    download.value.save_as(tmp_path / "findings.html")
    page.goto((tmp_path / "findings.html").as_uri())
    expect(page.locator("main")).to_contain_text("Only dialogues with subset=old.")
    assert_accessible(page)
