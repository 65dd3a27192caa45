import pytest

from core.errors import Refusal
from crowd.actions.links import add_link
from crowd.actions.postings import change_terms
from crowd.actions.steps import preview_steps
from crowd.models import Consent, Participant
from tests.crowd.visitors import DEVICE, Visitor

QUESTIONS = [{"text": "Age band", "choices": ["18–29", "30+"]}, {"text": "Anything else?", "required": False}]


@pytest.fixture
def link(work):
    change_terms(work.posting, consent_text="May we **keep** <b>this</b>?", questions=QUESTIONS)
    return add_link(work, "link", no_consent_code="BYE")


def answer(visitor, link, *answers):
    given = {question["id"]: text for question, text in zip(link.posting.questions, answers, strict=False)}
    return visitor.post("questions/", {"answers": given})


def test_consent_then_questions_then_work(link):
    worker = Visitor(link, "ann")
    step = worker.next()
    assert step["consent"]["html"] == "<p>May we <strong>keep</strong> &lt;b&gt;this&lt;/b&gt;?</p>"
    assert answer(worker, link, "30+").json()["state"] == "consent"
    for _ in range(2):
        assert worker.consent(version=step["consent"]["version"])["questions"][0]["choices"] == ["18–29", "30+"]
    assert answer(worker, link, "30+").json()["state"] == "admitted"
    assert worker.next()["state"] == "work"
    assert worker.row().answers == {"Age band": "30+"}

    change_terms(link.posting, consent_text="Something else")
    consent = Consent.objects.get()
    assert consent.agreed and consent.text.startswith("May we") and consent.given_at >= worker.row().joined_at


def test_nobody_agrees_to_a_text_that_they_did_not_see(link):
    worker = Visitor(link, "ann")
    version = worker.next()["consent"]["version"]
    change_terms(link.posting, consent_text="New terms")
    assert "New terms" in worker.consent(version=version)["consent"]["html"]
    assert not Consent.objects.exists()


@pytest.mark.parametrize("answers", [[], ["12"], ["30+", "x" * 1001]])
def test_bad_answers_are_refused(link, answers):
    worker = Visitor(link, "ann")
    worker.consent()
    assert answer(worker, link, *answers).json()["reason"] == "bad_answer"
    assert worker.next()["state"] == "questions"


def test_declining_gives_its_own_code_and_can_be_thought_over(link):
    worker = Visitor(link, "ann", device=DEVICE)
    assert worker.consent(False) == worker.consent(False) == worker.next()
    assert (worker.next()["outcome"], worker.next()["code"], worker.row().finished_at) == ("no_consent", "BYE", None)
    assert Visitor(link, "ann").consent()["outcome"] == "no_consent"
    assert Visitor(link, "ann", device=DEVICE).next()["state"] == "consent"
    assert Consent.objects.count() == 1


def test_a_stranger_who_knows_the_id_cannot_decline_or_answer_for_the_worker(link):
    owner, stranger = Visitor(link, "ann"), Visitor(link, "ann")
    assert stranger.consent(False)["outcome"] == "no_consent"
    assert owner.next()["state"] == "consent"
    owner.consent()
    answer(owner, link, "30+")
    stranger.consent(False)
    answer(stranger, link, "18–29")
    assert (owner.next()["state"], owner.row().answers) == ("work", {"Age band": "30+"})


def test_the_worker_overrules_a_consent_given_in_their_name(link):
    owner, stranger = Visitor(link, "ann"), Visitor(link, "ann")
    stranger.consent()
    assert owner.consent(False)["outcome"] == stranger.next()["outcome"] == "no_consent"


def test_the_worker_is_asked_themselves_when_they_come_back(link):
    Visitor(link, "ann", device=DEVICE)
    Visitor(link, "ann").consent()
    assert Visitor(link, "ann", device=DEVICE).next()["state"] == "consent"


def test_a_preview_stores_nothing(link):
    steps = preview_steps(link.posting)
    assert [steps[name]["state"] for name in ("consent", "questions", "completed")] == ["consent", "questions", "done"]
    assert not Participant.objects.exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"reward": "-1"}, "negative"),
        ({"reward": "1.005"}, "decimal places"),
        ({"reward": "NaN"}, "Reward"),
        ({"currency": "BTC"}, "Currency"),
        ({"consent_text": "a\0"}, "NUL"),
        ({"dialogues_in_reward": 10**30}, "Dialogues"),
        ({"questions": [{"text": "Age"}, {"text": " Age"}]}, "twice"),
        ({"questions": [{"text": "", "choices": ["a"]}]}, "no text"),
    ],
)
def test_bad_terms_are_refused(work, changes, cause):
    with pytest.raises(Refusal, match=cause):
        change_terms(work.posting, **changes)
