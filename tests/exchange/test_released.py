"""Tool turns as release 0.1.0 stored and exported them: the text, and then a line of JSON for each call."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from corpus.models import Corpus
from tests.exchange.files import only
from tests.exchange.test_tables import written

CALL = '[{"id":"c1","type":"function","function":{"name":"sky","arguments":"{\\"at\\": 1}"}}]'
RESULT = '{"type":"tool_result","tool_use_id":"u","content":[{"type":"text","text":"wet"}]}'
TURNS = {
    CALL: 'call: <sky {"at": 1}>',
    f"Let me look.\n{CALL}": 'bot: Let me look. <sky {"at": 1}>',
    '{"name": "Oslo"}': 'result: {"name": "Oslo"}',
    'Yes.\n"[]"': "bot: Yes.",
    '{"type":"tool_use","id":"t","name":"sky","input":{}}': "call: <sky {}>",
    RESULT: "result: wet",
    f"And snow?\n{RESULT}": 'user: And snow? < "" = wet>',
}


def test_in_an_export(desk):
    turns = [{"speaker": "system", "text": text, "tool": True} for text in TURNS]
    assert only(desk.load("x.json", {"id": "a", "turns": turns}).corpus) == list(TURNS.values())
    rows = [["dialogue", "turn", "speaker", "text", "tool", "turn_extra"]]
    rows += [["a", index, "system", text, "true", ""] for index, text in enumerate(TURNS)]
    assert only(desk.load("x.csv", written(rows), "table").corpus) == list(TURNS.values())


@pytest.mark.slow
def test_in_a_database(transactional_db):
    """The migration only goes forwards, so the column that it removes is put back by hand."""
    executor = MigrationExecutor(connection)
    before = executor.loader.project_state(("corpus", "0002_turn_kinds"))
    turn = before.apps.get_model("corpus", "Turn")
    dialogue = Corpus.objects.create(name="c").dialogues.create(source_id="a")
    with connection.schema_editor() as editor:
        editor.add_field(turn, turn._meta.get_field("is_tool"))
    for index, text in enumerate(TURNS):
        turn.objects.create(dialogue_id=dialogue.pk, index=index, speaker="system", text=text, is_tool=True)
    with connection.schema_editor() as editor:
        executor.loader.get_migration("corpus", "0003_unpack_tool_turns").apply(before, editor)
    assert only(dialogue.corpus) == list(TURNS.values())
