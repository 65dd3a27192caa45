from detection.queries.questions import ANNOTATOR_MODELS, COMPARISON, LEADERBOARD, Question  # noqa: F401
