"""What a worker is told before and after the work. Rounds and collections both reply with these."""

from typing import Any, NamedTuple

from django.db.models import F

from access.models import digest_of
from core.markdown import render_markdown
from crowd import money, prolific, sql
from crowd.models import Link, Participant, Posting, Submission, Ticket, new_completion_code
from crowd.work import work_of

Reply = dict[str, Any]
Stage, Ending = Participant.Stage, Participant.Ending
COMPLETED = "completed"


class Visit(NamedTuple):
    """Who a request is from, by its token."""

    participant_id: int
    is_trusted: bool
    submission_id: int | None

    @classmethod
    def of(cls, ticket: Ticket) -> "Visit":
        return cls(ticket.participant_id, ticket.is_trusted, ticket.submission_id)


class Effort(NamedTuple):
    """What a worker has done, at the moment when they get no more work."""

    done: int = 0  # dialogues
    skipped: int = 0
    asked: int | None = None  # None if they were to go on for as long as there was work
    has_trained: bool = False
    is_browser_used_up: bool = False  # there is work left, but their browser has had it under another id

    @property
    def skipped_most(self) -> bool:
        return self.skipped > self.done


def first_stage(posting: Posting) -> str:
    return Stage.CONSENT if posting.consent_text else stage_after_consent(posting)


def stage_after_consent(posting: Posting) -> str:
    return Stage.QUESTIONS if posting.questions else Stage.ADMITTED


def step_before_work(visit: Visit) -> Reply:
    """The reply for a participant whose stage is not `admitted`."""
    participant = Participant.objects.select_related("posting").get(pk=visit.participant_id)
    if participant.stage not in (Stage.CONSENT, Stage.QUESTIONS):
        return turned_away(participant, visit, participant.stage)
    if participant.is_stopped or work_of(participant.posting).is_over:
        return conclude(visit, Effort())
    if participant.ending:
        take_back(visit)
    return (consent_step if participant.stage == Stage.CONSENT else questions_step)(participant.posting)


def take_back(visit: Visit) -> None:
    """There is something to do after all, for a worker who had been sent away."""
    Participant.objects.filter(pk=visit.participant_id).update(ending="")


def credit(visit: Visit, done: int, *, more: int) -> None:
    """Call it when an unfinished worker works under a submission that hasn't the credit. `done` includes `more`.

    The credit follows the work. An unproven arrival may be a stranger's, so it must do half of that work first.
    """
    submission = Submission.objects.select_related("link").get(pk=visit.submission_id or 0)
    submission.dialogues += more
    submission.save(update_fields=["dialogues"])
    if visit.is_trusted or 2 * submission.dialogues >= done:
        participant = Participant.objects.filter(pk=visit.participant_id)
        if submission.dialogues >= done:
            participant.filter(group=F("link__group")).update(group=submission.link.group)
        participant.update(submission=submission, link=submission.link)


def conclude(visit: Visit, effort: Effort) -> Reply:
    """The reply for a participant who gets no more work. Only this decides who has earned the reward."""
    participant = sql.participant_at_the_end(visit.participant_id)
    outcome = COMPLETED if participant.finished_at else str(_outcome(participant, effort))
    if outcome in Ending.values:
        _send_away(participant, outcome, effort)
    elif outcome == COMPLETED and not (participant.finished_at and (participant.code or participant.shared_code)):
        participant.code = participant.code or ("" if participant.shared_code else new_completion_code())
        sql.mark_finished(participant.pk, participant.code)

    if participant.rejected_at:
        return _done("rejected")
    if outcome != COMPLETED:
        return _done(outcome, fee=_fee(participant) if outcome == Ending.NO_WORK and participant.spent_time else None)
    if visit.submission_id != participant.submission_id:
        return _done("already_done")
    if not participant.shared_code and not visit.is_trusted:
        return _done(COMPLETED) | {"code_withheld": True}
    return _done(COMPLETED, participant.link_kind, participant.shared_code or participant.code)


def _outcome(participant: Participant, effort: Effort) -> str:
    """The reward is for the work that was asked, or for all that there was after doing some."""
    if effort.asked and effort.done >= effort.asked:
        return COMPLETED
    if participant.is_stopped:
        return "stopped"
    if effort.skipped_most:
        return Ending.SKIPPED
    if effort.is_browser_used_up:
        return Ending.SAME_BROWSER
    return COMPLETED if effort.done else Ending.NO_WORK


def _send_away(participant: Participant, ending: str, effort: Effort) -> None:
    """Whether they spent time is settled now, so that consenting afterwards earns no fee."""
    if ending != participant.ending:
        has_prepared = effort.has_trained or participant.answers or participant.consents.filter(agreed=True).exists()
        participant.ending, participant.spent_time = ending, bool(has_prepared)
        participant.save(update_fields=["ending", "spent_time"])


def turned_away(participant: Participant, visit: Visit, outcome: str) -> Reply:
    """For a worker who gave no consent, failed the test or is barred. The code is of the link that they came by."""
    is_credited = visit.submission_id == participant.submission_id
    if outcome == Stage.SCREENED_OUT and not is_credited:
        return _done("already_done")  # a screen-out code may be paid, so it goes to one submission only
    link = participant.link if is_credited else Link.objects.filter(submissions=visit.submission_id).first()
    code = link and (link.no_consent_code if outcome == Stage.NO_CONSENT else link.screen_out_code)
    return _done(
        outcome, link.kind if link else None, code or "", _fee(participant) if outcome == Stage.SCREENED_OUT else None
    )


def _fee(participant: Participant) -> str | None:
    posting = participant.posting
    is_due = posting.fee and not participant.rejected_at and not participant.is_preview
    return money.shown(posting.fee, posting.currency) if is_due else None


def consent_step(posting: Posting) -> Reply:
    html = render_markdown(posting.consent_text).strip()  # also makes it a plain str, which is all that msgspec takes
    consent = {"html": html, "version": consent_version(posting)}
    return {"state": "consent", "assignment": None, "consent": consent}


def consent_version(posting: Posting) -> str:
    return digest_of(posting.consent_text)[:16]


def questions_step(posting: Posting) -> Reply:
    return {"state": "questions", "assignment": None, "questions": posting.questions}


def preview_steps(posting: Posting) -> dict[str, Reply | None]:
    """The replies that a preview shows, by step or outcome. Nothing is stored, and none leads to Prolific."""
    return {
        "consent": consent_step(posting) if posting.consent_text else None,
        "questions": questions_step(posting) if posting.questions else None,
        "completed": _done(COMPLETED, code="PREVIEW"),
        "screened_out": _done("screened_out"),
        "no_consent": _done("no_consent"),
    }


def _done(outcome: str, link_kind: str | None = None, code: str = "", fee: str | None = None) -> Reply:
    return {
        "state": "done",
        "assignment": None,
        "outcome": outcome,
        "code": code or None,
        "code_withheld": False,
        "redirect": prolific.completion_url(code) if code and link_kind == Link.Kind.PROLIFIC else None,
        "fee": fee,
    }
