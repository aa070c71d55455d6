"""The first pass over one source: a few hundred passages by words and by meaning, scored without reading them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anydocs.index import schema
from anydocs.index.vectors import Floats, Ids
from anydocs.search import capitals, entries, news
from anydocs.search.filters import Mask, examples
from anydocs.search.matches import Matches
from anydocs.search.query import Query
from anydocs.search.signals import IndexSignals

POOL = 100  # passages by words, and as many by meaning
_OTHER_EDITIONS_LEAD = 1.4  # times the usual edition's best BM25; set by judgement

# These shape signals. They are set by judgement and the weights are fitted with them, so a change calls for a new fit.
_PAGE_PASSAGES_A_MATCH = 20  # for each so many passages, a page needs one more match to score the same
_USUAL_TERMS = 5  # of a query
_ROUGH_COSINE_WEIGHT = 4  # beside BM25's 1
_ROUGH_WORDS_ONLY_WEIGHT = 2
_ROUGH_SHARPNESS = 2

# For `_largest`: a sample of about this size, and a floor that lets through twice what is wanted and a few more.
_SAMPLE_SIZE = 2048
_LONGEST_STEP = 64
_SPARE_SAMPLES = 8

Columns = IndexSignals[Floats]  # each signal has one value a passage


@dataclass(frozen=True)
class Candidates:
    passages: Ids  # ascending, so those of one page are together
    pages: Ids
    signals: Columns


class _PageRuns(NamedTuple):
    """The candidates, by page."""

    pages: Ids
    starts: Ids  # for each page, the position of its first candidate
    page_of_each: Ids  # for each candidate, the position of its page

    def spread(self, by_page: Floats) -> Floats:
        """Each candidate gets its page's value."""
        return by_page.take(self.page_of_each)


def find_candidates(
    matches: Matches, query: Query, vector: Floats | None, allowed: Mask | None, pool: int = POOL
) -> Candidates | None:
    index = matches.index
    bm25 = matches.bm25()
    allowed = _without_other_editions(matches, bm25, allowed)
    if allowed is not None:
        bm25 *= allowed
    passages = _largest(bm25, pool)
    if vector is not None:
        closeness = np.uint8(255) - matches.distances(vector)
        if allowed is not None:
            closeness *= allowed
        passages = np.concatenate([passages, _largest(closeness, pool)])
    if query.phrases and not matches.terms and allowed is not None:  # a phrase of stop words has no BM25
        passages = np.concatenate([passages, np.flatnonzero(allowed)[:pool]])
    if news.share_asking(query):
        passages = np.concatenate([passages, news.openings(index, allowed)])
    named = capitals.pages_named(index, query)
    named_entries = entries.pages_named(index, query)
    if named or named_entries.every:
        openings = index.page_starts.take([*named, *named_entries.every])
        passages = np.concatenate([passages, openings if allowed is None else openings[allowed.take(openings)]])
    if not len(passages):
        return None
    passages.sort()
    passages = passages[_starts_a_run(passages)]  # each once
    pages = index.passage_pages.take(passages)
    signals = _passage_signals(matches, query, passages, pages, bm25.take(passages))
    if vector is not None:
        signals.cosine = index.passage_vectors.cosines(vector, passages)
    if named:
        signals.named_in_capitals = np.isin(pages, named).astype(np.float32)
    entries.set_entry_signals(signals, index, query, pages, named_entries)
    opens_page = _starts_a_run(pages)
    runs = _PageRuns(pages[opens_page], np.flatnonzero(opens_page), opens_page.cumsum() - 1)
    _add_page_signals(signals, matches, query, vector, runs)
    _add_page_support(signals, runs, with_meaning=vector is not None)
    return Candidates(passages, pages, signals)


def _starts_a_run(ids: Ids) -> Mask:
    """Whether each differs from the one before it."""
    return np.concatenate(([True], ids[1:] != ids[:-1]))


def _without_other_editions(matches: Matches, bm25: Floats, allowed: Mask | None) -> Mask | None:
    """A page's other versions and translations compete only when they have words that the usual one lacks."""
    usual = matches.index.usual_passages
    if usual is None:
        return allowed
    narrowed = usual if allowed is None else usual & allowed
    best = (bm25 if allowed is None else bm25 * allowed).max()
    usual_will_do = narrowed.any() and (bm25 * narrowed).max() * _OTHER_EDITIONS_LEAD >= best
    return narrowed if usual_will_do else allowed


def _largest(values: NDArray[np.float32] | NDArray[np.uint8], count: int) -> Ids:
    """The positions of up to `count` of the largest positive values. A sample sets a floor, so few are sorted."""
    step = min(len(values) // _SAMPLE_SIZE, _LONGEST_STEP)
    floor = np.sort(values[::step])[-(count * 2 // step + _SPARE_SAMPLES)] if step > 1 else 0
    positions = np.flatnonzero(values >= floor if floor else values > 0)
    if len(positions) <= count:
        return positions
    return positions.take(values.take(positions).argpartition(-count)[-count:])


def _passage_signals(matches: Matches, query: Query, passages: Ids, pages: Ids, bm25: Floats) -> Columns:
    marks = matches.marks_at(passages)
    held = marks > 0
    facts = matches.index.passage_facts.take(passages)
    signals: Columns = IndexSignals(
        bm25=bm25 / (bm25.max() or 1),
        coverage=matches.share(held),
        words_defined=matches.share(marks & schema.DEFINED > 0),
        terms_held=held.sum(axis=0, dtype=np.float32) / (len(held) or 1),
        position=np.log1p(passages - matches.index.page_starts.take(pages), dtype=np.float32),
        link_text=matches.share(marks & schema.IN_LINK_TEXT > 0),
        section_links_in=np.log1p(facts["links_in"], dtype=np.float32),
        length=np.log1p(facts["terms"], dtype=np.float32),
    )
    signals.long_coverage = signals.coverage * np.float32(math.log(max(len(held), 1) / _USUAL_TERMS))
    in_folder = matches.index.folders.holding([term.text for term in matches.terms], pages)
    if in_folder is not None:
        # A folder tells twins apart. Alone it counts for nothing, or a topic's page would lose to those below it.
        in_folder &= marks & schema.IN_TITLE == 0
        signals.in_folder = np.minimum(matches.share(in_folder), matches.share(held & ~in_folder))
    if query.code in ("", schema.ANY_CODE):  # otherwise only the language that was asked for is left
        signals.variant = facts["variant"].astype(np.float32)
        if query.languages:
            in_named_language = examples(matches.index, query.languages).take(passages)
            signals.language = in_named_language.astype(np.float32)
            signals.variant[in_named_language] = 0
    identifiers = {word.term for word in query.words if word.identifier and not word.incidental}
    if rows := [row for row, term in enumerate(matches.terms) if term.text in identifiers]:
        signals.identifier = held[rows].mean(axis=0, dtype=np.float32)
        signals.defined = (marks[rows] & (schema.DEFINED | schema.IN_HEADING) > 0).mean(axis=0, dtype=np.float32)
        if query.lone_identifier:
            signals.looked_up = signals.defined
    return signals


def _add_page_signals(signals: Columns, matches: Matches, query: Query, vector: Floats | None, runs: _PageRuns) -> None:
    index = matches.index
    facts = index.page_facts.take(runs.pages)
    sizes = facts["passages"].astype(np.float32)
    first_passages = index.page_starts.take(runs.pages)
    counts = matches.counts_between(first_passages, index.page_starts.take(runs.pages + 1))
    signals.page_bm25 = runs.spread(matches.share(counts / (counts + 1 + sizes / _PAGE_PASSAGES_A_MATCH)))
    signals.page_density = runs.spread(matches.share(np.sqrt(counts / sizes)))
    signals.page_link_text = runs.spread(matches.share(matches.marks_at(first_passages) & schema.IN_LINK_TEXT > 0))
    signals.page_size = runs.spread(np.log(sizes))
    signals.links_in = runs.spread(np.log1p(facts["links_in"], dtype=np.float32))
    signals.folder_links_in = runs.spread(index.folders.links_in.take(runs.pages))
    signals.old = runs.spread((~facts["current"]).astype(np.float32))
    signals.translated = runs.spread((facts["locale"] > 0).astype(np.float32))
    news_pages = runs.spread(facts["news"].astype(np.float32))
    if asking := news.share_asking(query):
        signals.news_asked = news_pages * asking
    elif not query.wants_news and not news.alone_has_a_name(matches, query):
        signals.news = news_pages
    if vector is not None:
        signals.page_cosine = runs.spread(index.page_vectors.cosines(vector, runs.pages))
        signals.centre_cosine = runs.spread(index.page_centres.cosines(vector, runs.pages))


def _add_page_support(signals: Columns, runs: _PageRuns, *, with_meaning: bool) -> None:
    """How good each page's best and second-best passages are, beside the best of all, by a rough score."""
    if with_meaning:
        rough = signals.bm25 + _ROUGH_COSINE_WEIGHT * signals.cosine
    else:
        rough = signals.bm25 * _ROUGH_WORDS_ONLY_WEIGHT
    odds = np.exp(_ROUGH_SHARPNESS * (rough - rough.max()))
    signals.page_best = runs.spread(np.maximum.reduceat(odds, runs.starts))
    runners_up = np.where(odds < signals.page_best, odds, 0)
    signals.page_second = runs.spread(np.sqrt(np.maximum.reduceat(runners_up, runs.starts)))
