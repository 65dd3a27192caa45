"""A form that stays open while the draft changes, and taking changes back."""

import pytest
from django.core.management import CommandError

from taxonomy import actions
from taxonomy.changes import changes_between
from taxonomy.models import Edit, Version, digest_of
from tests.support.commands import hatan, hatan_json
from tests.taxonomy.support import OpenForm, draft_of, key_of, named, press, saved


def called(draft, name):
    [category] = [it for it in saved(draft).categories if it.name["en"] == name]
    return category


def last_words(examples):
    return [example.turns[-1].text["en"] for example in examples]


@pytest.fixture
def draft(researcher):
    """Renumbering it gives 9 Repetition's code to Grammatical error."""
    press(researcher, draft := draft_of("bu@1"), "remove", code="7")
    return draft


def test_forms_follow_their_category_through_a_renumbering(researcher, draft):
    pages = (f"{page}/?category={key_of(draft, '9')}" for page in ("example", "category", "split"))
    example, category, split = (OpenForm(researcher, draft, page) for page in pages)
    press(researcher, draft, "renumber")
    grammar = called(draft, "Grammatical error")
    (
        example.save(turn_new1_en="Hi", turn_new2_en="Hi hi"),
        category.save(definition_en="Again."),
        split.save(part2_en="Echo"),
    )
    repetition = called(draft, "Repetition")
    assert (repetition.code, repetition.definition["en"], last_words(repetition.examples)[-1]) == (
        "8",
        "Again.",
        "Hi hi",
    )
    assert called(draft, "Echo").came_from == repetition.came_from
    assert grammar.code == "9" and called(draft, "Grammatical error") == grammar


def test_an_answer_leads_to_the_category_that_was_chosen(researcher, draft):
    press(researcher, draft, "start-flow")
    first = saved(draft).flow.start
    form = OpenForm(researcher, draft, f"flow/?question={first}")
    press(researcher, draft, "renumber")
    assert form.save(**{"answer_+_en": "It repeats", "target_+": "category:_9"}).status_code == 302
    assert saved(draft).question(first).choices[-1].category == called(draft, "Repetition").code == "8"


def test_main_categories_and_clashes_are_those_that_were_chosen(researcher):
    draft = draft_of("integrated")
    form, group = OpenForm(researcher, draft, "category/?category=_5"), OpenForm(researcher, draft, "group/?group=_C")
    press(researcher, draft, "remove", code="1"), press(researcher, draft, "renumber")
    OpenForm(researcher, draft, "group/?group=_C").save(code="X")
    OpenForm(researcher, draft, "group/?group=_S").save(code="C")
    form.save(group="_C", excludes=["_17"]), group.save(name_en="Context")
    scheme = saved(draft)
    [category] = [it for it in scheme.categories if it.key == "_5"]
    assert (category.group, category.excludes, scheme.group("X").name["en"]) == ("X", ["16"], "Context")


def test_a_new_part_never_inherits_the_form_of_a_removed_one(researcher, draft):
    OpenForm(researcher, draft, "category/").save(name_en="First")
    page = press(researcher, draft, "add-question").url
    forms = [OpenForm(researcher, draft, it) for it in (f"category/?category={key_of(draft, '18')}", page)]
    press(researcher, draft, "undo"), press(researcher, draft, "undo")
    OpenForm(researcher, draft, "category/").save(name_en="First")
    press(researcher, draft, "add-question")
    before = saved(draft)
    for form, field in zip(forms, ("definition_en", "text_en"), strict=True):
        reply = form.save(**{field: "My words"})
        assert reply.status_code == 409 and "My words" in reply.text
    assert saved(draft) == before


def test_two_people_each_add_an_answer(researcher):
    draft = draft_of("bu")
    for n, form in enumerate([OpenForm(researcher, draft, "flow/?question=sense") for _ in range(2)], 1):
        assert form.save(**{"answer_+_en": f"Answer {n}", "target_+": f"category:_{n}"}).status_code == 302
    answers = [(it.text["en"], it.category) for it in saved(draft).question("sense").choices[2:]]
    assert answers == [("Answer 1", "1"), ("Answer 2", "2")]


def test_an_answer_to_a_category_that_has_gone_is_asked_about(researcher):
    draft = draft_of("bu")
    form = OpenForm(researcher, draft, "flow/?question=sense")
    press(researcher, draft, "remove", code="2"), press(researcher, draft, "renumber")
    reply = form.save(**{"answer_+_en": "Mine", "target_+": "category:_2"})
    assert "no longer in the draft" in reply.text and form.values["answer_+_en"] == ["Mine"]


def test_an_example_is_followed_through_removals_and_merges(researcher, draft):
    for form, words in [(OpenForm(researcher, draft, "example/?category=_9"), it) for it in ("Two", "Three")]:
        form.save(turn_new1_en="Hi", turn_new2_en=words)
    first, second, _ = saved(draft).category("9").examples
    editing, too_late = (OpenForm(researcher, draft, f"example/?example={it.key}") for it in (second, first))
    press(researcher, draft, f"remove-example:{first.key}"), press(researcher, draft, "merge", code=["8", "9"])
    assert editing.save(**{f"turn_{second.turns[-1].key}_en": "Two, edited"}).status_code == 302
    reply = too_late.save(note_en="My note")
    assert reply.status_code == 409 and "My note" in reply.text
    assert last_words(saved(draft).category("8").examples)[-2:] == ["Two, edited", "Three"]


def test_two_people_edit_different_turns_of_one_example(researcher, draft):
    OpenForm(researcher, draft, "example/?category=_9").save(**{f"turn_new{n}_en": f"T{n}" for n in range(1, 5)})
    example = saved(draft).category("9").examples[-1]
    one, two, three = (OpenForm(researcher, draft, f"example/?example={example.key}") for _ in range(3))
    names = [f"turn_{turn.key}_en" for turn in example.turns]
    one.save(**{names[0]: ""}), two.save(**{names[2]: "Edited"})
    assert [it.text["en"] for it in saved(draft).category("9").examples[-1].turns] == ["T2", "Edited", "T4"]
    reply = three.save(**{names[0]: "Into the removed turn"})
    assert reply.status_code == 409 and "Into the removed turn" in reply.text


def test_changes_are_undone_and_redone_in_order(researcher, draft):
    states = [named("bu@1").scheme.codes, saved(draft)]
    press(researcher, draft, "merge", code=["4", "8"])
    states.append(saved(draft))
    OpenForm(researcher, draft, "category/?category=_4").save(name_en="Unanswered")
    assert "Edit 4 Unanswered" in researcher.get(draft.get_absolute_url()).text
    for state in states[:0:-1]:
        press(researcher, draft, "undo")
        assert saved(draft) == state
    press(researcher, draft, "undo")
    assert saved(draft).codes == states[0] and changes_between(named("bu@1"), Version.objects.get(pk=draft.pk)) == []
    for state in states[1:]:
        press(researcher, draft, "redo")
        assert saved(draft) == state
    press(researcher, draft, "renumber")
    assert [it.what for it in draft.edits.order_by("id")][::2] == ["Remove 7 Analysis failure", "Renumber"]
    actions.publish_version(draft, "Done")
    assert not Edit.objects.exists() and named("bu").content == named("bu").plain_content


def test_undo_never_takes_back_a_change_that_its_page_did_not_show(researcher, draft):
    seen = digest_of(saved(draft))
    OpenForm(researcher, draft, "category/?category=_4").save(name_en="Theirs")
    press(researcher, draft, "undo", digest=seen)
    assert called(draft, "Theirs")


def test_only_the_last_changes_are_kept(db, monkeypatch):
    monkeypatch.setattr(actions, "EDITS_KEPT", 2)
    draft = draft_of("breakdown")
    for title in "abc":
        with actions.changing(draft, title) as scheme:
            scheme.title = {"en": title}
    assert sorted(it.what for it in draft.edits.all()) == ["b", "c"]


def test_a_command_or_a_script_undoes_and_redoes(api):
    draft = actions.merge_into_next_draft(named("bu"), ["9", "10"])
    undone = hatan_json("taxonomy", "undo", "bu")
    assert undone["what"] == "Merge 9 Lack of information and 10 Unclear relation" and len(saved(draft).codes) == 13
    with pytest.raises(CommandError, match="no change to undo"):
        hatan("taxonomy", "undo", "bu")
    assert api.post("/api/v1/taxonomies/bu/redo/").json() == undone | {"is_undone": False}
    assert len(saved(draft).codes) == 12 and '"key"' not in api.get("/api/v1/taxonomies/bu@draft/").text
    assert api.post("/api/v1/taxonomies/bu@draft/undo/").json() == undone
    assert hatan("taxonomy", "redo", "bu").startswith("Redone: Merge 9")


def test_start_a_draft_offers_the_one_that_is_there(researcher):
    version = named("bu@1")
    replies = [researcher.post(f"{version.get_absolute_url()}revise/", follow=True) for _ in range(2)]
    assert Version.objects.drafts().count() == 1 and "already has this draft" in replies[1].text
    page = researcher.get(version.taxonomy.get_absolute_url()).text
    assert (page.count("Continue the draft"), page.count("Start a draft")) == (1, 1)
