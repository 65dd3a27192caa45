"""What is said about a version's past, and about its text, is true."""

import pytest

from core.errors import Refusal
from taxonomy import actions, categories, flows
from taxonomy.changes import changes_between, compare
from taxonomy.checks import gaps
from taxonomy.files import dump_version
from taxonomy.lineage import Lineage
from taxonomy.manual import manual_markdown
from taxonomy.models import Version, digest_of
from taxonomy.scheme import Category, Example, ExampleTurn, Source
from tests.support.commands import hatan
from tests.taxonomy.support import OpenForm, draft_of, named, saved

pytestmark = pytest.mark.django_db
PARTS = [{"en": "Self", "ja": "自己"}, {"en": "User", "ja": "ユーザ"}]


def edited(draft, *edits):
    """Each edit is saved by itself, as in the editor."""
    draft = draft_of(draft) if isinstance(draft, str) else draft
    for edit in edits:
        with actions.changing(draft) as scheme:
            edit(scheme)
    return draft


def borrowing(reference, code):
    return lambda scheme: categories.borrow(scheme, named(reference), [code])


def call(function, *arguments):
    return lambda scheme: function(scheme, *arguments)


def renaming(code, name):
    return lambda scheme: scheme.category(code).name.update(en=name)


def recode_group(scheme, old, new):
    categories.recode_group(scheme, old, new)
    scheme.group(old).code = new


def add_example(scheme):
    scheme.category("18").examples.append(Example(turns=[ExampleTurn(speaker="system", text={"en": "Hm"})]))


@pytest.mark.parametrize(
    ("parent", "edits", "told"),
    [
        ("bu@1", [borrowing("bu@2", "3")], ["Borrowed 18 Word usage error from bu@2"]),
        ("bu@2", [borrowing("bu@1", "11")], ["Borrowed 14 Expression error from bu@1"]),
        (
            "bu@1",
            [borrowing("td@1", "C4"), call(categories.merge, ["5", "18"]), renaming("5", "Unclear")],
            ["Merged 5 Unclear intention and C4 Unclear relation (borrowed from td@1) into 5 Unclear"],
        ),
        (
            "bu@1",
            [call(categories.remove, ["9"]), borrowing("integrated", "15")],
            ["Borrowed 18 Repetition from integrated@1", "Removed 9 Repetition"],
        ),
        (
            "bu@1",
            [
                call(categories.remove, ["9"]),
                call(categories.add_category, Category(code="", name={"en": "Repetition"})),
            ],
            ["Added 18 Repetition", "Removed 9 Repetition"],
        ),
        (
            "td@1",
            [call(categories.merge_groups, ["R", "C"])],
            ["Merged the main categories R Response and C Context into R Response / Context"],
        ),
        (
            "td@1",
            [call(recode_group, "E", "W")],
            ["Changed the code of the main category E Environment to W"],
        ),
        (
            "bu@1",
            [
                call(categories.split, "6", PARTS),
                add_example,
                lambda it: setattr(it.category("18"), "needs_note", True),
            ],
            ["Split 6 Contradiction into 6 Self and 18 User", "18 User now needs a note", "Added 1 example to 18 User"],
        ),
    ],
)
def test_changes_tell_what_was_done(parent, edits, told):
    draft = edited(parent, *edits)
    assert changes_between(named(parent), draft) == told
    if not list(gaps(draft.scheme)):
        assert changes_between(named(parent), actions.publish_version(draft, "Done")) == told


def test_a_new_question_is_not_taken_for_a_removed_one():
    version = actions.publish_version(edited("bu@1", flows.start_flow), "A flow")
    first = version.scheme.flow.start
    draft = edited("bu", call(flows.remove_question, first), call(flows.ask_about, "1"))
    assert [line.split()[0] for line in compare(version, draft).flow if "General" in line] == ["Added", "Removed"]
    edited(draft, flows.remove_flow, flows.start_flow)
    assert changes_between(version, draft) == ["Replaced the decision flow with one of 16 questions"]


def test_a_merge_from_a_report_follows_the_record_and_not_a_loan_or_a_code():
    edited("td@2", call(recode_group, "C", "X"))
    scheme = actions.merge_groups_into_next_draft(named("td@2"), ["R", "C"]).scheme
    assert [it.code for it in scheme.groups] == ["U", "R", "E"]
    assert [it.message for it in gaps(scheme)] == [
        "R5 Others and C5 Others have the same name. Rename one, or merge them."
    ]
    edited("bu@2", borrowing("bu@1", "11"))
    assert "14" in actions.merge_into_next_draft(named("bu@2"), ["2", "3"]).scheme.codes


def test_pairing_by_name_is_the_last_resort_and_says_so():
    copy = actions.import_file(dump_version(named("bu@1")).replace(b"code: '9'", b"code: rep"), "bu.yaml")
    recoded, caution = changes_between(named("bu@1"), copy)
    assert recoded == "Changed codes: 9 → rep" and caution.startswith("Paired by name alone")


def test_a_copy_of_a_version_with_a_split_is_the_same_as_it():
    version = actions.publish_version(edited("bu@1", call(categories.split, "6", PARTS)), "Split")
    assert changes_between(version, actions.import_file(dump_version(version), "bu.yaml", "copy")) == []


@pytest.fixture
def files():
    """mini@1 and mini@2 as another site exported them. Code 1 means something else in each."""
    first = actions.publish_version(
        edited(actions.start_taxonomy("mini", named("bu@1")), renaming("9", "Echo")), "First"
    )
    second = edited("mini", call(categories.remove, ["1"]), borrowing("td@1", "C4"), categories.renumber)
    second = actions.publish_version(second, "Second")
    exported = dump_version(first), dump_version(second)
    second.delete(), first.delete()
    return exported


def as_of_old(file):
    """Release 0.1.0 wrote no fingerprints."""
    return b"".join(it for it in file.splitlines(True) if not it.startswith((b"fingerprints:", b"  mini@1: ")))


@pytest.mark.parametrize("written", [bytes, as_of_old])
@pytest.mark.parametrize("has_namesake", [False, True])
def test_an_imported_version_cites_nothing_that_is_not_here(files, written, has_namesake):
    if has_namesake:
        actions.import_file(dump_version(named("bu@2")), "bu.yaml", "mini", publish=True)
    warnings = []
    version = actions.import_file(written(files[1]), "mini.yaml", publish=True, warn=warnings.append)
    assert version.parent is None and "cites mini@1" in warnings[0]
    assert [it.came_from for it in version.scheme.categories if it.came_from] == [[Source(version="td@1", code="C4")]]


def test_sources_are_found_by_content_under_any_name(files):
    first, second = (actions.import_file(file, "mini.yaml", "theirs", publish=True) for file in files)
    assert second.parent == first
    assert Lineage().origins(second)["1"] == ("kept", "2 Not understandable in theirs@1")


def test_an_old_export_keeps_its_sources_on_its_own_site(files):
    first, _ = (actions.import_file(file, "mini.yaml", publish=True) for file in files)
    assert actions.import_file(as_of_old(files[1]), "mini.yaml").parent == first


def test_a_version_that_an_earlier_release_imported_does_not_cite_itself():
    draft = actions.start_taxonomy("mini", named("breakdown"))
    for category in draft.content["categories"]:
        category["came_from"] = [{"version": "mini@1", "code": "B"}]
    Version.objects.filter(pk=draft.pk).update(content=draft.content, parent=None, number=1)
    assert "mini@1]" not in hatan("taxonomy", "show", "mini@1")


def test_two_categories_with_one_name_are_not_published_but_their_file_opens():
    draft = edited("bu@1", renaming("3", " ＲＥＰＥＴＩＴＩＯＮ"))
    with pytest.raises(Refusal, match="and 9 Repetition have the same name"):
        actions.publish_version(draft, "Twins")
    released = dump_version(draft).replace(b"version: draft", b"version: '3'")
    assert actions.import_file(released, "bu.yaml").plain_content == draft.plain_content
    japanese = edited("bu@1", lambda it: it.category("2").name.update(ja=it.category("1").name["ja"]))
    assert len(list(gaps(japanese.scheme))) == 1
    assert not list(gaps(named("td@2").scheme))  # an Others under each main category


def asked(draft):
    return [question.text["en"] for question in flows.walk(saved(draft)).questions]


def test_generated_text_follows_its_category_until_it_is_reworded(researcher):
    actions.publish_version(edited("bu@1", flows.start_flow), "A flow")
    draft = draft_of("bu")
    OpenForm(researcher, draft, "category/?category=_1").save(name_en="Poor", name_ja="低品質", definition_en="Bad.")
    question = saved(draft).questions[0]
    assert question.text == {"en": "Does “Poor” apply?", "ja": "「低品質」に当てはまりますか？"}
    assert question.hint == saved(draft).category("1").definition
    OpenForm(researcher, draft, "flow/").save(text_en="Is it poor?", hint_ja="自分の言葉")
    OpenForm(researcher, draft, "category/?category=_1").save(
        name_ja="粗悪", definition_en="Worse.", definition_ja="悪"
    )
    question = saved(draft).questions[0]
    assert question.text == {"en": "Is it poor?", "ja": "「粗悪」に当てはまりますか？"}
    assert question.hint == {"en": "Worse.", "ja": "自分の言葉"}


def test_generated_text_follows_merges_and_splits():
    draft = edited("bu@1", flows.start_flow, call(categories.merge, ["1", "3"]), renaming("1", "Poor"))
    assert asked(draft)[:3] == [
        "Does “Poor” apply?",
        "Does “Not understandable” apply?",
        "Does “Ignore user question” apply?",
    ]
    edited(draft, call(categories.split, "1", PARTS), renaming("18", "Other"))
    assert asked(draft)[:2] == ["Does “Self / Other” apply?", "Which of these fits best?"]
    assert [it.text["en"] for it in flows.walk(draft.scheme).questions[1].choices] == ["Self", "Other"]
    edited(draft, call(categories.remove, ["1"]))
    assert asked(draft)[:2] == ["Does “Other” apply?", "Does “Not understandable” apply?"]


def test_generated_text_follows_main_categories_and_languages():
    draft = edited("td@1", call(categories.set_languages, ["en"]), flows.start_flow)
    edited(draft, lambda it: it.group("U").name.update(en="Form"), call(categories.set_languages, ["en", "ja"]))
    first = draft.scheme.questions[0]
    assert first.text == {"en": "Does “Form” apply?", "ja": "「Form」に当てはまりますか？"}
    assert first.choices[0].text == {"en": "Yes", "ja": "はい"}
    edited(draft, call(categories.merge_groups, ["U", "R"]), renaming("U1", "Syntax"))
    assert asked(draft)[0] == "Does “Syntax / Semantic error / Un-interpretable” apply?"
    assert len(set(asked(draft))) == len(asked(draft)) and "Does “Context” apply?" in asked(draft)
    assert not [text for text in asked(draft) if "Form" in text or "Response" in text]


def test_a_hand_written_flow_keeps_its_words():
    assert asked(edited("bu@2", renaming("1", "Noise"))) == asked(named("bu@2"))


def test_borrowing_marks_only_that_category_as_model_translated(researcher):
    draft = actions.start_taxonomy("mine", language="ja")
    edited(draft, call(categories.add_category, Category(code="", name={"ja": "自作"})), borrowing("bu@2", "8"))
    assert draft.scheme.model_translated == []
    own, lent = manual_markdown(draft, "ja").split("### 2")
    assert "モデルによる翻訳" in lent and "モデルによる翻訳" not in own
    page = f"category/?category={draft.scheme.category('2').key}"
    OpenForm(researcher, draft, page).save(name_ja="同じこと")
    assert saved(draft).category("2").model_translated == ["ja"]
    OpenForm(researcher, draft, page).save(model_translated=[])
    assert saved(draft).category("2").model_translated == []


def test_a_categorys_switches_reach_the_manual_the_file_its_parts_and_a_borrower(researcher):
    draft = draft_of("integrated")
    OpenForm(researcher, draft, "category/?category=_5").save(no_error="on", needs_note="on")
    OpenForm(researcher, draft, "example/?example=_5.1").save(markdown="on")
    edited(draft, lambda it: it.category("5").from_notes.append("abc"), call(categories.split, "5", PARTS))
    version = actions.publish_version(draft, "Switches")
    assert "nothing is wrong with the turn. If you choose it, say why in a note. It can't" in manual_markdown(version)
    assert digest_of(actions.import_file(dump_version(version), "copy.yaml", publish=True).scheme) == version.digest
    lent = edited("bu@1", borrowing(str(version), "18")).scheme.category("18")
    assert (lent.no_error, lent.needs_note, lent.stands_alone, lent.from_notes) == (True, True, True, ["abc"])
