"""What a posting is for. A round and a collection each subclass `Work` in their app's `crowd_work` module."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any, ClassVar, NamedTuple

from django.db.models import QuerySet
from django.utils.module_loading import autodiscover_modules

from core.errors import NotFound
from crowd.models import Participant, Posting

SKIPS_OFTEN = "skips often"


class Score(NamedTuple):
    marks: int
    out_of: int


class Standing(NamedTuple):
    """What one worker has done."""

    dialogues: int = 0  # all that are paid for, whether or not they count in the figures
    seconds: float = 0.0  # spent on dialogues
    last_at: datetime | None = None  # when they last handed one in
    surplus: int = 0
    skipped: int = 0
    checks: Score | None = None
    test: Score | None = None
    flags: tuple[str, ...] = ()  # short phrases, such as "too fast"


class Clash(NamedTuple):
    """One turn of a dialogue that was handed in again, with another answer. The first answer is the one that counts."""

    participant_id: int
    dialogue: str
    turn: int
    first: str
    first_comment: str
    second: str
    second_comment: str
    given_at: datetime


def skips_often(done: int, skipped: int) -> bool:
    return 4 * skipped > done


class Work(ABC):
    kind: ClassVar[str]  # a `Posting.Kind`
    frame: ClassVar[str]  # the template that crowd pages extend. It leaves the block `page` to them.

    def __init__(self, posting: Posting, title: str) -> None:
        self.posting, self.title = posting, title

    @classmethod
    @abstractmethod
    def of(cls, posting: Posting) -> "Work | None":
        """None while the round or collection is hidden."""

    @classmethod
    @abstractmethod
    def postings(cls) -> QuerySet[Posting]:
        """All of this kind that researchers can see, each annotated with its `title`."""

    @property
    @abstractmethod
    def is_over(self) -> bool:
        """Whether a newcomer can get no work, and so is told that before they are asked anything."""

    @property
    def takes_workers(self) -> bool:
        """False where the votes were imported or simulated."""
        return True

    @property
    def preview_url(self) -> str | None:
        """Where a researcher can walk a worker's path without leaving data."""
        return None

    def cautions(self) -> list[str]:
        """What a researcher should know before handing out a link."""
        return []

    @abstractmethod
    def frame_context(self, tab: str) -> dict[str, Any]:
        """What `frame` needs. `tab` is "workers" or "recruiting"."""

    @abstractmethod
    def standings(self, participant_ids: Collection[int] | None = None) -> dict[int, Standing]:
        """By participant id, in a fixed number of queries. Those who did nothing may be missing."""

    def flagged(self) -> Collection[int]:
        """The ids of the participants whose standing has a flag."""
        return ()

    def dialogues_done(self, participant_ids: Collection[int] | None = None) -> dict[int, int]:
        """The one part of `standings` that pay depends on. Override it where it can be had faster."""
        return {pk: standing.dialogues for pk, standing in self.standings(participant_ids).items()}

    def clashes(self, participant_id: int | None = None) -> list[Clash]:
        return []

    @abstractmethod
    def hold(self) -> None:
        """Waits for the workers' requests under way, and holds off new ones until commit."""

    @abstractmethod
    def exclude(self, participant: Participant, reason: str, *, reopen: bool) -> None:
        """Sets `excluded_at` and `excluded_reason`, and frees the worker's places."""

    @abstractmethod
    def reinstate(self, participant: Participant) -> None:
        """Undoes `exclude`."""

    @abstractmethod
    def erase(self, participant: Participant) -> None:
        """Removes the free text that the worker wrote beside their work, and frees the place that they hold."""


@cache
def kinds_of_work() -> dict[str, type[Work]]:
    autodiscover_modules("crowd_work")
    return {work.kind: work for work in Work.__subclasses__()}


def work_of(posting: Posting) -> Work:
    if work := kinds_of_work()[posting.kind].of(posting):
        return work
    raise NotFound(f"There is no such {posting.kind}.")


def work_with_id(posting_id: int) -> Work:
    if posting := Posting.objects.filter(pk=posting_id).first():
        return work_of(posting)
    raise NotFound("There is no such round or collection.")


def work_named(kind: str, name: str) -> Work:
    if "\0" not in name and (posting := kinds_of_work()[kind].postings().filter(title=name).first()):  # type: ignore[misc]
        return work_of(posting)
    raise NotFound(f"There is no {kind} named {name!r}.")
