from tests.support import audiences as who

NAMES = {who.READERS: "round turns api_findings api_turns"}


def query_arguments(world, name):
    return {"by": "@all", "group": "All turns", "code": "PB+B"} if name.endswith("turns") else {}
