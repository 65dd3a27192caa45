"""A Prolific submission is a record of its own, and the credit goes to the one that did the work."""

import pytest

from annotation.actions.exercises import save_exercise
from core.errors import Refusal
from crowd import prolific
from crowd.actions.links import add_link
from crowd.actions.payouts import issue_payout
from crowd.actions.postings import change_terms
from crowd.actions.workers import decide
from crowd.files import approval_list, payout_file
from crowd.queries.pay import summarise
from crowd.work import work_of
from tests.chat.conftest import endpoint
from tests.collection.chatters import Chatter, make_collection
from tests.crowd.fake_prolific import STUDY
from tests.crowd.visitors import DEVICE, OTHER_DEVICE, Visitor, from_prolific
from tests.support.commands import hatan

__all__ = ["endpoint"]
PID, FIRST = from_prolific(1)["worker"], from_prolific(1)["session"]
OTHER_STUDY, SECOND = "6e" * 12, "c" * 24
AGAIN = {"worker": PID, "study": OTHER_STUDY, "session": SECOND}


@pytest.fixture
def study(work):
    change_terms(work.posting, reward="1.50", bonus_per_dialogue="0.10")
    return add_link(work, "prolific", completion_code="ONE")


def approved(work, link, **which):
    return approval_list(work, link, **which).text.split()


@pytest.mark.parametrize("device", [DEVICE, OTHER_DEVICE])
def test_work_through_a_second_studys_link_is_credited_to_that_study(work, study, device):
    second = add_link(work, "prolific", completion_code="TWO", group="second")
    abandoned = Visitor(study, **from_prolific(1), device=DEVICE)
    abandoned.take()
    work.posting.participants.update(joined_at="2020-01-01T00:00Z")
    worker = Visitor(second, **AGAIN, device=device)
    assert worker.finish()["code"] == "TWO" and worker.row().group == "second"
    assert (approved(work, study), approved(work, second)) == ([], [SECOND])
    assert issue_payout(work, second).study_id == OTHER_STUDY
    assert (abandoned.next()["outcome"], abandoned.next()["code"]) == ("already_done", None)
    assert "several submissions" in worker.person(work).standing.flags
    assert worker.person(work).seconds < 24 * 3600


@pytest.mark.parametrize("device", [DEVICE, OTHER_DEVICE])
def test_a_finished_worker_gets_nothing_for_a_new_submission(work, study, device):
    Visitor(study, **from_prolific(1), device=DEVICE).finish()
    done = Visitor(study, **AGAIN, device=device).next()
    assert (done["outcome"], done["code"], done["redirect"]) == ("already_done", None, None)
    assert approved(work, study) == [FIRST]
    assert Visitor(study, **from_prolific(1), device=device).next()["code"] == "ONE"


@pytest.mark.parametrize(("device", "credited"), [(DEVICE, SECOND), (OTHER_DEVICE, FIRST)])
def test_a_stranger_who_does_the_last_dialogue_does_not_take_the_credit(work, study, device, credited):
    Visitor(study, **from_prolific(1), device=DEVICE).label(2)
    Visitor(study, **AGAIN, device=device).finish()
    assert approved(work, study) == [credited]


def test_the_screen_out_code_goes_to_one_submission(round, work, study):
    save_exercise(round, round.corpus.dialogues.first(), "test", [{"turn": 2, "accept": ["B"]}])
    second = add_link(work, "prolific", screen_out_code="OUT")
    first = Visitor(study, **from_prolific(1))
    assert Visitor(second, **AGAIN).finish()["code"] == "OUT"
    assert first.next()["outcome"] == "already_done"


def test_a_chat_is_credited_to_the_submission_that_had_it(db, endpoint):
    class ProlificChatter(Visitor, Chatter):
        pass

    work = work_of(make_collection(endpoint).posting)
    study = add_link(work, "prolific")
    abandoned = ProlificChatter(study, **from_prolific(1))
    abandoned.take()
    worker = ProlificChatter(study, **AGAIN)
    worker.chat()
    assert (worker.next()["outcome"], abandoned.next()["outcome"]) == ("completed", "already_done")
    assert approved(work, study) == [SECOND]


def test_lists_are_for_one_study_and_in_prolifics_sizes(work, study, monkeypatch, researcher):
    monkeypatch.setattr(prolific, "MOST_APPROVALS", 2)
    monkeypatch.setattr(prolific, "MOST_BONUSES", 2)
    arrivals = [from_prolific(number) for number in (2, 3, 4)]
    for arrival in (*arrivals, AGAIN):
        Visitor(study, **arrival).finish()
    for mixed in (approval_list, issue_payout):
        with pytest.raises(Refusal, match=f"{STUDY}, {OTHER_STUDY}"):
            mixed(work, study)
    with pytest.raises(Refusal, match="part from 1 to 2"):
        approved(work, study, study=STUDY)

    parts = [approved(work, study, study=STUDY, part=part) for part in (1, 2)]
    assert parts == [[it["session"] for it in arrivals[:2]], [arrivals[2]["session"]]]
    assert hatan("crowd", "approvals", "round", "--study", OTHER_STUDY) == f"{SECOND}\n"
    assert "part 2" in researcher.get(f"/admin/postings/{work.posting.pk}/payments/").text
    assert hatan("crowd", "issue", "round", "--study", OTHER_STUDY) == f"{PID},0.30\n"
    batches = [payout_file(work, issue_payout(work, study)).text.split() for _ in range(2)]
    assert batches == [[f"{it['worker']},0.30" for it in some] for some in (arrivals[:2], arrivals[2:])]
    assert [it.study for it in summarise(work).studies] == [STUDY, OTHER_STUDY]


@pytest.mark.parametrize("is_recognised", [True, False])
def test_a_preview_walks_the_whole_path_and_stays_out_of_lists_and_figures(round, work, study, is_recognised):
    preview = Visitor(study, **from_prolific(1) | ({"session": "0k2x9qpm1zt"} if is_recognised else {}))
    assert preview.finish()["code"] == "ONE"
    if not is_recognised:
        decide(work, preview.participant, "preview")
    assert not round.judgements.filter(status="counted").exists() and not round.tasks.filter(counted__gt=0).exists()
    summary = summarise(work)
    assert (summary.total, summary.median_seconds, summary.counts["preview"]) == (0, None, 1)
    assert approved(work, study) == [] and preview.person(work).earned == 0
    with pytest.raises(Refusal, match="Nothing is due"):
        issue_payout(work, study)

    decide(work, preview.row(), "reinstate")
    assert round.judgements.filter(status="counted").count() == 6 and len(approved(work, study)) == 1


def test_ids_that_prolific_would_refuse_are_flagged(work, study):
    real, made_up = Visitor(study, **from_prolific(1)), Visitor(study, "test", study="test", session="test")
    assert (real.person(work).standing.flags, made_up.person(work).standing.flags) == ((), ("not Prolific's ids",))
