"""A stand-in model that labels, and runs that call it."""

import json

from chat.models import System
from core.progress import no_progress
from model_annotators.actions import runs
from tests.chat.standin import completion
from tests.chat.systems import make_system


def lines_of(request):
    dialogue = request.body["messages"][-1]["content"].partition("\n</dialogue>")[0]
    return [json.loads(line) for line in dialogue.split("\n")[1:]]


def asked(endpoint):
    """The text of the turn to label, for each request."""
    return [lines_of(request)[-1]["text"] for request in endpoint.requests]


def judge(endpoint, decide=lambda text: "NB"):
    """`decide` gives a label, the fields of an answer, or a whole (status, headers, body), for the turn's text."""

    def reply(request):
        said = decide(lines_of(request)[-1]["text"])
        if isinstance(said, tuple):
            return said
        answer = {"reason": "Because."} | (said if isinstance(said, dict) else {"label": said})
        return 200, {}, completion(json.dumps(answer), tokens=(100, 10))

    endpoint.reply = reply
    return System.objects.filter(name="judge").first() or make_system(endpoint, "judge", prompt="Be a pirate.")


def run(round, system, name="m", *, retry_failed=False, progress=no_progress, **settings):
    annotator = runs.claim_run(runs.plan_run(round, name, system, **settings), retry_failed=retry_failed)
    runs.work_on(annotator.pk, annotator.runner, progress)
    return round.model_annotators.get(name=name)
