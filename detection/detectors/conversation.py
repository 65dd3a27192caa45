"""`lstm-embedding`, after teams 2 and 6: it reads an exchange with a neural conversational model."""

import math
from collections.abc import Sequence

import torch
from torch import nn

from detection.detectors.base import ReadsUnlabelled, sample_of
from detection.detectors.cases import Case, Exchange
from detection.detectors.neural import BOUNDARY, UNKNOWN, Vocabulary, best_device
from detection.detectors.recurrent import WIDTH, Recurrent

_MOST_WORDS = 3000
_MOST_PAIRS = 50_000
_BATCH = 64
_PASSES, _MOST_STEPS = 6, 2000


class LstmEmbedding(Recurrent, ReadsUnlabelled):
    def new_reader(self, cases: Sequence[Case]) -> nn.Module:
        """First it learns to predict each turn from the one before, which takes no votes."""
        everything = [*cases, *self.unlabelled]
        pairs = _adjacent_turns(everything)
        vocabulary = Vocabulary((text for case in everything for text in (case.prompt, case.text)), _MOST_WORDS)
        model = _Conversation(vocabulary).to(best_device())
        # Replies of like length go together, so that little of a batch is padding.
        pairs.sort(key=lambda pair: len(vocabulary(pair.reply)))
        batches = math.ceil(len(pairs) / _BATCH)
        order = torch.cat([torch.randperm(batches) for _ in range(_PASSES)])[:_MOST_STEPS].tolist()
        optimizer = torch.optim.AdamW(model.parameters(), 0.01)
        for done, batch in enumerate(order):
            self.progress("Learning to predict replies", done, len(order))
            optimizer.zero_grad()
            model.surprise(pairs[batch * _BATCH : (batch + 1) * _BATCH]).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
        return model


class _Conversation(nn.Module):
    """An encoder reads the prompt, and a decoder goes on from its state through the reply (Vinyals and Le, 2015)."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary, self.dropout = vocabulary, nn.Dropout(0.3)
        self.vectors = nn.Embedding(len(vocabulary), WIDTH)
        nn.init.normal_(self.vectors.weight, std=0.1)
        self.encoder, self.decoder = (nn.LSTM(WIDTH, WIDTH, batch_first=True) for _ in range(2))
        self.next_word = nn.Linear(WIDTH, len(vocabulary))
        self.next_word.weight = self.vectors.weight
        self.summary = nn.Linear(5 * WIDTH, WIDTH)

    def surprise(self, exchanges: Sequence[Exchange]) -> torch.Tensor:
        """The cross entropy of the replies' words."""
        prompts, replies = zip(*exchanges, strict=True)
        numbers, is_word = self._padded(replies)
        states = self._decoded(self._encoded(prompts)[0], self._vectors(numbers))
        following = is_word[:, 1:]
        logits = self.next_word(self.dropout(states[:, :-1][following]))
        return nn.functional.cross_entropy(logits, numbers[:, 1:][following])

    def forward(self, exchanges: Sequence[Exchange]) -> torch.Tensor:
        prompts, replies = zip(*exchanges, strict=True)
        state, prompt = self._encoded(prompts)
        numbers, is_word = self._padded(replies)
        vectors = self._vectors(numbers)
        decoded, reply = _mean(self._decoded(state, vectors), is_word), _mean(vectors, is_word)
        return torch.tanh(self.summary(self.dropout(torch.cat([state, decoded, prompt, reply, prompt * reply], dim=1))))

    def _encoded(self, texts: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        """The mean of the encoder's states, and of the words' vectors."""
        numbers, is_word = self._padded(texts)
        vectors = self._vectors(numbers)
        return _mean(self.encoder(vectors)[0], is_word), _mean(vectors, is_word)

    def _decoded(self, state: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
        return self.decoder(vectors, (state[None], state[None]))[0]

    def _vectors(self, numbers: torch.Tensor) -> torch.Tensor:
        return self.dropout(self.vectors(numbers))

    def _padded(self, texts: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        """The words' numbers between two boundaries, and where they are not padding."""
        rows = [[BOUNDARY, *self.vocabulary(text), BOUNDARY] for text in texts]
        longest = max(map(len, rows))
        padded = torch.tensor([row + [-1] * (longest - len(row)) for row in rows], device=self.vectors.weight.device)
        return padded.clamp(min=UNKNOWN), padded >= 0


def _mean(states: torch.Tensor, is_word: torch.Tensor) -> torch.Tensor:
    return (states * is_word[..., None]).sum(dim=1) / is_word.sum(dim=1, keepdim=True)


def _adjacent_turns(cases: Sequence[Case]) -> list[Exchange]:
    """Each system turn with the user's turn before it, and that one with the system's before it. Each pair once."""
    pairs: dict[Exchange, None] = {}
    for case in cases:
        *earlier, last = case.exchanges(2)
        pairs[last] = None
        if earlier and not case.before[-1].is_system:
            pairs[Exchange(earlier[0].reply, last.prompt)] = None
    found = list(pairs)
    return [found[at] for at in sample_of(len(found), _MOST_PAIRS)]
