"""The worker API's calls with which an invited annotator looks back and corrects."""

from typing import Annotated, Any

import msgspec
from django.db import transaction
from django.http import HttpRequest

from annotation.actions.corrections import correct_answers
from annotation.answers import Answer
from annotation.payload import rendered
from annotation.queries.answers import answer_list, answered_dialogue
from annotation.sql.callers import lock_caller
from crowd.http import read_body, ticket_digest, worker_endpoint


class Page(msgspec.Struct):
    page: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] = 1


class Corrections(msgspec.Struct):
    answers: list[Answer]


@worker_endpoint
def own_answers(request: HttpRequest) -> dict[str, Any]:
    digest, body = ticket_digest(request), read_body(request, Page) if request.body else Page()
    with transaction.atomic():
        return answer_list(lock_caller(digest), body.page)


@worker_endpoint
def answered(request: HttpRequest, assignment_id: int) -> dict[str, Any]:
    with transaction.atomic():
        reply = answered_dialogue(lock_caller(ticket_digest(request)), assignment_id)
    return rendered(reply)


@worker_endpoint
def correct(request: HttpRequest, assignment_id: int) -> dict[str, Any]:
    digest, body = ticket_digest(request), read_body(request, Corrections)
    return {"saved": True, "corrected": correct_answers(digest, assignment_id, body.answers)}
