"""What a worker is told before and after the work. Rounds and collections both reply with these."""

from typing import Any

from access.models import digest_of
from core.markdown import render_markdown
from crowd import prolific, sql
from crowd.models import Link, Participant, Posting
from crowd.work import work_of

Reply = dict[str, Any]
Stage = Participant.Stage


def first_stage(posting: Posting) -> str:
    return Stage.CONSENT if posting.consent_text else stage_after_consent(posting)


def stage_after_consent(posting: Posting) -> str:
    return Stage.QUESTIONS if posting.questions else Stage.ADMITTED


def step_before_work(participant_id: int, *, is_trusted: bool) -> Reply:
    """The reply for a participant whose stage is not `admitted`."""
    participant = Participant.objects.select_related("posting", "link").get(pk=participant_id)
    if participant.stage not in (Stage.CONSENT, Stage.QUESTIONS):
        return turned_away(participant.link, participant.stage)
    if participant.excluded_at or work_of(participant.posting).is_over:
        return finish(participant_id, is_trusted=is_trusted)
    return (consent_step if participant.stage == Stage.CONSENT else questions_step)(participant.posting)


def finish(participant_id: int, *, is_trusted: bool) -> Reply:
    """The reply for a participant who has no work left."""
    who = sql.mark_finished(participant_id)
    if who.rejected_at:
        return _done("rejected", who.link_kind, "")
    if who.shared_code or is_trusted:
        return _done("completed", who.link_kind, who.shared_code or who.own_code)
    return _done("completed", who.link_kind, "") | {"code_withheld": True}


def turned_away(link: Link | None, outcome: str) -> Reply:
    """For a worker who gave no consent, failed the test or is barred."""
    if link is None:
        return _done(outcome, None, "")
    code = link.no_consent_code if outcome == Stage.NO_CONSENT else link.screen_out_code
    return _done(outcome, link.kind, code)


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
        "completed": _done("completed", None, "PREVIEW"),
        "screened_out": turned_away(None, "screened_out"),
        "no_consent": turned_away(None, "no_consent"),
    }


def _done(outcome: str, link_kind: str | None, code: str) -> Reply:
    return {
        "state": "done",
        "assignment": None,
        "outcome": outcome,
        "code": code or None,
        "code_withheld": False,
        "redirect": prolific.completion_url(code) if code and link_kind == Link.Kind.PROLIFIC else None,
    }
