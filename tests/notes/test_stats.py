import csv
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score, f1_score, homogeneity_score

from notes.stats import terms
from notes.stats.describing import discovery_curve, most_typical_first, telling_words
from notes.stats.mixture import FREE, find_groups, seat_notes, split_in_two
from notes.stats.reading import read_notes
from notes.stats.suggesting import suggest
from tests.notes.written import write_notes


def features_of(notes):
    return read_notes([(it.text, it.dialogue) for it in notes], {it.dialogue: it.topic for it in notes})


def blobs(count, each=40, seed=0):
    kinds = np.repeat(np.arange(count), each)
    return np.eye(16)[kinds] + np.random.default_rng(seed).normal(0, 0.05, (len(kinds), 16)), kinds


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Doesn’t answer, can't: see HTTPS://x.example/a?b", "does not answer can not see (link)"),
        ("質問に答えていないし、同じ話を繰り返している", "質問 答えていないし 同じ 話 繰り返している"),
        ("文法がおかしい。ﾕｰｻﾞの意図が分からない", "文法 おかしい ユーザ 意図 分からない"),
    ],
)
def test_words(text, expected):
    assert terms.words(text) == expected.split()


def test_forms_of_a_japanese_verb_meet_unless_one_is_negated():
    assert terms.stem("答えていない") == terms.stem("答えません") != terms.stem("答えた") == terms.stem("答える")


@pytest.mark.parametrize("count", [3, 8, 14])
def test_the_mixture_finds_the_number_of_groups(count):
    vectors, kinds = blobs(count)
    assert adjusted_mutual_info_score(kinds, find_groups(vectors).seats) == pytest.approx(1)


@pytest.mark.parametrize(("language", "word"), [("en", "rude"), ("ja", "失礼")])
def test_notes_group_by_kind_and_not_by_topic(language, word):
    notes = write_notes(240, language)
    features = features_of(notes)
    seats = find_groups(features.vectors).seats
    assert homogeneity_score([it.kind for it in notes], seats) > 0.95
    assert adjusted_mutual_info_score([it.topic for it in notes], seats) < 0.05
    telling = telling_words(features, np.flatnonzero([it.kind == "rude" for it in notes]), count=3)
    assert word in " ".join(telling)
    assert not any(part in " ".join(telling) for it in notes for part in it.topic.split())


def test_a_seed_gives_one_grouping_and_grain_orders_them():
    vectors = np.random.default_rng(0).normal(size=(300, 8))
    assert (find_groups(vectors, seed=3).seats == find_groups(vectors, seed=3).seats).all()
    coarse, usual, fine = (find_groups(vectors, grain=grain).seats.max() for grain in (-2, 0, 2))
    assert coarse < usual < fine


def test_new_notes_join_their_kind_or_open_a_group_and_move_no_others():
    vectors, kinds = blobs(5)
    seats = np.where((kinds == 4) | (np.arange(len(kinds)) % 10 == 0), FREE, kinds)
    assert (seat_notes(vectors, seats, 1.0) == kinds).all()


def test_given_groups_are_never_merged():
    vectors, kinds = blobs(2)
    seats = np.where(kinds == 0, np.arange(len(kinds)) % 2, FREE)
    assert (seat_notes(vectors, seats, 0.5) == np.where(kinds == 0, seats, 2)).all()


def test_splitting():
    vectors, kinds = blobs(2)
    assert (split_in_two(vectors[:60]) == kinds[:60]).all()
    assert not split_in_two(np.ones((5, 3))).any()


def test_the_least_certain_suggestion_is_the_note_between_two_groups():
    vectors, kinds = blobs(3)
    vectors[5] = (vectors[0] + vectors[40]) / 2
    found = suggest(vectors, np.array([0, 40, 41, 42, 80]), np.array([7, 8, 8, 8, 9]))
    assert found.margin.argmin() == 5
    assert {found.best[5], found.second[5]} == {7, 8}
    assert (np.delete(found.best, 5) == np.delete(kinds, 5) + 7).all()


def test_a_stray_note_is_the_least_typical():
    assert most_typical_first(blobs(2)[0], np.array([50, 0, 1, 2]))[-1] == 50


def test_the_curve_counts_a_group_from_its_third_note():
    curve = discovery_curve(np.array([0, 1, 0, 0, 0, 0, 0, 0, 0, 2, 1, 1]))
    assert (curve.found_at, curve.found_lately) == ([4, 10, 12], 2)


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(["", "?", "bad", "bad reply", "変", "🙂"]) | st.text(max_size=20), min_size=1, max_size=9)
)
def test_any_notes_get_a_group(texts):
    features = read_notes([(text, n % 2) for n, text in enumerate(texts)], {0: "bad", 1: ""})
    assert np.isfinite(features.vectors).all()
    seats = find_groups(features.vectors).seats
    assert sorted(set(seats)) == list(range(seats.max() + 1))
    assert len(telling_words(features, np.arange(len(texts)))) <= 6


@pytest.fixture(scope="module")
def haluquest(real_data):
    with zipfile.ZipFile(real_data / "haluquest-notes.zip") as archive:
        rows, kinds = (
            list(csv.DictReader(io.StringIO(archive.read(it).decode()))) for it in ("notes.csv", "kinds.csv")
        )
    kind_of = {(it["dialogue"], it["annotator"]): it["kind"] for it in kinds}
    turns = {}
    for row in rows:
        turns.setdefault(row["dialogue"], {})[row["turn"]] = row["text"]
    rows = [row for row in rows if row["comment"]]
    dialogues = {key: "\n".join(texts.values()) for key, texts in turns.items()}
    features = read_notes([(row["comment"], row["dialogue"]) for row in rows], dialogues)
    return features.vectors, np.array([kind_of[row["dialogue"], row["annotator"]] for row in rows])


def test_real_notes_group_by_their_kinds(haluquest):
    vectors, kinds = haluquest
    seats = find_groups(vectors).seats
    assert 4 <= seats.max() + 1 <= 25
    assert adjusted_mutual_info_score(kinds, seats) >= 0.23


def test_sixty_placed_notes_teach_the_rest(haluquest):
    vectors, kinds = haluquest
    scores = []
    for seed in range(10):
        placed, rest = np.split(np.random.default_rng(seed).permutation(len(kinds)), [60])
        scores.append(f1_score(kinds[rest], suggest(vectors, placed, kinds[placed]).best[rest], average="macro"))
    assert np.mean(scores) >= 0.57
