import pytest

from annotation.models import Judgement, Round
from tests.annotation.test_corrections import Invitee
from tests.support.study import ApiWorker, make_corpus, make_round

URL = "/api/v1/rounds/round/judgements/"


@pytest.fixture
def workers(db):
    """Two workers on six turns, who also label the same dialogues in another round."""
    corpus = make_corpus(subsets=("alpha", "beta"))
    round, other = make_round(corpus=corpus), make_round("other", corpus=corpus)
    workers = []
    for name, label in (("real-id-1", "NB"), ("real-id-2", lambda turn: "B" if turn["index"] == 2 else "PB")):
        workers.append(ApiWorker(round, name))
        workers[-1].finish(label)
        ApiWorker(other, name).finish()
    return workers


def rows(api, url=URL, **query):
    reply = api.get(url, query)
    assert reply.status_code == 200, reply.text
    return reply.json()["results"]


def test_a_judgement_has_its_turn_and_a_pseudonym(api, workers):
    [row] = rows(api, dialogue="d001", label="B")
    assert row == {
        "id": row["id"], "dialogue": "d001", "subset": "beta", "turn": 2, "text": "Line 2 of chat 1",
        "annotator": workers[1].participant.worker.name, "group": "crowd", "label": "B", "status": "counted",
        "path": [], "milliseconds": None, "comment": "", "simulated": False, "corrections": [],
    }  # fmt: skip
    assert "real-id" not in api.get(URL).text
    Round.objects.update(origin="simulated")
    Judgement.objects.filter(pk=row["id"]).update(participant=None, path="q1:yes q2:no")
    assert rows(api, dialogue="d001", label="B") == [
        row | {"annotator": None, "group": "", "path": ["q1:yes", "q2:no"], "simulated": True}
    ]


def test_each_filter_stays_inside_the_round(api, workers):
    first = workers[0].participant
    first.judgements.filter(target__turn__index=4).update(comment="odd")
    counts = [
        ({}, 12), ({"label": "PB"}, 3), ({"annotator": first.worker.name}, 6), ({"annotator": "real-id-1"}, 0),
        ({"dialogue": "d000"}, 4), ({"dialogue": "d000", "turn": 4}, 2), ({"subset": "alpha"}, 8),
        ({"turn": 10**30}, 0), ({"group": "crowd"}, 12), ({"group": "experts"}, 0),
        ({"commented": "true"}, 3), ({"commented": "false"}, 9),
    ]  # fmt: skip
    assert [(query, len(rows(api, **query))) for query, _ in counts] == counts


def test_only_counted_judgements_come_unless_others_are_asked_for(api, workers):
    workers[0].participant.judgements.update(status="excluded")
    assert {row["label"] for row in rows(api)} == {"B", "PB"}
    assert {row["label"] for row in rows(api, status="excluded")} == {"NB"}
    assert len(rows(api, status="all")) == 12


def test_a_label_matches_a_whole_code_among_several(api):
    round = make_round(taxonomy="integrated", dialogues=1, uses_flow=False)
    ApiWorker(round).finish(lambda turn: {"labels": ["5", "10"] if turn["index"] == 2 else ["15"]})
    found = {code: [row["label"] for row in rows(api, label=code)] for code in ("1", "5", "10", "15")}
    assert found == {"1": [], "5": ["5+10"], "10": ["5+10"], "15": ["15"]}


@pytest.mark.parametrize("limit", [1, 3, 5, 6])
def test_pages_keep_the_filter_and_give_each_row_once(api, workers, limit, django_assert_max_num_queries):
    whole, paged, url = rows(api, label="NB"), [], f"{URL}?label=NB&limit={limit}"
    while url:
        with django_assert_max_num_queries(8):
            page = api.get(url).json()
        assert page["results"]
        paged, url = paged + page["results"], page["next"]
    assert paged == whole and len(whole) == 6


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("label=nb", "Choose from NB, PB, B"),
        ("lable=NB", "lable: There is no such name"),
        ("label=NB&label=B", "only once"),
        ("limit=10001", "10000"),
        ("cursor=x", "cursor: "),
        ("cursor=", "cursor: "),
        ("dialogue=%00", "NUL"),
    ],
)
def test_a_query_that_would_mislead_is_refused(api, query, cause):
    make_round()
    refused = api.get(f"{URL}?{query}")
    assert refused.status_code == 400 and cause in refused.json()["detail"]


def test_a_colleague_who_labels_sees_others_answers_only_after_their_own(api):
    round = make_round(annotators=2)
    ApiWorker(round).finish("B")
    colleague = Invitee(round, "api-researcher")
    assert rows(api) == []
    sent = colleague.label()
    assert colleague.correct(sent, labels=["PB"]).status_code == 200
    seen = rows(api, turn=2)
    assert [(row["label"], [it["label"] for it in row["corrections"]]) for row in seen] == [("B", []), ("PB", ["NB"])]
    assert colleague.correct(sent, labels=["B"]).json()["reason"] == "seen"
