"""A query, across sources, to ranked passages and what must be said about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from anydocs.embedding import Embedder
from anydocs.index.reader import Index
from anydocs.index.vectors import Floats
from anydocs.search import merging, news, products, spelling
from anydocs.search.candidates import POOL
from anydocs.search.confidence import confidence, confidence_signals
from anydocs.search.entries import entry_hit, looked_up, with_successor
from anydocs.search.filters import Filters, holding_phrases, required, version_in
from anydocs.search.lexicon import lexicon_of
from anydocs.search.matches import Matches
from anydocs.search.names import Entry
from anydocs.search.query import Query, parse_query
from anydocs.search.ranking import PASSAGES_READ, rank
from anydocs.search.reading import Hit
from anydocs.search.routing import SEARCHED, Route, Router
from anydocs.search.signals import ConfidenceSignals
from anydocs.search.source_signals import MergeSignals
from anydocs.search.strangers import is_written_as_noun
from anydocs.text.languages import canonical
from anydocs.text.words import is_identifier, stem, terms

# Limits on one call's work, set by judgement.
_MOST_SUBJECTS = 5  # products that are compared side by side
_MOST_TRIED = 12  # sources that are looked through for a spelling
_MOST_SAMPLED = 4  # sources that are looked through to see whether a name is a word too
_READ_FOR_EACH_LINE = 1.5  # passages, as neighbours share a line of the reply
_READ_LESS_FOR_EACH_RIVAL = 2  # passages of the likeliest source, for each other that is searched
_RIVALS_POOL = 40  # candidates of each kind, as few of a rival's are read
_DISTANT = 1.5  # in log odds: a rival so far behind the likeliest source seldom shows more than one hit
_FEWEST_READ = 2
_BEST_OF_SEVERAL = 0.7  # in log odds: the best of several sources matches this much better by chance
_NEARLY_AS_LIKELY = 1.0  # in log odds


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
    entry: Entry | None = None  # the query is its name, and the first hit its text

    @property
    def weak(self) -> bool:
        return self.confidence < 0


class Trial(NamedTuple):
    """The search of one source among several."""

    route: Route
    result: Result
    signals: MergeSignals

    @property
    def searched(self) -> merging.Searched:
        return merging.Searched(self.route, self.result.hits, self.signals)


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
        named = {by_id[name]: self._in_source(by_id[name], query) for name in subjects}
        contested = self._with_rivals(named, mentions, by_id) if len(by_id) > len(named) else None
        return contested or _side_by_side(list(named.values()))

    def in_each(self) -> Result:
        """For sources that the caller chose: all are searched, and the best hit of each leads."""
        ids = {index.label.id for index in self.indexes}
        mentions = [mention for mention in self.names.mentions(self.text) if mention.source in ids]
        query = parse_query(products.without(self.text, mentions) if mentions else self.text)
        query, respelled = self._respelled(query, self.indexes, lexicon_of(self.indexes).known(query.weights))
        results = [self._ranked(Matches(index, query), query, max(PASSAGES_READ, self.limit)) for index in self.indexes]
        matching = [result for result in results if not result.phrase_missing] or results
        matching.sort(key=lambda result: -result.confidence)
        for result in matching:
            _align_scores(result)
        best = replace(_unknown_to_all(matching[0], results), respelled=respelled)
        return _with_leaders(best, matching)

    def with_entries(self, result: Result) -> Result:
        """What a package's API has to say beyond the scores."""
        result = self._with_entry(result)
        if result.compared > 1 or self.filters.code:
            return result
        return replace(result, hits=with_successor(result.hits, result.query, is_asked_for=bool(result.entry)))

    def _with_entry(self, result: Result) -> Result:
        """An entry of a package's API leads if the query is its name."""
        named = [mention for mention in self.names.mentions(self.text) if mention.end - mention.start < len(self.text)]
        indexes = [index for index in self.indexes if any(index.label.id == mention.source for mention in named)]
        text = products.without(self.text, named, even_if_all=True) if indexes else self.text
        indexes = indexes or list(self.indexes)
        entry = None if self.filters.code else looked_up(text, indexes)
        if entry is None:
            return result
        is_plain_word = text.isalpha() and not is_identifier(text) and len(indexes) > 1
        if is_plain_word and not result.weak and result.hits[0].index is not entry.index:
            return result  # other docs have more to say of it
        query = parse_query(text)
        first = entry_hit(entry, query)
        is_sound = not (result.weak or result.respelled)
        others = [hit for hit in result.hits if hit.index is not first.index or hit.place != first.place]
        others = [hit for hit in others if is_sound or hit.index is first.index]
        first.score = max((hit.score for hit in result.hits), default=0)
        return Result(query, [first, *others], max(result.confidence, 0), result.signals, entry=entry)

    def searched(self, route: Route, router: Router, query: Query, count: int, pool: int = POOL) -> Trial:
        """One of several sources that may be meant."""
        matches = Matches(route.index, query)
        return self._trial(route, router, matches, self._ranked(matches, query, count, pool))

    def _anywhere(self) -> Result:
        query = parse_query(self.text)
        if len(self.indexes) == 1:
            return self._in_source(self.indexes[0], query)
        router = Router(self.indexes, query)
        respelled: dict[str, str] = {}
        if spelling.unknown_words(query, router.known):
            spellers = [route.index for route in router.by_words(_MOST_TRIED)]
            query, respelled = self._respelled(query, spellers, router.known)
            router = Router(self.indexes, query) if respelled else router
        trials = self._holding_phrases(router, query) or self._likeliest(router, query)
        best = self._merged(trials)
        nowhere = {word.token for word in spelling.unknown_words(query, router.known)}
        unknown = [word for word in best.unknown if word in nowhere]
        foreign = [word for word in best.foreign if word in nowhere]
        surety = best.confidence - _BEST_OF_SEVERAL
        return replace(best, confidence=surety, respelled=respelled, unknown=unknown, foreign=foreign)

    def _likeliest(self, router: Router, query: Query) -> list[Trial]:
        """At least one. A source is not made likelier by having examples in the language asked for."""
        routes = router.plausible()
        first, *others = router.likeliest(routes, self._vector(query))
        count = max(PASSAGES_READ - len(others) * _READ_LESS_FOR_EACH_RIVAL, self.limit)
        if not others:  # there is nothing to weigh it against
            return [Trial(first, self._ranked(Matches(first.index, query), query, count), MergeSignals())]
        trials = [self.searched(first, router, query, count)]
        for route in others:
            is_distant = first.score - route.score > _DISTANT and not route.has_topic
            read = max(count // 4, _FEWEST_READ) if is_distant else count // 2
            trials.append(self.searched(route, router, query, read, _RIVALS_POOL))
        return trials

    def _holding_phrases(self, router: Router, query: Query) -> list[Trial]:
        """Which sources have a phrase cannot be foreseen, so all that have its words are tried."""
        if not query.phrases:
            return []
        words = terms(" ".join(re.findall(r"[^\W_]+", " ".join(query.phrases))))
        routes = router.by_words(len(self.indexes), among=router.using(words))
        having = (route for route in routes if holding_phrases(route.index, query.phrases, None).any())
        trials = (self.searched(route, router, query, self.limit) for route in having)
        holding = (trial for trial in trials if trial.result.hits and not trial.result.phrase_missing)
        return list(islice(holding, SEARCHED))

    def _with_rivals(
        self, named: dict[Index, Result], mentions: Sequence[products.Mention], by_id: dict[str, Index]
    ) -> Result | None:
        """A name may be meant as a word, so sources that use that word compete. None if none comes near."""
        names = {by_id[mention.source]: terms(self.text[mention.start : mention.end]) for mention in mentions}
        query = parse_query(self.text)
        router = Router(self.indexes, query, names)
        hints = dict.fromkeys(names, products.WORD_HINT)
        for mention in mentions:
            if (index := by_id[mention.source]) in named:
                is_topic = any(other is not index for other in router.covering(names[index]))
                may_be_word = partial(self._may_be_word, router, index)
                hints[index] = max(hints[index], products.hint(self.text, mention, may_be_word, is_topic=is_topic))
        routes = router.plausible(router.using(term for index in named for term in names[index]), hints)
        rivals = [route for route in router.likeliest(routes, None) if route.index not in named]
        trials = [self.searched(route, router, query, PASSAGES_READ // 2) for route in rivals]
        to_beat = min(0, *(result.confidence for result in named.values()))
        trials = [trial for trial in trials if trial.result.confidence > to_beat or trial.route.has_topic]
        if not trials:
            return None
        own = [
            self._trial(route, router, Matches(route.index, result.query), result)
            for route in routes
            if (result := named.get(route.index))
        ]
        if len(named) > 1 and any(trial.route.index in named for _, trial in _by_chance(own + trials)[:1]):
            return None
        together = self._merged(own + trials)
        is_from_named = bool(together.hits) and together.hits[0].index in names
        # Another's answer must not hide that the named docs have none.
        if max(hints.values()) > products.WORD_HINT and not is_from_named:
            return replace(max(named.values(), key=lambda result: result.confidence), hits=together.hits)
        return together

    def _trial(self, route: Route, router: Router, matches: Matches, result: Result) -> Trial:
        if not result.hits:
            return Trial(route, result, MergeSignals())
        asked = result.query.weights  # a named source is not asked for its name
        shares = {term: share for term, share in router.shares.items() if term in asked}
        vector = self._vector(result.query) if route.index.summary.vectors else None
        return Trial(route, result, merging.merge_signals(route, matches, result.hits, shares, vector))

    def _merged(self, trials: Sequence[Trial]) -> Result:
        """What is said of the hits is what the most confident of the likeliest sources says."""
        ranked = _by_chance(trials)
        if not ranked:
            return trials[0].result
        close = [(chance, trial) for chance, trial in ranked if chance >= ranked[0][0] - _NEARLY_AS_LIKELY]
        if self.filters.code:  # an example from another product is of no use, however like the query it is
            is_meant = bool(trials[0].result.hits)
            ranked = close[:1] if is_meant else []
            ranked += [(chance, trial) for chance, trial in close[len(ranked) :] if not trial.result.weak]
            if not (close := ranked):
                return trials[0].result
        best = max((trial.result for _, trial in close), key=lambda result: result.confidence)
        hits = merging.merged([trial.searched for _, trial in ranked], [chance for chance, _ in ranked])
        return replace(best, hits=hits)

    def _in_source(self, index: Index, query: Query) -> Result:
        matches = Matches(index, query)
        query, respelled = self._respelled(query, [index], matches.known)
        if respelled:
            matches = Matches(index, query)
        count = max(PASSAGES_READ, int(self.limit * _READ_FOR_EACH_LINE))
        return replace(self._ranked(matches, query, count), respelled=respelled)

    def _respelled(self, query: Query, indexes: Sequence[Index], known: set[str]) -> tuple[Query, dict[str, str]]:
        unknown = spelling.unknown_words(query, known)
        if self.embedder is None and all(index.summary.release for index in indexes):
            # A package lacks many plain words, and only the model could tell those from slips.
            unknown = [word for word in unknown if word.identifier]
        found = spelling.corrections(unknown, indexes, self._is_ordinary)
        if not found:
            return query, {}
        typos = "|".join(map(re.escape, found))
        return parse_query(re.sub(rf"(?<!\w)(?:{typos})(?!\w)", lambda typo: found[typo[0]], query.text)), found

    def _ranked(self, matches: Matches, query: Query, count: int, pool: int = POOL) -> Result:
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
        nothing_matches = not matches.terms and (query.words or not query.meaning or result.phrase_missing)
        if nothing_matches and len(result.foreign) == len(unknown) and not news.share_asking(query):
            return result  # the nearest vector to gibberish is no answer
        result.hits = rank(
            matches, query, self._vector(query) if index.summary.vectors else None, allowed, count=count, pool=pool
        )
        if result.hits:
            has_phrase = bool(query.phrases) and not result.phrase_missing
            result.signals = confidence_signals(
                query, matches, result.hits, foreign=result.foreign, has_phrase=has_phrase
            )
            result.confidence = confidence(result.signals, is_package=bool(index.summary.release))
        return result

    def _vector(self, query: Query) -> Floats | None:
        if self.embedder and query.meaning and query.meaning not in self._vectors:
            self._vectors[query.meaning] = self.embedder.embed(query.meaning)
        return self._vectors.get(query.meaning)

    def _may_be_word(self, router: Router, named: Index, token: str) -> bool:
        """The model's vocabulary lacks many words of the trade, so other sources' use of it counts too."""
        if self.embedder is None or self.embedder.knows(token):
            return True
        users = router.chief_users(stem(token), _MOST_SAMPLED)
        return is_written_as_noun(token, [index for index in users if index is not named])

    def _is_ordinary(self, token: str) -> bool:
        return self.embedder is not None and self.embedder.knows(token)


def _by_chance(trials: Sequence[Trial]) -> list[tuple[float, Trial]]:
    """Those with hits, each after the log of its chance, the likeliest first. A quoted phrase outweighs all else."""
    trials = [trial for trial in trials if trial.result.hits]
    trials = [trial for trial in trials if not trial.result.phrase_missing] or trials
    chances = merging.chances([trial.searched for trial in trials]) if trials else []
    return sorted(zip(chances, trials, strict=True), key=lambda pair: -pair[0])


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
    best = max(results, key=lambda result: result.confidence)
    return _with_leaders(_unknown_to_all(best, results), results)


def _unknown_to_all(best: Result, results: Sequence[Result]) -> Result:
    """`best`, with only those unknown words that none of the sources uses."""
    unknown = [word for word in best.unknown if all(word in result.unknown for result in results)]
    return replace(best, unknown=unknown, foreign=[word for word in best.foreign if word in unknown])


def _with_leaders(best: Result, results: Sequence[Result]) -> Result:
    """`best` with the hits of all: the first of each in turn, then the rest by score."""
    leaders = [result.hits[0] for result in results if result.hits]
    rest = sorted((hit for result in results for hit in result.hits[1:]), key=lambda hit: -hit.score)
    return replace(best, hits=leaders + rest, compared=len(leaders) or 1)
