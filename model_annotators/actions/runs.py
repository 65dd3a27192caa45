"""Planning, trying, starting and pausing a model's run."""

import re
import uuid
from copy import copy
from itertools import chain, count, islice
from typing import Any

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import Count, Q
from django.utils import timezone

from annotation.models import Judgement, Round, Target
from chat.client import Failure
from chat.models import System, without_token_limits
from core.errors import Refusal
from core.fields import assign, check_name
from core.progress import Progress
from jobs.actions import enqueue
from jobs.models import Job
from model_annotators.models import RUN_SETTINGS, ModelAnnotator
from model_annotators.prompts import build_prompt
from model_annotators.queries import is_unseen
from model_annotators.questions import places_to_ask, questions_at
from model_annotators.runner import Result, Runner, try_questions
from taxonomy.manual import manual_markdown

State = ModelAnnotator.State
TRIAL_TURNS = 5


def plan_run(round: Round, name: str, system: System | None = None, **settings: Any) -> ModelAnnotator:
    """A new model, or the one of that name with these of `RUN_SETTINGS` changed. It saves nothing."""
    stored = round.model_annotators.filter(name=check_name(name, "model")).first()
    annotator = copy(stored) or ModelAnnotator(round=round, name=name)
    if annotator.is_imported:
        raise Refusal(f"The labels of {name} on {round} were imported. Choose another name for a run.")
    if not (system := system or annotator.system):
        raise Refusal(f"Choose the system that {name} is to call.")
    assign(annotator, settings)
    annotator.system, annotator.model, annotator.parameters = system, system.model, system.parameters
    if stored and (stored.labelled or stored.is_busy):
        _check_unchanged(stored, annotator)
        annotator.whole_corpus |= stored.whole_corpus
    else:
        annotator.stored_prompt = _prompt_for(round, annotator.instructions)
    if annotator.whole_corpus and round.source:
        annotator.first_stage = plan_run(round.source, name, system, whole_corpus=True)
    return annotator


def free_name(round: Round, like: str) -> str:
    taken, stem = set(round.model_annotators.values_list("name", flat=True)), re.sub(r" v\d+$", "", like)[:90]
    return next(name for name in chain([like], (f"{stem} v{n}" for n in count(2))) if name not in taken)


def _check_unchanged(stored: ModelAnnotator, planned: ModelAnnotator) -> None:
    """One name never mixes the labels of two models or two prompts."""
    for what, before, after in (
        ("another model", stored.model, planned.model),
        ("other parameters", without_token_limits(stored.parameters), without_token_limits(planned.parameters)),
        ("other instructions", stored.instructions, planned.instructions),
    ):
        if before != after:
            raise Refusal(f"{stored} has labelled {stored.round} with {what}. Choose another name.")


def _prompt_for(round: Round, instructions: str) -> dict[str, Any]:
    version, language = copy(round.version), round.posting.language
    scheme = version.scheme
    if round.uses_flow:
        version.scheme = msgspec.structs.replace(scheme, flow=None)
    prompt = build_prompt(
        scheme, manual_markdown(version, language), language, [round.posting.instructions, instructions],
        uses_flow=round.uses_flow, shows_reasoning=round.shows_reasoning,
    )  # fmt: skip
    return msgspec.to_builtins(prompt)


@transaction.atomic
def claim_run(annotator: ModelAnnotator, *, retry_failed: bool = False) -> ModelAnnotator:
    """Saves what `plan_run` gave, for `work_on` to take up. Whatever was at work on it stops."""
    if annotator.status == "pausing":
        raise Refusal(f"{annotator} is still waiting for its last replies. Resume it in a moment.")
    runner = uuid.uuid4().hex
    for stage in annotator.stages:
        stage.state, stage.runner, stage.error, stage.changed_at = State.RUNNING, runner, "", timezone.now()
        _save_plan(stage)
        stage.failures_to_retry(retry_failed).delete()
        stage.failed = stage.labels.filter(label="").count()
        stage.save(update_fields=["failed"])
    return annotator


def _save_plan(stage: ModelAnnotator) -> None:
    """Not its counts, which a runner may have raised since they were read."""
    planned = [
        "system",
        "model",
        "parameters",
        "stored_prompt",
        "first_stage",
        "state",
        "runner",
        "error",
        "changed_at",
    ]
    try:
        with transaction.atomic():
            stage.save(update_fields=[*planned, *RUN_SETTINGS] if stage.pk else None)
    except IntegrityError:
        raise Refusal(f"{stage.round} has a model named {stage.name!r} already.") from None


@transaction.atomic
def start_run(annotator: ModelAnnotator, *, retry_failed: bool = False) -> ModelAnnotator:
    """Has a background worker do it. A run that is going takes up new limits as it goes."""
    stored = ModelAnnotator.objects.select_for_update().filter(pk=annotator.pk).first()
    if stored and stored.status == State.RUNNING:
        if annotator.whole_corpus != stored.whole_corpus or retry_failed:
            raise Refusal(f"{annotator} is running. Pause it first, or wait until it is done.")
        annotator.save(update_fields=RUN_SETTINGS)
        return annotator
    claim_run(annotator, retry_failed=retry_failed)
    params = {"annotator_id": annotator.pk, "runner": annotator.runner}
    enqueue("model_run", f"Label {annotator.round} with {annotator}", params, queue=Job.Queue.CHATS)
    return annotator


def pause_run(annotator: ModelAnnotator) -> ModelAnnotator:
    """Both stages. The calls in flight are still stored."""
    both = Q(pk=annotator.pk) | (Q(runner=annotator.runner) & ~Q(runner=""))
    ModelAnnotator.objects.filter(both, state=State.RUNNING).update(state=State.PAUSED)
    annotator.refresh_from_db()
    return annotator


def work_on(annotator_id: int, runner: str, progress: Progress) -> None:
    """Until the run is done, paused or fails. After a crash it goes on from the labels that are stored."""
    mine = ModelAnnotator.objects.filter(runner=runner)
    ending = {"state": State.PAUSED.value, "error": ""}
    try:
        if annotator := mine.filter(pk=annotator_id).first():
            for stage in annotator.stages:
                if not (stage.is_complete or _finish_stage(stage, annotator, runner, progress)):
                    break
    except Failure as failure:
        ending = {"state": State.FAILED.value, "error": str(failure)}
    mine.update(runner="", changed_at=timezone.now(), **ending)


def _finish_stage(stage: ModelAnnotator, payer: ModelAnnotator, runner: str, progress: Progress) -> bool:
    mine = ModelAnnotator.objects.filter(runner=runner)
    stage.turns = stage.labelled + stage.failed
    for places in places_to_ask(stage):
        stage.turns += len(places)
        mine.update(changed_at=timezone.now())
        progress("Counting the turns", stage.turns)
    mine.filter(pk=stage.pk).update(turns=stage.turns)
    questions = questions_at(stage.prompt, chain.from_iterable(places_to_ask(stage)))
    if not Runner(stage, payer, runner, progress).run(questions):
        return False
    counts = stage.labels.aggregate(turns=Count("pk"), failed=Count("pk", filter=Q(label="")))
    counts["labelled"] = counts["turns"] - counts["failed"]
    return bool(mine.filter(pk=stage.pk).update(state=State.DONE, runner="", changed_at=timezone.now(), **counts))


def start_trial(annotator: ModelAnnotator) -> Job:
    """Of what `plan_run` gave. A background worker makes the calls, since only it needs to have the key."""
    params = {"round_id": annotator.round_id, "name": annotator.name, "system_id": annotator.system_id}
    params |= {name: getattr(annotator, name) for name in RUN_SETTINGS}
    title, key = f"Try {annotator} on {annotator.round}", trial_key(annotator.round)
    return enqueue("model_trial", title, params, key=key, join_running=True, queue=Job.Queue.CHATS)


def trial_key(round: Round) -> str:
    return f"model trial {round.pk}"


def try_model(annotator: ModelAnnotator, progress: Progress) -> list[dict[str, Any]]:
    """Asks about a few turns, and stores nothing. They are the same each time, and never of the unseen half."""
    targets = Target.objects.filter(task__round=annotator.round).select_related("turn__dialogue")
    first = targets.order_by("-task__counted", "task", "turn__index")[:2000]
    seen = [target for target in first if not is_unseen(target.turn.dialogue.source_id)] or list(first)
    chosen = list(islice(seen, 0, None, max(len(seen) // TRIAL_TURNS, 1)))[:TRIAL_TURNS]
    questions = list(questions_at(annotator.prompt, [(it.turn.dialogue_id, it.turn_id) for it in chosen]))
    try:
        results = try_questions(annotator, questions, progress)
    except Failure as failure:
        raise Refusal(str(failure)) from None
    return [_answer(target, result) for target, result in zip(chosen, results, strict=True)]


def _answer(target: Target, result: Result) -> dict[str, Any]:
    votes = target.judgements.filter(status=Judgement.Status.COUNTED).values_list("label").annotate(votes=Count("pk"))
    return {
        "dialogue": target.turn.dialogue.source_id,
        "dialogue_id": target.turn.dialogue_id,
        "turn": target.turn.index,
        "votes": dict(votes.order_by("-votes", "label")),
        **{name: getattr(result.outcome, name) for name in ("label", "path", "reason", "failure", "error")},
        "input_tokens": result.usage.input,
        "output_tokens": result.usage.output,
    }
