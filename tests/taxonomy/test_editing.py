from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from taxonomy import categories, flows
from taxonomy.checks import faults, holes
from taxonomy.drawing import flow_svg
from taxonomy.files import read_file
from taxonomy.installing import BUILT_IN
from taxonomy.keys import give_new_keys
from taxonomy.scheme import Category, Target
from tests.taxonomy.support import endings

SCHEMES = {path.stem: read_file(path.read_bytes(), path.name)[1] for path in BUILT_IN.glob("*.yaml")}


def scheme_of(name):
    return deepcopy(SCHEMES[name])


def problems(scheme):
    return [it.message for it in [*faults(scheme), *holes(scheme, False)] if "is empty" not in it.message]


@given(st.sampled_from(["bu-2", "td-2"]), st.booleans(), st.data())
def test_any_run_of_edits_keeps_the_flow_valid(name, is_generated, data):
    scheme = scheme_of(name)
    if is_generated:
        flows.remove_flow(scheme), flows.start_flow(scheme)
    for edit in data.draw(st.lists(st.sampled_from(["merge", "remove", "split", "add", "earlier", "renumber"]))):
        give_new_keys(scheme)
        before = deepcopy(scheme)
        codes = data.draw(st.lists(st.sampled_from(scheme.codes), min_size=1, max_size=6, unique=True))
        leaves_two = len(scheme.codes) - len(codes) >= 2
        if edit == "merge" and len(codes) > 1 and leaves_two:
            categories.merge(scheme, codes)
        elif edit == "remove" and leaves_two:
            categories.remove(scheme, codes)
        elif edit == "split":
            categories.split(scheme, codes[0], [{"en": "One"}, {"en": "Two"}])
        elif edit == "add":
            categories.add_category(
                scheme, new := Category(code="", name={"en": "New"}, group=scheme.category(codes[0]).group)
            )
            flows.ask_about(scheme, new.code)
        elif edit == "earlier" and (movable := list(flows.movable_questions(scheme))):
            flows.ask_earlier(scheme, movable[data.draw(st.integers(0, len(movable) - 1))])
        elif edit == "renumber":
            categories.renumber(scheme)
        flows.follow_categories(before, scheme)
        assert problems(scheme) == []
        assert set(endings(scheme)) == set(scheme.codes)


def test_removing_a_whole_level_removes_its_question():
    scheme = scheme_of("td-2")
    categories.remove(scheme, ["U1", "U2", "U3", "U4"])
    assert scheme.flow.start == "response" and len(scheme.questions) == 13


def test_a_question_goes_when_a_merge_leaves_it_nothing_to_decide():
    scheme = scheme_of("bu-2")
    categories.merge(scheme, ["12", "13"])
    assert scheme.question("social").choices[1].category == "12" and len(scheme.questions) == 11


def test_a_merger_gains_examples_and_loses_counter_examples_that_now_fit():
    scheme = scheme_of("bu-2")
    merged = categories.merge(scheme, ["10", "9"])
    assert (merged.code, merged.name["en"]) == ("9", "Lack of information / Unclear relation")
    assert (len(merged.examples), merged.counter_examples) == (2, [])


def test_a_merger_keeps_only_the_rules_that_held_for_every_part():
    scheme = scheme_of("integrated-1")
    assert scheme.clashes(categories.merge(scheme, ["11", "12"])) == ["10"]
    assert scheme.clashes(categories.merge(scheme, ["11", "13"])) == []
    assert categories.merge(scheme, ["1", "2"]).stands_alone
    assert not categories.merge(scheme, ["4", "5"]).stands_alone


def test_a_flow_is_built_from_the_order_with_main_categories_first():
    scheme = scheme_of("td-2")
    flows.remove_flow(scheme)
    categories.move_before(scheme, ["U4", "U3"], "U1")
    flows.start_flow(scheme)
    assert problems(scheme) == []
    assert endings(scheme)[:5] == ["U3", "U1", "U2", "U4", "R1"]
    assert scheme.questions[0].text == {"en": "Does “Utterance” apply?", "ja": "「発話」に当てはまりますか？"}


def test_asking_earlier_gives_a_category_priority():
    scheme = scheme_of("bu-2")
    flows.ask_earlier(scheme, "grammar")
    flows.ask_earlier(scheme, "sense")
    assert endings(scheme) == ["2", "1", *map(str, range(3, 11)), "12", "11", "13"]
    with pytest.raises(Refusal):
        flows.ask_earlier(scheme, "grammar")


@pytest.mark.parametrize(
    ("answer", "target", "message", "drawn"),
    [
        (1, Target(question="grammar"), "Loop: “No” in question 4 leads back to question 2.", "Go to question 2"),
        (0, Target(), "Dead end: “Yes” in question 4 leads nowhere.", "Leads nowhere"),
        (0, Target(category="1"), "Unreachable: no path leads to 4 Ignore user question.", "1 Not understandable"),
        (1, Target(category="13"), "Unreachable: no path leads to question 5.", "5 Topic-change error"),
    ],
)
def test_a_broken_flow_is_named_with_its_place_and_still_drawn(answer, target, message, drawn):
    scheme = scheme_of("bu-2")
    scheme.question("question").choices[answer].lead_to(target)
    assert message in problems(scheme)
    assert drawn in flow_svg(scheme)


def test_two_ways_to_one_question_are_no_loop():
    scheme = scheme_of("bu-2")
    categories.remove(scheme, ["1"])
    flows.add_question(scheme, before="grammar").choices[0].lead_to(Target(question="social"))
    scheme.question(scheme.flow.start).text = {"en": "Is it about manners?"}
    assert problems(scheme) == []


def test_dropping_a_language_keeps_a_text_that_has_no_other():
    scheme = scheme_of("bu-2")
    del scheme.categories[0].name["ja"]
    categories.set_languages(scheme, ["ja"])
    assert [it.name for it in scheme.categories[:2]] == [{"ja": "Not understandable"}, {"ja": "文法の誤り"}]
    assert problems(scheme) == []
