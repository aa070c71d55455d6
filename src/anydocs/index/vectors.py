"""Meaning, at two bits a dimension: which side of the source's mean it lies on, and whether far from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from anydocs.embedding import DIMENSIONS

Floats = NDArray[np.float32]
Ids = NDArray[np.intp]
WORDS = DIMENSIONS // 64  # of 64 bits, in each of a row's two planes
# The best four levels for a normal distribution (Lloyd-Max), in mean absolute deviations.
_NEAR, _THRESHOLD, _FAR = 0.57, 1.23, 1.89
_STEP = round((_FAR / _NEAR - 1) * 10)
_PRIOR_TEXTS = 8  # counted as zero vectors, which draws the mean of a small sample towards the origin
_BLOCK_ROWS = 8192
_QUANTIZER_BYTES = 2 * DIMENSIONS * np.dtype("<f4").itemsize


@dataclass(frozen=True)
class Quantizer:
    mean: Floats
    spread: Floats  # each dimension's mean absolute deviation

    @classmethod
    def fitted(cls, sample: Floats) -> "Quantizer":
        # The mean of a handful of texts is those texts, and would leave the bits nothing to say.
        mean = (sample.sum(axis=0) / (len(sample) + _PRIOR_TEXTS)).astype(np.float32)
        return cls(mean, np.abs(sample - mean).mean(axis=0).astype(np.float32))

    def bits(self, vectors: Floats) -> bytes:
        offsets = vectors - self.mean
        return np.packbits(np.concatenate([offsets > 0, np.abs(offsets) > self.spread * _THRESHOLD], axis=-1)).tobytes()


@dataclass(frozen=True)
class Vectors:
    quantizer: Quantizer
    rows: NDArray[np.uint64]  # a text's signs, and then its magnitudes

    @classmethod
    def of(cls, quantizer: Quantizer, bits: bytes) -> "Vectors":
        return cls(quantizer, np.frombuffer(bits, np.uint64).reshape(-1, WORDS * 2))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Vectors":
        """Raises ValueError if `data` is cut off."""
        mean, spread = np.frombuffer(data, "<f4", DIMENSIONS * 2).reshape(2, -1)
        return cls(
            Quantizer(mean, spread), np.frombuffer(data, np.uint64, offset=_QUANTIZER_BYTES).reshape(-1, WORDS * 2)
        )

    def to_bytes(self) -> bytes:
        return np.array([self.quantizer.mean, self.quantizer.spread], "<f4").tobytes() + self.rows.tobytes()

    @cached_property
    def _sign_columns(self) -> NDArray[np.uint64]:
        return np.ascontiguousarray(self.rows[:, :WORDS].T)

    def distances(self, query: Floats) -> NDArray[np.uint8]:
        """To every text: how many signs differ, of the half of the dimensions that count most for this query."""
        offsets = query - self.quantizer.mean
        sizes = np.abs(offsets)
        decisive = sizes > np.partition(sizes, DIMENSIONS // 2)[DIMENSIONS // 2]
        signs, mask = np.packbits([offsets > 0, decisive]).view(np.uint64).reshape(2, WORDS, 1)
        total = np.empty(len(self.rows), np.uint8)
        for start in range(0, len(total), _BLOCK_ROWS):  # a block at a time stays in the processor's cache
            differing = self._sign_columns[:, start : start + _BLOCK_ROWS] ^ signs
            differing &= mask
            np.add.reduce(np.bitwise_count(differing), axis=0, out=total[start : start + _BLOCK_ROWS])
        return total

    def best_cosine(self, query: Floats) -> float:
        """That of the text whose signs are nearest."""
        return float(self.cosines(query, np.array([self.distances(query).argmin()]))[0])

    def cosines(self, query: Floats, ids: Ids) -> Floats:
        # vecdot stays on this thread, where a matrix product would wake BLAS's.
        cosines: Floats = np.vecdot(self._tenths(ids), self._tenth * query)
        cosines += self.quantizer.mean.dot(query)
        return cosines

    def restored(self, ids: Ids) -> Floats:
        return self._tenths(ids) * self._tenth + self.quantizer.mean

    @cached_property
    def _tenth(self) -> Floats:
        """Of each dimension's near level."""
        return self.quantizer.spread * np.float32(_NEAR / 10)

    def _tenths(self, ids: Ids) -> Floats:
        """Each level in whole tenths of a near one, so that only the last step needs floats."""
        planes = self.rows.take(ids, axis=0).reshape(-1, 2, WORDS).swapaxes(0, 1).copy()
        signs, sizes = np.unpackbits(planes.view(np.uint8)).view(np.int8).reshape(2, -1, DIMENSIONS)
        tenths: NDArray[np.int8] = (signs + signs - 1) * (sizes * _STEP + 10)
        return tenths.astype(np.float32)
