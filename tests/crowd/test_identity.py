"""One person is one annotator, and two people are two."""

import pytest
from django.urls import reverse

from annotation.actions.exercises import save_exercise
from annotation.models import Assignment, Clash
from core.errors import Refusal
from crowd.actions.links import add_link, change_link, invite
from crowd.models import Worker
from crowd.queries.links import main_link
from crowd.queries.workers import select_participants
from crowd.work import work_of
from tests.crowd.fake_prolific import ids_of
from tests.crowd.visitors import DEVICE, OTHER_DEVICE, Visitor, from_prolific
from tests.support.commands import hatan
from tests.support.study import make_round

HERE = {"browser": DEVICE}


@pytest.fixture
def link(work):
    return main_link(work.posting)


def counts(round):
    return list(round.tasks.order_by("id").values_list("counted", flat=True))


def test_an_id_in_another_case_is_the_same_worker_and_passes_no_bar(round, link):
    assert len({Visitor(link, name).participant for name in ("alice", "Alice", " ＡＬＩＣＥ ")}) == 1
    other = make_round("other")
    other.posting.barred.add(round.posting)
    assert Visitor(main_link(other.posting), "aLice").next()["outcome"] == "barred"


def test_stored_workers_whose_ids_differ_in_case_stay_apart_and_are_flagged(work, link):
    first = Visitor(link, "alice")
    stored = Worker.objects.create(source="link", external_id="Alice", key="alice", variant=1, name="w-stored")
    assert Visitor(link, "ALICE").participant == first.participant and not first.person(work).standing.flags
    second = Visitor(link, "Alice")
    assert second.participant.worker == stored
    assert first.person(work).standing.flags == second.person(work).standing.flags == ("similar id",)


def test_the_same_id_from_two_platforms_is_two_people(round, work, link, api):
    lancers, crowdworks = (add_link(work, "link", platform=name) for name in ("Lancers", "CrowdWorks"))
    assert len({Visitor(it, "taro").participant for it in (link, lancers, crowdworks)}) == 3
    made = api.post("/api/v1/rounds/round/links/", {"platform": "lancers"}).json()
    assert (made["kind"], made["platform"]) == ("link", "lancers")
    assert Visitor(work.posting.links.get(pk=made["id"]), "taro").participant.link == lancers
    with pytest.raises(Refusal, match="new people"):
        change_link(lancers, platform="Yahoo")


@pytest.mark.parametrize(
    ("earlier", "later", "is_barred"),
    [("A", "a", True), ("A", "B", False), ("", "A", True), ("A", "", True)],
)
def test_a_bar_holds_unless_both_links_name_different_platforms(round, work, earlier, later, is_barred):
    other = make_round("other")
    other.posting.barred.add(round.posting)
    Visitor(add_link(work, "link", platform=earlier), "taro")
    step = Visitor(add_link(work_of(other.posting), "link", platform=later), "taro").next()
    assert (step.get("outcome") == "barred") == is_barred


def test_finishing_by_one_link_does_not_give_anothers_code(work):
    first, second = (add_link(work, "link", completion_code=code) for code in ("ONE", "TWO"))
    Visitor(first, "ann").take()
    assert Visitor(second, "ann").finish()["code"] == "TWO"
    assert Visitor(first, "ann").next()["outcome"] == "already_done"


@pytest.mark.parametrize("secret", ["browser", "device"])
def test_one_browser_never_gets_a_dialogue_twice(round, work, link, secret):
    ann = Visitor(link, "ann", **{secret: DEVICE})
    ann.label(2)
    bo = Visitor(link, "bo", **{secret: DEVICE})
    for worker in (bo, ann):
        done = worker.finish()
        assert (done["outcome"], done["code"], worker.person(work).status) == ("same_browser", None, "same_browser")
        assert "shared browser" in worker.person(work).standing.flags
    assert counts(round) == [1, 1, 1]
    assert Visitor(link, "bo", **{secret: OTHER_DEVICE}).finish()["outcome"] == "completed"


def test_a_mistyped_id_holds_a_dialogue_only_until_its_lease_ends(db):
    round = make_round(dialogues=1)
    mistyped = Visitor(main_link(round.posting), "alcie", **HERE)
    abandoned = mistyped.take()
    alice = Visitor(main_link(round.posting), "alice", **HERE)
    assert alice.next()["state"] == "wait"
    Assignment.objects.update(expires_at="2020-01-01T00:00Z")
    assert alice.finish()["outcome"] == "completed"
    assert mistyped.submit(abandoned).json()["saved"] and counts(round) == [1]


def test_one_browser_gets_one_seat_and_one_try_at_the_test(db):
    round = make_round(annotators=3, fixed_panel=True)
    save_exercise(round, round.corpus.dialogues.first(), "test", [{"turn": 2, "accept": ["B"]}])
    link = main_link(round.posting)
    Visitor(link, "seated", **HERE).label(2, "B")
    assert Visitor(link, "failed", browser=OTHER_DEVICE).finish("NB")["outcome"] == "screened_out"
    for number, browser in enumerate((DEVICE, OTHER_DEVICE)):
        assert Visitor(link, f"again {number}", browser=browser).next()["outcome"] == "same_browser"


def test_a_classroom_invitations_and_signed_arrivals_may_share_a_browser(round, work, link, platform):
    signed = add_link(work, "prolific", is_signed=True)
    pupils = [Visitor(link, name, **HERE) for name in ("ann", "bo")]
    change_link(link, shared_computers=True)
    invitee = Visitor(invite(work, ["Dr Ito"])[0], **HERE)
    proven = Visitor(signed, **from_prolific(1), prolific_token=platform.sign(signed, ids_of(1)), **HERE)
    assert {worker.finish()["outcome"] for worker in (*pupils, invitee, proven)} == {"completed"}
    assert counts(round) == [4, 4, 4] and "shared browser" not in pupils[0].person(work).standing.flags


@pytest.mark.parametrize("kind", ["work", "check", "notes"])
def test_two_people_under_one_id_lose_no_answer(db, researcher, api, kind):
    round = make_round(dialogues_per_worker=1, **{"notes": "only"} if kind == "notes" else {})
    if kind == "check":
        save_exercise(round, round.corpus.dialogues.first(), "check", [{"turn": 2, "accept": ["B"]}])
    work = work_of(round.posting)
    first, second = (Visitor(main_link(round.posting), "taro") for _ in range(2))
    assignment = first.take()

    def says(label, comment):
        return lambda turn: {"labels": [] if kind == "notes" else [label], "comment": comment}

    for worker, answer in [(first, says("NB", "Fine")), (second, says("B", "<Rude>"))] * 2:
        assert worker.submit(assignment, answer).json()["saved"]
    assert Clash.objects.count() == 1 and "B" not in round.judgements.values_list("label", flat=True)
    assert "answered twice" in first.person(work).standing.flags and select_participants(work, flagged=True)
    listed = api.get("/api/v1/rounds/round/clashes/").json()
    assert [(it["turn"], it["first_comment"], it["second_comment"]) for it in listed] == [
        (turn, "Fine", "<Rude>") for turn in (2, 4)
    ]
    assert "&lt;Rude&gt;" in researcher.get(reverse("crowd:person", args=[round.posting_id, first.participant.pk])).text
    assert "<Rude>" in hatan("crowd", "clashes", "round")
