import pytest

from core.errors import Refusal
from corpus.actions import delete_batches, delete_corpus, split_corpus
from corpus.models import Corpus, Dialogue, Turn
from corpus.queries import batch_named, corpus_summary
from tests.support.study import make_corpus, make_round

pytestmark = pytest.mark.django_db
UNEVEN = ("a", "a", "b")


def members(batches):
    return [sorted(batch.dialogues.values_list("source_id", flat=True)) for batch in batches]


def test_each_batch_gets_the_same_number_from_each_system():
    corpus = make_corpus(dialogues=33, subsets=UNEVEN)
    batches = split_corpus(corpus, 5)
    assert [batch.name for batch in batches] == list("ABCDE")
    assert [batch.systems for batch in corpus_summary(corpus).batches] == [{"a": 2, "b": 2}] * 5
    assert len({name for batch in members(batches) for name in batch}) == 20


def test_using_all_dialogues_keeps_the_proportions_and_leaves_none_over():
    corpus = make_corpus(dialogues=33, subsets=UNEVEN)
    split_corpus(corpus, 5, use_all=True)
    shares = [batch.systems for batch in corpus_summary(corpus).batches]
    assert all(share["a"] in (4, 5) and share["b"] in (2, 3) for share in shares)
    assert sorted(sum(share.values()) for share in shares) == [6, 6, 7, 7, 7]


def test_the_seed_alone_decides_the_batches():
    backwards = Corpus.objects.create(name="backwards")
    Dialogue.objects.bulk_create(
        Dialogue(corpus=backwards, source_id=f"d{n:03}", subset="alpha") for n in reversed(range(20))
    )
    first = members(split_corpus(make_corpus("one", 20), 2, seed=7))
    assert members(split_corpus(backwards, 2, seed=7)) == first
    assert members(split_corpus(make_corpus("two", 20), 2, seed=8)) != first


def test_a_later_split_takes_only_what_is_left():
    corpus = make_corpus(dialogues=30)
    early, late = split_corpus(corpus, 26, per_system=1), split_corpus(corpus, 2)
    assert [batch.name for batch in late] == ["AA", "AB"]
    assert len({name for batch in members(early + late) for name in batch}) == 30
    with pytest.raises(Refusal, match="isn't in a batch"):
        split_corpus(corpus, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": 0}, "from 1 to"),
        ({"count": 3}, "'b' has 2"),
        ({"count": 2, "per_system": 2}, "need 4 dialogues"),
        ({"count": 7, "use_all": True}, "too few"),
        ({"count": 2, "seed": 2**40}, "seed"),
        ({"count": 2, "per_system": 0}, "at least one"),
        ({"count": 2, "per_system": 1, "use_all": True}, "not both"),
    ],
)
def test_a_split_that_cannot_work_names_the_cause(options, cause):
    corpus = make_corpus(dialogues=6, subsets=UNEVEN)
    with pytest.raises(Refusal, match=cause):
        split_corpus(corpus, **options)
    assert not corpus.batches.exists()


def test_a_batch_that_a_round_takes_stays():
    corpus = make_corpus(dialogues=4)
    first, _ = split_corpus(corpus, 2)
    make_round("pilot", corpus=corpus, batch=first)
    with pytest.raises(Refusal, match="pilot"):
        delete_batches(corpus)
    delete_batches(corpus, batch_named(corpus, "b"))
    assert list(corpus.batches.all()) == [first]
    assert corpus.dialogues.count() == 4


def test_only_a_corpus_without_rounds_can_be_deleted():
    kept, spare = make_round("pilot").corpus, make_corpus("spare", 4)
    split_corpus(spare, 2)
    with pytest.raises(Refusal, match="round pilot"):
        delete_corpus(kept)
    delete_corpus(spare)
    assert list(Corpus.with_hidden.all()) == [kept]
    assert Turn.objects.count() == 15
