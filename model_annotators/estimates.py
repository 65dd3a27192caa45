"""The calls, tokens and cost to expect of a run."""

import json
import random
from itertools import chain
from typing import NamedTuple

from agreement.wording import amount
from model_annotators.models import ModelAnnotator
from model_annotators.prompts import reply_schema
from model_annotators.questions import others_to_ask, questions_at, targets_to_ask

DIALOGUES_COUNTED, TURNS_MEASURED = 2000, 100
_REPLY_TOKENS, _PATH_TOKENS = 60, 40


class Estimate(NamedTuple):
    """Of what is left to do, without retries."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    is_capped: bool  # the cap will pause it first
    prompt: str

    def __str__(self) -> str:
        if not self.calls:
            return "No turn is left to ask about."
        cost = "" if self.cost is None else f", at a cost of about {money(self.cost)}"
        tokens = f"{self.input_tokens:,} tokens sent and {self.output_tokens:,} received"
        cap = " The cap on calls will pause it before the end." if self.is_capped else ""
        return f"Expect about {amount(self.calls, 'call')}, with about {tokens}{cost}.{cap}"


def money(cost: float) -> str:
    return f"{cost:,.2f}" if cost >= 0.1 else f"{cost:.4f}"


def estimate(annotator: ModelAnnotator, *, retry_failed: bool = False) -> Estimate:
    """`annotator` need not be saved. A large corpus is scaled up from a sample."""
    stages = [_of_stage(stage, retry_failed) for stage in annotator.stages]
    calls, sent, received = map(sum, zip(*stages, strict=True))
    is_capped = annotator.max_calls is not None and annotator.calls + calls > annotator.max_calls
    sent, received = (round(float(f"{tokens:.2g}")) for tokens in (sent, received))
    return Estimate(round(calls), sent, received, annotator.cost_of(sent, received), is_capped, annotator.prompt_text)


def _of_stage(stage: ModelAnnotator, retry_failed: bool = False) -> tuple[float, float, float]:
    chance, places = random.Random(0), list(chain.from_iterable(targets_to_ask(stage)))
    calls: float = len(places)
    if stage.whole_corpus and (every := list(stage.round.corpus.dialogues.order_by("pk").values_list("pk", flat=True))):
        some = chance.sample(every, min(len(every), DIALOGUES_COUNTED))
        first = stage.first_stage
        is_known = first is None or (first.pk and not _of_stage(first)[0])
        others = others_to_ask(stage, some, first if is_known else None)
        # Until the first stage has run, it is taken to find breakdowns as often as people did.
        share = 1 if is_known or not first else min(stage.round.item_count / max(first.round.item_count, 1), 1)
        calls += len(others) * share * len(every) / len(some)
        places += others
    if stage.failed:
        again = stage.failures_to_retry(retry_failed)
        calls += again.count()
        places += again.values_list("turn__dialogue", "turn")[:TURNS_MEASURED]
    measured = list(questions_at(stage.prompt, sorted(chance.sample(places, min(len(places), TURNS_MEASURED)))))
    schema = _tokens(json.dumps(reply_schema(stage.round.version.scheme, stage.prompt.uses_flow)))
    texts = (message["content"] for question in measured for message in stage.prompt.messages(question.lines))
    per_call = schema + sum(map(_tokens, texts)) / max(len(measured), 1)
    return calls, calls * per_call, calls * (_REPLY_TOKENS + _PATH_TOKENS * stage.prompt.uses_flow)


def _tokens(text: str) -> float:
    """A token is about four characters of English, or one of Japanese."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 4 + len(text) - plain
