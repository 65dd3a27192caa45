"""Small studies, built through the product's own functions."""

from unittest import mock

from django.test import Client

from corpus.models import Corpus, Dialogue, Turn
from crowd.queries.links import main_link
from jobs import runner
from jobs.models import Job
from studio.actions import plan_round
from taxonomy.models import Version
from tests.support.site import PASSWORD


def make_corpus(name="chats", dialogues=3, exchanges=2, subsets=("alpha",)):
    """Each dialogue is a system opening, then `exchanges` pairs. So the replies are turns 2, 4, …"""
    corpus = Corpus.objects.create(name=name)
    rows = Dialogue.objects.bulk_create(
        Dialogue(corpus=corpus, source_id=f"d{n:03}", subset=subsets[n % len(subsets)]) for n in range(dialogues)
    )
    Turn.objects.bulk_create(
        Turn(dialogue=row, index=i, speaker="user" if i % 2 else "system", text=f"Line {i} of chat {n}")
        for n, row in enumerate(rows)
        for i in range(2 * exchanges + 1)
    )
    return corpus


def make_round(name="round", *, taxonomy="breakdown", annotators=2, dialogues=3, **options):
    """An open round, on a corpus of its own unless `corpus` or `source` is given."""
    if "corpus" not in options and "source" not in options:
        options["corpus"] = make_corpus(f"{name} corpus", dialogues)
    return plan_round(name, Version.objects.named(taxonomy), annotators, **{"open_now": True} | options)


class ApiWorker:
    """A worker who uses the worker API through Django's test client."""

    def __init__(self, round, name="worker"):
        self.client, self.name = Client(), name
        joined = self.post("join/", {"code": main_link(round.posting).code, "worker": name})
        assert joined.status_code == 200, joined.content
        self.token = joined.json()["token"]
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})
        self.participant = round.posting.participants.get(worker__external_id=name)

    def post(self, path, body=None):
        return self.client.post(f"/api/v1/work/{path}", body or {}, content_type="application/json")

    def next(self):
        return self.post("next/").json()

    def take(self):
        reply = self.next()
        assert reply["state"] == "work", reply
        return reply["assignment"]

    def submit(self, assignment, label="NB", **body):
        """`label` is a code, or a function from a turn to a code or to the fields of its answer."""
        return self.post(f"assignments/{assignment['id']}/", {"answers": answers_for(assignment, label), **body})

    def finish(self, label="NB"):
        """Labels all that there is, and returns the last reply."""
        reply = self.next()
        while reply["state"] == "work":
            response = self.submit(reply["assignment"], label, **{"continue": True})
            assert response.status_code == 200, response.content
            reply = response.json()
        return reply


def answers_for(assignment, label="NB"):
    chosen = [(turn, label(turn) if callable(label) else label) for turn in assignment["turns"] if turn["target"]]
    return [{"turn": turn["index"]} | (it if isinstance(it, dict) else {"labels": [it]}) for turn, it in chosen]


def run_jobs():
    """Runs the queued jobs here, as a Celery worker would, without waiting for any that is delayed."""
    while job := Job.objects.filter(state=Job.State.QUEUED).last():
        Job.objects.filter(pk=job.pk).update(not_before=job.created_at)
        # A heartbeat has its own connection, which can't see the job in a test's transaction and would stop it.
        with mock.patch.dict(runner.BEAT_SECONDS, jobs=3600, chats=3600):
            runner.run(job.pk)


def sign_in(page, url, name="admin"):
    """Signs a browser in, as the user that `Site.add_admin` or `create_superuser(name, "", PASSWORD)` made."""
    page.goto(f"{url}/admin/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.wait_for_url(f"{url}/admin/")
