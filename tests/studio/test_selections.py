"""Choosing a round's dialogues, and spending its votes."""

import pytest
from django.core.management import CommandError
from playwright.sync_api import expect

from annotation.actions.rounds import open_round
from annotation.models import Round
from core.errors import Refusal
from corpus.actions import split_corpus
from corpus.models import Turn
from model_annotators.models import ModelAnnotator, ModelLabel
from studio.actions import change_round
from studio.queries import next_choices
from tests.studio.helpers import finished_round, treat_as_large
from tests.support.commands import hatan, hatan_json
from tests.support.study import PASSWORD, ApiWorker, make_corpus, make_round, run_jobs, sign_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def corpus(db):
    corpus = make_corpus(dialogues=20, subsets=("a", "b"))
    for number, dialogue in enumerate(corpus.dialogues.order_by("source_id")):
        dialogue.extra = {"reward": int(number >= 5)}
        dialogue.save()
    return corpus


def create(name, *flags):
    made = hatan_json(
        "round", "create", name, "--corpus", "chats", "--taxonomy", "breakdown", "--annotators", 3, *flags
    )
    return made, taken(name)


def taken(name):
    return set(Round.objects.named(name).tasks.values_list("dialogue__source_id", flat=True))


def places(round):
    return list(round.tasks.order_by("pk").values_list("places", flat=True))


def test_a_sample_is_seeded_recorded_and_random(corpus):
    made, first = create("first", "--sample", 6)
    assert (made["dialogues"], made["selection"], made["is_random"]) == (6, {"sample": 6, "out_of": 20}, True)
    assert create("same", "--sample", 6)[1] == first != create("other", "--sample", 6, "--seed", 1)[1]
    assert hatan_json("round", "next", "first", "--name", "next")["selection"]["seed"] == 1
    assert create("all", "--sample", 99)[0]["selection"] == {"sample": 20, "out_of": 20}
    assert "A random sample of 6 of 20 dialogues (seed 0)" in hatan("round", "show", "first")


def test_a_sample_keeps_the_answers_to_one_prompt_together(corpus):
    for number, dialogue in enumerate(corpus.dialogues.order_by("source_id")):
        dialogue.source_id = f"p{number // 2}@{dialogue.subset}"
        dialogue.save()
    assert len({name.partition("@")[0] for name in create("pairs", "--sample", 8)[1]}) == 4


def test_a_filter_or_a_list_is_no_random_sample_and_nor_is_a_round_taken_from_one(corpus, tmp_path):
    made, failed = create("failed", "--where", "reward=0", "--sample", 4, "--open")
    assert not made["is_random"] and len(failed) == 4 and failed < {f"d00{n}" for n in range(5)}
    ApiWorker(Round.objects.named("failed")).finish("B")
    assert not make_round("errors", taxonomy="bu", source=Round.objects.named("failed")).is_random
    assert create("one-system", "--where", "subset=a")[0]["is_random"]
    (ids := tmp_path / "ids.txt").write_bytes(b"\xef\xbb\xbfd003\r\n\r\n d011 \r\nd003")
    made, listed = create("listed", "--ids", ids)
    assert (made["is_random"], listed) == (False, {"d003", "d011"})
    ids.write_text("d003\nd3\n")
    for flags, cause in [
        (["--ids", ids], "no dialogue 'd3'"),
        (["--where", "reward=7"], "No dialogue in chats has reward=7"),
        (["--where", "score=1"], "No dialogue has the field 'score'"),
        (["--sample", 0], "at least one"),
        (["--most-suspect", 2], "according to which"),
        (["--most-suspect", 2, "--according-to", "gpt"], "Run a detector or a model on it first"),
    ]:
        with pytest.raises(CommandError, match=cause):
            create("refused", *flags)


def test_the_most_suspect_dialogues_are_those_where_a_model_found_most_faults(corpus, api, monkeypatch):
    model = ModelAnnotator.objects.create(round=make_round(corpus=corpus), name="judge", state="done")
    said = {"d004": "B", "d009": "PB"}
    ModelLabel.objects.bulk_create(
        ModelLabel(annotator=model, turn=turn, label=said.get(turn.dialogue.source_id, "NB"))
        for turn in Turn.objects.filter(index__in=[2, 4])
    )
    treat_as_large(monkeypatch, above=2)
    body = {"name": "worst", "corpus": "chats", "taxonomy": "breakdown", "annotators": 1}
    assert api.post("/api/v1/rounds/", body | {"most_suspect": 2, "according_to": "judge"}).status_code == 202
    run_jobs()
    assert taken("worst") == set(said) and api.get("/api/v1/rounds/worst/").json()["is_random"] is False


def test_an_overlap_gives_a_full_panel_to_an_even_share_and_still_yields_kappa(corpus):
    assert create("round", "--overlap", 0.2)[0]["places"] == 4 * 3 + 16
    round = Round.objects.named("round")
    assert places(round) == [3, 1, 1, 1, 1] * 4
    assert places(change_round(round, overlap=0.5)) == [3, 1] * 10
    open_round(round)
    assert places(change_round(round, annotators=4)) == [4, 1] * 10
    with pytest.raises(Refusal, match="can't change"):
        change_round(round, overlap=0.9)
    for name in "abcd":
        ApiWorker(round, name).finish(lambda turn: "B" if turn["index"] == 2 else "NB")
    report = hatan_json("report", "round")
    assert (Round.objects.named("round").state, round.judgements.count(), report["fleiss_kappa"]) == ("closed", 100, 1)
    with pytest.raises(CommandError, match="no fixed panel"):
        create("refused", "--overlap", 0.2, "--fixed-panel")


def test_a_deleted_round_leaves_no_caution(corpus):
    batch = split_corpus(corpus, 2)[0]
    make_round("unseen", corpus=corpus, batch=batch, open_now=False)
    make_round("real", corpus=corpus, batch=batch)
    assert "used before, in unseen" in hatan("round", "show", "real")
    hatan("round", "delete", "unseen")
    assert hatan_json("round", "show", "real")["cautions"] == []


def test_the_next_error_round_needs_a_breakdown_round_on_the_next_batch(corpus, researcher):
    first, second = split_corpus(corpus, 2)
    source = finished_round("found", corpus=corpus, batch=first)
    errors = make_round("errors", taxonomy="bu", source=source)
    page = researcher.get(f"/admin/rounds/{errors.pk}/next/").text
    assert f"/admin/rounds/{source.pk}/next/" in page and "and the next batch" not in page
    later = finished_round("found-2", corpus=corpus, batch=second)
    assert (next_choices(errors)["source"], next_choices(errors)["batch"]) == (later, second)
    assert "and the next batch" in researcher.get(f"/admin/rounds/{errors.pk}/next/").text


def test_the_aim_sets_the_design(live, corpus, page, django_user_model):
    django_user_model.objects.create_superuser("admin", "", PASSWORD)
    sign_in(page, live)
    page.goto(f"{live}/admin/rounds/new/?corpus={corpus.pk}&where=reward=1")
    page.get_by_label("Measure systems").check()
    page.get_by_label("Random sample").fill("10")
    expect(page.locator("#forecast")).to_contain_text("20 turns in 10 dialogues, which makes about 28 judgements")
    expect(page.locator("#forecast")).to_contain_text("not a random sample")
    page.get_by_role("button", name="Create and open").click()
    expect(page.get_by_text("A random sample of 10 of 15 dialogues (seed 0) where reward=1")).to_be_visible()
    assert (Round.objects.get().annotators, Round.objects.get().overlap) == (3, 0.2)
