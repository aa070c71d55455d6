"""Which sources are worth a full search. All are scored at once from the lexicon, and no file is read."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anydocs.index import schema
from anydocs.index.reader import Index
from anydocs.index.vectors import Floats
from anydocs.index.vocabulary import pair_term, topic_term
from anydocs.search import source_weights
from anydocs.search.lexicon import lexicon_of
from anydocs.search.matches import MAX_TERMS
from anydocs.search.query import Query
from anydocs.search.signals import as_table, weighted_sum, weighted_sums
from anydocs.search.source_signals import RouteSignals

# Limits on one call's work, set by judgement.
SEARCHED = 5  # and one more each time that the number of sources doubles past 32
_MORE_COMPARED = 2  # by meaning, than are searched
_WITHIN = 4.0  # of the best score, in log odds
_WITHIN_BY_WORDS = 5.0  # wider, as meaning has yet to speak
_MOST_WORDS_PAIRED = 12
_FEWEST_TOPIC_WORDS = 2
_COVERED_SHARE = 0.03  # of a source's passages

# These shape signals. They are set by judgement and the weights are fitted with them, so a change calls for a new fit.
_RATE_FLOOR = 0.02  # added before the log is taken
_PRIOR_PASSAGES = 200  # added to a source's size, or any word of a tiny source would seem its speciality


@dataclass(frozen=True)
class Route:
    """A source that may answer. Scores are log odds."""

    index: Index
    score: float
    score_by_words: float
    hint: float  # what its name in the query adds to either
    has_topic: bool  # it alone has the query as a heading


class Router:
    """One query's view of the sources. Arrays have one value a source.

    `own_terms` gives a named source the terms of its name: it is about them, even if its pages never say them.
    """

    def __init__(self, indexes: Sequence[Index], query: Query, own_terms: Mapping[Index, list[str]] | None = None):
        self._indexes = indexes
        self._lexicon = lexicon_of(indexes)
        self._most_searched = max(SEARCHED, int(math.log2(len(indexes))))
        self._sizes = np.array([index.summary.passages for index in indexes], np.float32)
        weights = query.weights
        terms = list(weights)
        entries = self._lexicon.lookup(terms)
        for index, name in (own_terms or {}).items():
            for row in (terms.index(term) for term in name if term in weights):
                entries[row, indexes.index(index)] = entries[row, entries[row]["passages"].argmax()]
        holding = entries["passages"].sum(axis=1)
        self.known = {term for term, count in zip(terms, holding.tolist(), strict=True) if count}
        values = np.array(list(weights.values())) * np.log1p(self._sizes.sum() / (holding + 1))
        values[holding == 0] = 0
        rows = (-values).argsort(kind="stable")[: min(MAX_TERMS, len(self.known))]
        shares = (values[rows] / (values[rows].sum() or 1)).astype(np.float32)
        self.shares = {terms[row]: share for row, share in zip(rows.tolist(), shares.tolist(), strict=True)}
        # More words say more, but not in proportion, as they come from one thought.
        self.signals = _term_signals(entries[rows], shares * np.float32(math.sqrt(len(rows))), self._sizes)
        self._topic_holder = self._add_heading_signals(query)
        self._table = as_table(self.signals, len(indexes), np.float32)
        self._by_words = weighted_sums(source_weights.ROUTE_WORDS, self._table)

    def using(self, terms: Iterable[str]) -> NDArray[np.bool_]:
        """Whether each source has all the terms."""
        return np.logical_and.reduce(self._lexicon.lookup(list(terms))["passages"] > 0, axis=0)  # type: ignore[no-any-return]

    def covering(self, terms: Sequence[str]) -> list[Index]:
        """The sources that have pages about all the terms, and speak of them often."""
        entries = self._lexicon.lookup(terms)
        covered = (entries["marks"] & schema.IN_TITLE > 0) & (entries["passages"] >= self._sizes * _COVERED_SHARE)
        return [self._indexes[position] for position in np.flatnonzero(covered.all(axis=0)).tolist()] if terms else []

    def chief_users(self, term: str, count: int) -> list[Index]:
        """The sources with the most passages that have the term."""
        passages = self._lexicon.lookup([term])["passages"][0]
        positions = passages.argsort(kind="stable")[::-1][:count].tolist()
        return [self._indexes[position] for position in positions if passages[position]]

    def by_words(self, count: int, among: NDArray[np.bool_] | None = None) -> list[Route]:
        """The best `count`, however poor."""
        order = (-self._by_words).argsort(kind="stable")
        if among is not None:
            order = order[among[order]]
        return [self._route(position, 0) for position in order[:count].tolist()]

    def plausible(
        self, among: NDArray[np.bool_] | None = None, hints: Mapping[Index, float] | None = None
    ) -> list[Route]:
        """By words, the best first. Sources with a hint are always there, and so is one that has the topic."""
        hinted = {self._indexes.index(index): hint for index, hint in (hints or {}).items()}
        scores = self._by_words.copy()
        for position, hint in hinted.items():
            scores[position] += hint
        near = scores >= scores.max() - _WITHIN_BY_WORDS
        positions = np.flatnonzero(near if among is None else near & among)
        best = positions[(-scores[positions]).argsort(kind="stable")[: self._most_searched + _MORE_COMPARED]].tolist()
        topical = [] if self._topic_holder is None else [self._topic_holder]
        routes = [self._route(position, hinted.get(position, 0)) for position in {*best, *hinted, *topical}]
        return sorted(routes, key=lambda route: (-route.score - route.hint, route.index.label.id))

    def likeliest(self, routes: Sequence[Route], vector: Floats | None) -> list[Route]:
        """Those of the routes that are worth a search, now that meaning counts too. The best first."""
        if vector is not None and len(routes) > 1:
            routes = self.with_meaning(routes, vector)
        ranked = sorted(routes, key=lambda route: -route.score - route.hint)
        floor = max((route.score + route.hint for route in routes), default=0) - _WITHIN
        return [
            route
            for number, route in enumerate(ranked)
            if route.has_topic or (number < self._most_searched and route.score + route.hint >= floor)
        ]

    def with_meaning(self, routes: Sequence[Route], vector: Floats) -> list[Route]:
        scores: list[float | None] = []
        for route in routes:
            has_vectors = route.index.summary.vectors
            signals = self.signals_of(route.index, vector) if has_vectors else None
            scores.append(None if signals is None else weighted_sum(source_weights.ROUTE, signals))
        blend = blended([route.score_by_words for route in routes], scores)
        return [replace(route, score=score) for route, score in zip(routes, blend, strict=True)]

    def signals_of(self, index: Index, vector: Floats | None) -> RouteSignals[float]:
        signals = RouteSignals[float](*self._table[:, self._indexes.index(index)].tolist())
        if vector is not None:
            signals.cosine = index.page_centres.best_cosine(vector)
        return signals

    def _route(self, position: int, hint: float) -> Route:
        score = float(self._by_words[position])
        return Route(self._indexes[position], score, score, hint, has_topic=position == self._topic_holder)

    def _add_heading_signals(self, query: Query) -> int | None:
        """Returns the position of the one source that has the query as a heading, if there is just one."""
        words = list(dict.fromkeys(word.term for word in query.words if not word.incidental))
        pairs = list(combinations(words[:_MOST_WORDS_PAIRED], 2))
        held = self._lexicon.lookup([topic_term(words), *(pair_term(*pair) for pair in pairs)])["passages"] > 0
        holders = held.sum(axis=1, keepdims=True)
        scarce = (held / np.sqrt(np.maximum(holders, 1))).astype(np.float32)
        pair_shares = np.array([self.shares.get(a, 0) + self.shares.get(b, 0) for a, b in pairs], np.float32)
        self.signals.topic = scarce[0]
        self.signals.pairs = np.sqrt(np.einsum("i,ij->j", pair_shares, scarce[1:]))
        if len(words) < _FEWEST_TOPIC_WORDS:
            return None
        # Two words are also the topic of a longer heading that has both.
        row = 1 if len(pairs) == 1 and not holders[0, 0] else 0
        return int(held[row].argmax()) if holders[row, 0] == 1 else None


def blended(by_words: Sequence[float], with_meaning: Sequence[float | None]) -> list[float]:
    """Scores that compare when only some sources have vectors: meaning reorders those, and leaves their mean."""
    gains = [score - words for words, score in zip(by_words, with_meaning, strict=True) if score is not None]
    usual_gain = sum(gains) / (len(gains) or 1)
    return [words if score is None else score - usual_gain for words, score in zip(by_words, with_meaning, strict=True)]


def _term_signals(entries: NDArray[Any], weights: Floats, sizes: Floats) -> RouteSignals[Floats]:
    """`entries` has one row a term and one column a source."""

    def summed(values: NDArray[Any]) -> Floats:
        sums: Floats = np.einsum("i,ij->j", weights, values.astype(np.float32))
        return sums

    passages = entries["passages"].astype(np.float32)
    marks = entries["marks"]
    rates = passages / (sizes + _PRIOR_PASSAGES)
    return RouteSignals(
        used=summed(passages > 0),
        passages=summed(np.log1p(passages)),
        rate=summed(np.log(rates / rates.max(axis=1, keepdims=True) + _RATE_FLOOR)),
        repeated=summed(np.log1p(marks & schema.COUNT_MASK, dtype=np.float32)),
        in_heading=summed(entries["headings"] > 0),
        in_title=summed(marks & schema.IN_TITLE > 0),
        size=np.log(sizes + _PRIOR_PASSAGES) * weights.sum(),
    )
