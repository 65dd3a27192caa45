"""A round, as the crowd's pages and payments see it."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from django.db.models import F, QuerySet
from django.urls import reverse

from annotation import locks
from annotation.actions import exclusions
from annotation.actions.seats import hand_over
from annotation.models import Round
from annotation.queries.clashes import clashes_in
from annotation.queries.seats import panel_is_seated
from annotation.sql.standings import dialogues_done_in, flagged_in, standings_in
from core.errors import Refusal
from crowd.models import Participant, Posting
from crowd.work import Clash, Standing, Work


class RoundWork(Work):
    kind = Posting.Kind.ROUND
    frame = "studio/round_base.html"

    def __init__(self, round: Round) -> None:
        super().__init__(round.posting, round.name)
        self.round = round

    @classmethod
    def of(cls, posting: Posting) -> "RoundWork | None":
        round = Round.objects.filter(posting=posting).first()
        if round is None:
            return None
        round.posting = posting
        return cls(round)

    @classmethod
    def postings(cls) -> QuerySet[Posting]:
        return Posting.objects.filter(round__in=Round.objects.all()).annotate(title=F("round__name"))

    @property
    def is_over(self) -> bool:
        return self.round.state == Round.State.CLOSED or (self.round.fixed_panel and panel_is_seated(self.round))

    @property
    def takes_workers(self) -> bool:
        return self.round.origin == Round.Origin.WORKERS

    @property
    def preview_url(self) -> str:
        return reverse("annotation:preview", args=[self.round.pk])

    def cautions(self) -> list[str]:
        is_unlimited = not (self.round.dialogues_per_worker or self.round.fixed_panel)
        raised = {
            "This round is not open yet, so workers who arrive will wait.": self.round.state == Round.State.DRAFT,
            "This round has no room for newcomers. Those who arrive are told so, and get no code.": self.is_over,
            "There is a reward but no limit on dialogues per worker, so the first to arrive can't finish until they "
            "have labelled everything. Set a limit in the round's settings.": is_unlimited and self.posting.reward > 0,
        }
        return [caution for caution, applies in raised.items() if applies]

    def frame_context(self, tab: str) -> dict[str, Any]:
        return {"round": self.round, "tab": tab}

    def standings(self, participant_ids: Collection[int] | None = None) -> dict[int, Standing]:
        return standings_in(self.round, participant_ids)

    def flagged(self) -> Collection[int]:
        return flagged_in(self.round)

    def dialogues_done(self, participant_ids: Collection[int] | None = None) -> dict[int, int]:
        return dialogues_done_in(self.round, participant_ids)

    def exclude(self, participant: Participant, reason: str, *, reopen: bool) -> None:
        exclusions.exclude(participant, reason, reopen=reopen)

    def reinstate(self, participant: Participant) -> None:
        exclusions.reinstate(participant)

    def clashes(self, participant_id: int | None = None) -> list[Clash]:
        return clashes_in(self.round, participant_id)

    def hold(self) -> None:
        locks.hold_round(self.round.pk)

    def erase(self, participant: Participant) -> None:
        exclusions.erase(participant)
        with suppress(Refusal):  # they have no seat that the round waits for
            hand_over(self.round, participant)
