"""The built-in detectors: plain values in, distributions over NB, PB and B out.

Each is named here by its path, so that listing them imports no learning library.
"""

import os
import re
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from django.utils.module_loading import import_string

from core.errors import Refusal

if TYPE_CHECKING:
    from detection.detectors.base import Detector

HOW_TO_INSTALL = "run pip install '.[neural]' in Hatan's folder"


class Listing(NamedTuple):
    path: str
    summary: str
    needs: tuple[str, ...] = ()  # packages of the extra `neural`

    @property
    def is_installed(self) -> bool:
        return all(map(find_spec, self.needs))

    def __str__(self) -> str:
        return self.summary if self.is_installed else f"{self.summary} (not installed: {HOW_TO_INSTALL})"


DEFAULT, ENCODER = "default", "encoder"
DETECTORS = {
    DEFAULT: Listing("stacked.Stacked", "kernel ridge regression and extra trees, trained on the vote distributions"),
    "crf": Listing("crf.Crf", "the challenge's bag-of-words CRF baseline"),
    "rules": Listing("rules.KeywordRules", "keyword rules"),
    "svm": Listing("svm.PolynomialSvm", "a polynomial SVM on the turn and the user turn before it"),
    "network": Listing("network.Network", "a feed-forward network"),
    "rnn": Listing("frequencies.Rnn", "a recurrent network on word frequencies and co-occurrences", ("torch",)),
    "lstm": Listing("frequencies.Lstm", "an LSTM on word frequencies and co-occurrences", ("torch",)),
    "lstm-embedding": Listing(
        "conversation.LstmEmbedding", "an LSTM on word vectors, which first learns to predict replies", ("torch",)
    ),
    ENCODER: Listing(
        "encoder.Encoder",
        "the default plus a pretrained model, which it downloads. A little better, and much slower",
        ("torch", "transformers"),
    ),
}
ENGLISH_MODEL = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
MODEL_HELP = (
    f"For {ENCODER}: a model's name on the Hugging Face hub, or its folder. "
    f"By default, {ENGLISH_MODEL} for English and {MULTILINGUAL_MODEL} for Japanese and other languages."
)
MODEL_LENGTH = 500


def check_detectors(names: Collection[str], model: str = "") -> None:
    for name in names:
        if name not in DETECTORS:
            raise Refusal(f"There is no detector named {name!r}. Choose from {', '.join(DETECTORS)}.")
        if not DETECTORS[name].is_installed:
            raise Refusal(f"The detector {name} needs the extra hatan[neural]. To install it, {HOW_TO_INSTALL}.")
    if model and ENCODER not in names:
        raise Refusal(f"Only the detector {ENCODER} takes a pretrained model. Choose it, or leave the model out.")
    if model and not model_folder(model) and not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", model):
        raise Refusal(f"There is no folder {model!r}, and a model on the hub has a name like {ENGLISH_MODEL}.")


def model_folder(model: str) -> Path | None:
    """None for a name on the hub."""
    path = os.path.expanduser(model)  # noqa: PTH111 (pathlib raises on an unknown user or a long name)
    return Path(path).resolve() if os.path.isdir(path) else None  # noqa: PTH112


def new_detector(name: str, model: str = "") -> "Detector":
    check_detectors([name], model)
    detector = import_string(f"{__name__}.{DETECTORS[name].path}")
    return detector(model) if model else detector()
