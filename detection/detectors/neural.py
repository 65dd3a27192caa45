"""What the detectors on PyTorch share."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch

from detection.detectors.words import words

UNKNOWN, BOUNDARY = 0, 1
_WORDS_READ = 30  # of a turn
_training = threading.Lock()


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def seeded() -> Iterator[None]:
    """PyTorch has one random state for the whole process, so two jobs that train take turns.

    Networks this small gain nothing from a second thread, and one thread adds up in the same order on any machine.
    """
    with _training:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        torch.manual_seed(0)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


class Vocabulary:
    """Numbers for the commonest words. A word that was seen once is unknown, so that unknown words are learnt too."""

    def __init__(self, texts: Iterable[str], most: int) -> None:
        counts = Counter(word for text in texts for word in words(text)[:_WORDS_READ])
        known = [word for word, count in counts.most_common(most) if count > 1]
        self._numbers = {word: number for number, word in enumerate(known, BOUNDARY + 1)}

    def __len__(self) -> int:
        return BOUNDARY + 1 + len(self._numbers)

    def __call__(self, text: str) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words(text)[:_WORDS_READ]]
