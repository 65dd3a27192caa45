from collection.actions.replies import fetch_reply
from jobs.registry import job

job("chat_reply")(fetch_reply)
