"""The queue of divided turns, their threads, and what reaches the next draft."""

import pytest
from django.core.management import CommandError

from agreement.queries.reviews import target_at
from annotation.models import Assignment
from crowd.actions.links import invite
from crowd.work import work_of
from taxonomy import actions, categories
from taxonomy.models import Version
from tests.agreement.rounds import flow_answer, from_counts, reported_round
from tests.annotation.test_corrections import Invitee
from tests.support.clients import api_client
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker, make_round, run_jobs

pytestmark = pytest.mark.usefixtures("db")
API = "/api/v1/rounds/round/reviews/"


def queued(*flags):
    return [(turn["dialogue"], turn["turn"]) for turn in hatan_json("review", "queue", "round", *flags)["turns"]]


@pytest.fixture
def round():
    scheme, votes = Version.objects.named("bu").scheme, {"a": "9 1 9 4", "b": "9 1 10 4", "c": "10 1 1 9"}
    answers = {who: [flow_answer(scheme, it, comment=f"{who} says {it}") for it in votes[who].split()] for who in votes}
    return reported_round(answers, taxonomy="bu")


def test_the_queue_has_every_divided_turn_and_the_most_divided_first():
    reported_round(from_counts([(3, 0, 0), (2, 1, 0), (1, 1, 1), (0, 0, 1), (5, 0, 1), (0, 2, 2)]))
    assert queued() == [("d001", 2), ("d000", 4), ("d002", 4), ("d002", 2)]
    assert queued("--pair", "B", "NB") == [("d001", 2), ("d002", 2)]
    assert hatan_json("review", "queue", "round") == api_client("reader").get(f"{API}queue/").json()
    assert api_client().get(f"{API}queue/?pair=PB&pair=B&offset=1").json()["turns"][0]["votes"] == {"PB": 2, "B": 2}
    assert hatan("review", "queue", "round", "--limit", 1).startswith("To settle: 4 turns\n\nd001, turn 2")


def test_a_turn_leaves_the_queue_once_it_is_decided():
    reported_round(from_counts([(2, 1, 0), (2, 0, 1), (1, 0, 2), (3, 0, 0)]))
    hatan("review", "accept", "round", "d000", 2)
    hatan("review", "settle", "round", "d001", 2, "--label", "NB")
    for turn in (("d000", 4), ("d001", 4)):
        hatan("review", "dispute", "round", *turn)
    assert queued() == [("d000", 4), ("d001", 4)]
    assert len(queued("--show", "divided")) == len(queued("--show", "disputed")) == 3


def test_sets_of_labels_divide_unless_they_are_the_same():
    reported_round({"a": ["5+10", "5+10", "5", "6"], "b": ["5+10", "5", "10", "6"]}, taxonomy="integrated")
    assert queued() == queued("--pair", "5", "10") == [("d001", 2), ("d000", 4)]


def test_the_queue_narrows_to_where_paths_parted(round, reader):
    scheme = round.version.scheme
    paths = [flow_answer(scheme, code)["path"].split() for code in ("9", "10")]
    question = next(one for one, other in zip(*paths, strict=False) if one != other).partition(":")[0]
    assert queued("--question", question)[:2] == [("d001", 2), ("d000", 2)]
    assert ("d000", 2) not in queued("--question", scheme.flow.start)
    with pytest.raises(CommandError, match="no question 'zz'"):
        queued("--question", "zz")

    listed = reader.get(f"/admin/rounds/{round.pk}/report/queue/", {"pair": "9 10", "question": question})
    assert "9 Lack of information or 10 Unclear relation (2)" in listed.text
    turn = reader.get(listed.context["turns"][0]["url"]).context
    assert [(it["name"], it["note"]) for it in turn["people"]] == [
        ("a", "a says 9"),
        ("b", "b says 10"),
        ("c", "c says 1"),
    ]
    assert all(any(parted for *_, parted in it["path"]) for it in turn["people"])
    assert turn["links"]["next"] == listed.context["turns"][1]["url"]


def test_a_thread_gathers_remarks_from_every_interface(round, researcher, api):
    page = f"/admin/rounds/{round.pk}/report/labels/{target_at(round, 'd000', 2).pk}/"
    for _ in range(2):
        researcher.post(page, {"remark": "comment", "note": "Too\r\nshort?"})
    assert api.post(f"{API}remarks/", {"dialogue": "d000", "turn": 2, "text": "Yes"}, format="json").status_code == 201
    hatan("review", "comment", "round", "d000", 2, "--note", "No", "--reviewer", "cy")
    assert "Write what you want to say" in researcher.post(page, {"remark": "comment", "note": " "}).text
    assert [(it["author"], it["text"]) for it in hatan_json("review", "show", "round", "d000", 2)["thread"]] == [
        ("researcher", "Too\nshort?"), ("api-researcher", "Yes"), ("cy", "No"),
    ]  # fmt: skip
    assert queued("--show", "discussed") == [("d000", 2)]


def test_marks_gather_on_each_draft_until_a_version_has_dealt_with_them(round, researcher, api):
    first = hatan_json("review", "unclear", "round", "d000", 2, "--note", "Is short a lack?")["id"]
    api.post(f"{API}remarks/", {"dialogue": "d001", "turn": 2, "is_unclear": True}, format="json")
    hatan("review", "comment", "round", "d001", 4, "--note", "No mark")

    def done():
        marks = hatan_json("review", "todo", "bu")["marks"]
        assert marks == api.get("/api/v1/taxonomies/bu/todo/").json()["results"]
        return [mark["is_done"] for mark in marks]

    assert done() == [False, False] and hatan_json("review", "todo", "td") == {"marks": []}
    with pytest.raises(CommandError, match="no draft"):
        hatan("review", "todo", "bu", "--done", first)
    draft = actions.start_draft(round.version)
    shown = researcher.get(draft.get_absolute_url()).text
    assert "Is short a lack?" in shown and "2 left" in shown and "Lack of information ×2, Unclear relation ×1" in shown
    researcher.post(f"/admin/todo/{draft.pk}/", {"done": first})
    assert done() == [True, False]
    actions.discard_draft(draft)
    assert done() == [False, False]

    draft = actions.start_draft(round.version)
    assert api.post("/api/v1/taxonomies/bu/todo/", {"id": first}, format="json").json()["is_done"]
    assert api.post("/api/v1/taxonomies/bu/todo/", {"id": 10**9}, format="json").status_code == 404
    actions.publish_version(draft, "Clearer")
    assert done() == [False]
    assert researcher.post(f"/admin/todo/{draft.pk}/", {"undo": first}).status_code == 400


def test_a_command_or_a_script_makes_examples_and_names_the_part_of_a_split(round, api):
    hatan("review", "example", "round", "d000", 2, "--label", "10", "--counter")
    with actions.changing(draft := Version.objects.drafts().get()) as scheme:
        assert scheme.category("10").counter_examples[-1].turns[-1].text == {"en": "Line 2 of chat 0"}
        part = categories.split(scheme, "9", [{"en": "Short"}, {"en": "Vague"}])[1].code
    body = {"dialogue": "d000", "turn": 2, "labels": ["9"]}
    assert "Say which part" in api.post(f"{API}examples/", body, format="json").json()["detail"]
    assert api.post(f"{API}examples/", body | {"parts": [part]}, format="json").json()["based_on"] == "bu@2"
    assert len(Version.objects.get(pk=draft.pk).scheme.category(part).examples) == 1


def test_a_team_member_sees_no_answers_on_what_they_still_have_to_label(researcher, reader):
    round = make_round(annotators=3, dialogues=2)
    ApiWorker(round, "a").finish("B"), ApiWorker(round, "b").finish("NB")
    invite(work_of(round.posting), ["api-researcher"])
    own = Invitee(round, "researcher")
    own.submit(held := own.take())
    done = Assignment.objects.get(pk=held["id"])
    labelled = done.task.dialogue.source_id
    (waiting,) = {"d000", "d001"} - {labelled}
    hatan("review", "settle", "round", waiting, 2, "--label", "B")
    report = f"/admin/rounds/{round.pk}/report/"
    researcher.get(report), run_jobs(), researcher.get(report)
    assert Assignment.objects.get(pk=done.pk).saw_others_at is None

    for page in ("queue/?show=divided", "labels/", "cell/?row=NB&column=B", "files/turns.csv", "files/report.json"):
        shown = researcher.get(report + page).text
        assert labelled in shown and waiting not in shown, page
        assert waiting in reader.get(report + page).text
    assert Assignment.objects.get(pk=done.pk).saw_others_at
    page = f"{report}labels/{target_at(round, waiting, 2).pk}/"
    assert "still have to label" in researcher.get(page).text
    assert researcher.post(page, {"verdict": "withdraw"}).status_code == 400
    api = api_client()
    assert api.get(API).json()["results"] == []
    assert {turn["dialogue"] for turn in api.get(f"{API}queue/").json()["turns"]} == {labelled}  # it is full
    assert api.get(f"{API}turn/", {"dialogue": waiting, "turn": 2}).status_code == 400
