import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from corpus.models import Turn
from taxonomy import actions, categories
from taxonomy.manual import manual_markdown
from taxonomy.models import Version, digest_of
from taxonomy.scheme import Category, Source
from tests.support.study import make_corpus
from tests.taxonomy.support import OpenForm, draft_of, endings, key_of, named, press, saved

READING = [
    "",
    "flow/",
    "manual/",
    "manual/?print&language=ja",
    "changes/",
    "export/",
    "export/?as=manual",
    "export/?as=flow",
]
FORMS = ["settings/", "category/?category=_R1", "group/?group=_R", "example/?example=_R1.1", "flow/?question=topic"]
EDITING = ["category/", "group/", "example/?category=_R1", "split/?category=_R1", "borrow/?from=bu@1", "publish/"]


def test_a_taxonomy_is_made_from_nothing_by_forms_alone(researcher):
    researcher.post("/admin/taxonomies/new/", {"name": "tone", "language": "en"})
    draft = Version.objects.drafts().get()
    assert all(researcher.get(draft.get_absolute_url() + page).status_code == 200 for page in READING)
    OpenForm(researcher, draft, "settings/").save(further="ja", multiple="on", introduction_en="Be *fair*.")
    OpenForm(researcher, draft, "group/").save(code="M", name_en="Manner")
    for name in ("Rude", "Cold", "Dull"):
        OpenForm(researcher, draft, "category/").save(name_en=name, name_ja=f"名前 {name}")
    OpenForm(researcher, draft, f"category/?category={key_of(draft, '2')}").save(
        code="cold", excludes=[key_of(draft, "1")], definition_en="a\r\nb"
    )
    OpenForm(researcher, draft, f"split/?category={key_of(draft, '3')}").save(part2_en="Vague")
    OpenForm(researcher, draft, f"category/?category={key_of(draft, '4')}").save(stands_alone="on")
    OpenForm(researcher, draft, f"example/?category={key_of(draft, '1')}").save(
        turn_new1_en="Hi", turn_new2_en="Go away", kind="counter_examples"
    )
    press(researcher, draft, "group", code=["1", "cold", "3", "4"], group="M")
    press(researcher, draft, "down:1")
    press(researcher, draft, "move", code=["4"], before="cold")
    assert OpenForm(researcher, draft, "publish/").save(note="First").status_code == 302
    scheme = named("tone@1").scheme
    assert (scheme.codes, scheme.languages) == (["4", "cold", "1", "3"], ["en", "ja"])
    assert scheme.clashes(scheme.category("1")) == ["cold"] and scheme.category("4").stands_alone
    assert scheme.category("cold").definition == {"en": "a\nb"}
    assert [it.text["en"] for it in scheme.category("1").counter_examples[0].turns] == ["Hi", "Go away"]
    assert "<em>fair</em>" in researcher.get(f"{draft.get_absolute_url()}manual/").text


@pytest.mark.parametrize("page", FORMS)
def test_saving_an_untouched_form_changes_nothing(researcher, page):
    draft = draft_of("td")
    assert OpenForm(researcher, draft, page).save().status_code == 302
    assert saved(draft) == draft.scheme and not draft.edits.exists()


def test_main_categories_are_renamed_moved_merged_and_removed(researcher):
    draft = draft_of("td")
    OpenForm(researcher, draft, "group/?group=_E").save(code="W", name_en="World")
    press(researcher, draft, "group-up:W")
    press(researcher, draft, "merge-groups", group_code=["U", "R"])
    press(researcher, draft, "renumber")
    press(researcher, draft, "remove-group:C")
    press(researcher, draft, "remove-example:_U1.1")
    scheme = saved(draft)
    assert [group.code for group in scheme.groups] == ["U", "W"]
    assert scheme.codes[8:11] == ["U9", "W1", "W2"] and scheme.category("C1").group is None
    assert scheme.category("U1").examples == []


def test_questions_are_added_rerouted_and_removed(researcher):
    draft = draft_of("bu")
    reply = OpenForm(researcher, draft, "flow/?question=sense").save(**{"answer_+_en": "Unsure", "target_+": "new"})
    OpenForm(researcher, draft, reply.url).save(text_en="Odd?", target_yes="category:_12", target_no="category:_13")
    OpenForm(researcher, draft, "flow/?question=sense").save(answer_no_en="", answer_no_ja="")
    assert endings(saved(draft))[-3:] == ["12", "12", "13"]
    press(researcher, draft, "remove-question:meaning")
    press(researcher, draft, "ask-about:1")
    assert endings(saved(draft))[-3:] == ["12", "1", "13"]
    press(researcher, draft, "start-here:wording")
    assert saved(draft).flow.start == "wording"


def test_a_refused_publication_points_at_the_question_and_keeps_the_note(researcher):
    draft = draft_of("bu")
    OpenForm(researcher, draft, "flow/?question=topic").save(target_no="question:grammar")
    form = OpenForm(researcher, draft, "publish/")
    reply = form.save(note="My reasons")
    assert reply.status_code == 400 and form.values["note"] == ["My reasons"]
    assert 'flow/?question=topic#current">Loop: “No” in question 5 leads back to question 2.' in reply.text
    assert named("bu").number == 2


def test_editors_of_different_parts_do_not_meet(researcher):
    draft = draft_of("td")
    forms = [OpenForm(researcher, draft, f"category/?category=_{code}") for code in ("R1", "R2")]
    assert [form.save(name_en=f"Name {n}").status_code for n, form in enumerate(forms)] == [302, 302]
    assert [saved(draft).category(code).name["en"] for code in ("R1", "R2")] == ["Name 0", "Name 1"]


def test_the_second_editor_of_a_part_is_told_and_neither_loses_text(researcher):
    draft = draft_of("td")
    first, second = (OpenForm(researcher, draft, "category/?category=_R1") for _ in range(2))
    first.save(name_en="Their name", definition_en="Their definition", is_other="on")
    reply = second.save(definition_en="My definition")
    assert reply.status_code == 409 and "Their definition" in reply.text
    assert saved(draft).category("R1").definition["en"] == "Their definition"
    assert second.save().status_code == 302
    category = saved(draft).category("R1")
    assert (category.name["en"], category.definition["en"], category.is_other) == ("Their name", "My definition", True)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda client, draft: press(client, draft, "remove", code="R1"),
        lambda client, draft: press(client, draft, "discard"),
        lambda client, draft: actions.publish_version(draft, "Done"),
        lambda client, draft: OpenForm(client, draft, "settings/").save(drop="ja"),
    ],
)
def test_typed_text_comes_back_when_its_place_is_gone(researcher, meanwhile):
    draft = draft_of("td")
    form = OpenForm(researcher, draft, "category/?category=_R1")
    meanwhile(researcher, draft)
    reply = form.save(definition_ja="一時間かけた定義")
    assert reply.status_code == 409 and "一時間かけた定義" in reply.text


def test_buttons_and_publishing_refuse_a_draft_that_changed_unseen(researcher):
    draft = draft_of("td")
    seen, publishing = digest_of(draft.scheme), OpenForm(researcher, draft, "publish/")
    OpenForm(researcher, draft, "category/?category=_R1").save(definition_en="Just written")
    for action in ("remove", "discard"):
        press(researcher, draft, action, code="R1", digest=seen)
    assert "was changed after" in researcher.get(draft.get_absolute_url()).text
    assert publishing.save(note="Go").status_code == 400
    assert saved(draft).category("R1").definition["en"] == "Just written"
    assert publishing.save().status_code == 302


@pytest.mark.parametrize(
    "typed", [{"code": "r2"}, {"code": "a+b"}, {"name_en": "a\0"}, {"name_en": "\x07"}, {"group": "X"}]
)
def test_a_refused_form_keeps_what_was_typed(researcher, typed):
    draft = draft_of("td")
    form = OpenForm(researcher, draft, "category/?category=_R1")
    assert form.save(definition_en="Kept", **typed).status_code == 400
    assert form.values["definition_en"] == ["Kept"] and saved(draft) == draft.scheme


def test_odd_requests_are_refused_and_change_nothing(researcher):
    draft = draft_of("td")
    home = draft.get_absolute_url()
    for page in ("category/?category=_x", "example/?example=_R1.9", "flow/?question=x", f"changes/?from={10**30}"):
        assert researcher.get(home + page).status_code == 404
    for page in [*FORMS, *EDITING, "act/", "make-example/"]:
        for data in ({}, {"seen": '{"a": [[]]}', "turn": "²"}):
            assert researcher.post(home + page, data).status_code in (400, 409), page
    for action in (
        "merge",
        "remove",
        "move",
        "up:x",
        "group-up:x",
        "ask-about:x",
        "ask-earlier:utterance",
        "start-flow",
        "x",
    ):
        assert press(researcher, draft, action).status_code == 302
    assert saved(draft) == draft.scheme


def test_a_reader_sees_everything_and_changes_nothing(reader):
    draft = draft_of("td")
    home = draft.get_absolute_url()
    for url in ["/admin/taxonomies/", draft.taxonomy.get_absolute_url(), *(home + page for page in READING)]:
        reply = reader.get(url)
        assert reply.status_code == 200 and 'form="act"' not in reply.text
    assert {reader.get(home + page).status_code for page in EDITING} == {403}
    assert {reader.post(home + page).status_code for page in [*FORMS, "act/", "revise/"]} == {403}


def test_markup_stays_text_on_every_page(researcher):
    draft, markup = draft_of("td"), "<img src=x onerror=alert(1)>"
    for page in FORMS:
        form = OpenForm(researcher, draft, page)
        assert form.save(**{name: markup for name in form.values if name.endswith("_en")}).status_code == 302
    pages = [*READING[:5], "export/?as=flow", *FORMS, *EDITING]
    for url in [
        "/admin/taxonomies/",
        draft.taxonomy.get_absolute_url(),
        *(draft.get_absolute_url() + it for it in pages),
    ]:
        reply = researcher.get(url)
        assert reply.status_code == 200 and "<img src=x" not in reply.text, url
    assert r"### R1 \<img src=x onerror=alert(1)\>" in manual_markdown(Version.objects.get(pk=draft.pk))


def test_a_file_is_exported_and_imported(researcher):
    def upload(content):
        return researcher.post(
            "/admin/taxonomies/import/", {"file": SimpleUploadedFile("my.yaml", content), "name": "ours"}
        )

    content = researcher.get(f"{named('td').get_absolute_url()}export/").content
    assert "my.yaml, line " in upload(content.replace(b"category: U1", b"category: U9")).text
    assert upload(content).status_code == 302
    assert Version.objects.drafts().get(taxonomy__name="ours").plain_content == named("td").content


def test_one_click_makes_a_turn_an_example_and_returns(researcher):
    make_corpus()
    data = {"turn": Turn.objects.get(text="Line 2 of chat 0").pk, "label": "7"}
    reply = researcher.post(f"{named('bu').get_absolute_url()}make-example/", data, headers={"Referer": "/admin/jobs/"})
    assert reply.url == "/admin/jobs/"
    assert "Continue the draft" in researcher.get(named("bu").get_absolute_url()).text
    assert "System: Line 2 of chat 0" in manual_markdown(Version.objects.drafts().get())


def test_queries_do_not_grow_with_the_categories(researcher):
    def counts():
        with CaptureQueriesContext(connection) as queries:
            for page in [*READING, *FORMS, *EDITING]:
                researcher.get(draft.get_absolute_url() + page)
        return len(queries)

    draft = draft_of("td")
    few = counts()
    with actions.changing(draft) as scheme:
        for _ in range(30):
            sources = [Source(version="td@2", code="R1")]
            categories.add_category(scheme, Category(code="", name={"en": "More"}, group="R", came_from=sources))
    assert counts() <= few
