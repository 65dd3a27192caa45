from taxonomy.actions import changing, undo
from tests.support import audiences as who

NAMES = {
    who.READERS: """api_taxonomies api_version api_publish api_undo api_redo api_file api_manual api_changes
        list detail version flow manual changes export""",
    who.RESEARCHERS: "new import revise make_example settings category group example split borrow publish act",
}


def furnish(world):
    """One change that can be undone, and one that can be redone."""
    for prompt in ("What is wrong?", "What went wrong?"):
        with changing(world.draft, f"Ask about {world.draft.scheme.captions(world.draft.scheme.categories[:1])}") as it:
            it.prompt = {it.languages[0]: prompt}
    undo(world.draft)
