import json

import pytest

from core.errors import Refusal
from corpus.models import Turn
from crowd.actions.workers import erase_worker
from jobs.models import Job
from notes.actions import groups
from notes.actions.drafts import add_to_draft, draft_taxonomy
from notes.actions.naming import propose_names, request_names
from notes.queries import category_notes, layout_of
from taxonomy import categories
from taxonomy.actions import changing, next_draft, publish_version
from taxonomy.checks import gaps
from taxonomy.models import Version
from tests.chat.conftest import endpoint  # noqa: F401
from tests.chat.standin import completion
from tests.chat.systems import make_system
from tests.notes.rounds import by_kind, grouped_round
from tests.support.study import run_jobs

pytestmark = pytest.mark.django_db


def sorted_round(language="en"):
    """With a group per kind, under the kind's name."""
    round = grouped_round(language=language)
    homes = {kind: groups.place_notes(round, ids, name=kind).group for kind, ids in by_kind(round, language).items()}
    return round, homes


@pytest.mark.parametrize(("language", "others"), [("en", "Others"), ("ja", "その他")])
def test_a_draft_can_be_published_as_it_is(language, others):
    round, homes = sorted_round(language)
    groups.describe_group(round, homes["rude"], definition="It insults.")
    scheme = publish_version(draft_taxonomy(round, "grown"), "From notes").scheme

    *made, other = scheme.categories
    assert [it.name for it in scheme.categories] == [{language: name} for name in [*homes, others]]
    assert other.is_other and other.needs_note and len(scheme.questions) == 4
    assert made[2].definition == {language: "It insults."}
    shown = [example.turns[-1].text[language] for category in made for example in category.examples]
    assert len(set(shown)) == len(shown) == 12
    for category, notes in zip(made, by_kind(round, language).values(), strict=True):
        remembered = category_notes(category.from_notes)
        assert {note.id for note in remembered} == set(notes)
        assert not any(note.text in json.dumps(Version.objects.named("grown").content) for note in remembered)
        theirs = Turn.objects.filter(dialogue__in=[note.dialogue_id for note in remembered], index=2)
        assert {it.turns[-1].text[language] for it in category.examples} <= {turn.text for turn in theirs}


def test_no_two_categories_share_a_name():
    round, homes = sorted_round()
    groups.describe_group(round, homes["repeats"], "others")
    draft = draft_taxonomy(round, "grown", [homes["repeats"], homes["rude"]])
    groups.describe_group(round, homes["rude"], "Impolite")
    groups.describe_group(round, homes["false"], "Rude")
    scheme = publish_version(add_to_draft(round, draft, [homes["false"]]), "From notes").scheme
    assert [(it.name["en"], it.is_other) for it in scheme.categories] == [
        ("rude", False),
        (f"Rude ({homes['false']})", False),
        ("others", True),
    ]


def test_very_long_turns_still_fit():
    round = grouped_round()
    Turn.objects.update(text="長" * 30_000)
    assert draft_taxonomy(round, "grown").scheme.categories[0].examples[0].turns[-1].text["en"].endswith("長…")


def test_a_category_remembers_its_notes_through_revisions_but_not_an_erased_workers():
    round, homes = sorted_round()
    draft = next_draft(publish_version(draft_taxonomy(round, "grown"), "From notes"))
    with changing(draft) as scheme:
        merged = categories.merge(scheme, ["2", "3"])
        categories.renumber(scheme)
    groups.dissolve_group(round, homes["rude"])
    assert len(category_notes(merged.from_notes)) == 48
    erase_worker(round.posting.participants.earliest("id").worker, even_if_unpaid=True)
    assert len(category_notes(merged.from_notes)) == 32


@pytest.mark.parametrize("name", ["bu", "td", "integrated"])
def test_groups_join_an_existing_taxonomys_draft_once(name):
    round, homes = sorted_round()
    version = Version.objects.named(name)
    add_to_draft(round, version, [homes["rude"]])
    draft = add_to_draft(round, version, [homes["rude"], homes["false"]])
    assert [it.name["en"] for it in draft.scheme.categories if it.from_notes] == ["rude", "false"]
    with pytest.raises(Refusal, match="already has"):
        add_to_draft(round, version, [homes["false"]])
    left_to_do = [gap.message for gap in gaps(draft.scheme)]
    assert len(left_to_do) == (2 if version.scheme.groups else 0)
    assert all("under no main category" in it for it in left_to_do)


def test_what_cannot_be_drafted_leaves_nothing():
    round = grouped_round()
    before = Version.objects.count()
    with pytest.raises(Refusal, match="already a taxonomy"):
        draft_taxonomy(round, "bu")
    with pytest.raises(Refusal, match="at least one group"):
        draft_taxonomy(round, "grown", [])
    with pytest.raises(Refusal, match="keeps NB, PB and B"):
        add_to_draft(round, Version.objects.named("breakdown"))
    assert Version.objects.count() == before


def proposal(name):
    return 200, {}, completion(json.dumps({"name": name, "definition": f"About {name}."}))


def test_a_model_writes_only_what_is_missing_and_is_marked(endpoint):  # noqa: F811
    round, homes = sorted_round()
    groups.describe_group(round, homes["repeats"], definition="Mine.")
    for kind in ("rude", "false"):
        groups.describe_group(round, homes[kind], name="")
    endpoint.script += [proposal("Evasion"), proposal("Bad"), proposal("bad")]
    propose_names(round, make_system(endpoint))

    assert [(it.name, it.name_by, it.definition, it.definition_by) for it in layout_of(round).groups] == [
        ("repeats", "", "Mine.", ""),
        ("ignores", "", "About Evasion.", "alpha-1"),
        ("Bad", "alpha-1", "About Bad.", "alpha-1"),
        (f"bad ({homes['false']})", "alpha-1", "About bad.", "alpha-1"),
    ]
    groups.describe_group(round, homes["false"], "Untrue", "It is false.")
    credit = draft_taxonomy(round, "grown").scheme.credit
    assert credit == {"en": "Model-written names or definitions (alpha-1): ignores, Bad."}

    erase_worker(round.posting.participants.earliest("id").worker, even_if_unpaid=True)
    assert [(it.name, it.definition) for it in layout_of(round).groups] == [
        ("repeats", "Mine."),
        ("ignores", ""),
        ("", ""),
        ("Untrue", "It is false."),
    ]


def test_a_failure_keeps_what_came_before_and_its_cause_from_readers(endpoint, researcher, reader):  # noqa: F811
    round, _ = sorted_round()
    endpoint.script += [proposal("One"), (200, {}, completion("I would rather not."))]
    job = request_names(round, make_system(endpoint))
    run_jobs()
    assert Job.objects.get(pk=job.pk).state == "failed"
    assert [bool(group.definition) for group in layout_of(round).groups] == [True, False, False, False]
    page = f"/admin/rounds/{round.pk}/notes/groups/"
    assert "named 1 of 4 groups and then failed: The reply is not JSON" in researcher.get(page).text
    assert "not JSON" not in reader.get(page).text
