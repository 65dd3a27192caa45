from tests.support import audiences as who

NAMES = {
    who.READERS: """leaderboard comparison annotator_models runs download delete Runs OneRun api_file Detect
        Leaderboard Comparison AnnotatorModels""",
}
