"""A query, across sources, to ranked passages and what must be said about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from anydocs.embedding import Embedder
from anydocs.index.reader import Index
from anydocs.index.vectors import Floats
from anydocs.search import products, routing, spelling
from anydocs.search.confidence import confidence, confidence_signals
from anydocs.search.filters import Filters, holding_phrases, required, version_in
from anydocs.search.matches import Matches
from anydocs.search.query import Query, parse_query
from anydocs.search.ranking import PASSAGES_READ, rank
from anydocs.search.reading import Hit
from anydocs.search.signals import ConfidenceSignals
from anydocs.text.languages import canonical
from anydocs.text.words import script_of

# Limits on one call's work, set by judgement.
_MOST_SUBJECTS = 5  # products that are compared side by side
_MOST_TRIED = 12  # sources that are looked through for a phrase, an example or a spelling
_READ_FOR_EACH_LINE = 1.5  # passages, as neighbours share a line of the reply
_READ_LESS_FOR_EACH_RIVAL = 2  # passages of the likeliest source, for each other that is searched
_CLEARLY_BETTER = 3.0  # a confidence: odds of twenty to one


@dataclass
class Result:
    query: Query
    hits: list[Hit] = field(default_factory=list)
    confidence: float = float("-inf")
    signals: ConfidenceSignals = field(default_factory=ConfidenceSignals)
    respelled: dict[str, str] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)  # words that the docs never use
    foreign: list[str] = field(default_factory=list)  # those of them that are not ordinary English
    phrase_missing: bool = False
    compared: int = 1  # how many products the leading hits stand for

    @property
    def weak(self) -> bool:
        return self.confidence < 0

    @property
    def scripts_lacking(self) -> list[str]:
        return sorted({script_of(word) for word in self.unknown} - {"Latin"})


@dataclass
class Search:
    """One call's search. `text` has passed `checked`."""

    text: str
    indexes: Sequence[Index]
    names: products.Names
    embedder: Embedder | None
    filters: Filters = field(default_factory=Filters)
    limit: int = 8
    _vectors: dict[str, Floats] = field(default_factory=dict)

    def run(self) -> Result:
        by_id = {index.label.id: index for index in self.indexes}
        mentions = [mention for mention in self.names.mentions(self.text) if mention.source in by_id]
        if not mentions:
            return self._anywhere()
        subjects = products.subjects(self.text, mentions, by_id)[:_MOST_SUBJECTS]
        query = parse_query(products.without(self.text, [m for m in mentions if m.source in subjects]))
        result = _side_by_side([self._in_source(by_id[name], query) for name in subjects])
        typed = [self.text[mention.start : mention.end] for mention in mentions]
        maybe_words = all(name.islower() and (self.embedder is None or self.embedder.knows(name)) for name in typed)
        if result.weak and maybe_words and len(by_id) > len(subjects):  # `cursor` is also a plain word
            other = self._anywhere()
            if other.confidence > _CLEARLY_BETTER:
                return other
        return result

    def in_each(self) -> Result:
        """For sources that the caller chose: all are searched, and the best hit of each leads."""
        ids = {index.label.id for index in self.indexes}
        mentions = [mention for mention in self.names.mentions(self.text) if mention.source in ids]
        query = parse_query(products.without(self.text, mentions) if mentions else self.text)
        query, respelled = self._respelled(query, self.indexes, self._known(query))
        results = [self._ranked(Matches(index, query), query, max(PASSAGES_READ, self.limit)) for index in self.indexes]
        matching = [result for result in results if not result.phrase_missing] or results
        matching.sort(key=lambda result: -result.confidence)
        for result in matching:
            _align_scores(result)
        best = matching[0]
        unknown = [word for word in best.unknown if all(word in result.unknown for result in results)]
        foreign = [word for word in best.foreign if word in unknown]
        best = replace(best, respelled=respelled, unknown=unknown, foreign=foreign)
        return _with_leaders(best, matching)

    def _anywhere(self) -> Result:
        query = parse_query(self.text)
        if len(self.indexes) == 1:
            return self._in_source(self.indexes[0], query)
        known = self._known(query)
        spellers = self.indexes
        if len(spellers) > _MOST_TRIED and spelling.unknown_words(query, known):
            spellers = routing.by_words(spellers, query)[:_MOST_TRIED]
        query, respelled = self._respelled(query, spellers, known)
        if query.phrases or self.filters.code:  # then few sources have any match, and which cannot be foreseen
            results = self._first_matching(routing.by_words(self.indexes, query), query)
        else:
            first, *others = routing.likeliest(self.indexes, query, self._vector(query))
            count = max(PASSAGES_READ - len(others) * _READ_LESS_FOR_EACH_RIVAL, self.limit)
            results = [self._ranked(Matches(first, query), query, count)]
            results += [self._ranked(Matches(index, query), query, count // 2) for index in others]
        for result in results:
            _align_scores(result)
        hits = sorted((hit for result in results for hit in result.hits), key=lambda hit: -hit.score)
        best = max(results, key=lambda result: result.confidence)
        nowhere = {word.token for word in spelling.unknown_words(query, known)} - set(respelled.values())
        unknown = [word for word in best.unknown if word in nowhere]
        foreign = [word for word in best.foreign if word in nowhere]
        return replace(best, hits=hits, respelled=respelled, unknown=unknown, foreign=foreign)

    def _first_matching(self, indexes: Sequence[Index], query: Query) -> list[Result]:
        results = (self._ranked(Matches(index, query), query, self.limit) for index in indexes[:_MOST_TRIED])
        first = next(results)
        matching = (result for result in chain([first], results) if result.hits and not result.phrase_missing)
        return list(islice(matching, routing.SEARCHED)) or [first]

    def _known(self, query: Query) -> set[str]:
        """The query's terms that some source uses."""
        missing = set(query.weights)
        for index in sorted(self.indexes, key=lambda index: -index.summary.passages):
            if missing:
                missing -= index.frequencies(missing).keys()
        return query.weights.keys() - missing

    def _in_source(self, index: Index, query: Query) -> Result:
        matches = Matches(index, query)
        query, respelled = self._respelled(query, [index], matches.known)
        if respelled:
            matches = Matches(index, query)
        count = max(PASSAGES_READ, int(self.limit * _READ_FOR_EACH_LINE))
        return replace(self._ranked(matches, query, count), respelled=respelled)

    def _respelled(self, query: Query, indexes: Sequence[Index], known: set[str]) -> tuple[Query, dict[str, str]]:
        found = spelling.corrections(spelling.unknown_words(query, known), indexes, self._is_ordinary)
        if not found:
            return query, {}
        typos = "|".join(map(re.escape, found))
        return parse_query(re.sub(rf"(?<!\w)(?:{typos})(?!\w)", lambda typo: found[typo[0]], query.text)), found

    def _ranked(self, matches: Matches, query: Query, count: int) -> Result:
        index = matches.index
        query = replace(query, code=canonical(self.filters.code))
        unknown = spelling.unknown_words(query, matches.known)
        result = Result(query, unknown=[word.token for word in unknown])
        result.foreign = [token for token in result.unknown if not self._is_ordinary(token)]
        filters = replace(self.filters, version=self.filters.version or version_in(query, index.summary))
        allowed = required(index, filters)
        if query.phrases:
            holding = holding_phrases(index, query.phrases, allowed)
            result.phrase_missing = not holding.any()
            allowed = allowed if result.phrase_missing else holding
        nothing_matches = not matches.terms and (query.words or not query.meaning)
        if nothing_matches and len(result.foreign) == len(unknown):
            return result  # the nearest vector to gibberish is no answer
        result.hits = rank(matches, query, self._vector(query) if index.summary.vectors else None, allowed, count=count)
        if result.hits:
            result.signals = confidence_signals(
                query, matches, result.hits, unknown=len(unknown), foreign=len(result.foreign)
            )
            result.confidence = confidence(result.signals)
        return result

    def _vector(self, query: Query) -> Floats | None:
        if self.embedder and query.meaning and query.meaning not in self._vectors:
            self._vectors[query.meaning] = self.embedder.embed(query.meaning)
        return self._vectors.get(query.meaning)

    def _is_ordinary(self, token: str) -> bool:
        return self.embedder is not None and self.embedder.knows(token)


def _align_scores(result: Result) -> None:
    """Scores do not compare across sources, so each source's best hit is set by how well the source matches."""
    if result.hits:
        offset = result.confidence - result.hits[0].score
        for hit in result.hits:
            hit.score += offset


def _side_by_side(results: list[Result]) -> Result:
    """Each product's best hit leads, in the order in which they were named."""
    if len(results) == 1:
        return results[0]
    for result in results:
        top = result.hits[0].score if result.hits else 0
        for hit in result.hits:
            hit.score -= top
    return _with_leaders(max(results, key=lambda result: result.confidence), results)


def _with_leaders(best: Result, results: Sequence[Result]) -> Result:
    """`best` with the hits of all: the first of each in turn, then the rest by score."""
    leaders = [result.hits[0] for result in results if result.hits]
    rest = sorted((hit for result in results for hit in result.hits[1:]), key=lambda hit: -hit.score)
    return replace(best, hits=leaders + rest, compared=len(leaders) or 1)
