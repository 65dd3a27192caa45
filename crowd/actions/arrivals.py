"""A worker's arrival.

Anyone who knows a worker's id may continue their work, since that is all that a plain link has to go on. A token is
trusted, and so speaks for the worker, only if the arrival proves more than that.
"""

import secrets
import unicodedata
from collections.abc import Mapping
from typing import Annotated, NamedTuple

from django.db import transaction
from django.db.models import Q
from msgspec import Meta, Struct

from access.models import digest_of
from crowd import prolific
from crowd.actions import steps
from crowd.actions.steps import first_stage
from crowd.http import DeadLink, Denial, UnknownTicket
from crowd.models import Link, Participant, Posting, Ticket, Worker, new_pseudonym
from crowd.queries.links import find_link

Kind, Stage = Link.Kind, Participant.Stage
ID_LENGTH = 200
Id = Annotated[str, Meta(max_length=ID_LENGTH)]
_WITHDRAWN = "This link has been withdrawn."
ANSWER_LENGTH = 1000


class Arrival(Struct):
    code: Id
    worker: Id = ""
    device: Annotated[str, Meta(min_length=16, max_length=200)] | None = None
    study: Id = ""
    session: Id = ""
    prolific_token: Annotated[str, Meta(max_length=16_384)] = ""


class Joined(NamedTuple):
    token: str
    is_trusted: bool


def clean_id(text: str) -> str:
    """An id as people type it: with stray spaces, in full-width letters, or with invisible marks from a paste."""
    visible = (char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")
    cleaned = " ".join("".join(visible).split())
    if len(cleaned) > ID_LENGTH or not cleaned.isprintable():
        raise Denial("bad_id", f"An id must be at most {ID_LENGTH} printable characters.")
    return cleaned


def join(arrival: Arrival) -> Joined:
    link = find_link(arrival.code)
    # Salted, so that the same browser can't be followed from one posting to the next.
    device = digest_of(f"{link.posting_id} {arrival.device}") if arrival.device else ""
    external_id = _identify(link, arrival, device)
    is_proven = link.kind == Kind.INVITATION
    if (link.revoked_at or link.is_signed) and not _is_back(link, external_id, device):
        if link.revoked_at:
            raise DeadLink("revoked", _WITHDRAWN)
        prolific.verify_arrival(link, arrival.prolific_token, (external_id, arrival.study, arrival.session))
        is_proven = True
    submission_id = arrival.session if link.kind == Kind.PROLIFIC else ""
    with transaction.atomic():
        if link.kind == Kind.INVITATION and not _hold_invitation(link):
            raise DeadLink("revoked", _WITHDRAWN)
        # The worker's row is locked, so their joins take turns, even in two postings that bar each other.
        worker, is_new = Worker.objects.select_for_update(no_key=True).get_or_create(
            source=link.kind, external_id=external_id, defaults={"name": new_pseudonym()}
        )
        known = None if is_new else worker.participations.filter(posting=link.posting_id).first()
        if known:
            is_trusted = _rejoin(known, link, device, submission_id, is_proven=is_proven)
            return Joined(issue_ticket(known, is_trusted=is_trusted), is_trusted)
        participant = Participant.objects.create(
            posting=link.posting,
            worker=worker,
            link=link,
            group=link.group,
            stage=Stage.BARRED if _is_barred(link.posting, external_id) else first_stage(link.posting),
            device_digest=device,
            submission_id=submission_id,
        )
        return Joined(issue_ticket(participant, is_trusted=True), True)


def _identify(link: Link, arrival: Arrival, device: str) -> str:
    if link.kind == Kind.INVITATION:
        return link.invitee
    if link.kind == Kind.PROLIFIC:
        prolific.check_ids(arrival.worker, arrival.study, arrival.session)
        if link.study_id and arrival.study != link.study_id:
            raise Denial("bad_arrival", "This link belongs to another Prolific study.")
        return arrival.worker
    if not link.asks_id:
        return f"anonymous-{device[:20] or secrets.token_hex(10)}"
    if external_id := clean_id(arrival.worker):
        return external_id
    raise Denial("bad_id", "Give your worker id.")


def _is_back(link: Link, external_id: str, device: str) -> bool:
    """Whether this browser came in here before. By now the link may be revoked, or its signature expired."""
    same = link.participants.filter(worker__source=link.kind, worker__external_id=external_id)
    return bool(device) and same.filter(device_digest=device).exists()


def _hold_invitation(link: Link) -> bool:
    """Revoking an invitation ends its tokens, so none may be issued while that happens."""
    return bool(Link.objects.select_for_update(no_key=True).filter(pk=link.pk, revoked_at=None))


def _rejoin(participant: Participant, link: Link, device: str, submission_id: str, *, is_proven: bool) -> bool:
    """Returns whether the arrival is trusted. One that isn't changes nothing about the worker."""
    came_signed = Link.objects.filter(pk=participant.link_id or 0, is_signed=True).exists()
    if not is_proven and not (device and device == participant.device_digest):
        if came_signed:
            raise Denial("bad_arrival", "You began through a signed link. Open the study from Prolific again.")
        return False
    changes: dict[str, object] = {}
    if is_proven:
        changes = {"link": link, "device_digest": device}
        if link.is_signed and not came_signed:
            participant.tickets.all().delete()  # whoever came first under this id had proved nothing
    if submission_id and (is_proven or not came_signed):
        changes["submission_id"] = submission_id
    if participant.stage == Stage.NO_CONSENT or has_unproven_consent(participant):
        changes["stage"] = first_stage(link.posting)
    Participant.objects.filter(pk=participant.pk).update(**changes)
    return True


def _is_barred(posting: Posting, external_id: str) -> bool:
    """A bar holds both ways, since both postings may be open at once."""
    bars = Posting.barred.through.objects.filter(Q(from_posting=posting) | Q(to_posting=posting))
    barred = {pk for pair in bars.values_list("from_posting", "to_posting") for pk in pair} - {posting.pk}
    if not barred:
        return False
    earlier = Participant.objects.filter(
        posting__in=barred, worker__source__in=Kind.values, worker__external_id=external_id
    )
    return earlier.exclude(stage__in=[Stage.BARRED, Stage.NO_CONSENT]).exists()


def issue_ticket(participant: Participant, *, is_trusted: bool) -> str:
    token = secrets.token_urlsafe(32)
    Ticket.objects.create(participant=participant, digest=digest_of(token), is_trusted=is_trusted)
    return token


@transaction.atomic
def give_consent(ticket_digest: str, *, agree: bool, version: str | None = None) -> steps.Reply:
    """`version` names the text that the worker read. If the researcher has changed it since, they are asked again."""
    participant, is_trusted = _hold(ticket_digest)
    posting = participant.posting
    if not agree and not is_trusted:
        return steps.turned_away(participant.link, Stage.NO_CONSENT)
    if _is_asked(participant, is_trusted) or (agree and is_trusted and participant.stage == Stage.NO_CONSENT):
        if agree and version not in (None, steps.consent_version(posting)):
            return steps.consent_step(posting)
        participant.consents.create(text=posting.consent_text, agreed=agree, is_trusted=is_trusted)
        if not agree:
            participant.stage = Stage.NO_CONSENT
        elif participant.stage in (Stage.CONSENT, Stage.NO_CONSENT):
            participant.stage = steps.stage_after_consent(posting)
        participant.save(update_fields=["stage"])
    return _onward(participant, is_trusted)


@transaction.atomic
def answer_questions(ticket_digest: str, answers: Mapping[str, str]) -> steps.Reply:
    participant, is_trusted = _hold(ticket_digest)
    if participant.stage == Stage.QUESTIONS or (is_trusted and participant.stage == Stage.ADMITTED):
        participant.answers = check_answers(participant.posting, answers) or participant.answers
        participant.stage = Stage.ADMITTED
        participant.save(update_fields=["answers", "stage"])
    return _onward(participant, is_trusted)


def check_answers(posting: Posting, answers: Mapping[str, str]) -> dict[str, str]:
    """By each question's text, which still says what was asked after the researcher rewords or removes it."""
    checked = {}
    for question in posting.questions:
        text, answer = question["text"], answers.get(question["id"], "").replace("\0", "").strip()
        if not answer:
            if question["required"]:
                raise Denial("bad_answer", f"This question needs an answer: {text}")
        elif question["choices"] and answer not in question["choices"]:
            raise Denial("bad_answer", f"Choose one of the answers offered for: {text}")
        elif len(answer) > ANSWER_LENGTH:
            raise Denial("bad_answer", f"Answer in at most {ANSWER_LENGTH} characters: {text}")
        else:
            checked[text] = answer
    return checked


def has_unproven_consent(participant: Participant) -> bool:
    """Whether they are at work on a consent that somebody else may have given in their name."""
    if participant.finished_at or participant.stage not in (Stage.QUESTIONS, Stage.ADMITTED):
        return False
    return participant.consents.values_list("is_trusted", flat=True).last() is False


def _is_asked(participant: Participant, is_trusted: bool) -> bool:
    return participant.stage == Stage.CONSENT or (is_trusted and has_unproven_consent(participant))


def _onward(participant: Participant, is_trusted: bool) -> steps.Reply:
    if participant.stage == Stage.ADMITTED:
        return {"state": "admitted", "assignment": None}
    return steps.step_before_work(participant.pk, is_trusted=is_trusted)


def _hold(ticket_digest: str) -> tuple[Participant, bool]:
    if ticket := Ticket.objects.filter(digest=ticket_digest).first():
        return Participant.objects.select_for_update(no_key=True).get(pk=ticket.participant_id), ticket.is_trusted
    raise UnknownTicket
