from chat.models import System
from chat.signals import Use, finding_uses


def uses_of(system: System) -> list[Use]:
    return [use for _, uses in finding_uses.send(System, system=system) for use in uses] if system.pk else []
