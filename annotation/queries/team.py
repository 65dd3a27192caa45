"""Accounts that also label. An account is the invited annotator whose invitation has its user name."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.models import Assignment, Round, Task
from crowd.models import Link, Participant, Worker

Account = AbstractBaseUser | AnonymousUser
_UNFINISHED = (Assignment.State.LEASED, Assignment.State.LAPSED)


def invitations_of(user: Account) -> QuerySet[Link]:
    return Link.objects.filter(kind=Link.Kind.INVITATION, invitee__iexact=user.get_username(), revoked_at=None)


def participations_of(user: Account) -> QuerySet[Participant]:
    name = user.get_username()
    return Participant.objects.filter(worker__source=Worker.Source.INVITATION, worker__external_id__iexact=name)


def dialogues_to_label(user: Account) -> "QuerySet[Task, int]":
    """The ids of the dialogues that may still be dealt to this account, so that it must not see others' answers.

    It runs no query by itself, and can be used inside one.
    """
    mine = participations_of(user)
    over = mine.filter(Q(finished_at__isnull=False) | Q(excluded_at__isnull=False) | Q(has_left_seat=True)).values(
        "posting"
    )
    rounds = Round.objects.filter(state=Round.State.OPEN, posting__in=invitations_of(user).values("posting"))
    taken = Assignment.objects.filter(task=OuterRef("pk"), participant__in=mine)
    tasks = Task.objects.filter(round__in=rounds.exclude(posting__in=over))
    tasks = tasks.filter(Q(counted__lt=F("wanted")) | Exists(taken.filter(state=Assignment.State.LEASED)))
    return tasks.exclude(Exists(taken.exclude(state__in=_UNFINISHED))).values_list("dialogue_id", flat=True)
