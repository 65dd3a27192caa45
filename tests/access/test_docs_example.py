import re
import subprocess
import sys

from tests.support.site import ROOT


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/rest-api.md").read_text(), re.DOTALL)


def test_the_example_goes_from_a_file_to_the_table_that_the_doc_shows(site):
    site.run("user", "add", "kei")
    env = site.env | {"HATAN_URL": site.url, "HATAN_TOKEN": site.run("token", "create", "notebook").stdout.strip()}
    site.serve_with_workers()
    (site.folder / "labels.csv").write_text(blocks("csv")[0])
    script = "\n".join([*blocks("python"), "assert set(whole.dialogue) == {'d1', 'd2'}"])
    ran = subprocess.run([sys.executable, "-c", script], env=env, cwd=site.folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.split() == blocks("text")[0].split()
