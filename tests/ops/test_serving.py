"""The real web server, with slow clients and under a path."""

import re
import socket
from contextlib import ExitStack

import httpx
from playwright.sync_api import expect

from ops.transfers import MOST_AT_ONCE
from tests.support.clients import site_token
from tests.support.services import wait_until
from tests.support.study import sign_in

LONG_ROUND = """
import secrets
from corpus.models import Turn
from tests.support.study import make_round
make_round(dialogues=400)
Turn.objects.update(text=secrets.token_hex(5000))
"""


def test_paused_downloads_hold_up_no_worker(site):
    site.env["HATAN_WEB_PROCESSES"] = "1"
    site.python(LONG_ROUND)
    token, code = site_token(site), site.json("round", "show", "round")["join_code"]
    site.serve()
    export = "/api/v1/rounds/round/export/?format=jsonl"
    with ExitStack() as paused:
        statuses = []
        for _ in range(MOST_AT_ONCE + 2):
            client = paused.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.settimeout(60)
            client.connect(("127.0.0.1", site.port))
            client.sendall(
                f"GET {export} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\r\n".encode()
            )
            statuses.append(client.recv(12).split()[1])
        assert statuses == [b"200"] * MOST_AT_ONCE + [b"503"] * 2
        joined = httpx.post(f"{site.url}/api/v1/work/join/", json={"code": code, "worker": "ann"}, timeout=60)
        headers = {"Authorization": f"Bearer {joined.json()['token']}"}
        assert httpx.post(f"{site.url}/api/v1/work/next/", headers=headers, timeout=60).json()["state"] == "work"

    def whole_export():
        reply = httpx.get(site.url + export, headers={"Authorization": f"Bearer {token}"}, timeout=60)
        return reply.is_success and reply.text

    assert wait_until(whole_export, "a free place").count("\n") >= 400


def test_a_site_is_served_under_a_path(site, page):
    root = site.env["HATAN_URL"] = f"{site.url}/lab/hatan"
    site.add_admin()
    site.python("from tests.support.study import make_round; make_round()")
    site.serve_with_workers()  # it asks /healthz, as a proxy that takes the path off would
    astray = []
    page.on("response", lambda it: (it.status >= 400 or not it.url.startswith(root)) and astray.append(it.url))

    sign_in(page, root)
    page.get_by_role("link", name="round", exact=True).click()
    page.goto(site.json("round", "show", "round")["join_url"])
    page.get_by_role("textbox").fill("ann")
    page.keyboard.press("Enter")
    expect(page.get_by_text(re.compile("Line 2 of chat"))).to_be_visible()
    assert astray == []

    site.run("round", "close", "round")
    [(result,)] = wait_until(lambda: site.query("SELECT result FROM jobs_job WHERE state = 'done' LIMIT 1"), "the job")
    assert "/lab/hatan/admin/rounds/" in str(result)
    lists = httpx.get(f"{root}/api/v1/", headers={"Authorization": f"Bearer {site_token(site)}"}).json()["lists"]
    assert lists["rounds"] == f"{root}/api/v1/rounds/"
    assert httpx.get(f"{root}/api/v1/schema/", timeout=60).json()["servers"] == [{"url": "/lab/hatan"}]
