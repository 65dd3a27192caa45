import pytest
from django.core.management import CommandError

from tests.studio.helpers import finished_round
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_corpus

pytestmark = pytest.mark.django_db
CREATE = ("round", "create", "r-1", "--corpus", "chats", "--taxonomy", "breakdown", "--annotators", 6)


@pytest.fixture(autouse=True)
def corpus(db):
    return make_corpus("chats", 7, subsets=("a", "b"))


def test_a_round_made_with_the_plain_flags_has_a_link_and_no_limits():
    made = hatan_json(*CREATE, "--open")
    assert (made["items"], made["state"], made["dialogues_per_worker"], made["cautions"]) == (14, "open", None, [])
    assert made["join_url"].endswith(f"/w/{made['join_code']}/")
    assert made["join_url"] in hatan("round", "show", "r-1")


def test_a_series_of_rounds_on_batches():
    split = hatan_json("batch", "split", "chats", "--count", 3, "--seed", 1)
    assert ([batch["systems"] for batch in split["batches"]], split["left_over"]) == ([{"a": 1, "b": 1}] * 3, 1)
    hatan(*CREATE, "--batch", "A", "--language", "ja", "--stop-early", 0.9, "--dialogues-per-worker", 4)
    second = hatan_json("round", "next", "r-1", "--bar", "r-1", "--stop-early", "none")
    expected = {"name": "r-2", "batch": "B", "language": "ja", "stop_early": None, "dialogues_per_worker": 4}
    assert second.items() >= (expected | {"barred": ["r-1"]}).items()
    assert "Batch A was used before, in r-1" in hatan("round", "next", "r-2", "--batch", "A")
    assert [batch["rounds"] for batch in hatan_json("batch", "list", "chats")["batches"]] == [
        ["r-1", "r-3"],
        ["r-2"],
        [],
    ]


@pytest.mark.parametrize(("flags", "uses_flow"), [((), True), (("--no-flow",), False)])
def test_an_error_round_asks_the_flow_unless_told_not_to(flags, uses_flow):
    finished_round()
    made = hatan_json("round", "create", "td", "--from-round", "first", "--taxonomy", "td", "--annotators", 2, *flags)
    assert (made["taxonomy"], made["items"], made["target_rule"], made["uses_flow"]) == ("td@2", 6, "half", uses_flow)


def test_a_round_and_its_corpus_from_start_to_deletion():
    hatan(*CREATE)
    assert hatan_json("round", "change", "r-1", "--name", "pilot", "--annotators", 2)["places"] == 14
    assert [hatan_json("round", verb, "pilot")["state"] for verb in ("open", "close")] == ["open", "closed"]
    assert "pilot" in hatan("round", "list")
    assert hatan_json("corpus", "show", "chats")["rounds"] == ["pilot"]
    assert "a 4, b 3" in hatan("corpus", "list")
    hatan("round", "delete", "pilot")
    hatan("corpus", "delete", "chats")
    assert hatan_json("round", "list") | hatan_json("corpus", "list") == {"rounds": [], "corpora": []}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--corpus", "nope"), "no corpus named 'nope'"),
        (("--batch", "Z"), "not been split"),
        (("--taxonomy", "bu@9"), "Choose from"),
        (("--annotators", 10**30), "from 1 to"),
        (("--stop-early", "nan"), "such as 0.95"),
        (("--lease-minutes", -1), "a minute to a week"),
        (("--target-rule", "half"), "breakdown round"),
        (("--bar", "nobody"), "no round named 'nobody'"),
    ],
)
def test_bad_input_names_the_cause_and_makes_nothing(flags, cause):
    with pytest.raises(CommandError, match=cause):
        hatan(*CREATE, *flags)
    assert hatan("round", "list") == "No rounds yet.\n"
