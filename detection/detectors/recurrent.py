"""Recurrent networks over the exchanges of a dialogue. A subclass says how one exchange becomes a vector."""

import copy
import math
from abc import abstractmethod
from collections.abc import Sequence
from itertools import cycle, islice
from typing import cast

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from detection.detectors.base import Detector, noise_of, sample_of, shares_of
from detection.detectors.cases import Case, Exchange
from detection.detectors.neural import best_device, seeded
from detection.stats.resampling import folds_of

WIDTH = 64  # of an exchange's vector, and of the state that is carried through the dialogue
_EXCHANGES = 8
_BATCH = 64
_RATE = 0.004
_MOST_PASSES = 30
_PATIENCE = 120  # steps without a gain
_FEWEST_STEPS, _MOST_STEPS = 10, 100  # in a pass, so that a small round is learnt and a large one ends
_MOST_HELD_BACK = 2000


class Recurrent(Detector):
    cell: type[nn.RNN | nn.LSTM] = nn.LSTM

    @abstractmethod
    def new_reader(self, cases: Sequence[Case]) -> nn.Module:
        """A module that takes a list of exchanges, and gives WIDTH numbers for each."""

    def fit(self, cases: Sequence[Case], votes: np.ndarray) -> None:
        with seeded():
            network = _Network(self.new_reader(cases), self.cell, shares_of(votes + 0.1).mean(axis=0))
            self._network = self._trained(network.to(best_device()), cases, votes)

    def predict(self, cases: Sequence[Case]) -> np.ndarray:
        with seeded():
            return self._network.distributions(cases)

    def _trained(self, network: "_Network", cases: Sequence[Case], votes: np.ndarray) -> "_Network":
        """The running average of its weights, from the pass when that did best on dialogues that are held back."""
        learnt, held_back = _hold_back(cases)
        shares, trust = shares_of(votes), 1 / noise_of(votes)
        targets = torch.tensor(shares * (trust / trust.mean())[:, None], dtype=torch.float32, device=best_device())
        average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.9))
        averaged = cast(_Network, average.module)
        optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.1)
        best, lowest, waited = network, math.inf, 0
        for done in range(_MOST_PASSES):
            self.progress(f"Learning the votes, pass {done + 1}")
            for rows in (batches := _batches(learnt)):
                optimizer.zero_grad()
                nn.functional.cross_entropy(network([cases[row] for row in rows]), targets[rows]).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1)
                optimizer.step()
                average.update_parameters(network)
            predicted = averaged.distributions([cases[row] for row in held_back])
            loss = -(shares[held_back] * np.log(predicted)).sum(axis=1).mean()
            waited = 0 if loss < lowest - 0.001 else waited + len(batches)
            if loss < lowest:
                best, lowest = copy.deepcopy(averaged), loss
            if waited >= _PATIENCE:
                break
        return best


class _Network(nn.Module):
    def __init__(self, reader: nn.Module, cell: type[nn.RNN | nn.LSTM], mean: np.ndarray) -> None:
        super().__init__()
        self.reader, self.dropout = reader, nn.Dropout(0.3)
        self.recurrence, self.output = cell(WIDTH, WIDTH, batch_first=True), nn.Linear(WIDTH, 3)
        self.output.bias.data = torch.tensor(np.log(mean), dtype=torch.float32)

    def forward(self, cases: Sequence[Case]) -> torch.Tensor:
        """Each case has a sequence of its own, which ends with its turn. An exchange in several is read once."""
        places: dict[Exchange, int] = {}
        sequences = [[places.setdefault(it, len(places)) for it in case.exchanges(_EXCHANGES)] for case in cases]
        vectors = self.dropout(self.reader(list(places)))
        padded = torch.tensor([it + [0] * (_EXCHANGES - len(it)) for it in sequences], device=vectors.device)
        states, _ = self.recurrence(nn.functional.embedding(padded, vectors))
        return self.output(self.dropout(states[range(len(cases)), [len(it) - 1 for it in sequences]]))

    @torch.no_grad()
    def distributions(self, cases: Sequence[Case]) -> np.ndarray:
        self.eval()
        logits = torch.cat([self(cases[start : start + 4 * _BATCH]) for start in range(0, len(cases), 4 * _BATCH)])
        return logits.cpu().double().softmax(dim=1).numpy()


def _hold_back(cases: Sequence[Case]) -> tuple[np.ndarray, np.ndarray]:
    """The rows to learn from, and those of a tenth of the dialogues. A single dialogue has to serve as both."""
    dialogues = np.array([case.dialogue for case in cases])
    is_held = folds_of(dialogues, 10, fewest=1) == 0
    held = np.flatnonzero(is_held)
    return held if is_held.all() else np.flatnonzero(~is_held), held[sample_of(len(held), _MOST_HELD_BACK)]


def _batches(rows: np.ndarray) -> list[list[int]]:
    """One pass. Neighbouring cases stay together, since they share most of their exchanges."""
    runs = np.array_split(rows, math.ceil(len(rows) / _EXCHANGES))
    shuffled = [row for at in torch.randperm(len(runs)).tolist() for row in runs[at].tolist()]
    batches = [shuffled[start : start + _BATCH] for start in range(0, len(shuffled), _BATCH)]
    return list(islice(cycle(batches), min(max(len(batches), _FEWEST_STEPS), _MOST_STEPS)))
