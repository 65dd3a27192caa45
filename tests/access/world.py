"""A site with one of everything, in which each text that a user wrote holds markup."""

from types import SimpleNamespace

import msgspec
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import TextField, Value
from django.db.models.functions import Concat
from django.test import Client

from access import actions
from access.actions import create_token
from agreement.actions.reports import request_report
from agreement.actions.reviews import review_label
from annotation.actions.exercises import save_exercise
from annotation.actions.rounds import close_round
from annotation.models import Round, Target
from chat.models import System
from collection.actions.collections import create_collection
from collection.models import Chat
from core.errors import Refusal
from corpus.actions import split_corpus
from corpus.models import Turn
from crowd.actions import links
from crowd.actions.payouts import issue_payout
from crowd.actions.postings import change_terms
from crowd.actions.workers import decide
from crowd.models import Link, Participant, Payout
from crowd.work import work_of
from detection.actions import request_answer, request_detection
from detection.queries.questions import ANNOTATOR_MODELS, COMPARISON, LEADERBOARD, Question
from exchange.actions.imports import queue_check, queue_import
from exchange.actions.releases import queue_release
from exchange.files import keep_upload
from jobs import registry
from jobs.actions import enqueue
from jobs.models import Job
from taxonomy.actions import import_file, start_draft
from taxonomy.models import Version
from tests.support import audiences
from tests.support.study import ApiWorker, make_corpus, make_round, run_jobs

MARKER = "injected"


def marked(what):
    """Shown as markup, in an element or an attribute, it makes one whose name starts with MARKER."""
    return f"\"'{MARKER}-{what} </script></textarea></title><{MARKER}-{what}>"


def build_world():
    world = SimpleNamespace(corpus=_corpus(), version=_version())
    world.draft = start_draft(world.version)
    world.batch = split_corpus(world.corpus, 2)[0]
    world.breakdown = _breakdown_round(world)
    world.round, world.worker, world.other_worker = _category_round(world)
    world.assignment = world.worker.take()
    world.flow_round = _flow_round(world)
    world.target = Target.objects.filter(task__round=world.round).first()
    world.review = review_label(world.round, world.target, "settled", ["2"], note=marked("review"))
    world.collection, world.chatter, world.other_chatter, world.chat = _collection()
    world.failed_job = enqueue("world_fails", marked("job"), {})
    world.upload_job = _uploads()
    request_report(world.round)
    request_detection(world.breakdown, ["crf", "rules"])
    queue_release(world.breakdown, 0.5, "")
    run_jobs()
    world.run = world.breakdown.runs.first()
    world.breakdown.runs.update(training=marked("training"))
    for kind in (LEADERBOARD, COMPARISON, ANNOTATOR_MODELS):
        request_answer(Question.of(world.breakdown, kind))
    run_jobs()
    failures = list(Job.objects.filter(state="failed").values_list("error", flat=True))
    assert failures == [marked("error")], failures
    world.account = actions.add_account("colleague", "reader")[0]
    world.token = create_token(world.account, "script")[0]
    for module in audiences.modules().values():
        if hasattr(module, "furnish"):
            module.furnish(world)
    return world


def personal_data():
    """Texts that only researchers may see, by what they are."""
    crowd = Participant.objects.exclude(worker__source="import")
    return {
        "a join code": Link.objects.values_list("code", flat=True),
        "a completion code": [*crowd.exclude(code="").values_list("code", flat=True), "SHARED-CODE"],
        "a worker's id": ["real-id", "invitee-name", PROLIFIC_ID],
        "an answer to a question": ["private-answer"],
        "a password's hash": User.objects.values_list("password", flat=True),
    }


PROLIFIC_ID = "5a9d64f5f6dfdd0001eaa73d"


@registry.job("world_fails")
def fail(progress):
    raise Refusal(marked("error"))


def _corpus():
    corpus = make_corpus(dialogues=8, subsets=(marked("subset"), "beta"))
    corpus.description = marked("description")
    corpus.save()
    for dialogue in corpus.dialogues.all():
        dialogue.source_id += marked("dialogue").replace("/", "")
        dialogue.context = marked("context")
        dialogue.save()
    Turn.objects.update(text=Concat("text", Value(marked("utterance")), output_field=TextField()))
    return corpus


def _version():
    """The built-in `bu`, with markup after every text and a name of its own."""

    def with_markup(value, key=""):
        if isinstance(value, dict) and "en" in value:
            what = {"name": "category", "introduction": "manual"}.get(key, key)
            return {language: f"{text[:30]} {marked(what)}" for language, text in value.items()}
        if isinstance(value, dict):
            return {key: with_markup(inner, key) for key, inner in value.items()}
        return [with_markup(inner, key) for inner in value] if isinstance(value, list) else value

    file = msgspec.json.encode(with_markup(Version.objects.named("bu").content) | {"based_on": "bu@2"})
    return import_file(file, "errors.json", "errors", publish=True, note=marked("note"))


def _breakdown_round(world):
    round = make_round("first", corpus=world.corpus)
    for name, second in (("one", "B"), ("two", "PB")):
        ApiWorker(round, f"real-id-{name}").finish(
            lambda turn, second=second: {
                "labels": ["B" if turn["index"] == 2 else second],
                "comment": marked("comment"),
            }
        )
    close_round(round)
    return round


def _category_round(world):
    """Open, with workers who have finished, skipped, been rejected, and are at work."""
    round = make_round("second", taxonomy="errors", source=world.breakdown, uses_flow=False, annotators=5)
    work, posting = work_of(round.posting), round.posting
    world.link = posting.links.get()
    links.change_link(world.link, group=marked("group"))
    links.add_link(work, "link", completion_code="SHARED-CODE")
    links.invite(work, [f"invitee-name {marked('invitee')}"])
    prolific = links.add_link(work, "prolific")
    arrival = {"code": prolific.code, "worker": PROLIFIC_ID, "study": "1" * 24, "session": "2" * 24}
    assert Client().post("/api/v1/work/join/", arrival, content_type="application/json").status_code == 200

    world.dialogue = world.corpus.dialogues.first()
    key = [{"turn": turn, "accept": ["1", "2"], "feedback": marked("feedback")} for turn in (2, 4)]
    world.exercise = save_exercise(round, world.corpus.dialogues.last(), "check", key)
    workers = [ApiWorker(round, f"real-id-{number} {marked('worker')}") for number in range(5)]
    for worker, code in zip(workers, "121", strict=False):
        worker.finish(lambda turn, code=code: {"labels": [code], "comment": marked("comment")})
    decide(work, workers[2].participant, "reject", marked("reason"))
    workers[3].post(f"assignments/{workers[3].take()['id']}/skip/", {"reason": marked("skip")})

    change_terms(
        posting,
        instructions=marked("instructions"),
        consent_text=marked("consent"),
        questions=[{"text": marked("question")}],
        reward=2,
    )
    posting.participants.update(answers={marked("question"): f"private-answer {marked('answer')}"})
    issue_payout(work_of(posting), world.link, "someone")
    return Round.objects.named("second"), workers[3], workers[4]


def _flow_round(world):
    round = make_round("third", taxonomy="errors", source=world.breakdown)
    scheme = round.version.scheme
    for side in (0, -1):
        choice, question, path = None, scheme.flow.start, []
        while question:
            choice = scheme.question(question).choices[side]
            question, path = choice.question, [*path, f"{question}:{choice.id}"]
        answer = {"labels": [choice.category], "path": path}
        ApiWorker(round, f"real-id-flow{side}").finish(lambda turn, answer=answer: answer)
    return round


def _collection():
    """Its system is never called: no job of a chat is run."""
    system = System.objects.create(
        name="bot",
        url="http://127.0.0.1/v1",
        model=marked("model"),
        prompt=marked("prompt"),
        openings=marked("opening"),
    )
    collection = create_collection("talks", [system], open_now=True)
    payout = Payout.objects.create(posting=collection.posting, link=collection.posting.links.get())
    links.add_link(work_of(collection.posting), "prolific")
    chatters = [ApiWorker(collection, f"real-id-chatter-{number}") for number in range(2)]
    payout.payments.create(participant=chatters[1].participant, amount=1)
    assert chatters[0].post("chats/next/").status_code == 200
    chat = Chat.objects.get()
    chat.add_turn("user", marked("message"))
    chat.error = marked("error")
    chat.save()
    return collection, *chatters, chat


def _uploads():
    """An imported round, and the job that checks the same file for the upload page."""
    cells = [marked(what).replace('"', '""') for what in ("utterance", "annotator")]
    rows = [
        f'd{n},0,system,"{cells[0]}","{cells[1]}{who}",{label}' for n in range(3) for who, label in enumerate("OXX")
    ]
    content = "\n".join(["dialogue,turn,speaker,text,annotator,label", *rows]).encode()
    stored = keep_upload(SimpleUploadedFile(f"<{MARKER}-file>.csv", content))
    queue_import(stored, {"name": "imported"})
    return queue_check(stored, {"name": "uploaded"})
