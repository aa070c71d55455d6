"""Which sources are worth a full search, when the query names none."""

import math
from collections.abc import Sequence

from anydocs.index.reader import Index
from anydocs.index.vectors import Floats
from anydocs.search.query import Query

# All set by judgement.
SEARCHED = 3
_COMPARED = 6  # by meaning, of the sources whose words fit best
_RATE_WEIGHT = 0.2  # of the log of a term's rate in a source, beside its highest rate in any
_RATE_FLOOR = 0.02  # added before the log is taken
_ABSENT_PENALTY = 1.0  # for a term that a source never uses
_MEANING_WEIGHT = 8.0  # of the cosine of a source's nearest page
_WITHIN = 1.5  # of the best fit
_SIZE_POWER = 0.75  # a large source has more chance matches, but also more answers


def likeliest(indexes: Sequence[Index], query: Query, vector: Floats | None) -> list[Index]:
    """The best first."""
    fits = _word_fits(indexes, query)
    ranked = sorted(fits, key=lambda index: -fits[index])[:_COMPARED]
    if vector is not None:
        meanings = {index: index.page_centres.best_cosine(vector) for index in ranked if index.summary.vectors}
        usual = sum(meanings.values()) / (len(meanings) or 1)
        fits = {index: fits[index] + _MEANING_WEIGHT * meanings.get(index, usual) for index in ranked}
        ranked.sort(key=lambda index: -fits[index])
    return [index for index in ranked[:SEARCHED] if fits[index] >= fits[ranked[0]] - _WITHIN]


def by_words(indexes: Sequence[Index], query: Query) -> list[Index]:
    fits = _word_fits(indexes, query)
    return sorted(fits, key=lambda index: -fits[index])


def _word_fits(indexes: Sequence[Index], query: Query) -> dict[Index, float]:
    weights = query.weights
    frequencies = [index.frequencies(weights) for index in indexes]
    sizes = [index.summary.passages**_SIZE_POWER for index in indexes]
    fits = [0.0] * len(indexes)
    for term, weight in weights.items():
        rates = [found.get(term, 0) / size for found, size in zip(frequencies, sizes, strict=True)]
        if highest := max(rates):
            for position, rate in enumerate(rates):
                fit = math.log(rate / highest + _RATE_FLOOR) * _RATE_WEIGHT
                if not rate:
                    fit -= _ABSENT_PENALTY
                fits[position] += weight * fit
    return dict(zip(indexes, fits, strict=True))
