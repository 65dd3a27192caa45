"""Who is looking at a round's answers. A team member must label a dialogue before they see others' answers on it."""

from collections.abc import Collection
from functools import cached_property
from typing import TypeVar

from django.db.models import Model, QuerySet

from annotation.actions.corrections import record_seen
from annotation.queries.team import Account, dialogues_to_label, participations_of
from core.bulk import in_chunks
from core.errors import Refusal

Row = TypeVar("Row", bound=Model)
_IDS_PER_QUERY = 10_000


class Viewer:
    def __init__(self, user: Account | None) -> None:
        self.user = user

    @cached_property
    def hidden(self) -> frozenset[int]:
        """The ids of the dialogues that they still have to label."""
        return frozenset(dialogues_to_label(self.user) if self.user else ())

    def narrow(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        """To those that they may see, of rows that have a `target`."""
        return rows.exclude(target__turn__dialogue__in=dialogues_to_label(self.user)) if self.user else rows

    def show(self, dialogue_ids: Collection[int]) -> None:
        """Call it before showing them answers. From then on they can't correct their own on these dialogues."""
        if not self.hidden.isdisjoint(dialogue_ids):
            raise Refusal("You still have to label this dialogue, so you can't see others' answers on it yet.")
        if self.user and dialogue_ids and participations_of(self.user).exists():
            for chunk in in_chunks(set(dialogue_ids), _IDS_PER_QUERY):
                record_seen(self.user, chunk)


OUTSIDER = Viewer(None)  # a command or a job
