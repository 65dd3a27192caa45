"""Leaving a worker's answers out of the figures, and taking them back in, and erasing what they wrote."""

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from annotation import locks
from annotation.actions.rounds import close_if_full, is_full, open_round
from annotation.actions.seats import take_seat
from annotation.models import Assignment, Clash, Correction, Judgement, Round, Task
from annotation.queries.seats import holders_of
from annotation.sql.places import round_prior, update_wanted
from core.errors import Refusal
from crowd.models import Participant

State, Status = Assignment.State, Judgement.Status


@transaction.atomic
def exclude(participant: Participant, reason: str, *, reopen: bool = False) -> None:
    """Frees the worker's places. With `reopen`, a round that closed because it was full opens again to refill them."""
    if not reason.strip():
        raise Refusal("Give a reason for excluding this annotator. It is shown in reports and exports.")
    round = _begin_change(participant)
    participant.excluded_at, participant.excluded_reason = timezone.now(), reason.strip()
    participant.save(update_fields=["excluded_at", "excluded_reason"])

    counted = participant.assignments.filter(state=State.COUNTED)
    Task.objects.filter(pk__in=counted.values("task")).update(counted=F("counted") - 1)
    counted.update(state=State.EXCLUDED)
    # An exercise holds no place. It stays theirs, so that a test is still to be taken if they are reinstated.
    participant.assignments.filter(state=State.LEASED, task__isnull=False).update(state=State.LAPSED)
    for answers in (participant.judgements, participant.notes):
        answers.filter(status=Status.COUNTED).update(status=Status.EXCLUDED)
    _reconsider_stopping(round, participant.assignments.filter(state=State.EXCLUDED))

    if reopen and round.closed_when_full and not is_full(round.pk):
        open_round(round)


def reinstate(participant: Participant) -> None:
    """The answers count again where their places are still free, and are surplus where those were refilled."""
    with transaction.atomic():
        round = _begin_change(participant)
        participant.excluded_at, participant.excluded_reason = None, ""
        participant.save(update_fields=["excluded_at", "excluded_reason"])

        excluded = participant.assignments.filter(state=State.EXCLUDED)
        refilled = _refilled(round, participant, excluded)
        for answers in (participant.judgements, participant.notes):
            hidden = answers.filter(status=Status.EXCLUDED)
            hidden.filter(target__task__in=refilled).update(status=Status.SURPLUS)
            hidden.update(status=Status.COUNTED)
        excluded.filter(task__in=refilled).update(state=State.SURPLUS)
        Task.objects.filter(pk__in=excluded.values("task")).update(counted=F("counted") + 1)
        _reconsider_stopping(round, excluded)
        excluded.update(state=State.COUNTED)
    close_if_full(round.pk)


def erase(participant: Participant) -> None:
    """Their votes stay. Call it holding the round."""
    Correction.objects.filter(judgement__participant=participant).update(comment="")
    participant.notes.all().delete()  # with their corrections, since a note is nothing but its text
    participant.judgements.update(comment="", extra=None)
    participant.assignments.filter(state=State.LEASED).update(state=State.LAPSED)
    participant.assignments.exclude(skip_reason="").update(skip_reason="")
    for rows in (participant.assignments.all(), Clash.objects.filter(assignment__participant=participant)):
        for pk, answers in list(rows.filter(answers__isnull=False).values_list("pk", "answers")):
            rows.filter(pk=pk).update(answers=[answer | {"comment": ""} for answer in answers or ()])


def _refilled(round: Round, participant: Participant, excluded: QuerySet[Assignment]) -> list[int]:
    """The worker's tasks that have no room for them. A fixed panel that filled their seat has none anywhere."""
    tasks = Task.objects.filter(pk__in=excluded.values("task"))
    # In a closed round no lease holds a place, since what comes of it will be surplus.
    holding = [State.LEASED] if round.state == Round.State.OPEN else []
    live = Q(assignments__state__in=holding, assignments__expires_at__gt=timezone.now())
    full = tasks.annotate(held=Count("assignments", filter=live)).filter(places__lte=F("counted") + F("held"))
    refilled = list(full.values_list("pk", flat=True))
    if not (round.fixed_panel and round.origin == Round.Origin.WORKERS and tasks.exists()):
        return refilled
    participant.refresh_from_db(fields=["seat", "has_left_seat"])
    holders = {seat: it for seat, it in holders_of(round.pk).items() if it.is_settled or holding}
    seat = (
        participant.seat
        if participant.has_left_seat
        else take_seat(round.pk, round.annotators, participant.pk, holders)
    )
    if seat:
        tasks = tasks.filter(live | Q(assignments__state=State.COUNTED), assignments__participant__seat=seat)
    return refilled + list(tasks.values_list("pk", flat=True))


def _reconsider_stopping(round: Round, assignments: QuerySet[Assignment]) -> None:
    if round.stop_early:
        prior = round_prior(round.pk)
        for task_id in assignments.values_list("task_id", flat=True):
            update_wanted(task_id, round.annotators, round.stop_early, prior)


def _begin_change(participant: Participant) -> Round:
    rounds = Round.objects.filter(posting=participant.posting_id)
    locks.hold_round(rounds.values_list("pk", flat=True).get())
    rounds.update(vote_revisions=F("vote_revisions") + 1)
    return rounds.get()
