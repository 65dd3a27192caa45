from notes.actions import drafts, groups
from notes.actions.reading import group_notes
from notes.models import Origin
from notes.queries import note_ids
from tests.support import audiences as who

NAMES = {
    who.READERS: """round turn board rows change find propose remembered api_notes api_place api_release
        api_suggestions api_groups api_group api_split api_merge api_undo api_redo api_propose api_draft
        api_category""",
    who.RESEARCHERS: "taxonomy",
}


def furnish(world):
    from tests.access.world import marked

    group_notes(world.round)
    world.note, other = note_ids(world.round)[:2]
    world.note_group = groups.place_notes(world.round, [world.note], name=marked("name")).group
    groups.place_notes(world.round, [other], name="Another")
    groups.describe_group(world.round, world.note_group, definition=marked("definition"))
    drafts.draft_taxonomy(world.round, "grown")


def path_arguments(world, name):
    given = {"note_id": world.note, "group": world.note_group, "change": "place"}
    return given | ({"name": "grown@draft", "code": "1"} if name == "notes:api_category" else {})


def query_arguments(world, name):
    return {
        "notes:rows": {"note": world.note},
        "notes:remembered": {"keys": Origin.objects.earliest("id").key},
    }.get(name)
