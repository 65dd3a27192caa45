from chat.client import Failure, ask
from collection.actions.replies import is_awaited, take_reply
from collection.models import Chat
from core.progress import Progress
from jobs.registry import job


@job("chat_reply")
def fetch_reply(progress: Progress, chat_id: int, position: int, attempt: int) -> None:
    chat = Chat.objects.select_related("share__system").get(pk=chat_id)
    if not is_awaited(chat, position, attempt):
        return
    outcome: str | Failure
    try:
        outcome = ask(chat.share.system, chat.turns)
    except Failure as failure:
        outcome = failure
    take_reply(chat_id, position, attempt, outcome)
