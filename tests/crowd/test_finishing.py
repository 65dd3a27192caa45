"""The reward is for the work that was asked, or for all that there was after doing some."""

from decimal import Decimal

import pytest

from annotation.actions.exercises import save_exercise
from annotation.actions.rounds import close_round, open_round
from collection.models import FAILURES_TO_PAUSE
from crowd.actions.links import add_link
from crowd.actions.payouts import issue_payout
from crowd.actions.postings import change_terms
from crowd.actions.workers import decide
from crowd.files import approval_list, payout_file
from crowd.queries.links import main_link
from crowd.queries.pay import accounts_of
from crowd.queries.workers import people_of, select_participants
from crowd.work import work_of
from tests.chat.conftest import endpoint
from tests.collection.chatters import Chatter, make_collection
from tests.crowd.fake_prolific import ids_of
from tests.crowd.visitors import Visitor, from_prolific
from tests.support.study import make_round

__all__ = ["endpoint"]
pytestmark = pytest.mark.django_db
TEST = [{"turn": 2, "accept": ["B"]}, {"turn": 4, "accept": ["B"]}]


def paid_round(**options):
    round = make_round(**options)
    change_terms(round.posting, reward="2.00", fee="0.25")
    return round, work_of(round.posting), main_link(round.posting)


def ending(worker, work):
    """What they are told, and then their status and their earnings."""
    done = worker.next()
    (person,) = people_of(work, select_participants(work).filter(pk=worker.participant.pk))
    assert bool(done["code"]) == (done["outcome"] == "completed") and person.earned == sum(
        account.total for account in accounts_of(work, [worker.participant.pk])
    )
    return done["outcome"], person.status, str(person.earned)


@pytest.mark.parametrize(
    ("labelled", "expected"),
    [
        (0, ("skipped", "skipped", "0.00")),
        (1, ("skipped", "skipped", "0.00")),
        (2, ("completed", "finished", "2.00")),
    ],
)
def test_skipping_most_earns_nothing_and_any_habit_of_it_is_flagged(labelled, expected):
    _, work, link = paid_round(dialogues=4)
    worker = Visitor(link, "ann")
    worker.label(labelled)
    for _ in range(4 - labelled):
        worker.skip()
    assert ending(worker, work) == expected
    standing = worker.person(work).standing
    assert standing.skipped == 4 - labelled and "skips often" in standing.flags
    assert list(select_participants(work, flagged=True)) == [worker.participant]


def test_skips_cost_nothing_to_someone_who_does_what_was_asked():
    _, work, link = paid_round(dialogues=4, dialogues_per_worker=1)
    worker = Visitor(link, "ann")
    worker.skip(), worker.skip(), worker.label(1)
    assert ending(worker, work) == ("completed", "finished", "2.00")


def test_some_work_earns_the_reward_when_the_rest_runs_out():
    round, work, link = paid_round(dialogues=4, dialogues_per_worker=3)
    worker = Visitor(link, "ann")
    worker.label(1)
    close_round(round)
    assert ending(worker, work) == ("completed", "finished", "2.00")


@pytest.mark.parametrize("how", ["closes", "fills"])
def test_failing_the_test_is_screening_out_whatever_the_round_does_meanwhile(how):
    round, work, link = paid_round(dialogues=2, annotators=1)
    save_exercise(round, round.corpus.dialogues.first(), "test", TEST)
    failing, passing = Visitor(link, "failing"), Visitor(link, "passing")
    tests = failing.take(), passing.take()
    close_round(round) if how == "closes" else Visitor(link, "quick").finish("B")
    assert failing.submit(tests[0], "NB", **{"continue": True}).json()["fee"] == "£0.25"
    passing.submit(tests[1], "B")
    assert ending(failing, work) == ("screened_out", "screened_out", "0.25")
    assert ending(passing, work) == ("no_work", "no_work", "0.25")


def test_half_a_test_fails_nobody_who_could_still_pass():
    round, work, link = paid_round(dialogues=4)
    first, *rest = round.corpus.dialogues.all()[:3]
    for dialogue, key in [(first, TEST[:1]), *((it, TEST) for it in rest)]:
        save_exercise(round, dialogue, "test", key)
    worker = Visitor(link, "ann")
    worker.label(1, "NB")
    close_round(round)
    assert ending(worker, work)[0] == "no_work"


def test_exclusion_during_the_test_is_no_way_past_it():
    round, work, link = paid_round()
    save_exercise(round, round.corpus.dialogues.first(), "test", TEST)
    worker = Visitor(link, "ann")
    test = worker.take()
    decide(work, worker.participant, "exclude", "a mistake")
    decide(work, worker.participant, "reinstate")
    assert worker.take() == test


@pytest.mark.parametrize("consent_text", ["", "May we?"])
@pytest.mark.parametrize("why", ["closed", "panel"])
def test_someone_for_whom_there_is_no_work_is_told_so_and_earns_nothing(consent_text, why):
    round, work, link = paid_round(annotators=1, fixed_panel=True)
    close_round(round) if why == "closed" else Visitor(link, "member").label(1)
    change_terms(work.posting, consent_text=consent_text)
    late, insistent = Visitor(link, "late"), Visitor(link, "insistent")
    insistent.consent()
    assert ending(late, work) == ending(insistent, work) == ("no_work", "no_work", "0.00")


def test_consenting_and_then_finding_no_work_earns_the_fee_once(work):
    change_terms(work.posting, consent_text="May we?", reward="2.00", fee="0.25")
    link = main_link(work.posting)
    worker = Visitor(link, "ann")
    assert worker.next()["state"] == "consent"
    close_round(work.round)
    worker.consent()
    assert ending(worker, work) == ("no_work", "no_work", "0.25") and worker.next()["fee"] == "£0.25"
    assert payout_file(work, issue_payout(work, link)).text.endswith("ann,,0.25,GBP\r\n")

    open_round(work.round)
    worker.take()
    assert worker.person(work).status == "working"
    worker.finish()
    assert issue_payout(work, link).total == Decimal("1.75")


def test_on_prolific_no_work_means_no_code_and_no_approval(work):
    change_terms(work.posting, consent_text="May we?", reward="2.00", fee="0.25")
    study = add_link(work, "prolific")
    worker = Visitor(study, **from_prolific(1))
    worker.consent()
    close_round(work.round)
    assert (worker.next()["code"], worker.next()["redirect"], approval_list(work, study).text) == (None, None, "")
    assert payout_file(work, issue_payout(work, study)).text == f"{ids_of(1)['PROLIFIC_PID']},0.25\n"


@pytest.mark.parametrize(("decision", "told"), [("exclude", "stopped"), ("reject", "rejected")])
def test_being_stopped_and_reinstated_finishes_nobody(decision, told):
    _, work, link = paid_round(dialogues=10, dialogues_per_worker=10)
    worker = Visitor(link, "ann")
    worker.label(1), worker.take()
    decide(work, worker.participant, decision, "a mistake")
    assert ending(worker, work)[::2] == (told, "0.00")
    decide(work, worker.participant, "reinstate")
    assert (worker.person(work).status, worker.person(work).earned) == ("working", 0)
    worker.finish()
    assert ending(worker, work) == ("completed", "finished", "2.00")


def test_leaving_three_chats_earns_nothing(endpoint):
    collection = make_collection(endpoint)
    change_terms(collection.posting, reward="2.00")
    work, worker = work_of(collection.posting), Chatter(collection)
    for _ in range(3):
        worker.post(f"chats/{worker.take()['id']}/leave/")
    assert ending(worker, work) == ("skipped", "skipped", "0.00")
    assert list(select_participants(work, flagged=True)) == [worker.participant]


def test_a_newcomer_waits_while_the_only_system_is_paused(endpoint):
    collection = make_collection(endpoint)
    collection.shares.update(failures=FAILURES_TO_PAUSE)
    worker = Chatter(collection)
    assert worker.next()["state"] == "wait"
    collection.shares.update(failures=0)
    worker.chat()
    assert worker.next()["outcome"] == "completed"
