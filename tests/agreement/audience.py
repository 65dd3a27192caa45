from tests.support import audiences as who

NAMES = {
    who.READERS: """report categories cell merge flow parts file labels review annotators pair annotator
        exclusion compare history api_report api_cell api_pair api_comparison api_reviews
        api_review api_history""",
}
