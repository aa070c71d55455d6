"""What a source speaks of, in eight bytes a term: small enough to keep in memory for hundreds of sources."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anydocs.index import schema
from anydocs.text.words import token_terms, tokens

# `marks` has the highest count and all the fields of the term's postings. Counts stop at their type's limit.
ENTRY = np.dtype([("hash", "<u4"), ("passages", "<u2"), ("headings", "u1"), ("marks", "u1")])
_MOST_PASSAGES = np.iinfo(ENTRY["passages"]).max
_MOST_HEADINGS = np.iinfo(ENTRY["headings"]).max
_IS_IN_HEADING = bytes(bool(mark & schema.IN_HEADING) for mark in range(256))
_MOST_WORDS_PAIRED = 6  # of one heading; a longer one is a sentence, and pairs grow as the square


@dataclass(frozen=True, eq=False)
class Vocabulary:
    entries: NDArray[Any]  # of ENTRY, in the order of their hashes


def term_hash(term: str) -> int:
    return zlib.crc32(term.encode(errors="surrogatepass"))


def pair_term(first: str, second: str) -> str:
    """Stands for two terms in one heading, in either order. No word holds a tab."""
    return "\t".join(sorted((first, second)))


def topic_term(terms: Iterable[str]) -> str:
    """Stands for a heading that has just these terms, in any order."""
    return "\n" + "\n".join(sorted(set(terms)))


def pack_vocabulary(terms: Iterable[tuple[str, int, bytes]], headings: Iterable[str]) -> bytes:
    """`terms` are the rows of that table. `headings` include the pages' titles."""
    rows = []
    for term, passages, packed in terms:
        marks = packed[-passages:]
        in_headings = marks.translate(_IS_IN_HEADING).count(1)
        rows.append((term_hash(term), min(passages, _MOST_PASSAGES), min(in_headings, _MOST_HEADINGS), _joined(marks)))
    for term in _heading_terms(headings):
        rows.append((term_hash(term), 1, 1, schema.IN_HEADING))
    return np.array(sorted(rows), ENTRY).tobytes()


def _joined(marks: Iterable[int]) -> int:
    fields = count = 0
    for mark in set(marks):
        fields |= mark & ~schema.COUNT_MASK
        count = max(count, mark & schema.COUNT_MASK)
    return fields | count


def _heading_terms(headings: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for heading in set(headings):
        words = list(dict.fromkeys(terms[0] for terms in map(token_terms, tokens(heading)) if terms))
        found.update(pair_term(*pair) for pair in combinations(words[:_MOST_WORDS_PAIRED], 2))
        if 0 < len(words) <= _MOST_WORDS_PAIRED:
            found.add(topic_term(words))
    return found
