from tests.support import audiences as who

NAMES = {
    who.READERS: "api_rounds api_round api_open api_close api_next corpora corpus dialogue round progress",
    who.RESEARCHERS: """delete_corpus split delete_batches new_round forecast open_round close_round
        round_settings delete_round next_round""",
}
