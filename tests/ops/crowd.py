"""Workers who keep submitting through any fault, as the worker page does, and remember what was acknowledged."""

import threading
import time
import uuid
from collections import Counter

import httpx

from benchmarks.generated import EXCHANGES, write_chats
from tests.support.services import wait_until
from tests.support.study import answers_for


class Crowd:
    def __init__(self, site, dialogues=1500, annotators=8, workers=8):
        self.site, self.size = site, workers
        site.run("import", write_chats(site.folder / "chats.jsonl", dialogues), "--name", "chats")
        options = ["--corpus", "chats", "--taxonomy", "breakdown", "--annotators", annotators, "--open"]
        self.code = site.json("round", "create", "live", *options)["join_code"]
        self.acknowledged, self.failures, self.refusals = [], [], []
        self.stopping, self.threads = threading.Event(), []

    def start(self, urls=None):
        urls = urls or [self.site.url]
        self.threads = [threading.Thread(target=self.work, args=[urls[n % len(urls)]]) for n in range(self.size)]
        for thread in self.threads:
            thread.start()
        return self

    def work(self, url):
        with httpx.Client(base_url=f"{url}/api/v1/work/", timeout=60) as http:
            joined = self.post(http, "join/", {"code": self.code, "worker": uuid.uuid4().hex})
            http.headers["Authorization"] = f"Bearer {joined.get('token')}"
            reply = {"state": "wait"}
            while reply.get("state") in ("work", "wait") and not self.stopping.wait(0.05):
                if reply["state"] == "wait":
                    reply = self.post(http, "next/", {})
                    continue
                mark, assignment = uuid.uuid4().hex, reply["assignment"]
                answers = [answer | {"comment": mark} for answer in answers_for(assignment, "PB")]
                reply = self.post(http, f"assignments/{assignment['id']}/", {"answers": answers, "continue": True})
                if reply.get("saved"):
                    self.acknowledged.append(mark)

    def post(self, http, path, body):
        while not self.stopping.is_set():
            try:
                response = http.post(path, json=body)
                if response.is_client_error:
                    self.refusals.append(response.text)
                if not response.is_server_error:
                    return response.json()
                self.failures.append(response.status_code)
            except httpx.TransportError as error:
                self.failures.append(error)
            time.sleep(0.1)
        return {}

    def makes_progress(self, dialogues=30):
        goal = len(self.acknowledged) + dialogues
        wait_until(lambda: len(self.acknowledged) >= goal, "the workers to go on")

    def meets_a_failure(self):
        seen = len(self.failures)
        wait_until(lambda: len(self.failures) > seen, "a request to fail")

    def stop(self):
        self.stopping.set()
        for thread in self.threads:
            thread.join()

    def assert_nothing_was_lost(self):
        """Every acknowledged answer is there, once and whole, and the places add up."""
        self.stop()
        stored = Counter(
            mark for (mark,) in self.site.query("SELECT comment FROM annotation_judgement WHERE comment <> ''")
        )
        assert self.acknowledged and set(self.acknowledged) <= set(stored)
        assert set(stored.values()) == {EXCHANGES}
        assert not self.refusals
        live = "SELECT id FROM annotation_round WHERE name = 'live'"
        assert self.site.query(f"SELECT SUM(counted) FROM annotation_task WHERE round_id = ({live})") == [
            (len(stored),)
        ]
