from typing import Any

from django.db import migrations

from corpus.migrations._tool_turns import unpack_tool_turn


def unpack(apps: Any, schema_editor: Any) -> None:
    turns = apps.get_model("corpus", "Turn").objects.using(schema_editor.connection.alias)
    last = 0
    while some := list(turns.filter(is_tool=True, pk__gt=last).order_by("pk")[:200]):
        last = some[-1].pk
        for turn in some:
            turn.speaker, turn.kind, turn.text, turn.calls = unpack_tool_turn(turn.text, turn.extra or {})
        turns.bulk_update(some, ["speaker", "kind", "text", "calls"])
    if last and schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # a table with checks still due can't be altered


class Migration(migrations.Migration):
    dependencies = [("corpus", "0002_turn_kinds")]
    operations = [migrations.RunPython(unpack), migrations.RemoveField("turn", "is_tool")]
