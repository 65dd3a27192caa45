"""Registering, testing and removing a system."""

from typing import Any

from django.db import transaction

from chat.models import System
from chat.queries import uses_of
from core.errors import Refusal
from core.fields import assign, check_name
from jobs.actions import enqueue
from jobs.models import Job

_WHAT_IT_IS = ("name", "model", "prompt", "parameters")


@transaction.atomic
def save_system(system: System, **changes: Any) -> System:
    """Once a system has made a dialogue, what it is stays fixed, or one subset would mix two systems."""
    stored = System.objects.filter(pk=system.pk).first()
    assign(system, changes | {"parameters": changes.get("parameters", system.parameters) or {}})
    if System.objects.filter(name=check_name(system.name, "system")).exclude(pk=system.pk).exists():
        raise Refusal(f"There is a system named {system.name!r} already.")
    changed = [name for name in _WHAT_IT_IS if stored and getattr(stored, name) != getattr(system, name)]
    if changed and any(use.has_made_dialogues for use in uses_of(system)):
        raise Refusal(f"{stored} has made dialogues, so its {changed[0]} can't change. Register a new system instead.")
    system.save()
    return system


@transaction.atomic
def delete_system(system: System) -> None:
    if uses := uses_of(system):
        raise Refusal(f"{uses[0].by} uses {system}, so it can't be deleted.")
    system.delete()


def start_test(system: System) -> Job:
    """A background worker makes the call, as it will in a chat, since only it needs to have the key."""
    title, params = f"Test the connection to {system}", {"system_id": system.pk}
    return enqueue("test_system", title, params, key=system.job_key, queue=Job.Queue.CHATS)
