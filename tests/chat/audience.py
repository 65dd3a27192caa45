from chat.actions import tie_key
from tests.chat.standin import KEY_VARIABLE
from tests.support import audiences as who

NAMES = {
    who.RESEARCHERS: "new_system system delete_system api_systems api_system api_system_test",
    who.ADMINS: "keys api_ties api_tie",
}


def path_arguments(world, name):
    return {"tie_id": tie_key(KEY_VARIABLE, "http://127.0.0.1").pk} if name == "chat:api_tie" else {}
