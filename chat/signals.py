from typing import NamedTuple

from django.dispatch import Signal


class Use(NamedTuple):
    by: str  # such as "The collection talks"
    has_made_dialogues: bool


# Sent with `system`. Each receiver returns a list of `Use`.
finding_uses = Signal()
