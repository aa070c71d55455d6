"""Where a query's terms stand in one source, and the BM25 of every passage."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anydocs.index import schema
from anydocs.index.reader import Index
from anydocs.index.vectors import Floats, Ids
from anydocs.search.query import Query

MAX_TERMS = 32  # the rarest are kept; it bounds the time of a pasted query
# BM25's parameters, by their usual names.
K1 = 0.9  # how slowly repeats of a term stop counting
B = 0.5  # how much a passage's length counts against it
# A term in such a field counts as so many more occurrences. Set by judgement.
_FIELD_WEIGHTS = {
    schema.IN_TITLE: 1.0,
    schema.IN_HEADING: 1.5,
    schema.IN_TRAIL: 0.5,
    schema.DEFINED: 2.0,
    schema.IN_LINK_TEXT: 1.0,
}


def _frequency(mark: int) -> float:
    return (mark & schema.COUNT_MASK) + sum(weight for bit, weight in _FIELD_WEIGHTS.items() if mark & bit)


_FREQUENCY = np.array([_frequency(mark) for mark in range(256)], np.float32)  # for each value of a mark's byte


class Term(NamedTuple):
    text: str
    weight: float  # its weight in the query, times its rarity in the source
    passages: Ids
    marks: NDArray[np.uint8]  # for each of those, how often and in which fields: see index/schema.py


class Matches:
    def __init__(self, index: Index, query: Query) -> None:
        weights = query.weights
        packed = index.postings(weights)
        count = index.summary.passages
        self.index = index
        self.known = set(packed)
        self.terms: list[Term] = []
        for text in sorted(packed, key=lambda text: (len(packed[text]) / weights[text], text))[:MAX_TERMS]:
            passages, marks = schema.unpack_postings(packed[text])
            self.terms.append(Term(text, weights[text] * rarity(len(passages), count), passages, marks))
        self.weights = np.array([term.weight for term in self.terms], np.float32)
        self.total = float(self.weights.sum()) or 1.0
        self._shares = self.weights / self.total
        self._distances: NDArray[np.uint8] | None = None

    def distances(self, vector: Floats) -> NDArray[np.uint8]:
        """From the query's vector to every passage. Ranking and merging both need them, so they are kept."""
        if self._distances is None:
            self._distances = self.index.passage_vectors.distances(vector)
        return self._distances

    def bm25(self, terms: list[Term] | None = None) -> Floats:
        """`terms` are its own with other weights."""
        lengths = self.index.relative_lengths
        scores = np.zeros(len(lengths), np.float32)
        for term in terms or self.terms:
            frequency = _FREQUENCY.take(term.marks)
            saturation = lengths.take(term.passages) * np.float32(K1 * B) + (frequency + np.float32(K1 * (1 - B)))
            np.add.at(scores, term.passages, frequency / saturation * np.float32(term.weight))
        return scores

    def marks_at(self, passages: Ids) -> NDArray[np.uint8]:
        """One row a term and one column a passage; 0 where the term is absent."""
        marks = np.zeros((len(self.terms), len(passages)), np.uint8)
        for row, term in zip(marks, self.terms, strict=True):
            positions = term.passages.searchsorted(passages)
            is_there = term.passages.take(positions, mode="clip") == passages
            np.copyto(row, term.marks.take(positions, mode="clip"), where=is_there)
        return marks

    def counts_between(self, starts: Ids, ends: Ids) -> Floats:
        """One row a term and one column a range of passages: how many of them hold it."""
        bounds = np.concatenate([starts, ends])
        found = np.array([term.passages.searchsorted(bounds) for term in self.terms], np.float32)
        found = found.reshape(len(self.terms), len(bounds))
        return found[:, len(starts) :] - found[:, : len(starts)]

    def share(self, present: NDArray[np.generic]) -> Floats:
        """For each column, the part of the query's weight that its terms make up."""
        shares: Floats = self._shares.dot(present.astype(np.float32))
        return shares


def rarity(holding: int, passages: int) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (passages - holding + 0.5) / (holding + 0.5))
