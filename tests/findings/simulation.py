"""Simulated rounds whose true rates follow from their parameters alone.

A vote says "broken" where a sum of normal terms is above a cut: one term each for the prompt, the dialogue, the turn,
the worker's strictness, the worker's mood in that dialogue, and the vote. So the true rate is the normal tail.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import multivariate_normal

from findings.stats.answers import NO_TURN, Answers

VALUES = np.eye(2)  # the columns are "sound" and "broken"


class Design(NamedTuple):
    dialogues: int
    panel: int
    pool: int
    strictness: float = 0.4  # its standard deviation, where a single vote's noise has 0.7
    inequality: float = 1.0  # the standard deviation of the logarithm of workloads
    overlap: float = 1.0  # the share of dialogues with the full panel. The rest have one worker.
    turns: int = 10
    prompts: float = 0.0

    @property
    def deviation(self):
        return np.sqrt(self.prompts**2 + 0.4**2 + 0.6**2 + self.strictness**2 + 0.25**2 + 0.7**2)

    def both_broken(self, rate, shared):
        """The chance that two votes both say "broken", where they share so much of their variance."""
        correlation = shared / self.deviation**2
        return multivariate_normal(cov=[[1, correlation], [correlation, 1]]).cdf([ndtri(rate)] * 2)

    def kappa(self, rate):
        both = self.both_broken(rate, self.prompts**2 + 0.4**2 + 0.6**2)
        return (both - rate**2) / (rate * (1 - rate))

    def crowd(self, random):
        return random.normal(0, self.strictness, self.pool), random.normal(0, self.inequality, self.pool)

    def deal(self, random, crowd, dialogue):
        """(turn, annotator, sheet) by vote."""
        count = dialogue.max() + 1
        panels = np.argsort(-crowd[1] - random.gumbel(size=(count, self.pool)), axis=1)[:, : self.panel]
        turn, seat = np.divmod(np.arange(len(dialogue) * self.panel), self.panel)
        kept = (seat == 0) | (random.random(count) < self.overlap)[dialogue[turn]]
        turn, seat = turn[kept], seat[kept]
        return turn, panels[dialogue[turn], seat], dialogue[turn] * self.panel + seat

    def draw(self, random, rates, *, crowd=None, paired=False):
        """The answers on one system for each of `rates`, each turn's system, and how bad each turn is."""
        crowd, count = crowd or self.crowd(random), self.dialogues * len(rates)
        lengths = random.integers((self.turns + 1) // 2, self.turns * 3 // 2 + 1, count)
        dialogue = np.repeat(np.arange(count), lengths)
        system, prompt = np.divmod(dialogue, self.dialogues)
        cluster = prompt if paired else dialogue
        badness = random.normal(0, self.prompts, count)[cluster] + random.normal(0, 0.4, count)[dialogue]
        badness += random.normal(0, 0.6, len(dialogue)) + ndtri(np.array(rates))[system] * self.deviation
        turn, annotator, sheet = self.deal(random, crowd, dialogue)
        mood = random.normal(0, 0.25, count * self.panel)[sheet]
        broken = badness[turn] + crowd[0][annotator] + mood + random.normal(0, 0.7, len(turn)) > 0
        previous = np.where(np.diff(dialogue, prepend=-1) == 0, np.arange(len(dialogue)) - 1, NO_TURN)
        return Answers(turn, annotator, broken * 1, VALUES, cluster, previous, is_crowd=True), system, badness


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]
