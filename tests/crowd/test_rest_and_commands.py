import pytest
from django.core.management import CommandError

from crowd.models import Link, Payout
from tests.crowd.fake_prolific import ids_of
from tests.crowd.visitors import Visitor, from_prolific
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_round

ROUND = "/api/v1/rounds/round"
PID = ids_of(0)["PROLIFIC_PID"]


def test_a_prolific_study_over_rest(round):
    api = api_client()
    terms = api.patch(f"{ROUND}/terms/", {"reward": 1.5, "bonus_per_dialogue": "0.10"}).json()
    assert (terms["reward"], terms["questions"]) == ("1.50", [])
    link = api.post(f"{ROUND}/links/", {"platform": "prolific"}).json()
    assert api.patch(f"{ROUND}/links/{link['id']}/", {"asks_id": False}).status_code == 400
    assert api.patch(f"{ROUND}/links/{link['id']}/", {"group": "uk"}).json()["url"].endswith("{{%SESSION_ID%}}")
    for number in range(2):
        Visitor(Link(code=link["code"]), **from_prolific(number)).finish()

    first, second = api.get(f"{ROUND}/workers/?flagged=true&group=uk").json()["results"]
    assert (first["worker_id"], first["status"], first["earned"], first["checks"]) == (PID, "finished", "1.80", None)
    rejected = api.post(f"{ROUND}/workers/{second['id']}/decision/", {"decision": "reject", "reason": "bot"}).json()
    assert (rejected["status"], rejected["earned"]) == ("rejected", "0.00")
    assert api.patch(f"{ROUND}/workers/{first['id']}/", {"extra_bonus": "1"}).json()["earned"] == "2.80"
    assert api.get(f"{ROUND}/pay/").json()["accounts"] == [
        {"link": link["id"], "study": ids_of(0)["STUDY_ID"], "workers": 1, "finished": 1, "due": "1.30"}
    ]
    assert api.get(f"{ROUND}/links/{link['id']}/approvals/?ids=participant").text == f"{PID}\n"

    batch = api.post(f"{ROUND}/payouts/", {"link": link["id"]}).json()
    assert (batch["total"], batch["issued_by"]) == ("1.30", "api-researcher")
    assert api.post(f"{ROUND}/payouts/", {"link": link["id"]}).status_code == 400
    assert api.post(f"{ROUND}/payouts/{batch['id']}/file/", {}).text == f"{PID},1.30\n"
    assert api.post(f"{ROUND}/payouts/{batch['id']}/file/", {}).status_code == 400
    assert api.post(f"{ROUND}/workers/{first['id']}/erase/", {}).json()["worker_id"].startswith("erased-")
    assert api.delete(f"{ROUND}/payouts/{batch['id']}/").status_code == 204
    assert api.get(f"{ROUND}/payouts/").json()[0]["cancelled_at"]
    assert api.delete(f"{ROUND}/links/{link['id']}/").status_code == 204
    assert api.get(f"{ROUND}/links/").json()[1]["revoked_at"]


def test_invitations_and_codes_over_rest(round):
    api = api_client()
    (link,) = api.post(f"{ROUND}/invitations/", {"names": ["Dr Ito"]}).json()
    code = Visitor(Link(code=link["code"])).finish()["code"]
    findings = api.post(f"{ROUND}/codes/", {"text": f"{code}\nnonsense"}).json()
    assert [(it["verdict"], it["worker_id"]) for it in findings] == [("valid", "Dr Ito"), ("unknown", None)]
    make_round("other")
    assert api.delete(f"/api/v1/rounds/other/links/{link['id']}/").status_code == 404


@pytest.mark.parametrize("path", ["terms", "links", "workers", "pay", "payouts", "quality", "exercises/suggested"])
def test_readers_see_no_links_ids_or_keys(round, path):
    for client in (api_client("reader"), api_client(read_only=True)):
        assert client.get(f"{ROUND}/{path}/").status_code == 403


def test_exercises_over_rest(round):
    api = api_client()
    assert api.post(f"{ROUND}/exercises/", {"dialogue": "d000", "use": "test"}).status_code == 400
    for name in ("ann", "bo", "cy"):
        Visitor(round.posting.links.get(), name).finish("B")
    make_round("new", corpus=round.corpus)
    new = "/api/v1/rounds/new"
    suggested = api.get(f"{new}/exercises/suggested/").json()[0]
    assert (suggested["votes_in"], suggested["simulated"]) == ("round", False)
    added = api.post(f"{new}/exercises/", {"dialogue": suggested["dialogue"], "use": "check"}).json()
    assert [answer["accept"] for answer in added["answers"]] == [["B"], ["B"]]
    assert api.patch(f"{new}/quality/", {"check_every": 4}).json() == {
        "pass_mark": 0.7,
        "check_every": 4,
        "exercises": [added],
    }
    assert api.delete(f"{new}/exercises/{added['id']}/").status_code == 204


def test_a_prolific_study_by_command(round, tmp_path):
    (consent := tmp_path / "consent.md").write_bytes("\ufeff同意しますか\r\n".encode())
    terms = hatan_json("crowd", "terms", "round", "--consent", consent, "--question", "Age|18–29|30+")
    assert (terms["consent_text"], terms["questions"][0]["choices"]) == ("同意しますか", ["18–29", "30+"])
    assert "£1.50" in hatan(
        "crowd", "terms", "round", "--no-questions", "--reward", "1.5", "--bonus-per-dialogue", ".1"
    )
    (link,) = hatan_json("crowd", "add-link", "round", "--prolific", "--completion-code", "C1")["links"]
    assert "group uk" in hatan("crowd", "change-link", "round", link["id"], "--group", "uk")
    for number in range(2):
        worker = Visitor(Link(code=link["code"]), **from_prolific(number))
        worker.consent(), worker.finish(), worker.took(30)

    assert "Rejected" in hatan("crowd", "reject", "round", worker.participant, "--reason", "bot")
    assert "£2.80" in hatan("crowd", "change-worker", "round", PID, "--extra-bonus", "1")
    assert [it["worker_id"] for it in hatan_json("crowd", "workers", "round", "--status", "finished")["workers"]] == [
        PID
    ]
    assert "raise it to £3.00" in hatan("crowd", "pay", "round")
    assert hatan("crowd", "approvals", "round") == ids_of(0)["SESSION_ID"] + "\n"

    for unwritable in (consent, tmp_path / "no such folder" / "bonus.txt"):
        with pytest.raises(CommandError):
            hatan("crowd", "issue", "round", "--output", unwritable)
    assert not Payout.objects.exists()
    hatan("crowd", "issue", "round", "--output", tmp_path / "bonus.txt")
    assert (tmp_path / "bonus.txt").read_text() == f"{PID},1.30\n"
    with pytest.raises(CommandError, match="Nothing is due"):
        hatan("crowd", "issue", "round")
    (batch,) = hatan_json("crowd", "pay", "round")["batches"]
    with pytest.raises(CommandError, match="downloaded before"):
        hatan("crowd", "batch", "round", batch["id"], "--output", tmp_path / "again.txt")
    assert not (tmp_path / "again.txt").exists()
    assert hatan("crowd", "batch", "round", batch["id"], "--again") == f"{PID},1.30\n"
    assert "Erased" in hatan("crowd", "erase", PID)
    assert "cancelled" in hatan("crowd", "batch", "round", batch["id"], "--cancel")
    assert "revoked" in hatan("crowd", "revoke", "round", link["id"])


def test_invitations_and_codes_by_command(round, tmp_path):
    (link,) = hatan_json("crowd", "invite", "round", "Dr Ito")["links"]
    (pasted := tmp_path / "codes.csv").write_text(Visitor(Link(code=link["code"])).finish()["code"])
    assert "Valid" in hatan("crowd", "codes", "round", pasted)
    hatan("crowd", "workers", "round", "--output", tmp_path / "people.csv")
    assert "Dr Ito" in (tmp_path / "people.csv").read_text() and "Dr Ito" in hatan("crowd", "links", "round")
    with pytest.raises(CommandError, match="no worker 'nobody'"):
        hatan("crowd", "exclude", "round", "Dr Ito", "nobody", "--reason", "why")
    assert not round.posting.participants.get().excluded_at


def test_exercises_by_command(round):
    added = hatan_json("exercise", "add", "round", "d000", "--as", "check", "--accept", "2=B+PB", "--feedback", "2=a=b")
    (exercise,) = added["exercises"]
    assert exercise["answers"][0] == {"turn": 2, "accept": ["PB", "B"], "feedback": "a=b"}
    assert "one check in 3" in hatan("exercise", "rules", "round", "--check-every", 3)
    with pytest.raises(CommandError, match="turn's number"):
        hatan("exercise", "add", "round", "d001", "--as", "test", "--accept", "B")
    with pytest.raises(CommandError, match="share from 0 to 1"):
        hatan("exercise", "rules", "round", "--pass-mark", "70")
    assert hatan("exercise", "remove", "round", exercise["id"]) == "Pass mark 70%.\n"
