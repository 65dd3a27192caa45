"""The chat loop, through the worker API."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, connections
from django.utils import timezone

from collection import tasks
from collection.actions import collections, replies
from collection.models import Chat
from collection.serializers import CollectionDetails
from core.progress import no_progress
from corpus.models import Dialogue
from crowd.actions.postings import change_terms
from crowd.actions.workers import decide
from crowd.work import work_of
from jobs import runner
from jobs.models import Job
from tests.chat.standin import KEY, completion
from tests.collection.chatters import Chatter, make_collection
from tests.support.study import ApiWorker, make_round, run_jobs

pytestmark = pytest.mark.django_db


def age_chats(minutes):
    Chat.objects.update(active_at=timezone.now() - timedelta(minutes=minutes))


def statuses(collection):
    return +sum((Counter(system["chats"]) for system in CollectionDetails(collection).data["systems"]), Counter())


def paid_for(worker):
    return work_of(worker.participant.posting).standings()[worker.participant.pk].dialogues


def test_a_finished_chat_lands_in_the_corpus_and_its_author_never_labels_it(endpoint):
    collection = make_collection(endpoint)
    ann, bob = Chatter(collection, "ann"), Chatter(collection, "bob")
    first = ann.next()
    assert "alpha" not in str(first) and first["progress"] == {"done": 0, "total": 1}
    assert ann.say(ann.say(first["assignment"], " One "), "Two")["state"] == "finished"
    dialogue = collection.corpus.dialogues.get()
    assert (dialogue.subset, dialogue.author) == ("alpha", ann.participant.worker)
    assert list(dialogue.turns.order_by("index").values_list("speaker", "text")) == [
        ("system", "Hi there."), ("user", "One"), ("system", "Re: One"), ("user", "Two"), ("system", "Re: Two"),
    ]  # fmt: skip
    assert ann.next()["code"] and paid_for(ann) == 1

    bob.chat()
    collection.refresh_from_db()
    assert collection.state == "closed"
    round = make_round(corpus=collection.corpus)
    ApiWorker(round, "ann").finish()
    assert set(round.judgements.values_list("target__turn__dialogue__author__external_id", flat=True)) == {"bob"}


def test_consent_comes_first_and_a_draft_waits(endpoint):
    collection = make_collection(endpoint, open_now=False)
    change_terms(collection.posting, consent_text="May we?")
    ann = Chatter(collection)
    ann.post("consent/", {"agree": True, "version": ann.next()["consent"]["version"]})
    assert ann.next()["state"] == "wait"
    collections.open_collection(collection)
    assert ann.take() == ann.take()


def test_systems_and_opening_lines_are_dealt_out_evenly(endpoint):
    collection = make_collection(endpoint, systems=("alpha", "beta", "gamma"))
    collection.systems.update(openings="One\r\n\r\nTwo")
    for n in range(6):
        Chatter(collection, f"w{n}").take()
        counts = [share.chats.count() for share in collection.shares.all()]
        assert max(counts) - min(counts) <= 1
    assert len({(chat.share_id, chat.turns[0]["text"]) for chat in Chat.objects.all()}) == 6
    assert Chatter(collection, "late").next()["state"] == "wait"


def test_no_turn_is_doubled_or_taken_out_of_order(endpoint):
    ann = Chatter(make_collection(endpoint, message_length=10))
    chat = ann.take()
    for text, position, reason in (
        ("x" * 11, 1, "bad_message"),
        (" \0", 1, "bad_message"),
        ("Hi", 10**18, "out_of_step"),
    ):
        assert ann.send(chat, text, position).json()["reason"] == reason
    assert [ann.send(chat, "One").json()["state"] for _ in range(2)] == ["waiting"] * 2
    assert [ann.send(chat, "Two", position).status_code for position in (1, 2)] == [400] * 2
    job = Job.objects.get()
    run_jobs()
    tasks.fetch_reply(no_progress, **job.params)  # as after a crash
    assert [turn["text"] for turn in ann.send(chat, "One").json()["turns"]] == ["Hi there.", "One", "Re: One"]
    assert len(endpoint.requests) == 1


def test_a_chat_is_its_workers_alone_and_asking_is_one_query(endpoint, django_assert_num_queries):
    collection = make_collection(endpoint)
    ann, bob = Chatter(collection, "ann"), Chatter(collection, "bob")
    chat = ann.take()
    ann.send(chat, "One")
    with django_assert_num_queries(1):
        assert ann.read(chat)["state"] == "waiting"
    for path in (f"{chat['id']}/", f"{chat['id']}/leave/", f"{chat['id']}/messages/", f"{10**30}/"):
        assert bob.post(f"chats/{path}", {"position": 1, "text": "One"}).status_code == 404
    assert ApiWorker(make_round()).post("chats/next/").status_code == 401


def test_retry_after_is_honoured_within_its_bound(endpoint):
    ann = Chatter(make_collection(endpoint))
    chat = ann.take()
    endpoint.script += [(429, {"Retry-After": "45"}, {}), (429, {"Retry-After": "3600"}, {})]
    ann.send(chat, "One")
    runner.run(Job.objects.get().pk)
    again = Job.objects.get(state="queued")
    assert round((again.not_before - again.created_at).total_seconds()) == 45 and ann.read(chat)["is_retrying"]
    run_jobs()
    assert ann.read(chat)["failure"] == "busy" and len(endpoint.requests) == 2


def test_a_failed_chat_is_paid_and_a_system_that_stays_down_is_paused(endpoint):
    collection = make_collection(endpoint, dialogues_per_worker=5, dialogues_per_system=5)
    ann = Chatter(collection)
    for _ in range(3):
        chat = ann.chat(text="broken always")
        assert (chat["state"], chat["failure"]) == ("failed", "error") and "fell over" not in str(chat)
    assert len(endpoint.requests) == 3 * replies.MOST_ATTEMPTS
    assert ann.next()["code"] and paid_for(ann) == 3 and not Dialogue.objects.exists()
    assert KEY not in str([*Chat.objects.values(), *Job.objects.values(), CollectionDetails(collection).data])
    collections.open_collection(collection)
    assert ann.chat()["state"] == "finished"


def test_the_call_limit_is_never_passed(endpoint):
    collection = make_collection(endpoint, call_limit=3, dialogues_per_system=5)
    workers = [Chatter(collection, name) for name in ("ann", "bob")]
    chats = [worker.take() for worker in workers]
    assert [worker.chat(chat)["failure"] for worker, chat in zip(workers, chats, strict=True)] == [None, "limit"]
    assert len(endpoint.requests) == 3 and paid_for(workers[1]) == 1
    assert Chatter(collection, "late").next()["state"] == "done"


def test_a_worker_is_not_left_waiting_for_a_background_worker_that_is_down(endpoint):
    ann = Chatter(make_collection(endpoint))
    chat = ann.take()
    ann.send(chat, "One")
    age_chats(5)
    assert ann.read(chat)["failure"] == "timeout"
    run_jobs()
    assert not endpoint.requests and paid_for(ann) == 1


def test_an_idle_chat_frees_its_place_and_is_surplus_if_finished_late(endpoint):
    collection = make_collection(endpoint, dialogues_per_system=1)
    ann, bob = Chatter(collection, "ann"), Chatter(collection, "bob")
    chat = ann.say(ann.take(), "One")
    assert bob.next()["state"] == "wait"
    age_chats(31)
    assert statuses(collection) == {"abandoned": 1}
    bob.chat()
    assert ann.take()["turns"] == chat["turns"] and ann.chat()["state"] == "finished"
    assert statuses(collection) == {"finished": 1, "surplus": 1}
    assert paid_for(ann) == Dialogue.objects.count() == 1


def test_a_worker_may_leave_a_few_chats(endpoint):
    collection = make_collection(endpoint)
    ann = Chatter(collection)
    for _ in range(3):
        chat = ann.take()
        ann.send(chat, "One")
        assert ann.post(f"chats/{chat['id']}/leave/").json()["state"] == "abandoned"
    run_jobs()
    assert ann.next()["state"] == "done" and statuses(collection) == {"abandoned": 3}
    assert paid_for(ann) == 0 and not endpoint.requests


def test_rejecting_reopens_a_place_and_reinstating_restores_the_dialogue(endpoint):
    collection = make_collection(endpoint, dialogues_per_system=1)
    ann, work = Chatter(collection), work_of(collection.posting)
    ann.chat()
    decide(work, ann.participant, "reject", "nonsense")
    collection.refresh_from_db()
    assert (collection.state, Dialogue.objects.count(), ann.next()["outcome"]) == ("open", 0, "rejected")
    decide(work, ann.participant, "reinstate")
    assert Dialogue.objects.get().turns.count() == 5

    make_round(corpus=collection.corpus)
    decide(work, ann.participant, "exclude", "too late")
    assert Dialogue.objects.count() == 1


def test_erasing_blanks_the_chats_that_are_kept_apart(endpoint):
    collection = make_collection(endpoint, dialogues_per_worker=2)
    ann = Chatter(collection)
    ann.chat()
    ann.send(ann.take(), "My name is Ann")
    work_of(collection.posting).erase(ann.participant)
    run_jobs()
    assert [len(chat.turns) for chat in Chat.objects.order_by("id")] == [5, 0]


@pytest.mark.slow
def test_racing_workers_never_overfill_a_system(transactional_db, endpoint):
    collection = make_collection(endpoint, systems=("alpha", "beta"), exchanges=1)
    workers = [Chatter(collection, f"w{n}") for n in range(12)]

    def at_once(act, items):
        def run(item):
            try:
                return act(item)
            finally:
                connection.close()

        with ThreadPoolExecutor(12) as pool:
            return list(pool.map(run, items))

    assert Counter(reply["state"] for reply in at_once(Chatter.next, workers)) == {"work": 4, "wait": 8}
    for _ in range(2):
        age_chats(31)
        at_once(Chatter.next, [worker for worker in workers if not worker.participant.chats.exists()])
    at_once(lambda worker: worker.send(worker.take(), "Hi"), workers * 2)
    at_once(runner.run, Job.objects.values_list("pk", flat=True))
    assert Counter(Dialogue.objects.values_list("subset", flat=True)) == {"alpha": 2, "beta": 2}
    assert statuses(collection) == {"finished": 4, "surplus": 8} and len(endpoint.requests) == 12


def test_no_database_connection_is_held_while_a_system_thinks(transactional_db, endpoint):
    ann = Chatter(make_collection(endpoint))
    caller = connections["default"]
    endpoint.reply = lambda request: (200, {}, completion(f"Held: {caller.connection}"))
    assert ann.say(ann.take(), "One")["turns"][-1]["text"] == "Held: None"


@pytest.mark.parametrize(("text", "told"), [("rude always", "filtered"), ("cut always", "error")])
def test_one_workers_messages_cannot_pause_a_system(endpoint, text, told):
    collection = make_collection(endpoint, dialogues_per_worker=4, dialogues_per_system=5)
    ann = Chatter(collection, "ann")
    assert [ann.chat(text=text)["failure"] for _ in range(4)] == [told] * 4
    assert not collection.shares.get().is_paused and not Dialogue.objects.exists()
    for name in ("bob", "cid"):
        Chatter(collection, name).chat(text=text)
    assert collection.shares.get().is_paused


def test_a_chat_lands_although_an_import_took_its_id(endpoint):
    collection = make_collection(endpoint)
    ann = Chatter(collection)
    chat = ann.take()
    taken = collection.corpus.dialogues.create(source_id=f"chat-{chat['id']:06}")
    assert ann.chat(chat)["state"] == "finished" and not taken.turns.exists()
    assert Chat.objects.get().dialogue.source_id == f"{taken.source_id}-2"
