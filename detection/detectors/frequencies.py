"""`rnn` and `lstm`, after team 1: on the frequencies of words, and of pairs of a user's word and a reply's."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from detection.detectors.base import sample_of
from detection.detectors.cases import Case, Exchange
from detection.detectors.neural import Vocabulary
from detection.detectors.recurrent import WIDTH, Recurrent
from detection.detectors.words import keywords, words

_MOST_WORDS, _MOST_PAIRS = 5000, 10_000
_COUNTED_EXCHANGES = 10_000


class Lstm(Recurrent):
    def new_reader(self, cases: Sequence[Case]) -> nn.Module:
        return _Frequencies([cases[row].exchanges(1)[0] for row in sample_of(len(cases), _COUNTED_EXCHANGES)])


class Rnn(Lstm):
    cell = nn.RNN


class _Frequencies(nn.Module):
    """A linear layer over three bags: the reply's words, the prompt's words and their pairs."""

    def __init__(self, exchanges: Sequence[Exchange]) -> None:
        super().__init__()
        self.vocabulary = Vocabulary((text for exchange in exchanges for text in exchange), _MOST_WORDS)
        pairs, counts = np.unique(np.concatenate([self._bags(it)[2] for it in exchanges]), return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:_MOST_PAIRS]
        # The last is above every pair, so that any search ends on a place.
        self.pairs = np.append(np.sort(pairs[commonest[counts[commonest] > 2]]), len(self.vocabulary) ** 2)
        self.bags = nn.EmbeddingBag(2 * len(self.vocabulary) + len(self.pairs), WIDTH, mode="sum")
        nn.init.normal_(self.bags.weight, std=0.02)
        self.totals, self.dropout = nn.Linear(4, WIDTH), nn.Dropout(0.5)

    def forward(self, exchanges: Sequence[Exchange]) -> torch.Tensor:
        features, weights = zip(*map(self._features, exchanges), strict=True)
        starts = np.cumsum([0, *map(len, features[:-1])])
        device = self.bags.weight.device
        summed = self.bags(
            torch.tensor(np.concatenate(features), device=device),
            torch.tensor(starts, device=device),
            self.dropout(torch.tensor(np.concatenate(weights), dtype=torch.float32, device=device)),
        )
        totals = torch.tensor([_totals(it) for it in exchanges], dtype=torch.float32, device=device)
        return torch.tanh(summed + self.totals(totals.log1p()))

    def _bags(self, exchange: Exchange) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        prompt, reply = (np.array(self.vocabulary(text), dtype=np.int64) for text in exchange)
        return reply, prompt, (prompt[:, None] * len(self.vocabulary) + reply).ravel()

    def _features(self, exchange: Exchange) -> tuple[np.ndarray, np.ndarray]:
        """Rows of the layer, and weights that keep a long turn from outweighing a short one."""
        reply, prompt, pairs = self._bags(exchange)
        places = np.searchsorted(self.pairs, pairs)
        bags = [reply, len(self.vocabulary) + prompt, 2 * len(self.vocabulary) + places[self.pairs[places] == pairs]]
        sizes = np.array([len(bag) for bag in bags])
        return np.concatenate(bags), np.repeat(np.maximum(sizes, 1) ** -0.5, sizes)


def _totals(exchange: Exchange) -> list[int]:
    """The frequencies summed over all words, which holds for rare ones too: each side's, and those on both."""
    prompt, reply = exchange
    shared = set(words(prompt)) & set(words(reply))
    return [len(words(prompt)), len(words(reply)), len(shared), len(keywords(prompt) & keywords(reply))]
