"""How likely it is that a source answers a query at all."""

import math
from collections.abc import Sequence

from anydocs.search import weights
from anydocs.search.matches import Matches, rarity
from anydocs.search.query import Query, Word
from anydocs.search.reading import Hit

_LOOKED_AT = 5


def match_signals(
    query: Query, matches: Matches, hits: Sequence[Hit], unknown: Sequence[Word], foreign: int
) -> dict[str, float]:
    """`foreign` counts the unknown words that are not ordinary English, and so are probably names."""
    best = hits[:_LOOKED_AT]
    heaviest = rarity(0, matches.index.summary.passages)
    known_share = matches.total / (matches.total + heaviest * len(unknown))
    shown = b"".join([hit.whole for hit in best[:3]])
    absent = [weight for needle, weight in best[0].reader.needles if needle not in shown]
    signals = {
        "unknown": min(len(unknown), 2),
        "foreign": min(foreign, 1),
        "rarest_missed": max(absent, default=0) * matches.total / heaviest,
        "words": math.log1p(min(len(query.words), 10)),
        "source_size": math.log(matches.index.summary.passages),  # the more passages, the nearer the nearest
        "bias": 1.0,
    }
    for name in ("coverage", "best_sentence", "page_bm25"):
        signals[name] = max(hit.signals[name] for hit in best) * known_share
    for name in ("cosine", "page_cosine", "pairs", "heading_asked", "quoted", "defined", "identifier"):
        signals[name] = max(hit.signals.get(name, 0) for hit in best)
    return signals


def confidence(signals: dict[str, float]) -> float:
    """Below zero, the match is weak."""
    return weights.total(weights.CONFIDENCE if signals["cosine"] else weights.CONFIDENCE_WORDS, signals)
