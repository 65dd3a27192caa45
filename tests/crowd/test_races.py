import threading
import time
from contextlib import suppress
from functools import partial

import pytest
from django.db import transaction

from annotation.actions.exercises import save_exercise
from annotation.models import Assignment
from core.errors import Refusal
from crowd.actions.payouts import issue_payout
from crowd.actions.postings import change_terms
from crowd.actions.workers import erase_worker
from crowd.files import payout_file
from crowd.models import Participant, Payment, Worker
from crowd.queries.links import main_link
from tests.annotation.test_races import together
from tests.crowd.test_exercises import KEY, assert_counts_are_true
from tests.crowd.visitors import DEVICE, Visitor, knock
from tests.support.study import make_round

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]


def unless_refused(change, *args):
    with suppress(Refusal):
        return change(*args)


def test_one_id_joining_eight_times_at_once_is_one_worker_with_one_trusted_token(work):
    replies = together(*[partial(knock, main_link(work.posting), "ann")] * 8)
    assert sorted(reply.json()["trusted"] for reply in replies) == [False] * 7 + [True]
    assert Worker.objects.count() == Participant.objects.count() == 1


def test_nobody_slips_into_two_rounds_that_bar_each_other(round):
    other = make_round("other")
    other.posting.barred.add(round.posting)
    links = [main_link(it.posting) for it in (round, other)]
    together(*[partial(knock, link, f"worker {number}") for number in range(6) for link in links])
    assert Participant.objects.filter(stage="admitted").count() == Worker.objects.count() == 6


def test_eight_clicks_at_once_issue_one_batch_and_one_file(work):
    link = main_link(work.posting)
    change_terms(work.posting, reward="1.50")
    Visitor(link, "ann").finish()
    (payout,) = filter(None, together(*[partial(unless_refused, issue_payout, work, link)] * 8))
    assert Payment.objects.count() == 1
    assert sum(map(bool, together(*[partial(unless_refused, payout_file, work, payout)] * 8))) == 1


def test_a_dialogue_becomes_an_exercise_or_is_worked_on_but_never_both():
    round = make_round(dialogues=12, annotators=4)
    workers = [Visitor(main_link(round.posting), f"worker {number}") for number in range(4)]

    def make_checks():
        for task in list(round.tasks.select_related("dialogue").order_by("id")[:10]):
            unless_refused(save_exercise, round, task.dialogue, "check", KEY)

    together(make_checks, *[worker.finish for worker in workers])
    assert not Assignment.objects.filter(task__dialogue__in=round.exercises.values("dialogue")).exists()
    assert_counts_are_true(round)


def test_a_worker_who_is_erased_while_submitting_keeps_no_comment():
    round = make_round(dialogues=2, annotators=12)
    for number in range(12):
        worker = Visitor(main_link(round.posting), f"worker {number}")
        submit = partial(worker.submit, worker.take(), lambda turn: {"labels": ["B"], "comment": "SECRET"})
        reply, _ = together(submit, partial(erase_worker, worker.participant.worker))
        assert worker.participant.judgements.count() == {200: 2, 401: 0}[reply.status_code]
    assert not round.judgements.exclude(comment="").exists()


def test_a_submit_that_waited_for_an_erasure_stores_nothing(round):
    worker = Visitor(main_link(round.posting), "ann")
    assignment, is_erased = worker.take(), threading.Event()

    def erase_slowly():
        with transaction.atomic():
            erase_worker(worker.participant.worker)
            is_erased.set()
            time.sleep(0.3)

    reply, _ = together(lambda: is_erased.wait(60) and worker.submit(assignment), erase_slowly)
    assert reply.status_code == 401 and not round.judgements.exists()


def test_one_id_in_three_cases_at_once_is_one_worker(round):
    replies = together(*[partial(knock, main_link(round.posting), name) for name in ("alice", "Alice", "ALICE") * 2])
    assert {reply.status_code for reply in replies} == {200} and Worker.objects.count() == 1


def test_ids_that_race_in_one_browser_never_share_a_dialogue(round):
    def work_as(name):
        return Visitor(main_link(round.posting), name, browser=DEVICE)

    workers = together(*[partial(work_as, name) for name in ("ann", "bo", "cy")])
    together(*[worker.finish for worker in workers])
    assert list(round.tasks.values_list("counted", flat=True)) == [1, 1, 1]
