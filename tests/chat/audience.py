from tests.support import audiences as who

NAMES = {
    who.RESEARCHERS: "new_system system delete_system api_systems api_system api_system_test",
}
