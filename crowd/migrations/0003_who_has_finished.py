"""Release 0.1.0 called a worker finished whenever it had no work for them. This keeps that for those who did some.

No batch and no code changes. A sum that was issued stays issued, and counts against what its worker earns later.
"""

from collections import Counter, defaultdict
from typing import Any

from django.db import migrations
from django.db.models import Count, Min, Q, Sum

_HANDED_IN = Q(state__in=["counted", "surplus", "excluded"]) | Q(state="marked", exercise__kind="check")
_SKIPPED = Q(state="skipped") & (Q(exercise=None) | Q(exercise__kind="check"))
_PAID_CHATS = Q(state__in=["finished", "surplus", "excluded", "failed"])


def _counts(*rows: Any) -> Counter[int]:
    return sum(
        (Counter(dict(it.order_by().values_list("participant").annotate(Count("id")))) for it in rows), Counter()
    )


def reconsider_finishers(apps: Any, editor: Any) -> None:
    participants = apps.get_model("crowd", "Participant").objects
    finished = participants.filter(finished_at__isnull=False, link__isnull=False)
    assignments, chats = (
        apps.get_model("annotation", "Assignment").objects,
        apps.get_model("collection", "Chat").objects,
    )
    done = _counts(assignments.filter(_HANDED_IN), chats.filter(_PAID_CHATS))
    skipped = _counts(assignments.filter(_SKIPPED), chats.filter(state="abandoned"))
    rounds = {round.posting_id: round for round in apps.get_model("annotation", "Round")._base_manager.all()}
    asked = {posting: round.dialogues_per_worker or round.dialogue_count for posting, round in rounds.items()}
    asked |= dict(apps.get_model("collection", "Collection").objects.values_list("posting", "dialogues_per_worker"))

    for it in list(finished):
        was_stopped = it.excluded_at and it.excluded_at <= it.finished_at and done[it.pk] < asked.get(it.posting_id, 0)
        if done[it.pk] and not was_stopped:
            continue
        changes: dict[str, Any] = {"finished_at": None}
        marked = assignments.filter(participant=it, state="marked")
        if was_stopped or it.stage not in ("consent", "questions", "admitted"):
            pass
        elif _failed_test(marked, rounds.get(it.posting_id)):
            changes["stage"] = "screened_out"
        else:
            changes["ending"] = "skipped" if skipped[it.pk] else "no_work"
            changes["spent_time"] = bool(it.answers) or marked.exists() or it.consents.filter(agreed=True).exists()
        participants.filter(pk=it.pk).update(**changes)


def _failed_test(marked: Any, round: Any) -> bool:
    score = marked.filter(exercise__kind="test").aggregate(marks=Sum("marks"), out_of=Sum("out_of"), taken=Count("id"))
    if not score["out_of"] or score["taken"] < round.exercises.filter(kind="test").count():
        return False
    return score["marks"] / score["out_of"] < round.pass_mark


def number_seats(apps: Any, editor: Any) -> None:
    """In the order of their first dialogues. Those with counted work come before those who only hold a lease."""
    participants = apps.get_model("crowd", "Participant").objects
    on_panels = apps.get_model("annotation", "Assignment").objects.filter(task__round__fixed_panel=True)
    seated: dict[int, list[int]] = defaultdict(list)
    for state, order in (("counted", "first"), ("leased", "-first")):
        rows = on_panels.filter(state=state).values_list("participant", "task__round", "task__round__annotators")
        for pk, round_id, seats, _ in rows.annotate(
            first=Min("leased_at" if state == "counted" else "expires_at")
        ).order_by(order):
            if pk not in seated[round_id] and len(seated[round_id]) < seats:
                seated[round_id].append(pk)
                participants.filter(pk=pk).update(seat=len(seated[round_id]))


def finish_erasures(apps: Any, editor: Any) -> None:
    """On Postgres, a submit under way could store its comments after its worker was erased."""
    erased = apps.get_model("crowd", "Participant").objects.filter(worker__erased_at__isnull=False)
    if not erased.update(is_erased=True, answers=None, code=""):
        return
    apps.get_model("annotation", "Judgement").objects.filter(participant__in=erased).exclude(comment="").update(
        comment=""
    )
    theirs = apps.get_model("annotation", "Assignment").objects.filter(participant__in=erased)
    theirs.filter(state="leased").update(state="lapsed")
    theirs.exclude(skip_reason="").update(skip_reason="")
    for pk, answers in list(theirs.filter(answers__isnull=False).values_list("pk", "answers")):
        theirs.filter(pk=pk).update(answers=[answer | {"comment": ""} for answer in answers])


class Migration(migrations.Migration):
    dependencies = [("crowd", "0002_links_and_pay"), ("annotation", "0001_initial"), ("collection", "0001_initial")]

    operations = [migrations.RunPython(step) for step in (finish_erasures, reconsider_finishers, number_seats)]
