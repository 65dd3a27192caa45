from decimal import Decimal

import pytest
from django.urls import reverse

from annotation.actions.rounds import close_round
from annotation.models import Judgement, Round
from core.errors import Refusal
from crowd.actions.links import add_link, invite
from crowd.actions.payouts import cancel_payout, issue_payout
from crowd.actions.postings import change_terms
from crowd.actions.workers import change_worker, decide
from crowd.files import approval_list, payout_file, people_file
from crowd.queries.links import main_link
from crowd.queries.pay import accounts_of, payout_in, summarise, sums_of_list
from crowd.queries.workers import people_of, select_participants
from crowd.work import work_of
from tests.crowd.fake_prolific import ids_of
from tests.crowd.visitors import Visitor, from_prolific
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_round


@pytest.fixture
def study(work):
    change_terms(work.posting, reward="1.50", bonus_per_dialogue="0.10")
    return add_link(work, "prolific")


def finishers(study, count):
    workers = [Visitor(study, **from_prolific(number)) for number in range(count)]
    for worker in workers:
        worker.finish()
    return workers


def bonus_list(work, study):
    return payout_file(work, issue_payout(work, study)).text


def pid(number):
    return ids_of(number)["PROLIFIC_PID"]


def test_the_excluded_are_paid_and_the_rejected_are_not(work, study):
    _, excluded, rejected = finishers(study, 3)
    Visitor(study, **from_prolific(3)).take()
    decide(work, excluded.participant, "exclude", "misread the task")
    decide(work, rejected.participant, "reject", "random answers")

    assert approval_list(work, study).text == "".join(f"{ids_of(n)['SESSION_ID']}\n" for n in (0, 1))
    assert approval_list(work, study, "participant").text == f"{pid(0)}\n{pid(1)}\n"
    assert bonus_list(work, study) == f"{pid(0)},0.30\n{pid(1)},0.30\n"
    assert (excluded.next()["code"], rejected.next()["code"]) == (study.completion_code, None)
    assert rejected.next()["outcome"] == "rejected"

    decide(work, rejected.participant, "reinstate")
    assert bonus_list(work, study) == f"{pid(2)},0.30\n"


@pytest.mark.parametrize(("decision", "state"), [("reject", "open"), ("exclude", "closed")])
def test_rejecting_reopens_the_places_of_a_full_round(db, decision, state):
    round = make_round(annotators=1)
    link = main_link(round.posting)
    worker = Visitor(link, "ann")
    worker.finish()
    decide(work_of(round.posting), worker.participant, decision, "a reason")
    assert Round.objects.get().state == state
    Visitor(link, "bo").finish()
    assert Judgement.objects.filter(status="counted").count() == (6 if decision == "reject" else 0)


def test_a_sum_is_in_one_batch_only(work, study):
    (first,) = finishers(study, 1)
    payout = issue_payout(work, study)
    with pytest.raises(Refusal, match=f"since batch {payout.pk}"):
        issue_payout(work, study)
    assert payout_file(work, payout).text == payout_file(work, payout, again=True).text == f"{pid(0)},0.30\n"
    with pytest.raises(Refusal, match="downloaded before"):
        payout_file(work, payout)

    Visitor(study, **from_prolific(1)).finish()
    for _ in range(2):
        change_worker(first.row(), extra_bonus=Decimal("30"))
    assert bonus_list(work, study) == f"{pid(0)},30.00\n{pid(1)},0.30\n"

    cancel_payout(payout)
    with pytest.raises(Refusal, match="cancelled"):
        payout_file(work, payout, again=True)
    assert bonus_list(work, study) == f"{pid(0)},0.30\n"
    with pytest.raises(Refusal, match="currency can't change"):
        change_terms(work.posting, currency="USD")


def test_a_lower_rate_takes_nothing_back(work, study):
    finishers(study, 1)
    issue_payout(work, study)
    change_terms(work.posting, bonus_per_dialogue="0.01")
    assert [account.due for account in accounts_of(work)] == [{}]


def test_yen_are_never_paid_as_pounds(work, study):
    finishers(study, 1)
    change_terms(work.posting, currency="JPY", bonus_per_dialogue="300")
    with pytest.raises(Refusal, match="pounds or dollars"):
        issue_payout(work, study)


def test_surplus_work_is_paid(round, work, study):
    worker = Visitor(study, **from_prolific(0))
    assignment = worker.take()
    close_round(round)
    worker.submit(assignment, **{"continue": True})
    assert (worker.person(work).standing.surplus, worker.person(work).earned) == (1, Decimal("1.60"))
    assert bonus_list(work, study) == f"{pid(0)},0.10\n"


def test_other_platforms_get_a_spreadsheet_with_the_reward(work):
    change_terms(work.posting, currency="JPY", reward=100, bonus_per_dialogue="7.5", dialogues_in_reward=2)
    link, (invitation,) = main_link(work.posting), invite(work, ["伊藤, 花"])
    code, invitee_code = Visitor(link, "=1+1").finish()["code"], Visitor(invitation).finish()["code"]
    Visitor(link, "gave up").take()
    header = "\ufeffworker_id,code,amount,currency\r\n"
    assert bonus_list(work, link) == f"{header}'=1+1,{code},108,JPY\r\n"
    assert bonus_list(work, invitation) == f'{header}"伊藤, 花",{invitee_code},108,JPY\r\n'


def test_a_missing_submission_id_is_not_passed_over(work, study):
    Visitor(study, pid(0)).finish()
    with pytest.raises(Refusal, match="without a SESSION_ID"):
        approval_list(work, study)


def test_pay_is_judged_on_the_median_of_those_who_worked(round, work, study):
    for worker, minutes in zip(finishers(study, 3), (10, 20, 90), strict=True):
        worker.took(minutes)
    close_round(round)
    for number in range(10, 15):
        Visitor(study, **from_prolific(number)).next()

    summary = summarise(work)
    assert (summary.counts["finished"], summary.median_seconds) == (3, 1200)
    assert summary.median_hourly_pay == Decimal("5.40")
    (pay,) = summary.studies
    assert (pay.hourly_reward, pay.is_underpaid, pay.reward_needed) == (Decimal("4.50"), True, Decimal("2.00"))
    change_terms(work.posting, reward=pay.reward_needed)
    assert not summarise(work).studies[0].is_underpaid


def test_an_invitee_is_timed_only_while_at_work(work):
    worker = Visitor(invite(work, ["Dr Ito"])[0])
    worker.finish()
    worker.took(30)
    work.posting.participants.update(joined_at="2020-01-01T00:00Z")
    assert worker.person(work).seconds == pytest.approx(1800, abs=0.1)


def test_the_spreadsheet_of_people_keeps_text_as_text(work):
    change_terms(work.posting, questions=[{"text": "@Language"}])
    worker = Visitor(main_link(work.posting), "+ann")
    worker.post("questions/", {"answers": {work.posting.questions[0]["id"]: "=cmd"}})
    header, row = people_file(work, people_of(work, select_participants(work))).text.splitlines()
    assert header.endswith(",'@Language") and row.endswith(",'=cmd") and ",'+ann," in row


@pytest.mark.parametrize("decision", ["reject", "preview"])
def test_a_batch_drops_whoever_is_rejected_before_it_is_downloaded(work, study, decision):
    _, second, third = finishers(study, 3)
    payout = issue_payout(work, study)
    for worker in (second, third):
        decide(work, worker.participant, decision, "a bot")
    decide(work, third.row(), "reinstate")
    assert (payout_in(work.posting, payout.pk).total, len(sums_of_list(work, batch=payout.pk))) == (Decimal("0.60"), 2)
    lines = payout_file(work, payout).text
    assert lines == f"{pid(0)},0.30\n{pid(2)},0.30\n"

    decide(work, third.row(), decision, "too late")
    decide(work, second.row(), "reinstate")
    assert payout_file(work, payout, again=True).text == lines
    assert bonus_list(work, study) == f"{pid(1)},0.30\n"


def test_a_batch_that_has_lost_everyone_gives_no_file(work, study):
    (worker,) = finishers(study, 1)
    payout = issue_payout(work, study)
    decide(work, worker.participant, "reject", "a bot")
    with pytest.raises(Refusal, match="Everyone in batch"):
        payout_file(work, payout)


def test_with_a_shared_code_the_file_shows_the_code_that_the_worker_saw(work):
    change_terms(work.posting, reward=1)
    link = add_link(work, "link", completion_code="SAKURA")
    assert Visitor(link, "ann").finish()["code"] == "SAKURA"
    assert bonus_list(work, link).endswith("ann,SAKURA,1.00,GBP\r\n")


def test_each_list_can_be_checked_against_the_work_behind_it(work, study, researcher, api):
    worker = Visitor(study, **from_prolific(0))
    worker.skip(), worker.finish()
    change_worker(worker.row(), extra_bonus=1)
    page = reverse("crowd:lines", args=[work.posting.pk])

    def amounts(**query):
        shown = researcher.get(page, query)
        assert pid(0) in shown.text and "skips often" in shown.text
        (line,) = api.get("/api/v1/rounds/round/pay/lines/", query).json()
        assert [line[part] for part in ("reward", "fee", "bonus", "extra_bonus")] == ["1.50", "0.00", "0.20", "1.00"]
        assert (line["worker"]["dialogues"], line["worker"]["skipped"]) == (2, 1)
        return str(shown.context["total"]), line["amount"]

    assert amounts(link=study.pk) == ("1.20", "1.20")
    assert amounts(link=study.pk, approvals="true") == ("1.50", "1.50")
    assert "£1.20" in hatan("crowd", "lines", "round") and pid(0) in hatan("crowd", "lines", "round", "--approvals")
    payout = issue_payout(work, study)
    assert amounts(batch=payout.pk) == ("1.20", "1.20")
    assert hatan_json("crowd", "lines", "round", "--batch", payout.pk)["lines"][0]["in_batches"] == "1.20"
