"""A fixed panel finishes after a skip, and after a dropout whose seat is handed over."""

import pytest
from django.template import RequestContext, Template
from django.urls import reverse

from annotation.actions.exclusions import exclude, reinstate
from annotation.actions.seats import hand_over
from annotation.models import Assignment, Round
from annotation.queries.seats import seats_of
from core.errors import Refusal
from crowd.actions.workers import decide
from crowd.queries.links import main_link
from crowd.work import work_of
from tests.crowd.visitors import Visitor
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_round


@pytest.fixture
def round(db):
    return make_round(dialogues=4, annotators=2, fixed_panel=True)


def join(round, name):
    return Visitor(main_link(round.posting), name)


def state_of(round):
    return Round.objects.get(pk=round.pk).state, list(round.tasks.order_by("id").values_list("counted", flat=True))


def test_a_skip_does_not_keep_the_round_open(round):
    ann, bo = join(round, "ann"), join(round, "bo")
    ann.skip()
    assert ann.finish()["outcome"] == bo.finish()["outcome"] == "completed"
    assert state_of(round) == ("closed", [1, 2, 2, 2])

    spare = join(round, "spare")
    decide(work_of(round.posting), spare.participant, "reject", "did nothing")
    assert state_of(round)[0] == "closed"
    decide(work_of(round.posting), ann.participant, "reject", "careless")
    join(round, "cy").finish()
    assert state_of(round) == ("closed", [2, 2, 2, 2])


def test_a_successor_does_only_the_rest_of_the_seat(round):
    slow, dropout = join(round, "slow"), join(round, "dropout")
    slow.label(1), dropout.label(2)
    begun = dropout.take()
    successor = join(round, "successor")
    assert successor.next()["outcome"] == "no_work"
    assert hand_over(round, dropout.participant) == 2

    assert successor.next()["progress"] == {"done": 0, "total": 2}
    assert join(round, "spare").next()["state"] == "wait"
    assert successor.finish()["outcome"] == "completed"
    assert dropout.submit(begun, **{"continue": True}).json()["outcome"] == "stopped"
    assert dropout.person(work_of(round.posting)).status == "handed_over"
    slow.finish()
    assert state_of(round) == ("closed", [2, 2, 2, 2])
    assert [it.participant.assignments.filter(state="counted").count() for it in (slow, dropout, successor)] == [
        4,
        2,
        2,
    ]


def test_a_seat_never_counts_twice_on_a_dialogue(round):
    other, first = join(round, "other"), join(round, "first")
    other.label(1), first.label(3)
    hand_over(round, first.participant)
    exclude(first.participant, "for now")
    join(round, "second").label(2)
    reinstate(first.participant)
    assert state_of(round)[1] == [2, 1, 1, 0]
    other.finish(), join(round, "second").finish()
    assert state_of(round) == ("closed", [2, 2, 2, 2])


def test_a_reinstated_member_takes_any_seat_that_is_free(round):
    ann = join(round, "ann")
    ann.label(2)
    exclude(ann.participant, "for now")
    join(round, "bo").label(1)
    reinstate(ann.participant)
    assert [(seat.holder.worker.external_id, seat.done) for seat in seats_of(round)] == [("bo", 1), ("ann", 2)]


def test_only_a_seat_that_is_waited_for_is_handed_over(round):
    done, spare, dropout = (join(round, name) for name in ("done", "spare", "dropout"))
    done.finish(), dropout.label(1)
    hand_over(round, dropout.participant)
    for worker, cause in ((done, "nothing left"), (spare, "holds no seat"), (dropout, "already")):
        with pytest.raises(Refusal, match=cause):
            hand_over(round, worker.participant)


@pytest.mark.parametrize("interface", ["page", "rest", "command"])
def test_the_researcher_sees_which_seat_holds_it_up_and_hands_it_over(round, researcher, api, rf, interface):
    join(round, "steady").finish()
    dropout = join(round, "dropout")
    dropout.label(1), dropout.take()
    Assignment.objects.update(expires_at="2020-01-01T00:00Z")
    shown = Template("{% load panel %}{% panel round %}").render(RequestContext(rf.get("/"), {"round": round}))
    assert f"waits for seat 2, which has 3 dialogues left. {dropout.participant} was" in " ".join(shown.split())
    assert "Hand over" not in shown and "waited for" in hatan("panel", "list", "round")

    if interface == "page":
        researcher.post(reverse("annotation:hand_over", args=[round.pk]), {"worker": dropout.participant.pk})
    elif interface == "rest":
        api.post("/api/v1/rounds/round/seats/hand-over/", {"worker": "dropout"})
    else:
        hatan("panel", "hand-over", "round", dropout.participant)
    seats = api.get("/api/v1/rounds/round/seats/").json()
    assert seats == hatan_json("panel", "list", "round")["seats"]
    assert [seats[1][key] for key in ("holder", "former", "done", "left")] == [None, [str(dropout.participant)], 1, 3]
