"""A stored report is never stale unnoticed, and no request waits for a new one."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agreement.actions.reports import refresh_reports, report_for
from agreement.models import Report
from agreement.queries.reports import headlines
from annotation.actions.exclusions import exclude, reinstate
from annotation.actions.rounds import close_round
from annotation.models import Round
from crowd.actions.workers import change_worker
from jobs.models import Job
from tests.agreement.rounds import participant, random_votes, reported_round, voted_round
from tests.support.clients import api_client
from tests.support.study import ApiWorker, make_round, run_jobs

pytestmark = pytest.mark.usefixtures("db")
URL = "/api/v1/rounds/round/report/"


def is_stale(round):
    return headlines([round])[round.pk].is_stale


def test_a_round_that_fills_gets_its_report_from_a_job(django_assert_num_queries):
    round = make_round(annotators=2)
    ApiWorker(round, "a").finish(lambda turn: "B" if turn["index"] == 2 else "NB")
    ApiWorker(round, "b").finish(lambda turn: "B" if turn["index"] == 2 else "NB")
    assert headlines([round]) == {}
    run_jobs()
    other = reported_round({}, "other")
    with django_assert_num_queries(2):
        found = headlines([round, other])
    assert found[round.pk] == ("Fleiss' κ", 1, None, "", False)
    assert (found[other.pk].value, found[other.pk].reason) == (None, "There are no answers.")


def test_every_change_is_noticed():
    round = make_round(annotators=3)
    first, second = ApiWorker(round, "a"), ApiWorker(round, "b")
    first.finish("B")
    changes = [
        lambda: second.submit(second.take()),
        lambda: exclude(first.participant, "Too fast"),
        lambda: reinstate(first.participant),
        lambda: change_worker(first.participant, group="professionals"),
        lambda: [
            change_worker(first.participant, group="crowd"),
            change_worker(second.participant, group="professionals"),
        ],
        lambda: close_round(round),
    ]
    for change in changes:
        report_for(round)
        assert not is_stale(round)
        change()
        assert is_stale(round)


def test_a_refilled_place_is_noticed_though_every_total_is_as_it_was():
    round = make_round(annotators=1)
    first, second = ApiWorker(round, "a"), ApiWorker(round, "b")
    first.submit(first.take(), "B")
    assert report_for(round)["majority"]["B"] == 2
    exclude(first.participant, "Too fast")
    second.submit(second.take(), "PB")
    reinstate(first.participant)
    assert report_for(round)["majority"] == {"NB": 0, "PB": 2, "B": 0}


def test_an_exclusion_shows_and_is_undone():
    votes = random_votes("NB PB B")
    round = voted_round(votes)
    whole = report_for(round)
    exclude(participant(round, "d"), "Always alike")
    report = report_for(round)
    assert report["fleiss_kappa"] == report_for(voted_round({it: votes[it] for it in "abc"}, "three"))["fleiss_kappa"]
    assert report["excluded"] == [
        {"id": participant(round, "d").pk, "name": "d", "reason": "Always alike", "judgements": 24}
    ]
    reinstate(participant(round, "d"))
    assert report_for(round) | {"computed_at": ""} == whole | {"computed_at": ""}


def test_a_fresh_report_is_read_without_a_judgement(django_assert_max_num_queries):
    round = reported_round(random_votes("NB PB B"))
    with django_assert_max_num_queries(5) as queries:
        report_for(round, 0.3, turns=True)
    assert not any("annotation_judgement" in query["sql"] for query in queries)


def test_a_script_gets_202_and_one_job_until_the_report_is_fresh():
    api, round = api_client("reader"), voted_round(random_votes("NB PB B"))
    assert [api.get(URL).status_code for _ in range(3)] == [202] * 3
    assert Job.objects.count() == 1
    run_jobs()
    assert api.get(URL).json() == report_for(round, turns=True)
    exclude(participant(round, "a"), "Too fast")
    assert api.get(URL).status_code == 202


def test_a_busy_round_still_has_a_report(researcher):
    api, round = api_client(), make_round(annotators=3)
    page, worker = f"/admin/rounds/{round.pk}/report/", ApiWorker(round)
    assert "being computed" in researcher.get(page).text
    run_jobs()
    worker.submit(worker.take())
    behind = api.get(URL).json()
    assert (behind["out_of_date"], behind["judgements"]) == (True, 0)
    assert api.get(URL, {"max_age": 0}).status_code == 202
    shown = researcher.get(page).text
    assert "Answers have come in" in shown and "0 of 9 places" in shown and "data-reload" not in shown

    Report.objects.update(computed_at=timezone.now() - timedelta(minutes=2))
    shown = researcher.get(page).text
    assert "Out of date" in shown and "Fleiss" in shown and "data-reload" in shown
    run_jobs()
    assert api.get(URL).json()["judgements"] == 2
    exclude(worker.participant, "Too fast")
    assert api.get(URL).status_code == 202


def test_a_failed_job_shows_and_is_not_piled_upon(researcher):
    round = voted_round({})
    Job.objects.update(state=Job.State.FAILED, error="Out of memory", finished_at=timezone.now())
    assert "Out of memory" in researcher.get(f"/admin/rounds/{round.pk}/report/").text
    assert Job.objects.count() == 1


def test_housekeeping_catches_up_but_lets_a_busy_round_rest():
    closed, busy = reported_round(random_votes("NB B"), "closed"), make_round("busy")
    Round.objects.update(opened_at=timezone.now() - timedelta(hours=1))
    exclude(participant(closed, "a"), "Too fast")
    refresh_reports()
    run_jobs()
    assert not is_stale(closed) and not is_stale(busy)
    ApiWorker(busy).finish()
    refresh_reports()
    assert not Job.objects.filter(state=Job.State.QUEUED).exists()


def test_a_report_from_another_release_is_computed_again():
    round = reported_round(random_votes("NB B"))
    Report.objects.update(basis="0:old", headline={})
    assert headlines([round]) == {}
    assert report_for(round)["judgements"] == 96
