from tests.support import audiences as who

NAMES = {
    who.ANYONE: "enter",
    who.WORKERS: "next own_answers",
    who.ITS_WORKER: "submit skip answered correct",
    who.READERS: "api_judgements preview try_version",
    who.RESEARCHERS: "label exercises pick exercise api_quality api_exercises api_exercise api_suggestions",
}
