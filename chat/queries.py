from typing import Any

from chat.models import System
from chat.signals import Use, finding_uses


def uses_of(system: System) -> list[Use]:
    replies: list[tuple[Any, Any]] = finding_uses.send(System, system=system) if system.pk else []
    return [use for _, uses in replies for use in uses]
