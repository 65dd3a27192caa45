"""Threads with connections of their own, on the real database."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import Count, Q
from django.utils import timezone

from annotation.actions.exclusions import exclude, reinstate
from annotation.actions.rounds import close_round
from annotation.models import Assignment, Round
from annotation.sql import places
from core.db import on_postgres
from tests.support.study import ApiWorker, make_round

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]


def together(*tasks):
    start = threading.Barrier(len(tasks))

    def run(task):
        try:
            start.wait()
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))


def crowd(round, size):
    return [ApiWorker(round, f"w{n}") for n in range(size)]


def assert_counts_are_true(round):
    answers = Count("targets__judgements", filter=Q(targets__judgements__status="counted"))
    for task in round.tasks.annotate(answers=answers):
        assert task.answers == 2 * task.counted == 2 * task.assignments.filter(state="counted").count()
        assert task.counted <= round.annotators


def test_32_workers_racing_for_60_places_store_exactly_60():
    round = make_round(dialogues=20, annotators=3)
    together(*(worker.finish for worker in crowd(round, 32)))
    assert Counter(Assignment.objects.values_list("state", flat=True)) == {"counted": 60}
    assert round.judgements.count() == 120
    assert_counts_are_true(round)
    assert Round.objects.get().state == "closed"


@pytest.mark.parametrize(("dialogues", "annotators"), [(32, 1), (1, 32)])
def test_workers_who_arrive_together_all_get_a_free_place(dialogues, annotators):
    round = make_round(dialogues=dialogues, annotators=annotators)
    replies = together(*(worker.next for worker in crowd(round, 32)))
    assert Counter(reply["state"] for reply in replies) == {"work": 32}


# SQLite never runs two writing statements at once, so there the race can't be made to happen.
@pytest.mark.parametrize(("locked", "leases"), [(True, 1), (False, 2)] if on_postgres() else [(True, 1)])
def test_it_is_the_lock_that_keeps_two_workers_off_the_last_place(monkeypatch, locked, leases):
    """Each is held between taking the place and committing. The control takes the lock away."""
    workers = crowd(make_round(dialogues=1, annotators=1), 2)
    both, take = threading.Barrier(2), places._take

    def take_and_wait_for_the_other(*args):
        taken = take(*args)
        with suppress(threading.BrokenBarrierError):
            both.wait(1 if locked else 60)
        return taken

    monkeypatch.setattr(places, "_take", take_and_wait_for_the_other)
    if not locked:
        monkeypatch.setattr("annotation.locks.row_lock", lambda *args, **kwargs: "")
    together(*(worker.next for worker in workers))
    assert Assignment.objects.count() == leases


def test_one_submit_sent_eight_times_at_once_is_stored_once():
    round = make_round()
    worker = ApiWorker(round)
    assignment = worker.take()
    replies = together(*[lambda: worker.submit(assignment, **{"continue": True}).json()] * 8)
    assert all(reply == replies[0] and reply["saved"] for reply in replies)
    assert round.judgements.count() == 2


def test_late_workers_racing_for_one_place_are_all_kept_and_one_counts():
    round = make_round(dialogues=1, annotators=1)
    held = []
    for worker in crowd(round, 8):
        held.append((worker, worker.take()))
        Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    together(*(lambda pair=pair: pair[0].submit(pair[1]) for pair in held))
    assert Counter(Assignment.objects.values_list("state", flat=True)) == {"counted": 1, "surplus": 7}


def test_newcomers_racing_for_a_fixed_panel_fill_only_its_seats():
    round = make_round(dialogues=6, annotators=3, fixed_panel=True)
    together(*(worker.finish for worker in crowd(round, 12)))
    assert round.judgements.values("participant").distinct().count() == 3


def test_nothing_counts_once_the_close_has_returned():
    round = make_round(dialogues=60, annotators=8)
    counted = round.judgements.filter(status="counted")

    def close_midway():
        while counted.count() < 40:
            pass
        close_round(round)
        return counted.count()

    at_the_close, *_ = together(close_midway, *(worker.finish for worker in crowd(round, 8)))
    assert counted.count() == at_the_close


def test_counts_stay_true_while_workers_are_excluded_and_leases_expire():
    round = make_round(dialogues=30, annotators=4)
    workers, rng = crowd(round, 10), random.Random(0)

    def meddle():
        for _ in range(15):
            participant = rng.choice(workers).participant
            exclude(participant, "a trial")
            with transaction.atomic():
                rng.choice(workers).participant.assignments.filter(state="leased").update(expires_at=timezone.now())
            reinstate(participant)

    together(meddle, *(worker.finish for worker in workers))
    assert_counts_are_true(round)
    assert not round.judgements.filter(status="excluded").exists()
