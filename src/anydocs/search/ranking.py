"""The best passages of one source."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from anydocs.index.reader import Index, Place
from anydocs.index.vectors import Floats
from anydocs.search import weights
from anydocs.search.candidates import Candidates, find_candidates
from anydocs.search.filters import Mask
from anydocs.search.matches import Matches
from anydocs.search.query import Query
from anydocs.search.reading import Reader, read_units, searchable
from anydocs.text.units import Unit

READ = 12  # passages that get the second pass, unless more hits are asked for
_PER_PAGE = 5


@dataclass(slots=True, eq=False)
class Hit:
    index: Index
    place: Place
    score: float
    signals: dict[str, float]
    reader: Reader
    context: bytes  # its title and headings, searchable
    units: list[Unit]
    texts: list[bytes]  # each unit, searchable


def rank(
    matches: Matches, query: Query, vector: Floats | None, allowed: Mask | None, *, count: int = READ, per_page: int = _PER_PAGE
) -> list[Hit]:
    """Best first. A page appears in one version and locale only."""
    index = matches.index
    vector = vector if index.summary.vectors else None
    candidates = find_candidates(matches, query, vector, allowed)
    if candidates is None:
        return []
    first, second = (
        (weights.FIRST_PASS_WORDS, weights.SECOND_PASS_WORDS) if vector is None else (weights.FIRST_PASS, weights.SECOND_PASS)
    )
    names = list(candidates.signals)
    table = np.array(list(candidates.signals.values()))
    scores = np.einsum("i,ij->j", np.array([first.get(name, 0) for name in names], np.float32), table)
    chosen = _shortlist(index, candidates, scores, count, per_page)
    reader = Reader(query, matches)
    hits = []
    for place, values in zip(index.places(candidates.passages[chosen].tolist()), table.T[chosen].tolist(), strict=True):
        context = searchable(f"{place.page.title} {place.section.trail}")
        units, texts = read_units(place)
        signals = dict(zip(names, values, strict=True)) | reader.signals(place, units, texts)
        score = weights.total(second, signals)
        hits.append(Hit(index, place, score, signals, reader, context, units, texts))
    return sorted(hits, key=lambda hit: -hit.score)


def _shortlist(index: Index, candidates: Candidates, scores: Floats, count: int, per_page: int) -> list[int]:
    order = (-scores).argsort(kind="stable")
    pages = candidates.pages.take(order)
    editions: dict[int, int] = {}
    taken: Counter[int] = Counter()
    chosen = []
    for place, page, family in zip(order.tolist(), pages.tolist(), index.page_facts["family"][pages].tolist(), strict=True):
        if editions.setdefault(family, page) == page and taken[page] < per_page:
            taken[page] += 1
            chosen.append(place)
            if len(chosen) == count:
                break
    return chosen
