"""What a worker is told before and after the work. Rounds and collections both reply with these."""

from typing import Any

from django.utils import timezone

from access.models import digest_of
from core.db import fetch, sql_time
from core.markdown import render_markdown
from crowd import prolific
from crowd.models import Entrance, Participant, Posting, new_completion_code
from crowd.work import work_of

Reply = dict[str, Any]
Stage = Participant.Stage


def first_stage(posting: Posting) -> str:
    return Stage.CONSENT if posting.consent_text else stage_after_consent(posting)


def stage_after_consent(posting: Posting) -> str:
    return Stage.QUESTIONS if posting.questions else Stage.ADMITTED


def step_before_work(participant_id: int, *, is_trusted: bool) -> Reply:
    """The reply for a participant whose stage is not `admitted`."""
    participant = Participant.objects.select_related("posting", "entrance").get(pk=participant_id)
    if participant.stage not in (Stage.CONSENT, Stage.QUESTIONS):
        return turned_away(participant.entrance, participant.stage)
    if participant.excluded_at or work_of(participant.posting).is_over:
        return finish(participant_id, is_trusted=is_trusted)
    return (consent_step if participant.stage == Stage.CONSENT else questions_step)(participant.posting)


def finish(participant_id: int, *, is_trusted: bool) -> Reply:
    """The reply for a participant who has no work left."""
    own_code, is_rejected, kind, shared_code = fetch(
        """UPDATE crowd_participant
           SET finished_at = COALESCE(finished_at, %s), code = COALESCE(NULLIF(code, ''), %s) WHERE id = %s
           RETURNING code, rejected_at,
                     (SELECT e.kind FROM crowd_entrance e WHERE e.id = entrance_id),
                     (SELECT e.completion_code FROM crowd_entrance e WHERE e.id = entrance_id)""",
        [sql_time(timezone.now()), new_completion_code(), participant_id],
    )[0]
    if is_rejected:
        return _done("rejected", kind, "")
    if shared_code or is_trusted:
        return _done("completed", kind, shared_code or own_code)
    return _done("completed", kind, "") | {"code_withheld": True}


def turned_away(entrance: Entrance | None, outcome: str) -> Reply:
    """For a worker who gave no consent, failed the test or is barred."""
    if entrance is None:
        return _done(outcome, None, "")
    code = entrance.no_consent_code if outcome == Stage.NO_CONSENT else entrance.screen_out_code
    return _done(outcome, entrance.kind, code)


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


def _done(outcome: str, entrance_kind: str | None, code: str) -> Reply:
    return {
        "state": "done",
        "assignment": None,
        "outcome": outcome,
        "code": code or None,
        "code_withheld": False,
        "redirect": prolific.completion_url(code) if code and entrance_kind == Entrance.Kind.PROLIFIC else None,
    }
