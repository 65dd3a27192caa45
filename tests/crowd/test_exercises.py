import io
import random
from collections import Counter

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agreement.actions.reports import report_for
from annotation.actions.exercises import change_rules, copy_exercises, remove_exercise, save_exercise
from annotation.actions.rounds import close_round
from annotation.models import Judgement, Round, Target
from annotation.queries import exercises
from core.errors import Refusal
from corpus.models import Turn
from crowd.actions.links import add_link
from crowd.queries.links import main_link
from crowd.work import work_of
from tests.crowd.visitors import Visitor
from tests.support.study import ApiWorker, make_corpus, make_round

KEY = [{"turn": 2, "accept": ["B", "PB"], "feedback": "It ignores the question."}]


@pytest.fixture
def round(db):
    return make_round(dialogues=9, annotators=3)


def dialogue(round, number):
    return round.corpus.dialogues.get(source_id=f"d{number:03}")


def number_of(assignment):
    return int(assignment["turns"][0]["text"].split()[-1])


def join(round, name):
    return Visitor(main_link(round.posting), name)


def assert_counts_are_true(round):
    stored = Round.objects.get(pk=round.pk)
    assert stored.dialogue_count == stored.tasks.count()
    assert stored.item_count == Target.objects.filter(task__round=round).count()


def test_practice_comes_with_feedback_and_the_test_screens_out(round, work):
    save_exercise(round, dialogue(round, 1), "test", KEY)
    save_exercise(round, dialogue(round, 0), "practice", KEY)
    link = add_link(work, "link", screen_out_code="SORRY")
    for label, outcome in (("PB", "completed"), ("NB", "screened_out")):
        worker = Visitor(link, label)
        practice = worker.take()
        assert (practice["kind"], practice["key"]) == ("practice", [KEY[0] | {"accept": ["PB", "B"]}])
        test = worker.submit(practice, "NB", **{"continue": True}).json()["assignment"]
        assert test["kind"] == "test" and "key" not in test
        done = worker.finish(label)
        assert done["outcome"] == outcome
    assert done["code"] == "SORRY"
    assert (worker.person(work).standing.test, worker.person(work).standing.dialogues) == ((0, 1), 0)


def test_a_check_looks_exactly_like_work(round):
    save_exercise(round, dialogue(round, 0), "check", KEY)
    change_rules(round, check_every=3)
    worker, shapes, met = join(round, "ann"), set(), []
    while (reply := worker.next())["state"] == "work":
        assignment = reply["assignment"]
        met.append(number_of(assignment))
        turns = [(list(turn), turn["target"]) for turn in assignment["turns"]]
        response = worker.submit(assignment).json()
        shapes.add(str([list(reply), list(assignment), assignment["kind"], turns, response]))
    assert len(shapes) == 1 and sorted(met) == list(range(9)) and 0 in met[:3]


def test_a_check_hands_over_the_next_dialogue_in_its_own_transaction(round):
    save_exercise(round, dialogue(round, 0), "check", KEY)
    change_rules(round, check_every=2)
    worker = ApiWorker(round)
    assignment = worker.take()
    if number_of(assignment) != 0:
        assignment = worker.submit(assignment, **{"continue": True}).json()["assignment"]
    assert number_of(assignment) == 0
    with CaptureQueriesContext(connection) as captured:
        reply = worker.submit(assignment, **{"continue": True}).json()
    assert sum(query["sql"].startswith("SAVEPOINT") for query in captured) == 1
    assert reply["saved"] and number_of(reply["assignment"]) != 0
    assert worker.submit(assignment, **{"continue": True}).json() == reply


def test_a_check_on_breakdowns_asks_only_the_turns_that_work_would(db):
    source = make_round("source", annotators=1)
    join(source, "ann").finish(lambda turn: "B" if turn["index"] == 4 else "NB")
    round = make_round("errors", taxonomy="bu", source=source)
    with pytest.raises(Refusal, match="Turn 2 is not asked"):
        save_exercise(round, dialogue(round, 0), "check", [{"turn": 2, "accept": ["1"]}])
    outside = make_corpus("outside").dialogues.first()
    for chosen in (dialogue(round, 0), outside):
        key = save_exercise(round, chosen, "check", [{"turn": 4, "accept": ["1"]}]).key
        assert [entry["turn"] for entry in key] == [4]


def test_exercises_never_enter_figures_or_exports(round, tmp_path):
    for number, kind in enumerate(("practice", "test", "check")):
        save_exercise(round, dialogue(round, number), kind, KEY)
    for name in ("ann", "bo", "cy"):
        join(round, name).finish(lambda turn: "B" if int(turn["text"].split()[-1]) < 3 else "NB")
    assert round.exercises.filter(assignments__state="marked").count() == 9
    assert Counter(Judgement.objects.values_list("label", flat=True)) == {"NB": 6 * 2 * 3}
    report = report_for(Round.objects.get())
    assert (report["items"], report["judgements"]) == (12, 36)
    output = tmp_path / "round.csv"
    everything = ["--include", "surplus", "--include", "excluded"]
    call_command("export", "round", "--format", "csv", "--output", output, *everything, stdout=io.StringIO())
    assert "d003" in output.read_text() and ",B," not in output.read_text()


def test_an_exercise_is_not_work_until_it_is_removed(round):
    exercise = save_exercise(round, dialogue(round, 0), "practice", KEY)
    assert (round.dialogue_count, round.item_count, round.has_training, round.check_every) == (8, 16, True, None)
    assert len(save_exercise(round, dialogue(round, 0), "check", KEY).key) == 2
    assert (round.dialogue_count, round.has_training, round.check_every) == (8, False, 5)
    assert_counts_are_true(round)

    remove_exercise(round, exercise.pk)
    assert (round.dialogue_count, round.item_count, round.check_every) == (9, 18, None)
    assert_counts_are_true(round)
    join(round, "ann").finish()
    assert Judgement.objects.count() == 18


def test_a_dialogue_that_a_worker_has_had_stays_work(round):
    taken = number_of(join(round, "ann").take())
    with pytest.raises(Refusal, match="already had"):
        save_exercise(round, dialogue(round, taken), "check", KEY)
    assert not round.exercises.exists()
    assert_counts_are_true(round)


def test_taking_out_the_last_unlabelled_dialogue_closes_the_round(db):
    round = make_round(dialogues=2, annotators=1)
    worker = join(round, "ann")
    first = worker.take()
    worker.submit(first)
    save_exercise(round, dialogue(round, 1 - number_of(first)), "check", KEY)
    assert Round.objects.get().state == "closed"


def test_a_wrong_key_can_be_corrected_after_workers_met_it(round, work):
    exercise = save_exercise(round, dialogue(round, 0), "check", KEY)
    worker = join(round, "ann")
    worker.finish("NB")
    assert worker.person(work).standing.checks == (0, 1) and "missed checks" in worker.person(work).standing.flags
    with pytest.raises(Refusal, match="so it stays"):
        remove_exercise(round, exercise.pk)
    with pytest.raises(Refusal, match="must stay"):
        save_exercise(round, dialogue(round, 0), "test", KEY)
    save_exercise(round, dialogue(round, 0), "check", [{"turn": turn, "accept": ["NB"]} for turn in (2, 4)])
    assert worker.person(work).standing.checks == (2, 2)
    save_exercise(round, dialogue(round, 0), "check", [])
    assert (worker.person(work).standing.checks, worker.person(work).standing.dialogues) == (None, 9)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([], "at least one turn"),
        ([{"turn": 1, "accept": ["B"]}], "not asked"),
        ([{"turn": 2, "accept": ["X"]}], "not one of the labels"),
        (KEY * 2, "twice"),
        ([*KEY, {"turn": 4, "feedback": "Lost otherwise"}], "feedback but no"),
    ],
)
def test_a_bad_key_changes_nothing(round, answers, cause):
    with pytest.raises(Refusal, match=cause):
        save_exercise(round, dialogue(round, 0), "test", answers)
    assert round.tasks.count() == 9


def test_a_closed_round_keeps_its_dialogues(round):
    close_round(round)
    with pytest.raises(Refusal, match="closed"):
        save_exercise(round, dialogue(round, 0), "test", KEY)


def test_the_next_round_gets_the_exercises_that_still_fit(round):
    save_exercise(round, dialogue(round, 0), "test", KEY)
    save_exercise(round, dialogue(round, 1), "check", KEY)
    change_rules(round, pass_mark=0.9, check_every=7)
    again = make_round("again", corpus=round.corpus)
    assert copy_exercises(round, again) == []
    assert (again.has_training, again.pass_mark, again.check_every, again.dialogue_count) == (True, 0.9, 7, 7)
    assert list(again.exercises.values_list("key")) == list(round.exercises.values_list("key"))

    other = make_round("other", corpus=round.corpus, taxonomy="bu")
    assert len(copy_exercises(round, other)) == 2
    assert (other.has_training, other.check_every, other.dialogue_count) == (False, None, 9)


def test_a_code_that_now_means_something_else_is_not_copied(db):
    old, new = make_round("old", taxonomy="bu@1"), make_round("new", taxonomy="integrated")
    save_exercise(old, dialogue(old, 0), "test", [{"turn": 2, "accept": ["13"]}])
    assert copy_exercises(old, new) and not new.exercises.exists()


@pytest.mark.parametrize(
    ("votes", "accept"),
    [
        ({"NB": 27, "PB": 3}, ["NB"]),
        ({"NB": 2, "PB": 10, "B": 18}, ["PB", "B"]),
        ({"NB": 15, "B": 15}, []),
        ({"NB": 10, "PB": 10, "B": 10}, []),
        ({"B": 2}, []),
        ({"B": 2, "PB": 1}, []),
    ],
)
def test_only_clear_votes_are_suggested(round, votes, accept):
    assert exercises.clear_answers(round.version.scheme, Counter(votes)) == accept


def test_dialogues_that_catch_a_constant_answer_are_suggested_first(round):
    for name in ("ann", "bo", "cy"):
        join(round, name).finish(lambda turn: "B" if turn["text"] == "Line 4 of chat 5" else "NB")
    new = make_round("new", corpus=round.corpus)
    best = exercises.suggest_dialogues(new, exercises.voted_round(new, None))[0]
    assert (best.dialogue.source_id, best.answers) == (
        "d005",
        [{"turn": 2, "accept": ["NB"]}, {"turn": 4, "accept": ["B"]}],
    )
    save_exercise(new, best.dialogue, "check", exercises.suggested_answers(new, best.dialogue))
    assert best.dialogue not in [it.dialogue for it in exercises.suggest_dialogues(new, round)]


def test_flags_mark_the_hasty_and_the_monotonous_only(round):
    work, rng = work_of(round.posting), random.Random(0)
    careful, hasty, monotonous = (join(round, name) for name in ("careful", "hasty", "monotonous"))
    for worker in (careful, hasty):
        worker.finish(lambda turn: {"labels": [rng.choice(["NB", "PB", "B"])], "milliseconds": 9000})
    monotonous.finish("PB")
    careful.took(10), monotonous.took(10)
    flags = [worker.person(work).standing.flags for worker in (careful, hasty, monotonous)]
    assert flags == [(), ("too fast",), ("always alike",)]


def test_a_round_that_takes_only_notes_has_no_exercises(db):
    round = make_round(notes="only")
    with pytest.raises(Refusal, match="only notes"):
        save_exercise(round, round.corpus.dialogues.first(), "test", KEY)


@pytest.mark.parametrize(("on_the_check", "is_flagged"), [("NB", True), ("B", False)])
def test_answers_on_checks_count_towards_always_alike(db, on_the_check, is_flagged):
    round = make_round(dialogues=8 if is_flagged else 9, annotators=2)
    save_exercise(round, dialogue(round, 0), "check", KEY)
    worker = join(round, "ann")
    worker.finish(lambda turn: on_the_check if turn["text"].endswith("chat 0") else "NB")
    assert ("always alike" in worker.person(work_of(round.posting)).standing.flags) == is_flagged


def test_suggestions_in_the_rounds_language_come_first(round):
    english, japanese = make_round("english", annotators=3), make_round("japanese", annotators=4)
    Turn.objects.filter(dialogue__corpus=japanese.corpus).update(text="こんにちは")
    Turn.objects.filter(dialogue=english.corpus.dialogues.first()).update(text="こんばんは")
    for source in (english, japanese):
        for number in range(3):
            ApiWorker(source, f"w{number}").finish()
    assert exercises.voted_round(round, None) == english
    assert [it.dialogue.source_id for it in exercises.suggest_dialogues(round, english)][-1] == "d000"
    Turn.objects.filter(dialogue__corpus=round.corpus).update(text="やあ")
    assert exercises.voted_round(round, None) == japanese
