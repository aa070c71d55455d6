"""The first pass over one source: a few hundred passages by words and by meaning, scored without reading them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anydocs.index import schema
from anydocs.index.vectors import Floats, Ids
from anydocs.search.filters import Mask, examples
from anydocs.search.matches import Matches
from anydocs.search.query import Query

BY_WORDS, BY_MEANING = 100, 100
_SAMPLE = 2048
_OTHER_EDITIONS_LEAD = 1.4


@dataclass(frozen=True)
class Candidates:
    passages: Ids
    pages: Ids
    signals: dict[str, Floats]  # each has one value a passage; docs/ranking.md describes them


def find_candidates(matches: Matches, query: Query, vector: Floats | None, allowed: Mask | None) -> Candidates | None:
    index = matches.index
    bm25 = matches.bm25()
    allowed = _without_other_editions(matches, bm25, allowed)
    if allowed is not None:
        bm25 *= allowed
    passages = _largest(bm25, BY_WORDS)
    if vector is not None:
        closeness = np.uint8(255) - index.passage_vectors.distances(vector)
        if allowed is not None:
            closeness *= allowed
        passages = np.concatenate([passages, _largest(closeness, BY_MEANING)])
    if not len(passages):
        return None
    passages.sort()
    passages = passages[np.append(True, passages[1:] != passages[:-1])]
    pages = index.passage_pages.take(passages)
    signals = _passage_signals(matches, query, passages, bm25.take(passages))
    if vector is not None:
        signals["cosine"] = index.passage_vectors.cosines(vector, passages)
    opens_page = np.append(True, pages[1:] != pages[:-1])
    groups = opens_page.cumsum() - 1
    by_page = _page_signals(matches, query, vector, pages[opens_page])
    by_page |= _support(signals, np.flatnonzero(opens_page), groups)
    return Candidates(passages, pages, signals | {name: values.take(groups) for name, values in by_page.items()})


def _without_other_editions(matches: Matches, bm25: Floats, allowed: Mask | None) -> Mask | None:
    """A page's other versions and translations compete only when they have words that the usual one lacks."""
    usual = matches.index.usual_passages
    if usual is None:
        return allowed
    narrowed = usual if allowed is None else usual & allowed
    best = (bm25 if allowed is None else bm25 * allowed).max()
    return narrowed if narrowed.any() and (bm25 * narrowed).max() * _OTHER_EDITIONS_LEAD >= best else allowed


def _largest(values: NDArray[np.float32] | NDArray[np.uint8], count: int) -> Ids:
    """The places of up to `count` of the largest positive values. A sample sets a floor, so few are sorted."""
    step = min(len(values) // _SAMPLE, 64)
    floor = np.sort(values[::step])[-(count * 2 // step + 8)] if step > 1 else 0
    places = np.flatnonzero(values >= floor if floor else values > 0)
    return places if len(places) <= count else places.take(values.take(places).argpartition(-count)[-count:])


def _passage_signals(matches: Matches, query: Query, passages: Ids, bm25: Floats) -> dict[str, Floats]:
    marks = matches.marks_at(passages)
    facts = matches.index.passage_facts.take(passages)
    signals = {
        "bm25": bm25 / (bm25.max() or 1),
        "coverage": matches.share(marks > 0),
        "called": matches.share(marks & schema.IN_LINK_TEXT > 0),
        "section_links_in": np.log1p(facts["links_in"], dtype=np.float32),
        "variant": facts["variant"].astype(np.float32),
        "length": np.log1p(facts["terms"], dtype=np.float32),
    }
    if query.code not in ("", schema.ANY_CODE):
        signals["variant"] *= 0
    elif query.languages:
        signals["language"] = examples(matches.index, query.languages).take(passages).astype(np.float32)
        signals["variant"] *= 1 - signals["language"]
    identifiers = {word.term for word in query.words if word.identifier and not word.incidental}
    if rows := [row for row, term in enumerate(matches.terms) if term.text in identifiers]:
        signals["identifier"] = (marks[rows] > 0).mean(axis=0, dtype=np.float32)
        signals["defined"] = (marks[rows] & (schema.DEFINED | schema.IN_HEADING) > 0).mean(axis=0, dtype=np.float32)
        signals["looked_up"] = signals["defined"] * bool(query.lone_identifier)
    return signals


def _page_signals(matches: Matches, query: Query, vector: Floats | None, pages: Ids) -> dict[str, Floats]:
    index = matches.index
    facts = index.page_facts.take(pages)
    sizes = facts["passages"].astype(np.float32)
    counts = matches.counts_between(index.page_starts.take(pages), index.page_starts.take(pages + 1))
    signals = {
        "page_bm25": matches.share(counts / (counts + 1 + sizes / 20)),
        "page_called": matches.share(matches.marks_at(index.page_starts.take(pages)) & schema.IN_LINK_TEXT > 0),
        "page_size": np.log(sizes),
        "links_in": np.log1p(facts["links_in"], dtype=np.float32),
        "news": facts["news"] * np.float32(not query.wants_news),
        "old": (~facts["current"]).astype(np.float32),
        "translated": (facts["locale"] > 0).astype(np.float32),
    }
    if vector is not None:
        signals["page_cosine"] = index.page_vectors.cosines(vector, pages)
        signals["centre_cosine"] = index.page_centres.cosines(vector, pages)
    return signals


def _support(signals: dict[str, Floats], starts: Ids, groups: Ids) -> dict[str, Floats]:
    """How good each page's best and second-best passages are, beside the best of all."""
    rough = signals["bm25"] + 4 * signals["cosine"] if "cosine" in signals else signals["bm25"] * 2
    rough = np.exp(2 * (rough - rough.max()))
    best = np.maximum.reduceat(rough, starts)
    second = np.maximum.reduceat(rough * (rough < best.take(groups)), starts)
    return {"page_best": best, "page_second": np.sqrt(second)}
