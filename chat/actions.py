"""Registering, testing and removing a system, and tying its key."""

from typing import Any

from django.db import transaction

from chat.models import KeyTie, System, without_token_limits
from chat.queries import uses_of
from chat.validators import origin_of
from core.errors import NotFound, Refusal
from core.fields import assign, check_name
from jobs.actions import enqueue
from jobs.models import Job


@transaction.atomic
def save_system(system: System, *, by_admin: bool = False, by_operator: bool = False, **changes: Any) -> System:
    """Once a system has made a dialogue, what it is stays fixed, or one subset would mix two systems.

    The operator ties a key by naming it. A form names it every time, so an admin's ties only a key that has no tie.
    """
    stored = System.objects.filter(pk=system.pk).first()
    assign(system, changes | {"parameters": changes.get("parameters", system.parameters) or {}})
    if System.objects.filter(name=check_name(system.name, "system")).exclude(pk=system.pk).exists():
        raise Refusal(f"There is a system named {system.name!r} already.")
    changed = [name for name, value in _what_it_is(system).items() if stored and _what_it_is(stored)[name] != value]
    if changed and any(use.has_made_dialogues for use in uses_of(system)):
        raise Refusal(f"{stored} has made dialogues, so its {changed[0]} can't change. Register a new system instead.")
    if variable := system.key_variable:
        is_untied = not KeyTie.objects.filter(variable=variable).exists()
        if "key_variable" in changes and (by_operator or (by_admin and is_untied)):
            tie_key(variable, system.url)
        if complaint := KeyTie.objects.complaint(variable, origin_of(system.url)):
            raise Refusal(f"{complaint} So can `hatan system tie`." if by_operator else complaint)
    system.save()
    return system


def _what_it_is(system: System) -> dict[str, Any]:
    parameters = without_token_limits(system.parameters)
    return {"name": system.name, "model": system.model, "prompt": system.prompt, "parameters": parameters}


def tie_key(variable: str, origin: str) -> KeyTie:
    """For admins and the operator only. `origin` may be a whole endpoint."""
    return KeyTie.objects.get_or_create(**_checked_tie(variable, origin))[0]


def untie_key(variable: str, origin: str) -> None:
    tie = _checked_tie(variable, origin)
    if not KeyTie.objects.filter(**tie).delete()[0]:
        raise NotFound("{variable} is not tied to {origin}.".format(**tie))


def _checked_tie(variable: str, origin: str) -> dict[str, Any]:
    assign(tie := KeyTie(), {"variable": variable, "origin": origin})
    return {"variable": tie.variable, "origin": origin_of(tie.origin)}


@transaction.atomic
def delete_system(system: System) -> None:
    if uses := uses_of(system):
        raise Refusal(f"{uses[0].by} uses {system}, so it can't be deleted.")
    system.delete()


def start_test(system: System) -> Job:
    """A background worker makes the call, as it will in a chat, since only it needs to have the key."""
    title, params = f"Test the connection to {system}", {"system_id": system.pk}
    return enqueue("test_system", title, params, key=system.job_key, queue=Job.Queue.CHATS)
