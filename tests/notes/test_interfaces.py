"""The commands, the REST API and the pages that the server writes."""

from html import unescape

import pytest
from django.core.management import CommandError

from annotation.models import Assignment
from notes.actions import groups
from notes.actions.drafts import draft_taxonomy
from notes.queries import layout_of, note_ids, note_rows
from tests.annotation.test_corrections import Invitee
from tests.notes.rounds import by_kind, grouped_round, grouping_of, noted_round
from tests.support.commands import hatan, hatan_json
from tests.support.study import make_round, run_jobs

pytestmark = pytest.mark.django_db
ROUND = "/api/v1/rounds/noted/"


def test_from_notes_to_a_draft_by_command():
    round = noted_round()
    found = hatan_json("notes", "group", "noted")
    assert sum(len(group["notes"]) for group in found["groups"]) == 96
    assert found["groups"][0]["notes"][0].keys() == {"id", "dialogue", "turn", "annotator"}
    assert hatan_json("notes", "group", "noted") == found
    assert "Telling words" in hatan("notes", "groups", "noted")

    rude = [note["id"] for note in hatan_json("notes", "list", "noted", "--search", "RUDE")["notes"]]
    assert rude == by_kind(round)["rude"]
    home = hatan_json("notes", "place", "noted", *rude[:5], "--name", "Rude")["group"]
    hatan("notes", "place", "noted", *by_kind(round)["false"][:5], "--name", "False")
    hatan("notes", "rename", "noted", home, "Impolite", "--definition", "It insults.")
    suggested = hatan_json("notes", "suggest", "noted")["suggestions"]
    assert {it["group"] for it in suggested if it["note"] in rude} == {home}
    assert "Impolite" in hatan("notes", "suggest", "noted")
    hatan("notes", "suggest", "noted", "--apply")
    assert len(layout_of(round).groups) == 2
    assert hatan("notes", "undo", "noted").startswith("Undone: Moved")

    assert hatan_json("notes", "draft", "noted", "--name", "grown", "--group", home)["categories"] == 2
    assert {note["id"] for note in hatan_json("notes", "category", "grown@draft", "1")["notes"]} == set(rude[:5])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["group", "nowhere"], "no round"),
        (["group", "noted", "--grain", 9], "grain goes from"),
        (["group", "noted", "--seed", -1], "seed is"),
        (["place", "noted", 10**30, "--name", "A"], "has no note"),
        (["place", "noted", "--name", "x" * 101], "up to 100"),
        (["list", "noted", "--label", "Z"], "no label"),
        (["split", "noted", 77], "no group 77"),
        (["undo", "noted"], "nothing to undo"),
        (["draft", "noted", "--name", "grown"], "Group the notes first"),
    ],
)
def test_a_refused_command_names_the_cause(arguments, cause):
    noted_round(count=6)
    with pytest.raises(CommandError, match=cause):
        hatan("notes", *arguments)


def test_from_notes_to_a_draft_over_rest(api):
    round = noted_round()

    def post(path, status=200, **body):
        reply = api.post(ROUND + path, body, content_type="application/json")
        assert reply.status_code == status, reply.content
        return reply.json()

    assert post("note-groups/", 202)["id"] == post("note-groups/", 202)["id"]
    run_jobs()
    board = api.get(f"{ROUND}note-groups/").json()
    assert board == hatan_json("notes", "groups", "noted")
    first, second = (group["id"] for group in board["groups"][:2])

    page = api.get(f"{ROUND}notes/", {"label": "PB", "limit": 30}).json()
    assert [len(page["results"]), len(api.get(page["next"]).json()["results"])] == [30, 2]
    note = page["results"][0]["id"]
    home = post("notes/place/", notes=[note], name="Mine")["group"]
    [shown] = api.get(f"{ROUND}notes/", {"group": home}).json()["results"]
    assert (shown["id"], shown["placed"], shown["label"]) == (note, True, "PB")

    post("note-groups/merge/", 400, groups=[second], into=first, seen=board["revision"])
    post("note-groups/merge/", groups=[second], into=first)
    assert post(f"note-groups/{first}/split/")["message"].startswith("Split")
    post("note-groups/undo/")
    post("note-groups/redo/")
    assert len(api.get(f"{ROUND}notes/suggestions/").json()["suggestions"]) == 95
    api.patch(f"{ROUND}note-groups/{first}/", {"name": "First"}, content_type="application/json")
    assert layout_of(round).group(first).name == "First"

    post("note-groups/draft/", 400)
    assert post("note-groups/draft/", 201, name="grown", groups=[home])["version"] == "grown@draft"
    [remembered] = api.get("/api/v1/taxonomies/grown@draft/categories/1/notes/").json()["notes"]
    assert (remembered["id"], remembered["round"]) == (note, "noted")


def test_the_list_shows_each_note_beside_its_turn(reader):
    round = noted_round()
    page = reader.get(f"/admin/rounds/{round.pk}/notes/", {"search": "tennis rude"})
    shown = page.context["shown"]
    assert shown and all("rude" in it["note"].text and it["turns"][-1].text.startswith("tennis") for it in shown)
    assert "No note matches" in reader.get(f"/admin/rounds/{round.pk}/notes/", {"search": "%"}).text


@pytest.mark.parametrize("page", ["", "groups/", "groups/?show=suggestions", "groups/?group=4", "taxonomy/"])
def test_pages_of_a_round_without_notes(researcher, page):
    reply = researcher.get(f"/admin/rounds/{make_round().pk}/notes/{page}")
    assert "has no notes" in reply.text or "there are none yet" in reply.text


def test_a_second_click_makes_no_second_draft(researcher):
    round = grouped_round()
    url, form = f"/admin/rounds/{round.pk}/notes/taxonomy/", {"name": "grown", "groups": [1, 2], "action": "new"}
    assert researcher.post(url, form).status_code == 302
    again = researcher.post(url, form)
    assert again.status_code == 400 and "already a taxonomy" in again.text and 'value="grown"' in again.text


@pytest.mark.parametrize("body", ["", "[]", '{"notes": ["x"], "group": 1}', '{"notes": []}', '{"nope": 1}'])
def test_the_board_refuses_a_bad_change(researcher, body):
    url = f"/admin/rounds/{noted_round(count=3).pk}/notes/groups/change/place/"
    reply = researcher.post(url, body, content_type="application/json")
    assert reply.status_code == 400 and reply.json()["detail"]


def test_an_account_that_labels_sees_notes_only_on_what_it_has_labelled(researcher):
    round = grouped_round()
    me, tab = Invitee(round, "researcher"), f"/admin/rounds/{round.pk}/notes/"
    groups.describe_group(round, 1, "One")
    key = draft_taxonomy(round, "grown").scheme.categories[0].from_notes[0]
    note = grouping_of(round).summary(1).notes[0]
    texts = {it.text for it in note_rows(round, note_ids(round))}
    pages = ["", "groups/", "groups/?show=all", f"groups/rows/?note={note}", f"{note}/turn/"]
    for page in [*(tab + it for it in pages), f"/admin/taxonomies/notes/?keys={key}"]:
        shown = unescape(researcher.get(page).text)
        assert not any(text in shown for text in texts), page
    assert "hidden from you" in researcher.get(tab).text

    me.finish()
    assert len(researcher.get(tab).context["shown"]) == 25
    assert 0 < Assignment.objects.exclude(saw_others_at=None).count() < 40


def test_query_counts(researcher, django_assert_max_num_queries):
    round = grouped_round()
    groups.describe_group(round, 1, "One")
    groups.describe_group(round, 2, "Two")
    key = draft_taxonomy(round, "grown").scheme.categories[0].from_notes[0]
    tab = f"/admin/rounds/{round.pk}/notes/"
    pages = [tab, *(f"{tab}groups/?{it}" for it in ("", "group=1", "show=suggestions")), f"{tab}taxonomy/"]
    for page in [*pages, f"/admin/taxonomies/notes/?keys={key}"]:
        with django_assert_max_num_queries(25):
            assert researcher.get(page).status_code == 200
    body = {"notes": note_ids(round), "group": 1}
    with django_assert_max_num_queries(30):
        assert researcher.post(f"{tab}groups/change/place/", body, content_type="application/json").status_code == 200
