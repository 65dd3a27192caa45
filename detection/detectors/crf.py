"""The challenge's baseline: a linear-chain CRF over the words of each system turn and the user turn before it."""

import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite

from agreement.stats.majority import breakdown_majority
from detection.detectors.base import Detector
from detection.detectors.cases import Case
from detection.detectors.words import words

_EXCHANGES = 4  # through a chain, turns further back have next to no effect


class Crf(Detector):
    def fit(self, cases: Sequence[Case], votes: np.ndarray) -> None:
        self._chain = Chain(cases, breakdown_majority(votes, 0).winner)

    def predict(self, cases: Sequence[Case]) -> np.ndarray:
        return self._chain.marginals([leading_up_to(case) for case in cases])


class Chain:
    """A CRF that has learnt one label for each case: the majority's, or one annotator's."""

    def __init__(self, cases: Sequence[Case], labels: np.ndarray) -> None:
        trainer = pycrfsuite.Trainer(params={"c2": 1.0, "max_iterations": 40}, verbose=False)
        for _, pairs in groupby(zip(cases, labels, strict=True), key=lambda pair: pair[0].dialogue):
            items, names = zip(*((_features(case.text, case.prompt), str(label)) for case, label in pairs), strict=True)
            trainer.append(items, names)
        self._tagger = pycrfsuite.Tagger()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model")
            trainer.train(str(path))
            self._model = path.read_bytes()  # the tagger reads these bytes for as long as it lives
        self._tagger.open_inmemory(self._model)

    def marginals(self, sequences: Sequence[Any]) -> np.ndarray:
        """The distribution at the end of each sequence."""
        known = self._tagger.labels()
        found = np.zeros((len(sequences), 3))
        for row, sequence in zip(found, sequences, strict=True):
            self._tagger.set(sequence)
            for label in known:
                row[int(label)] = self._tagger.marginal(label, len(sequence) - 1)
        return found


def leading_up_to(case: Case) -> Any:
    """The system turns that end with this one. Tagging a whole dialogue at once would let later turns tell."""
    return pycrfsuite.ItemSequence([_features(reply, prompt) for prompt, reply in case.exchanges(_EXCHANGES)])


def _features(reply: str, prompt: str) -> list[str]:
    return ["bias", *(f"S {word}" for word in words(reply)), *(f"U {word}" for word in words(prompt))]
