"""An invited annotator's own answers, for looking back. Checks are among them, or the gaps would give them away."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Left

from annotation import payload
from annotation.answers import Checked
from annotation.models import Assignment, Exercise, Judgement, Note, Round
from annotation.sql.callers import Caller
from core.errors import NotFound
from corpus.models import Turn
from crowd.http import Denial
from crowd.models import Worker
from taxonomy.answers import split_label

State = Assignment.State
DIALOGUES_PER_PAGE = 50


def sent_dialogues(caller: Caller) -> QuerySet[Assignment]:
    """Anyone who knows a crowd worker's id can get their token, so a crowd worker's answers are never read back."""
    if not Worker.objects.filter(pk=caller.worker_id, source=Worker.Source.INVITATION).exists():
        raise Denial("not_invited", "Only an invited annotator can look back over their answers.")
    is_work = Q(state__in=[State.COUNTED, State.SURPLUS, State.EXCLUDED])
    is_check = Q(state=State.MARKED, exercise__kind=Exercise.Kind.CHECK)
    return Assignment.objects.filter(is_work | is_check, participant_id=caller.participant_id)


def sent_dialogue(caller: Caller, assignment_id: int, *, lock: bool = False) -> Assignment:
    if not Assignment.objects.filter(pk=assignment_id, participant_id=caller.participant_id).exists():
        raise NotFound("You have no such assignment.")
    sent = sent_dialogues(caller).filter(pk=assignment_id)
    if assignment := (sent.select_for_update(of=["self"], no_key=True) if lock else sent).first():
        return assignment
    raise NotFound("You have not sent that dialogue.")


def why_locked(caller: Caller, assignment: Assignment, round_state: str) -> str | None:
    """Why it can't be corrected, as the reason of a refusal."""
    if round_state != Round.State.OPEN:
        return "closed"
    if caller.is_excluded or assignment.state not in (State.COUNTED, State.MARKED):
        return "uncounted"
    return "seen" if assignment.saw_others_at else None


def answer_list(caller: Caller, page: int) -> dict[str, Any]:
    """The latest dialogue first."""
    sent, start = sent_dialogues(caller), (page - 1) * DIALOGUES_PER_PAGE
    asked = Turn.objects.filter(dialogue=OuterRef("dialogue"), speaker=Turn.Speaker.USER).order_by("index")
    rows = sent.annotate(dialogue=Coalesce("task__dialogue", "exercise__dialogue")).annotate(
        excerpt=Subquery(asked.values(start=Left("text", 120))[:1])
    )
    shown = list(rows.order_by("-finished_at", "-pk")[start : start + DIALOGUES_PER_PAGE])
    total, answers = sent.count(), answers_on(shown)
    dialogues = [
        {
            "id": it.pk,
            "number": total - start - place,
            "excerpt": it.excerpt or "",
            "locked": why_locked(caller, it, caller.round_state),
            "answers": list(map(_as_sent, answers[it.pk])),
        }
        for place, it in enumerate(shown)
    ]
    return {"dialogues": dialogues, "has_more": start + len(shown) < total}


def answered_dialogue(caller: Caller, assignment_id: int) -> dict[str, Any]:
    assignment = sent_dialogue(caller, assignment_id)
    return {
        "assignment": payload.assignment_of(assignment),
        "locked": why_locked(caller, assignment, caller.round_state),
        "answers": list(map(_as_sent, answers_on([assignment])[assignment.pk])),
    }


def answers_on(assignments: Sequence[Assignment]) -> dict[int, list[Checked]]:
    """By assignment id, in the order of the turns. The assignments are one annotator's."""
    answers: dict[int, list[Checked]] = defaultdict(list)
    by_task = {it.task_id: it for it in assignments if it.task_id}
    own = Q(target__task__in=by_task, participant__in={it.participant_id for it in assignments})
    place = ("target__task", "target__turn__index")
    for task_id, turn, label, path, comment in Judgement.objects.filter(own).values_list(
        *place, "label", "path", "comment"
    ):
        answers[by_task[task_id].pk].append(Checked(turn, label, path, None, comment))
    for task_id, turn, text, status in Note.objects.filter(own).values_list(*place, "text", "status"):
        if status == by_task[task_id].state:  # or else it was taken back
            answers[by_task[task_id].pk].append(Checked(turn, "", "", None, text))
    for check in assignments:
        for it in check.answers or ():
            answers[check.pk].append(Checked(it["turn"], it["label"], it["path"], None, it["comment"]))
        answers[check.pk].sort(key=lambda answer: answer.turn)
    return answers


def _as_sent(answer: Checked) -> dict[str, Any]:
    labels = split_label(answer.label) if answer.label else []
    return {"turn": answer.turn, "labels": labels, "path": answer.path.split(), "comment": answer.comment}
