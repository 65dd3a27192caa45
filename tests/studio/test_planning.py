import pytest

from annotation.actions.exercises import save_exercise
from annotation.actions.rounds import close_round, open_round
from annotation.models import Exercise, Round
from core.errors import Refusal
from corpus.actions import split_corpus, start_deleting_corpus, start_split
from corpus.models import Turn
from jobs.models import Job
from studio import actions
from studio.actions import change_round, plan_round
from studio.cautions import cautions_for
from studio.queries import barred_rounds, free_name, next_choices
from taxonomy.actions import make_example, publish_version
from taxonomy.models import Version
from tests.studio.helpers import finished_round, treat_as_large, turns_of
from tests.support.study import ApiWorker, make_corpus, make_round, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def corpus():
    corpus = make_corpus(dialogues=6, subsets=("a", "b"))
    split_corpus(corpus, 3)
    return corpus


def said(round, kind):
    return " ".join(caution["message"] for caution in cautions_for(round) if caution["kind"] == kind)


def test_a_round_takes_only_its_batch_from_a_corpus_or_from_a_round(corpus):
    batch = corpus.batches.get(name="B")
    names = list(batch.dialogues.values_list("source_id", flat=True))
    assert turns_of(make_round(corpus=corpus, batch=batch)) == {(name, turn) for name in names for turn in (2, 4)}
    source = finished_round(corpus=corpus, labels=[lambda turn: "B" if turn["index"] == 4 else "NB"])
    assert turns_of(make_round("errors", taxonomy="td", source=source, batch=batch)) == {(name, 4) for name in names}


def test_the_two_target_rules_differ_where_the_votes_are_split():
    source = finished_round(dialogues=1, labels=["NB", lambda turn: "NB" if turn["index"] == 2 else "B", "PB", "B"])
    assert turns_of(make_round("half", taxonomy="bu", source=source)) == {("d000", 2), ("d000", 4)}
    assert turns_of(make_round("most", taxonomy="bu", source=source, target_rule="majority")) == {("d000", 4)}


def test_a_round_without_turns_or_on_a_foreign_batch_is_refused(corpus):
    sound = finished_round(labels=["NB"])
    with pytest.raises(Refusal, match="none in first corpus broke down"):
        make_round(taxonomy="bu", source=sound)
    with pytest.raises(Refusal, match="Batch A is of chats"):
        make_round(source=sound, batch=corpus.batches.first())
    assert Round.with_hidden.count() == 1


def test_the_next_round_keeps_the_settings_and_moves_on_in_version_and_batch(corpus):
    source = finished_round(corpus=corpus)
    other = make_round("td-1", taxonomy="td", source=source)
    first = make_round(
        "bu-1", taxonomy="bu@1", source=source, batch=corpus.batches.first(), target_rule="majority", annotators=4,
        fixed_panel=True, lease_minutes=9, language="ja", barred=[other],
    )  # fmt: skip
    first.posting.consent_text = "Do you agree?"
    first.posting.save()
    second = Round.objects.get(pk=plan_round(**next_choices(first)).pk)
    assert (second.name, str(second.version), second.batch.name, second.previous) == ("bu-2", "bu@2", "B", first)
    assert (second.annotators, second.fixed_panel, second.lease_minutes) == (4, True, 9)
    assert (second.source, second.target_rule, second.uses_flow, second.state) == (source, "majority", True, "draft")
    assert (second.posting.language, second.posting.consent_text) == ("ja", "Do you agree?")
    assert list(barred_rounds(second)) == [other]


def test_the_next_round_keeps_a_choice_to_go_without_the_flow():
    first = make_round("bu-1", taxonomy="bu", uses_flow=False)
    assert not plan_round(**next_choices(first)).uses_flow


def test_the_next_round_gets_the_exercises_or_says_why_not(corpus):
    first = make_round(corpus=corpus, batch=corpus.batches.first(), open_now=False)
    clash, fine = (corpus.batches.get(name=name).dialogues.first() for name in "BC")
    for dialogue in (clash, fine):
        save_exercise(first, dialogue, Exercise.Kind.PRACTICE, [{"turn": 2, "accept": ["NB"], "feedback": ""}])
    second = plan_round(**next_choices(first))
    assert [exercise.dialogue for exercise in second.exercises.all()] == [fine]
    assert clash.source_id in said(Round.objects.get(pk=second.pk), "exercises")


def test_used_batches_are_passed_over_until_all_are_used_and_then_it_says_so(corpus):
    first = make_round("r-1", corpus=corpus, batch=corpus.batches.get(name="A"))
    make_round("aside", corpus=corpus, batch=corpus.batches.get(name="B"))
    second = plan_round(**next_choices(first))
    assert (second.batch.name, cautions_for(second)) == ("C", [])
    assert said(plan_round(**next_choices(second)), "dialogues").startswith("Batch A was used before, in r-1.")


@pytest.mark.parametrize(("last", "following"), [("pilot", "pilot-2"), ("bu-09", "bu-10"), ("DBDC3", "DBDC3-2")])
def test_names_count_up(last, following):
    assert free_name(last) == following


def test_reuse_is_counted_by_dialogue_among_rounds_of_one_kind(corpus):
    finished_round("pilot", corpus=corpus, batch=corpus.batches.first())
    whole = finished_round("whole", corpus=corpus)
    assert said(whole, "dialogues").startswith("2 of the 6 dialogues were used before, in pilot.")
    assert cautions_for(make_round("td", taxonomy="td", source=whole)) == []
    assert "in td. That was under another taxonomy" in said(make_round("bu", taxonomy="bu", source=whole), "dialogues")


def test_workers_who_may_return_or_did_return_are_named_unless_barred(corpus):
    first = finished_round("r-1", corpus=corpus, batch=corpus.batches.first())
    second = plan_round(**next_choices(first), open_now=True)
    assert "The workers of r-1 may join again" in said(second, "workers")
    assert cautions_for(plan_round(**next_choices(first) | {"barred": [first]})) == []
    for name in ("r-1-0", "newcomer"):
        ApiWorker(second, name).finish()
    assert said(second, "workers").startswith("1 of the 2 workers labelled before, in r-1.")
    assert cautions_for(first) == []


def test_a_target_that_is_an_example_in_the_manual_is_named(corpus):
    first = make_round("bu-1", taxonomy="bu", corpus=corpus)
    turn = Turn.objects.get(dialogue__batches__name="A", dialogue__subset="a", index=4)
    publish_version(make_example(first.version, turn, "4"), "One more example")
    second = plan_round(**next_choices(first))
    assert said(second, "examples").startswith("1 target turn is an example in the manual of bu@3")
    assert said(second, "examples").endswith(f"turn 4 of {turn.dialogue}.")
    elsewhere = plan_round(**next_choices(first) | {"batch": corpus.batches.get(name="B")})
    assert said(first, "examples") == said(elsewhere, "examples") == ""


def test_turns_taken_from_an_open_round_are_said_to_be():
    source = make_round("early")
    ApiWorker(source).finish("B")
    assert "before it closed" in said(make_round(taxonomy="bu", source=source), "source")


def test_a_full_round_can_be_given_more_annotators_and_reopened():
    round = change_round(finished_round(), annotators=3)
    open_round(round)
    for name in ("third", "fourth"):
        ApiWorker(round, name).finish()
    round.refresh_from_db()
    assert (round.state, round.judgements.filter(status="counted").count()) == ("closed", 18)


@pytest.mark.parametrize("change", [{"annotators": 1}, {"fixed_panel": True}, {"stop_early": 0.9}])
def test_settings_that_shape_the_answers_change_only_before_any_work(change):
    idle, worked = make_round("idle"), finished_round()
    for round in (idle, worked):
        with pytest.raises(Refusal, match="open or has been worked in"):
            change_round(round, **change)
    close_round(idle)
    change_round(idle, **change)
    assert Round.objects.filter(pk=idle.pk, **change).exists()


def test_a_refused_change_changes_nothing():
    round = make_round()
    with pytest.raises(Refusal, match="its own workers"):
        change_round(round, annotators=9, barred=[round])
    assert set(round.tasks.values_list("places", "round__annotators")) == {(2, 2)}


def test_big_work_is_left_to_jobs_that_give_the_same_result(monkeypatch):
    treat_as_large(monkeypatch, above=2)
    corpus, other = make_corpus(dialogues=6), make_round("other")
    assert isinstance(start_split(corpus, 2), Job)
    run_jobs()
    choices = {"version": Version.objects.named("breakdown"), "corpus": corpus, "batch": corpus.batches.last()}
    with pytest.raises(Refusal, match="annotators"):
        actions.start_round(name="big", annotators=0, **choices)
    job = actions.start_round(name="big", annotators=2, language="ja", barred=[other], open_now=True, **choices)
    assert not corpus.rounds.exists()
    run_jobs()
    job.refresh_from_db()
    round = Round.objects.named(job.result["round"])
    assert (round.state, round.item_count, round.batch.name, round.posting.language) == ("open", 6, "B", "ja")
    assert list(barred_rounds(round)) == [other]

    close_round(round)
    run_jobs()
    actions.start_deleting_round(round)
    run_jobs()
    start_deleting_corpus(corpus)
    run_jobs()
    assert list(Round.with_hidden.all()) == [other]
    assert not corpus.dialogues.exists()
