from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.db.models import ProtectedError
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.actions.exclusions import exclude, reinstate
from annotation.actions.rounds import close_round, open_round
from annotation.models import Assignment, Judgement, Round
from core.db import execute, fetch, on_postgres
from tests.support.study import ApiWorker, answers_for, make_round

pytestmark = pytest.mark.django_db
GO_ON = {"continue": True}


def expire(assignment):
    Assignment.objects.filter(pk=assignment["id"]).update(expires_at=timezone.now() - timedelta(seconds=1))


def statuses(worker):
    return set(worker.participant.judgements.values_list("status", flat=True))


def state_of(round):
    return Round.objects.get(pk=round.pk).state


def test_a_round_closes_when_its_places_are_filled():
    round = make_round(dialogues=3, annotators=2)
    assert ApiWorker(round, "a").finish("B")["state"] == "done"
    assert state_of(round) == "open"
    assert ApiWorker(round, "b").finish("PB")["state"] == "done"
    assert state_of(round) == "closed"
    assert sorted(round.judgements.values_list("label", "status")) == [("B", "counted")] * 6 + [("PB", "counted")] * 6
    assert ApiWorker(round, "late").next()["state"] == "done"


def test_the_last_submit_closes_the_round_without_asking_for_more():
    round = make_round(dialogues=1, annotators=1)
    worker = ApiWorker(round)
    assert worker.submit(worker.take()).json() == {"saved": True}
    assert state_of(round) == "closed"


def test_time_and_comment_are_stored():
    worker = ApiWorker(make_round(dialogues=1))
    worker.submit(worker.take(), lambda turn: {"labels": ["B"], "milliseconds": 1200.4, "comment": " why\0? "})
    assert set(Judgement.objects.values_list("milliseconds", "comment")) == {(1200, "why?")}


def test_asking_again_gives_the_same_dialogue():
    worker = ApiWorker(make_round())
    assert worker.take() == worker.take()


def test_a_repeated_submit_changes_nothing_and_gets_the_same_reply():
    round = make_round()
    worker = ApiWorker(round)
    assignment = worker.take()
    first = worker.submit(assignment, "B", **GO_ON)
    again = worker.submit(assignment, "NB", **GO_ON)
    assert (again.status_code, again.json()) == (200, first.json())
    assert list(round.judgements.values_list("label", flat=True)) == ["B", "B"]


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([{"turn": 2, "labels": ["NB"]}], "Turn 4 has no answer"),
        ([{"turn": 2, "labels": ["NB"]}, {"turn": 4, "labels": ["X"]}], "'X' is not one of the labels"),
        ([{"turn": 2, "labels": ["NB"]}, {"turn": 4, "labels": []}], "no label"),
        ([{"turn": 2, "labels": ["NB"]}, {"turn": 4, "labels": ["NB", "B"]}], "one label per answer"),
        ([{"turn": n, "labels": ["NB"]} for n in (2, 3, 4)], "Turn 3 is not one of the turns"),
        ([{"turn": n, "labels": ["NB"]} for n in (2, 2, 4)], "answered twice"),
        ([{"turn": "2", "labels": "NB"}], "$.answers[0].turn"),
    ],
)
def test_a_bad_submit_stores_nothing(answers, cause):
    worker = ApiWorker(make_round())
    assignment = worker.take()
    refused = worker.post(f"assignments/{assignment['id']}/", {"answers": answers})
    assert refused.status_code == 400
    assert cause in refused.json()["detail"]
    assert not Judgement.objects.exists()
    assert worker.take() == assignment


def test_nobody_can_answer_for_another_worker(client):
    round = make_round()
    assignment = ApiWorker(round, "owner").take()
    other = ApiWorker(round, "other")
    assert other.submit(assignment).status_code == 404
    assert other.submit(assignment | {"id": 10**30}).status_code == 404
    body = {"answers": answers_for(assignment)}
    url = f"/api/v1/work/assignments/{assignment['id']}/"
    assert client.post(url, body, content_type="application/json").status_code == 401
    assert not Judgement.objects.exists()


def test_held_places_mean_wait_and_an_abandoned_lease_frees_its_place():
    round = make_round(dialogues=1, annotators=1)
    first, second = ApiWorker(round, "first"), ApiWorker(round, "second")
    abandoned = first.take()
    assert second.next()["state"] == "wait"
    expire(abandoned)
    assert second.take()["turns"] == abandoned["turns"]
    assert first.next()["state"] == "wait"


def test_late_work_counts_while_the_place_is_free():
    round = make_round(dialogues=1, annotators=1)
    worker = ApiWorker(round)
    expire(assignment := worker.take())
    assert worker.submit(assignment).status_code == 200
    assert statuses(worker) == {"counted"}


def test_late_work_is_surplus_once_another_worker_holds_the_place():
    round = make_round(dialogues=1, annotators=1)
    late, prompt = ApiWorker(round, "late"), ApiWorker(round, "prompt")
    expire(assignment := late.take())
    replacement = prompt.take()
    assert late.submit(assignment).status_code == 200
    prompt.submit(replacement)
    assert (statuses(late), statuses(prompt)) == ({"surplus"}, {"counted"})


def test_a_lapsed_dialogue_is_offered_again_when_its_place_comes_free():
    round = make_round(dialogues=1, annotators=1)
    first, second = ApiWorker(round, "first"), ApiWorker(round, "second")
    expire(assignment := first.take())
    replacement = second.take()
    assert first.next()["state"] == "wait"
    expire(replacement)
    assert first.take() == assignment


def test_work_after_the_close_is_surplus_even_if_the_round_opens_again():
    round = make_round()
    worker = ApiWorker(round)
    assignment = worker.take()
    close_round(round)
    assert worker.submit(assignment, **GO_ON).json()["state"] == "done"
    open_round(round)
    assert worker.take()["turns"] != assignment["turns"]
    assert statuses(worker) == {"surplus"}


def test_a_draft_round_has_workers_wait():
    assert ApiWorker(make_round(open_now=False)).next()["state"] == "wait"


def test_the_database_itself_refuses_a_count_over_the_cap():
    round = make_round(annotators=2)
    with pytest.raises(IntegrityError), transaction.atomic():
        round.tasks.update(counted=3)


def test_a_worker_is_sent_nothing_about_the_system_or_the_votes():
    round = make_round(dialogues=1)
    ApiWorker(round, "earlier").finish("B")
    reply = ApiWorker(round).next()
    assert set(reply) == {"state", "assignment", "progress"}
    assert set(reply["assignment"]) == {"id", "kind", "context", "turns"}
    assert reply["assignment"]["turns"][2] == {
        "index": 2,
        "speaker": "system",
        "text": "Line 2 of chat 0",
        "target": True,
    }


def test_nothing_that_has_judgements_can_be_deleted():
    round = make_round(dialogues=1)
    worker = ApiWorker(round)
    worker.finish()
    judgement = round.judgements.first()
    turn, participant = judgement.target.turn, worker.participant
    for holder in (
        *(round, round.posting, round.version, round.version.taxonomy, round.corpus, turn, turn.dialogue),
        *(judgement.target, judgement.target.task, participant, participant.worker, participant.link),
    ):
        with pytest.raises(ProtectedError):
            holder.delete()
    with pytest.raises(IntegrityError), transaction.atomic():
        execute("DELETE FROM annotation_target")
        connection.check_constraints()


def test_excluding_a_worker_hides_their_answers_reversibly():
    round = make_round(dialogues=2, annotators=1)
    worker = ApiWorker(round)
    worker.finish()
    exclude(worker.participant, "always NB")
    assert (statuses(worker), state_of(round)) == ({"excluded"}, "closed")
    assert list(round.tasks.values_list("counted", flat=True)) == [0, 0]
    reinstate(worker.participant)
    assert statuses(worker) == {"counted"}
    assert list(round.tasks.values_list("counted", flat=True)) == [1, 1]


def test_a_reinstated_worker_is_surplus_where_the_place_was_refilled():
    round = make_round(dialogues=2, annotators=1)
    worker = ApiWorker(round)
    worker.finish()
    exclude(worker.participant, "too fast", reopen=True)
    assert worker.next()["state"] == "done"
    replacement = ApiWorker(round, "replacement")
    replacement.submit(replacement.take())
    reinstate(worker.participant)
    assert sorted(worker.participant.judgements.values_list("status", flat=True)) == ["counted"] * 2 + ["surplus"] * 2
    assert list(round.tasks.values_list("counted", flat=True)) == [1, 1]
    assert state_of(round) == "closed"


def test_a_limit_per_worker_is_shown_and_kept():
    worker = ApiWorker(make_round(dialogues=5, dialogues_per_worker=2))
    assert worker.next()["progress"] == {"done": 0, "total": 2}
    reply = worker.submit(worker.take(), **GO_ON).json()
    assert reply["progress"] == {"done": 1, "total": 2}
    assert worker.submit(reply["assignment"], **GO_ON).json()["state"] == "done"


def test_a_skipped_dialogue_goes_to_someone_else():
    round = make_round(dialogues=1, annotators=1)
    worker = ApiWorker(round)
    assignment = worker.take()
    assert worker.post(f"assignments/{assignment['id']}/skip/", {"reason": "offensive"}).json()["state"] == "done"
    assert Assignment.objects.get().skip_reason == "offensive"
    assert ApiWorker(round, "other").take()["turns"] == assignment["turns"]


def test_nobody_labels_their_own_dialogue():
    round = make_round(dialogues=2)
    worker = ApiWorker(round)
    round.corpus.dialogues.filter(source_id="d000").update(author=worker.participant.worker)
    worker.finish()
    assert set(round.judgements.values_list("target__task__dialogue__source_id", flat=True)) == {"d001"}


def test_a_fixed_panel_takes_only_its_first_workers():
    round = make_round(dialogues=3, annotators=2, fixed_panel=True)
    first, idle, third, fourth = (ApiWorker(round, name) for name in "abcd")
    first.submit(first.take())
    abandoned = idle.take()
    assert third.next()["state"] == "wait"
    expire(abandoned)
    third.submit(third.take())
    assert fourth.next()["state"] == "done"
    idle.submit(abandoned)
    first.finish()
    third.finish()
    assert (statuses(idle), state_of(round)) == ({"surplus"}, "closed")


@pytest.mark.slow
def test_the_search_for_a_place_does_not_read_full_dialogues(monkeypatch):
    monkeypatch.setattr("core.prepared.USES_OF_PLANS", 10**9)
    round = make_round(dialogues=3000, annotators=1)
    round.tasks.filter(id__in=round.tasks.order_by("id")[:300].values("id")).update(counted=1)
    if on_postgres():
        execute("ANALYZE annotation_task")
        execute("SET LOCAL plan_cache_mode = force_generic_plan")  # as after a statement's first few uses
        assert fetch("SHOW jit") == [("off",)]
    worker = ApiWorker(round)
    with CaptureQueriesContext(connection) as captured:
        worker.submit(worker.take())
    prepared = dict(fetch("SELECT 'EXECUTE ' || name, statement FROM pg_prepared_statements")) if on_postgres() else {}
    sent = [query["sql"] for query in captured]
    searches = [sql for sql in sent if "t.counted < t.wanted" in prepared.get(sql.partition("(")[0], sql)]
    assert len(searches) == 2  # for a place, and for whether the round is full
    for search in searches:
        plan = str(fetch(f"{connection.ops.explain_prefix} {search}"))
        assert "unfilled_tasks" in plan
        assert "Sort" not in plan
        assert "TEMP B-TREE" not in plan


def test_a_dialogue_takes_eight_queries():
    worker = ApiWorker(make_round(dialogues=5))
    assignment = worker.submit(worker.take(), **GO_ON).json()["assignment"]
    with CaptureQueriesContext(connection) as captured:
        worker.submit(assignment, **GO_ON)
    assert len([query for query in captured if "SAVEPOINT" not in query["sql"]]) == 8
