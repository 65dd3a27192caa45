import json

import pytest
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from taxonomy import actions, flows
from taxonomy.changes import changes_between
from taxonomy.checks import printable
from taxonomy.files import MAX_FILE_BYTES, dump_file, dump_version, read_file
from taxonomy.models import Taxonomy
from taxonomy.scheme import Header
from tests.support.commands import hatan
from tests.support.site import ROOT
from tests.taxonomy.support import draft_of, named

FILE = """\
taxonomy: tone
title: {en: Tone}
categories:
  - code: 01
    name: {en: Polite}
  - code: no
    name: {en: 2024-01-02}
    is_other: true
    group:
flow:
  start: rude
  questions:
    - id: rude
      text: {en: Is it rude?}
      choices:
        - {id: yes, text: {en: Yes}, category: no}
        - {id: no, text: {en: No}, category: 01}
"""


def test_values_that_yaml_would_guess_at_stay_as_typed():
    scheme = read_file(FILE.encode(), "tone.yaml")[1]
    assert scheme.codes == ["01", "no"]
    assert (scheme.categories[1].name, scheme.categories[1].is_other) == ({"en": "2024-01-02"}, True)
    assert [choice.id for choice in scheme.questions[0].choices] == ["yes", "no"]
    for same in (
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.replace("true", "Yes").encode(),
    ):
        assert read_file(same, "tone.yaml")[1] == scheme


@given(st.text().map(printable) | st.sampled_from(["null", "~", " a\n b ", "a\r\nb", "a\x85b", "*x", "\n"]))
def test_any_text_comes_back_from_a_file(text):
    scheme = read_file(FILE.encode(), "")[1]
    scheme.introduction = {"en": text}
    assert read_file(dump_file(Header(), scheme), "")[1] == scheme


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("code: no", "code: 01", r"line 6 \(categories › 2 › code\): The code 01 is taken"),
        ("code: 01", "code: a+b", r"line 4 .*'a\+b' can't be used"),
        ("id: yes", "id: a b", r"line 16 .*can't be used as the id"),
        ("is_other", "is_others", r"line 8 .*Unknown key: `is_others`"),
        ("true", "perhaps", r"line 8 .*true or false"),
        ("    name: {en: Polite}\n", "", r"line 4 .*Missing: `name`"),
        ("{en: Polite}", "Polite", r"line 5 .*by language"),
        ("{en: Polite}", "{fr: Poli}", r"line 5 .*'fr' is not listed under languages"),
        ("{en: Polite}", '{en: "a\\0"}', r"line 5 .*control character"),
        ("{en: Polite}", "{en: a, en: b}", r"line 5: 'en' was already given"),
        ("{en: Polite}", "{en: Polite", r"line 6: Not YAML.*from line 5"),
        ("    is_other", "\tis_other", r"line 8: .*not tabs"),
        ("    group:", "    group: X", r"line 9 .*no main category 'X'"),
        ("category: no", "category: 7", r"line 16 .*no category '7'"),
        ("category: no", "question: rude", r"line 13 .*Loop"),
        (", category: no", "", r"line 13 .*Dead end"),
        ("category: no", "category: 01", r"line 6 .*Unreachable"),
        ("taxonomy: tone", "taxonomy: breakdown", r"line 3 .*keeps NB, PB and B"),
        ("{en: Tone}", "&a {en: Tone}\nprompt: *a", r"line 3: Aliases"),
        pytest.param("{en: Tone}", "[" * 20 + "]" * 20, r"line 2: .*nested", id="deep"),
        pytest.param("{en: Tone}", "[" * 100_000, r"line 2: .*nest", id="deeper"),
        pytest.param("{en: Tone}", "[" + "a," * 300_000 + "]", r"more than 200,000 values", id="wide"),
        pytest.param("Tone", "a" * MAX_FILE_BYTES, r"larger than 4 MB", id="large"),
        ("flow:", "---\nflow:", r"line 11: A file holds one version"),
        pytest.param(FILE, "", "no taxonomy file", id="empty"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(db, old, new, message):
    with pytest.raises(Refusal, match=rf"^tone\.yaml.*{message}"):
        actions.import_file(FILE.replace(old, new, 1).encode(), "tone.yaml")
    assert not Taxonomy.objects.filter(name="tone").exists()


def test_another_encoding_is_refused_with_the_fix():
    with pytest.raises(Refusal, match=r"line 5: .*Save the file as UTF-8"):
        read_file(FILE.replace("Polite", "丁寧").encode("cp932"), "tone.yaml")


def test_an_unfinished_draft_can_be_carried_in_a_file_but_not_published(db):
    draft = draft_of("bu")
    with actions.changing(draft) as scheme:
        flows.add_question(scheme, before="topic")
    copy = actions.import_file(dump_version(draft), "bu.yaml")
    assert (copy.plain_content, copy.parent) == (draft.plain_content, named("bu@2"))
    with pytest.raises(Refusal, match="Dead end"):
        actions.import_file(dump_version(draft), "bu.yaml", "other", publish=True, note="No")
    assert not Taxonomy.objects.filter(name="other").exists()


def test_an_edited_export_differs_from_its_original_by_the_edit_alone(db):
    edited = dump_version(named("td@2")).replace(b"en: Contradiction\n", b"en: Conflict\n")
    copy = actions.import_file(edited, "td.yaml")
    assert changes_between(named("td@2"), copy) == ["Renamed C2 Contradiction to Conflict"]


def test_the_command_exports_imports_publishes_and_compares(db, tmp_path):
    path = tmp_path / "bu.yaml"
    hatan("taxonomy", "export", "bu", "--output", path)
    assert "hatan taxonomy publish mine" in hatan("taxonomy", "import", path, "--name", "mine")
    assert "mine@draft" in hatan("taxonomy", "list")
    assert json.loads(hatan("taxonomy", "publish", "mine", "--note", "Ours", "--json"))["version"] == "mine@1"
    assert hatan("taxonomy", "compare", "bu", "mine") == "They are the same.\n"
    assert hatan("taxonomy", "import", path, "--publish") == "Imported bu@3.\n"
    assert "9 Lack of information  [borrowed from R1" in hatan("taxonomy", "show", "bu@2")
    assert json.loads(hatan("taxonomy", "show", "mine", "--json"))["content"] == named("bu@2").content
    assert "### 13 その他" in hatan("taxonomy", "manual", "bu", "--language", "ja")
    hatan("taxonomy", "manual", "td", "--output", tmp_path / "td.html")
    assert "@media print" in (tmp_path / "td.html").read_text()
    for args in (["show", "bu@9"], ["show", "bu@draft"], ["import", tmp_path], ["manual", "bu", "--language", "fr"]):
        with pytest.raises(CommandError):
            hatan("taxonomy", *args)


def test_the_example_in_the_docs_is_read_and_refused_as_they_say(db):
    docs = (ROOT / "docs/taxonomies.md").read_text()
    example = docs.split("```yaml\n")[1].split("```")[0]
    assert str(actions.import_file(example.encode(), "tone.yaml", publish=True)) == "tone@1"
    with pytest.raises(Refusal) as refusal:
        read_file(example.replace("category: other", "category: others").encode(), "tone.yaml")
    assert str(refusal.value) in docs
