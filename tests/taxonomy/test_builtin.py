from pathlib import Path
from xml.etree import ElementTree

import polib
import pytest
from django.db import IntegrityError, transaction

import taxonomy
from core.errors import Refusal
from taxonomy.answers import stored_label
from taxonomy.changes import changes_between
from taxonomy.drawing import flow_svg
from taxonomy.files import dump_version, file_name
from taxonomy.installing import BUILT_IN, install
from taxonomy.manual import manual_html, manual_markdown
from taxonomy.models import Version, digest_of
from tests.taxonomy.support import endings, named, paths

pytestmark = pytest.mark.django_db


def numbered(**counts):
    return [f"{letter.strip('_')}{n}" for letter, count in counts.items() for n in range(1, count + 1)]


CODES = {
    "breakdown@1": ["NB", "PB", "B"],
    "td@1": numbered(U=3, R=5, C=5, E=3),
    "td@2": numbered(U=4, R=5, C=5, E=4),
    "bu@1": numbered(_=17),
    "bu@2": numbered(_=13),
    "integrated@1": numbered(_=17),
}


@pytest.mark.parametrize("reference", CODES)
def test_a_built_in_version_is_complete_in_both_languages_and_is_its_own_export(reference):
    version = named(reference)
    scheme = version.scheme
    assert scheme.codes == CODES[reference]
    assert version.is_builtin and version.digest == digest_of(scheme) and scheme.model_translated == ["ja"]
    texts = [scheme.title, scheme.introduction, scheme.prompt, *(question.text for question in scheme.questions)]
    for category in scheme.categories:
        assert category.examples and category.counter_examples
        texts += [category.name, category.definition]
        texts += [turn.text for example in category.examples + category.counter_examples for turn in example.turns]
    assert all(text["en"] and not text["ja"].isascii() for text in texts)
    assert dump_version(version) == (BUILT_IN / file_name(version)).read_bytes()


def test_breakdown_has_the_definitions_of_the_paper():
    assert [category.definition["en"] for category in named("breakdown").scheme.categories] == [
        "It is easy to continue the conversation.",
        "It is difficult to continue the conversation smoothly.",
        "It is difficult to continue the conversation.",
    ]


@pytest.mark.parametrize("name", ["td", "bu"])
def test_a_revised_flow_has_one_path_to_each_category_in_the_order_of_its_table(name):
    assert endings(named(name).scheme) == CODES[f"{name}@2"]
    assert named(f"{name}@1").scheme.flow is None


def test_td_goes_from_narrow_scope_to_wide_and_ends_in_others():
    steps = {code: steps for steps, code in paths(named("td").scheme)}
    assert steps["C1"] == ["utterance:no", "response:no", "context:yes", "proposition:yes"]
    assert all(step.endswith(":no") for step in steps["E4"])
    assert [it.code for it in named("td").scheme.categories if it.is_other] == ["U4", "R5", "C5", "E4"]


def test_lineage_is_as_the_paper_tells_it():
    assert changes_between(named("bu@1"), named("bu@2"))[:10] == [
        "Merged 11 Expression error and 14 Word usage error into 3 Word usage error",
        "Merged 4 Ignore user question and 8 Inappropriate answer into 4 Ignore user question",
        "Borrowed 9 Lack of information from td@1",
        "Borrowed 10 Unclear relation from td@1",
        "Added 13 Others",
        "Removed 1 General quality",
        "Removed 3 Ignore user utterance",
        "Removed 5 Unclear intention",
        "Removed 7 Analysis failure",
        "Removed 16 Mismatch in conversation",
    ]
    assert [line for line in changes_between(named("td@1"), named("td@2")) if line.startswith("Merged")] == [
        "Merged R2 Non-understanding and R5 Misunderstanding into R2 Non-understanding",
        "Merged C3 Non-relevant topic and C5 Topic switch error into C3 Non-relevant topic",
    ]


def test_integrated_takes_several_labels_under_its_rules():
    scheme = named("integrated").scheme
    assert stored_label(scheme, ["12", "5", "11"]) == "5+11+12"
    for labels in (["1", "17"], ["4", "5"], ["10", "11"], ["12", "10"]):
        with pytest.raises(Refusal, match="can't go with"):
            stored_label(scheme, labels)


@pytest.mark.parametrize("change", [{"content": {}}, {"number": None}, {"note": "x"}])
def test_the_database_refuses_to_change_a_published_version(change):
    with pytest.raises(IntegrityError, match="never changes"), transaction.atomic():
        Version.objects.filter(pk=named("bu@1").pk).update(**change)


def test_installing_again_adds_nothing():
    install()
    assert sorted(map(str, Version.objects.all())) == sorted(CODES)


@pytest.mark.parametrize("show", [manual_html, manual_markdown, lambda it, language: flow_svg(it.scheme, language)])
def test_a_reconstruction_and_a_translation_are_marked_wherever_they_show(show):
    english, japanese = show(named("bu"), "en"), show(named("bu"), "ja")
    assert "Reconstructed from the paper" in english and "model-translated" not in english
    assert "再構成" in japanese and "モデルによる翻訳" in japanese
    assert show(named("bu"), "fr") == english
    assert "style" not in english


def test_the_drawing_stands_alone_and_carries_notes():
    svg = ElementTree.fromstring(flow_svg(named("td").scheme, notes={"context": ("41% <split>", 1.0)}))
    words = " ".join(svg.itertext())
    assert "41% <split>" in words and all(code in words for code in CODES["td@2"])
    assert sum(element.get("fill") == "#fb923c" for element in svg.iter()) == 1


def test_the_compiled_translations_match_their_source():
    folder = Path(taxonomy.__file__).parent / "locale/ja/LC_MESSAGES"
    source, compiled = polib.pofile(str(folder / "django.po")), polib.mofile(str(folder / "django.mo"))
    assert {it.msgid: it.msgstr for it in source} == {it.msgid: it.msgstr for it in compiled}
