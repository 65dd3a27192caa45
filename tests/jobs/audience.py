from tests.support import audiences as who

NAMES = {
    who.READERS: "api_jobs api_job api_retry list detail status retry",
}
