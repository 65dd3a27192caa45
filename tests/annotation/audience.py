from tests.support import audiences as who

NAMES = {
    who.ANYONE: "enter",
    who.WORKERS: "next",
    who.ITS_WORKER: "submit skip",
    who.READERS: "api_judgements preview try_version",
    who.RESEARCHERS: "exercises pick exercise api_quality api_exercises api_exercise api_suggestions",
}
