"""The second pass: what a passage's own sentences say about its match."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from anydocs.catalog.symbol import own_name
from anydocs.index.reader import Index
from anydocs.index.rows import LocatedPassage
from anydocs.index.schema import ANY_CODE
from anydocs.search.matches import Matches
from anydocs.search.query import Query
from anydocs.search.signals import PassageSignals
from anydocs.text.blocks import Kind
from anydocs.text.layout import BlockPart
from anydocs.text.units import Unit, split_units
from anydocs.text.words import terms, tokens

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256)).lower()
_RETIRES = re.compile(r"\b(?:deprecat|remov(?:ed|al)|renam|replaced|no longer|in favou?r of)|^\W*(?:Remove|Drop)", re.I)
_LONGEST_WHOLE_NEEDLE = len(" ab ")  # so short a stem must be a whole word, or it would start too many

# These shape signals. They are set by judgement and the weights are fitted with them, so a change calls for a new fit.
_RUN_WORDS = 4  # so many of the query's words in a row are no chance
_RUNS_OF_A_QUOTATION = 6
_MOST_WORDS_IN_RUNS = 80
_MOST_WORDS_IN_PAIRS = 12
_CHARS_A_LINK = 100  # a passage with a link this often is all links
_HEADING_SMOOTHING = 0.5  # a longer heading that is wholly asked for counts for more


class Needle(NamedTuple):
    """A term of the query, as it is found in searchable text."""

    letters: bytes
    share: float  # of the query's weight


@dataclass(slots=True, eq=False)
class Hit:
    index: Index
    place: LocatedPassage
    signals: PassageSignals
    reader: "Reader"
    searchable: bytes  # its title, headings and text
    parts: list[BlockPart]  # of its passage
    units: list[Unit]
    shares: list[float]  # each unit's part of the query's weight
    shares_beyond_headings: list[float]  # of that, what its title and headings lack
    score: float = 0
    credit: float = 0  # the part of the score that it owes to its page's other passages


class Reader:
    """Finds a query's terms in text by their stems' letters, which is far cheaper than stemming the text."""

    def __init__(self, query: Query, matches: Matches) -> None:
        self._index = matches.index
        self._language = "" if query.code == ANY_CODE else query.code
        self._weights = {term.text: term.weight / matches.total for term in matches.terms}
        self.needles = [Needle(_needle(term), weight) for term, weight in self._weights.items()]
        self._names = {own_name(name) for name in query.code_names} if matches.index.summary.release else set()
        self._runs = _runs_of(query.text)
        known = [word for word in query.words if word.term in self._weights][:_MOST_WORDS_IN_PAIRS]
        self._terms = query.weights.keys()
        self._exact = [_searchable(word.token) for word in known]
        self._pairs = [_searchable(a.token) + _needle(b.term)[1:] for a, b in pairwise(known)]

    def read(self, place: LocatedPassage, signals: PassageSignals) -> Hit:
        """Completes `signals`, which has what the index knows."""
        page, section, passage = place
        parts = passage.parts
        units = split_units(parts, self._language)
        texts = [_searchable(unit.text) for unit in units]
        context = _searchable(f"{page.title} {section.trail}")
        own = _searchable(section.heading) + b"".join(texts)
        present = [(letters, share, letters in context) for letters, share in self.needles if letters in own]
        shares, shares_beyond_headings = [], []
        for text in texts:
            held = beyond_headings = 0.0
            for letters, share, is_in_headings in present:
                if letters in text:
                    held += share
                    if not is_in_headings:
                        beyond_headings += share
            shares.append(held)
            shares_beyond_headings.append(beyond_headings)
        signals.best_sentence = max(shares, default=0)
        signals.pairs = _count_in(own, self._pairs) / (len(self._pairs) or 1)
        signals.exact = _count_in(own, self._exact) / (len(self._exact) or 1)
        signals.quoted = min(_count_in(own, self._runs) / _RUNS_OF_A_QUOTATION, 1)
        signals.heading_asked = self._asked(section.heading)
        signals.title_asked = self._asked(page.title)
        title_terms = _heading_terms(page.title)
        signals.title_length = math.log1p(len(title_terms))
        signals.named = bool(title_terms) and title_terms == self._terms
        signals.heading_depth = section.trail.count(" > ")
        signals.code = sum([len(part.markdown) for part in parts if part.shape.kind is Kind.CODE]) / len(passage.text)
        signals.retires = any(map(self.retires, units))
        signals.opens_section = passage.id == section.first_passage
        signals.links = min(passage.text.count("](") * _CHARS_A_LINK / len(passage.text), 1)
        return Hit(self._index, place, signals, self, context + own, parts, units, shares, shares_beyond_headings)

    def retires(self, unit: Unit) -> bool:
        """Whether it says that something which the query names is on its way out, or gone."""
        if not self._names or "`" not in unit.text or not _RETIRES.search(unit.text):
            return False
        return any(own_name(span.rstrip("()=")) in self._names for span in unit.text.split("`")[1::2])

    def share_in(self, text: str) -> float:
        """The part of the query's weight that the text holds."""
        searchable = _searchable(text)
        return sum(share for letters, share in self.needles if letters in searchable)

    def _asked(self, heading: str) -> float:
        """The part of a heading's words that the query has."""
        own = _heading_terms(heading)
        return len(own & self._weights.keys()) / (len(own) + _HEADING_SMOOTHING)


@lru_cache(maxsize=1)  # each source that is searched asks for the same ones
def _runs_of(text: str) -> list[bytes]:
    words = _searchable(" ".join(tokens(text)[:_MOST_WORDS_IN_RUNS])).split()
    return list({b" ".join(words[n : n + _RUN_WORDS]) for n in range(len(words) - _RUN_WORDS + 1)})


def _count_in(text: bytes, wanted: list[bytes]) -> int:
    return sum(map(text.__contains__, wanted))


def _searchable(text: str) -> bytes:
    """Lower-case words between single spaces, where a needle finds the start of a word."""
    if not text.isascii():  # the table lowers only ASCII
        text = text.lower()
    return b" %b " % b" ".join(text.encode().translate(_SEPARATORS).split())


@lru_cache(maxsize=4096)
def _heading_terms(heading: str) -> frozenset[str]:
    return frozenset(terms(heading))


@lru_cache(maxsize=256)  # each source that is searched asks for the same ones
def _needle(term: str) -> bytes:
    letters = _searchable(re.sub(r"(?<=[a-z]{3})[ie]$", "", term))  # the stem `copi` must find "copy"
    if not term.isascii():
        return letters.strip()
    return letters if len(letters) <= _LONGEST_WHOLE_NEEDLE else letters.rstrip()
