from tests.support import audiences as who

NAMES = {
    who.ANYONE: "enter pasted",
    who.WORKERS: "next own_answers",
    who.ITS_WORKER: "submit skip answered correct",
    who.READERS: "api_judgements api_seats preview try_version",
    who.RESEARCHERS: """label exercises pick exercise api_quality api_exercises api_exercise api_suggestions
        hand_over api_hand_over""",
}


def path_arguments(world, name):
    return {"address": f"{world.link.code}/。"} if name == "annotation:pasted" else None


def query_arguments(world, name):
    return {"worker": world.round.posting.participants.earliest("id").pk} if name == "annotation:hand_over" else None
