import time

import pytest
from django.test import Client

from core.errors import Refusal
from crowd import http
from crowd.actions.links import add_link, change_link, invite, revoke
from crowd.actions.postings import change_terms, create_posting
from crowd.models import Link, Participant, Worker
from crowd.queries.links import link_to_hand_out, main_link
from crowd.work import work_of
from tests.crowd.fake_prolific import STUDY, WORKSPACE, ids_of
from tests.crowd.visitors import DEVICE, OTHER_DEVICE, Visitor, from_prolific, knock
from tests.support.study import make_round


@pytest.fixture
def link(work):
    return main_link(work.posting)


@pytest.fixture
def signed(work):
    return add_link(work, "prolific", is_signed=True, completion_code="DONE")


def test_only_the_first_token_reads_the_personal_code(link):
    owner, stranger = Visitor(link, "ann", device=DEVICE), Visitor(link, "ann", device=OTHER_DEVICE)
    assert stranger.take()["id"] == owner.take()["id"]
    done = owner.finish()
    assert (done["outcome"], done["code"], done["redirect"]) == ("completed", owner.row().code, None)
    assert owner.next()["code"] == done["code"]
    for other in (stranger, Visitor(link, "ann")):
        assert (other.next()["code"], other.next()["code_withheld"]) == (None, True)


def test_a_first_reply_that_was_lost_costs_nobody_their_code(link):
    knock(link, "ann", device=DEVICE)
    assert Visitor(link, "ann", device=DEVICE).finish()["code"]


def test_a_shared_code_is_the_same_for_everyone(link):
    change_link(link, completion_code="さくら 2027")
    assert [Visitor(link, name).finish()["code"] for name in ("ann", "ann", "bo")] == ["さくら 2027"] * 3


def test_an_id_is_the_same_however_it_is_typed(link):
    assert len({Visitor(link, typed).participant for typed in ("ab 12", " ab  12\n", "ａｂ　１２", "ab 12\u200b")}) == 1


@pytest.mark.parametrize("worker", ["", "  ", "a\0b", "x" * 201, "\ufdfa" * 100, 7])
def test_a_bad_id_is_refused(link, worker):
    assert knock(link, worker).status_code == 400
    assert not Worker.objects.exists()


@pytest.mark.parametrize("code", ["", "nosuchcode", "a\0"])
def test_an_unknown_link_is_not_found(db, code):
    assert knock(Link(code=code), "ann").json()["reason"] == "unknown_link"


def test_a_link_that_asks_no_id_knows_a_worker_by_their_browser(work):
    link = add_link(work, "link", asks_id=False, group="yahoo")
    first, again, other = Visitor(link, device=DEVICE), Visitor(link, device=DEVICE), Visitor(link)
    assert first.participant == again.participant != other.participant
    assert again.is_trusted and again.participant.group == "yahoo"
    assert Visitor(link, first.participant.worker.external_id).participant != first.participant


def test_a_revoked_link_lets_nobody_new_in_and_the_rest_finish(link):
    inside = Visitor(link, "ann", device=DEVICE)
    revoke(link)
    assert [knock(link, name, device=OTHER_DEVICE).json()["reason"] for name in ("ann", "bo")] == ["revoked"] * 2
    assert Visitor(link, "ann", device=DEVICE).is_trusted
    assert inside.finish()["code"]


def test_an_invitee_is_trusted_from_any_browser_until_revoked(work):
    (invitation,) = invite(work, ["Dr Ito", " Dr Ito ", ""])
    assert invite(work, ["Dr Ito"]) == [invitation]
    first = Visitor(invitation, "whoever", device=DEVICE)
    code = first.finish()["code"]
    assert (first.participant.worker.external_id, first.participant.group) == ("Dr Ito", "experts")
    assert Visitor(invitation, device=OTHER_DEVICE).next()["code"] == code
    assert Visitor(main_link(work.posting), "Dr Ito").participant != first.participant

    revoke(invitation)
    assert first.post("next/").status_code == 401
    assert knock(invitation, device=OTHER_DEVICE).status_code == 404
    assert Visitor(invite(work, ["Dr Ito"])[0]).next()["code"] == code


def test_a_bar_holds_both_ways(round, link):
    other = make_round("other")
    other_link = add_link(work_of(other.posting), "link", screen_out_code="SORRY")
    other.posting.barred.add(round.posting)
    Visitor(link, "ann"), Visitor(other_link, "bo")
    barred = Visitor(other_link, "ann").next()
    assert (barred["state"], barred["outcome"], barred["code"]) == ("done", "barred", "SORRY")
    assert Visitor(link, "bo").next()["outcome"] == "barred"
    assert Visitor(link, "ann").next()["state"] == Visitor(link, "cy").next()["state"] == "work"


def test_the_next_posting_has_the_same_terms_and_new_secrets(work, signed):
    change_terms(work.posting, consent_text="May we?", reward="2.50")
    invite(work, ["Dr Ito"])
    copy = create_posting("round", like=work.posting)
    assert (copy.consent_text, str(copy.reward)) == ("May we?", "2.50")
    link, study, invitation = copy.links.all()
    assert (link.completion_code, study.is_signed, invitation.invitee) == ("", True, "Dr Ito")
    assert study.code != signed.code and study.completion_code not in ("", "DONE")


def test_a_first_join_takes_few_queries(link, django_assert_max_num_queries):
    with django_assert_max_num_queries(11):
        knock(link, "ann")


@pytest.mark.parametrize("tail", ["/。", "。", "。/", "/).", "/です"])
def test_a_link_pasted_with_the_end_of_its_sentence_works(link, client, tail):
    assert client.get(f"/w/{link.code}{tail}?a=1").url == f"/w/{link.code}/?a=1"
    unknown = client.get(f"/w/nosuchlink{tail}", headers={"Accept-Language": "ja"})
    assert (unknown.status_code, unknown["Content-Language"]) == (404, "ja")


# Prolific


def test_prolific_gets_its_url_and_its_workers_back(work, platform):
    study = add_link(work, "prolific", completion_code="https://app.prolific.com/submissions/complete?cc=C1X")
    placeholders = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    assert link_to_hand_out(study) == f"{study.url}?{placeholders}"
    assert len({study.completion_code, study.screen_out_code, study.no_consent_code}) == 3
    assert Visitor(study, **from_prolific(1)).finish()["redirect"] == f"{platform.url}/submissions/complete?cc=C1X"


def test_leaving_early_never_gives_the_completion_code(work):
    with pytest.raises(Refusal, match="must differ"):
        add_link(work, "prolific", completion_code="SAME", screen_out_code="SAME")


@pytest.mark.parametrize(
    "ids",
    [{"worker": "{{%PROLIFIC_PID%}}"}, {"worker": ""}, {"worker": "a,500\nb"}, {"session": "x\n"}, {"study": "z"}],
)
def test_ids_that_are_not_this_studys_are_refused(work, ids):
    study = add_link(work, "prolific", study_id=STUDY)
    assert knock(study, **from_prolific(1) | ids).json()["reason"] == "bad_arrival"


def test_a_signed_arrival_is_trusted_from_any_browser(signed, platform):
    for audience in (signed.url, "testserver", ["other", "http://testserver"], link_to_hand_out(signed)):
        token = platform.sign(signed, ids_of(1), aud=audience)
        assert Visitor(signed, **from_prolific(1), prolific_token=token).is_trusted
    assert platform.key_requests == 1


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"exp": time.time() - 120}, "expired"),
        ({"exp": None}, "not valid"),
        ({"signed_by": "forger"}, "not valid"),
        ({"kid": "forger"}, "not valid"),
        ({"aud": "https://elsewhere.example"}, "another study"),
        ({"aud": "http://testserver/w/anotherlink/"}, "another study"),
        ({"prolific": ids_of(2)}, "somebody else"),
        ({"prolific": "text"}, "somebody else"),
    ],
)
def test_a_bad_signature_is_refused(signed, platform, claims, cause):
    refused = knock(signed, **from_prolific(1), prolific_token=platform.sign(signed, ids_of(1), **claims))
    assert refused.status_code == 400 and cause in refused.json()["detail"]
    assert not Participant.objects.exists()


@pytest.mark.parametrize("token", ["", "junk", "a.b.c", "é.é.é", "eyJhbGciOiJub25lIiwia2lkIjoiZmlyc3QifQ.e30."])
def test_a_missing_or_broken_token_is_refused(signed, token):
    assert knock(signed, **from_prolific(1), prolific_token=token).json()["reason"] == "bad_arrival"


def test_a_new_key_is_fetched_and_an_outage_is_not_the_workers_fault(signed, platform, monkeypatch):
    def a_minute_passes():
        clock = time.monotonic
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 60)

    def arrive(kid):
        return knock(signed, **from_prolific(1), prolific_token=platform.sign(signed, ids_of(1), kid)).status_code

    platform.is_down = True
    assert (arrive("first"), arrive("first"), platform.key_requests) == (503, 503, 1)
    platform.is_down = False
    a_minute_passes()
    assert arrive("first") == 200
    platform.kids.append("second")
    a_minute_passes()
    assert arrive("second") == 200


def test_an_expired_signature_lets_nobody_in_even_from_the_same_browser(signed, platform):
    Visitor(signed, **from_prolific(1), prolific_token=platform.sign(signed, ids_of(1)), device=DEVICE)
    expired = platform.sign(signed, ids_of(1), exp=time.time() - 120)
    assert knock(signed, **from_prolific(1), prolific_token=expired, device=DEVICE).status_code == 400


@pytest.mark.parametrize("given", ["", WORKSPACE])
def test_a_signature_from_another_workspace_is_refused(signed, platform, given):
    change_link(signed, workspace_id=given)
    if not given:
        Visitor(signed, **from_prolific(0), prolific_token=platform.sign(signed, ids_of(0)))
    foreign = platform.sign(signed, ids_of(1), prolific=ids_of(1) | {"workspace_id": "theirs"})
    assert "another workspace" in knock(signed, **from_prolific(1), prolific_token=foreign).json()["detail"]
    assert Visitor(signed, **from_prolific(1), prolific_token=platform.sign(signed, ids_of(1))).is_trusted


def test_an_unsigned_link_is_no_way_round_a_signed_one(work, signed, platform):
    unsigned = add_link(work, "prolific")
    squatter = Visitor(unsigned, **from_prolific(1) | {"session": "f" * 24})
    owner = Visitor(signed, **from_prolific(1), prolific_token=platform.sign(signed, ids_of(1)))
    assert owner.row().submission.session_id == ids_of(1)["SESSION_ID"]
    assert squatter.post("next/").status_code == 401
    assert knock(unsigned, **from_prolific(1)).status_code == 400


# Rate limits


@pytest.fixture
def one_minute(monkeypatch):
    monkeypatch.setattr(http, "WINDOW_SECONDS", 10**9)


def test_a_crowd_behind_one_address_gets_in_but_a_flood_does_not(link, one_minute, rf):
    for _ in range(http.MOST["joins"] - 1):
        http.seconds_to_wait(rf.get("/"), "joins")
    assert http.MOST["joins"] > 1000
    inside = Visitor(link, "ann")
    flooded = knock(link, "bo")
    assert flooded.status_code == 429 and int(flooded["Retry-After"]) > 0
    elsewhere = Client(REMOTE_ADDR="192.0.2.1")
    body = {"code": link.code, "worker": "cy"}
    assert elsewhere.post("/api/v1/work/join/", body, content_type="application/json").status_code == 200
    assert inside.finish()["outcome"] == "completed"


def test_refused_requests_are_limited_and_valid_ones_never(link, one_minute, monkeypatch):
    monkeypatch.setitem(http.MOST, "refusals", 3)
    assert [Client().post("/api/v1/work/next/").status_code for _ in range(5)] == [401, 401, 401, 429, 429]
    assert Visitor(link, "a classmate").finish()["outcome"] == "completed"
