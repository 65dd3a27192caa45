"""The worker API's calls for chatting."""

from typing import Annotated, Any

import msgspec
from django.http import HttpRequest

from collection.actions.chats import leave_chat, read_chat, send_message
from collection.actions.workers import deal_next
from crowd.http import read_body, ticket_digest, worker_endpoint


class Message(msgspec.Struct):
    position: Annotated[int, msgspec.Meta(ge=0)]
    text: str


@worker_endpoint
def next_chat(request: HttpRequest) -> dict[str, Any]:
    return deal_next(ticket_digest(request))


@worker_endpoint
def chat(request: HttpRequest, chat_id: int) -> dict[str, Any]:
    return read_chat(ticket_digest(request), chat_id)


@worker_endpoint
def message(request: HttpRequest, chat_id: int) -> dict[str, Any]:
    digest, body = ticket_digest(request), read_body(request, Message)
    return send_message(digest, chat_id, body.position, body.text)


@worker_endpoint
def leave(request: HttpRequest, chat_id: int) -> dict[str, Any]:
    return leave_chat(ticket_digest(request), chat_id)
