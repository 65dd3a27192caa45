"""Systems and collections in the admin, by command and through the REST API."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from chat.actions import delete_system, save_system, tie_key
from chat.models import System
from collection.actions import collections
from collection.models import Collection
from core.errors import Refusal
from corpus.models import Corpus
from crowd.queries.links import main_link
from tests.chat.standin import KEY, KEY_VARIABLE
from tests.chat.systems import make_system
from tests.collection.chatters import Chatter, make_collection
from tests.support.clients import api_client
from tests.support.commands import hatan_json
from tests.support.study import make_corpus, run_jobs

pytestmark = pytest.mark.django_db
RULES = {"dialogues_per_system": 4, "exchanges": 10, "dialogues_per_worker": 2, "message_length": 200}


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("key_variable", "HATAN_SECRET_KEY", "must start with"),
        ("key_variable", "DATABASE_URL", "must start with"),
        ("url", "ftp://example.org", "Give an address"),
        ("url", "http://example.org:99999", "Give an address"),
        ("url", "https://me:secret@example.org/v1", "no password"),
        ("url", "https://example.org/v1?key=secret", "no query"),
        ("parameters", {"stream": True}, "sets “stream” itself"),
        ("parameters", {"temperature": float("nan")}, "JSON object"),
        ("parameters", {"stop": "\0"}, "JSON object"),
        ("parameters", [1], "JSON object"),
        ("timeout", 0, "greater than"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(endpoint, field, value, words):
    with pytest.raises(Refusal, match=words):
        make_system(endpoint, **{field: value})
    assert not System.objects.exists()


def test_what_has_been_collected_cannot_be_changed_under_it(endpoint):
    collection = make_collection(endpoint)
    Chatter(collection).chat()
    for change, words in (
        (lambda: save_system(System.objects.get(), model="other"), "Register a new system"),
        (lambda: delete_system(System.objects.get()), "uses alpha"),
        (lambda: collections.change_collection(collection, exchanges=3), "can't change"),
        (
            lambda: collections.change_collection(collection, systems=[make_system(endpoint, "beta")]),
            "can't be taken out",
        ),
        (lambda: collections.delete_collection(collection), "Close it instead"),
    ):
        with pytest.raises(Refusal, match=words):
            change()
    assert save_system(System.objects.named("alpha"), timeout=60, parameters={"max_tokens": 900}).timeout == 60
    assert collections.change_collection(collection, dialogues_per_system=1).state == "closed"
    with pytest.raises(Refusal, match="is full"):
        collections.open_collection(collection)


def test_the_admin_registers_tests_and_runs_a_collection(endpoint, researcher):
    fields = {"name": "alpha", "url": endpoint.url, "model": "m", "timeout": 30, "prompt": "Typed at length"}
    refused = researcher.post(reverse("chat:new_system"), fields | {"key_variable": KEY})
    assert refused.status_code == 400 and "Typed at length" in refused.text and KEY not in refused.text
    tie_key(KEY_VARIABLE, endpoint.url)
    saved = researcher.post(reverse("chat:new_system"), fields | {"key_variable": KEY_VARIABLE})
    run_jobs()
    assert "Re: Hello!" in researcher.get(saved.url).text

    make_corpus("taken")
    choices = RULES | {"systems": [System.objects.get().pk], "language": "ja"}
    assert "a corpus named" in researcher.post(reverse("collection:new"), choices | {"name": "taken"}).text
    researcher.post(reverse("collection:new"), choices | {"name": "talks"})
    collection = Collection.objects.get()
    researcher.post(reverse("collection:settings", args=[collection.pk]), choices | {"exchanges": 1})
    researcher.post(reverse("collection:open", args=[collection.pk]))
    assert "システムとの雑談" in researcher.get(main_link(collection.posting).url).text
    Chatter(collection).chat(text="<b>Hi</b>")
    researcher.post(reverse("collection:close", args=[collection.pk]))
    assert (Collection.objects.get().state, collection.corpus.dialogues.get().turns.count()) == ("closed", 2)
    assert "Re: &lt;b&gt;Hi" in researcher.get(reverse("collection:chats", args=[collection.pk])).text
    for name in ("crowd:people", "crowd:setup"):
        assert "This collection" in researcher.get(reverse(name, args=[collection.posting_id])).text


def test_a_reader_sees_progress_in_few_queries_but_no_link(endpoint, reader, django_assert_max_num_queries):
    collection = make_collection(endpoint, systems=("alpha", "beta"), dialogues_per_system=10, exchanges=1)
    for n in range(12):
        Chatter(collection, f"worker{n}").chat(text="broken always" if n == 5 else "Hi")
    for url in (reverse("collection:list"), collection.get_absolute_url(), f"{collection.get_absolute_url()}chats/"):
        with django_assert_max_num_queries(10):
            text = reader.get(url).text
        assert "beta" in text
        assert not [it for it in (main_link(collection.posting).code, KEY, endpoint.url, "worker5") if it in text]


def test_the_commands_run_a_collection(endpoint):
    hatan_json("system", "add", "alpha", "--url", endpoint.url, "--model", "m", "--opening", "A", "--opening", "B")
    changed = hatan_json("system", "change", "alpha", "--parameters", '{"seed": 1}')
    assert (changed["openings"], changed["parameters"]) == ("A\nB", {"seed": 1})
    assert hatan_json("system", "test", "alpha")["reply"] == "Re: Hello!"
    made = hatan_json("collection", "create", "talks", "--system", "alpha", "--exchanges", "1", "--open")
    assert (made["state"], made["wanted"], made["most_calls"]) == ("open", 100, 300)
    Chatter(Collection.objects.get()).chat()
    assert hatan_json("collection", "change", "talks", "--call-limit", "7")["most_calls"] == 7
    assert hatan_json("collection", "close", "talks") == hatan_json("collection", "list")["collections"][0]
    assert len(hatan_json("collection", "chats", "talks", "--status", "finished")["chats"][0]["turns"]) == 3
    with pytest.raises(CommandError, match="no system named 'beta'"):
        hatan_json("collection", "create", "more", "--system", "beta")
    hatan_json("collection", "create", "more", "--system", "alpha")
    hatan_json("collection", "delete", "more")
    assert [corpus.name for corpus in Corpus.with_hidden.all()] == ["talks"]


def test_the_rest_api_runs_a_collection(endpoint):
    api, reader = api_client(), api_client("reader")
    system = {"name": "alpha", "url": endpoint.url, "model": "m"}
    assert [api.post("/api/v1/systems/", system).status_code for _ in range(2)] == [201, 400]
    tie_key(KEY_VARIABLE, endpoint.url)
    assert api.patch("/api/v1/systems/alpha/", {"key_variable": KEY_VARIABLE}).json()["key_variable"] == KEY_VARIABLE
    assert api.get("/api/v1/systems/").json()["results"] == [api.get("/api/v1/systems/alpha/").json()]
    job = api.post("/api/v1/systems/alpha/test/").json()
    run_jobs()
    assert api.get(job["url"]).json()["result"]["reply"] == "Re: Hello!"

    assert api.post("/api/v1/collections/", {"name": "talks", "systems": ["alpha"]}).json()["state"] == "draft"
    assert api.patch("/api/v1/collections/talks/", {"exchanges": 1}).json()["exchanges"] == 1
    assert api.post("/api/v1/collections/talks/open/").json()["join_url"]
    Chatter(Collection.objects.get()).chat()
    assert api.post("/api/v1/collections/talks/close/").json()["finished"] == 1
    assert reader.get("/api/v1/collections/").json()["results"][0]["state"] == "closed"
    assert reader.get("/api/v1/collections/talks/").json()["join_url"] is None
    [chat] = reader.get("/api/v1/collections/talks/chats/?status=finished").json()["results"]
    assert chat["dialogue"] == Corpus.objects.get().dialogues.get().source_id
    assert reader.get("/api/v1/systems/").status_code == 403
    assert [api.delete(f"/api/v1/{path}/").status_code for path in ("systems/alpha", "collections/talks")] == [400] * 2


def test_only_researchers_see_an_endpoints_errors(endpoint, researcher, reader, api):
    collection = make_collection(endpoint, dialogues_per_worker=3)
    ann = Chatter(collection)
    for _ in range(3):
        ann.chat(text="broken always")
    for path, may, may_not in (
        (collection.get_absolute_url(), researcher, reader),
        ("/api/v1/collections/talks/", api, api_client(read_only=True)),
    ):
        for url in (path, f"{path}chats/"):
            assert "fell over" in may.get(url).text and "fell over" not in may_not.get(url).text
