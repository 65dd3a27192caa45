"""`encoder`: the default detector, with a pretrained model's view of each turn in its kernel and its trees."""

from collections.abc import Callable, Iterator, Sequence
from typing import Self

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from detection.detectors import ENGLISH_MODEL, MULTILINGUAL_MODEL
from detection.detectors.base import noise_of, sample_of
from detection.detectors.cases import Case
from detection.detectors.kernel import KernelRidge
from detection.detectors.pretrained import COSINES, Encodings
from detection.detectors.stacked import Stacked, most_voted
from detection.detectors.words import words

MOST_TURNS = 12_000  # each costs an encoding


class Encoder(Stacked):
    def __init__(self, model: str = "", encodings: Encodings | None = None) -> None:
        """With no `model`, the language of the training turns chooses one."""
        self.model, self._encodings = model, encodings

    def afresh(self) -> Self:
        return type(self)(self.model, self._encodings)

    def fit(self, cases: Sequence[Case], votes: np.ndarray) -> None:
        self.model = self.model or default_model(cases)
        rows, _ = most_voted(cases, noise_of(votes), MOST_TURNS)
        super().fit([cases[row] for row in rows], votes[rows])

    def signals(self, cases: Sequence[Case]) -> np.ndarray:
        return np.hstack([super().signals(cases), self._encoded(cases)[:, -COSINES:]])

    def new_kernel(self, cases: Sequence[Case], *arrays: np.ndarray) -> KernelRidge:
        self.progress("Learning the votes")
        return _EncodedKernel(self._encoded, cases, *arrays)

    def _encoded(self, cases: Sequence[Case]) -> np.ndarray:
        if self._encodings is None:
            self.progress(f"Loading {self.model}, which takes a download the first time")
            self._encodings = Encodings(self.model)
        return self._encodings(cases, self.progress)


def default_model(cases: Sequence[Case]) -> str:
    """About half of the words of English talk are its function words, and under a fifth of another language's."""
    said = [word for row in sample_of(len(cases), 1000) for word in words(f"{cases[row].prompt} {cases[row].text}")]
    is_english = sum(word in ENGLISH_STOP_WORDS for word in said) >= len(said) / 4
    return ENGLISH_MODEL if is_english else MULTILINGUAL_MODEL


class _EncodedKernel(KernelRidge):
    """Two turns are alike where their encodings are, and all the more where their words are too."""

    def __init__(
        self, encode: Callable[[Sequence[Case]], np.ndarray], cases: Sequence[Case], *arrays: np.ndarray
    ) -> None:
        self._encode, encodings = encode, encode(cases)
        self._standard = StandardScaler().fit(encodings)
        self._known = self._weighed(encodings)
        super().__init__(cases, *arrays)

    def _blocks(self, cases: Sequence[Case], signals: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        for rows, block in super()._blocks(cases, signals):
            yield rows, (4 + block) * rbf_kernel(self._weighed(self._encode(cases[rows])), self._known, gamma=0.25)

    def _weighed(self, encodings: np.ndarray) -> np.ndarray:
        """The few cosines together count for a fifth as much as the many other columns."""
        scaled = self._standard.transform(encodings).clip(-4, 4).astype(float)
        scaled[:, :-COSINES] /= np.sqrt(scaled.shape[1] - COSINES)
        scaled[:, -COSINES:] /= np.sqrt(5 * COSINES)
        return scaled
