"""How likely it is that a source answers a query at all."""

import math
from collections.abc import Sequence

from anydocs.search import weights
from anydocs.search.matches import Matches, rarity
from anydocs.search.query import Query
from anydocs.search.reading import Hit
from anydocs.search.signals import ConfidenceSignals, weighted_sum

# Set by judgement. The weights are fitted with them, so a change here calls for a new fit.
_HITS_LOOKED_AT = 5
_HITS_SHOWN_FIRST = 3
_MOST_UNKNOWN_COUNTED = 2
_MOST_WORDS_COUNTED = 10


def confidence_signals(
    query: Query, matches: Matches, hits: Sequence[Hit], *, unknown: int, foreign: int
) -> ConfidenceSignals:
    """`unknown` counts the words that the source never uses, and `foreign` those that are not English either."""
    passages = matches.index.summary.passages
    heaviest = rarity(0, passages)
    known_share = matches.total / (matches.total + heaviest * unknown)
    shown = b"".join([hit.searchable for hit in hits[:_HITS_SHOWN_FIRST]])
    missed = [needle.share for needle in hits[0].reader.needles if needle.letters not in shown]
    best = [hit.signals for hit in hits[:_HITS_LOOKED_AT]]
    return ConfidenceSignals(
        bias=1,
        unknown=min(unknown, _MOST_UNKNOWN_COUNTED),
        foreign=foreign > 0,
        rarest_missed=max(missed, default=0) * matches.total / heaviest,
        words=math.log1p(min(len(query.words), _MOST_WORDS_COUNTED)),
        source_size=math.log(passages),
        coverage=max(signals.coverage for signals in best) * known_share,
        best_sentence=max(signals.best_sentence for signals in best) * known_share,
        page_bm25=max(signals.page_bm25 for signals in best) * known_share,
        cosine=max(signals.cosine for signals in best),
        page_cosine=max(signals.page_cosine for signals in best),
        pairs=max(signals.pairs for signals in best),
        heading_asked=max(signals.heading_asked for signals in best),
        quoted=max(signals.quoted for signals in best),
        defined=max(signals.defined for signals in best),
        identifier=max(signals.identifier for signals in best),
    )


def confidence(signals: ConfidenceSignals) -> float:
    """Log odds. Below zero, the match is weak."""
    return weighted_sum(weights.CONFIDENCE if signals.cosine else weights.CONFIDENCE_WORDS, signals)
