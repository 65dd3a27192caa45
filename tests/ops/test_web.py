"""What the web server's processes load, and when."""

import httpx

from tests.support.services import wait_until


def test_every_web_process_loads_statsmodels_once_one_has_served_an_admin_page(site):
    site.env |= {"HATAN_WEB_PROCESSES": "2", "PYTHONPROFILEIMPORTTIME": "1"}
    site.serve()
    assert httpx.post(f"{site.url}/api/v1/work/next/", timeout=60).status_code == 401
    assert "statsmodels" not in site.log()
    assert httpx.get(f"{site.url}/admin/login/", timeout=60).is_success
    wait_until(lambda: site.log().count(" statsmodels.tools\n") == 2, "both processes to load it")
