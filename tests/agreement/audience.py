from agreement.actions.reviews import add_remark
from tests.support import audiences as who

NAMES = {
    who.READERS: """report categories cell merge flow parts file queue labels review tick annotators pair annotator
        exclusion compare history api_report api_cell api_pair api_comparison api_queue api_turn api_reviews
        api_review api_remarks api_examples api_todo api_history""",
}


def furnish(world):
    from tests.access.world import marked

    add_remark(world.round, world.target, marked("remark"), author=marked("author"), is_unclear=True)


def query_arguments(world, name):
    turn = world.target.turn
    return {
        "agreement:api_turn": {"dialogue": turn.dialogue.source_id, "turn": turn.index},
        "agreement:queue": {"show": "divided"},
    }.get(name)
