"""The second pass: what a passage's own sentences say about its match."""

import re
from functools import lru_cache
from itertools import pairwise

from anydocs.index.reader import Place
from anydocs.search.matches import Matches
from anydocs.search.query import Query
from anydocs.text.units import CODE, Unit, split_units
from anydocs.text.words import terms, tokens

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
_QUOTED_WORDS = 4


def searchable(text: str) -> bytes:
    """Lower-case words between single spaces, where a needle finds the start of a word."""
    return b" %b " % b" ".join((text if text.isascii() else text.lower()).encode().translate(_SEPARATORS).split())


class Reader:
    """Finds a query's terms in text by their stems' letters, which is far cheaper than stemming the text."""

    def __init__(self, query: Query, matches: Matches) -> None:
        self.weights = {term.text: term.weight / matches.total for term in matches.terms}
        self.needles = [(_needle(term), weight) for term, weight in self.weights.items()]
        words = searchable(" ".join(tokens(query.text)[:80])).split()
        self._runs = list({b" ".join(words[n : n + _QUOTED_WORDS]) for n in range(len(words) - _QUOTED_WORDS + 1)})
        known = [word for word in query.words if word.term in self.weights][:12]
        self._exact = [searchable(word.token) for word in known]
        self._pairs = [searchable(a.token) + _needle(b.term)[1:] for a, b in pairwise(known)]

    def signals(self, place: Place, units: list[Unit], texts: list[bytes]) -> dict[str, float]:
        whole = searchable(place.section.heading) + b"".join(texts)
        present = [(needle, weight) for needle, weight in self.needles if needle in whole]
        shares = [sum([weight for needle, weight in present if needle in text]) for text in texts]
        return {
            "best_sentence": max(shares, default=0),
            "pairs": sum([pair in whole for pair in self._pairs]) / (len(self._pairs) or 1),
            "exact": sum([word in whole for word in self._exact]) / (len(self._exact) or 1),
            "quoted": min(sum([run in whole for run in self._runs]), 6) / 6,
            "heading_asked": self._asked(place.section.heading),
            "title_asked": self._asked(place.page.title),
            "opens_section": place.passage.id == place.section.first_passage,
            "links": min(place.passage.text.count("](") * 100 / len(place.passage.text), 1),
            "code": sum([unit.kind == CODE for unit in units]) / (len(units) or 1),
        }

    def _asked(self, heading: str) -> float:
        """The part of a heading's words that the query has."""
        own = _heading_terms(heading)
        return sum([term in self.weights for term in own]) / (len(own) + 0.5)


def read_units(place: Place) -> tuple[list[Unit], list[bytes]]:
    units = split_units(place.passage.text, place.passage.opener)
    return units, [searchable(unit.text) for unit in units]


@lru_cache(maxsize=4096)
def _heading_terms(heading: str) -> frozenset[str]:
    return frozenset(terms(heading))


def _needle(term: str) -> bytes:
    letters = searchable(re.sub(r"(?<=[a-z]{3})[ie]$", "", term))  # `copi` stands for copy, `use` for using
    if not term.isascii():
        return letters.strip()
    return letters if len(letters) <= 4 else letters.rstrip()
