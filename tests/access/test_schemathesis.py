"""Generated requests, valid and not, to every operation of the schema. No job runs, so no chat system is called."""

import re

import pytest
import schemathesis
from django.db import transaction
from django.test.client import ClientHandler
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import CHECKS, load_all_checks

from tests.access.arguments import path_arguments, query_arguments
from tests.access.walking import every_route
from tests.access.world import build_world
from tests.support.clients import api_client

EXAMPLES = 4
CHECKED = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def rolled_back(handler):
    """A WSGI application in which each request meets the same data."""

    def application(environ, start_response):
        with transaction.atomic():
            reply = handler(environ)
            body = reply.getvalue()
            transaction.set_rollback(True)
        start_response(f"{reply.status_code} {reply.reason_phrase}", list(reply.items()))
        return [body]

    return application


@pytest.mark.slow
def test_every_reply_agrees_with_the_schema(db, subtests):
    world, headers = build_world(), {"Authorization": f"Bearer {api_client('admin').token}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", rolled_back(ClientHandler()))
    routes = {"/" + re.sub(r"<\w+:(\w+)>", r"{\1}", route): (name, route) for name, route in every_route()}
    load_all_checks()
    checks = CHECKS.get_by_names(CHECKED)

    for found in schema.get_all_operations():
        operation = found.ok()
        name, route = routes[operation.path]
        real = {"path_parameters": path_arguments(world, name, route)}
        valid = operation.as_strategy(**real)
        can_be_invalid = operation.query or operation.body
        invalid = operation.as_strategy(GenerationMode.NEGATIVE, **real) if can_be_invalid else valid

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(valid | invalid)
        def generated(case):
            case.call_and_validate(headers=headers, checks=checks)

        with subtests.test(operation.label):
            if operation.method.upper() == "GET":
                # Generated names meet nothing, so one request is made to get a reply with data in it.
                case = operation.Case(**real, query=query_arguments(world, name))
                assert case.call_and_validate(headers=headers, checks=checks).status_code == 200
            generated()
