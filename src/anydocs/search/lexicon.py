"""The vocabularies of many sources as one table, so that one lookup asks them all and no file is read."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anydocs.index.reader import Index
from anydocs.index.vocabulary import ENTRY, Vocabulary, term_hash

_KEPT = 4  # sets of sources: all of them, and those of a few tags or filters


class Lexicon:
    """Terms are known by 32-bit hashes: among a million, one lookup in 4,000 finds a term that is not there."""

    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        # As whole numbers, which numpy moves much faster than records.
        entries = np.concatenate([vocabulary.entries.view(np.uint64) for vocabulary in vocabularies])
        hashes = entries.view(ENTRY)["hash"]
        order = hashes.argsort(kind="stable")
        sizes = [len(vocabulary.entries) for vocabulary in vocabularies]
        self._source_count = len(sizes)
        self._hashes = hashes.take(order)
        self._entries = entries.take(order)
        self._sources = np.arange(len(sizes), dtype=np.min_scalar_type(len(sizes))).repeat(sizes).take(order)

    def lookup(self, terms: Sequence[str]) -> NDArray[Any]:
        """Of ENTRY, one row a term and one column a source; zeros where the source lacks the term."""
        hashes = np.array([term_hash(term) for term in terms], np.uint32)
        starts = self._hashes.searchsorted(hashes)
        counts = self._hashes.searchsorted(hashes, side="right") - starts
        rows = np.arange(len(terms)).repeat(counts)
        positions = np.arange(len(rows)) + (starts - (counts.cumsum() - counts)).take(rows)
        table = np.zeros((len(terms), self._source_count), np.uint64)
        table[rows, self._sources.take(positions)] = self._entries.take(positions)
        return table.view(ENTRY)

    def known(self, terms: Iterable[str]) -> set[str]:
        """Those that some source uses."""
        terms = list(terms)
        return {term for term, counts in zip(terms, self.lookup(terms)["passages"], strict=True) if counts.any()}


def lexicon_of(indexes: Sequence[Index]) -> Lexicon:
    """Its columns are in the order of `indexes`."""
    return _merged(tuple([index.vocabulary for index in indexes]))


@lru_cache(_KEPT)  # by vocabulary, as holding an index would keep its file open
def _merged(vocabularies: tuple[Vocabulary, ...]) -> Lexicon:
    return Lexicon(vocabularies)
