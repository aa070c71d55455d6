"""How likely each sentence, row and piece of code in the hits is to hold the answer."""

import math
import re
from collections.abc import Sequence

import numpy as np

from anydocs.search import weights
from anydocs.search.query import Query
from anydocs.search.reading import Hit
from anydocs.search.signals import SentenceSignals, as_table, weighted_sums
from anydocs.text.units import CODE, HEADER, ROW

# A unit's length counts up to that of a long sentence, and the offset keeps the shortest from standing out.
_LONG_CHARS = 200
_LENGTH_OFFSET = 10
_CODE_WANTED = 50  # how much likelier code is to be the answer when the call asks for code
_HAS_VALUE = re.compile(r"\d|[Dd]efault")
_POINTING_OPENINGS = ("See ", "For more", "Learn ", "Read ")


def answer_chances(hits: Sequence[Hit], query: Query) -> list[float]:
    """For each unit of each hit, in order. They add up to 1. The first hit is the best."""
    count = sum(len(hit.units) for hit in hits)
    table = as_table(sentence_signals(hits, query), count, np.float64)
    odds = np.exp(weighted_sums(weights.SENTENCE, table))
    if query.code:
        odds[[unit.kind == CODE for hit in hits for unit in hit.units]] *= _CODE_WANTED
    chances: list[float] = (odds / (odds.sum() or 1)).tolist()
    return chances


def sentence_signals(hits: Sequence[Hit], query: Query) -> SentenceSignals[Sequence[float]]:
    """Each signal has a value for each unit of each hit, in order."""
    units = [unit for hit in hits for unit in hit.units]
    texts = [unit.text for unit in units]
    hit_of_each = [hit for hit in hits for _ in hit.units]
    signals: SentenceSignals[Sequence[float]] = SentenceSignals(
        hit=[hit.score - hit.credit - hits[0].score for hit in hit_of_each],
        hit_cosine=[hit.signals.cosine for hit in hit_of_each],
        hit_bm25=[hit.signals.bm25 for hit in hit_of_each],
        hit_support=[hit.signals.page_second for hit in hit_of_each],
        beyond_headings=[share for hit in hits for share in hit.shares_beyond_headings],
        relative=[share / (hit.signals.best_sentence or 1) for hit in hits for share in hit.shares],
        line=[share for hit in hits for share in _line_shares(hit)],
        early=[hit.signals.opens_section / (1 + unit.line) for hit in hits for unit in hit.units],
        opens_line=[unit.opens for unit in units],
        length=[math.log(min(len(text), _LONG_CHARS) + _LENGTH_OFFSET) for text in texts],
        row=[unit.kind == ROW for unit in units],
        header=[unit.kind == HEADER for unit in units],
        literal=["`" in text for text in texts],
        leads_in=[text.endswith(":") for text in texts],
        points_away=[text.startswith(_POINTING_OPENINGS) or ", see " in text for text in texts],
    )
    if query.wants_value:
        signals.value = [_HAS_VALUE.search(text) is not None for text in texts]
    return signals


def _line_shares(hit: Hit) -> list[float]:
    """For each unit, the largest share in its line."""
    largest: dict[int, float] = {}
    for unit, share in zip(hit.units, hit.shares, strict=True):
        if share >= largest.get(unit.line, 0):
            largest[unit.line] = share
    return [largest[unit.line] for unit in hit.units]
