"""Rates from people's labels on a random sample and a model's on everything (PPI++: Angelopoulos et al. 2023).

corrected = people on the sample + λ × (model on the rest − model on the sample)
"""

from dataclasses import dataclass, replace

import numpy as np

from agreement.stats.intervals import Effects
from findings.stats.answers import Answers
from findings.stats.estimates import Estimate


@dataclass(frozen=True)
class Corrected(Estimate):
    people: Estimate
    weight: np.ndarray  # λ, by column

    @property
    def gain(self) -> np.ndarray:
        """By how much the model multiplies people's labels."""
        return np.where(self.weight > 0, self.people.variance / np.maximum(self.variance, 1e-30), 1)


def corrected(people: Estimate, sample: Answers, model: Answers, turns: np.ndarray) -> Corrected:
    """`people` is from the votes of `sample` on `turns`, which are a group's turns in the whole corpus."""
    alone = model.rates(turns)
    # A turn that the model failed on stays in the population. Any stand-in for its label leaves the result unbiased.
    said = np.where(model.judged[:, None], model.shares, alone.value if alone else 0)
    on_sample = sample.of_turns(said).rates(turns)
    on_rest = Answers.one_each(np.flatnonzero(turns & ~sample.judged), said, sample).rates(turns)
    if on_sample is None or on_rest is None:
        return _with_weight(people, people, np.zeros_like(people.value))

    shift = on_rest.minus(on_sample)
    covariance = (people.dialogues.variance + shift.dialogues.variance - people.plus(shift).dialogues.variance) / 2
    # A sample may hold none of the model's mistakes, so one unseen mistake is allowed for in each part.
    doubt = sum(1 / np.count_nonzero(turns & part) ** 2 for part in (sample.judged, ~sample.judged))
    weight = np.clip(covariance / (shift.dialogues.variance + doubt), 0, 1)
    unseen = Effects(-1 - np.flatnonzero(turns)[:1], np.full((1, len(weight)), np.sqrt(doubt)))
    shift = replace(shift, dialogues=shift.dialogues.plus(unseen))

    def mixed(weight: np.ndarray) -> Corrected:
        votes = people.vote_count + on_rest.vote_count * (weight > 0)
        return _with_weight(replace(people.plus(shift.times(weight)), vote_count=votes), people, weight)

    trial = mixed(weight)
    is_narrower = np.diff(trial.interval, axis=0)[0] < np.diff(people.interval, axis=0)[0]
    helps = is_narrower & (trial.variance < people.variance) & (trial.value > 0) & (trial.value < 1)
    return mixed(weight * helps)


def misses_more_of_the_rest(sample: Answers, model: Answers, turns: np.ndarray) -> bool:
    """Whether the model lacks labels outside the sample far more often than in it, as when a run is unfinished."""
    missing = Answers.one_each(np.flatnonzero(turns), ~model.judged[:, None] * 1.0, sample)
    inside, outside, both = (missing.rates(part) for part in (sample.judged, ~sample.judged, turns))
    if inside is None or outside is None or both is None:
        return False
    chance = np.sqrt(both.value * (1 - both.value) * (1 / inside.dialogue_count + 1 / outside.dialogue_count))
    return bool(outside.value[0] > 1 - 1e-9 or outside.value[0] - inside.value[0] > max(3 * chance[0], 0.02))


def _with_weight(estimate: Estimate, people: Estimate, weight: np.ndarray) -> Corrected:
    parts = {name: getattr(estimate, name) for name in Estimate.__dataclass_fields__}
    # That the model helps with other categories says nothing of one that no person chose.
    parts["unseen_size"] = people.size_if_unseen
    return Corrected(**parts, people=people, weight=weight)
