"""Turns notes into vectors that are near each other when the notes describe the same kind of error.

1. A term counts less the more often it also stands in the dialogue that its note is about. Such a term names the
   topic ("inflation"), while the terms of criticism ("irrelevant") come from the annotator.
2. Rare terms count more, as in TF-IDF, and so do early ones, since a note gives its verdict before its evidence.
3. A truncated SVD keeps the directions that many notes share, and stresses the strongest. So two notes with no word
   in common are still near if they resemble the same other notes.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import norm, svds
from threadpoolctl import threadpool_limits

from notes.stats.features import Features
from notes.stats.terms import can_tell, pieces, stem, terms, words

DIMENSIONS = 64
_WORDS_READ = 300
_HALF_WEIGHT_AT = 30  # words into the note
_PAIR_WEIGHT = 0.7
_STRESS = 2.5  # the power of the singular values; 1 would be plain latent semantic analysis


def read_notes(notes: Sequence[tuple[str, int]], dialogues: Mapping[int, str]) -> Features:
    """Each note is its text and the key of its dialogue's text."""
    stem_of = cache(stem)
    written = [words(text)[:_WORDS_READ] for text, _ in notes]
    by_dialogue = defaultdict(list)
    for row, (_, dialogue) in enumerate(notes):
        by_dialogue[dialogue].append(row)

    columns: dict[str, int] = {}
    cells: list[tuple[int, int, int, bool]] = []
    dialogues_with: Counter[str] = Counter()
    for dialogue, rows in by_dialogue.items():
        said = set(terms([stem_of(word) for word in words(dialogues[dialogue])]))
        noted: set[str] = set()
        for row in rows:
            places: dict[str, int] = {}
            for place, term in enumerate(terms([stem_of(word) for word in written[row]])):
                places.setdefault(term, place % len(written[row]))
            cells += [(row, columns.setdefault(it, len(columns)), at, it in said) for it, at in places.items()]
            noted.update(places)
        dialogues_with.update(noted)

    # A term that only the notes on a few dialogues use can only group by dialogue.
    least = min(len(by_dialogue), 2 if len(notes) < 500 else 3)
    kept = [term for term in columns if dialogues_with[term] >= least]
    if not kept:
        return Features.blank(len(notes))
    row_of, column_of, place_of, is_said = np.array(cells).T
    used_by = np.bincount(column_of)
    weights = (1 - (np.bincount(column_of, is_said) + 0.5) / (used_by + 1)) ** 2
    for term in kept:
        if " " in term:  # a pair of topic words is about the topic, even if the dialogue has them apart
            weights[columns[term]] = min(weights[columns[term]], max(weights[columns[it]] for it in term.split()))

    chosen = [columns[term] for term in kept]
    early = sparse.csr_array((1 / (1 + place_of / _HALF_WEIGHT_AT), (row_of, column_of)), (len(notes), len(columns)))
    early, weights = early[:, chosen], weights[chosen]
    rarity = 1 + np.log(len(notes) / used_by[chosen])
    with threadpool_limits(1):  # on a busy machine, more threads make these small products several times slower
        vectors = _condense(early @ sparse.diags_array(weights * rarity) @ _pieces_of(kept))

    shown = _as_written(kept, Counter(word for note in written for word in note))
    telling = [column for column, term in enumerate(shown) if can_tell(term)]
    uses = (early[:, telling] > 0).astype(np.int8)
    return Features(vectors, uses, [shown[column] for column in telling], weights[telling])


def _pieces_of(kept: list[str]) -> sparse.csr_array:
    """Terms × pieces. A word weighs the same however many pieces it has."""
    numbers: dict[str, int] = {}
    rows, columns, values = [], [], []
    for row, term in enumerate(kept):
        parts = pieces(term)
        rows += [row] * len(parts)
        columns += [numbers.setdefault(part, len(numbers)) for part in parts]
        values += [_PAIR_WEIGHT if " " in term else len(parts) ** -0.5] * len(parts)
    return sparse.csr_array((values, (rows, columns)))


def _condense(matrix: sparse.csr_array) -> NDArray:
    matrix = sparse.diags_array(1 / norm(matrix, axis=1).clip(1e-12)) @ matrix
    if min(matrix.shape) > 4 * DIMENSIONS:
        left, strengths, _ = svds(matrix, DIMENSIONS, tol=1e-3, v0=np.random.default_rng(0).random(min(matrix.shape)))
    else:
        left, strengths, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    plain = (left * strengths)[:, :DIMENSIONS]
    left, strengths, _ = np.linalg.svd(plain - plain.mean(axis=0), full_matrices=False)
    strengths[strengths < 1e-6] = 0  # or the rounding errors of identical notes would be blown up
    vectors = left * strengths**_STRESS
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)


def _as_written(kept: list[str], counts: Counter[str]) -> list[str]:
    forms = {stem(word): word for word, _ in reversed(counts.most_common())}
    return [" ".join(forms[part] for part in term.split()) for term in kept]
