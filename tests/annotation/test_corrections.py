"""A small team: labelling from the admin, not seeing others' answers too soon, and correcting a slip."""

import threading
import time

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import reverse
from playwright.sync_api import expect

from agreement.queries.reports import bases
from annotation import locks
from annotation.actions import corrections
from annotation.actions.exercises import save_exercise
from annotation.actions.rounds import close_round
from annotation.crowd_work import RoundWork
from annotation.models import Assignment, Correction, Note, Round
from annotation.queries.team import dialogues_to_label
from crowd.actions.links import invite
from tests.annotation.accessibility import assert_accessible
from tests.annotation.rounds import stored
from tests.annotation.test_races import together
from tests.support.study import ApiWorker, make_corpus, make_round


class Invitee(ApiWorker):
    def __init__(self, round, name="ann"):
        [self.link], self.client = invite(RoundWork(round), [name]), Client()
        token = self.post("join/", {"code": self.link.code}).json()["token"]
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    def label(self, label="NB"):
        """One dialogue. Returns its assignment's id."""
        assignment = self.take()
        assert self.submit(assignment, label).status_code == 200
        return assignment["id"]

    def correct(self, assignment_id, **answer):
        return self.post(f"assignments/{assignment_id}/correct/", {"answers": [{"turn": 2} | answer]})


def dialogue_page(client, assignment_id):
    return client.get(reverse("studio:dialogue", args=[Assignment.objects.get(pk=assignment_id).task.dialogue_id])).text


def test_a_correction_keeps_the_earlier_answer_and_outdates_the_report(db, django_assert_max_num_queries):
    round = make_round()
    ann = Invitee(round)
    first, second = ann.label(), ann.label("PB")
    before = bases([round.pk])
    assert [ann.correct(first, labels=["B"], comment="A slip").json()["corrected"] for _ in range(2)] == [1, 0]
    assert stored(round, "label") == ["B", "NB", "PB", "PB"] and bases([round.pk]) != before
    assert list(Correction.objects.values_list("judgement__label", "label", "comment")) == [("B", "NB", "")]
    with django_assert_max_num_queries(8):
        listed = ann.post("answers/").json()["dialogues"]
    assert [(it["id"], it["number"], it["locked"]) for it in listed] == [(second, 2, None), (first, 1, None)]
    assert listed[1]["answers"][0] == {"turn": 2, "labels": ["B"], "path": [], "comment": "A slip"}


@pytest.mark.parametrize("answer", [{"labels": ["X"]}, {"labels": ["B"]}, {"labels": ["NB"], "turn": 1}, {}])
def test_a_correction_is_checked_as_an_answer_is(db, answer):
    ann = Invitee(make_round(notes="required"))
    assert ann.correct(ann.label(), **answer).status_code == 400 and not Correction.objects.exists()


def test_crowd_workers_cannot_read_back_and_nobody_reads_anothers(db):
    round = make_round()
    crowd, ann = ApiWorker(round), Invitee(round)
    assignment = crowd.take()
    crowd.submit(assignment)
    paths = [f"assignments/{assignment['id']}/{call}/" for call in ("answers", "correct")]
    assert {crowd.post(path, {"answers": []}).json()["reason"] for path in ["answers/", *paths]} == {"not_invited"}
    assert {ann.post(path, {"answers": []}).status_code for path in paths} == {404}
    assert ann.post(f"assignments/{10**30}/answers/").status_code == 404


def test_a_check_looks_and_is_corrected_like_any_dialogue(db):
    round = make_round(check_every=2)
    key = [{"turn": 2, "accept": ["B"]}, {"turn": 4, "accept": ["NB"]}]
    save_exercise(round, make_corpus("gold", 1).dialogues.get(), "check", key)
    ann = Invitee(round)
    sent = [ann.label(), ann.label()]
    assert [ann.correct(it, labels=["B"]).json() for it in sent] == [{"saved": True, "corrected": 1}] * 2
    one, other = (ann.post(f"assignments/{it}/answers/").json() for it in sent)
    assert one["answers"] == other["answers"] and one["assignment"].keys() == other["assignment"].keys()
    assert len(ann.post("answers/").json()["dialogues"]) == 2 and Assignment.objects.get(state="marked").marks == 2


def test_a_note_can_be_added_changed_and_taken_back(db):
    ann = Invitee(make_round(notes="only"))
    sent = ann.label({})
    for text in ("Rude", "Curt", "", "Cold"):
        ann.correct(sent, comment=text)
        assert [it.text for it in Note.objects.filter(status="counted")] == ([text] if text else [])
        assert [it["comment"] for it in ann.post(f"assignments/{sent}/answers/").json()["answers"]] == (
            [text] if text else []
        )
    assert list(Correction.objects.values_list("comment", flat=True)) == ["", "Rude", "Curt", ""]


def test_one_click_takes_a_researcher_to_their_own_link(researcher, reader):
    round = make_round()
    url = reverse("annotation:label", args=[round.pk])
    assert reader.post(url).status_code == 403
    assert (
        researcher.post(url).url
        == researcher.post(url).url
        == f"/w/{round.posting.links.get(invitee='researcher').code}/"
    )


def test_a_team_member_sees_others_answers_only_after_their_own_and_then_cannot_correct(researcher, reader):
    round = make_round(annotators=3)
    me, ann = Invitee(round, "Researcher"), Invitee(round)
    hers = ann.label({"labels": ["B"], "comment": "Her reason"})
    assert "Her reason" not in dialogue_page(researcher, hers) and "still have to label" in dialogue_page(
        researcher, hers
    )
    assert "Her reason" in dialogue_page(reader, hers) and ">ann<" not in dialogue_page(reader, hers)
    shared, alone = me.label(), me.label()
    assert me.correct(shared, labels=["PB"]).status_code == 200
    page = dialogue_page(researcher, shared)
    assert "Her reason" in page and "Researcher (corrected from NB)" in page
    assert me.correct(shared, labels=["B"]).json()["reason"] == "seen"
    dialogue_page(researcher, alone)
    assert me.correct(alone, labels=["B"]).status_code == ann.correct(hers, labels=["PB"]).status_code == 200


def test_what_is_full_skipped_or_closed_is_no_longer_to_label(researcher):
    round, user = make_round(annotators=1), User.objects.get(username="researcher")
    assert not dialogues_to_label(user)
    me = Invitee(round, "researcher")
    assert len(dialogues_to_label(user)) == 3
    Invitee(round).label()
    me.post(f"assignments/{me.take()['id']}/skip/")
    assert list(dialogues_to_label(user)) == [Assignment.objects.get(state="leased").task.dialogue_id]
    close_round(round)
    assert not dialogues_to_label(user)


def test_a_correction_that_waited_for_the_close_is_refused(transactional_db):
    round = make_round()
    ann, is_held = Invitee(round), threading.Event()
    sent = ann.label()

    def close():
        with transaction.atomic():
            locks.hold_round(round.pk)
            is_held.set()
            time.sleep(0.3)
            close_round(round)

    _, reply = together(close, lambda: is_held.wait() and ann.correct(sent, labels=["B"]))
    assert reply.json()["reason"] == "closed" and stored(round, "label") == ["NB", "NB"]


def test_the_close_waits_for_a_correction_under_way(transactional_db, monkeypatch):
    round = make_round()
    ann, is_checked = Invitee(round), threading.Event()
    sent, check = ann.label(), corrections.check_answers
    monkeypatch.setattr(corrections, "check_answers", lambda *it: is_checked.set() or time.sleep(0.3) or check(*it))

    def close():
        is_checked.wait()
        close_round(round)
        return stored(round, "label")

    reply, at_the_close = together(lambda: ann.correct(sent, labels=["B"]), close)
    assert reply.status_code == 200 and at_the_close == ["B", "NB"]


def test_an_annotator_corrects_a_slip_and_goes_on_where_they_were(worker):
    round, page = make_round(taxonomy="bu"), worker.page
    worker.open(invite(RoundWork(round), ["ann"])[0].url).label_dialogue("1")
    worker.press("2")
    page.get_by_role("link", name="Your answers").click()
    worker.wait_for("answers")
    assert_accessible(page)
    page.get_by_role("link", name="Dialogue 1").press("Enter")
    worker.wait_for("label")
    worker.press("ArrowLeft", "3")
    page.reload()
    worker.wait_for("label")
    worker.press("Enter")
    expect(worker.part("saving")).to_have_text("Saved")
    expect(page.locator(".sent .chip").last).to_have_text(round.version.scheme.category("3").name["en"])
    assert stored(round, "label") == ["1", "3"] and len(stored(round, "path")[1].split()) == 3

    page.get_by_role("link", name="Dialogue 1").click()
    worker.wait_for("label")
    worker.press("ArrowLeft", "4")
    close_round(round)
    worker.press("Enter")
    expect(worker.part("reason")).to_contain_text("The round is closed")
    worker.part("retry").click()
    expect(worker.part("send")).to_contain_text("Return to your answers")
    worker.press("ArrowLeft", "5", "Enter")
    page.get_by_role("link", name="Go on labelling").click()
    expect(worker.part("position")).to_have_text("Turn 2 of 2")
    assert stored(Round.objects.get(), "label") == ["1", "3"]
