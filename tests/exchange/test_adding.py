"""Importing into a corpus or a round that exists, and imports that are cut short."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agreement.actions.reports import report_for
from annotation.actions.exclusions import exclude
from annotation.models import Round
from corpus.models import Corpus
from crowd.actions.workers import erase_worker
from exchange import limits
from exchange.actions import imports, staging
from exchange.actions.imports import import_path, preview_path
from jobs.signals import housekeeping
from tests.exchange.files import HEADER, TABLE, VOTES, chat, dbdc, lines, row_counts, votes_of
from tests.support.study import make_round

LABELS = "dialogue,turn,annotator,label\n"


@pytest.mark.parametrize(
    ("file", "content"),
    [("x.csv", TABLE), ("d.log.json", dbdc(votes=[("", "O"), ("", "X")])), ("x.jsonl", lines(chat(), chat()))],
)
def test_the_same_file_again_changes_nothing_and_says_so(desk, file, content):
    first = desk.load(file, content)
    before = row_counts()
    again = desk.load(file, content)
    assert (again.corpus, again.round, row_counts()) == (first.corpus, first.round, before)
    assert again.summary["message"].startswith("Nothing is new: the corpus 'c' already has the file's")


def test_an_erased_annotators_votes_are_not_added_again(desk):
    round = desk.load("x.csv", TABLE).round
    erase_worker(round.posting.participants.get(worker__name="ann").worker)
    before = row_counts()
    assert "was erased" in desk.refusal("x.csv", TABLE)
    assert row_counts() == before


def test_new_dialogues_join_the_corpus(desk):
    desk.load("x.jsonl", lines(chat("a")))
    imported = desk.load("y.jsonl", lines(chat("a"), chat("b")))
    assert (
        imported.summary["message"]
        == "Added 1 dialogue (2 turns) to the corpus 'c', which already had 1 of those in the file."
    )
    assert list(Corpus.with_hidden.get().dialogues.order_by("id").values_list("source_id", flat=True)) == ["a", "b"]


@pytest.mark.parametrize(
    ("other", "difference"),
    [
        (chat("a", "Bad."), "its turn 1 differs (system: 'Fine.')"),
        ({"id": "a", "messages": chat()["messages"][:1]}, "it has 2 turns, not 1"),
        (chat("a") | {"context": "New"}, "its context differs"),
    ],
)
def test_the_same_id_with_other_content_is_refused(desk, other, difference):
    desk.load("x.jsonl", lines(chat("a")))
    assert f"y.jsonl, line 2: The corpus 'c' already has a dialogue 'a', and {difference}" in desk.refusal(
        "y.jsonl", lines(chat("b"), other)
    )


def test_further_annotators_and_dialogues_join_an_imported_round(desk):
    round = desk.load("x.csv", TABLE).round
    desk.load("cy.csv", f"{LABELS}007,1,cy,B\n007,1,ann,NB\n")
    assert report_for(round)["judgements"] == 5
    # The dialogue's fullest turn stays as full as it was.
    desk.load("cy.csv", f"{LABELS}007,3,cy,B\n")
    assert report_for(round)["judgements"] == 6
    desk.load("more.csv", f"{HEADER}\nd2,0,system,Hi,ann,PB\n")

    round.refresh_from_db()
    assert set(votes_of(round)) == {*VOTES, ("007", 1, "cy", "B"), ("007", 3, "cy", "B"), ("d2", 0, "ann", "PB")}
    assert (round.dialogue_count, round.item_count, round.annotators, round.posting.participants.count()) == (
        2,
        3,
        3,
        3,
    )
    assert list(round.tasks.order_by("id").values_list("places", "counted")) == [(3, 3), (1, 1)]


def test_an_excluded_annotators_further_labels_are_excluded(desk):
    round = desk.load("x.csv", TABLE).round
    exclude(round.posting.participants.get(worker__name="bob"), "Guessed")
    desk.load("x.csv", TABLE + "d2,0,system,Hi,bob,B\n")
    assert {vote[-1] for vote in votes_of(round, "status") if vote[2] == "bob"} == {"excluded"}


def test_labels_that_contradict_a_round_need_a_new_one(desk):
    desk.load("x.csv", TABLE)
    changed = TABLE.replace("PB", "B")
    assert "x.csv, row 4: In the round 'c', the annotator 'bob' answered PB on this turn, not B." in desk.refusal(
        "x.csv", changed
    )
    second = desk.load("x.csv", changed, round="second")
    assert (second.round.corpus, len(votes_of(second.round))) == (Corpus.with_hidden.get(), 4)


def test_other_anonymous_votes_are_neither_added_nor_dropped(desk):
    desk.load("d.log.json", dbdc(votes=[("", "O"), ("", "X")]))
    assert "other anonymous votes" in desk.refusal("d.log.json", dbdc(votes=[("", "O")]))


def test_rounds_that_take_no_imported_labels(desk, monkeypatch):
    round = make_round("live")
    assert "holds workers' votes" in desk.refusal("x.csv", f"{LABELS}d000,2,ann,B\n", round.corpus.name, round="live")
    assert "on the corpus 'live corpus'" in desk.refusal("x.csv", TABLE, round="live")
    desk.load("x.csv", TABLE)
    assert "under breakdown@1 and not bu@2" in desk.refusal("x.csv", f"{LABELS}007,1,cy,5\n", taxonomy="bu")
    monkeypatch.setattr(limits, "ADDED_JUDGEMENTS", 1)
    assert "adds at most 1 labels" in desk.refusal("x.csv", f"{LABELS}007,1,cy,B\n007,3,cy,B\n")


def test_a_table_of_labels_alone_needs_its_turns_to_exist(desk):
    desk.load("x.jsonl", lines(chat("a")))
    assert "has no dialogue 'b'" in desk.refusal("x.csv", f"{LABELS}b,1,ann,B\n")
    assert "row 2: The dialogue 'a' has no turn 2" in desk.refusal("x.csv", f"{LABELS}a,2,ann,B\n")
    assert "the turn is the user's" in desk.refusal("x.csv", f"{LABELS}a,0,ann,B\n")
    assert votes_of(desk.load("x.csv", f"{LABELS}a,1,ann,B\n").round) == [("a", 1, "ann", "B")]


def test_a_preview_stores_nothing(desk):
    before = row_counts()
    found = preview_path(desk.save("x.csv", TABLE), "c")
    assert row_counts() == before
    assert found["rounds"][0]["labels"] == [
        {"code": "NB", "votes": 1},
        {"code": "PB", "votes": 1},
        {"code": "B", "votes": 2},
    ]
    assert found["sample"]["turns"][3]["labels"] == [("B", 2)]


@pytest.mark.parametrize("step", ["Storing dialogues", "Storing labelled turns", "Finishing"])
def test_nothing_shows_before_the_end_and_a_failure_leaves_nothing(desk, step):
    def fail(now, *numbers):
        if now == step:
            assert not Corpus.objects.exists()
            assert not Round.objects.exists()
            raise KeyboardInterrupt

    before = row_counts()
    with pytest.raises(KeyboardInterrupt):
        desk.load("x.csv", TABLE, progress=fail)
    assert row_counts()[:-1] == before[:-1]  # annotators belong to no one import


def test_a_killed_import_can_be_run_again_and_housekeeping_removes_its_leftovers(desk, monkeypatch):
    def die(*arguments):
        raise SystemExit

    with monkeypatch.context() as killed:
        for name, stand_in in (("_reveal", die), ("discard_round", bool), ("discard_corpus", bool)):
            killed.setattr(staging, name, stand_in)
        with pytest.raises(SystemExit):
            desk.load("x.csv", TABLE)
    round = desk.load("x.csv", TABLE).round
    housekeeping.send(None)
    assert Corpus.with_hidden.count() == 2, "an import may still be writing it"

    for model in (Corpus, Round):
        model.with_hidden.update(created_at=timezone.now() - timedelta(days=2))
    housekeeping.send(None)
    assert row_counts() == [1, 1, 1, 4, 4, 1, 2]
    assert votes_of(round) == VOTES


@pytest.mark.parametrize("already", [None, dbdc("d0")], ids=["new", "existing"])
def test_the_same_import_twice_at_once_stores_it_once(desk, monkeypatch, already):
    if already:
        desk.load("d0.log.json", already)
    path = desk.save("d1.log.json", dbdc(votes=[("", "O"), ("", "X")]))

    def overtaken(plan, progress):
        monkeypatch.undo()
        import_path(path, "c")
        return staging.store(plan, progress)

    monkeypatch.setattr(imports, "store", overtaken)
    imported = import_path(path, "c")
    assert imported.summary["message"].startswith("Nothing is new")
    assert [vote[3] for vote in votes_of(imported.round) if vote[0] == "d1"] == ["NB", "B"]
    assert (Corpus.with_hidden.count(), Round.with_hidden.count()) == (1, 1)


def test_queries_do_not_grow_with_the_rows(desk, django_assert_max_num_queries):
    rows = "".join(f"d{d},{t},system,Hi,a{a},B\n" for d in range(30) for t in range(3) for a in range(5))
    with django_assert_max_num_queries(50):
        desk.load("x.csv", f"{HEADER}\n{rows}")
