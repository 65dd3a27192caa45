"""docker-compose.yml and docs/deployment.md, without a Docker engine."""

import re
import shutil
import subprocess
import sys
import tomllib

import httpx
import pytest
import yaml

from tests.ops.crowd import Crowd
from tests.ops.processes import jobs_finish
from tests.support.services import free_port, is_listening, wait_until
from tests.support.site import PASSWORD, ROOT, Site

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
GUIDE = (ROOT / "docs/deployment.md").read_text()


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


@pytest.fixture
def production(tmp_path, postgres, redis):
    site = Site(tmp_path / "production", DATABASE_URL=postgres.create_database(), REDIS_URL=redis.url)
    yield site
    site.stop()


@pytest.mark.slow
def test_the_compose_file_is_valid_and_has_no_default_secret(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def validate(settings):
        (tmp_path / ".env").write_text(settings)
        return subprocess.run(
            [installed("docker-compose"), "config"], cwd=tmp_path, capture_output=True, text=True, env={}
        )

    assert "Set POSTGRES_PASSWORD" in validate("HATAN_URL=https://example.org\n").stderr
    assert validate("HATAN_URL=https://example.org\nPOSTGRES_PASSWORD=abc\n").returncode == 0
    assert set(SERVICES) == {"web", "worker", "beat", "postgres", "redis"}
    assert all("healthcheck" in service for service in SERVICES.values())


def test_the_compose_processes_start_together_pass_their_checks_and_run_a_round(production):
    site = production
    assert site.run("health", "worker", check=False).returncode == 1
    site.env["HATAN_URL"] = site.url
    address = {"web": ["--port", site.port], "worker": [], "beat": []}
    for name, port in address.items():
        site.start(*[word.replace("0.0.0.0", "127.0.0.1") for word in SERVICES[name]["command"][1:]], *port)
    for name, port in address.items():
        check = [*SERVICES[name]["healthcheck"]["test"][2:], *port]
        wait_until(lambda check=check: site.run(*check, check=False).returncode == 0, f"{name} to be healthy", 180)

    crowd = Crowd(site, dialogues=20, annotators=3, workers=32).start()
    try:
        wait_until(lambda: site.query("SELECT 1 FROM agreement_report"), "the report", 180)
    finally:
        crowd.stop()
    assert jobs_finish(site) == [1]
    assert site.json("report", "live")["judgements"] == 600


def test_production_mode_passes_the_deployment_checks(production):
    assert "no issues (0 silenced)" in production.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_a_researcher_signs_in_through_the_documented_proxy(site):
    port, caddy = free_port(), installed("caddy")
    public = site.env["HATAN_URL"] = f"https://localhost:{port}"
    site.add_admin()
    site.serve()
    options = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
    documented = re.search(r"```caddyfile\n(.*?)```", GUIDE, re.S)[1]
    config = documented.replace("hatan.example.org", f"localhost:{port}").replace("8000", str(site.port))
    (site.folder / "Caddyfile").write_text(options + config)
    home = {"HOME": str(site.folder), "PATH": ""}
    site.processes.append(subprocess.Popen([caddy, "run"], cwd=site.folder, env=home, stderr=subprocess.DEVNULL))
    wait_until(lambda: is_listening(port) and list(site.folder.rglob("localhost.crt")), "the proxy")

    def login_page():
        try:
            return browser.get("/admin/")
        except httpx.ConnectError:  # the certificate is written a moment before it is used
            return None

    with httpx.Client(base_url=public, verify=False, follow_redirects=True, headers={"Origin": public}) as browser:
        page = wait_until(login_page, "the certificate")
        form = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        dashboard = browser.post(page.url, data=form)
        assert (dashboard.status_code, dashboard.url) == (200, f"{public}/admin/")
        assert "strict-transport-security" in dashboard.headers
        assert all(cookie.secure for cookie in browser.cookies.jar)
    assert httpx.get(f"{site.url}/admin/").headers["location"].startswith("https://")


def test_every_setting_is_documented():
    sources = [
        path for path in ROOT.glob("[a-z]*/**/*.py") if path.relative_to(ROOT).parts[0] not in ("tests", "benchmarks")
    ]
    settings = {name for path in sources for name in re.findall(r'"(HATAN_[A-Z_]+)"', path.read_text())}
    assert len(settings) > 8
    assert {name for name in settings if name not in GUIDE} == set()


@pytest.mark.slow
def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--target", tmp_path / "installed"]
    subprocess.run([*pip, *tmp_path.glob("*.whl")], check=True)
    site = Site(tmp_path / "site", PYTHONPATH=str(tmp_path / "installed"))
    site.command = lambda *args: [tmp_path / "installed/bin/hatan", *map(str, args)]
    try:
        site.serve(command="demo")
        link = wait_until(lambda: re.search(r"http://\S+/w/\w+/", site.log()), "the worker link")[0]
        page = httpx.get(link).raise_for_status()
        assets = re.findall(r'"(/static/[^"]+)"', page.text + httpx.get(f"{site.url}/admin/login/").text)
        assert assets and all(httpx.get(site.url + asset).is_success for asset in assets)
        assert site.python("import hatan; print(hatan.__file__)").startswith(str(tmp_path / "installed"))
    finally:
        site.stop()


def test_no_file_in_the_working_folder_is_run(site):
    for name in ("corpus", "jobs", "numpy", "celery"):
        (site.folder / f"{name}.py").write_text(f"open({str(site.folder / 'ran')!r}, 'w')")
    site.env["HATAN_DATA_DIR"] = "data"
    site.python("from jobs.actions import enqueue; enqueue('report', 'Report', {'round_id': 0})")
    site.serve_with_workers()
    site.env["HATAN_DATA_DIR"] = str(site.folder / "data")
    wait_until(lambda: site.query("SELECT 1 FROM jobs_job WHERE state = 'done'"), "the job")
    assert not (site.folder / "ran").exists()


@pytest.mark.slow
def test_the_demo_runs_on_the_lowest_versions_allowed(tmp_path):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    python = tmp_path / "lowest/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "lowest"], check=True)
    lowest = [requirement.partition(",")[0].replace(">=", "==") for requirement in needed]
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile"]
    subprocess.run([*pip, *lowest], check=True)
    site = Site(tmp_path / "site")
    site.command = lambda *args: [python, ROOT / "manage.py", *map(str, args)]
    try:
        site.serve(command="demo")
        link = wait_until(lambda: re.search(r"http://\S+/w/\w+/", site.log()), "the worker link")[0]
        for url in (link, f"{site.url}/admin/login/", f"{site.url}/api/v1/schema/"):
            httpx.get(url, timeout=60).raise_for_status()
        assert jobs_finish(site)
    finally:
        site.stop()
