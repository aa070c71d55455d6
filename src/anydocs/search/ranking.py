"""The best passages of one source."""

import math
from collections import Counter, defaultdict
from itertools import chain

import numpy as np

from anydocs.index.reader import Index
from anydocs.index.vectors import Floats, Ids
from anydocs.search import weights
from anydocs.search.candidates import POOL, Candidates, find_candidates
from anydocs.search.filters import Mask
from anydocs.search.matches import Matches
from anydocs.search.query import Query
from anydocs.search.reading import Hit, Reader
from anydocs.search.signals import PassageSignals, as_table, shifted, weighted_sum, weighted_sums

PASSAGES_READ = 12  # by the second pass, unless more hits are asked for
_READ_OF_ONE_PAGE = 5  # which leaves room for at least three pages


def rank(
    matches: Matches,
    query: Query,
    vector: Floats | None,
    allowed: Mask | None,
    *,
    count: int = PASSAGES_READ,
    pool: int = POOL,
) -> list[Hit]:
    """Best first. A page appears in one version and locale only."""
    index = matches.index
    vector = vector if index.summary.vectors else None
    candidates = find_candidates(matches, query, vector, allowed, pool)
    if candidates is None:
        return []
    first_pass = weights.FIRST_PASS_WORDS if vector is None else weights.FIRST_PASS
    second_pass = weights.SECOND_PASS_WORDS if vector is None else weights.SECOND_PASS
    if index.summary.release:
        first_pass = shifted(first_pass, weights.PACKAGE_FIRST_PASS)
        second_pass = shifted(second_pass, weights.PACKAGE_SECOND_PASS)
    table = as_table(candidates.signals, len(candidates.passages), np.float32)
    chosen = _shortlist(index, candidates, weighted_sums(first_pass, table), count)
    reader = Reader(query, matches)
    passages = candidates.passages[chosen]
    typical = [0.0] * len(chosen) if vector is None else _cosines_to_centres(index, passages)
    by_page = defaultdict(list)
    for place, values, cosine in zip(index.locate(passages.tolist()), table.T[chosen].tolist(), typical, strict=True):
        signals = PassageSignals(*values)  # its first fields are those of IndexSignals
        signals.typical = cosine
        by_page[place.page.id].append(reader.read(place, signals))
    for hits in by_page.values():
        _score_page(hits, second_pass)
    return sorted(chain.from_iterable(by_page.values()), key=lambda hit: -hit.score)


def _cosines_to_centres(index: Index, passages: Ids) -> list[float]:
    centres = index.page_centres.restored(index.passage_pages.take(passages))
    cosines: list[float] = np.einsum("ij,ij->i", index.passage_vectors.restored(passages), centres).tolist()
    return cosines


def _score_page(hits: list[Hit], second_pass: PassageSignals) -> None:
    """Scores are log odds, and a page's best passage stands for all of its passages."""
    best_sentence = max([hit.signals.best_sentence for hit in hits])
    for hit in hits:
        hit.signals.page_sentence = best_sentence
        hit.score = weighted_sum(second_pass, hit.signals)
    best = max(hits, key=lambda hit: hit.score)
    best.credit = math.log(sum([math.exp(hit.score - best.score) for hit in hits]))
    best.score += best.credit


def _shortlist(index: Index, candidates: Candidates, scores: Floats, count: int) -> list[int]:
    """The positions of the best candidates. A page gets more than its share only when others run out."""
    order = (-scores).argsort(kind="stable")
    pages = candidates.pages.take(order)
    families = index.page_facts["family"][pages]  # a page's versions and translations are one family
    best_of_family: dict[int, int] = {}
    taken: Counter[int] = Counter()
    chosen: list[int] = []
    spare: list[int] = []
    for position, page, family in zip(order.tolist(), pages.tolist(), families.tolist(), strict=True):
        if best_of_family.setdefault(family, page) != page:
            continue
        taken[page] += 1
        if taken[page] > _READ_OF_ONE_PAGE:
            spare.append(position)
            continue
        chosen.append(position)
        if len(chosen) == count:
            break
    return (chosen + spare)[:count]
