"""The second pass: what a passage's own sentences say about its match."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from anydocs.index.reader import Index, LocatedPassage
from anydocs.index.schema import ANY_CODE
from anydocs.search.matches import Matches
from anydocs.search.query import Query
from anydocs.text.units import Unit, split_units
from anydocs.text.words import terms, tokens

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
_QUOTED_WORDS = 4
_RUNS_OF_A_QUOTATION = 6


@dataclass(slots=True, eq=False)
class Hit:
    index: Index
    place: LocatedPassage
    signals: dict[str, float]
    reader: "Reader"
    whole: bytes  # its title, headings and text, searchable
    units: list[Unit]
    shares: list[tuple[float, float]]  # each unit's part of the query's weight; and of that, what the headings lack
    score: float = 0
    credit: float = 0  # the part of the score that it owes to its page's other passages


class Reader:
    """Finds a query's terms in text by their stems' letters, which is far cheaper than stemming the text."""

    def __init__(self, query: Query, matches: Matches) -> None:
        self._index = matches.index
        self._language = "" if query.code == ANY_CODE else query.code
        self._weights = {term.text: term.weight / matches.total for term in matches.terms}
        self.needles = [(_needle(term), weight) for term, weight in self._weights.items()]
        words = _searchable(" ".join(tokens(query.text)[:80])).split()
        self._runs = list({b" ".join(words[n : n + _QUOTED_WORDS]) for n in range(len(words) - _QUOTED_WORDS + 1)})
        known = [word for word in query.words if word.term in self._weights][:12]
        self._exact = [_searchable(word.token) for word in known]
        self._pairs = [_searchable(a.token) + _needle(b.term)[1:] for a, b in pairwise(known)]

    def read(self, place: LocatedPassage, first_pass: dict[str, float]) -> Hit:
        page, section, passage = place
        units = split_units(passage.text, passage.opener, self._language)
        texts = [_searchable(unit.text) for unit in units]
        context = _searchable(f"{page.title} {section.trail}")
        own = _searchable(section.heading) + b"".join(texts)
        present = [(needle, weight, needle not in context) for needle, weight in self.needles if needle in own]
        shares = []
        for text in texts:
            share = fresh = 0.0
            for needle, weight, is_fresh in present:
                if needle in text:
                    share += weight
                    fresh += weight * is_fresh
            shares.append((share, fresh))
        signals = first_pass | {
            "best_sentence": max(shares)[0] if shares else 0,
            "pairs": sum(map(own.__contains__, self._pairs)) / (len(self._pairs) or 1),
            "exact": sum(map(own.__contains__, self._exact)) / (len(self._exact) or 1),
            "quoted": min(sum(map(own.__contains__, self._runs)) / _RUNS_OF_A_QUOTATION, 1),
            "heading_asked": self._asked(section.heading),
            "title_asked": self._asked(page.title),
            "opens_section": passage.id == section.first_passage,
            "links": min(passage.text.count("](") * 100 / len(passage.text), 1),
        }
        return Hit(self._index, place, signals, self, context + own, units, shares)

    def _asked(self, heading: str) -> float:
        """The part of a heading's words that the query has."""
        own = _heading_terms(heading)
        return len(own & self._weights.keys()) / (len(own) + 0.5)


def _searchable(text: str) -> bytes:
    """Lower-case words between single spaces, where a needle finds the start of a word."""
    return b" %b " % b" ".join((text if text.isascii() else text.lower()).encode().translate(_SEPARATORS).split())


@lru_cache(maxsize=4096)
def _heading_terms(heading: str) -> frozenset[str]:
    return frozenset(terms(heading))


def _needle(term: str) -> bytes:
    letters = _searchable(re.sub(r"(?<=[a-z]{3})[ie]$", "", term))  # the stem `copi` must find "copy"
    if not term.isascii():
        return letters.strip()
    return letters if len(letters) <= 4 else letters.rstrip()
