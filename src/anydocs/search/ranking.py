"""The best passages of one source."""

import math
from collections import Counter, defaultdict

import numpy as np

from anydocs.index.reader import Index
from anydocs.index.vectors import Floats
from anydocs.search import weights
from anydocs.search.candidates import Candidates, find_candidates
from anydocs.search.filters import Mask
from anydocs.search.matches import Matches
from anydocs.search.query import Query
from anydocs.search.reading import Hit, Reader

READ = 12  # passages that get the second pass, unless more hits are asked for
_PER_PAGE = 5


def rank(
    matches: Matches,
    query: Query,
    vector: Floats | None,
    allowed: Mask | None,
    *,
    count: int = READ,
) -> list[Hit]:
    """Best first. A page appears in one version and locale only."""
    index = matches.index
    vector = vector if index.summary.vectors else None
    candidates = find_candidates(matches, query, vector, allowed)
    if candidates is None:
        return []
    first, second = (
        (weights.FIRST_PASS_WORDS, weights.SECOND_PASS_WORDS)
        if vector is None
        else (weights.FIRST_PASS, weights.SECOND_PASS)
    )
    names = list(candidates.signals)
    table = np.array(list(candidates.signals.values()))
    scores = np.einsum("i,ij->j", np.array([first.get(name, 0) for name in names], np.float32), table)
    chosen = _shortlist(index, candidates, scores, count)
    reader = Reader(query, matches)
    hits = []
    for place, values in zip(index.locate(candidates.passages[chosen].tolist()), table.T[chosen].tolist(), strict=True):
        hit = reader.read(place, dict(zip(names, values, strict=True)))
        hit.score = weights.total(second, hit.signals)
        hits.append(hit)
    _credit_pages(hits)
    return sorted(hits, key=lambda hit: -hit.score)


def _credit_pages(hits: list[Hit]) -> None:
    """Scores are log odds, and a page's best passage stands for all of its passages."""
    pages = defaultdict(list)
    for hit in hits:
        pages[hit.place.page.id].append(hit)
    for own in pages.values():
        best = max(own, key=lambda hit: hit.score)
        best.credit = math.log(sum([math.exp(hit.score - best.score) for hit in own]))
        best.score += best.credit


def _shortlist(index: Index, candidates: Candidates, scores: Floats, count: int) -> list[int]:
    order = (-scores).argsort(kind="stable")
    pages = candidates.pages.take(order)
    editions: dict[int, int] = {}
    taken: Counter[int] = Counter()
    chosen: list[int] = []
    spare: list[int] = []
    for place, page, family in zip(
        order.tolist(), pages.tolist(), index.page_facts["family"][pages].tolist(), strict=True
    ):
        if editions.setdefault(family, page) == page:
            taken[page] += 1
            (chosen if taken[page] <= _PER_PAGE else spare).append(place)
            if len(chosen) == count:
                break
    return (chosen + spare)[:count]
