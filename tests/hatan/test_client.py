import re
import subprocess
import sys

import pytest

from hatan import Client, HatanError
from tests.support.clients import site_token
from tests.support.site import ROOT


def test_the_documented_notebook_runs_and_refusals_name_their_cause(site, monkeypatch):
    monkeypatch.setenv("HATAN_TOKEN", site_token(site))
    monkeypatch.setenv("HATAN_URL", site.url)
    site.serve_with_workers()
    made = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/notebooks.md").read_text(), re.S)[1], made)
    assert list(made["votes"].label) == ["B", "B", "NB", "PB"]
    assert made["agreement"].value["agreement_rate"] == 0.5
    rates = made["rates"].set_index(["group", "code"]).rate
    assert (rates["old", "PB+B"], rates["new", "PB+B"], bool(made["rates"].attrs["sentences"])) == (1, 0.5, True)
    assert (made["round"]["state"], made["round"]["items"]) == ("open", 1)

    hatan = Client()
    assert list(hatan.table("rounds/", limit=1).name) == ["pilot", "first"]
    assert hatan.close_round("first")["state"] == "closed"
    assert hatan.differences("pilot").attrs["round"] == "pilot"
    hatan.import_dialogues([{"q": "Why?", "a": "Because."}], "own names", map={"user": "q", "reply": "a"})
    assert hatan.get("corpora/own names/")["dialogues"] == 1
    with pytest.raises(HatanError, match=r"no round named 'a/b'|no such endpoint"):
        hatan.report("a/b")
    with pytest.raises(HatanError, match=r"--map|field"):
        hatan.import_dialogues([{"x": 1}], "refused")


@pytest.mark.slow
def test_it_loads_no_django():
    code = "import sys; from hatan import Client; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
