"""A dialogue's other fields, and how a corpus is shown: in the admin, by command and over REST."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from core.errors import Refusal
from corpus.actions import split_corpus
from corpus.fields import parse_conditions
from corpus.models import Corpus, Dialogue
from corpus.queries import field_values, filter_dialogues
from corpus.sql import id_list
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_corpus

EXTRAS = [
    {"reward": 1.0, "at": "2024-05-01T23:00", "tags": ["rude", "slow"], "down": True, "評価": "悪い"},
    {"reward": 0, "at": "2024-05-02T01:00", "tags": [], "down": False, "info": {"task": 7}},
    {"reward": "10", "at": "2024-06-01", "info.task": 8, "id": 12345678901234567891},
    {"reward": "n/a", "id": "12345678901234567890"},
    None,
]


@pytest.fixture
def corpus(db):
    corpus = make_corpus(dialogues=5, subsets=("alpha", "beta"))
    for n, extra in enumerate(EXTRAS):
        corpus.dialogues.filter(source_id=f"d{n:03}").update(extra=extra)
    return corpus


@pytest.mark.parametrize(
    ("where", "numbers"),
    [
        ("reward=1", "0"), ("reward == 0.0", "1"), ("reward=0;reward=1", "01"), ("reward!=1", "1234"),
        ("reward>0.5", "02"), ("reward<2", "01"), ("reward=", "4"), ("reward!=", "0123"), ("at=2024-05-01", "0"),
        ("at<=2024-05-02", "01"), ("at>2024-05-01;at<2024-06", "1"), ("tags=slow", "0"), ("tags!=rude", "1234"),
        ("down=True", "0"), ("down=false", "1"), ("評価=悪い", "0"), ("info.task>=7", "12"),
        ("id=12345678901234567891", "2"), ("subset=beta;reward=0", "1"), ("reward=5", ""),
    ],
)  # fmt: skip
def test_conditions(corpus, where, numbers):
    found = filter_dialogues(corpus.dialogues.order_by("pk"), parse_conditions(where.split(";")))
    assert "".join(dialogue.source_id[-1] for dialogue in found) == numbers


@pytest.mark.parametrize(("where", "cause"), [("rewrd=1", "Choose from at, down"), ("reward", "not a condition")])
def test_a_slip_is_refused_and_not_taken_for_no_match(corpus, reader, api, where, cause):
    with pytest.raises(CommandError, match=cause):
        hatan("corpus", "dialogues", "chats", "--where", where)
    for response in (
        reader.get(reverse("studio:corpus", args=[corpus.pk]), {"where": where}),
        api.get("/api/v1/corpora/chats/dialogues/", {"where": where}),
    ):
        assert response.status_code == 400 and cause in response.text


def test_too_many_conditions_are_refused():
    with pytest.raises(Refusal, match="up to 50"):
        parse_conditions(f"a={n}" for n in range(51))


def test_a_filter_may_match_more_dialogues_than_a_query_takes_parameters(corpus):
    first = corpus.dialogues.earliest("pk").pk
    assert Dialogue.objects.filter(pk__in=id_list(range(first, first + 300_000))).count() == 5


def test_every_interface_filters_alike(corpus, reader, api):
    where = ["reward>=0", "reward<5"]
    listed = hatan_json("corpus", "dialogues", "chats", *(f"--where={it}" for it in where))["dialogues"]
    assert [it["source_id"] for it in listed] == ["d000", "d001"] and listed[1]["extra"]["info.task"] == 7
    results = api.get("/api/v1/corpora/chats/dialogues/", {"where": where}).json()["results"]
    assert [{name: it[name] for name in listed[0]} for it in results] == listed
    page = reader.get(reverse("studio:corpus", args=[corpus.pk]), {"where": where})
    assert list(map(str, page.context["found"].dialogues)) == ["d000", "d001"] and "2 dialogues match." in page.text
    assert field_values(corpus)["reward"] == ["0", "1", "10", "n/a"]


def test_a_dialogues_page_shows_its_fields_as_filters(corpus, reader):
    page = reader.get(reverse("studio:dialogue", args=[corpus.dialogues.get(source_id="d000").pk])).text
    assert "?where=reward%3D1#dialogues" in page and "[&quot;rude&quot;, &quot;slow&quot;]" in page


@pytest.mark.parametrize("search", [{"batch": "A"}, {"system": "beta"}, {"where": "reward<5"}, {"q": "chat 3"}, {}])
def test_next_and_previous_keep_to_the_list_that_was_opened(corpus, reader, search):
    split_corpus(corpus, 2, use_all=True)
    listing = reader.get(reverse("studio:corpus", args=[corpus.pk]), search)
    listed, query = [it.pk for it in listing.context["found"].dialogues], listing.context["query"]
    for earlier, pk, later in zip([None, *listed], listed, [*listed[1:], None], strict=False):
        url = reverse("studio:dialogue", args=[pk]) + query
        page = reader.get(url)
        assert url in listing.text and (page.context["earlier"], page.context["later"]) == (earlier, later)
        assert not later or f'/{later}/{query}">Next dialogue' in page.text


def test_markdown_is_a_setting_of_the_corpus(corpus, researcher, reader, api):
    corpus.dialogues.get(source_id="d000").turns.update(text="**Bold**")
    url = reverse("studio:corpus", args=[corpus.pk])

    def bold_turns():
        return reader.get(reverse("studio:dialogue", args=[corpus.dialogues.earliest("pk").pk])).text.count(
            "<strong>Bold"
        )

    assert bold_turns() == 0 and reader.post(url, {"is_markdown": "true"}).status_code == 403
    researcher.post(url, {"is_markdown": "true"})
    assert bold_turns() == 3  # what the user typed stays as typed
    assert hatan_json("corpus", "set", "chats")["is_markdown"]
    assert not hatan_json("corpus", "set", "chats", "--no-markdown")["is_markdown"]
    assert api.patch("/api/v1/corpora/chats/", {"is_markdown": True}).json()["is_markdown"]
    assert api.patch("/api/v1/corpora/chats/", {}).status_code == 200 and Corpus.objects.get().is_markdown
