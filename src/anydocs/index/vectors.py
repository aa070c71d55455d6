"""Meaning, at one bit a dimension: whether it lies above the source's mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from anydocs.embedding import DIMENSIONS

Floats = NDArray[np.float32]
Ids = NDArray[np.intp]
WORDS = DIMENSIONS // 64


@dataclass(frozen=True)
class Quantizer:
    mean: Floats
    spread: Floats  # each dimension's mean absolute deviation

    @classmethod
    def fitted(cls, sample: Floats) -> "Quantizer":
        # The mean of a handful of texts is those texts, and would leave the bits nothing to say.
        mean = (sample.sum(axis=0) / (len(sample) + 8)).astype(np.float32)
        return cls(mean, np.abs(sample - mean).mean(axis=0))

    def bits(self, vector: Floats) -> bytes:
        return np.packbits(vector > self.mean).tobytes()


@dataclass(frozen=True)
class Vectors:
    quantizer: Quantizer
    rows: NDArray[np.uint64]  # one row of WORDS a text

    @cached_property
    def _columns(self) -> NDArray[np.uint64]:
        return np.ascontiguousarray(self.rows.T)

    def distances(self, query: Floats) -> NDArray[np.uint16]:
        """Hamming distance to every text."""
        target = np.frombuffer(self.quantizer.bits(query), np.uint64)
        total = np.zeros(len(self.rows), np.uint16)
        for column, word in zip(self._columns, target, strict=True):
            total += np.bitwise_count(column ^ word)
        return total

    def best_cosine(self, query: Floats) -> float:
        """That of the text whose bits are nearest."""
        return float(self.cosines(query, self.distances(query).argmin(keepdims=True))[0])

    def cosines(self, query: Floats, ids: Ids) -> Floats:
        weights = self.quantizer.spread * query
        above = np.unpackbits(self.rows[ids].view(np.uint8), axis=1).astype(np.float32)
        # einsum stays on this thread, where a matrix product would wake BLAS's.
        cosines: Floats = 2 * np.einsum("ij,j->i", above, weights) + (self.quantizer.mean @ query - weights.sum())
        return cosines
