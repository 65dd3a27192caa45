"""Adding, changing and revoking links."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from core.fields import assign
from crowd import prolific
from crowd.actions.arrivals import clean_id
from crowd.actions.postings import hold_posting
from crowd.models import Entrance, Ticket, new_completion_code
from crowd.work import Work

Kind, CODES = Entrance.Kind, Entrance.CODES
MOST_INVITATIONS = 1000
OPTIONS: dict[str, tuple[str, ...]] = {
    Kind.LINK: ("group", "asks_id", *CODES),
    Kind.PROLIFIC: ("group", *CODES, "is_signed", "study_id"),
    Kind.INVITATION: ("group",),
}
GROUPS: dict[str, str] = {Kind.LINK: "crowd", Kind.PROLIFIC: "prolific", Kind.INVITATION: "experts"}


def add_entrance(work: Work, kind: str, **options: Any) -> Entrance:
    """A plain link, or a Prolific study. Prolific needs all three codes, so those not given are made up."""
    _check_takes_workers(work)
    entrance = Entrance(posting=work.posting, kind=kind, group=GROUPS[kind])
    change_entrance(entrance, **options)
    return entrance


def change_entrance(entrance: Entrance, **options: Any) -> None:
    """Workers who are already in keep their group."""
    if foreign := sorted(options.keys() - set(OPTIONS[entrance.kind])):
        raise Refusal(f"{foreign[0]} is not an option of this kind of link ({entrance.kind}).")
    assign(entrance, options)
    if entrance.kind == Kind.PROLIFIC:
        assign(entrance, {name: new_completion_code() for name in CODES if not getattr(entrance, name)})
        assign(entrance, {name: prolific.code_in(getattr(entrance, name)) for name in CODES})
    if entrance.completion_code and entrance.completion_code in (entrance.screen_out_code, entrance.no_consent_code):
        raise Refusal("The completion code must differ from the other codes, or workers who leave early are paid.")
    entrance.save(update_fields=OPTIONS[entrance.kind] if entrance.pk else None)


@transaction.atomic
def invite(work: Work, names: Iterable[str], group: str = GROUPS[Kind.INVITATION]) -> list[Entrance]:
    """One personal link for each name. Someone who already has a live one keeps it."""
    _check_takes_workers(work)
    invitees = list(dict.fromkeys(filter(None, map(clean_id, names))))
    if not 1 <= len(invitees) <= MOST_INVITATIONS:
        raise Refusal(f"Give from 1 to {MOST_INVITATIONS:,} names.")
    pattern = Entrance()
    assign(pattern, {"group": group})
    live = hold_posting(work.posting).entrances.filter(kind=Kind.INVITATION, revoked_at=None)
    links = {entrance.invitee: entrance for entrance in live}
    new = Entrance.objects.bulk_create(
        Entrance(posting=work.posting, kind=Kind.INVITATION, invitee=name, group=pattern.group)
        for name in invitees
        if name not in links
    )
    links |= {entrance.invitee: entrance for entrance in new}
    return [links[name] for name in invitees]


@transaction.atomic
def revoke(entrance: Entrance) -> None:
    """Nobody new gets in. Those who came through a shared link can finish, but an invitation's holder is put out."""
    if not Entrance.objects.filter(pk=entrance.pk, revoked_at=None).update(revoked_at=timezone.now()):
        return
    entrance.refresh_from_db()
    if entrance.kind == Kind.INVITATION:
        Ticket.objects.filter(participant__entrance=entrance).delete()
        entrance.participants.update(device_digest="")
        if not entrance.participants.exists():
            Entrance.objects.filter(pk=entrance.pk).delete()  # all that it still holds is a person's name


def _check_takes_workers(work: Work) -> None:
    if not work.takes_workers:
        raise Refusal(f"The votes in {work.title} were imported or simulated, so workers can't join it.")
