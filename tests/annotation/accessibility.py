from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    """No serious finding, in the light colours or the dark."""
    for colours in ("dark", "light"):
        page.emulate_media(color_scheme=colours)
        found = Axe().run(page).response["violations"]
        serious = [it for it in found if it["impact"] in ("serious", "critical")]
        assert not [(colours, it["id"], node["html"], node["failureSummary"]) for it in serious for node in it["nodes"]]
