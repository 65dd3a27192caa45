import pytest
from django.apps import apps

from annotation.actions.exercises import save_exercise
from annotation.models import Correction, Judgement, Note, Target
from core.errors import Refusal
from crowd.actions.links import add_link, invite
from crowd.actions.payouts import issue_payout
from crowd.actions.postings import change_terms
from crowd.actions.workers import decide, erase_worker
from crowd.files import approval_list, payout_file
from crowd.models import Worker
from crowd.queries.links import main_link
from crowd.queries.workers import worker_named
from crowd.work import work_of
from tests.crowd.visitors import Visitor, from_prolific, knock
from tests.support.study import make_round


def everything_stored():
    return str([list(model._base_manager.values()) for model in apps.get_models()])


@pytest.mark.parametrize("way", ["link", "prolific", "invitation"])
def test_nothing_personal_is_left_anywhere_and_the_votes_stay(db, way):
    visits = []
    for name in ("first", "second"):
        round = make_round(name, dialogues=4)
        work = work_of(round.posting)
        change_terms(work.posting, questions=[{"text": "Language"}])
        save_exercise(round, round.corpus.dialogues.first(), "practice", [{"turn": 2, "accept": ["NB"]}])
        link = invite(work, ["SECRET-id"])[0] if way == "invitation" else add_link(work, way)
        worker = Visitor(link, "SECRET-id", session="SECRET-session")
        worker.post("questions/", {"answers": {work.posting.questions[0]["id"]: "SECRET answer"}})
        worker.submit(worker.take(), lambda turn: {"labels": ["B"], "comment": "SECRET in practice"})
        worker.post(f"assignments/{worker.take()['id']}/skip/", {"reason": "SECRET reason"})
        assignment = worker.take()
        for comment in ("SECRET comment", "SECRET clash"):
            worker.submit(assignment, lambda turn, comment=comment: {"labels": ["B"], "comment": comment})
        Correction.objects.create(judgement=round.judgements.first(), label="NB", comment="SECRET at first")
        Note.objects.create(round=round, target=Target.objects.last(), participant=worker.participant, text="SECRET")
        worker.finish()
        visits.append((worker, worker.row().code or "SECRET"))
    decide(work, worker.participant, "exclude", "SECRET-id asked us to")
    votes = Judgement.objects.order_by("id").values_list("participant__worker__name", "label", "status")
    before = list(votes)

    erase_worker(worker_named("secret-id"), even_if_unpaid=True)
    stored = everything_stored()
    assert "SECRET" not in stored and "secret-id" not in stored and not any(code in stored for _, code in visits)
    assert list(votes.all()) == before and len(before) == 8
    assert [visitor.post("next/").status_code for visitor, _ in visits] == [401, 401]
    assert knock(link, "new").status_code == (404 if way == "invitation" else 200)


def test_a_worker_who_is_owed_money_is_erased_only_on_purpose(work):
    change_terms(work.posting, bonus_per_dialogue="0.10")
    study = add_link(work, "prolific")
    paid, unpaid = Visitor(study, **from_prolific(1)), Visitor(study, **from_prolific(2))
    paid.finish()
    payout = issue_payout(work, study)
    unpaid.finish()
    for visitor in (paid, unpaid):
        with pytest.raises(Refusal, match=r"still owed £0\.30"):
            erase_worker(visitor.participant.worker)

    payout_file(work, payout)
    with pytest.raises(Refusal, match="still owed an approval"):
        erase_worker(paid.participant.worker)
    approval_list(work, study)
    erase_worker(paid.participant.worker)
    erase_worker(unpaid.participant.worker, even_if_unpaid=True)
    assert approval_list(work, study).text == payout_file(work, payout, again=True).text == ""


def test_an_imported_annotator_gets_a_pseudonym(db):
    Worker.objects.create(source="import", external_id="SECRET", name="SECRET")
    erase_worker(worker_named("SECRET"))
    assert "SECRET" not in everything_stored()


def test_erasing_frees_the_place_and_the_seat_that_a_worker_held(db):
    round = make_round(annotators=1, fixed_panel=True)
    link = main_link(round.posting)
    gone = Visitor(link, "gone")
    gone.submit(gone.take(), **{"continue": True})
    erase_worker(gone.participant.worker)
    assert Visitor(link, "next").finish()["outcome"] == "completed"
    assert round.judgements.filter(status="counted").count() == 6


def test_erasing_again_clears_what_was_left(work):
    worker = Visitor(main_link(work.posting), "ann")
    worker.finish()
    erase_worker(worker.participant.worker)
    Judgement.objects.update(comment="SECRET")
    erase_worker(worker.participant.worker)
    assert "SECRET" not in everything_stored()
