from tests.support import audiences as who

NAMES = {
    who.READERS: """api_taxonomies api_version api_publish api_file api_manual api_changes list detail version
        flow manual changes export""",
    who.RESEARCHERS: "new import revise make_example settings category group example split borrow publish act",
}
