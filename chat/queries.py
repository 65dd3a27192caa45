from typing import Any

from chat.models import SYSTEM_FIELDS, System
from chat.signals import Use, finding_uses
from jobs.models import Job


def system_details(system: System) -> dict[str, Any]:
    return {name: getattr(system, name) for name in SYSTEM_FIELDS}


def uses_of(system: System) -> list[Use]:
    return [use for _, uses in finding_uses.send(System, system=system) for use in uses] if system.pk else []


def latest_test(system: System) -> Job | None:
    return Job.objects.filter(key=f"system {system.pk}").first()
