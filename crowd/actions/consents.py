"""What a worker answers before the work: the consent text, and the researcher's questions."""

from collections.abc import Mapping

from django.db import transaction

from crowd.actions import steps
from crowd.actions.steps import Visit
from crowd.http import Denial, UnknownTicket
from crowd.models import Participant, Posting, Ticket

Stage = Participant.Stage
ANSWER_LENGTH = 1000


@transaction.atomic
def give_consent(ticket_digest: str, *, agree: bool, version: str | None = None) -> steps.Reply:
    """`version` names the text that the worker read. If the researcher has changed it since, they are asked again."""
    participant, visit = _hold(ticket_digest)
    posting, is_trusted = participant.posting, visit.is_trusted
    if not agree and not is_trusted:
        return steps.turned_away(participant, visit, Stage.NO_CONSENT)
    if _is_asked(participant, is_trusted) or (agree and is_trusted and participant.stage == Stage.NO_CONSENT):
        if agree and version not in (None, steps.consent_version(posting)):
            return steps.consent_step(posting)
        participant.consents.create(text=posting.consent_text, agreed=agree, is_trusted=is_trusted)
        if not agree:
            participant.stage = Stage.NO_CONSENT
        elif participant.stage in (Stage.CONSENT, Stage.NO_CONSENT):
            participant.stage = steps.stage_after_consent(posting)
        participant.save(update_fields=["stage"])
    return _onward(participant, visit)


@transaction.atomic
def answer_questions(ticket_digest: str, answers: Mapping[str, str]) -> steps.Reply:
    participant, visit = _hold(ticket_digest)
    if participant.stage == Stage.QUESTIONS or (visit.is_trusted and participant.stage == Stage.ADMITTED):
        participant.answers = check_answers(participant.posting, answers) or participant.answers
        participant.stage = Stage.ADMITTED
        participant.save(update_fields=["answers", "stage"])
    return _onward(participant, visit)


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


def _onward(participant: Participant, visit: Visit) -> steps.Reply:
    if participant.stage == Stage.ADMITTED:
        return {"state": "admitted", "assignment": None}
    return steps.step_before_work(visit)


def _hold(ticket_digest: str) -> tuple[Participant, Visit]:
    present = Participant.objects.select_for_update(no_key=True).filter(is_erased=False)
    ticket = Ticket.objects.filter(digest=ticket_digest).first()
    if ticket and (participant := present.filter(pk=ticket.participant_id).first()):
        return participant, Visit.of(ticket)
    raise UnknownTicket
