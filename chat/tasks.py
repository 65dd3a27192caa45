import time
from typing import Any

from chat.client import Failure, ask
from chat.models import System
from core.errors import Refusal
from core.progress import Progress
from corpus.models import Turn
from jobs.registry import job, needed_row


@job("test_system")
def try_system(progress: Progress, system_id: int) -> dict[str, Any]:
    system = needed_row(System, system_id)
    start = time.monotonic()
    try:
        reply = ask(system, [*system.opening(0), {"speaker": Turn.Speaker.USER.value, "text": "Hello!"}])
    except Failure as failure:
        raise Refusal(str(failure)) from None
    seconds = round(time.monotonic() - start, 2)
    return {"reply": reply, "seconds": seconds, "message": f"{system} answered “Hello!” in {seconds} s: {reply[:500]}"}
