import pytest

from annotation.models import Round
from tests.studio.helpers import treat_as_large
from tests.support.clients import api_client
from tests.support.study import ApiWorker, make_corpus, make_round, run_jobs

PILOT = {"name": "pilot", "corpus": "chats", "taxonomy": "breakdown", "annotators": 2}


def test_a_study_from_its_first_round_to_the_error_categories(api):
    make_corpus()
    made = api.post("/api/v1/rounds/", PILOT)
    assert (made.status_code, made.json()["state"], made.json()["items"]) == (201, "draft", 6)
    assert api.post("/api/v1/rounds/pilot/open/").json()["state"] == "open"

    ApiWorker(Round.objects.get()).finish(lambda turn: "B" if turn["index"] == 2 else "NB")
    shown = api.get("/api/v1/rounds/pilot/").json()
    assert (shown["places_filled"], shown["places"], shown["dialogues_done"]) == (3, 6, 0)
    assert api.post("/api/v1/rounds/pilot/close/").json()["state"] == "closed"

    stage = {"name": "why", "from_round": "pilot", "taxonomy": "bu", "annotators": 3, "open": True}
    why = api.post("/api/v1/rounds/", stage | {"barred": ["pilot"], "language": "ja"}).json()
    assert (why["state"], why["items"], why["uses_flow"]) == ("open", 3, True)
    assert (why["taxonomy"], why["barred"], why["language"]) == ("bu@2", ["pilot"], "ja")


def test_only_a_token_that_may_write_sees_the_join_link(api):
    code = make_round().posting.links.get().code
    assert api.get("/api/v1/rounds/round/").json()["join_url"].endswith(f"/w/{code}/")
    for client in (api_client("reader"), api_client(read_only=True)):
        shown = client.get("/api/v1/rounds/round/")
        assert shown.json()["join_url"] is None and code not in shown.text


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"corpus": "nowhere"}, 404, "no corpus named 'nowhere'"),
        ({"taxonomy": "bu@9"}, 404, "bu@2"),
        ({"from_round": "other"}, 400, "either corpus or from_round"),
        ({"annotator": 3}, 400, "annotator: There is no such name"),
        ({"annotators": 10**30}, 400, "annotators: "),
        ({"name": "a/b"}, 400, "can't be the name"),
        ({"stop_early": "NaN"}, 400, "stop"),
        ({"batch": "Z"}, 404, "not been split"),
        ({"stop_early": False}, 400, "stop_early: Give a number"),
        ({"open": "no"}, 400, "open: Give true or false"),
        ({"barred": [7]}, 400, "barred: Give text"),
        ({"barred": [""]}, 400, "barred.0: "),
    ],
)
def test_a_refusal_names_its_cause_and_makes_nothing(api, change, status, cause):
    make_corpus()
    refused = api.post("/api/v1/rounds/", PILOT | change)
    assert refused.status_code == status and cause in refused.json()["detail"]
    assert not Round.with_hidden.exists()


def test_a_change_leaves_what_it_does_not_name(api):
    make_round(stop_early=0.9, annotators=10, open_now=False)
    changed = api.patch("/api/v1/rounds/round/", {"name": "第一回 (a)", "lease_minutes": 5}).json()
    assert (changed["lease_minutes"], changed["stop_early"], changed["annotators"]) == (5, 0.9, 10)
    assert api.patch("/api/v1/rounds/第一回 (a)/", {"stop_early": None}).json()["stop_early"] is None


def test_the_next_round_inherits_and_takes_the_next_batch(api):
    make_corpus(dialogues=4)
    api.post("/api/v1/corpora/chats/batches/", {"count": 2})
    api.post("/api/v1/rounds/", PILOT | {"batch": "A", "lease_minutes": 7})
    second = api.post("/api/v1/rounds/pilot/next/").json()
    assert [second[key] for key in ("name", "batch", "previous", "lease_minutes")] == ["pilot-2", "B", "pilot", 7]
    third = api.post("/api/v1/rounds/pilot-2/next/", {"batch": None, "annotators": 4}).json()
    assert (third["dialogues"], third["annotators"], third["cautions"][0]["kind"]) == (4, 4, "dialogues")


def test_a_large_round_is_made_and_deleted_by_a_job(api, monkeypatch):
    treat_as_large(monkeypatch, above=2)
    make_corpus()
    started = api.post("/api/v1/rounds/", PILOT)
    assert (started.status_code, started.json()["state"]) == (202, "queued")
    run_jobs()
    assert api.get(started["Location"]).json()["result"]["round"] == "pilot"
    assert api.patch("/api/v1/rounds/pilot/", {"annotators": 9}).status_code == 202
    run_jobs()
    assert api.patch("/api/v1/rounds/pilot/", {"lease_minutes": 9}).json()["places"] == 27
    assert api.delete("/api/v1/rounds/pilot/").status_code == 202
    run_jobs()
    assert api.get("/api/v1/rounds/pilot/").status_code == 404


def test_a_round_with_answers_is_not_deleted(api):
    ApiWorker(make_round(annotators=1)).finish()
    assert api.delete("/api/v1/rounds/round/").status_code == 400
    make_round("unused", open_now=False)
    assert api.delete("/api/v1/rounds/unused/").status_code == 204
    assert [round.name for round in Round.objects.all()] == ["round"]


def test_the_list_is_filtered_in_a_fixed_number_of_queries(api, django_assert_max_num_queries):
    make_round("a")
    make_round("b", taxonomy="bu@1", open_now=False)
    make_round("c", taxonomy="bu")

    def names(**query):
        return "".join(row["name"] for row in api.get("/api/v1/rounds/", query).json()["results"])

    assert (names(state="open"), names(corpus="b corpus")) == ("ac", "b")
    assert (names(taxonomy="bu"), names(taxonomy="bu@1")) == ("bc", "b")
    with django_assert_max_num_queries(3):
        assert names() == "abc"
