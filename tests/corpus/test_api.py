from urllib.parse import quote

from corpus.models import Dialogue
from tests.support.study import make_corpus, make_round


def test_a_corpus_and_its_dialogues(api, django_assert_max_num_queries):
    make_round(corpus=make_corpus(dialogues=5, exchanges=1, subsets=("alpha", "beta")))
    summary = {"name": "chats", "dialogues": 5, "systems": {"alpha": 3, "beta": 2}}
    assert api.get("/api/v1/corpora/").json() == {"next": None, "results": [summary]}
    assert api.get("/api/v1/corpora/chats/").json() == summary | {
        "description": "",
        "is_markdown": False,
        "rounds": ["round"],
    }
    with django_assert_max_num_queries(4):
        betas = api.get("/api/v1/corpora/chats/dialogues/?subset=beta").json()["results"]
    assert [dialogue["source_id"] for dialogue in betas] == ["d001", "d003"]
    assert betas[0]["turns"][1] == {
        "index": 1,
        "speaker": "user",
        "text": "Line 1 of chat 1",
        "is_tool": False,
        "kind": "message",
        "calls": [],
        "reasoning": "",
    }


def test_a_dialogue_is_found_by_any_source_id(api):
    make_corpus(dialogues=1)
    Dialogue.objects.update(source_id="logs/007 #1?")
    found = api.get(f"/api/v1/corpora/chats/dialogues/{quote('logs/007 #1?', safe='')}/").json()
    assert len(found["turns"]) == 5
    assert api.get("/api/v1/corpora/chats/dialogues/007/").json() == {"detail": "chats has no dialogue '007'."}


def test_batches_are_made_listed_and_deleted(api):
    make_corpus(dialogues=9, subsets=("alpha", "beta"))
    made = api.post("/api/v1/corpora/chats/batches/", {"count": 2, "seed": 7})
    assert (made.status_code, made.json()["left_over"]) == (201, 1)
    assert [batch["systems"] for batch in made.json()["batches"]] == [{"alpha": 2, "beta": 2}] * 2
    assert len(api.get("/api/v1/corpora/chats/dialogues/?batch=B&subset=beta").json()["results"]) == 2
    assert api.delete("/api/v1/corpora/chats/batches/A/").status_code == 204
    assert [batch["name"] for batch in api.get("/api/v1/corpora/chats/batches/").json()["batches"]] == ["B"]


def test_only_a_corpus_without_rounds_is_deleted(api):
    make_round(corpus=make_corpus("used"))
    make_corpus("spare")
    assert [api.delete(f"/api/v1/corpora/{name}/").status_code for name in ("used", "spare")] == [400, 204]
    assert [row["name"] for row in api.get("/api/v1/corpora/").json()["results"]] == ["used"]
