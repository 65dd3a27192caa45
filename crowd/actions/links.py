"""Adding, changing and revoking links."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from core.fields import assign
from crowd import prolific
from crowd.actions.postings import hold_posting
from crowd.ids import clean_id, folded
from crowd.models import Link, Ticket, new_completion_code
from crowd.work import Work

Kind, CODES = Link.Kind, Link.CODES
MOST_INVITATIONS = 1000
OPTIONS: dict[str, tuple[str, ...]] = {
    Kind.LINK: ("group", "platform", "asks_id", *CODES, "shared_computers"),
    Kind.PROLIFIC: ("group", *CODES, "is_signed", "workspace_id", "study_id", "shared_computers"),
    Kind.INVITATION: ("group",),
}
EVERY_OPTION = tuple(dict.fromkeys(name for names in OPTIONS.values() for name in names))
GROUPS: dict[str, str] = {Kind.LINK: "crowd", Kind.PROLIFIC: "prolific", Kind.INVITATION: "experts"}


def add_link(work: Work, kind: str, **options: Any) -> Link:
    """A plain link, or a Prolific study. Prolific needs all three codes, so those not given are made up."""
    _check_takes_workers(work)
    link = Link(posting=work.posting, kind=kind, group=GROUPS[kind])
    change_link(link, **options)
    return link


def change_link(link: Link, **options: Any) -> None:
    """A new group applies only to later arrivals."""
    if foreign := sorted(options.keys() - set(OPTIONS[link.kind])):
        raise Refusal(f"{foreign[0]} is not an option of this kind of link ({link.kind}).")
    platform = folded(link.platform)
    assign(link, options)
    link.platform = clean_id(link.platform)[: Link._meta.get_field("platform").max_length]
    if link.pk and folded(link.platform) != platform and link.submissions.exists():
        raise Refusal(
            "Workers have joined by this link, and under another platform they would be new people. Add a link instead."
        )
    if link.kind == Kind.PROLIFIC:
        assign(link, {name: new_completion_code() for name in CODES if not getattr(link, name)})
        assign(link, {name: prolific.code_in(getattr(link, name)) for name in CODES})
    if link.completion_code and link.completion_code in (link.screen_out_code, link.no_consent_code):
        raise Refusal("The completion code must differ from the other codes, or workers who leave early are paid.")
    link.save(update_fields={*options, *CODES} if link.pk else None)


@transaction.atomic
def invite(work: Work, names: Iterable[str], group: str = GROUPS[Kind.INVITATION]) -> list[Link]:
    """One personal link for each name. Someone who already has a live one keeps it."""
    _check_takes_workers(work)
    invitees = list(dict.fromkeys(filter(None, map(clean_id, names))))
    if not 1 <= len(invitees) <= MOST_INVITATIONS:
        raise Refusal(f"Give from 1 to {MOST_INVITATIONS:,} names.")
    pattern = Link()
    assign(pattern, {"group": group})
    live = hold_posting(work.posting).links.filter(kind=Kind.INVITATION, revoked_at=None)
    links = {link.invitee: link for link in live}
    new = Link.objects.bulk_create(
        Link(posting=work.posting, kind=Kind.INVITATION, invitee=name, group=pattern.group)
        for name in invitees
        if name not in links
    )
    links |= {link.invitee: link for link in new}
    return [links[name] for name in invitees]


@transaction.atomic
def revoke(link: Link) -> None:
    """Nobody new gets in. Those who came through a shared link can finish, but an invitation's holder is put out."""
    if not Link.objects.filter(pk=link.pk, revoked_at=None).update(revoked_at=timezone.now()):
        return
    link.refresh_from_db()
    if link.kind == Kind.INVITATION:
        Ticket.objects.filter(participant__link=link).delete()
        link.participants.update(device_digest="")
        if not link.participants.exists():
            Link.objects.filter(pk=link.pk).delete()  # all that it still holds is a person's name


def _check_takes_workers(work: Work) -> None:
    if not work.takes_workers:
        raise Refusal(f"The votes in {work.title} were imported or simulated, so workers can't join it.")
