import pytest
from django.db import connection

from annotation.models import Judgement, Note
from core.errors import NotFound, Refusal
from crowd.actions.workers import erase_worker
from notes.actions import groups, reading
from notes.actions.reading import group_notes
from notes.models import Board, Reading, Step
from notes.queries import layout_of, note_ids, note_rows
from notes.stats import reading as stats_reading
from tests.notes.rounds import add_notes, by_kind, grouped_round, grouping_of, noted_round
from tests.notes.written import write_notes
from tests.support.study import make_round, run_jobs

pytestmark = pytest.mark.django_db


def ids_of(round):
    return list(grouping_of(round).summaries)


def test_notes_are_counted_comments_and_counted_notes_without_a_label():
    round = noted_round(count=6)
    noted_round("another", count=3)
    Judgement.objects.filter(round=round, label="PB").update(status="surplus")
    Note.objects.filter(pk=round.bare_notes.first().pk).update(status="excluded")
    assert sorted(str(note.label) for note in note_rows(round, note_ids(round))) == ["B", "B", "None"]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_each_group_holds_one_kind(language):
    round = grouped_round(language=language)
    kinds, grouping = by_kind(round, language).values(), grouping_of(round)
    assert not grouping.waiting
    assert all(any(set(it.notes) <= set(kind) for kind in kinds) for it in grouping.summaries.values())
    assert all(it.words for it in grouping.summaries.values())


def test_a_round_without_notes_is_refused():
    with pytest.raises(Refusal, match="no notes"):
        group_notes(make_round())


def test_grouping_again_leaves_placed_notes_and_named_groups():
    round = grouped_round()
    named, other = list(grouping_of(round).summaries.values())[:2]
    groups.describe_group(round, named.group.id, "Mine")
    stray = next(it for it in note_ids(round) if it not in named.notes + other.notes)
    groups.place_notes(round, [stray], other.group.id)
    for grain in (-2, 2):
        group_notes(round, grain)
        layout = layout_of(round)
        assert layout.seats[stray] == other.group.id
        assert {layout.seats[note] for note in named.notes} == {named.group.id}
        assert (layout.grain, len(layout.seats)) == (grain, 96)


def test_new_notes_move_no_others_and_a_new_kind_shows_on_the_curve():
    round = grouped_round(kinds=["repeats", "ignores", "false"])
    before = layout_of(round).seats
    assert grouping_of(round).curve.found_lately == 0
    add_notes(round, write_notes(18, kinds=["rude", "rude", "false"]), first_dialogue=32)
    assert len(grouping_of(round).waiting) == 18

    assert group_notes(round).message.startswith("Added 18 notes, which brought")
    grouping, kinds = grouping_of(round), by_kind(round)
    seats = grouping.layout.seats
    assert before.items() <= seats.items()
    assert not {seats[note] for note in kinds["rude"]} & set(before.values())
    assert {seats[note] for note in kinds["false"]} <= set(before.values())
    assert grouping.curve.found_lately >= 1


def test_suggestions_follow_what_was_placed():
    round = grouped_round()
    assert not grouping_of(round).suggestions
    kinds = by_kind(round)
    homes = {kind: groups.place_notes(round, notes[:6], name=kind).group for kind, notes in kinds.items()}
    odd_one = kinds["rude"][-1]
    groups.place_notes(round, [odd_one], name="FALSE")

    suggestions = grouping_of(round).suggestions
    assert len(suggestions) == 96 - 25
    assert [it.margin for it in suggestions] == sorted(it.margin for it in suggestions)
    groups.follow_suggestions(round)
    layout = layout_of(round)
    assert layout.seats == {note: homes[kind] for kind, notes in kinds.items() for note in notes} | {
        odd_one: homes["false"]
    }
    assert (len(layout.placed), len(layout.groups)) == (25, 4)


def test_a_split_parts_two_kinds_and_moves_no_placed_note():
    round = grouped_round()
    kinds = by_kind(round)
    both = groups.place_notes(round, kinds["rude"] + kinds["false"], name="Both").group
    with pytest.raises(Refusal, match="all placed"):
        groups.split_group(round, both)
    groups.release_notes(round, kinds["rude"][2:] + kinds["false"][1:])
    part = groups.split_group(round, both).group
    assert set(grouping_of(round).summary(part).notes) == set(kinds["false"][1:])


def test_a_merger_keeps_the_only_name_and_names_differ():
    round = grouped_round()
    first, second, third = ids_of(round)[:3]
    groups.describe_group(round, second, " Rude\n tone ", "Is rude.")
    with pytest.raises(Refusal, match="already a group named"):
        groups.describe_group(round, third, "rude TONE")
    groups.merge_groups(round, [second], first)
    merged = layout_of(round).group(first)
    assert (merged.name, merged.definition) == ("Rude tone", "Is rude.")
    with pytest.raises(NotFound):
        groups.place_notes(round, note_ids(round)[:1], second)


def test_undo_and_redo_retrace_every_change():
    round = grouped_round()
    first, second, third = ids_of(round)[:3]
    notes = note_ids(round)
    changes = [
        lambda: groups.place_notes(round, notes[:3], name="New"),
        lambda: groups.release_notes(round, notes[:1]),
        lambda: groups.merge_groups(round, [second], first),
        lambda: groups.split_group(round, first),
        lambda: groups.describe_group(round, third, "Third"),
        lambda: groups.dissolve_group(round, third),
        lambda: group_notes(round),
        lambda: groups.follow_suggestions(round),
    ]

    def state():
        return layout_of(round).stored() | {"last_id": None}

    states = [state()]
    for change in changes:
        change()
        states.append(state())
    for earlier in reversed(states[:-1]):
        groups.undo(round)
        assert state() == earlier
    for later in states[1:]:
        groups.redo(round)
        assert state() == later

    groups.undo(round)
    groups.describe_group(round, first, "Another way")
    with pytest.raises(Refusal, match="nothing to redo"):
        groups.redo(round)


def test_a_repeated_move_is_one_step_and_old_steps_go(monkeypatch):
    round = grouped_round()
    group, notes = ids_of(round)[0], note_ids(round)
    groups.place_notes(round, notes[:1], group)
    groups.place_notes(round, notes[:1], group)
    assert Step.objects.count() == 2
    monkeypatch.setattr(groups, "STEPS_KEPT", 2)
    groups.place_notes(round, notes[1:3], group)
    assert [step.summary[:8] for step in Step.objects.all()] == ["Placed 1", "Placed 2"]


def test_a_colleagues_change_is_neither_lost_nor_undone_unseen():
    round = grouped_round()
    first, second = ids_of(round)[:2]
    seen, calls = Board.objects.get().revision, []

    def overtaken(grouping):
        if not calls:
            calls.append(groups.describe_group(round, second, "Theirs"))
        grouping.layout.describe(grouping.layout.group(first), "Mine")
        return groups.Done("Mine")

    groups.change_board(round, overtaken)
    assert [group.name for group in layout_of(round).groups[:2]] == ["Mine", "Theirs"]
    with pytest.raises(Refusal, match="changed from somewhere else"):
        groups.undo(round, seen)


def test_an_excluded_note_is_hidden_and_comes_back_to_its_place():
    round = grouped_round()
    note = note_ids(round, label="B")[0]
    group = groups.place_notes(round, [note], name="Alone").group
    Judgement.objects.filter(pk=note // 2).update(status="excluded")
    group_notes(round, grain=1)
    assert grouping_of(round).summary(group).notes == []
    Judgement.objects.update(status="counted")
    assert grouping_of(round).summary(group).notes == [note]


def secretive_round():
    """Only one worker says "zanzibar", with labels and without."""
    round = noted_round()
    worker = round.posting.participants.earliest("id").worker
    Judgement.objects.filter(participant__worker=worker).update(comment="zanzibar")
    Note.objects.filter(pk=Note.objects.earliest("id").pk).update(
        participant=worker.participations.get(), text="zanzibar"
    )
    return round, worker


def stored_text():
    with connection.cursor() as cursor:
        tables = [it for it in connection.introspection.table_names() if it.startswith(("notes_", "jobs_"))]
        rows = [row for table in tables for row in (cursor.execute(f"SELECT * FROM {table}"), cursor.fetchall())[1]]
    return " ".join(str(bytes(it) if isinstance(it, memoryview) else it) for row in rows for it in row)


def test_an_erased_workers_words_are_nowhere():
    round, worker = secretive_round()
    group_notes(round)
    kept = note_ids(round, "rude")[0]
    secret = next(it for it in grouping_of(round).summaries.values() if "zanzibar" in it.words)
    groups.place_notes(round, [kept], secret.group.id)
    assert stored_text().count("zanzibar") > 1

    erase_worker(worker, even_if_unpaid=True)
    assert "zanzibar" not in stored_text()
    assert grouping_of(round).summary(secret.group.id).notes == [kept]
    run_jobs()
    grouping = grouping_of(round)
    assert "zanzibar" not in stored_text()
    assert grouping.is_read and len(grouping.layout.seats) == 63 and grouping.layout.placed == {kept}


def test_an_erasure_during_the_reading_is_not_outrun(monkeypatch):
    round, worker = secretive_round()
    read_notes = stats_reading.read_notes

    def slow(*given):
        if not worker.erased_at:
            erase_worker(worker, even_if_unpaid=True)
        return read_notes(*given)

    monkeypatch.setattr(stats_reading, "read_notes", slow)
    reading.read_round(round)
    assert Reading.objects.exists() and "zanzibar" not in stored_text()
