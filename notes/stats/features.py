"""What reading the notes yields. It is stored between requests, since reading takes seconds."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


@dataclass
class Features:
    vectors: NDArray  # a row per note
    uses: sparse.csr_array  # notes × `terms`: 1 where the note has the term
    terms: list[str]  # those that can be shown, as they are most often written
    weights: NDArray  # of each of `terms`: from 0 for a topic's to 1 for a criticism's

    @classmethod
    def blank(cls, notes: int) -> Self:
        return cls(np.zeros((notes, 1)), sparse.csr_array((notes, 0)), [], np.zeros(0))

    @cached_property
    def used_by(self) -> NDArray:
        return self.uses.sum(axis=0)

    def pack(self, ids: Sequence[int]) -> bytes:
        """`ids` name the rows, in ascending order."""
        file = io.BytesIO()
        np.savez(
            file,
            ids=np.array(ids, np.int64),
            vectors=self.vectors.astype(np.float32),
            columns=self.uses.indices,
            starts=self.uses.indptr,
            terms=np.frombuffer("\n".join(self.terms).encode(), np.uint8),
            weights=self.weights,
        )
        return file.getvalue()

    @classmethod
    def unpack(cls, packed: bytes, ids: Sequence[int]) -> tuple[Self, NDArray]:
        """The rows of those of `ids` that were read, and these ids."""
        parts = np.load(io.BytesIO(packed))
        read, weights, columns = parts["ids"], parts["weights"], parts["columns"]
        uses = sparse.csr_array((np.ones(len(columns), np.int8), columns, parts["starts"]), (len(read), len(weights)))
        rows = np.flatnonzero(np.isin(read, ids))
        terms = parts["terms"].tobytes().decode().splitlines()
        return cls(parts["vectors"][rows].astype(float), uses[rows], terms, weights), read[rows]
