"""Which sources are worth a full search, when the query names none."""

import math
from collections.abc import Sequence

from anydocs.index.reader import Index
from anydocs.index.vectors import Floats
from anydocs.search.query import Query

SEARCHED = 3
_COMPARED = 12  # by meaning, of the sources whose words fit best
_BACKGROUND = 0.3
_MEANING_WEIGHT = 8.0


def likeliest(indexes: Sequence[Index], query: Query, vector: Floats | None, count: int = SEARCHED) -> list[tuple[Index, float]]:
    """The best sources, each with its fit, which counts when their hits are merged."""
    weights = query.weights
    frequencies = [index.frequencies(weights) for index in indexes]
    fits = [0.0] * len(indexes)
    for term, weight in weights.items():
        # Against the root of its size, since a large source has both more chance matches and more answers.
        rates = [found.get(term, 0) / math.sqrt(i.summary.passages) for found, i in zip(frequencies, indexes, strict=True)]
        if highest := max(rates):
            floor = highest / 50
            for place, rate in enumerate(rates):
                fits[place] += weight * (math.log((rate + floor) / (highest + floor)) * _BACKGROUND - (not rate))
    ranked = sorted(zip(indexes, fits, strict=True), key=lambda pair: -pair[1])[: max(count, _COMPARED)]
    if vector is not None:
        meanings = {index: index.page_vectors.best_cosine(vector) for index, _ in ranked if index.summary.vectors}
        usual = sum(meanings.values()) / (len(meanings) or 1)
        ranked.sort(key=lambda pair: -pair[1] - _MEANING_WEIGHT * meanings.get(pair[0], usual))
    return ranked[:count]
