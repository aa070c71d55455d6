"""The hits of several sources as one list. A hit's chance is its source's, times its own within that source."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from anydocs.index import schema
from anydocs.index.vectors import Floats
from anydocs.search import source_weights
from anydocs.search.matches import Matches
from anydocs.search.reading import Hit
from anydocs.search.routing import Route, blended
from anydocs.search.signals import weighted_sum
from anydocs.search.source_signals import MergeSignals

# Set by judgement.
_HITS_LOOKED_AT = 3  # the weights are fitted with this and the next two
_PASSAGES_AVERAGED = 5
_NEAREST_BY_SIGNS = 30
_FAR_BEHIND = 0.25  # of the best passage's score; such a passage counts as nothing
_SAME_PAGE_PENALTY = 3.0  # while the source is in doubt, another page is worth more than more of one
_PLAUSIBLE = math.log(0.1)  # a source with this chance has its best page near the top
_TRUST = 0.75  # fitted odds are too sure of themselves on sources that they were not fitted to
_HITS_BETWEEN_LEADERS = 2
_IN_A_HEADING = schema.IN_TITLE | schema.IN_HEADING | schema.IN_TRAIL


class Searched(NamedTuple):
    route: Route
    hits: list[Hit]  # at least one, the best first
    signals: MergeSignals


def merge_signals(
    route: Route, matches: Matches, hits: Sequence[Hit], shares: Mapping[str, float], vector: Floats | None
) -> MergeSignals:
    """`shares` has each term's part of the query's weight, by its rarity in all sources together."""
    first = hits[:_HITS_LOOKED_AT]
    marks = matches.marks_at(np.array([hit.place.passage.id for hit in first]))
    weights = np.array([shares.get(term.text, 0) for term in matches.terms]) / (sum(shares.values()) or 1)
    weighted = [term._replace(weight=weight) for term, weight in zip(matches.terms, weights.tolist(), strict=True)]
    known_share = float(weights.sum())  # a hit's own signals count only the terms that its source uses
    best = [hit.signals for hit in first]
    return MergeSignals(
        route=route.score_by_words,
        size=math.log(route.index.summary.passages),
        bm25=_mean_of_best(matches.bm25(weighted)),
        nearest=_nearest(matches, vector),
        coverage=float(weights.dot(marks > 0).max()),
        in_heading=float(weights.dot(marks & _IN_A_HEADING > 0).max()),
        best_sentence=max(signals.best_sentence for signals in best) * known_share,
        page_bm25=max(signals.page_bm25 for signals in best) * known_share,
        pairs=max(signals.pairs for signals in best) * known_share,
        exact=max(signals.exact for signals in best) * known_share,
        title_asked=max(signals.title_asked for signals in best),
        quoted=max(signals.quoted for signals in best),
        cosine=max(signals.cosine for signals in best),
        page_cosine=max(signals.page_cosine for signals in best),
    )


def chances(searched: Sequence[Searched]) -> list[float]:
    """For each source, the log of the chance that it is the one meant."""
    by_words = [weighted_sum(source_weights.MERGE_WORDS, source.signals) for source in searched]
    with_meaning = [
        weighted_sum(source_weights.MERGE, source.signals) if source.signals.cosine else None for source in searched
    ]
    scores = [
        score + source.route.hint for score, source in zip(blended(by_words, with_meaning), searched, strict=True)
    ]
    scores = [score * _TRUST for score in scores]
    total = _log_sum(scores)
    return [score - total for score in scores]


def merged(searched: Sequence[Searched], log_chances: Sequence[float]) -> list[Hit]:
    """Both are in falling order of chance. Each hit's score becomes the log of its chance."""
    for source, chance in zip(searched, log_chances, strict=True):
        offset = chance - _log_sum(hit.score - hit.credit for hit in source.hits)
        for hit in source.hits:
            hit.score += offset
    hits = _varied([hit for source in searched for hit in source.hits], doubt=1 - math.exp(log_chances[0]))
    leaders = [
        source.hits[0]
        for source, chance in zip(searched, log_chances, strict=True)
        if chance >= _PLAUSIBLE or source.route.has_topic
    ]
    latest = _HITS_BETWEEN_LEADERS
    for leader in sorted(leaders, key=hits.index):
        if leader is not hits[0]:
            position = min(hits.index(leader), latest)
            hits.remove(leader)
            hits.insert(position, leader)
            latest += 1
    return hits


def _varied(hits: list[Hit], *, doubt: float) -> list[Hit]:
    """Best first, but a page's further hits give way to other pages, the more so the greater the doubt."""
    hits = sorted(hits, key=lambda hit: -hit.score)
    penalty = _SAME_PAGE_PENALTY * min(doubt / math.exp(_PLAUSIBLE), 1)
    best_of_page = {(hit.index, hit.place.page.id): hit for hit in reversed(hits)}
    leading = set(best_of_page.values())
    return sorted(hits, key=lambda hit: -hit.score if hit in leading else penalty - hit.score)


def _nearest(matches: Matches, vector: Floats | None) -> float:
    index = matches.index
    if vector is None or not index.summary.vectors:
        return 0
    distances = matches.distances(vector)
    within = np.bincount(distances).cumsum().searchsorted(_NEAREST_BY_SIGNS)
    return _mean_of_best(index.passage_vectors.cosines(vector, np.flatnonzero(distances <= within)))


def _mean_of_best(values: Floats) -> float:
    contenders = values[values > values.max() * _FAR_BEHIND]  # so that few are sorted
    return float(np.sort(contenders)[-_PASSAGES_AVERAGED:].sum()) / min(len(values), _PASSAGES_AVERAGED)


def _log_sum(logs: Iterable[float]) -> float:
    values = list(logs)
    top = max(values)
    return top + math.log(sum(math.exp(value - top) for value in values))
