import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.actions.exercises import save_exercise
from annotation.models import Round
from crowd.actions.links import add_link, invite
from crowd.actions.payouts import issue_payout
from crowd.actions.postings import change_terms
from crowd.models import Participant
from crowd.queries.links import main_link
from tests.crowd.test_exercises import KEY
from tests.crowd.visitors import Visitor
from tests.support.study import make_round

MARKUP = "<img src=x onerror=alert(1)>"


def at(name, work, *more):
    return reverse(f"crowd:{name}", args=[work.posting.pk, *more])


def texts(**fields):
    rates = {"currency": "GBP", "reward": 0, "bonus_per_dialogue": 0, "dialogues_in_reward": 0, "fee": 0}
    return (
        {"form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 0}
        | rates
        | {f"initial-{name}": rates[name] for name in rates}
        | fields
    )


def test_every_page_shows_markup_as_text_and_is_closed_to_readers(round, work, researcher, reader):
    change_terms(work.posting, consent_text=MARKUP, questions=[{"text": MARKUP}], reward=1)
    link = add_link(work, "link", group=MARKUP, screen_out_code=MARKUP)
    invite(work, [MARKUP])
    exercise = save_exercise(round, round.corpus.dialogues.first(), "practice", [KEY[0] | {"feedback": MARKUP}])
    worker = Visitor(link, MARKUP)
    worker.consent()
    worker.post("questions/", {"answers": {work.posting.questions[0]["id"]: MARKUP}})
    worker.finish()
    payout = issue_payout(work, link)
    pages = [at(name, work) for name in ("setup", "people", "payments")] + [
        at("person", work, worker.participant.pk),
        at("link", work, link.pk),
        at("lines", work) + f"?batch={payout.pk}",
        reverse("annotation:exercise", args=[round.pk, exercise.dialogue_id]),
    ]
    for page in [*map(researcher.get, pages), researcher.post(at("codes", work), {"pasted": MARKUP})]:
        assert page.status_code == 200 and "&lt;img src=x" in page.text and MARKUP not in page.text
    assert {reader.get(url).status_code for url in [*pages, at("spreadsheet", work)]} == {403}


@pytest.mark.parametrize("name", ["people", "payments", "setup", "spreadsheet"])
def test_no_page_runs_a_query_per_worker(db, researcher, name):
    round = make_round(annotators=12, dialogues=1)
    change_terms(round.posting, reward=1, bonus_per_dialogue=1)
    counts = []
    for batch in (range(2), range(2, 12)):
        for number in batch:
            Visitor(main_link(round.posting), f"worker {number}").finish()
        with CaptureQueriesContext(connection) as queries:
            assert researcher.get(reverse(f"crowd:{name}", args=[round.posting_id])).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_people_are_paged_and_filtered(work, researcher, monkeypatch):
    monkeypatch.setattr("crowd.views.PAGE_SIZE", 2)
    link = main_link(work.posting)
    code = Visitor(link, "ann").finish()["code"]
    Visitor(link, "bo"), Visitor(add_link(work, "link", group="lancers"), "cy")

    def shown(**query):
        return [it.participant.worker.external_id for it in researcher.get(at("people", work), query).context["people"]]

    assert (shown(), shown(page=2), shown(page="junk", status="junk")) == (["ann", "bo"], ["cy"], ["ann", "bo"])
    assert shown(status="finished") == shown(flagged="on") == shown(search=code.lower()) == ["ann"]
    assert shown(group="lancers") == ["cy"]


def test_several_workers_are_decided_on_at_once(work, researcher):
    ticked = [Visitor(main_link(work.posting), name).participant.pk for name in ("ann", "bo")]
    elsewhere = Visitor(main_link(make_round("other").posting), "cy").participant.pk
    form = {"worker": [*ticked, elsewhere]}
    refused = researcher.post(at("people", work), form | {"action": "reject"})
    assert refused.status_code == 400 and "Give a reason" in refused.text and refused.text.count(" checked") == 2
    researcher.post(at("people", work), form | {"action": "reject", "reason": "bots"})
    researcher.post(at("people", work), form | {"action": "regroup", "group": "pilot"})
    changed = Participant.objects.filter(rejected_at__isnull=False, group="pilot")
    assert sorted(changed.values_list("pk", flat=True)) == ticked


def test_one_worker_gets_a_bonus_and_is_erased(work, researcher):
    worker = Visitor(main_link(work.posting), "ann@example.org")
    page, erase = (at(name, work, worker.participant.pk) for name in ("person", "erase"))
    assert researcher.post(page, {"group": "crowd", "extra_bonus": "-1"}).status_code == 400
    assert "£2.00" in researcher.post(page, {"group": "crowd", "extra_bonus": "2"}, follow=True).text
    assert "confirm" in researcher.post(erase).text
    assert "still owed" in researcher.post(erase, {"sure": "on"}).text
    erased = researcher.post(erase, {"sure": "on", "even_if_unpaid": "on"}, follow=True)
    assert "Erased on" in erased.text and "ann@example.org" not in erased.text


def test_a_refused_form_keeps_what_was_typed(work, researcher):
    refused = researcher.post(at("setup", work), texts(consent_text="A long text", **{"form-0-choices": "Yes\r\nNo"}))
    assert refused.status_code == 400 and "no text" in refused.text and "A long text" in refused.text
    refused = researcher.post(at("new_link", work), {"group": "g", "completion_code": "X1", "screen_out_code": "X1"})
    assert "must differ" in refused.text and 'value="X1"' in refused.text


def test_saving_keeps_both_sides_and_what_a_colleague_saved_meanwhile(work, researcher):
    change_terms(work.posting, fee="0.50", questions=[{"text": "Age"}])
    researcher.post(at("setup", work), texts(consent_text="May we?", reward="2"))
    work.posting.refresh_from_db()
    posting = work.posting
    assert (posting.consent_text, posting.reward, posting.fee, len(posting.questions)) == ("May we?", 2, 0.5, 1)


def test_the_usual_questions_are_one_click_and_a_cleared_one_goes(work, researcher):
    researcher.post(at("setup", work), texts(usual=""))
    work.posting.refresh_from_db()
    assert [bool(question["choices"]) for question in work.posting.questions] == [True, False]
    researcher.post(at("setup", work), texts(**{"form-TOTAL_FORMS": 3, "form-INITIAL_FORMS": 2, "form-1-text": "Why?"}))
    work.posting.refresh_from_db()
    assert [question["text"] for question in work.posting.questions] == ["Why?"]


@pytest.mark.parametrize("junk", ["", "x", "-1", "9" * 30, "٣"])
def test_a_row_that_does_not_exist_is_not_found(work, researcher, junk):
    for name in ("revoke", "payout"):
        assert researcher.post(at(name, work), {"link": junk, "payout": junk}).status_code == 404


def test_an_imported_round_lists_its_annotators_but_takes_no_links(round, work, researcher):
    Visitor(main_link(work.posting), "ann").finish()
    Round.objects.update(origin="imported")
    assert "Per hour" not in researcher.get(at("people", work)).text
    assert "imported or simulated" in researcher.post(at("new_link", work), {"group": "g"}).text


def test_an_exercise_is_picked_keyed_and_removed(round, researcher):
    overview, pick = (reverse(f"annotation:{name}", args=[round.pk]) for name in ("exercises", "pick"))
    (dialogue,) = researcher.get(pick, {"search": "of chat 1"}).context["page"]
    edit = reverse("annotation:exercise", args=[round.pk, dialogue.pk])
    refused = researcher.post(edit, {"kind": "check", "feedback-2": "Typed with care"})
    assert refused.status_code == 400 and "Typed with care" in refused.text
    assert "1 of 2" in researcher.post(edit, {"kind": "check", "accept-4": ["PB", "B"]}, follow=True).text
    assert not researcher.get(pick, {"search": "of chat 1"}).context["page"]

    assert researcher.post(overview, {"pass_mark": "nan", "check_every": 3}).status_code == 400
    researcher.post(overview, {"pass_mark": 80, "check_every": 3})
    assert Round.objects.values_list("pass_mark", "check_every", "dialogue_count").get() == (0.8, 3, 2)
    researcher.post(edit, {"remove": ""})
    assert Round.objects.values_list("check_every", "dialogue_count").get() == (None, 3)
