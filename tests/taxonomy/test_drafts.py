import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from core.errors import Refusal
from corpus.models import Turn
from taxonomy import actions, categories, flows
from taxonomy.actions import make_example
from taxonomy.changes import changes_between, compare
from taxonomy.lineage import Lineage
from taxonomy.manual import manual_html
from taxonomy.models import Taxonomy, Version, digest_of
from taxonomy.queries import example_turns
from taxonomy.scheme import Category
from tests.annotation.test_agents import make_agent_corpus
from tests.support.study import make_corpus
from tests.taxonomy.support import draft_of, named, saved

pytestmark = pytest.mark.django_db


def test_publishing_takes_a_note_and_the_next_number_and_then_nothing_changes():
    draft = draft_of("bu@1")
    with pytest.raises(Refusal, match="takes a note"):
        actions.publish_version(draft, " ")
    version = actions.publish_version(draft, "Again")
    assert (str(version), named("bu"), version.is_builtin) == ("bu@3", version, False)
    with pytest.raises(actions.Conflict, match="never changes"), actions.changing(draft):
        pass
    with pytest.raises(actions.Conflict):
        actions.discard_draft(draft)


@pytest.mark.parametrize(
    "edit",
    [
        lambda scheme: categories.remove(scheme, ["PB"]),
        lambda scheme: categories.step(scheme, "B", -1),
        lambda scheme: categories.recode(scheme, {"B": "X"}),
        lambda scheme: setattr(scheme, "multiple", True),
    ],
)
def test_breakdown_may_be_reworded_but_keeps_its_labels(edit):
    draft = draft_of("breakdown")
    with actions.changing(draft) as scheme:
        scheme.categories[0].definition["en"] = "Easy."
    draft = actions.start_draft(actions.publish_version(draft, "Shorter"))
    with actions.changing(draft) as scheme:
        edit(scheme)
    with pytest.raises(Refusal, match="keeps NB, PB and B"):
        actions.publish_version(draft, "No")


@pytest.mark.parametrize("code", ["a+b", "a b", "a:b", "=1", "-1", "nb", "x" * 21, "A\n", "１"])
def test_a_code_must_be_safe_and_unique_in_any_case(code):
    draft = draft_of("breakdown")
    with pytest.raises(Refusal, match="code"), actions.changing(draft) as scheme:
        categories.add_category(scheme, Category(code=code, name={"en": "New"}))
    assert saved(draft).codes == ["NB", "PB", "B"]


def test_each_category_records_where_it_came_from():
    draft = draft_of("bu@1")
    with actions.changing(draft) as scheme:
        categories.merge(scheme, ["4", "8"])
        categories.split(scheme, "6", [{"en": "Self"}, {"en": "User"}])
        categories.borrow(scheme, named("td@1"), ["C4"])
        categories.add_category(scheme, Category(code="", name={"en": "Others"}))
        categories.recode(scheme, {"2": "U"})
    origins = Lineage().origins(draft)
    assert [origins[code] for code in ("1", "U", "4", "18", "19", "20")] == [
        ("kept", "bu@1"),
        ("kept", "2 Not understandable in bu@1"),
        ("merged", "4 Ignore user question in bu@1 and 8 Inappropriate answer in bu@1"),
        ("split", "6 Contradiction in bu@1"),
        ("borrowed", "C4 Unclear relation in td@1"),
        ("new", ""),
    ]


def test_any_two_versions_compare_by_lineage_and_not_by_code():
    draft = draft_of("bu@2")
    assert changes_between(named("bu@2"), draft) == []
    with actions.changing(draft) as scheme:
        categories.merge(scheme, ["9", "10"])
        categories.remove(scheme, ["1"])
        categories.renumber(scheme)
        scheme.categories[0].name["en"] = "Grammar"
        scheme.question("topic").text["ja"] = "話題は？"
        flows.ask_earlier(scheme, "wording")
    third = actions.publish_version(draft, "Fewer")
    found = compare(named("bu@2"), third)
    assert {"Removed 1 Not understandable", "Renamed 2 Grammatical error to Grammar"} < set(found.categories)
    assert "The flow now starts with “Does it use a word or phrase that doesn't fit?”" in found.flow
    assert ("question 4", "ja", "話題は？") in [(it.place, it.language, it.after) for it in found.wording]
    assert "Renamed 10 Grammatical error to Grammar" in changes_between(named("bu@1"), third)
    assert any(line.startswith("Split 8 ") for line in changes_between(third, named("bu@2")))
    assert "Renamed 1 Grammar to Grammatical error" in changes_between(third, draft_of("bu@1"))
    assert any("R1 Excess/lack of information" in line for line in changes_between(named("td@1"), named("bu@2")))


def test_the_parts_of_an_earlier_split_stay_apart_in_a_comparison():
    draft = draft_of("bu@1")
    with actions.changing(draft) as scheme:
        categories.split(scheme, "6", [{"en": "Self"}, {"en": "User"}])
    actions.publish_version(draft, "Split")
    assert changes_between(draft_of("bu"), draft_of("bu")) == []


def test_merges_from_a_report_gather_in_one_draft_and_follow_earlier_ones():
    version = named("td@2")
    draft = actions.merge_into_next_draft(version, ["R3", "R4"])
    for codes in (["R4", "R2"], ["R2", "R3"]):
        assert actions.merge_into_next_draft(version, codes) == draft
    assert actions.merge_groups_into_next_draft(version, ["R", "C"]) == draft
    scheme = saved(draft)
    assert [source.code for source in scheme.category("R2").came_from] == ["R2", "R3", "R4"]
    assert (scheme.category("C1").group, scheme.group("R").name["en"]) == ("R", "Response / Context")
    actions.merge_into_next_draft(version, ["R5", "C5"])
    assert actions.publish_version(draft, "Merged").number == 3


def test_a_refused_merge_leaves_no_draft():
    for version, codes in [("bu", ["1", "99"]), ("bu", ["1", "1"]), ("breakdown", ["PB", "B"])]:
        with pytest.raises(Refusal):
            actions.merge_into_next_draft(named(version), codes)
    assert not Version.objects.drafts()


def test_discarding_the_only_draft_frees_the_name():
    actions.discard_draft(actions.start_taxonomy("mine"))
    assert not Taxonomy.objects.filter(name="mine").exists()
    with pytest.raises(Refusal, match="already"):
        actions.start_taxonomy("bu")
    with pytest.raises(Refusal, match="only in case"):
        actions.start_taxonomy("Breakdown")


def test_a_turn_becomes_an_example_once_and_is_found_again_by_its_words(django_assert_num_queries):
    make_corpus("first"), make_corpus("again")
    turn = Turn.objects.get(dialogue__corpus__name="first", text="Line 4 of chat 1")
    version = named("integrated")
    before = digest_of(version.scheme)
    for _ in range(2):
        scheme = saved(make_example(version, turn, "5+10"))
    assert [len(scheme.category(code).examples) for code in ("5", "10", "11")] == [2, 2, 1]
    assert [it.speaker for it in scheme.category("5").examples[-1].turns] == ["user", "system"] * 2
    assert digest_of(named("integrated").scheme) == before
    Turn.objects.filter(text="Line 2 of chat 0").update(text=turn.text)  # the same words, after others
    turns = list(Turn.objects.all())
    with django_assert_num_queries(1):
        found = example_turns(scheme, turns)
    assert [(it.index, it.dialogue.source_id) for it in found] == [(4, "d001")] * 2


def test_an_example_follows_its_category_into_the_latest_version_and_asks_about_a_split(researcher):
    make_corpus()
    old, turn = named("bu@2"), Turn.objects.get(text="Line 4 of chat 1")
    with actions.changing(draft := draft_of("bu@2")) as scheme:
        first, second = categories.split(scheme, "6", [{"en": "Self"}, {"en": "User"}])
    latest = actions.publish_version(draft, "Split")
    url, form = f"{old.get_absolute_url()}make-example/", {"turn": turn.pk, "label": "6", "back": "/admin/"}
    asked = researcher.post(url, form).text
    assert "has been split" in asked and f"{second.code} User" in asked and not Version.objects.drafts()

    key = re.search(rf'value="([^"]+)">{second.code} User', asked)[1]
    with actions.changing(actions.next_draft(old)) as scheme:
        categories.recode(scheme, {first.code: second.code, second.code: first.code})
    first, second = second, first

    def holds(code):
        category = Version.objects.drafts().get(parent=latest).scheme.category(code)
        kinds = category.examples, category.counter_examples
        return [any(it.turns[-1].text == {"en": turn.text} for it in examples) for examples in kinds]

    assert researcher.post(url, form | {"part": key}).url == "/admin/"
    assert (holds(first.code), holds(second.code)) == ([False, False], [True, False])
    researcher.post(url, form | {"part": second.code, "counter": "yes"})
    assert holds(second.code) == [False, True]


@pytest.mark.django_db(transaction=True)
def test_racing_editors_and_publishers_lose_nothing():
    def race(work, items):
        def run(item):
            try:
                return work(item)
            finally:
                connection.close()

        with ThreadPoolExecutor(len(items)) as pool:
            return list(pool.map(run, items))

    version = named("bu@2")
    pairs = [[str(n), str(n + 1)] for n in range(1, 13, 2)]
    [draft] = set(race(lambda codes: actions.merge_into_next_draft(version, codes), pairs))
    assert len(saved(draft).codes) == 13 - len(pairs)
    published = race(lambda it: actions.publish_version(it, "Race"), [draft_of("bu@1") for _ in range(4)])
    assert sorted(it.number for it in published) == [3, 4, 5, 6]


def test_an_example_from_an_agents_log_is_shown_as_its_workers_saw_it(db):
    turns = make_agent_corpus().dialogues.get().turns
    for index in (2, 6):
        draft = actions.make_example(Version.objects.named("bu"), turns.get(index=index), "1")
    manual = manual_html(Version.objects.get(pk=draft.pk))
    assert "<strong>HAT1</strong>" in manual and "find_flight" in manual and "**found**" not in manual
