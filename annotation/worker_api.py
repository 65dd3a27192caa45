"""The worker loop."""

import msgspec
from django.http import HttpRequest

from annotation.actions.assignments import Reply, lease_next, skip_dialogue, submit_answers
from annotation.answers import Answer, Comment
from annotation.payload import rendered
from crowd.http import read_body, ticket_digest, worker_endpoint


class Submission(msgspec.Struct):
    answers: list[Answer]
    go_on: bool = msgspec.field(name="continue", default=False)


class Skip(msgspec.Struct):
    reason: Comment = ""


@worker_endpoint
def next_assignment(request: HttpRequest) -> Reply:
    return rendered(lease_next(ticket_digest(request)))


@worker_endpoint
def submit(request: HttpRequest, assignment_id: int) -> Reply:
    digest, body = ticket_digest(request), read_body(request, Submission)
    return rendered(submit_answers(digest, assignment_id, body.answers, go_on=body.go_on))


@worker_endpoint
def skip(request: HttpRequest, assignment_id: int) -> Reply:
    return rendered(skip_dialogue(ticket_digest(request), assignment_id, read_body(request, Skip).reason))
