"""Makes a run's calls, many at once, and stores what comes of them.

One thread talks to the database. It counts a call before the call is made, and frees its place only once its outcome
is stored. So the cap holds through a kill, and only the calls that were in flight are ever repeated.
"""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from itertools import islice
from queue import Empty, SimpleQueue

from django.db import transaction

from annotation.answers import needs_note
from chat.client import Client, Failure, Kind
from chat.completions import Usage
from core.errors import Refusal
from core.progress import Progress
from model_annotators import sql
from model_annotators.models import MOST_AT_ONCE, ModelAnnotator, ModelLabel
from model_annotators.prompts import read_answer, reply_schema
from model_annotators.questions import Question
from model_annotators.sql import Outcome

MOST_ATTEMPTS, MOST_ATTEMPTS_WHEN_BUSY = 4, 10
FIRST_WAIT, LONGEST_WAIT = 1.0, 120  # seconds
MOST_ERRORS_IN_A_ROW = 5
MOST_FAILURES_AT_THE_START = 100
_TICK = 1.0  # the longest that a pause goes unnoticed
_GATHER = 0.02  # replies that come this close together share a commit
_FAILURES = {
    Kind.FILTERED: ModelLabel.Failure.REFUSED,
    Kind.CUT: ModelLabel.Failure.CUT,
    Kind.TOO_LONG: ModelLabel.Failure.TOO_LONG,
}


@dataclass
class Call:
    question: Question
    attempts: int = 0
    due: float = 0


@dataclass
class Result:
    call: Call
    outcome: Outcome
    usage: Usage
    failure: Failure | None = None  # where the endpoint gave no reply to judge

    @property
    def wait(self) -> float | None:
        """Seconds until the call should be made again, if it should."""
        if not self.failure or not self.failure.may_pass or self.failure.wait > LONGEST_WAIT:
            return None
        if self.call.attempts >= (MOST_ATTEMPTS_WHEN_BUSY if self.failure.kind == Kind.BUSY else MOST_ATTEMPTS):
            return None
        return max(self.failure.wait, FIRST_WAIT * min(2 ** (self.call.attempts - 1), 30))


class Asker(Client):
    """Asks one model about turns."""

    def __init__(self, annotator: ModelAnnotator) -> None:
        if not (system := copy(annotator.system)):
            raise Failure(Kind.UNUSABLE, "Its system has been deleted.")
        system.model, system.parameters = annotator.model, annotator.parameters
        self.prompt, self.scheme = annotator.prompt, annotator.round.version.scheme
        self.notes = annotator.round.notes
        self.schema = reply_schema(self.scheme, self.prompt.uses_flow)
        super().__init__(system)

    def ask(self, call: Call) -> Result:
        """A reply that is no label is not asked for again: the turns that a model fails on are part of its record."""
        call.attempts += 1
        blank = Outcome(call.question.turn_id)
        try:
            reply = self.complete(self.prompt.messages(call.question.lines), schema=self.schema)
        except Failure as failure:
            kind = _FAILURES.get(Kind(failure.kind))
            outcome = blank._replace(failure=(kind or ModelLabel.Failure.ERROR).value, error=str(failure))
            return Result(call, outcome, failure.usage, None if kind else failure)
        if reply.is_refusal:
            outcome = blank._replace(failure=ModelLabel.Failure.REFUSED.value, error=reply.text[:500])
            return Result(call, outcome, reply.usage)
        try:
            outcome = Outcome(blank.turn_id, *read_answer(self.scheme, self.prompt.uses_flow, reply.text))
            if not outcome.reason and needs_note(self.scheme, self.notes, outcome.label):
                raise Refusal(f"The label {outcome.label} needs a reason.")
        except Refusal as refusal:
            error = f"{refusal} It was: {reply.text[:500]}".replace("\0", "")
            outcome = blank._replace(failure=ModelLabel.Failure.INVALID.value, error=error)
        return Result(call, outcome, reply.usage)


def try_questions(annotator: ModelAnnotator, questions: list[Question], progress: Progress) -> list[Result]:
    """One at a time, with one retry each. It raises the endpoint's `Failure`."""
    results: list[Result] = []
    with Asker(annotator) as asker:
        for call in map(Call, questions):
            progress("Asking", len(results), len(questions))
            result = asker.ask(call)
            if result.wait is not None:
                time.sleep(result.wait)
                result = asker.ask(call)
            if result.failure:
                raise result.failure
            results.append(result)
    return results


class Runner:
    """Labels one stage. `payer` is the model that was started, whose limits hold: the stage itself, or the next."""

    def __init__(self, stage: ModelAnnotator, payer: ModelAnnotator, token: str, progress: Progress) -> None:
        self.stage, self.payer, self.token, self.progress = stage, payer, token, progress
        self.results: SimpleQueue[Future[Result]] = SimpleQueue()
        self.in_flight = 0
        self.waiting: list[Call] = []  # each keeps its place, so an endpoint that is busy gets fewer calls
        self.concurrency = payer.concurrency
        self.has_replied = self.is_stopping = False
        self.errors_in_a_row = self.failures = 0
        self.last_error = ""
        self.failure: Failure | None = None

    def run(self, questions: Iterator[Question]) -> bool:
        """False if it was paused or reached its cap first. It raises a `Failure` that every call would meet."""
        with Asker(self.stage) as asker, ThreadPoolExecutor(MOST_AT_ONCE) as pool:
            self._loop(questions, asker, pool)
        if self.failure:
            raise self.failure
        if self.last_error and not (self.has_replied or self.stage.labelled):
            raise Failure(Kind.ERROR, self.last_error)
        return not self.is_stopping

    def _loop(self, questions: Iterator[Question], asker: Asker, pool: ThreadPoolExecutor) -> None:
        results: list[Result] = []
        while True:
            outcomes = [result.outcome for result in results if self._is_final(result)]
            for call in self._commit(outcomes, results, self._ready(questions)):
                pool.submit(asker.ask, call).add_done_callback(self.results.put)
                self.in_flight += 1
            self.progress("Labelling", self.stage.labelled + self.stage.failed, self.stage.turns)
            if not self.in_flight and (self.is_stopping or not self.waiting):
                return
            results = self._gather()

    def _gather(self) -> list[Result]:
        first_due = min((call.due for call in self.waiting if not self.is_stopping), default=float("inf"))
        futures = []
        with suppress(Empty):
            futures.append(self.results.get(timeout=min(max(first_due - time.monotonic(), _GATHER), _TICK)))
            deadline = time.monotonic() + _GATHER
            while len(futures) < self.in_flight:
                futures.append(self.results.get(timeout=max(deadline - time.monotonic(), 0)))
        self.in_flight -= len(futures)
        return [future.result() for future in futures]

    def _is_final(self, result: Result) -> bool:
        """Has a call made again if that may help, and stops a run whose every call would fail alike."""
        if (wait := result.wait) is not None:
            result.call.due = time.monotonic() + wait
            self.waiting.append(result.call)
            return False
        if result.failure and result.failure.kind in (Kind.UNUSABLE, Kind.BUSY):
            self._fail(result.outcome.error)
            return False
        self.last_error = result.outcome.error
        self.has_replied |= not result.failure
        self.errors_in_a_row = self.errors_in_a_row + 1 if result.failure else 0
        self.failures += not result.outcome.label
        if self.errors_in_a_row >= MOST_ERRORS_IN_A_ROW:
            self._fail(f"{MOST_ERRORS_IN_A_ROW} turns in a row got no reply. {result.outcome.error}")
        elif self.failures >= MOST_FAILURES_AT_THE_START and not self.stage.labelled:
            self._fail(f"None of {MOST_FAILURES_AT_THE_START} replies was a label. The last: {result.outcome.error}")
        return True

    def _fail(self, error: str) -> None:
        self.failure, self.is_stopping = self.failure or Failure(Kind.ERROR, error), True

    def _ready(self, questions: Iterator[Question]) -> list[Call]:
        if self.is_stopping:
            return []
        # The first call goes alone. It finds a wrong key or a rejected schema, and fills the provider's cache.
        room = (self.concurrency if self.has_replied else 1) - self.in_flight - len(self.waiting)
        now = time.monotonic()
        due, self.waiting = [it for it in self.waiting if it.due <= now], [it for it in self.waiting if it.due > now]
        return due + [Call(question) for question in islice(questions, max(room, 0))]

    @transaction.atomic
    def _commit(self, outcomes: list[Outcome], results: list[Result], ready: list[Call]) -> list[Call]:
        """Stores the outcomes, and returns those of the `ready` calls that may be made."""
        ids = {self.stage.pk, self.payer.pk}
        rows = sql.hold(ids)
        if len(rows) < len(ids):  # it was deleted
            self.is_stopping = True
            return []
        limits = rows[self.payer.pk]
        self.concurrency = limits.concurrency
        allowed = ready if limits.max_calls is None else ready[: max(limits.max_calls - limits.calls, 0)]
        if any((row.state, row.runner) != (ModelAnnotator.State.RUNNING, self.token) for row in rows.values()):
            allowed, self.is_stopping = [], self.is_stopping or bool(self.waiting)
        self.is_stopping |= len(allowed) < len(ready)
        labelled, failed = sql.store(self.stage.pk, outcomes)
        self.stage.labelled += labelled
        self.stage.failed += failed
        usage = Usage(sum(it.usage.input for it in results), sum(it.usage.output for it in results))
        for pk in ids:
            sql.count(pk, len(allowed), usage, *((labelled, failed) if pk == self.stage.pk else (0, 0)))
        return allowed
